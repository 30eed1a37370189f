//! Keeping a Secret's values out of source excerpts.

use std::borrow::Cow;

use crate::document::{Node, Tree, ValueKind};

/// Whether text that could not be parsed may hold a Secret's values, and so must not be shown at all.
pub(super) fn may_hold_secret(source: &str) -> bool {
    let names_the_kind = |(at, word): (usize, &str)| {
        let after = &source[at + word.len()..];
        !after.starts_with(|c: char| c.is_ascii_alphabetic()) || after.starts_with("List")
    };
    source.contains("stringData") || source.match_indices("Secret").any(names_the_kind)
}

/// The source with a star for each character of a Secret's values, and of the comments that may repeat them.
pub(super) fn masked_source(tree: &Tree) -> Cow<'_, str> {
    let source = tree.source();
    let mappings = tree.root().descendants().filter(|node| node.kind() == ValueKind::Object);
    let mut secrets: Vec<_> = mappings.filter(|mapping| mapping.is_secret_object()).collect();
    // One within another is masked with it.
    secrets.dedup_by(|inner, outer| inner.lineage().any(|above| above.id() == outer.id()));
    if secrets.is_empty() {
        return source.into();
    }
    let mut classes = vec![Class::Between; source.len()];
    let mut classify = |node: Node<'_>, class| {
        let span = node.span();
        classes.get_mut(span.start as usize..span.end as usize).unwrap_or_default().fill(class);
    };
    let scalars = |node| Node::descendants(node).filter(|node| !node.is_collection());
    scalars(tree.root()).for_each(|scalar| classify(scalar, Class::Shown));
    for secret in secrets {
        let values = scalars(secret).filter(|scalar| scalar.is_secret());
        values.for_each(|value| classify(value, Class::Hidden));
    }
    let mask = |(at, c): (usize, char)| match classes[at] {
        Class::Shown => c,
        _ if c.is_whitespace() => c,
        Class::Between if ":-,[]{}#".contains(c) => c,
        _ => '*',
    };
    source.char_indices().map(mask).collect::<String>().into()
}

#[derive(Clone, Copy)]
enum Class {
    Shown,
    Hidden,
    /// Punctuation, comments, and values that a merge replaced.
    Between,
}
