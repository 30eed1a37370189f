//! Reading the values of a rule file, each fault with its place.

use super::RuleError;
use crate::document::{Node, ValueKind};
use crate::wording::{self, quote};

pub(super) type Read<T> = Result<T, RuleError>;

/// The key that `node` stands under, quoted.
fn name(node: Node<'_>) -> String {
    let key = node.lineage().find_map(Node::key).map_or_else(|| "the document".to_owned(), |key| quote(key.text()));
    if node.index().is_some() { format!("each item of {key}") } else { key }
}

pub(super) fn expected(node: Node<'_>, what: &str) -> RuleError {
    let found = match node.kind() {
        ValueKind::Array if node.len() == 0 => "an empty list".to_owned(),
        ValueKind::Array => "a list".to_owned(),
        ValueKind::Object => "a mapping".to_owned(),
        _ => node.shown(),
    };
    RuleError::at(node, format!("{} must be {what}, not {found}", name(node)))
}

/// `node` is a mapping with no key but these. `what` names it, as in "a rule".
pub(super) fn only_keys(node: Node<'_>, what: &str, known: &[&str]) -> Read<()> {
    if node.kind() != ValueKind::Object {
        return Err(expected(node, "a mapping"));
    }
    let Some((key, _)) = node.pairs().find(|(key, _)| !known.contains(&key.text())) else { return Ok(()) };
    let help = wording::did_you_mean(key.text(), known.iter().copied());
    Err(RuleError::at(key, format!("{what} has no key {}", quote(key.text())))
        .with_help(help.unwrap_or_else(|| format!("it takes {}", wording::list(known, "and")))))
}

pub(super) fn required<'a>(node: Node<'a>, what: &str, key: &str) -> Read<Node<'a>> {
    node.get(key).ok_or_else(|| RuleError::at(node, format!("{what} needs {}", quote(key))))
}

pub(super) fn optional<'a, T>(node: Node<'a>, key: &str, read: impl FnOnce(Node<'a>) -> Read<T>) -> Read<Option<T>> {
    node.get(key).map(read).transpose()
}

/// Any scalar as it is written, so that `name: 404` needs no quotes.
pub(super) fn text(node: Node<'_>) -> Read<&str> {
    match node.kind() {
        ValueKind::Array | ValueKind::Object | ValueKind::Null => Err(expected(node, "text")),
        ValueKind::Unknown => Err(RuleError::unsupported(node, "a value that is filled in later")),
        _ => Ok(node.text()),
    }
}

pub(super) fn boolean(node: Node<'_>) -> Read<bool> {
    node.as_bool().ok_or_else(|| expected(node, "`true` or `false`"))
}

/// The choice whose word `node` holds.
pub(super) fn choice<T: Copy>(node: Node<'_>, choices: &[(&str, T)]) -> Read<T> {
    let words = || choices.iter().map(|(word, _)| *word);
    let chosen = choices.iter().find(|(word, _)| node.as_str() == Some(word)).map(|(_, choice)| *choice);
    chosen.ok_or_else(|| {
        expected(node, &wording::list(words(), "or")).maybe_help(wording::did_you_mean(node.text(), words()))
    })
}

/// One value, or a list of at least one.
pub(super) fn several<'a, T>(node: Node<'a>, mut read: impl FnMut(Node<'a>) -> Read<T>) -> Read<Vec<T>> {
    match node.kind() {
        ValueKind::Array if node.len() == 0 => Err(expected(node, "a list of at least one item")),
        ValueKind::Array => node.items().map(read).collect(),
        _ => Ok(vec![read(node)?]),
    }
}

/// The entries of a mapping whose keys the user chooses.
pub(super) fn entries(node: Node<'_>) -> Read<impl Iterator<Item = (&str, Node<'_>)>> {
    if node.kind() == ValueKind::Object { Ok(node.entries()) } else { Err(expected(node, "a mapping")) }
}

/// An optional field of a Kubernetes object, where null is as good as absent.
pub(super) fn field<'a, T>(node: Node<'a>, key: &str, read: impl FnOnce(Node<'a>) -> Read<T>) -> Read<Option<T>> {
    node.get(key).filter(|value| value.kind() != ValueKind::Null).map(read).transpose()
}

/// An optional list of a Kubernetes object.
pub(super) fn list<'a, T>(node: Node<'a>, key: &str, read: impl FnMut(Node<'a>) -> Read<T>) -> Read<Vec<T>> {
    items(node.get(key), read)
}

pub(super) fn items<'a, T>(list: Option<Node<'a>>, read: impl FnMut(Node<'a>) -> Read<T>) -> Read<Vec<T>> {
    match list {
        Some(other) if !matches!(other.kind(), ValueKind::Array | ValueKind::Null) => Err(expected(other, "a list")),
        _ => list.into_iter().flat_map(Node::items).map(read).collect(),
    }
}

pub(super) fn texts<'a>(node: Node<'a>, key: &str) -> Read<Vec<&'a str>> {
    list(node, key, text)
}

/// `None` for a blank text too.
pub(super) fn optional_text<'a>(node: Node<'a>, key: &str) -> Read<Option<&'a str>> {
    Ok(field(node, key, text)?.map(str::trim).filter(|text| !text.is_empty()))
}

pub(super) fn required_text<'a>(node: Node<'a>, what: &str, key: &str) -> Read<&'a str> {
    text(required(node, what, key)?)
}
