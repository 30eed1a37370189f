//! Pod.

use crate::cursor::{Cursor, NameSet};
use crate::gate::Gate;
use crate::update::change::{Change, FORBIDDEN_CHANGE, IMMUTABLE_FIELD};

/// Comparing each old item with each new one is quadratic, so longer lists are not compared.
const MOST_TOLERATIONS: usize = 200;

pub(super) fn pod_update(change: Change<'_>) {
    for (key, annotation) in change.field("metadata").field("annotations").fields() {
        let is_fixed =
            key.starts_with("container.apparmor.security.beta.kubernetes.io/") || key == "kubernetes.io/config.mirror";
        annotation.only_if(is_fixed).unchanged(&IMMUTABLE_FIELD);
    }
    let spec = change.field("spec");
    let is_gated = !spec.old.field("schedulingGates").is_absent();
    containers_unchanged_except(spec, &["image"]);
    for (name, field) in spec.fields() {
        match name {
            "containers" | "initContainers" => {}
            "activeDeadlineSeconds" => deadline(field),
            "tolerations" => tolerations(field),
            "schedulingGates" => scheduling_gates(field),
            "nodeSelector" if is_gated => {
                field.fields().for_each(|(_, label)| label.once_set().unchanged(&IMMUTABLE_FIELD));
            }
            "affinity" if is_gated => gated_affinity(field),
            "resources" if field.new.is_absent() && field.new.has(Gate::PodLevelResourcesFixDefaulting) => {}
            _ => field.unchanged(&IMMUTABLE_FIELD),
        }
    }
}

pub(super) fn containers_unchanged_except(spec: Change<'_>, mutable: &[&str]) {
    for list in [spec.field("containers"), spec.field("initContainers")] {
        if list.old.len() == list.new.len() {
            list.items().for_each(|container| container.unchanged_except(mutable, &IMMUTABLE_FIELD));
        } else {
            list.refuse(&IMMUTABLE_FIELD, "cannot gain or lose a container");
        }
    }
}

fn deadline(seconds: Change<'_>) {
    let is_longer = seconds.new.int().is_none_or(|new| Some(new) > seconds.old.int());
    seconds.once_set().only_if(is_longer).refuse(&FORBIDDEN_CHANGE, "can only get shorter");
}

fn tolerations(list: Change<'_>) {
    let is_same =
        |pair: Change<'_>| ["key", "operator", "value", "effect"].iter().all(|name| !pair.field(name).is_changed());
    let is_lost = |old| !list.new.items().any(|new| is_same(list.item(old, new)));
    let has_lost = list.old.len().max(list.new.len()) <= MOST_TOLERATIONS && list.old.items().any(is_lost);
    list.only_if(has_lost).refuse(&FORBIDDEN_CHANGE, "can only gain items, or change their `tolerationSeconds`");
}

fn scheduling_gates(gates: Change<'_>) {
    let old = NameSet::of(gates.old, "name");
    for name in gates.new.items().map(|gate| gate.field("name")) {
        name.fail_if(name.str().is_some_and(|name| old.lacks(name)), &FORBIDDEN_CHANGE, || {
            format!("a pod can only lose scheduling gates, and {} is new", name.shown())
        });
    }
}

/// Until its gates are gone, the choice of nodes can get narrower.
fn gated_affinity(affinity: Change<'_>) {
    affinity.unchanged_except(&["nodeAffinity"], &IMMUTABLE_FIELD);
    let required = affinity.field("nodeAffinity").field("requiredDuringSchedulingIgnoredDuringExecution");
    let terms = required.field("nodeSelectorTerms").once_set();
    if terms.old.len() != terms.new.len() {
        return terms.refuse(&FORBIDDEN_CHANGE, "cannot gain or lose a term");
    }
    for list in terms.items().flat_map(|term| [term.field("matchExpressions"), term.field("matchFields")]) {
        let [had, has] = [list.old, list.new].map(Cursor::len);
        list.only_if(has < had || list.items().any(Change::is_changed))
            .refuse(&FORBIDDEN_CHANGE, "can only grow at its end");
    }
}
