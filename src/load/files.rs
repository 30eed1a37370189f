//! The inputs that the paths on a command line stand for.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::kustomize::Additions;
use super::walk::Walk;
use crate::document::{Node, Tree};

/// Where an input's bytes come from.
#[derive(Debug)]
pub(crate) enum Origin {
    File(PathBuf),
    Stdin,
    /// A folder for kustomize to render.
    Kustomization(PathBuf),
}

/// What a file is in its repository, which decides how much of it can be checked.
#[derive(Clone, Debug, Default)]
pub(crate) enum Role {
    /// Every document must be a manifest.
    #[default]
    Manifests,
    /// Documents that are no manifests are skipped.
    Mixed,
    /// Resources that a kustomization completes.
    Base(Additions),
    /// A kustomize patch.
    Patch,
    /// Something else that kustomize reads, such as a generator's input.
    KustomizeInput,
    /// An editor's settings, which need not even be valid JSON.
    EditorSettings,
    /// A chart's description, values or templates.
    Chart,
}

impl Role {
    /// A copy of `object` in which all that kustomizations set is unknown, if they set anything.
    pub fn completed(&self, object: Node<'_>) -> Option<Tree> {
        if let Self::Base(additions) = self { additions.complete(object) } else { None }
    }
}

#[derive(Debug)]
pub(crate) struct Source {
    /// As reports show it.
    pub name: String,
    pub origin: Origin,
    pub role: Role,
}

impl Source {
    pub fn file(path: PathBuf, role: Role) -> Self {
        Self { name: path.to_string_lossy().into_owned(), origin: Origin::File(path), role }
    }

    pub fn path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::File(path) => Some(path),
            Origin::Stdin | Origin::Kustomization(_) => None,
        }
    }
}

/// `path` made absolute, with `.` and `..` resolved by its text alone.
pub(crate) fn normalized(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut result = PathBuf::new();
    for component in absolute.components() {
        match component {
            std::path::Component::ParentDir => _ = result.pop(),
            other => result.push(other),
        }
    }
    result
}

/// `path` from the absolute folder `base`, if it lies within.
pub(crate) fn relative_to(path: &Path, base: &Path) -> PathBuf {
    let path = normalized(path);
    path.strip_prefix(base).map(Path::to_owned).unwrap_or(path)
}

pub(super) fn is_yaml_or_json(name: &OsStr) -> bool {
    let name = name.as_encoded_bytes();
    let extension = name.iter().rposition(|&byte| byte == b'.').filter(|&dot| dot > 0).map(|dot| &name[dot + 1..]);
    let is_known =
        |extension: &[u8]| ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known.as_bytes()));
    extension.is_some_and(is_known) || name == b"Kustomization"
}

/// The schema or rule files that `path` stands for: itself, or those in the folder.
pub(crate) fn expand(path: &Path) -> Result<Vec<PathBuf>, String> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    // Downloaded schemas are often ignored by git, so `.gitignore` does not count here.
    let found = Walk { excludes: &[], reads_gitignore: false }.files(path);
    let mut paths = found.into_iter().collect::<Result<Vec<_>, _>>()?;
    // A mounted ConfigMap has each file a second time in a hidden folder.
    let is_hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".");
    paths.retain(|file| !file.strip_prefix(path).is_ok_and(|within| within.iter().any(is_hidden)));
    if paths.is_empty() { Err(format!("{} holds no YAML or JSON file", path.display())) } else { Ok(paths) }
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, String> {
    std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
}
