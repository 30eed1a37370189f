//! The steps that evaluating one template may take: loops and nested functions can grow exponentially.

use crate::budget::Budget;
use crate::document::Node;

const BASE: usize = 1_000_000;
/// For each step of the template's own size.
const TIME_FACTOR: usize = 100;
const ROOM_FACTOR: usize = 4;
/// A loop makes many resources of a short template, and each is evaluated in each of its scenarios.
const TIME_PER_RESOURCE: usize = 10_000;

const BYTES_PER_STEP: usize = 32;

/// What a finding costs, with its search for a suggestion.
pub(super) const OF_FINDING: usize = 10;

pub(super) fn of_text(text: &str) -> usize {
    text.len() / BYTES_PER_STEP
}

/// The steps of reading `node` once.
pub(super) fn of_tree(node: Node<'_>) -> usize {
    node.descendants().map(|node| 1 + of_text(node.text())).sum()
}

pub(super) struct TemplateBudget {
    /// The steps of reading the template once.
    pub size: usize,
    time: Budget,
    /// The steps whose results may be held at one time, which bounds the memory.
    room: Budget,
}

impl TemplateBudget {
    pub fn of(root: Node<'_>) -> Self {
        let size = of_tree(root);
        Self { size, time: Budget::new(allowance(size, TIME_FACTOR)), room: Budget::new(allowance(size, ROOM_FACTOR)) }
    }

    pub fn grant_time_for(&self, resources: usize) {
        if !self.is_spent() {
            self.time.grant(resources * TIME_PER_RESOURCE);
        }
    }

    /// Takes `steps`, and says whether they were there.
    pub fn spend(&self, steps: usize) -> bool {
        self.time.spend(steps).and(self.room.spend(steps)).is_ok()
    }

    /// Does work whose values are dropped when it ends, so that it costs time alone.
    pub fn in_passing<T>(&self, work: impl FnOnce() -> T) -> T {
        self.room.refunding(work)
    }

    pub fn is_spent(&self) -> bool {
        self.time.is_spent() || self.room.is_spent()
    }

    /// The number of steps that a spent budget has passed.
    pub fn limit(&self) -> usize {
        if self.room.is_spent() { self.room.limit() } else { self.time.limit() }
    }
}

fn allowance(size: usize, factor: usize) -> usize {
    size.saturating_mul(factor).saturating_add(BASE)
}
