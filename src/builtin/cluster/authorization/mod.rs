//! The groups `authorization.k8s.io` and `authentication.k8s.io`: reviews, which are answered and not stored.

use crate::cursor::Cursor;
use crate::format::name;
use crate::gate::Gate;
use crate::meta::{self, ALLOWED_VALUE, EXCLUSIVE_FIELDS, FORBIDDEN_FIELD, LABEL_KEY, REQUIRED, required};

pub(super) fn token_review(object: Cursor<'_>) {
    required(object.field("spec"), "token");
}

pub(super) fn self_subject_rules_review(object: Cursor<'_>) {
    required(object.field("spec"), "namespace");
}

pub(super) fn self_subject_access_review(object: Cursor<'_>) {
    no_metadata(object.field("metadata"));
    let spec = object.field("spec");
    let resource = spec.field("resourceAttributes");
    spec.exactly_one_of(&[resource, spec.field("nonResourceAttributes")], &EXCLUSIVE_FIELDS);
    resource_attributes(resource);
}

pub(super) fn subject_access_review(object: Cursor<'_>) {
    self_subject_access_review(object);
    subject(object.field("spec"));
}

pub(super) fn local_subject_access_review(object: Cursor<'_>) {
    let (metadata, spec) = (object.field("metadata"), object.field("spec"));
    no_metadata(metadata);
    subject(spec);
    if spec.field("nonResourceAttributes").forbidden("in a review for one namespace", &FORBIDDEN_FIELD).is_absent() {
        let resource = spec.field("resourceAttributes").required(&REQUIRED);
        resource_attributes(resource);
        let (own, asked) = (metadata.field("namespace").nonzero(), required(resource, "namespace"));
        let agrees = own.str().zip(asked.str()).is_none_or(|(own, asked)| own == asked);
        asked.must_be(agrees, &ALLOWED_VALUE, || format!("the review's own namespace, {}", own.shown()));
    }
}

/// The server clears or fills in the fields that are not named here.
fn no_metadata(metadata: Cursor<'_>) {
    let scalars = ["name", "generateName", "resourceVersion", "generation"].map(|name| metadata.field(name).nonzero());
    let others = ["labels", "annotations", "finalizers", "ownerReferences"].map(|name| metadata.field(name).nonempty());
    for value in scalars.into_iter().chain(others) {
        value.forbidden("in a review, which is never stored", &FORBIDDEN_FIELD);
    }
}

fn subject(spec: Cursor<'_>) {
    spec.at_least_one_of(&[spec.field("user").nonzero(), spec.field("groups").nonzero()], &REQUIRED);
}

fn resource_attributes(resource: Cursor<'_>) {
    let [fields, labels] =
        ["fieldSelector", "labelSelector"].map(|name| resource.field(name).behind(Gate::AuthorizeWithSelectors));
    for selector in [fields, labels].into_iter().filter(|selector| selector.is_present()) {
        let requirements = selector.field("requirements").nonzero();
        selector.exactly_one_of(&[selector.field("rawSelector").nonzero(), requirements], &EXCLUSIVE_FIELDS);
        // An operator that the server does not know is passed on.
        for requirement in requirements.items() {
            required(requirement, "key");
            if !requirement.field("operator").is("Gt") && !requirement.field("operator").is("Lt") {
                meta::value_count(requirement);
            }
        }
    }
    for requirement in labels.field("requirements").items() {
        requirement.field("key").conforms(name::qualified_name, &LABEL_KEY);
        meta::label_values(requirement);
    }
}
