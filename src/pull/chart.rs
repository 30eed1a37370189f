//! Charts, through the user's helm and with its credentials.

use std::collections::BTreeSet;
use std::fs;
use std::process::{Command, Stdio};
use std::sync::{Mutex, OnceLock, PoisonError};

use serde::Deserialize;

use super::address;
use crate::deploy::helm::Program;
use crate::deploy::pulled::RemoteChart;
use crate::source::{Finished, Patience};

const PATIENCE: Patience = Patience { seconds: 300, output_mib: 1 };
const MOST_MIB: u64 = 100;

#[derive(Default)]
pub(super) struct Helm {
    added: OnceLock<Vec<AddedRepository>>,
    /// The names of those whose index is fresh.
    updated: Mutex<BTreeSet<String>>,
}

/// What `helm repo add` has made. helm uses its credentials only if it is called by its name.
#[derive(Deserialize)]
struct AddedRepository {
    name: String,
    url: String,
}

impl Helm {
    /// The chart's archive.
    pub fn pull(&self, chart: &RemoteChart, allows_http: bool) -> Result<Vec<u8>, String> {
        let (RemoteChart { name, version, .. }, repository) = (chart, chart.repository.trim_end_matches('/'));
        let mut flags = Vec::from_iter((!version.is_empty()).then(|| format!("--version={version}")));
        let reference = if address::scheme(repository) == "oci" {
            let pin = pin_in_registry(version);
            flags.retain(|_| pin.is_none());
            format!("{repository}/{name}{}", pin.unwrap_or_default())
        } else if let Some(added) = self.added_as(repository)? {
            format!("{added}/{name}")
        } else {
            flags.push(format!("--repo={repository}"));
            name.clone()
        };
        // A registry's address does not say whether it has TLS.
        let may_be_plain = address::scheme(repository) == "oci" && (allows_http || address::is_loopback(repository));
        pull(&reference, &flags).or_else(|cause| {
            match may_be_plain && cause.contains("HTTP response to HTTPS client") {
                true => pull(&reference, &[flags, vec!["--plain-http".to_owned()]].concat()),
                false => Err(cause),
            }
        })
    }

    fn added_as(&self, url: &str) -> Result<Option<&str>, String> {
        let list = || serde_json::from_slice(&run(&["repo", "list", "--output=json"]).ok()?).ok();
        let added = self.added.get_or_init(|| list().unwrap_or_default());
        let Some(AddedRepository { name, .. }) = added.iter().find(|added| added.url.trim_end_matches('/') == url)
        else {
            return Ok(None);
        };
        let mut updated = self.updated.lock().unwrap_or_else(PoisonError::into_inner);
        if !updated.contains(name) {
            run(&["repo", "update", "--", name])?;
            updated.insert(name.clone());
        }
        Ok(Some(name))
    }
}

/// The end of a reference, for a digest or a tag that `--version` would take for a range.
fn pin_in_registry(version: &str) -> Option<String> {
    let is_word = version.trim_start_matches('v').starts_with(|first: char| first.is_ascii_alphabetic());
    match version.find("sha256:") {
        Some(digest) => Some(format!("@{}", &version[digest..])),
        None => (is_word && version != "x").then(|| format!(":{version}")),
    }
}

fn pull(reference: &str, flags: &[String]) -> Result<Vec<u8>, String> {
    let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
    let destination = format!("--destination={}", folder.path().display());
    let flags = flags.iter().map(String::as_str);
    run(&["pull", &destination].into_iter().chain(flags).chain(["--", reference]).collect::<Vec<_>>())?;
    let archive = fs::read_dir(folder.path()).into_iter().flatten().flatten().next().ok_or("helm has saved nothing")?;
    if archive.metadata().is_ok_and(|file| file.len() > MOST_MIB << 20) {
        return Err(format!("it is larger than the limit of {MOST_MIB} MiB"));
    }
    fs::read(archive.path()).map_err(|error| error.to_string())
}

fn run(arguments: &[&str]) -> Result<Vec<u8>, String> {
    let mut helm = Command::new(Program::on_path().ok_or("helm is not on the PATH")?.path);
    // helm would take a name for a folder of the repository, if it were there.
    let nowhere = tempfile::tempdir().map_err(|error| error.to_string())?;
    helm.args(arguments).current_dir(nowhere.path()).stdin(Stdio::null());
    helm.env("KUBECONFIG", nowhere.path().join("nothing")).env_remove("HELM_DEBUG");
    let Finished { status, output, errors } =
        PATIENCE.run(&mut helm, |_| {}).map_err(|error| format!("helm: {error}"))?;
    let complaint = errors.split_once("Error: ").map_or(errors.as_str(), |(_, complaint)| complaint);
    if status.success() { Ok(output) } else { Err(format!("helm says: {complaint}")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_digest_or_a_word_is_part_of_the_reference() {
        let pins = ["1.2.3", "v1.2.3", ">=1", "", "latest", "sha256:ab", "1.2.3@sha256:ab"].map(pin_in_registry);
        assert_eq!(pins.map(Option::unwrap_or_default), ["", "", "", "", ":latest", "@sha256:ab", "@sha256:ab"]);
    }
}
