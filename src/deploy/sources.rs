//! Where the files of a Flux or Argo CD source are: in this repository, in a pulled one, or out of sight.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Rendering;
use super::context::Context;
use super::kustomize::UNCHECKED_RESOURCE;
use super::object::settled;
use super::pulled::{Item, Remote, public_url};
use crate::document::{Origin, Value};
use crate::finding::{Finding, Severity, rules};
use crate::source::{FileKind, ReadError, Reader};
use crate::wording::{did_you_mean, quote};

rules! {
    /// The path of a Flux Kustomization, a HelmRelease or an Argo CD Application is in the repository that it names.
    /// This is a warning if the source is pinned to another revision, which may have the path.
    MISSING_PATH = Error("missing-path", 2, concat!(
        "//- apps.yaml\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n",
        "metadata: {name: apps, namespace: flux-system}\nspec:\n  interval: 10m\n  prune: true\n  path: ./aps\n",
        "  sourceRef: {kind: GitRepository, name: flux-system}\n",
    ));
}

/// The revisions that are taken for what is checked out.
const CURRENT: [&str; 6] = ["", "HEAD", "main", "master", "refs/heads/main", "refs/heads/master"];

/// A repository, as a declaration names it.
#[derive(Clone, Debug, Default)]
pub(super) struct Source {
    /// What declarations call it: the name of a Flux source, or the URL in an Application.
    pub name: String,
    /// `None` if the repository does not tell.
    pub url: Option<String>,
    pub revision: String,
    /// It is the one that `flux bootstrap` makes.
    pub is_bootstrap: bool,
    /// It is an artifact, or files from elsewhere are mapped into it.
    pub is_assembled: bool,
}

/// What tells this repository from others.
#[derive(Debug, Hash)]
pub(super) struct Identity {
    remotes: Vec<String>,
    /// For the name of each source, how many more of the paths written with it are here than are not.
    evidence: BTreeMap<String, isize>,
}

impl Identity {
    /// `paths` has each path that a declaration is written with: its source's name, and whether it is here.
    pub fn new<'a>(remotes: &[String], paths: impl Iterator<Item = (&'a str, bool)>) -> Self {
        let mut evidence = BTreeMap::new();
        for (name, is_here) in paths {
            *evidence.entry(canonical_url(name)).or_default() += if is_here { 1 } else { -1 };
        }
        Self { remotes: remotes.iter().map(|url| canonical_url(url)).collect(), evidence }
    }

    fn is_of(&self, source: &Source, has_path: impl FnOnce() -> bool) -> bool {
        let has_its_paths = self.evidence.get(&canonical_url(&source.name)).map(|&balance| balance >= 0);
        let Some(url) = source.url.as_deref().map(canonical_url) else {
            return (source.is_bootstrap && !source.is_assembled) || has_its_paths == Some(true) || has_path();
        };
        let is_fork_or_mirror = |remote: &String| remote.rsplit('/').next() == url.rsplit('/').next();
        let may_be = source.is_bootstrap || self.remotes.is_empty() || self.remotes.iter().any(is_fork_or_mirror);
        self.remotes.contains(&url) || (may_be && has_its_paths.unwrap_or_else(has_path))
    }
}

/// The files of a source.
#[derive(Clone, Debug)]
pub(super) struct Checkout {
    pub top: PathBuf,
    /// How grave it is if a path is not there. `None` if we have only a part of the repository.
    missing: Option<Severity>,
}

impl Checkout {
    /// The one place where a source is resolved. `has_path` tells whether a folder holds what is wanted of it.
    pub fn of(
        context: &Context<'_>,
        reader: &Reader<'_>,
        source: &Source,
        at: &Origin,
        has_path: impl FnOnce(&Path) -> bool,
    ) -> Result<Self, Rendering> {
        let repository = reader.repository();
        let severity =
            |is_sure: bool| if is_sure && !source.is_assembled { Severity::Error } else { Severity::Warning };
        if context.identity.is_of(source, || has_path(repository.root())) {
            let missing = repository.is_whole().then(|| severity(CURRENT.contains(&source.revision.as_str())));
            return Ok(Self { top: repository.root().to_owned(), missing });
        }
        let Some(url) = &source.url else {
            return Err(Rendering::unchecked(&source.name, "a source that is not at hand", at));
        };
        let reference = if source.revision == "HEAD" { String::new() } else { source.revision.clone() };
        let (pulled, remote) = (&context.settings.pulled, Remote::Git { url: url.clone(), reference });
        if let Some(top) = pulled.find(reader, &remote) {
            return Ok(Self { top, missing: Some(severity(true)) });
        }
        let mut rendering = Rendering::unchecked(public_url(url), "another repository", at);
        // Whoever has pulled other repositories counts on this one being checked too.
        let is_git = |item: &Item| matches!(item.remote, Remote::Git { .. });
        let has_others = pulled.list(reader).iter().flatten().any(|list| list.items().iter().any(is_git));
        if let Some(advice) = pulled.advice(reader, &remote).filter(|_| has_others) {
            let message =
                format!("{} is another repository, so what comes of it is not checked", quote(&public_url(url)));
            rendering.findings.push(Finding::new(&UNCHECKED_RESOURCE, message).at_origin(at).with_help(advice));
        }
        Err(rendering)
    }

    /// The checkout of `source`, and what `path` names in it.
    pub fn with_path(
        context: &Context<'_>,
        reader: &Reader<'_>,
        source: &Source,
        path: &Value,
    ) -> Result<(Self, PathBuf), Rendering> {
        let has_path = |top: &Path| settled(path).and_then(|path| is_below(reader, top, path)) == Some(true);
        let checkout = match Self::artifact_of_folder(reader, source, path, has_path) {
            Some(checkout) => checkout,
            None => Self::of(context, reader, source, path.origin(), has_path)?,
        };
        let found = checkout.find(reader, &checkout.top, path)?;
        Ok((checkout, found))
    }

    /// A pipeline often pushes one folder as the artifact that a cluster starts from. Its declarations lie within it.
    fn artifact_of_folder(
        reader: &Reader<'_>,
        source: &Source,
        path: &Value,
        has_path: impl Fn(&Path) -> bool,
    ) -> Option<Self> {
        let repository = reader.repository();
        if !source.is_bootstrap || !source.is_assembled || source.url.is_some() || has_path(repository.root()) {
            return None;
        }
        let file = repository.path_of(path.origin().source().file())?;
        let top = file
            .ancestors()
            .skip(1)
            .take_while(|it| it.starts_with(repository.root()))
            .filter(|it| has_path(it))
            .last()?;
        Some(Self { top: top.to_owned(), missing: Some(Severity::Warning) })
    }

    /// What `path` names from `folder`, or from the top if it starts with a slash.
    pub fn find(&self, reader: &Reader<'_>, folder: &Path, path: &Value) -> Result<PathBuf, Rendering> {
        let Some(written) = settled(path) else {
            return Err(Rendering::unchecked(path.text(), "a path that is filled in later", path.origin()));
        };
        let finding = |error| unreadable(written, &error, path.origin());
        let found = self.join(reader, folder, written);
        let found = found.map_err(|error| Rendering::failed(finding(error)))?;
        if reader.kind(&found).is_some() {
            return Ok(found);
        }
        let mut rendering = Rendering::default();
        if self.missing != Some(Severity::Error) {
            rendering = Rendering::unchecked(written, "a path that is not here", path.origin());
        }
        let finding = Finding { help: near_miss(reader, &found), ..finding(ReadError::Missing) };
        rendering.findings.extend(self.missing.map(|severity| Finding { severity, ..finding }));
        Err(rendering)
    }

    /// Like `find`, whether or not anything is there.
    pub fn join(&self, reader: &Reader<'_>, folder: &Path, written: &str) -> Result<PathBuf, ReadError> {
        let start = if written.starts_with('/') { &self.top } else { folder };
        let path = reader.locate(start, written.trim_start_matches('/'))?;
        if path.starts_with(&self.top) { Ok(path) } else { Err(ReadError::Outside) }
    }

    /// Like `with_path`, for a path that must be a folder.
    pub fn with_folder(
        context: &Context<'_>,
        reader: &Reader<'_>,
        source: &Source,
        path: &Value,
    ) -> Result<(Self, PathBuf), Rendering> {
        let (checkout, found) = Self::with_path(context, reader, source, path)?;
        if reader.kind(&found) == Some(FileKind::Folder) {
            // It may be a link that leads out of the repository.
            reader.list(&found).map_err(|error| Rendering::failed(unreadable(path.text(), &error, path.origin())))?;
            return Ok((checkout, found));
        }
        let finding = Finding::new(&MISSING_PATH, format!("{} is a file, not a folder", quote(path.text())));
        Err(Rendering::failed(finding.with_help("name the folder that holds it").at_origin(path.origin())))
    }
}

pub(super) fn unreadable(path: &str, error: &ReadError, at: &Origin) -> Finding {
    Finding::new(&MISSING_PATH, format!("cannot read {}: {error}", quote(path))).at_origin(at)
}

/// Whether `top` has `path`. `None` for the top itself, which every repository has.
pub(super) fn is_below(reader: &Reader<'_>, top: &Path, path: &str) -> Option<bool> {
    let path = reader.locate(top, path.trim_start_matches('/')).ok().filter(|path| path != top)?;
    Some(reader.kind(&path).is_some())
}

/// Suggests a name for the first part of `path` that is not there.
fn near_miss(reader: &Reader<'_>, path: &Path) -> Option<String> {
    let absent = path.ancestors().take_while(|above| reader.kind(above).is_none()).last()?;
    let names = reader.list(absent.parent()?).ok()?;
    did_you_mean(absent.file_name()?.to_str()?, names.iter().filter_map(|(name, _)| name.to_str()))
}

/// The host and the path, in which all spellings of a git URL agree.
fn canonical_url(url: &str) -> String {
    let url = url.trim().to_lowercase();
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None => url.split_once(':').unwrap_or(("", &url)),
    };
    let host = host.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or_default();
    let host = ["ssh.", "altssh.", "www."].iter().find_map(|prefix| host.strip_prefix(prefix)).unwrap_or(host);
    // Azure DevOps and Bitbucket have a part in the path that depends on the protocol.
    let parts = path.split('/').filter(|part| !["", "_git", "v3", "scm"].contains(part));
    let path = parts.collect::<Vec<_>>().join("/");
    format!("{host}/{}", path.strip_suffix(".git").unwrap_or(&path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_url_agree() {
        for url in [
            "git@example.com:Shop/deploy.git",
            "ssh://git@ssh.example.com:443/shop/deploy",
            "https://user:token@example.com/shop/deploy.git/",
            "https://example.com/shop/_git/deploy",
            "git@ssh.example.com:v3/shop/deploy",
        ] {
            assert_eq!(canonical_url(url), "example.com/shop/deploy", "{url}");
        }
    }
}
