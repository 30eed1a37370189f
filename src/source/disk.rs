//! The files of this machine.

use std::ffi::OsString;
use std::fs::{self, File, FileType};
use std::hash::BuildHasher;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use super::{FileKind, Files, Metadata};

/// The files of this machine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Files for Disk {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let found = fs::metadata(path)?;
        Ok(Metadata { kind: kind_of(found.file_type()), size: found.len(), version: version_of(&found) })
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send + '_>> {
        Ok(Box::new(File::open(path)?))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, FileKind)>> {
        fs::read_dir(folder)?.map(|entry| entry.and_then(|it| Ok((it.file_name(), kind_of(it.file_type()?))))).collect()
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }
}

fn kind_of(file_type: FileType) -> FileKind {
    match file_type {
        _ if file_type.is_file() => FileKind::File,
        _ if file_type.is_dir() => FileKind::Folder,
        _ if file_type.is_symlink() => FileKind::Link,
        _ => FileKind::Other,
    }
}

/// A file that was written within the last tick of its clock could change again unseen, so it has no version yet.
fn version_of(file: &fs::Metadata) -> Option<u64> {
    let modified = file.modified().ok()?;
    let counts_seconds = modified.duration_since(UNIX_EPOCH).ok()?.subsec_nanos() == 0;
    let tick = Duration::from_millis(if counts_seconds { 2000 } else { 20 });
    let version = foldhash::fast::FixedState::default().hash_one((modified, file.len(), file.created().ok()));
    (modified.elapsed().ok()? > tick).then_some(version)
}
