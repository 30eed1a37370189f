//! The annotations of a pod that the server reads.

use std::cell::LazyCell;

use super::profiles::{self, APP_ARMOR_PREFIX, PROFILE, SECCOMP_OF_POD, SECCOMP_PREFIX};
use super::{container_names, tolerations};
use crate::cursor::{Cursor, Scope};
use crate::document::{self, ValueKind};
use crate::finding::rules;
use crate::wording::quote;

rules! {
    /// An annotation that the server reads has a value that it can use. A deletion cost is a 32-bit integer, an
    /// AppArmor annotation names a container, and a mirror pod has a `nodeName`.
    POD_ANNOTATION = Error("pod-annotation", 1, annotated_pod!("controller.kubernetes.io/pod-deletion-cost: high"));
    /// A field has replaced this annotation. Except for AppArmor's, it no longer does anything.
    RETIRED_ANNOTATION = Warning(
        "retired-pod-annotation", 1,
        annotated_pod!("seccomp.security.alpha.kubernetes.io/pod: runtime/default"),
    );
}

pub(super) fn annotations(annotations: Cursor<'_>, spec: Cursor<'_>) {
    let is_container = LazyCell::new(|| container_names(spec));
    for (key, value) in annotations.entries() {
        match key.str().unwrap_or_default() {
            "controller.kubernetes.io/pod-deletion-cost" => deletion_cost(value),
            "kubernetes.io/config.mirror" => mirror_pod(key, spec),
            "scheduler.alpha.kubernetes.io/critical-pod" => retired(key, "priorityClassName"),
            "scheduler.alpha.kubernetes.io/tolerations" => tolerations_in_json(value.nonzero()),
            "security.alpha.kubernetes.io/sysctls" | "security.alpha.kubernetes.io/unsafe-sysctls" => {
                retired(key, "securityContext.sysctls");
            }
            name if name == SECCOMP_OF_POD || name.starts_with(SECCOMP_PREFIX) => seccomp(key, value),
            name => {
                if let Some(container) = name.strip_prefix(APP_ARMOR_PREFIX) {
                    let key = key.fail_if(!is_container(container), &POD_ANNOTATION, || {
                        format!("the pod has no container named {}", quote(container))
                    });
                    app_armor(key, value);
                }
            }
        }
    }
}

fn retired(key: Cursor<'_>, field: &str) {
    key.report(&RETIRED_ANNOTATION, format!("the annotation {} no longer has any effect", key.shown()))
        .help(format!("use the field `{field}`"));
}

fn seccomp(key: Cursor<'_>, value: Cursor<'_>) {
    if value.required(&PROFILE).conforms(profiles::seccomp_annotation, &PROFILE).is_present() {
        retired(key, "securityContext.seccompProfile");
    }
}

fn app_armor(key: Cursor<'_>, value: Cursor<'_>) {
    if key.is_present()
        && !value.conforms(profiles::app_armor_annotation, &PROFILE).is_unknown()
        && key.version_at_least(30)
    {
        key.report(&RETIRED_ANNOTATION, "AppArmor annotations are deprecated since Kubernetes 1.30")
            .help("use the field `securityContext.appArmorProfile`");
    }
}

fn deletion_cost(cost: Cursor<'_>) {
    let is_plain = |text: &str| text.parse::<i32>().is_ok() && (text == "0" || !text.starts_with(['+', '0']));
    cost.must_be(cost.str_or("").is_none_or(is_plain), &POD_ANNOTATION, || {
        "a 32-bit integer with no `+` or zero before it".to_owned()
    });
}

fn mirror_pod(key: Cursor<'_>, spec: Cursor<'_>) {
    key.fail_if(spec.field("nodeName").nonzero().is_absent(), &POD_ANNOTATION, || {
        "this annotation marks a mirror pod, which needs a `nodeName`".to_owned()
    });
}

fn tolerations_in_json(value: Cursor<'_>) {
    let Some(text) = value.str() else { return };
    let is_struct = |item: document::Node<'_>| matches!(item.kind(), ValueKind::Object | ValueKind::Null);
    let tree = document::parse_json(text).ok().filter(|tree| {
        matches!(tree.root().kind(), ValueKind::Array | ValueKind::Null) && tree.root().items().all(is_struct)
    });
    let Some(tree) = tree else {
        value
            .report(&POD_ANNOTATION, "this annotation must hold a JSON list of tolerations")
            .help("use the field `tolerations`");
        return;
    };
    let inner = Scope::new(value.scope().version());
    tolerations::tolerations(inner.cursor(tree.root()));
    if let Some(finding) = inner.into_findings().first() {
        value.report(&POD_ANNOTATION, format!("a toleration in this annotation is wrong: {}", finding.message()));
    }
}
