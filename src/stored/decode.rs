//! An object as the server decodes it: what it cannot tell from absent is gone, and quantities are canonical.

use serde_json::{Value, json};

use super::custom::{entry_type, is_pruned};
use super::defaults::{self, inner, set};
use super::{ApiResource, Fields, Structure, UNKNOWN, gated, spans};
use crate::cursor::Scope;
use crate::document::{Builder, Node, Tree, ValueKind};
use crate::format::quantity::Quantity;
use crate::gate::Gate;
use crate::model::{Shape, Type, bundled};

pub(super) fn stored_form(
    scope: &Scope,
    object: Node<'_>,
    resource: &ApiResource<'_>,
    namespace: Option<&str>,
) -> Tree {
    let decoder = Decoder { scope, kind: resource.kind };
    let mut fields = match resource.structure {
        Structure::BuiltIn(root) => decoder.fields(object, root),
        Structure::Custom(_) => Fields::new(),
        Structure::Undefined => object.entries().map(|(key, value)| (key.into(), decoder.value(value, None))).collect(),
    };
    if let Some(metadata) = object.get("metadata").filter(|metadata| metadata.kind() != ValueKind::Null) {
        fields.insert("metadata".to_owned(), decoder.value(metadata, Some(bundled::object_meta(scope.version()))));
    }
    fields.insert("apiVersion".to_owned(), json!(resource.api_version));
    fields.insert("kind".to_owned(), json!(resource.kind));
    inner(&mut fields, &["metadata"]).into_iter().for_each(|metadata| stamp(metadata, resource, namespace));
    match resource.structure {
        Structure::Custom(schema) => return schema.stored(scope, object, &fields),
        Structure::BuiltIn(root) => {
            fields.extend(root.field("status").map(|_| ("status".to_owned(), json!(UNKNOWN))));
            root.field("spec").into_iter().for_each(|_| set(&mut fields, "spec", json!({})));
            defaults::fill_all(&mut fields, root);
        }
        Structure::Undefined => {}
    }
    let mut builder = Builder::derive(object.tree());
    spans::write(&mut builder, &Value::Object(fields), Some(object), object.span());
    builder.finish()
}

/// What the server adds to the metadata of a new object.
fn stamp(metadata: &mut Fields, resource: &ApiResource<'_>, namespace: Option<&str>) {
    for name in ["uid", "creationTimestamp", "generation", "managedFields"] {
        metadata.insert(name.to_owned(), json!(UNKNOWN));
    }
    set(metadata, "name", json!(UNKNOWN));
    match namespace {
        Some(namespace) => set(metadata, "namespace", json!(namespace)),
        None => drop(metadata.remove("namespace")),
    }
    if matches!(resource.kind, "PersistentVolume" | "PersistentVolumeClaim" | "VolumeAttributesClass") {
        metadata.insert("finalizers".to_owned(), json!(UNKNOWN));
    }
    if (resource.api_version, resource.kind) == ("apps/v1", "DaemonSet") {
        let annotations = inner(metadata, &["annotations"]);
        annotations.into_iter().for_each(|all| set(all, "deprecated.daemonset.template.generation", json!("1")));
    }
}

/// Reads values of built-in types.
struct Decoder<'a> {
    scope: &'a Scope,
    kind: &'a str,
}

impl Decoder<'_> {
    fn value(&self, node: Node<'_>, of: Option<Type<'_>>) -> Value {
        let is_unknown = |node: Node<'_>| node.kind() == ValueKind::Unknown || self.scope.is_unknown(node);
        let Some(of) = of.filter(|_| !is_unknown(node)) else { return untyped(node, &is_unknown) };
        match (node.kind(), of.shape()) {
            (ValueKind::Array, _) => node.items().map(|item| self.value(item, of.items())).collect(),
            (ValueKind::Object, _) => Value::Object(self.fields(node, of)),
            (ValueKind::Null, Shape::String) => json!(""),
            (ValueKind::Null, Shape::Object) => json!({}),
            (_, Shape::Quantity) => json!(canonical_quantity(node).as_deref().unwrap_or(UNKNOWN)),
            (ValueKind::Integer, Shape::Number) => json!(node.as_f64()),
            _ => node.to_json(),
        }
    }

    fn fields(&self, node: Node<'_>, of: Type<'_>) -> Fields {
        let mut fields = Fields::new();
        for (name, value) in node.entries() {
            let field = of.field(name);
            let is_dropped = field.is_some_and(|field| match value.kind() {
                ValueKind::Null => true,
                _ => !self.scope.is_unknown(value) && is_omitted(of, name, field, value),
            });
            let is_gated =
                gated::is_dropped(self.scope.features(), self.kind, of.name().unwrap_or_default(), name, value);
            if !is_dropped && !is_gated && !is_pruned(of, name) {
                fields.insert(name.to_owned(), self.value(value, entry_type(of, name)));
            }
        }
        if of.name() == Some("PodSpec") && !self.scope.features().has(Gate::ImageVolume) {
            gated::drop_image_volumes(&mut fields);
        }
        let misspelt = self.scope.unknown_fields(node).into_iter();
        fields.extend(misspelt.map(|name| (name.into(), json!(UNKNOWN))));
        fields
    }
}

pub(super) fn untyped(node: Node<'_>, is_unknown: &dyn Fn(Node<'_>) -> bool) -> Value {
    match node.kind() {
        _ if is_unknown(node) => json!(UNKNOWN),
        ValueKind::Array => node.items().map(|item| untyped(item, is_unknown)).collect(),
        ValueKind::Object => node.entries().map(|(key, value)| (key, untyped(value, is_unknown))).collect(),
        _ => node.to_json(),
    }
}

/// Whether the server cannot tell this value of a built-in field from none.
fn is_omitted(owner: Type<'_>, name: &str, field: Type<'_>, value: Node<'_>) -> bool {
    #[rustfmt::skip]
    const PLAIN_SCALARS: &[&str] = &[
        "chapAuthDiscovery", "chapAuthSession", "clusterScope", "deprecated", "failureThreshold", "globalDefault",
        "healthCheckNodePort", "hostIPC", "hostNetwork", "hostPID", "hostPort", "initialDelaySeconds",
        "insecureSkipTLSVerify", "matchingPrecedence", "minReadySeconds", "nodePort", "number", "paused",
        "periodSeconds", "preserveUnknownFields", "publishNotReadyAddresses", "sslEnabled", "stdin", "stdinOnce",
        "successThreshold", "targetPort", "timeoutSeconds", "tty", "unschedulable",
    ];
    let owner = owner.name().unwrap_or_default();
    match value.kind() {
        ValueKind::Array => value.len() == 0,
        ValueKind::Object => value.len() == 0 && field.values().is_some(),
        ValueKind::String => value.text().is_empty() && !keeps_empty_string(owner, name),
        _ if value.as_i64() != Some(0) && value.as_bool() != Some(false) => false,
        _ if name == "partition" => owner != "RollingUpdateStatefulSetStrategy",
        _ if name == "readOnly" => !matches!(owner, "CSIVolumeSource" | "AzureDiskVolumeSource"),
        _ if name == "count" => owner.contains("Request"),
        _ => PLAIN_SCALARS.contains(&name),
    }
}

/// The optional strings for which `""` is a value of its own.
fn keeps_empty_string(owner: &str, name: &str) -> bool {
    match name {
        "storageClassName" => owner != "PersistentVolumeSpec",
        "value" => matches!(owner, "Sysctl" | "PodDNSConfigOption"),
        "apiGroup" | "namespace" => matches!(owner, "TypedLocalObjectReference" | "TypedObjectReference"),
        "fsType" => matches!(owner, "AzureDiskVolumeSource" | "CSIVolumeSource" | "LocalVolumeSource"),
        "volumeAttributesClassName" | "initiatorName" | "secretNamespace" | "succeededIndexes" => true,
        _ => false,
    }
}

/// A quantity as the server prints it: a whole number before the largest suffix of its family.
fn canonical_quantity(node: Node<'_>) -> Option<String> {
    let number = || node.as_i64().map(|whole| whole.to_string()).or_else(|| Some(node.as_f64()?.to_string()));
    let text = number().unwrap_or_else(|| node.text().to_owned());
    let quantity = Quantity::parse(&text).ok()?;
    let has_exponent = text.trim_end_matches(['E', 'i']).contains(['e', 'E']);
    let (mut number, base, suffixes) = match quantity.to_i64() {
        0 => return Some("0".to_owned()),
        _ if has_exponent && !quantity.is_whole() => {
            (quantity.to_milli(), 1000, &["e-3", "", "e3", "e6", "e9", "e12", "e15"])
        }
        whole if has_exponent => (whole, 1000, &["", "e3", "e6", "e9", "e12", "e15", "e18"]),
        _ if !quantity.is_whole() => (quantity.to_milli(), 1000, &["m", "", "k", "M", "G", "T", "P"]),
        whole if text.ends_with('i') && whole.unsigned_abs() >= 1024 => {
            (whole, 1024, &["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"])
        }
        whole => (whole, 1000, &["", "k", "M", "G", "T", "P", "E"]),
    };
    let mut power = 0;
    while number != 0 && number % base == 0 {
        (number, power) = (number / base, power + 1);
    }
    Some(format!("{number}{}", suffixes.get(power)?))
}
