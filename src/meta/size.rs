//! The size of a whole object.

use super::TOO_LONG;
use super::label::{ANNOTATIONS_LIMIT, text_size};
use crate::cursor::Cursor;
use crate::document::{Node, ValueKind};
use crate::finding::rules;

rules! {
    /// `kubectl apply` keeps a copy of the object in an annotation, and annotations hold at most 256 KiB. Use
    /// `kubectl apply --server-side` for a larger object.
    TOO_LARGE_TO_APPLY = Warning("too-large-to-apply", 1, concat!(
        "# Aliases stand in for a long text. JSON spends six bytes on each `<` or `>`.\n",
        "apiVersion: apps/v1\nkind: ControllerRevision\nmetadata:\n  name: web\nrevision: 1\ndata:\n",
        "  a: &a <><><><><><><><><><><><><><><><><><><><><><><><><><><><><><><><><><><><><><><><><><><><><>\n",
        "  b: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a]\n",
        "  c: [*b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b]\n",
    ));
}

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The most bytes that the server reads of a request.
const REQUEST_LIMIT: usize = 3 * 1024 * 1024;

pub(super) fn object_size(object: Cursor<'_>) {
    // After an error, such as one for too much data, the size of the whole adds nothing.
    let Some(node) = object.node().filter(|&node| may_be_large(node) && !object.scope().has_errors()) else { return };
    match node.descendants().map(json_size).sum() {
        size @ ..=REQUEST_LIMIT => last_applied(object, size),
        size => drop(
            object
                .report(&TOO_LONG, format!("the object is about {} KiB as JSON, and the limit is 3 MiB", size / 1024)),
        ),
    }
}

fn last_applied(object: Cursor<'_>, size: usize) {
    let annotations = object.field("metadata").field("annotations");
    // kubectl replaces an earlier copy, and leaves it out of the new one.
    let earlier = annotations.entry(LAST_APPLIED).node();
    let kept = text_size(annotations).saturating_sub(earlier.map_or(0, |copy| copy.text().len() + LAST_APPLIED.len()));
    let size = size.saturating_sub(earlier.map_or(0, json_size));
    if kept <= ANNOTATIONS_LIMIT && kept + LAST_APPLIED.len() + size > ANNOTATIONS_LIMIT {
        let message = format!("the object is about {} KiB as JSON, too large for `kubectl apply`", size / 1024);
        object.report(&TOO_LARGE_TO_APPLY, message).help("use `kubectl apply --server-side`");
    }
}

/// JSON spends at most six bytes on a byte of source, but an alias can stand for any amount.
fn may_be_large(object: Node<'_>) -> bool {
    let source = object.tree().source();
    object.tree().is_composed()
        || source.len() > ANNOTATIONS_LIMIT / 8
        || memchr::memchr(b'&', source.as_bytes()).is_some()
}

/// The bytes that Go's JSON writer spends on this node alone, with the `,` or `:` after it.
fn json_size(node: Node<'_>) -> usize {
    let escaped = |byte: u8| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
        b'<' | b'>' | b'&' | ..b' ' => 6,
        _ => 1,
    };
    match node.kind() {
        ValueKind::Array | ValueKind::Object => 2,
        ValueKind::String => node.text().bytes().map(escaped).sum::<usize>() + 3,
        _ => node.text().len() + 1,
    }
}
