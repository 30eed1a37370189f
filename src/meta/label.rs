//! Labels and annotations.

use super::example;
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name;

rules! {
    /// A label's key is a name of at most 63 letters, digits, `-`, `_` and `.`, which starts and ends with a letter or
    /// digit. A DNS name and a `/` may precede it.
    LABEL_KEY = Error("label-key", 1, example!("v1", "ConfigMap", "  labels:", "    example.com/team/name: shop"));

    /// A label's value is empty, or at most 63 letters, digits, `-`, `_` and `.` that start and end with a letter or
    /// digit. Other text belongs in an annotation.
    LABEL_VALUE = Error("label-value", 1, example!("v1", "ConfigMap", "  labels:", "    version: 1.2.0+build5"));

    /// Annotations have keys like those of labels, and hold at most 256 KiB in all.
    ANNOTATION = Error("annotation", 1, example!("v1", "ConfigMap", "  annotations:", "    owning team: shop"));
}

/// The most bytes that the keys and values of an object's annotations hold together.
pub(super) const ANNOTATIONS_LIMIT: usize = 256 * 1024;

pub(crate) fn labels(labels: Cursor<'_>) {
    for (key, value) in labels.entries() {
        key.conforms(name::qualified_name, &LABEL_KEY);
        value.conforms(name::label_value, &LABEL_VALUE);
    }
}

pub(crate) fn annotations(annotations: Cursor<'_>) {
    let size = text_size(annotations);
    annotations.fail_if(size > ANNOTATIONS_LIMIT, &ANNOTATION, || {
        format!("the annotations hold {size} bytes, and the limit is {ANNOTATIONS_LIMIT}")
    });
    for (key, _) in annotations.entries() {
        key.conforms(|text| name::in_any_case(text, name::qualified_name), &ANNOTATION);
    }
}

/// The bytes in the keys and values of a map of strings.
pub(crate) fn text_size(map: Cursor<'_>) -> usize {
    map.node().map_or(0, |map| map.entries().map(|(key, value)| key.len() + value.as_str().map_or(0, str::len)).sum())
}
