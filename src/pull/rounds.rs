//! Fetching in rounds: what one round brings may name more, and its CRDs decide which schemas are still wanted.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::fetch::Fetcher;
use super::{Pull, PullPart, PullReport};
use crate::deploy::pulled::{Item, Remote, public_url};
use crate::source::{normalized, way_to};
use crate::workspace::Workspace;

/// How deep one remote thing may lie within others.
const MOST_ROUNDS: usize = 20;
const DOWNLOADS_AT_ONCE: usize = 8;

pub(super) struct Rounds<'a> {
    pull: &'a Pull,
    workspace: &'a Workspace,
    top: &'a Path,
    fetcher: &'a Fetcher<'a>,
    /// The schemas at hand came from other locations than those that are named now.
    has_new_catalogues: bool,
    seen: BTreeSet<Remote>,
    failures: Vec<String>,
}

impl<'a> Rounds<'a> {
    pub fn new(pull: &'a Pull, workspace: &'a Workspace, top: &'a Path, fetcher: &'a Fetcher<'a>) -> Self {
        let has_new_catalogues = !fetcher.store.list().answers_for(&pull.options.schema_location);
        Self { pull, workspace, top, fetcher, has_new_catalogues, seen: BTreeSet::new(), failures: Vec::new() }
    }

    pub fn run(mut self) -> Result<PullReport, String> {
        let (store, own) = (self.fetcher.store, &self.pull.options.schema_location);
        let (before, takes_schemas) = (store.list(), self.pull.takes(PullPart::Schemas));
        let mut wanted = self.workspace.wanted(self.top, false);
        let mut rounds = 0;
        while self.fetch(&wanted, |_| true) {
            wanted = self.workspace.wanted(self.top, false);
            rounds += 1;
            if rounds == MOST_ROUNDS {
                self.failures.push(format!("remote things name each other deeper than the limit of {MOST_ROUNDS}"));
                break;
            }
        }
        if takes_schemas {
            if self.has_new_catalogues {
                store.retain(|item| !matches!(item.remote, Remote::Link { .. }))?;
            }
            wanted = self.workspace.wanted(self.top, true);
            if own.is_empty() && self.fetch(&wanted, |remote| matches!(remote, Remote::Link { .. })) {
                wanted = self.workspace.wanted(self.top, true);
            }
            self.fetch(&wanted, |remote| matches!(remote, Remote::Schema { .. }));
            if self.failures.is_empty() && (self.has_new_catalogues || self.pull.updates) {
                store.set_catalogues(own.iter().map(|location| public_url(location)).collect())?;
            }
        }
        // What a failed item would have named is not known, and nor is what others want of a folder that they share.
        if self.failures.is_empty() && store.folder().starts_with(self.top) {
            let wanted: BTreeSet<_> = wanted.iter().map(Remote::public).collect();
            store.retain(|item| wanted.contains(&item.remote) || !self.pull.takes(PullPart::of(&item.remote)))?;
        }
        store.sweep()?;

        let after = store.list();
        let (present, absent): (Vec<_>, Vec<_>) = after.items().iter().cloned().partition(|it| !it.path.is_empty());
        let (kept, fetched): (Vec<_>, _) = present.into_iter().partition(|it| before.get(&it.remote) == Some(it));
        let is_gone = |item: &&Item| !item.path.is_empty() && after.get(&item.remote).is_none();
        self.failures.sort();
        Ok(PullReport {
            folder: way_to(store.folder(), &normalized(Path::new("."))).display().to_string(),
            fetched,
            removed: before.items().iter().filter(is_gone).cloned().collect(),
            unchanged: kept.len(),
            absent: absent.into_iter().map(|it| it.remote).filter(|it| matches!(it, Remote::Schema { .. })).collect(),
            failures: self.failures,
        })
    }

    /// Fetches those of `wanted` that are `chosen` and due. Returns whether there were any.
    fn fetch(&mut self, wanted: &BTreeSet<Remote>, chosen: impl Fn(&Remote) -> bool) -> bool {
        let (store, pull) = (self.fetcher.store, self.pull);
        let is_due = |remote: &Remote| {
            let is_outdated = pull.updates || (self.has_new_catalogues && PullPart::of(remote) == PullPart::Schemas);
            is_outdated || !store.has(remote)
        };
        let taken = wanted.iter().filter(|remote| chosen(remote) && pull.takes(PullPart::of(remote)));
        let due: Vec<_> = taken.filter(|remote| self.seen.insert(remote.public()) && is_due(remote)).collect();
        pull.progress.start(due.len());
        let (queue, failures) = (Mutex::new(due.iter()), Mutex::new(&mut self.failures));
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || {
            while let Some(remote) = next() {
                if let Err(failure) = self.fetcher.fetch(remote) {
                    failures.lock().unwrap_or_else(PoisonError::into_inner).push(failure);
                }
                pull.progress.add(1, 0);
            }
        };
        std::thread::scope(|scope| {
            // This thread works too, so the pull goes on even if no other can be started.
            for _ in 1..DOWNLOADS_AT_ONCE.min(due.len()) {
                _ = std::thread::Builder::new().stack_size(Workspace::STACK_BYTES).spawn_scoped(scope, work);
            }
            work();
        });
        !due.is_empty()
    }
}
