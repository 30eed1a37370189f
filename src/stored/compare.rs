//! Comparing two stored values as the server does. An unknown value equals anything.

use jiff::Timestamp;

use super::entry_type;
use crate::document::{FieldPath, Node, ValueKind};
use crate::finding::{Finding, Severity};
use crate::format::bytes;
use crate::format::quantity::Quantity;
use crate::model::{Codec, Shape, Type};
use crate::wording::quote;

#[derive(Clone, Copy)]
pub(crate) enum Difference<'a> {
    Added(Node<'a>),
    Removed(Node<'a>),
    Replaced { old: Node<'a>, new: Node<'a> },
}

impl<'a> Difference<'a> {
    /// The new value, or else the old one.
    pub fn place(self) -> Node<'a> {
        let (Self::Added(node) | Self::Removed(node) | Self::Replaced { new: node, .. }) = self;
        node
    }

    /// As in "`app` was `a`, and is now `b`", with the path that remains after `depth` steps.
    pub fn described(self, depth: usize) -> String {
        let subject = match self.place().path().steps().get(depth..) {
            Some([]) | None => "it".to_owned(),
            Some(below) => quote(&FieldPath::from_steps(below.to_vec()).to_string()),
        };
        let is_shown = |node: Node<'_>| !node.is_collection() && !node.is_secret();
        match self {
            Self::Added(new) if is_shown(new) => format!("{subject} was not set, and is now {}", new.shown()),
            Self::Added(_) => format!("{subject} is new"),
            Self::Removed(old) if is_shown(old) => format!("{subject} was {}, and is now gone", old.shown()),
            Self::Removed(_) => format!("{subject} is gone"),
            Self::Replaced { old, new } if is_shown(old) && is_shown(new) => {
                format!("{subject} was {}, and is now {}", old.shown(), new.shown())
            }
            Self::Replaced { .. } => format!("{subject} has another value"),
        }
    }
}

pub(crate) fn is_unchanged(old: Node<'_>, new: Node<'_>, of: Option<Type<'_>>) -> bool {
    difference(Some(old), Some(new), of).is_none()
}

/// The first innermost difference. With a type, quantities, times and bytes count by their value.
pub(crate) fn difference<'a>(
    old: Option<Node<'a>>,
    new: Option<Node<'a>>,
    of: Option<Type<'_>>,
) -> Option<Difference<'a>> {
    let (old, new) = match (old, new) {
        _ if old.into_iter().chain(new).any(|node| node.kind() == ValueKind::Unknown) => return None,
        (Some(old), Some(new)) => (old, new),
        _ => return new.map(Difference::Added).or(old.map(Difference::Removed)),
    };
    match (old.kind(), new.kind()) {
        (ValueKind::Object, ValueKind::Object) => {
            let inside = |name| difference(old.get(name), new.get(name), of.and_then(|of| entry_type(of, name)));
            let removed = old.entries().filter(|(name, _)| new.get(name).is_none());
            new.entries().chain(removed).find_map(|(name, _)| inside(name))
        }
        (ValueKind::Array, ValueKind::Array) => list_difference(old, new, of.and_then(Type::items)),
        _ => (!is_same_scalar(old, new, of)).then_some(Difference::Replaced { old, new }),
    }
}

/// Where the lengths differ, the first item that does is taken to be added or removed.
fn list_difference<'a>(old: Node<'a>, new: Node<'a>, of: Option<Type<'_>>) -> Option<Difference<'a>> {
    let mut pairs = old.items().zip(new.items());
    if old.len() == new.len() {
        return pairs.find_map(|(old, new)| difference(Some(old), Some(new), of));
    }
    let shared = pairs.take_while(|&(old, new)| is_unchanged(old, new, of)).count();
    if new.len() > old.len() {
        new.items().nth(shared).map(Difference::Added)
    } else {
        old.items().nth(shared).map(Difference::Removed)
    }
}

fn is_same_scalar(old: Node<'_>, new: Node<'_>, of: Option<Type<'_>>) -> bool {
    let (one, other) = (old.text(), new.text());
    match (old.kind(), new.kind()) {
        (ValueKind::String, ValueKind::String) if one != other => match of.map(|of| (of.shape(), of.codec())) {
            Some((Shape::Quantity, _)) => have_same(one, other, |text| Quantity::parse(text).ok()),
            Some((_, Codec::Bytes)) => have_same(one, other, |text| bytes::decode(text).ok()),
            Some((_, Codec::Time)) => have_same(one, other, |text| text.parse().ok().map(Timestamp::as_second)),
            _ => false,
        },
        (one, other) => one == other && old.to_json() == new.to_json(),
    }
}

fn have_same<T: PartialEq>(one: &str, other: &str, meaning: impl Fn(&str) -> Option<T>) -> bool {
    meaning(one).is_some_and(|own| meaning(other) == Some(own))
}

/// An error that the server lets pass in an update, because of what it has stored.
pub(crate) fn ratcheted(error: Finding) -> Finding {
    let help = "the server allows this only in an update of the object that it has; creating the object would fail";
    Finding { severity: Severity::Warning, ..error.with_help(help) }
}
