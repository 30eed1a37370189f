//! A pod's claims on devices, and the containers that use them.

use foldhash::HashMap;

use crate::cursor::{Cursor, NameSet, unique};
use crate::finding::rules;
use crate::format::name::{dns_label, dns_subdomain};
use crate::meta::{DUPLICATE_ITEM, EXCLUSIVE_FIELDS, NAME_FORMAT, required};

rules! {
    /// A container's `resources.claims` name entries of the pod's `resourceClaims`.
    UNKNOWN_CLAIM = Error("unknown-resource-claim", 1, container!("resources:", "  claims: [{name: gpu}]"));
}

pub(super) fn pod_claims(claims: Cursor<'_>) -> NameSet<'_> {
    for claim in claims.items() {
        let sources = [claim.field("resourceClaimName"), claim.field("resourceClaimTemplateName")];
        claim.exactly_one_of(&sources, &EXCLUSIVE_FIELDS);
        for source in sources {
            source.conforms(dns_subdomain, &NAME_FORMAT);
        }
    }
    unique(claims.items().map(|claim| required(claim, "name").conforms(dns_label, &NAME_FORMAT)), &DUPLICATE_ITEM);
    NameSet::of(claims, "name")
}

/// A container uses a claim whole, or some of its requests, each once.
pub(super) fn container_claims(claims: Cursor<'_>, of_pod: &NameSet<'_>) {
    if claims.len() == 0 {
        return;
    }
    let (mut by_name, mut by_request) = (HashMap::default(), HashMap::default());
    for claim in claims.items() {
        let name = required(claim, "name");
        of_pod.check(name, "entry of `resourceClaims`", &UNKNOWN_CLAIM);
        let request = claim.field("request").nonzero().conforms(dns_label, &NAME_FORMAT);
        let Some((text, request)) = name.str().zip(request.str_or("")) else { continue };
        let any_use = by_name.insert(text, name);
        let whole_use = by_request.get(&(text, "")).copied();
        let same_use = by_request.insert((text, request), name);
        if let Some(earlier) = if request.is_empty() { any_use } else { same_use.or(whole_use) } {
            name.report(&DUPLICATE_ITEM, format!("the claim {} is used twice", name.shown()))
                .related(earlier, "also used here");
        }
    }
}
