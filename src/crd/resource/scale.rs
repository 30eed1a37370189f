//! The fields that a scale subresource reads.

use crate::crd::examples::{crd, widget};
use crate::cursor::Cursor;
use crate::document::{Node, ValueKind};
use crate::finding::rules;

rules! {
    /// Where a CRD has a scale subresource, the replica counts that it names are whole numbers from 0 to 2147483647,
    /// and its selector is a string, whatever the schema allows.
    SCALE_FIELD = Error("scale-field", 1, widget!(
        crd!(
            "",
            "      subresources: {scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}\n",
            "{type: object, properties: {size: {type: integer}}}"
        ),
        "{size: -1}"
    ));
}

/// Paths like `.spec.replicas`. There are none without the subresource.
pub(super) struct Scale {
    counts: Vec<Box<str>>,
    selector: Option<Box<str>>,
}

impl Scale {
    pub fn of(version: Node<'_>) -> Self {
        let path = |key| version.find(&["subresources", "scale", key])?.as_str()?.strip_prefix('.').map(Box::from);
        let counts = ["specReplicasPath", "statusReplicasPath"].into_iter().filter_map(path).collect();
        Self { counts, selector: path("labelSelectorPath") }
    }
}

pub(super) fn check<'a>(object: Cursor<'a>, scale: &'a Scale) {
    for path in &scale.counts {
        read(object, path, ValueKind::Integer, "an integer").within(0..=i32::MAX.into(), &SCALE_FIELD);
    }
    if let Some(path) = &scale.selector {
        read(object, path, ValueKind::String, "a string");
    }
}

fn read<'a>(object: Cursor<'a>, path: &'a str, kind: ValueKind, described: &str) -> Cursor<'a> {
    let expect = |value: Cursor<'a>, fits, described: &str| {
        value.must_be(fits, &SCALE_FIELD, || format!("{described} for the scale subresource"))
    };
    let step = |parent: Cursor<'a>, name| {
        expect(parent, parent.node().is_none_or(|node| node.kind() == ValueKind::Object), "a mapping").entry(name)
    };
    // A null on the way counts as absent, but one at the end does not.
    let written = object.node().and_then(|object| path.split('.').try_fold(object, Node::get));
    expect(path.split('.').fold(object, step), written.is_none_or(|node| node.kind() == kind), described)
}
