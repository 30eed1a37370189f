//! Patterns with look-around, which need an engine that backtracks. Resource schemas use it to rule out a prefix.

use std::sync::{Arc, LazyLock, Mutex};

use fancy_regex::{Regex, RegexBuilder};
use foldhash::HashMap;

const MOST_CACHED: usize = 256;
/// Each step back may read the whole text again, so both are bounded.
const MOST_STEPS_BACK: usize = 50_000;
const LONGEST_TEXT: usize = 4096;

type Cache = Mutex<HashMap<String, Option<Arc<Regex>>>>;

/// `None` if the pattern has no look-around, is faulty, or passes a limit.
pub(super) fn is_match(pattern: String, text: &str) -> Option<bool> {
    static CACHE: LazyLock<Cache> = LazyLock::new(Cache::default);
    if text.len() > LONGEST_TEXT || !["(?=", "(?!", "(?<=", "(?<!"].iter().any(|group| pattern.contains(group)) {
        return None;
    }
    let known = CACHE.lock().ok()?.get(&pattern).cloned();
    let regex = known
        .unwrap_or_else(|| RegexBuilder::new(&pattern).backtrack_limit(MOST_STEPS_BACK).build().ok().map(Arc::new));
    if let Ok(mut cache) = CACHE.lock()
        && cache.len() < MOST_CACHED
    {
        cache.insert(pattern, regex.clone());
    }
    regex?.is_match(text).ok()
}
