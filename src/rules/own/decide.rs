//! Deciding whether a check holds, without a word about why.

use std::cell::OnceCell;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::HashMap;

use super::check::{Check, Operand, Operator, Slot, Test, number};
use super::expression::Evaluation;
use super::path::Path;
use super::pool::{Answer, Member, Pool, View};
use super::select::{Found, Object, Subject, canonical};
use super::truth::{Junction, Question, Stance, Truth};
use crate::document::NodeId;

/// An object, or one part of it that a rule's `each` chose, with the projections from it.
pub(super) struct Frame<'a> {
    pub object: Object<'a>,
    pub start: Found<'a>,
    projections: &'a [Vec<Path>],
    pools: OnceCell<Vec<Pool>>,
}

impl<'a> Frame<'a> {
    pub fn new(object: Object<'a>, start: Found<'a>, projections: &'a [Vec<Path>]) -> Self {
        Self { object, start, projections, pools: OnceCell::new() }
    }

    pub fn decide(&self, check: &Check, found: Found<'_>, stance: Stance) -> Truth {
        let mut parts =
            if matches!(check, Check::Any(_) | Check::Some(..)) { Junction::any() } else { Junction::all() };
        match check {
            Check::All(checks) | Check::Any(checks) => {
                checks.iter().for_each(|check| parts.add(|| self.decide(check, found, stance)));
            }
            Check::Every(paths, check) => {
                self.object.select(paths, found, &mut |found| parts.add(|| self.decide(check, found, stance)));
            }
            Check::Some(paths, check) => {
                let stance = if stance == Stance::Lenient { Stance::Possible } else { stance };
                self.object.select(paths, found, &mut |found| {
                    self.object.spread(found, &mut |found| match found {
                        Found::Absent(_) => {}
                        _ => parts.add(|| self.decide(check, found, stance)),
                    });
                });
            }
            Check::Unique(paths) => self.repeats(paths, found, &mut |_, _| parts.add(|| Truth::Known(false))),
            Check::Worded(_, check) => return self.decide(check, found, stance),
            Check::Test(test) => self.subjects(test, found, &mut |found| parts.add(|| self.test(test, found, stance))),
        }
        parts.finish()
    }

    /// Visits what `test` is about: `found`, or the items of it.
    pub fn subjects(&self, test: &Test, found: Found<'_>, visit: &mut dyn FnMut(Found<'_>)) {
        if test.spreads() { self.object.spread(found, visit) } else { visit(found) }
    }

    pub fn test(&self, test: &Test, found: Found<'_>, stance: Stance) -> Truth {
        let known = |holds: bool| Answer::Known(holds != test.negated);
        let answer = match (&test.operator, found) {
            _ if !self.object.spend(1) => Answer::Unknown,
            (_, Found::Unknown) => Answer::Unknown,
            (Operator::Exists, Found::Absent(gap)) if !gap.is_vacuous => known(false),
            (Operator::Cel(expression), _) => match expression.evaluate(self.object, found) {
                Evaluation::Holds(holds) => known(holds),
                Evaluation::Unknown => Answer::Unknown,
                Evaluation::Skipped => Answer::Absent,
                Evaluation::Absent(_) if stance != Stance::Lenient => Answer::Absent,
                Evaluation::Absent(_) | Evaluation::Failed(_) => Answer::Known(false),
            },
            (_, Found::Absent(_)) => Answer::Absent,
            (Operator::Exists, Found::Value(_)) => known(true),
            _ if !self.object.may_read(found) => Answer::Unknown,
            (Operator::Matches { pattern, .. }, Found::Value(Subject { node, .. })) => {
                known(!node.is_collection() && pattern.is_match(node.text()))
            }
            (Operator::MultipleOf { step, .. }, Found::Value(Subject { node, .. })) => {
                known(number(node).is_some_and(|value| is_multiple(value.to_f64(), *step)))
            }
            (Operator::Compare { relation, operand }, Found::Value(subject)) => {
                let comparison = test.comparison(*relation);
                match (canonical(subject.node), operand) {
                    (None, _) => Answer::Unknown,
                    (Some(text), &Operand::Projection { slot: Slot::Shared(projection), .. }) => {
                        return Truth::Asked(Arc::new(Question { projection, text: text.into(), comparison, stance }));
                    }
                    (Some(text), _) => {
                        self.view(operand).map_or(Answer::Unknown, |view| view.compare(&text, comparison))
                    }
                }
            }
        };
        Truth::Known(stance.settle(answer, test.negated))
    }

    /// The values of an operand, unless they come from other objects.
    pub fn view<'s>(&'s self, operand: &'s Operand) -> Option<View<'s>> {
        let gather = |paths: &Vec<Path>| {
            let mut members = Vec::new();
            Member::gather(self.object, paths, self.start, &mut members);
            Pool::of(&members)
        };
        match operand {
            Operand::Literal { pool, .. } => Some(View::of(pool)),
            Operand::Projection { slot: Slot::Own(index), .. } => {
                self.pools.get_or_init(|| self.projections.iter().map(gather).collect()).get(*index).map(View::of)
            }
            Operand::Projection { .. } => None,
        }
    }

    /// Visits each value that repeats an earlier one, with the node of the object where that one stands.
    pub fn repeats(&self, paths: &[Path], from: Found<'_>, visit: &mut dyn FnMut(Found<'_>, NodeId)) {
        let mut seen = HashMap::<Box<str>, NodeId>::default();
        let mut note = |found: Found<'_>| {
            let Found::Value(Subject { node, host }) = found else { return };
            if !self.object.may_read(found) {
                return;
            }
            match canonical(node).map(|text| seen.entry(text.into())) {
                Some(Entry::Occupied(first)) => visit(found, *first.get()),
                Some(Entry::Vacant(entry)) => drop(entry.insert(host.unwrap_or(node).id())),
                None => {}
            }
        };
        if paths.is_empty() {
            self.object.spread(from, &mut note);
        }
        self.object.select(paths, from, &mut |found| self.object.spread(found, &mut note));
    }
}

/// Allows for the rounding of decimal fractions, so that 0.3 is a multiple of 0.1.
fn is_multiple(value: f64, step: f64) -> bool {
    let times = value / step;
    (times - times.round()).abs() <= times.abs() * 4.0 * f64::EPSILON
}
