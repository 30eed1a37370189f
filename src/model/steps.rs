//! How much work a schema may spend on one object.
//!
//! The allowance grows with the object. With a fixed one, each of many tiny objects could take as long as the largest.

use crate::document::Node;

/// What even the smallest object gets.
pub(crate) const LEAST_STEPS: usize = 100_000;
pub(crate) const MOST_STEPS: usize = 10_000_000;
const STEPS_PER_PART: usize = 10_000;

pub(crate) fn steps_for(object: Node<'_>) -> usize {
    let parts: usize = parts_of(object).take(MOST_STEPS / STEPS_PER_PART).sum();
    parts.saturating_mul(STEPS_PER_PART).clamp(LEAST_STEPS, MOST_STEPS)
}

/// One for each key and value, and one for each eight bytes of their text.
pub(crate) fn size_in_parts(value: Node<'_>) -> usize {
    parts_of(value).sum()
}

fn parts_of(value: Node<'_>) -> impl Iterator<Item = usize> {
    value.descendants().map(|node| 1 + node.text().len() / 8)
}
