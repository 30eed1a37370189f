//! The limit on what a build may make.

use super::failure::{Failure, Result};
use crate::document::{DEPTH, Origin, Value};

const MOST_MIB: usize = 256;
/// What a node counts for towards `MOST_MIB`, besides its text.
const NODE_BYTES: usize = 16;
/// A step is about one comparison of two keys.
const MOST_STEPS: usize = 400_000_000;
/// What it takes to look at one object, and to patch one, however small.
pub(super) const STEPS_PER_LOOK: usize = 16;
pub(super) const STEPS_PER_PATCH: usize = 400;

/// How much a build has made, which copying can double at each step, and what its patches have taken.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    bytes: usize,
    steps: usize,
}

impl Size {
    pub const PAST_LIMIT: Self = Self::of_bytes(usize::MAX);

    pub fn of(value: &Value) -> Self {
        let entries = value.pairs().iter().map(|(key, value)| key.text().len() + Self::of(value).bytes);
        let below: usize = entries.chain(value.items().iter().map(|item| Self::of(item).bytes)).sum();
        Self::of_bytes(NODE_BYTES + value.text().len() + below)
    }

    pub const fn of_bytes(bytes: usize) -> Self {
        Self { bytes, steps: 0 }
    }

    pub fn grow(&mut self, more: Self, cause: &Origin) -> Result<()> {
        self.bytes = self.bytes.saturating_add(more.bytes);
        if self.bytes > MOST_MIB << 20 {
            return Err(Failure::at_origin(
                cause,
                format!("this makes the build larger than the limit of {MOST_MIB} MiB"),
            ));
        }
        Ok(())
    }

    pub fn spend(&mut self, steps: usize, cause: &Origin) -> Result<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MOST_STEPS {
            return Err(Failure::at_origin(
                cause,
                format!("this takes the build past the limit of {MOST_STEPS} steps"),
            ));
        }
        Ok(())
    }

    pub fn is_past_limit(self) -> bool {
        self.bytes > MOST_MIB << 20 || self.steps > MOST_STEPS
    }
}

/// Fails if `value`, put `depth` levels down by `cause`, is nested deeper than any document may be.
pub(super) fn check_depth(depth: usize, value: &Value, cause: &Value) -> Result<()> {
    if depth > DEPTH {
        return Err(Failure::at(cause, format!("this nests an object deeper than the limit of {DEPTH} levels")));
    }
    let mut children = value.items().iter().chain(value.pairs().iter().map(|(_, value)| value));
    children.try_for_each(|child| check_depth(depth + 1, child, cause))
}
