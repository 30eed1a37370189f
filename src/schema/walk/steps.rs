//! The bound on the work of one walk.
//!
//! A schema can ask for work that is the product of its own size and the object's, or more. Bundled Kubernetes types
//! have no keywords and cannot, so nothing is counted for them.

use super::{Fit, Visit, Walker, name_of};
use crate::budget::{Budget, LEAST_STEPS, size_in_parts, steps_for};
use crate::document::Node;
use crate::finding::Finding;
use crate::model::{Dialect, Keywords, LazyPattern};
use crate::schema::INPUT_LIMIT;

/// However large an object is, this much can be spent on each part of it.
const STEPS_PER_PART: usize = 100;
/// The server has no limit but its timeout, and a CRD has no `$ref` with which work could grow exponentially.
const FACTOR_FOR_CRDS: usize = 100;

pub(super) struct Allowance<'a> {
    object: Node<'a>,
    factor: usize,
    budget: Budget,
    is_reported: bool,
}

impl<'a> Allowance<'a> {
    pub fn new(object: Node<'a>, dialect: Dialect) -> Self {
        let factor = if dialect == Dialect::Crd { FACTOR_FOR_CRDS } else { 1 };
        Self { object, factor, budget: Budget::new(LEAST_STEPS), is_reported: false }
    }

    /// Whether there were that many steps left.
    #[inline]
    pub fn spend(&self, steps: usize) -> bool {
        self.budget.spend_up_to(steps, || self.full_limit()).is_ok()
    }

    fn full_limit(&self) -> usize {
        steps_for(self.object)
            .max(size_in_parts(self.object).saturating_mul(STEPS_PER_PART))
            .saturating_mul(self.factor)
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

    /// If the steps are not there, the walk ends with an error.
    #[inline]
    pub(super) fn affords(&mut self, steps: usize) -> bool {
        let affords = self.allowance.spend(steps);
        if !affords {
            let limit = self.allowance.budget.limit();
            self.stop(self.allowance.object, || format!("its schema passes the limit of {limit} steps for its size"));
        }
        affords
    }

    /// Reports the first limit that is passed. `why` completes "`x` is not fully checked: …".
    #[cold]
    pub(super) fn stop(&mut self, node: Node<'_>, why: impl FnOnce() -> String) {
        self.note(Fit::Unsure);
        if !std::mem::replace(&mut self.allowance.is_reported, true) {
            let message = format!("{} is not fully checked: {}", name_of(node), why());
            self.scope.push(Finding::new(&INPUT_LIMIT, message).at(node));
        }
    }

    /// Whether the pattern matches `text`, which belongs to `node`. If there is no answer, that has been reported.
    pub(super) fn search(&mut self, pattern: &LazyPattern, text: &str, node: Node<'_>) -> Option<bool> {
        let budget = &self.allowance.budget;
        let mut answer = budget.lend(|steps| pattern.search(text, steps));
        if budget.is_spent() && budget.grow(|| self.allowance.full_limit()) {
            answer = budget.lend(|steps| pattern.search(text, steps));
        }
        if answer.is_none() && self.affords(1) {
            self.give_up(node, || format!("a pattern in its schema cannot be used, because {}", pattern.obstacle()));
        }
        answer
    }
}
