//! RuntimeClass and PriorityClass.

use super::pod::{PREEMPTION_POLICIES, affinity, resources, tolerations};
use crate::cursor::{Cursor, unique_by};
use crate::finding::rules;
use crate::format::name::{dns_label, dns_subdomain};
use crate::meta::{self, ALLOWED_VALUE, DUPLICATE_ITEM, NAME_FORMAT, Scoped, required};

rules! {
    /// Priorities above one billion, and names that start with `system-`, are kept for the two classes that
    /// Kubernetes itself defines.
    SYSTEM_PRIORITY = Error("system-priority", 1, object!("scheduling.k8s.io/v1", "PriorityClass", "value: 2000000000"));
}

const SYSTEM_CLASSES: [(&str, i64); 2] =
    [("system-cluster-critical", 2_000_000_000), ("system-node-critical", 2_000_001_000)];

pub(super) fn runtime_class(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), dns_subdomain, Scoped::Cluster);
    required(object, "handler").conforms(dns_label, &NAME_FORMAT);
    resources::overhead(object.field("overhead").field("podFixed"));
    let scheduling = object.field("scheduling");
    affinity::node_labels(scheduling.field("nodeSelector"));

    let list = scheduling.field("tolerations");
    tolerations::tolerations(list);
    let keyed = list.items().filter_map(|toleration| {
        let parts = ["key", "operator", "value", "effect"].map(|name| toleration.field(name).str_or(""));
        parts.iter().all(Option::is_some).then_some((parts, toleration))
    });
    unique_by(keyed, &DUPLICATE_ITEM, |_| "this toleration is listed twice".to_owned());
}

pub(super) fn priority_class(object: Cursor<'_>) {
    let metadata = object.field("metadata");
    meta::object_meta(metadata, dns_subdomain, Scoped::Cluster);
    object.field("preemptionPolicy").one_of(PREEMPTION_POLICIES, &ALLOWED_VALUE);

    let (stated, value) = (metadata.field("name").nonzero(), object.field("value"));
    let name = if stated.is_absent() { metadata.field("generateName") } else { stated };
    if let Some(&(_, fixed)) = SYSTEM_CLASSES.iter().find(|(system, _)| stated.is(system)) {
        value.must_be(value.int_or(0).is_none_or(|value| value == fixed), &SYSTEM_PRIORITY, || {
            format!("{fixed} in this class")
        });
        object.field("globalDefault").nonzero().forbidden("in a system class", &SYSTEM_PRIORITY);
    } else if name.str().is_some_and(|name| name.starts_with("system-")) {
        name.report(&SYSTEM_PRIORITY, "names that start with `system-` are reserved");
    } else if !name.is_unknown() {
        value.at_most(1_000_000_000, &SYSTEM_PRIORITY);
    }
}
