//! Choosing among the lines that could have printed a value, as in the branches of an `if`.

use crate::deploy::helm::template::{Line, Outline, Role};
use crate::document::Value;

/// How many levels below a line are compared, and how many lines.
const LEVELS: usize = 2;
const MOST_RIVALS: usize = 256;

/// The place in `lines` of the one that fits best. Among equals, it is the first from `start` on.
pub(super) fn best(
    outline: &Outline,
    lines: &[&Line],
    start: usize,
    is_candidate: impl Fn(&Line) -> bool,
    value: &Value,
) -> Option<usize> {
    let mut rivals = (start..lines.len()).chain(0..start).filter(|&at| is_candidate(lines[at])).take(MOST_RIVALS);
    let first = rivals.next()?;
    let Some(second) = rivals.next() else { return Some(first) };
    [first, second].into_iter().chain(rivals).min_by_key(|&at| -fit(outline, lines[at], value, LEVELS))
}

pub(super) fn fit(outline: &Outline, line: &Line, value: &Value, levels: usize) -> i32 {
    if !value.is_collection() {
        let is_block = line.value.written().is_empty() || line.value.written().starts_with(['|', '>']);
        return if is_block { 0 } else { line.likeness(value.text()) };
    }
    let Some(levels) = levels.checked_sub(1) else { return 0 };
    let below = outline.below(line);
    let best_of = |is_candidate: &dyn Fn(&Line) -> bool, value| {
        let candidates = below.iter().filter(|line| is_candidate(line)).take(MOST_RIVALS);
        candidates.map(|line| 1 + fit(outline, line, value, levels)).max().unwrap_or(0)
    };
    let pairs = value.pairs().iter().map(|(key, value)| best_of(&|line| line.key() == Some(key.text()), value));
    let first_item = value.items().first().map(|item| best_of(&|line| line.role == Role::Item, item));
    pairs.chain(first_item).sum()
}
