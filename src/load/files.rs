//! The inputs that the paths on a command line stand for.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use globset::GlobSet;
use ignore::WalkBuilder;

use super::kustomize::Additions;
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

/// Files to leave out, by globs that start at some folder.
#[derive(Clone, Debug, Default)]
pub(crate) struct Excludes {
    pub globs: GlobSet,
    pub base: PathBuf,
}

impl Excludes {
    /// A glob matches a file or any folder above it, by its path or by its name alone.
    pub fn cover(&self, path: &Path) -> bool {
        if self.globs.is_empty() {
            return false;
        }
        let relative = relative_to(path, &self.base);
        let matches =
            |path: &Path| self.globs.is_match(path) || path.file_name().is_some_and(|name| self.globs.is_match(name));
        relative.ancestors().filter(|path| !path.as_os_str().is_empty()).any(matches)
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

fn is_yaml_or_json(path: &Path) -> bool {
    let is_known =
        |extension: &OsStr| ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known));
    path.extension().is_some_and(is_known) || path.file_name() == Some(OsStr::new("Kustomization"))
}

/// The YAML and JSON files below `folder` in a stable order, or what kept one from being listed.
///
/// Links to files are followed. Links to folders are not, so they can neither loop nor leave the repository.
pub(crate) fn walk(folder: &Path, excludes: &[Excludes]) -> impl Iterator<Item = Result<PathBuf, String>> + use<> {
    let excludes = excludes.to_vec();
    let mut builder = WalkBuilder::new(folder);
    builder.hidden(false).ignore(false).git_global(false).require_git(false);
    // Within a folder this is the order of the names, which are slow to find in a path.
    builder.sort_by_file_path(|a, b| a.as_os_str().cmp(b.as_os_str()));
    builder.filter_entry(move |entry| {
        let may_be_git = entry.path().as_os_str().as_encoded_bytes().ends_with(b".git");
        !(may_be_git && entry.file_name() == ".git") && !excludes.iter().any(|excludes| excludes.cover(entry.path()))
    });
    builder.build().filter_map(|entry| match entry {
        Ok(entry) if !is_yaml_or_json(entry.path()) => None,
        // Opening a FIFO or a device could block for ever. A dangling link is kept, to be reported as unreadable.
        Ok(entry) if entry.path_is_symlink() => {
            entry.path().metadata().map_or(true, |target| target.is_file()).then(|| Ok(entry.into_path()))
        }
        Ok(entry) => entry.file_type().is_some_and(|kind| kind.is_file()).then(|| Ok(entry.into_path())),
        Err(error) => Some(Err(format!("cannot read {error}"))),
    })
}

/// The schema or rule files that `path` stands for: itself, or those in the folder.
pub(crate) fn expand(path: &Path) -> Result<Vec<PathBuf>, String> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    // Downloaded schemas are often ignored by git, so nothing is left out here.
    let mut builder = WalkBuilder::new(path);
    let entries = builder.standard_filters(false).hidden(true).sort_by_file_name(Ord::cmp).build();
    let paths: Result<Vec<_>, _> = entries.map(|entry| entry.map(ignore::DirEntry::into_path)).collect();
    let mut paths = paths.map_err(|error| format!("cannot read {error}"))?;
    paths.retain(|path| is_yaml_or_json(path) && path.is_file());
    if paths.is_empty() { Err(format!("{} holds no YAML or JSON file", path.display())) } else { Ok(paths) }
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, String> {
    std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
}
