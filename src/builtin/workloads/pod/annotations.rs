//! The annotations of a pod that the server reads.

use std::cell::LazyCell;

use serde_json::{Map, Value};

use super::context::container_names;
use super::profiles::{self, APP_ARMOR_PREFIX, PROFILE, SECCOMP_OF_POD, SECCOMP_PREFIX, retired};
use super::tolerations;
use crate::cursor::Cursor;
use crate::document::{self, Tree};
use crate::finding::rules;
use crate::wording::quote;

rules! {
    /// An annotation that the server reads has a value that it can use. A deletion cost is a 32-bit integer, an
    /// AppArmor annotation names a container, and a mirror pod has a `nodeName`.
    POD_ANNOTATION = Error("pod-annotation", 1, annotated_pod!("controller.kubernetes.io/pod-deletion-cost: high"));
}

pub(super) const MIRROR_POD: &str = "kubernetes.io/config.mirror";

pub(in crate::builtin::workloads) fn annotations(annotations: Cursor<'_>, spec: Cursor<'_>) {
    let is_container = LazyCell::new(|| container_names(spec));
    for (key, value) in annotations.entries() {
        match key.str().unwrap_or_default() {
            "controller.kubernetes.io/pod-deletion-cost" => deletion_cost(value),
            MIRROR_POD => mirror_pod(key, spec),
            "scheduler.alpha.kubernetes.io/critical-pod" => retired(key, "priorityClassName"),
            "scheduler.alpha.kubernetes.io/tolerations" => tolerations_in_json(value.nonzero()),
            "security.alpha.kubernetes.io/sysctls" | "security.alpha.kubernetes.io/unsafe-sysctls" => {
                retired(key, "securityContext.sysctls");
            }
            name if name == SECCOMP_OF_POD || name.starts_with(SECCOMP_PREFIX) => {
                value.required(&PROFILE).conforms(profiles::seccomp_annotation, &PROFILE);
            }
            name => {
                let Some(container) = name.strip_prefix(APP_ARMOR_PREFIX) else { continue };
                value.conforms(profiles::app_armor_annotation, &PROFILE);
                key.fail_if(!is_container(container), &POD_ANNOTATION, || {
                    format!("the pod has no container named {}", quote(container))
                });
            }
        }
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
    let Some(tree) = decode_tolerations(text) else {
        value
            .report(&POD_ANNOTATION, "this annotation must hold a JSON list of tolerations")
            .help("use the field `tolerations`");
        return;
    };
    let inner = value.scope().fresh();
    tolerations::tolerations(inner.cursor(tree.root()));
    if let Some(finding) = inner.into_findings().first() {
        value.report(&POD_ANNOTATION, format!("a toleration in this annotation is wrong: {}", finding.message()));
    }
}

/// The server reads these keys in any case, and ignores others.
fn decode_tolerations(json: &str) -> Option<Tree> {
    const FIELDS: [&str; 5] = ["key", "operator", "value", "effect", "tolerationSeconds"];
    let written: Option<Vec<Option<Map<String, Value>>>> = serde_json::from_str(json).ok()?;
    let decode = |toleration: Option<Map<String, Value>>| {
        let known = toleration.into_iter().flatten().filter_map(|(key, value)| {
            let field = FIELDS.into_iter().find(|field| field.eq_ignore_ascii_case(&key))?;
            let fits = value.is_null() || if field == "tolerationSeconds" { value.is_i64() } else { value.is_string() };
            Some(fits.then_some((field, value)))
        });
        known.collect::<Option<Value>>()
    };
    let decoded: Value = written.into_iter().flatten().map(decode).collect::<Option<_>>()?;
    document::parse_json(&decoded.to_string()).ok()
}
