//! The checks of `validate` and `where`, and how they are read.
//!
//! Reading pushes each `not` down to the operators. What remains only grows truer with its parts, so an unknown
//! value needs no third truth value: it is simply taken as true, or as false.

use super::expression::Expression;
use super::message::Wording;
use super::path::Path;
use super::pool::{Comparison, Member, Pool, Relation};
use super::select::canonical;
use crate::document::{Node, ValueKind};
use crate::format::pattern::{self, Pattern};
use crate::format::quantity::Quantity;
use crate::rules::RuleError;
use crate::rules::read::{self, Read};
use crate::wording::{self, quote};

pub(super) enum Check {
    All(Vec<Check>),
    Any(Vec<Check>),
    /// The check holds for every value at these paths.
    Every(Vec<Path>, Box<Check>),
    /// The check holds for at least one.
    Some(Vec<Path>, Box<Check>),
    /// No value at these paths is repeated. Without paths: no item of the list at hand.
    Unique(Vec<Path>),
    /// The check, with its own message.
    Worded(Wording, Box<Check>),
    Test(Test),
}

/// What one operator asks of one value.
pub(super) struct Test {
    pub operator: Operator,
    pub negated: bool,
}

pub(super) enum Operator {
    Compare { relation: Relation, operand: Operand },
    Matches { pattern: Pattern, text: Box<str> },
    MultipleOf { step: f64, text: Box<str> },
    Exists,
    Cel(Expression),
}

pub(super) enum Operand {
    Literal { pool: Box<Pool>, shown: Vec<Box<str>>, has_collection: bool },
    Projection { name: Box<str>, slot: Slot },
}

/// Where a projection's values are kept.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    /// Among the rule's projections from the object itself.
    Own(usize),
    /// Among the rule set's projections from other objects.
    Shared(usize),
}

impl Test {
    /// Whether, given a list, this is about each of its items.
    pub fn spreads(&self) -> bool {
        match &self.operator {
            Operator::Compare { operand: Operand::Literal { has_collection, .. }, .. } => !has_collection,
            Operator::Compare { relation, .. } => *relation != Relation::Equals,
            Operator::Matches { .. } | Operator::MultipleOf { .. } => true,
            Operator::Exists | Operator::Cel(_) => false,
        }
    }

    pub fn comparison(&self, relation: Relation) -> Comparison {
        Comparison { relation, negated: self.negated }
    }
}

/// So many of `KEYS` come before the operators.
const SETTINGS: usize = 4;
#[rustfmt::skip]
pub(super) const KEYS: [&str; 20] = [
    "path", "some", "message", "help",
    "equals", "notEquals", "lt", "le", "gt", "ge", "in", "notIn", "matches", "multipleOf", "exists", "unique", "cel",
    "allOf", "anyOf", "not",
];

/// Reads checks that may refer to the projections of one rule.
#[derive(Clone, Copy, Default)]
pub(super) struct Reader<'a> {
    projections: &'a [(&'a str, Slot)],
    negated: bool,
    has_subject: bool,
}

impl<'a> Reader<'a> {
    /// `has_subject` says that the rule already chose values to check, so a check needs no path.
    pub fn new(projections: &'a [(&'a str, Slot)], has_subject: bool) -> Self {
        Self { projections, negated: false, has_subject }
    }

    /// A list of checks that all have to hold.
    pub fn all(self, node: Node<'_>) -> Read<Check> {
        Ok(self.join(true, read::several(node, |check| self.check(check))?))
    }

    fn join(self, needs_all: bool, mut checks: Vec<Check>) -> Check {
        match checks.pop() {
            Some(only) if checks.is_empty() => only,
            last => {
                checks.extend(last);
                if needs_all == self.negated { Check::Any(checks) } else { Check::All(checks) }
            }
        }
    }

    fn check(self, node: Node<'_>) -> Read<Check> {
        read::only_keys(node, "a check", &KEYS)?;
        let every = read::optional(node, "path", Path::read_several)?;
        let some = read::optional(node, "some", Path::read_several)?;
        let inner = Self { has_subject: self.has_subject || every.is_some() || some.is_some(), ..self };
        // With a path, `unique` is about all its values together, and every other operator about each.
        let unique = node.get("unique").filter(|_| every.is_some());
        let is_per_value = |key: &str| !KEYS[..SETTINGS].contains(&key) && (key != "unique" || unique.is_none());
        let operators = node.pairs().filter(|(key, _)| is_per_value(key.text()));
        let tests = operators.map(|(key, operand)| inner.operator(key, operand)).collect::<Read<Vec<_>>>()?;

        let mut parts = Vec::new();
        if !tests.is_empty() {
            let test = self.join(true, tests);
            parts.push(match (every, some) {
                (Some(_), Some(_)) => return Err(RuleError::at(node, "a check takes `path` or `some`, not both")),
                (None, Some(paths)) if !self.negated => Check::Some(paths, Box::new(test)),
                (Some(paths), None) | (None, Some(paths)) => Check::Every(paths, Box::new(test)),
                (None, None) => test,
            });
        }
        if let (Some(flag), Some(path)) = (unique, node.get("path")) {
            parts.push(self.unique(flag, Path::read_several(path)?)?);
        }
        if parts.is_empty() {
            return Err(RuleError::at(node, "this check has no operator")
                .with_help(format!("add {}", wording::list(&KEYS[SETTINGS..], "or"))));
        }
        Ok(Wording::read(node)?.around(self.join(true, parts)))
    }

    fn unique(self, flag: Node<'_>, paths: Vec<Path>) -> Read<Check> {
        if !read::boolean(flag)? || self.negated {
            return Err(RuleError::at(flag, "`unique` can only be `true`, and cannot stand inside `not`"));
        }
        Ok(Check::Unique(paths))
    }

    fn operator(self, key: Node<'_>, operand: Node<'_>) -> Read<Check> {
        let test = |operator, negates| Ok(Check::Test(Test { operator, negated: self.negated != negates }));
        let compare = |relation| Ok(Operator::Compare { relation, operand: self.operand(relation, operand)? });
        match key.text() {
            "allOf" => self.all(operand),
            "anyOf" => Ok(self.join(false, read::several(operand, |check| self.check(check))?)),
            "not" => Self { negated: !self.negated, ..self }.check(operand),
            "cel" => test(Operator::Cel(Expression::read(operand)?), false),
            name if !self.has_subject => Err(RuleError::at(key, format!("{} needs a `path`", quote(name)))),
            "equals" => test(compare(Relation::Equals)?, false),
            "notEquals" => test(compare(Relation::Equals)?, true),
            "in" => test(compare(Relation::In)?, false),
            "notIn" => test(compare(Relation::In)?, true),
            "lt" => test(compare(Relation::Less)?, false),
            "le" => test(compare(Relation::AtMost)?, false),
            "gt" => test(compare(Relation::Greater)?, false),
            "ge" => test(compare(Relation::AtLeast)?, false),
            "matches" => test(matches(operand)?, false),
            "multipleOf" => test(multiple_of(operand)?, false),
            "exists" => test(Operator::Exists, !read::boolean(operand)?),
            _ => self.unique(operand, Vec::new()),
        }
    }

    fn operand(self, relation: Relation, node: Node<'_>) -> Read<Operand> {
        if let Some(reference) = node.get("ref").filter(|_| node.len() == 1) {
            let name = read::text(reference)?;
            let names = self.projections.iter().map(|(name, _)| *name);
            let (_, slot) = self.projections.iter().find(|(known, _)| *known == name).ok_or_else(|| {
                RuleError::at(reference, format!("there is no projection named {} here", quote(name)))
                    .with_help("declare it under the rule's `project`")
                    .maybe_help(wording::did_you_mean(name, names))
            })?;
            return Ok(Operand::Projection { name: name.into(), slot: *slot });
        }
        let values: Vec<_> = match (relation, node.kind()) {
            (_, ValueKind::Null) => {
                return Err(read::expected(node, "a value").with_help("null counts as absent: use `exists`"));
            }
            (Relation::In, ValueKind::Array) => node.items().collect(),
            (Relation::In, ValueKind::Object) => return Err(read::expected(node, "a list or `{ref: NAME}`")),
            _ if relation.is_order() && number(node).is_none() => {
                return Err(read::expected(node, "a number, a quantity or `{ref: NAME}`"));
            }
            _ => vec![node],
        };
        let shown: Vec<Box<str>> = values.iter().filter_map(|value| canonical(*value)).map(Box::from).collect();
        let members: Vec<_> = shown.iter().cloned().map(Member::Value).collect();
        let has_collection = values.iter().any(|value| value.is_collection());
        Ok(Operand::Literal { pool: Box::new(Pool::of(&members)), shown, has_collection })
    }
}

pub(super) fn number(node: Node<'_>) -> Option<Quantity> {
    Quantity::parse(&canonical(node)?).ok()
}

fn matches(node: Node<'_>) -> Read<Operator> {
    let text = read::text(node)?;
    let pattern = pattern::compile(text).map_err(|flaw| {
        RuleError::at(node, format!("{} is not {}: {}", quote(text), flaw.expected, flaw.reason)).maybe_help(flaw.help)
    })?;
    Ok(Operator::Matches { pattern, text: text.into() })
}

fn multiple_of(node: Node<'_>) -> Read<Operator> {
    let step = number(node).filter(|step| *step > Quantity::ZERO);
    let step = step.ok_or_else(|| read::expected(node, "a number or quantity above 0"))?;
    Ok(Operator::MultipleOf { step: step.to_f64(), text: node.text().into() })
}
