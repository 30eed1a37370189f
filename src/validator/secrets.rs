//! Keeping a Secret's values out of source excerpts.

use std::borrow::Cow;

use crate::document::{Node, Tree};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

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
    let secrets: Vec<_> = tree.root().descendants().filter(|node| is_secret_object(*node)).collect();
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
        let values = scalars(secret).filter(|scalar| !scalar.is_key() && is_held_by(secret, *scalar));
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

fn is_held_by(secret: Node<'_>, value: Node<'_>) -> bool {
    let field = value.lineage().take_while(|node| node.id() != secret.id()).last();
    let is_named = |node: Option<Node<'_>>, names: &[&str]| {
        node.and_then(Node::key).is_some_and(|key| names.contains(&key.text()))
    };
    !is_named(field, &["apiVersion", "kind", "metadata", "type"]) || is_named(Some(value), &[LAST_APPLIED])
}

#[derive(Clone, Copy)]
enum Class {
    Shown,
    Hidden,
    /// Punctuation, comments, and values that a merge replaced.
    Between,
}

/// Generous, since a Secret whose kind is misspelt or missing is still one.
fn is_secret_object(node: Node<'_>) -> bool {
    let is_misspelt = |kind: &str| kind == "Secret" || crate::wording::closest(kind, ["Secret"]).is_some();
    let list = || node.parent()?.parent()?.str_at("kind");
    node.get("stringData").is_some()
        || match node.str_at("kind") {
            Some(kind) => is_misspelt(kind) && (node.get("name").is_none() || node.get("data").is_some()),
            None => node.get("data").is_some() && (node.parent().is_none() || list() == Some("SecretList")),
        }
}
