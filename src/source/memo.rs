//! Work that is done once, and kept for as long as the files that it read stay as they are.

use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::{Footprint, Reader};

/// The results of one sort of work, by its input other than files.
pub(crate) struct Memo<K, V>(Mutex<Results<K, V>>);

struct Results<K, V> {
    by_key: HashMap<K, (Arc<V>, Arc<Footprint>)>,
    /// The run that last dropped what is out of date.
    swept_in: u64,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::new(Results { by_key: HashMap::default(), swept_in: 0 }))
    }
}

impl<K: Clone + Eq + Hash, V> Memo<K, V> {
    /// The result of `work` for `key`. Either way, what the work read counts as read by `reader`.
    ///
    /// No lock is held meanwhile, so work may nest. Two threads that ask at once may both do it, and then both
    /// get the first result, since others tell results apart by their addresses.
    pub fn get(&self, reader: &Reader<'_>, key: &K, work: impl FnOnce(&Reader<'_>) -> V) -> Arc<V> {
        let repository = reader.repository();
        let known = self.results(repository.run()).by_key.get(key).cloned();
        let (result, footprint) =
            known.filter(|(_, footprint)| footprint.is_current(repository)).unwrap_or_else(|| {
                let own = repository.reader();
                let done = (Arc::new(work(&own)), own.finish());
                let mut results = self.results(repository.run());
                let kept = results.by_key.entry(key.clone()).or_insert_with(|| done.clone());
                if !kept.1.was_current_in(repository.run()) {
                    *kept = done;
                }
                kept.clone()
            });
        reader.include(footprint);
        result
    }

    /// Drops, once in each run, what the run before had no use for. That keeps an editor's memory flat.
    fn results(&self, run: u64) -> MutexGuard<'_, Results<K, V>> {
        let mut results = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let last = std::mem::replace(&mut results.swept_in, run);
        if last != run {
            results.by_key.retain(|_, (_, footprint)| footprint.was_current_in(last));
        }
        results
    }
}
