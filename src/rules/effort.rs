//! The work that one rule may do on one object: paths within paths multiply.

use std::cell::{Cell, OnceCell};

use crate::cel::Budget;
use crate::document::Node;
use crate::model::size_in_parts;

const BASE: usize = 1_000_000;
/// For each step of the object's own size.
const FACTOR: usize = 100;

pub(super) const OF_OBJECTION: usize = 20;

#[derive(Default)]
pub(super) struct Effort {
    spent: Cell<usize>,
    /// Worked out only once `BASE` is spent.
    limit: OnceCell<usize>,
    /// Shared by all the rule's expressions.
    pub cel: Budget,
    obstacle: OnceCell<String>,
}

impl Effort {
    /// Takes `steps`, and says whether the work on the object at `root` may go on.
    #[inline]
    pub fn spend(&self, root: Node<'_>, steps: usize) -> bool {
        self.spent.set(self.spent.get().saturating_add(steps));
        if self.spent.get() > BASE {
            self.check_limit(root);
        }
        self.obstacle().is_none()
    }

    #[cold]
    fn check_limit(&self, root: Node<'_>) {
        let limit = *self.limit.get_or_init(|| size_in_parts(root).saturating_mul(FACTOR).saturating_add(BASE));
        if self.spent.get() > limit {
            self.obstacle.get_or_init(|| format!("it passes the limit of {limit} steps"));
        }
    }

    pub fn give_up(&self, reason: String) {
        self.obstacle.get_or_init(|| reason);
    }

    /// Why the rule was not applied to the end. What it has decided since then means nothing.
    pub fn obstacle(&self) -> Option<&str> {
        self.obstacle.get().map(String::as_str)
    }
}
