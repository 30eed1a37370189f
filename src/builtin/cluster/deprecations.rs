//! Deprecated settings, and the annotations that fields have replaced.

use crate::cursor::Cursor;
use crate::finding::rules;
use crate::meta::example;

rules! {
    /// A field, value or annotation is deprecated. The server accepts it, but it may have no effect or go away.
    DEPRECATED_SETTING = Warning("deprecated-setting", 1, example!(
        "networking.k8s.io/v1", "Ingress", "  annotations:", "    kubernetes.io/ingress.class: nginx", "spec:",
        "  rules: [{host: example.com}]"
    ));

    /// An annotation and the field or annotation that replaces it are both set, to different values.
    ANNOTATION_CONFLICT = Error("annotation-conflict", 1, example!(
        "networking.k8s.io/v1", "Ingress", "  annotations:", "    kubernetes.io/ingress.class: nginx", "spec:",
        "  ingressClassName: traefik", "  rules: [{host: example.com}]"
    ));
}

pub(super) fn annotation<'a>(object: Cursor<'a>, key: &'static str) -> Cursor<'a> {
    object.field("metadata").field("annotations").entry(key)
}

/// The key of an annotation that counts whatever its value, null included.
pub(super) fn annotation_key<'a>(object: Cursor<'a>, key: &'static str) -> Cursor<'a> {
    let annotations = object.field("metadata").field("annotations");
    annotations.entries().map(|(name, _)| name).find(|name| name.is(key)).unwrap_or(annotations.entry(key))
}

/// Warns of `value` if it is set.
pub(super) fn deprecated(value: Cursor<'_>, advice: &str) {
    if value.is_present() {
        value.report(&DEPRECATED_SETTING, format!("{} is deprecated", value.name())).help(advice);
    }
}

/// Two ways to say one thing agree, if both are set.
pub(super) fn agree(one: Cursor<'_>, other: Cursor<'_>) {
    if one.str().zip(other.str()).is_some_and(|(one, other)| one != other) {
        let message = format!("{} is {}, but {} is {}", one.name(), one.shown(), other.name(), other.shown());
        one.report(&ANNOTATION_CONFLICT, message).related(other, "the other setting").help("keep only one of them");
    }
}
