//! Node.

use crate::builtin::cluster::deprecations::{annotation, deprecated};
use crate::builtin::cluster::ports_and_addresses::one_of_each_family;
use crate::builtin::workloads;
use crate::cursor::{Cursor, unique_by};
use crate::document::{self, ValueKind};
use crate::format::name;
use crate::meta::{
    ALLOWED_VALUE, DUPLICATE_ITEM, LABEL_KEY, LABEL_VALUE, RANGE, REQUIRED, Scoped, VALUE_FORMAT, address, dns_named,
    required,
};

pub(crate) fn node(object: Cursor<'_>) {
    dns_named(object, Scoped::Cluster);
    json_annotation(annotation(object, "scheduler.alpha.kubernetes.io/taints"), ValueKind::Array, taints);
    json_annotation(
        annotation(object, "scheduler.alpha.kubernetes.io/preferAvoidPods"),
        ValueKind::Object,
        avoided_pods,
    );

    let spec = object.field("spec");
    taints(spec.field("taints"));
    pod_ranges(spec.field("podCIDR").nonzero(), spec.field("podCIDRs"));
    deprecated(spec.field("externalID").nonzero(), "remove it: nothing reads it");
    deprecated(spec.field("configSource"), "remove it: the kubelet reads its configuration from a file");
    status(object.field("status"));
}

fn taints(taints: Cursor<'_>) {
    for taint in taints.items() {
        required(taint, "key").conforms(name::qualified_name, &LABEL_KEY);
        taint.field("value").conforms(name::label_value, &LABEL_VALUE);
        required(taint, "effect").one_of(&["NoSchedule", "PreferNoSchedule", "NoExecute"], &ALLOWED_VALUE);
    }
    let keyed =
        taints.items().filter_map(|taint| Some(((taint.field("key").str()?, taint.field("effect").str()?), taint)));
    unique_by(keyed, &DUPLICATE_ITEM, |taint| {
        format!("two taints have the key {} and the same effect", taint.field("key").shown())
    });
}

fn pod_ranges<'a>(primary: Cursor<'a>, all: Cursor<'a>) {
    // Where the two disagree, the server keeps `podCIDR` alone.
    if primary.is_absent() || all.items().next().is_some_and(|first| first.is_present() && first.str() == primary.str())
    {
        one_of_each_family(all, |item| Some(address::ip_range(item)?.address));
    } else {
        address::ip_range(primary);
    }
}

/// Unlike other kinds, a Node keeps the status that it is created with.
fn status(status: Cursor<'_>) {
    for (key, amount) in ["capacity", "allocatable"].into_iter().flat_map(|name| status.field(name).entries()) {
        workloads::amount(key.str().unwrap_or_default(), amount);
    }
    status.field("nodeInfo").field("swap").field("capacity").at_least(1, &RANGE);
}

fn avoided_pods(avoided: Cursor<'_>) {
    for entry in avoided.entry("preferAvoidPods").items() {
        let owner = entry.entry("podSignature").entry("podController").required(&REQUIRED);
        required(owner, "controller");
    }
}

/// An annotation that holds JSON of this `kind`. The first mistake that `check` finds in it is reported.
fn json_annotation(annotation: Cursor<'_>, kind: ValueKind, check: fn(Cursor<'_>)) {
    let Some(text) = annotation.nonzero().str() else { return };
    let tree = document::parse_json(text).ok().filter(|tree| [kind, ValueKind::Null].contains(&tree.root().kind()));
    let Some(tree) = tree else {
        annotation.report(&VALUE_FORMAT, format!("{} must hold a JSON {kind}", annotation.name()));
        return;
    };
    // The server ignores the case of keys here, and a cursor does not.
    if tree.root().descendants().any(|node| node.is_key() && node.text().starts_with(char::is_uppercase)) {
        return;
    }
    let scope = annotation.scope().fresh();
    check(scope.cursor(tree.root()));
    if let Some(finding) = scope.into_findings().first() {
        annotation.report(&VALUE_FORMAT, format!("at `{}` in this JSON, {}", finding.path(), finding.message()));
    }
}
