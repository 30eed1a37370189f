//! Taints on devices, and the tolerations of them.

use super::{class, names};
use crate::cursor::Cursor;
use crate::format::name;
use crate::gate::Gate;
use crate::meta::{self, ALLOWED_VALUE, FORBIDDEN_FIELD, LABEL_KEY, LABEL_VALUE, NAME_FORMAT, REQUIRED, Scoped};

pub(super) fn device_taint_rule(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), name::dns_subdomain, Scoped::Cluster);
    let spec = object.field("spec");
    let selector = spec.field("deviceSelector");
    selector.field("driver").conforms(names::driver, &NAME_FORMAT);
    selector.field("pool").conforms(names::pool, &NAME_FORMAT);
    selector.field("device").conforms(name::dns_label, &NAME_FORMAT);
    selector.field("deviceClassName").conforms(name::dns_subdomain, &NAME_FORMAT);
    class::selectors(selector.field("selectors"));
    taint(spec.field("taint").required(&REQUIRED));
}

pub(super) fn taint(taint: Cursor<'_>) {
    taint.field("key").nonzero().required(&REQUIRED).conforms(name::qualified_name, &LABEL_KEY);
    taint.field("value").conforms(name::label_value, &LABEL_VALUE);
    effect(taint.field("effect").nonzero().required(&REQUIRED));
}

pub(super) fn tolerations(tolerations: Cursor<'_>) {
    for toleration in tolerations.items() {
        toleration.field("key").nonzero().conforms(name::qualified_name, &LABEL_KEY);
        let value = toleration.field("value").nonzero();
        if toleration.field("operator").nonzero().one_of(&["Equal", "Exists"], &ALLOWED_VALUE).is("Exists") {
            value.forbidden("when `operator` is `Exists`", &FORBIDDEN_FIELD);
        } else {
            value.conforms(name::label_value, &LABEL_VALUE);
        }
        effect(toleration.field("effect").nonzero());
    }
}

fn effect(effect: Cursor<'_>) {
    let effects = ["NoSchedule", "NoExecute", "None"];
    effect.one_of(if effect.has(Gate::DeviceTaintEffectNone) { &effects } else { &effects[..2] }, &ALLOWED_VALUE);
}
