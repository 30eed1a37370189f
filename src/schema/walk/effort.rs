//! The bound on the work of one walk.
//!
//! A schema can ask for work that is the product of its own size and the object's, or more. Bundled Kubernetes types
//! have no keywords and cannot, so nothing is counted for them.

use super::{Outcome, PARTLY_CHECKED, Visit, Walker};
use crate::document::Node;
use crate::finding::Finding;
use crate::model::{Keywords, LEAST_STEPS, LazyPattern, size_in_parts, steps_for};

/// However large an object is, this much can be spent on each part of it.
const STEPS_PER_PART: usize = 100;

pub(super) struct Effort<'a> {
    object: Node<'a>,
    left: usize,
    /// All that the object may take. It is worked out only once the least allowance is spent.
    limit: Option<usize>,
    is_reported: bool,
}

impl<'a> Effort<'a> {
    pub fn new(object: Node<'a>) -> Self {
        Self { object, left: LEAST_STEPS, limit: None, is_reported: false }
    }

    /// Whether there were that many steps left.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> bool {
        if steps >= self.left {
            self.extend();
        }
        self.left = self.left.saturating_sub(steps);
        self.left > 0
    }

    /// Whether it had not been extended before.
    #[cold]
    fn extend(&mut self) -> bool {
        if self.limit.is_some() {
            return false;
        }
        let limit = steps_for(self.object).max(size_in_parts(self.object).saturating_mul(STEPS_PER_PART));
        self.left += limit - LEAST_STEPS;
        self.limit = Some(limit);
        true
    }
}

impl<'a> Walker<'_, 'a> {
    /// Pays for passing over the value's entries or text, and over the lists of names in its schema.
    #[inline]
    pub(super) fn affords_visit(&mut self, Visit { node, .. }: &Visit<'_, 'a>, keywords: &Keywords) -> bool {
        let conditions =
            keywords.logic.as_ref().map_or(0, |logic| logic.dependent_fields.len() + logic.dependent_schemas.len());
        self.affords(1 + node.len() + node.text().len() / 8 + conditions)
    }

    /// If the steps are not there, the walk ends with a warning.
    #[inline]
    pub(super) fn affords(&mut self, steps: usize) -> bool {
        let affords = self.effort.spend(steps);
        if !affords {
            self.run_out();
        }
        affords
    }

    #[cold]
    fn run_out(&mut self) {
        self.note(Outcome::Unsure);
        if !std::mem::replace(&mut self.effort.is_reported, true) {
            let limit = self.effort.limit.unwrap_or(LEAST_STEPS);
            let message =
                format!("this is not fully checked: its schema passes the limit of {limit} steps for its size");
            self.scope.push(Finding::new(&PARTLY_CHECKED, message).at(self.effort.object));
        }
    }

    /// Whether the pattern matches `text`, which belongs to `node`. If there is no answer, that has been reported.
    pub(super) fn search(&mut self, pattern: &LazyPattern, text: &str, node: Node<'_>) -> Option<bool> {
        let mut answer = pattern.search(text, &mut self.effort.left);
        if self.effort.left == 0 && self.effort.extend() {
            answer = pattern.search(text, &mut self.effort.left);
        }
        if answer.is_none() && self.affords(1) {
            self.give_up(node, || format!("a pattern in its schema cannot be used, because {}", pattern.obstacle()));
        }
        answer
    }
}
