//! Files behind one trait, and the repository that renderers read through it.

pub(crate) mod assembly;
mod blobs;
mod disk;
mod excludes;
mod footprint;
pub(crate) mod git;
mod glob;
mod memo;
mod overlay;
mod path_map;
mod paths;
mod process;
mod repository;
mod revision;
#[cfg(test)]
mod tests;
mod walk;

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub use disk::Disk;
pub(crate) use excludes::Excludes;
pub(crate) use footprint::Footprint;
pub use glob::Glob;
pub(crate) use glob::GlobIndex;
pub(crate) use memo::Memo;
pub use overlay::Overlay;
pub(crate) use path_map::{PathMap, PathSet};
pub(crate) use paths::{normalized, relative_to, way_to};
pub(crate) use process::{Finished, Patience, ProcessError};
pub(crate) use repository::{Document, ReadError, Reader, Repository};
pub(crate) use revision::Revision;
pub(crate) use walk::{Found, KUSTOMIZATION_NAMES, Walk, is_kustomization_name, may_hold_manifests};

/// Where a workspace gets its files: the [`Disk`], an [`Overlay`] of buffers, or a source of your own.
///
/// A relative path starts at the working directory.
pub trait Files: Send + Sync {
    /// What `path` is, once links are followed.
    ///
    /// # Errors
    ///
    /// If there is no such file, or it cannot be looked at.
    fn metadata(&self, path: &Path) -> io::Result<Metadata>;

    /// The content of a file.
    ///
    /// # Errors
    ///
    /// If it cannot be opened.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send + '_>>;

    /// The names in a folder, in any order. Links are not followed.
    ///
    /// # Errors
    ///
    /// If it cannot be listed.
    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, FileKind)>>;

    /// The absolute path that `path` leads to, with no link in it.
    ///
    /// # Errors
    ///
    /// If it leads nowhere.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf>;
}

/// The sort of thing that a path names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A regular file.
    File,
    /// A folder.
    Folder,
    /// A symbolic link.
    Link,
    /// A pipe, socket or device.
    Other,
}

/// What is known of a file without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metadata {
    /// Never a link.
    pub kind: FileKind,
    /// In bytes.
    pub size: u64,
    /// Changes whenever the content does, or a folder's names. With `None`, nothing made from it is reused.
    pub version: Option<u64>,
}

/// For a file that is read whole.
const MOST_BYTES: u64 = 200 << 20;

fn within_limit(size: u64) -> io::Result<()> {
    if size > MOST_BYTES { Err(io::Error::new(io::ErrorKind::FileTooLarge, ReadError::TooLarge)) } else { Ok(()) }
}

impl dyn Files + '_ {
    pub(crate) fn is_file(&self, path: &Path) -> bool {
        self.metadata(path).is_ok_and(|found| found.kind == FileKind::File)
    }

    pub(crate) fn is_folder(&self, path: &Path) -> bool {
        self.metadata(path).is_ok_and(|found| found.kind == FileKind::Folder)
    }

    /// All of a file that the user named, which may be a pipe.
    pub(crate) fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        let read = self.open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes));
        let read = read.and_then(|length| within_limit(length as u64));
        read.map(|()| bytes).map_err(|error| format!("cannot read {}: {error}", path.display()))
    }
}
