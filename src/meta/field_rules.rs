//! Constraints on one field that any kind may have, and that need no rule of their own.

use super::example;
use crate::cursor::Cursor;
use crate::finding::rules;

rules! {
    /// A field that the API server needs is absent. For most fields the server cannot tell null, `""`, 0 or `[]`
    /// from absent.
    REQUIRED = Error("required-field", 1, example!("storage.k8s.io/v1", "StorageClass", "reclaimPolicy: Retain"));

    /// A field takes one of a fixed set of values. Case matters.
    ALLOWED_VALUE = Error("allowed-value", 1, example!("v1", "Service", "spec:", "  type: Nodeport", "  ports: [{port: 80}]"));

    /// A number or quantity is outside the range of its field.
    RANGE = Error("value-range", 1, example!("coordination.k8s.io/v1", "Lease", "spec:", "  leaseDurationSeconds: 0"));

    /// A name is not in the format of its field. Most names are DNS labels (at most 63 lower-case letters, digits
    /// and `-`) or DNS names (at most 253 characters, and `.` too).
    NAME_FORMAT = Error("name-format", 1, example!("v1", "Service", "spec:", "  ports: [{name: HTTP, port: 80}]"));

    /// A list has the same value or name twice, where each must be distinct.
    DUPLICATE_ITEM = Error("duplicate-item", 1, example!(
        "v1", "Service", "spec:", "  ports:", "    - {name: http, port: 80}", "    - {name: http, port: 8080}"
    ));

    /// Of several alternative fields, too many or too few are set.
    EXCLUSIVE_FIELDS = Error("exclusive-fields", 1, example!(
        "networking.k8s.io/v1", "Ingress", "spec:", "  defaultBackend:", "    service:", "      name: web",
        "      port: {name: http, number: 80}"
    ));

    /// A field is set where another field's value rules it out.
    FORBIDDEN_FIELD = Error("forbidden-field", 1, example!(
        "networking.k8s.io/v1", "IngressClass", "spec:", "  controller: example.com/ingress",
        "  parameters: {kind: Settings, name: web, scope: Cluster, namespace: web}"
    ));

    /// A string is longer than its field allows. Limits count bytes: a ConfigMap or Secret holds at most 1 MiB, and
    /// the server reads at most 3 MiB of any object.
    TOO_LONG = Error("too-long", 1, example!(
        "storage.k8s.io/v1", "CSINode", "spec:", "  drivers:",
        "    - name: block-storage.csi.eu-central-1.production.infrastructure.example.com", "      nodeID: n1"
    ));

    /// A list or map has more items than its field allows.
    TOO_MANY = Error("too-many-items", 1, example!(
        "v1", "Node", "spec:", "  podCIDRs: [10.1.0.0/24, \"fd00::/64\", 10.2.0.0/24]"
    ));

    /// A string is not in the format of its field, such as a path, an address or a URL.
    VALUE_FORMAT = Error("value-format", 1, example!(
        "networking.k8s.io/v1", "IngressClass", "spec:", "  controller: nginx"
    ));
}

/// A field that must be set, to something other than `""`, 0 or `[]`.
#[inline]
pub(crate) fn required<'a>(parent: Cursor<'a>, name: &'static str) -> Cursor<'a> {
    parent.field(name).nonzero().required(&REQUIRED)
}

/// A field that must be set to one of these words.
pub(crate) fn required_choice<'a>(parent: Cursor<'a>, name: &'static str, choices: &[&str]) -> Cursor<'a> {
    let field = parent.field(name).nonzero();
    if field.is_absent() {
        field.report_missing(&REQUIRED).help(format!("use {}", crate::wording::list(choices, "or")));
    }
    field.one_of(choices, &ALLOWED_VALUE)
}

/// None of these fields is below zero.
pub(crate) fn not_negative(parent: Cursor<'_>, names: &[&'static str]) {
    for name in names {
        parent.field(name).at_least(0, &RANGE);
    }
}
