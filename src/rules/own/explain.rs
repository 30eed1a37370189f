//! Finding the values that break a check, and saying so.

use super::check::{Check, Operator, Test};
use super::decide::Frame;
use super::expression::Evaluation;
use super::pool::Relation;
use super::select::{Found, Subject};
use super::truth::{Stance, Truth};
use super::{effort, message};
use crate::document::NodeId;
use crate::finding::Place;
use crate::rules::Identity;

/// A finding, unless `holds` turns out to be true.
#[derive(Debug)]
pub(super) struct Objection {
    pub holds: Truth,
    pub place: Place,
    pub message: Box<str>,
    pub help: Option<Box<str>>,
    /// Whether help may name a similar value: this is a failed `in`, on a value that is no secret.
    pub may_suggest: bool,
}

/// Walks a check down to the smallest parts that fail on their own.
#[derive(Clone, Copy)]
pub(super) struct Explainer<'a> {
    frame: &'a Frame<'a>,
    identity: Identity<'a>,
    message: Option<&'a str>,
    help: Option<&'a str>,
}

/// Takes an objection, and for a repeated value the node where it first stands.
type Raise<'r> = &'r mut dyn FnMut(Objection, Option<NodeId>);

impl<'a> Explainer<'a> {
    pub fn new(frame: &'a Frame<'a>, identity: Identity<'a>) -> Self {
        Self { frame, identity, message: None, help: None }
    }

    pub fn explain(self, check: &'a Check, found: Found<'_>, raise: Raise<'_>) {
        let frame = self.frame;
        match check {
            Check::All(checks) => checks.iter().for_each(|check| self.explain(check, found, raise)),
            Check::Every(paths, check) => {
                frame.object.select(paths, found, &mut |found| self.explain(check, found, raise))
            }
            Check::Worded(wording, check) => {
                let (message, help) =
                    (wording.message.as_deref().or(self.message), wording.help.as_deref().or(self.help));
                Self { message, help, ..self }.explain(check, found, raise);
            }
            Check::Unique(paths) => frame.repeats(paths, found, &mut |repeat, first| {
                raise(self.objection(check, repeat, Truth::Known(false)), Some(first));
            }),
            Check::Test(test) => frame.subjects(test, found, &mut |found| {
                let holds = frame.test(test, found, Stance::Lenient);
                if !holds.is(true) {
                    raise(self.refine(test, found, self.objection(check, found, holds)), None);
                }
            }),
            Check::Any(_) | Check::Some(..) => {
                let holds = frame.decide(check, found, Stance::Lenient);
                if !holds.is(true) {
                    raise(self.objection(check, found, holds), None);
                }
            }
        }
    }

    fn objection(self, check: &Check, found: Found<'_>, holds: Truth) -> Objection {
        let fill = |template| message::fill(template, found, self.identity).into();
        let message = self.message.or_else(|| inner_message(check));
        let message: Box<str> = message.map_or_else(|| message::complaint(check, found).into(), fill);
        let help: Option<Box<str>> = self.help.map(fill);
        self.frame.object.spend(effort::OF_OBJECTION + (message.len() + help.as_deref().map_or(0, str::len)) / 8);
        Objection { holds, place: self.place(found), message, help, may_suggest: false }
    }

    /// Adds what only the operator knows.
    fn refine(self, test: &Test, found: Found<'_>, mut objection: Objection) -> Objection {
        let Found::Value(subject) = found else { return objection };
        match &test.operator {
            Operator::Compare { relation: Relation::In, operand } if !test.negated && !subject.is_secret() => {
                objection.may_suggest = true;
                let suggestion = || self.frame.view(operand)?.did_you_mean(subject.node.text()).map(Box::from);
                objection.help = objection.help.or_else(suggestion);
            }
            Operator::Cel(expression) => {
                match expression.evaluate(self.frame.object, found) {
                    Evaluation::Absent(reason) => objection.help = Some(expression.guard(&reason).into()),
                    Evaluation::Failed(reason) => {
                        objection.help = Some(format!("the expression failed: {reason}").into())
                    }
                    _ => {}
                }
                if let Some(field) = expression.field(self.frame.object, subject) {
                    objection.place = Place::of(field);
                }
            }
            _ => {}
        }
        objection
    }

    fn place(self, found: Found<'_>) -> Place {
        match found {
            Found::Value(Subject { node, host }) => Place::of(host.unwrap_or(node)),
            Found::Absent(gap) => match (gap.nearest.host, message::missing_fields(gap).next()) {
                (None, Some(field)) => Place::of_missing(gap.nearest.node, field),
                (host, _) => Place::of(host.unwrap_or(gap.nearest.node)),
            },
            Found::Unknown => Place::of(self.frame.object.root),
        }
    }
}

/// When every alternative fails, the first that has a message speaks for them.
fn inner_message(check: &Check) -> Option<&str> {
    match check {
        Check::All(checks) | Check::Any(checks) => checks.iter().find_map(inner_message),
        Check::Every(_, check) | Check::Some(_, check) => inner_message(check),
        Check::Worded(wording, check) => wording.message.as_deref().or_else(|| inner_message(check)),
        Check::Unique(_) | Check::Test(_) => None,
    }
}
