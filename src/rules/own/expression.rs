//! The `cel` operator.

use super::select::{Found, Object, Subject};
use crate::cel::{Bindings, Environment, Failure, Program, Type, Value};
use crate::document::{Node, Position, ValueKind};
use crate::path_pattern::Segment;
use crate::rules::RuleError;
use crate::rules::focus::focus;
use crate::rules::read::{self, Read};

pub(super) struct Expression {
    program: Program,
    text: Box<str>,
    position: Position,
}

pub(super) enum Evaluation {
    Holds(bool),
    /// There is no value to ask about.
    Skipped,
    Unknown,
    /// It reads a field that is not set. This and the next have the reason.
    Absent(String),
    Failed(String),
}

impl Expression {
    pub fn read(node: Node<'_>) -> Read<Self> {
        let text = read::text(node)?.trim();
        let environment = Environment::complete().variable("object", Type::Dyn).variable("self", Type::Dyn);
        Ok(Self {
            program: environment.compile(text).map_err(|error| RuleError::expression(node, error))?,
            text: text.into(),
            position: node.position(),
        })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn position(&self) -> Position {
        self.position
    }

    /// As in Kubernetes, the expression sees the stored object, with its defaults.
    pub fn evaluate(&self, object: Object<'_>, found: Found<'_>) -> Evaluation {
        let own = match (stored(object, found), found) {
            (Some(stored), _) => Value::node(stored),
            (None, Found::Value(Subject { node, host: None })) => Value::node(node).within(object.scope),
            (None, Found::Value(Subject { node, .. })) => Value::node(node),
            (None, Found::Absent(_)) => return Evaluation::Skipped,
            (None, Found::Unknown) => return Evaluation::Unknown,
        };
        let whole =
            object.request.map_or_else(|| Value::node(object.root).within(object.scope), |it| Value::node(it.stored()));
        match self.program.holds(&Bindings::default().with("object", whole).with("self", own), &object.effort.cel) {
            Ok(holds) => Evaluation::Holds(holds),
            Err(Failure::Unknown) => Evaluation::Unknown,
            Err(ref failure @ Failure::Runtime(ref reason)) if failure.is_missing_field() => {
                Evaluation::Absent(reason.clone())
            }
            Err(Failure::Runtime(reason)) => Evaluation::Failed(reason),
            Err(Failure::Unsupported(reason)) => {
                object.effort.give_up(reason);
                Evaluation::Unknown
            }
        }
    }

    /// How to allow for the field that `reason` says is not set.
    pub fn guard(&self, reason: &str) -> String {
        let name = reason.split('`').nth(1).unwrap_or_default();
        let chains =
            self.text.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c)).filter(|it| !it.starts_with('.'));
        let up_to_name = |chain: &str| {
            let names: Vec<_> = chain.split('.').collect();
            Some(names.get(..names.iter().skip(1).position(|field| *field == name)? + 2)?.join("."))
        };
        match chains.filter_map(up_to_name).next() {
            Some(field) => format!("{reason}; to allow that, write `!has({field}) || …`"),
            None => format!("{reason}; to allow that, test for it first, with `has(…)` or `in`"),
        }
    }

    /// The field that an expression about the whole object is about.
    pub fn field<'a>(&self, object: Object<'a>, subject: Subject<'_>) -> Option<Node<'a>> {
        let is_whole = subject.host.is_none() && subject.node.id() == object.root.id();
        is_whole.then(|| focus(&self.text, object.root))
    }
}

/// What the server would store for a value, or in place of one that is left out.
fn stored<'a>(object: Object<'a>, found: Found<'_>) -> Option<Node<'a>> {
    let (written, missing) = match found {
        Found::Value(subject) => (subject, &[][..]),
        Found::Absent(gap) if !gap.is_vacuous => (gap.nearest, gap.steps),
        _ => return None,
    };
    let request = object.request.filter(|_| written.host.is_none() && !written.node.is_key())?;
    let field = |node: Node<'a>, step: &Segment| if let Segment::Field(name) = step { node.get(name) } else { None };
    let stored = missing.iter().try_fold(request.stored_at(written.node)?, field);
    stored.filter(|node| !matches!(node.kind(), ValueKind::Null | ValueKind::Unknown))
}
