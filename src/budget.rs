//! The one bound on work that can multiply: schemas, expressions, rules and templates.
//!
//! An allowance grows with its object. With a fixed one, each of many tiny objects could take as long as the largest.

use std::cell::Cell;

use crate::document::Node;

/// What even the smallest object gets.
pub(crate) const LEAST_STEPS: usize = 100_000;
pub(crate) const MOST_STEPS: usize = 10_000_000;
const STEPS_PER_PART: usize = 10_000;
/// The server stops a CEL expression at a cost of one million, and all those of an object at ten million. One unit of
/// its cost is a few of our steps.
pub(crate) const STEPS_PER_EXPRESSION: usize = 30_000_000;

/// The steps that are left for one piece of work.
#[derive(Debug)]
pub(crate) struct Budget {
    left: Cell<usize>,
    limit: Cell<usize>,
    has_grown: Cell<bool>,
}

/// A budget has run out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Exhausted {
    pub limit: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(MOST_STEPS)
    }
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { left: Cell::new(limit), limit: Cell::new(limit), has_grown: Cell::new(false) }
    }

    /// For all the CEL that is run on one object, or by one policy.
    pub fn for_expressions() -> Self {
        Self::new(10 * STEPS_PER_EXPRESSION)
    }

    /// Lets `work` have at most so many steps. If it needs more, the whole budget is spent.
    pub fn capped<T>(&self, most: usize, work: impl FnOnce() -> T) -> T {
        let (withheld, limit) = (self.left.get().saturating_sub(most), self.limit());
        self.left.set(self.left.get() - withheld);
        self.limit.set(if withheld > 0 { most } else { limit });
        let result = work();
        if !self.is_spent() {
            self.left.set(self.left.get() + withheld);
            self.limit.set(limit);
        }
        result
    }

    #[inline]
    pub fn spend(&self, steps: usize) -> Result<(), Exhausted> {
        self.left.set(self.left.get().saturating_sub(steps));
        if self.is_spent() { Err(Exhausted { limit: self.limit() }) } else { Ok(()) }
    }

    /// Like `spend`, for a budget whose full limit is worth working out only when its first steps are gone.
    #[inline]
    pub fn spend_up_to(&self, steps: usize, full_limit: impl FnOnce() -> usize) -> Result<(), Exhausted> {
        if steps >= self.left.get() {
            self.grow(full_limit);
        }
        self.spend(steps)
    }

    /// Raises the limit, and says whether that had not been done before.
    #[cold]
    pub fn grow(&self, full_limit: impl FnOnce() -> usize) -> bool {
        let is_first = !self.has_grown.replace(true);
        if is_first {
            self.grant(full_limit().saturating_sub(self.limit()));
        }
        is_first
    }

    pub fn grant(&self, steps: usize) {
        self.left.set(self.left.get().saturating_add(steps));
        self.limit.set(self.limit().saturating_add(steps));
    }

    /// Hands the steps to work that counts them down itself, such as a pattern's search.
    pub fn lend<T>(&self, work: impl FnOnce(&mut usize) -> T) -> T {
        let mut left = self.left.get();
        let result = work(&mut left);
        self.left.set(left);
        result
    }

    /// Gives back what `work` spends, unless that was all.
    #[cfg(feature = "cloudformation")]
    pub fn refunding<T>(&self, work: impl FnOnce() -> T) -> T {
        let left = self.left.get();
        let result = work();
        if !self.is_spent() {
            self.left.set(left);
        }
        result
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        self.left.get() == 0
    }

    pub fn limit(&self) -> usize {
        self.limit.get()
    }
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_grows_once_and_only_when_it_must() {
        let budget = Budget::new(10);
        assert_eq!(budget.spend_up_to(9, || unreachable!()), Ok(()));
        assert_eq!(budget.spend_up_to(50, || 100), Ok(()));
        assert_eq!(budget.spend_up_to(41, || 1000), Err(Exhausted { limit: 100 }));
    }
}
