//! The files of another repository, through the user's git and with its credentials.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use semver::{Version, VersionReq};

use super::{address, unpack};
use crate::source::{Finished, Patience};
use crate::wording::quote;

const PATIENCE: Patience = Patience { seconds: 600, output_mib: 64 };
/// Flux and Argo CD see every file as it is committed, which an archive would otherwise not give.
const ATTRIBUTES: &str = "* -export-ignore -export-subst -text -filter -ident -working-tree-encoding\n";

/// Writes the files at `reference` into the new folder `into`, and returns their commit.
pub(super) fn export(url: &str, reference: &str, into: &Path) -> Result<String, String> {
    let scratch = tempfile::tempdir().map_err(|error| error.to_string())?;
    let mut git = Git { folder: scratch.path(), protocol: "https".to_owned() };
    git.run(&["init", "--quiet", "--bare", "--template="])?;
    let info = scratch.path().join("info");
    fs::create_dir(&info).and_then(|()| fs::write(info.join("attributes"), ATTRIBUTES)).map_err(|it| it.to_string())?;
    // The user's own settings may send the address elsewhere.
    git.protocol = address::scheme(&git.run(&["ls-remote", "--get-url", "--", url])?).to_owned();
    let commit = git.fetch(url, &git.resolve_range(url, reference)?)?;

    let mut archive = git.command(&["archive", "--format=tar", &commit]);
    let mut child = archive.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(|error| error.to_string())?;
    let unpacked = child.stdout.take().map_or(Ok(()), |tar| unpack::unpack(tar, into));
    let status = child.wait().map_err(|error| error.to_string())?;
    unpacked.and_then(|()| if status.success() { Ok(commit) } else { Err("git cannot read its files".to_owned()) })
}

struct Git<'a> {
    folder: &'a Path,
    protocol: String,
}

impl Git<'_> {
    fn resolve_range(&self, url: &str, reference: &str) -> Result<String, String> {
        let is_range = reference.contains(['*', '^', '~', '<', '>']);
        let Some(range) = reference.strip_prefix("semver:").or(is_range.then_some(reference)) else {
            return Ok(reference.to_owned());
        };
        let listing = self.run(&["ls-remote", "--tags", "--refs", "--", url])?;
        let tags = listing.lines().filter_map(|line| Some(line.split_once("refs/tags/")?.1));
        let newest = newest_within(range, tags).ok_or_else(|| format!("it has no tag within {}", quote(range)))?;
        Ok(format!("refs/tags/{newest}"))
    }

    /// Returns the commit.
    fn fetch(&self, url: &str, reference: &str) -> Result<String, String> {
        let name = if reference.is_empty() { "HEAD" } else { reference };
        if name.starts_with(['-', '+']) || name.contains(':') {
            return Err(format!("{} is no branch, tag or commit", quote(name)));
        }
        let fetch = |more: &[&str]| self.run(&[&["fetch", "--quiet", "--no-tags"], more].concat());
        let fetched = match fetch(&["--depth=1", "--", url, name]) {
            Ok(_) => "FETCH_HEAD",
            // A short hash can be found only in the history.
            Err(_) if name.len() >= 7 && name.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
                fetch(&["--", url, "refs/heads/*:refs/remotes/origin/*", "refs/tags/*:refs/tags/*"]).map(|_| name)?
            }
            Err(cause) if cause.contains("shallow") => fetch(&["--", url, name]).map(|_| "FETCH_HEAD")?,
            Err(cause) => return Err(cause),
        };
        let commit = self.run(&["rev-parse", "--verify", &format!("{fetched}^{{commit}}")]);
        commit.map_err(|_| format!("it has no commit {}", quote(name)))
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.args(arguments).current_dir(self.folder).stdin(Stdio::null());
        git.env("GIT_ALLOW_PROTOCOL", format!("https:{}", self.protocol)).env("GIT_TERMINAL_PROMPT", "0");
        // In a hook these name the hook's repository.
        git.env("GIT_DIR", self.folder)
            .env_remove("GIT_WORK_TREE")
            .env_remove("GIT_OBJECT_DIRECTORY")
            .env("LC_ALL", "C");
        git
    }

    fn run(&self, arguments: &[&str]) -> Result<String, String> {
        let Finished { status, output, errors } =
            PATIENCE.run(&mut self.command(arguments), |_| {}).map_err(|error| format!("cannot run git: {error}"))?;
        match status.success() {
            true => Ok(String::from_utf8_lossy(&output).trim().to_owned()),
            false => Err(format!("git says: {}", errors.replace("fatal: ", ""))),
        }
    }
}

/// Flux and Argo CD write `>=1.0.0 <2.0.0 || 3.x`, and take a bare version for that version alone.
fn newest_within<'a>(range: &str, tags: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let requirement = |alternative: &str| {
        let (mut terms, mut operator) = (Vec::new(), "");
        for word in alternative.split([' ', ',']).filter(|word| !word.is_empty()) {
            let version = word.trim_start_matches(['=', '<', '>', '~', '^']);
            if version.len() < word.len() {
                operator = &word[..word.len() - version.len()];
            }
            if !version.is_empty() {
                let operator = if operator.is_empty() && version != "*" { "=" } else { std::mem::take(&mut operator) };
                terms.push(format!("{operator}{}", version.trim_start_matches('v')));
            }
        }
        VersionReq::parse(&terms.join(", ")).ok()
    };
    let alternatives: Vec<_> = range.split("||").filter_map(requirement).collect();
    let versions = tags.filter_map(|tag| Some((Version::parse(tag.trim_start_matches('v')).ok()?, tag)));
    versions.filter(|(version, _)| alternatives.iter().any(|it| it.matches(version))).max().map(|(_, tag)| tag)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_picks_its_newest_tag() {
        let tags = ["v1.2.0", "v1.10.0", "1.2.3", "v2.0.0", "v3.0.0-rc.1", "latest"];
        let ranges = ["1.x", ">= 1.0.0 <v1.3", "1.2.0", "~1.2", "*", "0.x || 2.*", ">=2.0.0-0", "4.x"];
        let picked = ranges.map(|range| newest_within(range, tags.into_iter()).unwrap_or("none"));
        assert_eq!(picked, ["v1.10.0", "1.2.3", "v1.2.0", "1.2.3", "v2.0.0", "v2.0.0", "v2.0.0", "none"]);
    }
}
