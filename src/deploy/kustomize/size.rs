//! The limit on what a build may make.

use super::failure::{Failure, Result};
use crate::document::{DEPTH, Origin, Value};

const MOST_MIB: usize = 256;
/// What a node counts for towards `MOST_MIB`, besides its text.
const NODE_BYTES: usize = 16;

/// How much a build has made, which copying can double at each step.
#[derive(Clone, Copy, Default)]
pub(super) struct Size(usize);

impl Size {
    pub const PAST_LIMIT: Self = Self(usize::MAX);

    pub fn of(value: &Value) -> Self {
        let entries = value.pairs().iter().map(|(key, value)| key.text().len() + Self::of(value).0);
        let below: usize = entries.chain(value.items().iter().map(|item| Self::of(item).0)).sum();
        Self(NODE_BYTES + value.text().len() + below)
    }

    pub fn of_bytes(bytes: usize) -> Self {
        Self(bytes)
    }

    pub fn grow(&mut self, more: Self, cause: &Origin) -> Result<()> {
        self.0 = self.0.saturating_add(more.0);
        if self.is_past_limit() {
            return Err(Failure::at_origin(
                cause,
                format!("this makes the build larger than the limit of {MOST_MIB} MiB"),
            ));
        }
        Ok(())
    }

    pub fn is_past_limit(self) -> bool {
        self.0 > MOST_MIB << 20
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
