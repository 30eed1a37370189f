//! The `cel` operator.

use super::RuleError;
use super::pool::Answer;
use super::read::{self, Read};
use super::select::{Object, Subject};
use crate::cel::{Bindings, CompileError, Environment, Failure, Program, Type, Value};
use crate::document::{Node, Position, ValueKind};

pub(super) struct Expression {
    program: Program,
    text: Box<str>,
    position: Position,
}

impl Expression {
    pub fn read(node: Node<'_>) -> Read<Self> {
        let text = read::text(node)?.trim();
        let environment = Environment::complete().variable("object", Type::Dyn).variable("self", Type::Dyn);
        Ok(Self {
            program: environment.compile(text).map_err(|error| fault(node, error))?,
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

    /// Fails with the reason if the expression does, for any other cause than an absent field.
    pub fn evaluate(&self, object: Object<'_>, subject: Subject<'_>) -> Result<Answer, String> {
        let own = Value::node(subject.node);
        let bindings = Bindings::default()
            .with("object", Value::node(object.root).within(object.scope))
            .with("self", if subject.host.is_none() { own.within(object.scope) } else { own });
        match self.program.holds(&bindings, &object.effort.cel) {
            Ok(holds) => Ok(Answer::Known(holds)),
            Err(Failure::Unknown) => Ok(Answer::Unknown),
            Err(failure @ Failure::Runtime(_)) if failure.is_missing_field() || self.reads_null(object) => {
                Ok(Answer::Absent)
            }
            Err(Failure::Runtime(reason)) => Err(reason),
            Err(Failure::Unsupported(reason)) => {
                object.effort.give_up(reason);
                Ok(Answer::Unknown)
            }
        }
    }

    fn reads_null(&self, object: Object<'_>) -> bool {
        field_chains(&self.text).any(|names| end_of(names, object.root).kind() == ValueKind::Null)
    }

    /// The field that an expression about the whole object is about.
    pub fn field<'a>(&self, object: Object<'a>, subject: Subject<'_>) -> Option<Node<'a>> {
        let is_whole = subject.host.is_none() && subject.node.id() == object.root.id();
        is_whole.then(|| focus(&self.text, object.root))
    }
}

pub(super) fn fault(node: Node<'_>, error: CompileError) -> RuleError {
    RuleError::at(node, format!("this expression does not compile: {}", error.message)).maybe_help(error.help)
}

/// The names after each `object.` in `expression`. This reads text, not syntax, which is enough to place a finding.
pub(super) fn field_chains(expression: &str) -> impl Iterator<Item = impl Iterator<Item = &str>> {
    let words = expression.split_inclusive(|c: char| !c.is_alphanumeric() && !"_.?".contains(c));
    words.filter_map(|word| word.strip_prefix("object.")).map(|chain| {
        let fields = chain.split('.').filter(|name| !name.ends_with('('));
        fields.map(|name| name.trim_matches(|c: char| !c.is_alphanumeric() && c != '_')).filter(|name| !name.is_empty())
    })
}

/// The last of these nested fields that `object` has.
fn end_of<'a, 'n>(names: impl Iterator<Item = &'n str>, object: Node<'a>) -> Node<'a> {
    names.scan(object, |node, name| node.get(name).inspect(|inner| *node = *inner)).last().unwrap_or(object)
}

/// The smallest part of `object` that holds every field that `expression` names.
pub(super) fn focus<'a>(expression: &str, object: Node<'a>) -> Node<'a> {
    let ends = field_chains(expression).map(|names| end_of(names, object));
    let holds = |outer: Node<'_>, inner: Node<'_>| inner.lineage().any(|node| node.id() == outer.id());
    // A field that is only on the way to another, as in `has(object.spec) && object.spec.paused`, adds nothing.
    let join = |one: Node<'a>, other: Node<'a>| match one.lineage().find(|outer| holds(*outer, other)) {
        Some(common) if common.id() == one.id() => other,
        Some(common) if common.id() == other.id() => one,
        common => common.unwrap_or(object),
    };
    ends.reduce(join).unwrap_or(object)
}
