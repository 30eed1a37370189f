//! Which field of an object a CEL expression is about.

use crate::document::Node;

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
