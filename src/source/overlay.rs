//! Buffers in memory, laid over other files.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Cursor, Read};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use super::{Disk, FileKind, Files, Metadata, normalized};

/// Buffers in memory that stand in for files, or are new ones, such as an editor's unsaved text.
///
/// Clones share their buffers, so keep one to change what a workspace sees.
#[derive(Clone)]
pub struct Overlay {
    below: Arc<dyn Files>,
    buffers: Arc<RwLock<Buffers>>,
}

type Buffers = BTreeMap<PathBuf, Buffer>;

/// Counts for all overlays, so that one laid over another never repeats its versions.
static EDITS: AtomicU64 = AtomicU64::new(1);

#[derive(Clone)]
struct Buffer {
    bytes: Arc<[u8]>,
    /// The edit that last changed it, and the one that made it.
    changed: u64,
    made: u64,
}

impl Overlay {
    /// No buffers yet, over `below`.
    pub fn over(below: impl Files + 'static) -> Self {
        Self::over_shared(Arc::new(below))
    }

    pub(crate) fn over_shared(below: Arc<dyn Files>) -> Self {
        Self { below, buffers: Arc::default() }
    }

    /// Gives the file at `path` this content.
    pub fn insert(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let mut buffers = self.buffers.write().unwrap_or_else(PoisonError::into_inner);
        let (path, changed) = (normalized(path.as_ref()), EDITS.fetch_add(1, Relaxed));
        let made = buffers.get(&path).map_or(changed, |earlier| earlier.made);
        buffers.insert(path, Buffer { bytes: bytes.as_ref().into(), changed, made });
    }

    /// Drops the buffer for `path`, so that the file below shows again.
    pub fn remove(&self, path: impl AsRef<Path>) {
        self.buffers.write().unwrap_or_else(PoisonError::into_inner).remove(&normalized(path.as_ref()));
    }

    fn buffers(&self) -> RwLockReadGuard<'_, Buffers> {
        self.buffers.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn buffer(&self, path: &Path) -> Option<Buffer> {
        self.buffers().get(&normalized(path)).cloned()
    }

    /// The names that buffers add to `folder`, each with the edit that made it.
    fn names_in(&self, folder: &Path) -> Vec<(OsString, FileKind, u64)> {
        let (folder, buffers) = (normalized(folder), self.buffers());
        let later = buffers.range::<Path, _>((Bound::Excluded(folder.as_path()), Bound::Unbounded));
        let within = later.map_while(|(path, buffer)| {
            let mut names = path.strip_prefix(&folder).ok()?.iter();
            let name = names.next()?.to_owned();
            Some((name, if names.next().is_some() { FileKind::Folder } else { FileKind::File }, buffer.made))
        });
        within.collect()
    }
}

impl Default for Overlay {
    /// Over the disk.
    fn default() -> Self {
        Self::over(Disk)
    }
}

impl Files for Overlay {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        if let Some(Buffer { bytes, changed, .. }) = self.buffer(path) {
            return Ok(Metadata { kind: FileKind::File, size: bytes.len() as u64, version: Some(changed) });
        }
        let below = self.below.metadata(path);
        if below.as_ref().is_ok_and(|below| below.kind != FileKind::Folder) {
            return below;
        }
        let added: u64 = self.names_in(path).iter().map(|(_, _, made)| made).sum();
        match below {
            Ok(below) => Ok(Metadata { version: below.version.map(|version| version.wrapping_add(added)), ..below }),
            Err(_) if added > 0 => Ok(Metadata { kind: FileKind::Folder, size: 0, version: Some(added) }),
            Err(error) => Err(error),
        }
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send + '_>> {
        match self.buffer(path) {
            Some(buffer) => Ok(Box::new(Cursor::new(buffer.bytes))),
            None => self.below.open(path),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, FileKind)>> {
        let added = self.names_in(folder);
        if added.is_empty() {
            return self.below.list(folder);
        }
        let mut names: BTreeMap<_, _> = self.below.list(folder).into_iter().flatten().collect();
        for (name, kind, _) in added {
            names.entry(name).or_insert(kind);
        }
        Ok(names.into_iter().collect())
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let path = normalized(path);
        self.below.resolve(&path).or_else(|error| match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) if self.metadata(&path).is_ok() => Ok(self.resolve(folder)?.join(name)),
            _ => Err(error),
        })
    }
}

impl std::fmt::Debug for Overlay {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.buffers().keys()).finish()
    }
}
