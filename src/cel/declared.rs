//! The object types that the server declares without a schema.

use super::Type;

/// What a mutation builds, and anything below it. Every field is allowed.
pub(super) const PATCH: &str = "Object";
pub(super) const PART_OF_PATCH: &str = "part of Object";

const OBJECTS: &[(&str, &str)] = &[
    ("Metadata", "name: string; generateName: string"),
    (
        "AdmissionRequest",
        "kind: GroupVersionKind; resource: GroupVersionResource; subResource: string; requestKind: GroupVersionKind; \
         requestResource: GroupVersionResource; requestSubResource: string; name: string; namespace: string; \
         operation: string; userInfo: UserInfo; dryRun: bool; options: dyn",
    ),
    ("GroupVersionKind", "group: string; version: string; kind: string"),
    ("GroupVersionResource", "group: string; version: string; resource: string"),
    ("UserInfo", "username: string; uid: string; groups: list(string); extra: map(string, list(string))"),
    ("Namespace", "metadata: NamespaceMetadata; spec: NamespaceSpec; status: NamespaceStatus"),
    (
        "NamespaceMetadata",
        "name: string; generateName: string; namespace: string; labels: map(string, string); \
         annotations: map(string, string); UID: string; creationTimestamp: timestamp; \
         deletionGracePeriodSeconds: int; deletionTimestamp: timestamp; generation: int; resourceVersion: string; \
         finalizers: list(string)",
    ),
    ("NamespaceSpec", "finalizers: list(string)"),
    ("NamespaceStatus", "conditions: list(NamespaceCondition); phase: string"),
    (
        "NamespaceCondition",
        "status: string; type: string; lastTransitionTime: timestamp; message: string; reason: string",
    ),
    ("JSONPatch", "op: string; from: string; path: string; value: dyn"),
    (
        "Device",
        "driver: string; attributes: map(string, map(string, any)); capacity: map(string, map(string, Quantity)); \
         allowMultipleAllocations: bool",
    ),
];

/// The names and written types of an object's fields.
pub(super) fn fields(object: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let declaration = OBJECTS.iter().find(|(name, _)| *name == object);
    declaration.into_iter().flat_map(|(_, fields)| fields.split("; ")).filter_map(|field| field.split_once(": "))
}

pub(super) fn field_type(object: &str, field: &str) -> Option<Type<'static>> {
    if matches!(object, PATCH | PART_OF_PATCH) {
        return Some(Type::Dyn);
    }
    fields(object).find(|(name, _)| *name == field).map(|(_, written)| Type::written(written))
}
