//! What `kubectl apply` refuses although `kubectl create` accepts it.

use super::label::{ANNOTATIONS_LIMIT, text_size};
use crate::cursor::Cursor;
use crate::document::{Node, ValueKind};
use crate::finding::rules;

rules! {
    /// An object with `generateName` and no `name` can be created, but `kubectl apply` refuses it.
    GENERATE_NAME = Warning("apply-needs-name", 1, "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  generateName: web-\n");

    /// `kubectl apply` keeps a copy of the object in an annotation, and annotations hold at most 256 KiB. Use
    /// `kubectl apply --server-side` for a larger object.
    TOO_LARGE_TO_APPLY = Warning("too-large-to-apply", 1, concat!(
        "# Aliases stand in for 300 KiB of text.\n",
        "apiVersion: apps/v1\nkind: ControllerRevision\nmetadata:\n  name: web\nrevision: 1\ndata:\n",
        "  a: &a Aliases repeat this sentence until the object is larger than what the annotations of an object can hold.\n",
        "  b: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a]\n",
        "  c: &c [*b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b]\n",
        "  d: [*c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c]\n",
    ));
}

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

pub(super) fn generated_name(prefix: Cursor<'_>) {
    if prefix.is_present() {
        prefix
            .report(&GENERATE_NAME, "`kubectl apply` refuses an object that has `generateName` and no `name`")
            .help("give it a `name`, or use `kubectl create`");
    }
}

pub(super) fn last_applied_size(object: Cursor<'_>) {
    let Some(node) = object.node().filter(|&node| may_be_large(node)) else { return };
    let annotations = object.field("metadata").field("annotations");
    // kubectl replaces an earlier copy, and leaves it out of the new one.
    let earlier = annotations.entry(LAST_APPLIED).node();
    let kept = text_size(annotations).saturating_sub(earlier.map_or(0, |copy| copy.text().len() + LAST_APPLIED.len()));
    let size = node.descendants().map(json_size).sum::<usize>().saturating_sub(earlier.map_or(0, json_size));
    if kept <= ANNOTATIONS_LIMIT && kept + LAST_APPLIED.len() + size > ANNOTATIONS_LIMIT {
        let message = format!("the object is about {} KiB as JSON, too large for `kubectl apply`", size / 1024);
        object.report(&TOO_LARGE_TO_APPLY, message).help("use `kubectl apply --server-side`");
    }
}

/// JSON spends at most six bytes on a byte of source, but an alias can stand for any amount.
fn may_be_large(object: Node<'_>) -> bool {
    let source = object.tree().source();
    source.len() > ANNOTATIONS_LIMIT / 8 || memchr::memchr(b'&', source.as_bytes()).is_some()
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
