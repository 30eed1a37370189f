//! An object as admission sees it: decoded, defaulted and encoded again.

use serde_json::{Map, Value, json};

use super::defaults::{self, inner, set};
use super::request::Target;
use crate::cursor::Scope;
use crate::document::{Builder, Node, Position, Span, Style, Tree, ValueKind};
use crate::format::quantity::Quantity;
use crate::model::{Dialect, Shape, Type, bundled, size_in_parts, steps_for};
use crate::rules::select::canonical;

pub(super) type Fields = Map<String, Value>;

/// Stands for an unknown value while the object is JSON.
pub(super) const UNKNOWN: &str = "\0unknown\0";

/// A tree without a source: findings are placed in the object as written.
pub(super) fn decode(scope: &Scope, object: Node<'_>, target: &Target, root: Option<Type<'_>>) -> Tree {
    let decoder = Decoder { scope };
    let mut value = decoder.value(object, root);
    if let Some(fields) = value.as_object_mut() {
        let is_builtin = root.is_some_and(is_builtin);
        if let Some(metadata) = object.get("metadata").filter(|_| !is_builtin) {
            fields.insert("metadata".to_owned(), decoder.value(metadata, Some(bundled::object_meta(scope.version()))));
        }
        if let Some(root) = root.filter(|_| is_builtin) {
            fields.extend(root.field("status").map(|_| ("status".to_owned(), json!(UNKNOWN))));
            root.field("spec").into_iter().for_each(|_| set(fields, "spec", json!({})));
        }
        fields
            .extend([("apiVersion".to_owned(), json!(target.api_version())), ("kind".to_owned(), json!(target.kind))]);
        inner(fields, &["metadata"]).into_iter().for_each(|metadata| stamp(metadata, target));
    }
    root.into_iter().for_each(|root| fill(&mut value, root, &mut steps_for(object)));
    let mut builder = Builder::new("", Position::START);
    build(&value, &mut builder);
    builder.finish()
}

fn is_builtin(of: Type<'_>) -> bool {
    of.model().dialect() == Dialect::Builtin
}

/// What the server adds to the metadata of a new object.
fn stamp(metadata: &mut Fields, target: &Target) {
    for name in ["uid", "creationTimestamp", "generation", "managedFields"] {
        metadata.insert(name.to_owned(), json!(UNKNOWN));
    }
    set(metadata, "name", json!(UNKNOWN));
    match &target.namespace {
        Some(namespace) => set(metadata, "namespace", json!(namespace)),
        None => drop(metadata.remove("namespace")),
    }
    if matches!(&*target.kind, "PersistentVolume" | "PersistentVolumeClaim" | "VolumeAttributesClass") {
        metadata.insert("finalizers".to_owned(), json!(UNKNOWN));
    }
    if target.kind == "DaemonSet" && target.group == "apps" {
        let annotations = inner(metadata, &["annotations"]);
        annotations.into_iter().for_each(|all| set(all, "deprecated.daemonset.template.generation", json!("1")));
    }
}

struct Decoder<'a> {
    scope: &'a Scope,
}

impl Decoder<'_> {
    fn value(&self, node: Node<'_>, of: Option<Type<'_>>) -> Value {
        let is_unknown = |node: Node<'_>| node.kind() == ValueKind::Unknown || self.scope.is_unknown(node);
        let Some(of) = of.filter(|_| !is_unknown(node)) else { return untyped(node, &is_unknown) };
        match (node.kind(), of.shape()) {
            (ValueKind::Array, _) => node.items().map(|item| self.value(item, of.items())).collect(),
            (ValueKind::Object, _) => Value::Object(self.fields(node, of)),
            (ValueKind::Null, Shape::String) if is_builtin(of) => json!(""),
            (ValueKind::Null, Shape::Object) if is_builtin(of) => json!({}),
            (_, Shape::Quantity) if is_builtin(of) => json!(canonical_quantity(node).as_deref().unwrap_or(UNKNOWN)),
            (ValueKind::Integer, Shape::Number) => json!(node.as_f64()),
            _ => node.to_json(),
        }
    }

    fn fields(&self, node: Node<'_>, of: Type<'_>) -> Fields {
        let mut fields = Fields::new();
        for (name, value) in node.entries() {
            let field = of.field(name);
            let is_dropped = field.is_some_and(|field| match value.kind() {
                ValueKind::Null => !field.is_nullable(),
                _ => is_builtin(of) && !self.scope.is_unknown(value) && is_omitted(of, name, field, value),
            });
            if !is_dropped {
                fields.insert(name.to_owned(), self.value(value, field.or(of.values())));
            }
        }
        let misspelt = of.fields().filter(|(name, _)| self.scope.is_unknown_field(node, name));
        fields.extend(misspelt.map(|(name, _)| (name.to_owned(), json!(UNKNOWN))));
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
        ValueKind::String if name == "storageClassName" => value.text().is_empty() && owner == "PersistentVolumeSpec",
        ValueKind::String => value.text().is_empty() && name != "volumeAttributesClassName" && owner != "Sysctl",
        _ if value.as_i64() != Some(0) && value.as_bool() != Some(false) => false,
        _ => PLAIN_SCALARS.contains(&name) || name == "readOnly" && owner != "CSIVolumeSource",
    }
}

/// A quantity as the server prints it: a whole number before the largest suffix of its family.
fn canonical_quantity(node: Node<'_>) -> Option<String> {
    let text = canonical(node)?;
    let quantity = Quantity::parse(&text).ok()?;
    let (mut number, base, suffixes) = match quantity.to_i64() {
        0 => return Some("0".to_owned()),
        _ if text.trim_end_matches(['E', 'i']).contains(['e', 'E']) => return None,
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

/// A CRD's defaults can multiply. What is left when the `steps` run out is unknown.
fn fill(value: &mut Value, of: Type<'_>, steps: &mut usize) {
    const STEPS_PER_PART: usize = 32;
    match value {
        Value::Array(_) | Value::Object(_) if *steps == 0 => *value = json!(UNKNOWN),
        Value::Array(items) => {
            of.items().into_iter().for_each(|of| items.iter_mut().for_each(|item| fill(item, of, steps)))
        }
        Value::Object(fields) => {
            if is_builtin(of) {
                defaults::fill(fields, of);
            } else {
                for (name, field) in of.fields() {
                    let default = field.default().filter(|_| !fields.contains_key(name));
                    let parts = default.map_or(0, |default| size_in_parts(default) + name.len() / 8);
                    *steps = steps.saturating_sub(1 + parts * STEPS_PER_PART);
                    fields.extend(default.map(|default| (name.to_owned(), default.to_json())));
                }
            }
            for (name, value) in fields {
                of.field(name).or(of.values()).into_iter().for_each(|of| fill(value, of, steps));
            }
        }
        _ => {}
    }
}

fn build(value: &Value, builder: &mut Builder) {
    let mut scalar = |kind, text: &str| builder.scalar(kind, Style::Plain, text, Span::default());
    match value {
        Value::Null => scalar(ValueKind::Null, ""),
        Value::Bool(flag) => scalar(ValueKind::Boolean, &flag.to_string()),
        Value::Number(number) if number.is_i64() => scalar(ValueKind::Integer, &number.to_string()),
        Value::Number(number) => scalar(ValueKind::Number, &number.to_string()),
        Value::String(text) if text == UNKNOWN => scalar(ValueKind::Unknown, ""),
        Value::String(text) => scalar(ValueKind::String, text),
        Value::Array(items) => {
            builder.open(ValueKind::Array, Span::default());
            items.iter().for_each(|item| build(item, builder));
            builder.close();
        }
        Value::Object(fields) => {
            builder.open(ValueKind::Object, Span::default());
            for (name, value) in fields {
                builder.scalar(ValueKind::String, Style::Plain, name, Span::default());
                build(value, builder);
            }
            builder.close();
        }
    }
}
