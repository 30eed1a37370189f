//! ResourceClaim and ResourceClaimTemplate.

use super::layout::ApiLayout;
use super::{class, names, taint};
use crate::builtin::volume_claim::claim_template_metadata;
use crate::cursor::{Cursor, NameSet, unique};
use crate::finding::rules;
use crate::format::name;
use crate::gate::Gate;
use crate::meta::{
    self, ALLOWED_VALUE, DUPLICATE_ITEM, EXCLUSIVE_FIELDS, FORBIDDEN_FIELD, NAME_FORMAT, RANGE, REQUIRED, Scoped,
    TOO_MANY, example,
};
use crate::wording::quote;

rules! {
    /// A claim's constraints and configuration name requests of that claim: `gpu`, or `gpu/large` for one of its
    /// alternatives.
    UNKNOWN_REQUEST = Error("unknown-device-request", 1, example!(
        "resource.k8s.io/v1", "ResourceClaim",
        "spec:",
        "  devices:",
        "    requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]",
        "    constraints: [{requests: [gpus], matchAttribute: example.com/model}]",
    ));
}

pub(super) fn resource_claim(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), name::dns_subdomain, Scoped::Namespaced);
    device_claim(object.field("spec").field("devices"), ApiLayout::of(object));
}

pub(super) fn resource_claim_template(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), name::dns_subdomain, Scoped::Namespaced);
    let spec = object.field("spec");
    claim_template_metadata(spec.field("metadata"));
    device_claim(spec.field("spec").field("devices"), ApiLayout::of(object));
}

fn device_claim(claim: Cursor<'_>, layout: ApiLayout) {
    let requests = claim.field("requests").max_items(32, &TOO_MANY);
    named_items(requests).for_each(|request| device_request(request, layout));

    for constraint in claim.field("constraints").max_items(32, &TOO_MANY).items() {
        request_references(constraint.field("requests"), requests);
        let attributes = [constraint.field("matchAttribute"), constraint.field("distinctAttribute")];
        constraint.at_least_one_of(&attributes, &REQUIRED);
        attributes[0].conforms(names::attribute_with_domain, &NAME_FORMAT);
        attributes[1].only_if(attributes[0].is_absent()).conforms(names::attribute_with_domain, &NAME_FORMAT);
    }
    for configuration in claim.field("config").max_items(32, &TOO_MANY).items() {
        request_references(configuration.field("requests"), requests);
        class::configuration(configuration);
    }
}

/// The items of a list, after checking that each has a name of its own.
pub(super) fn named_items(list: Cursor<'_>) -> impl Iterator<Item = Cursor<'_>> {
    let names = list.items().map(|item| item.field("name").nonzero().required(&REQUIRED));
    unique(names.map(|name| name.conforms(name::dns_label, &NAME_FORMAT)), &DUPLICATE_ITEM);
    list.items()
}

fn device_request(request: Cursor<'_>, layout: ApiLayout) {
    let alternatives = request.field("firstAvailable").nonzero().behind(Gate::DRAPrioritizedList);
    let (exact, sign_of_exact) = match layout {
        ApiLayout::Early => (request, request.field("deviceClassName").nonzero()),
        ApiLayout::Current => (request.field("exactly"), request.field("exactly")),
    };
    request.exactly_one_of(&[sign_of_exact, alternatives], &EXCLUSIVE_FIELDS);
    named_items(alternatives.max_items(8, &TOO_MANY)).for_each(wanted_devices);
    if sign_of_exact.is_present() {
        wanted_devices(exact);
    } else if layout == ApiLayout::Early && alternatives.is_present() {
        for field in ["selectors", "allocationMode", "count", "tolerations", "capacity"] {
            request.field(field).nonzero().forbidden("together with `firstAvailable`", &FORBIDDEN_FIELD);
        }
        request.field("adminAccess").forbidden("together with `firstAvailable`", &FORBIDDEN_FIELD);
    }
}

/// An exact request, or one alternative.
fn wanted_devices(request: Cursor<'_>) {
    request.field("deviceClassName").nonzero().required(&REQUIRED).conforms(name::dns_subdomain, &NAME_FORMAT);
    class::selectors(request.field("selectors"));
    let mode = request.field("allocationMode").nonzero().one_of(&["ExactCount", "All"], &ALLOWED_VALUE);
    let count = request.field("count").nonzero();
    if mode.is("All") {
        count.forbidden("when `allocationMode` is `All`", &FORBIDDEN_FIELD);
    } else {
        count.at_least(1, &RANGE);
    }
    taint::tolerations(request.field("tolerations"));
}

fn request_references(references: Cursor<'_>, requests: Cursor<'_>) {
    let references = references.max_items(32, &TOO_MANY);
    let known = NameSet::of(requests, "name");
    for reference in references.items() {
        match reference.str().and_then(|name| name.split_once('/')) {
            Some((request, alternative))
                if known.lacks(request) || lacks_alternative(requests, request, alternative) =>
            {
                let message = format!("no request {} has an alternative {}", quote(request), quote(alternative));
                reference.report(&UNKNOWN_REQUEST, message);
            }
            Some(_) => {}
            None => known.check(reference.required(&REQUIRED), "request", &UNKNOWN_REQUEST),
        }
    }
    unique(references.items(), &DUPLICATE_ITEM);
}

fn lacks_alternative(requests: Cursor<'_>, request: &str, alternative: &str) -> bool {
    let request = requests.items().find(|candidate| candidate.field("name").is(request));
    request.is_some_and(|request| {
        let alternatives = request.field("firstAvailable");
        alternatives.len() <= 8 && NameSet::of(alternatives, "name").lacks(alternative)
    })
}
