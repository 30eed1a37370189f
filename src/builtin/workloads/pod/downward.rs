//! The downward API, which shows a pod's own fields and resources to its containers.

use crate::builtin::workloads::resource_list::is_huge_pages;
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name::qualified_name;
use crate::format::quantity::Quantity;
use crate::meta::required;

rules! {
    /// A `fieldRef` names one of the few fields that a pod can expose. A variable can hold a single label or
    /// annotation, as in `metadata.labels['app']`; a file can hold them all, but nothing outside `metadata`.
    FIELD_REF = Error(
        "downward-api-field", 1,
        container!("env:", "- name: LABELS", "  valueFrom: {fieldRef: {fieldPath: metadata.labels}}"),
    );
    /// A `resourceFieldRef` names a request or a limit of CPU, memory, ephemeral storage or huge pages. Its `divisor`
    /// is one unit: `1m` or `1` for CPU, and `1`, `1k`, `1Ki`, `1M`, `1Mi` and so on for the rest.
    RESOURCE_REF = Error(
        "downward-api-resource", 1,
        container!("env:", "- name: CORES", "  valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 100m}}"),
    );
}

/// Where the value goes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum DownwardUse {
    Variable,
    File,
}

const VARIABLE_FIELDS: &[&str] = &[
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];
const FILE_FIELDS: &[&str] =
    &["metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations"];
const RESOURCES: &[&str] = &[
    "limits.cpu",
    "limits.memory",
    "limits.ephemeral-storage",
    "requests.cpu",
    "requests.memory",
    "requests.ephemeral-storage",
];

pub(super) fn field_selector(selector: Cursor<'_>, target: DownwardUse) {
    selector.field("apiVersion").nonzero().one_of(&["v1"], &FIELD_REF);
    let path = required(selector, "fieldPath");
    match path.str().and_then(|path| path.strip_suffix("']")?.split_once("['")) {
        Some(("metadata.labels", key)) => subscript(path, key),
        Some(("metadata.annotations", key)) => subscript(path, &key.to_lowercase()),
        _ if target == DownwardUse::File => _ = path.one_of(FILE_FIELDS, &FIELD_REF),
        // The first name of `spec.nodeName` still works.
        _ if path.is("spec.host") => {}
        _ => _ = path.one_of(VARIABLE_FIELDS, &FIELD_REF),
    }
}

fn subscript(path: Cursor<'_>, key: &str) {
    if let Err(flaw) = qualified_name(key) {
        path.report(&FIELD_REF, format!("the key in {} is not {}: {}", path.shown(), flaw.expected, flaw.reason));
    }
}

pub(super) fn resource_selector(selector: Cursor<'_>, target: DownwardUse) {
    if target == DownwardUse::File {
        required(selector, "containerName");
    }
    let resource = required(selector, "resource");
    let bare = resource.str().and_then(|name| name.strip_prefix("limits.").or_else(|| name.strip_prefix("requests.")));
    if !bare.is_some_and(is_huge_pages) && !resource.one_of(RESOURCES, &RESOURCE_REF).is_present() {
        return;
    }
    let divisor = selector.field("divisor");
    let Some(value) = divisor.quantity().filter(|value| *value != Quantity::ZERO) else { return };
    let text = divisor.str().unwrap_or_default().trim();
    if bare == Some("cpu") {
        let is_unit = is_power(value, text, 0..=0) || (Quantity::parse("1m") == Ok(value) && !has_exponent(text));
        divisor.must_be(is_unit, &RESOURCE_REF, || "`1m` or `1` for CPU".to_owned());
    } else {
        divisor
            .must_be(is_power(value, text, 0..=6), &RESOURCE_REF, || "one unit, such as `1`, `1k` or `1Mi`".to_owned());
    }
}

/// Whether the server, which keeps the notation that it read, would write this as `1` with at most a suffix.
fn is_power(value: Quantity, text: &str, mut powers: std::ops::RangeInclusive<u32>) -> bool {
    let base: i64 = if text.ends_with('i') { 1024 } else { 1000 };
    let digits = text.split(char::is_alphabetic).next().unwrap_or_default();
    let is_odd_one =
        text == "1e0" || (digits != "1" && digits.trim_start_matches(['+', '0']).trim_end_matches('.') == "1");
    !is_odd_one
        && powers.any(|power| value == Quantity::from_int(base.pow(power)) && (power == 0 || !has_exponent(text)))
}

fn has_exponent(text: &str) -> bool {
    text.contains(['e', 'E']) && text.ends_with(|c: char| c.is_ascii_digit())
}
