//! The steps that evaluating one template may take: loops and nested functions can grow exponentially.

use std::cell::Cell;

use super::sections::MOST_RESOURCES;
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

pub(super) struct Budget {
    /// The steps of reading the template once.
    pub size: usize,
    time: Cell<usize>,
    time_granted: usize,
    /// The steps whose results may be held at one time, which bounds the memory.
    room: Cell<usize>,
}

impl Budget {
    pub fn of(root: Node<'_>) -> Self {
        let size = of_tree(root);
        let time_granted = allowance(size, TIME_FACTOR);
        Self { size, time: Cell::new(time_granted), time_granted, room: Cell::new(allowance(size, ROOM_FACTOR)) }
    }

    pub fn grant_time_for(&mut self, resources: usize) {
        if !self.is_spent() {
            let more = resources.min(MOST_RESOURCES) * TIME_PER_RESOURCE;
            *self.time.get_mut() += more;
            self.time_granted += more;
        }
    }

    /// Takes `steps`, and says whether they were there.
    pub fn spend(&self, steps: usize) -> bool {
        self.time.set(self.time.get().saturating_sub(steps));
        self.room.set(self.room.get().saturating_sub(steps));
        !self.is_spent()
    }

    /// Does work whose values are dropped when it ends, so that it costs time alone.
    pub fn in_passing<T>(&self, work: impl FnOnce() -> T) -> T {
        let room = self.room.get();
        let result = work();
        if !self.is_spent() {
            self.room.set(room);
        }
        result
    }

    pub fn is_spent(&self) -> bool {
        self.time.get() == 0 || self.room.get() == 0
    }

    /// The number of steps that a spent budget has passed.
    pub fn limit(&self) -> usize {
        if self.is_out_of_room() { allowance(self.size, ROOM_FACTOR) } else { self.time_granted }
    }

    /// The template expands to more than CloudFormation would take. Running out of time proves no such thing.
    pub fn is_out_of_room(&self) -> bool {
        self.room.get() == 0
    }
}

fn allowance(size: usize, factor: usize) -> usize {
    size.saturating_mul(factor).saturating_add(BASE)
}
