//! The groups `authorization.k8s.io` and `authentication.k8s.io`: reviews, which are answered and not stored.

use super::common::needed;
use crate::cursor::Cursor;
use crate::meta::{ALLOWED_VALUE, EXCLUSIVE_FIELDS, FORBIDDEN_FIELD, REQUIRED};

pub(super) fn token_review(object: Cursor<'_>) {
    needed(object.field("spec"), "token");
}

pub(super) fn self_subject_rules_review(object: Cursor<'_>) {
    needed(object.field("spec"), "namespace");
}

pub(super) fn self_subject_access_review(object: Cursor<'_>) {
    // The server clears the namespace, or kubectl fills it in.
    let metadata = object.field("metadata").entries();
    for (_, value) in metadata.filter(|(key, _)| !key.is("namespace") && !key.is("managedFields")) {
        let is_empty_map = value.node().is_some_and(|node| node.is_collection() && node.len() == 0);
        value.nonzero().only_if(!is_empty_map).forbidden("in a review, which is never stored", &FORBIDDEN_FIELD);
    }
    let spec = object.field("spec");
    let resource = spec.field("resourceAttributes");
    spec.exactly_one_of(&[resource, spec.field("nonResourceAttributes")], &EXCLUSIVE_FIELDS);
    for name in ["fieldSelector", "labelSelector"] {
        resource.field(name).since(32).if_present(|selector| {
            let forms = [selector.field("rawSelector").nonzero(), selector.field("requirements").nonzero()];
            selector.exactly_one_of(&forms, &EXCLUSIVE_FIELDS);
        });
    }
}

pub(super) fn subject_access_review(object: Cursor<'_>) {
    self_subject_access_review(object);
    let spec = object.field("spec");
    spec.at_least_one_of(&[spec.field("user").nonzero(), spec.field("groups").nonzero()], &REQUIRED);
}

pub(super) fn local_subject_access_review(object: Cursor<'_>) {
    let spec = object.field("spec");
    spec.field("nonResourceAttributes").forbidden("in a review for one namespace", &FORBIDDEN_FIELD);
    subject_access_review(object);
    spec.field("resourceAttributes").if_present(|resource| {
        let (own, asked) = (object.field("metadata").field("namespace").nonzero(), needed(resource, "namespace"));
        let agrees = own.str().zip(asked.str()).is_none_or(|(own, asked)| own == asked);
        asked.must_be(agrees, &ALLOWED_VALUE, || format!("the review's own namespace, {}", own.shown()));
    });
}
