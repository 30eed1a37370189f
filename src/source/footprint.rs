//! What a piece of work has looked at, so that it is redone only when that changes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::{HashMap, HashSet};

use super::{Metadata, Repository};

/// The paths that some work looked at, itself or through the remembered work that it used.
#[derive(Debug, Default)]
pub(crate) struct Footprint {
    pub(super) looks: Vec<Look>,
    pub(super) parts: Vec<Arc<Footprint>>,
    /// The latest run in which all of it was found unchanged, and the latest in which it was not.
    pub(super) current_in: AtomicU64,
    stale_in: AtomicU64,
}

#[derive(Debug)]
pub(super) struct Look {
    pub path: PathBuf,
    /// `None` if nothing was there.
    pub found: Option<Metadata>,
    pub depth: Depth,
}

/// How much of a file the work depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Depth {
    Kind,
    Names,
    Content,
}

impl Footprint {
    pub(super) fn is_current(&self, repository: &Repository) -> bool {
        let run = repository.run();
        if self.current_in.load(Relaxed) != run && self.stale_in.load(Relaxed) != run {
            let is_current = self.looks.iter().all(|look| look.holds(repository.metadata(&look.path)))
                && self.parts.iter().all(|part| part.is_current(repository));
            if is_current { &self.current_in } else { &self.stale_in }.store(run, Relaxed);
        }
        self.current_in.load(Relaxed) == run
    }

    pub(super) fn was_current_in(&self, run: u64) -> bool {
        self.current_in.load(Relaxed) >= run
    }

    /// For each of `all`, whether it has a file that [`files_of`](Self::files_of) gives and that `is_wanted`.
    pub fn which_read<'a>(all: impl IntoIterator<Item = &'a Self>, is_wanted: &dyn Fn(&Path) -> bool) -> Vec<bool> {
        let mut known = HashMap::default();
        all.into_iter().map(|footprint| footprint.reads(is_wanted, &mut known)).collect()
    }

    fn reads(&self, is_wanted: &dyn Fn(&Path) -> bool, known: &mut HashMap<*const Self, bool>) -> bool {
        if let Some(&reads) = known.get(&std::ptr::from_ref(self)) {
            return reads;
        }
        let reads = self.looks.iter().any(|look| look.depth == Depth::Content && is_wanted(&look.path))
            || self.parts.iter().any(|part| part.reads(is_wanted, known));
        known.insert(self, reads);
        reads
    }

    /// Each file whose content was read or asked for in vain. A file may come more than once.
    pub fn files_of<'a>(all: impl IntoIterator<Item = &'a Self>) -> Vec<&'a Path> {
        let (mut files, mut pending, mut seen) = (Vec::new(), Vec::from_iter(all), HashSet::default());
        while let Some(Self { looks, parts, .. }) = pending.pop() {
            files.extend(looks.iter().filter(|look| look.depth == Depth::Content).map(|look| look.path.as_path()));
            pending.extend(parts.iter().filter(|part| seen.insert(Arc::as_ptr(part))).map(Arc::as_ref));
        }
        files
    }
}

impl Look {
    fn holds(&self, now: Option<Metadata>) -> bool {
        match (self.found, now) {
            (Some(then), Some(now)) if self.depth == Depth::Kind => then.kind == now.kind,
            (Some(then), Some(now)) => then == now && now.version.is_some(),
            (then, now) => then == now,
        }
    }
}
