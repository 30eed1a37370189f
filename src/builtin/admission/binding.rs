//! The bindings that put admission policies into force.

use super::matching;
use crate::cursor::{Cursor, unique};
use crate::finding::rules;
use crate::format::name;
use crate::meta::{self, ALLOWED_VALUE, DUPLICATE_ITEM, EXCLUSIVE_FIELDS, NAME_FORMAT, REQUIRED, Scoped, example};

rules! {
    /// A binding cannot both `Deny` and `Warn`, because the client would get each failure twice.
    DENY_AND_WARN = Error("deny-and-warn", 1, example!(
        "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding",
        "spec: {policyName: web, validationActions: [Deny, Warn]}",
    ));
}

pub(super) fn validating_binding(object: Cursor<'_>) {
    binding(object, matching::OPERATIONS);
    let actions = object.field("spec").field("validationActions").nonzero().required(&REQUIRED);
    unique(actions.items().map(|action| action.one_of(&["Deny", "Warn", "Audit"], &ALLOWED_VALUE)), &DUPLICATE_ITEM);
    if let [Some(deny), Some(warn)] = ["Deny", "Warn"].map(|wanted| actions.items().find(|action| action.is(wanted))) {
        warn.report(&DENY_AND_WARN, "`Warn` cannot be used together with `Deny`")
            .related(deny, "remove this or the other");
    }
}

pub(super) fn mutating_binding(object: Cursor<'_>) {
    binding(object, matching::MUTABLE_OPERATIONS);
}

fn binding(object: Cursor<'_>, operations: &[&str]) {
    meta::object_meta(object.field("metadata"), name::dns_subdomain, Scoped::Cluster);
    let spec = object.field("spec");
    spec.field("policyName").nonzero().required(&REQUIRED).conforms(name::dns_subdomain, &NAME_FORMAT);
    matching::match_resources(spec.field("matchResources"), operations);

    // Only `v1alpha1` has a default for what happens when no parameters are found.
    let has_default = object.field("apiVersion").is("admissionregistration.k8s.io/v1alpha1");
    spec.field("paramRef").if_present(|reference| {
        let (name, selector) = (reference.field("name").nonzero(), reference.field("selector"));
        reference.exactly_one_of(&[name, selector], &EXCLUSIVE_FIELDS);
        name.conforms(name::path_segment, &NAME_FORMAT);
        meta::label_selector(selector);
        let action = reference.field("parameterNotFoundAction");
        if has_default { action } else { action.required(&REQUIRED) }.one_of(&["Allow", "Deny"], &ALLOWED_VALUE);
    });
}
