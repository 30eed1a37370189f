//! How far a run has come.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Counters that a run raises while another thread reads them.
#[derive(Debug, Default)]
pub struct Progress {
    files: AtomicUsize,
    files_done: AtomicUsize,
    objects_done: AtomicUsize,
}

impl Progress {
    /// The number of files to check as they lie, or for a pull to fetch. It is 0 while targets are still being rendered.
    pub fn files(&self) -> usize {
        self.files.load(Relaxed)
    }

    /// How many of them have been read.
    pub fn files_done(&self) -> usize {
        self.files_done.load(Relaxed)
    }

    /// How many objects have been checked.
    pub fn objects_done(&self) -> usize {
        self.objects_done.load(Relaxed)
    }

    pub(crate) fn start(&self, files: usize) {
        self.files.store(files, Relaxed);
        self.files_done.store(0, Relaxed);
        self.objects_done.store(0, Relaxed);
    }

    pub(crate) fn add(&self, files: usize, objects: usize) {
        self.files_done.fetch_add(files, Relaxed);
        self.objects_done.fetch_add(objects, Relaxed);
    }
}
