//! The work that one rule may do on one object: paths within paths multiply.

use std::cell::OnceCell;

use crate::budget::{Budget, size_in_parts};
use crate::document::Node;

const BASE: usize = 1_000_000;
/// For each step of the object's own size.
const FACTOR: usize = 100;

pub(super) const OF_OBJECTION: usize = 20;

pub(super) struct Effort {
    paths: Budget,
    /// Shared by all the rule's expressions.
    pub cel: Budget,
    obstacle: OnceCell<String>,
}

impl Default for Effort {
    fn default() -> Self {
        Self { paths: Budget::new(BASE), cel: Budget::default(), obstacle: OnceCell::new() }
    }
}

impl Effort {
    /// Takes `steps`, and says whether the work on the object at `root` may go on.
    #[inline]
    pub fn spend(&self, root: Node<'_>, steps: usize) -> bool {
        let full_limit = || size_in_parts(root).saturating_mul(FACTOR).saturating_add(BASE);
        if let Err(exhausted) = self.paths.spend_up_to(steps, full_limit) {
            self.obstacle.get_or_init(|| format!("it passes the limit of {} steps", exhausted.limit));
        }
        self.obstacle().is_none()
    }

    pub fn give_up(&self, reason: String) {
        self.obstacle.get_or_init(|| reason);
    }

    /// Why the rule was not applied to the end. What it has decided since then means nothing.
    pub fn obstacle(&self) -> Option<&str> {
        self.obstacle.get().map(String::as_str)
    }
}
