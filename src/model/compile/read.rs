//! The keywords of one schema that concern a value itself, its fields and its items.

use super::{Compiler, Place, flag, integer, is_schema, strings};
use crate::document::{Node, ValueKind};
use crate::format::openapi;
use crate::model::table::{FieldRow, Stretch, TypeRow, tag};
use crate::model::{
    Bound, Codec, Dialect, Keywords, LazyPattern, ListType, Others, Shape, SpecError, TypeId, Unapplied,
    ValidationRule, distinct_kinds,
};

/// The keywords that are not supported, each with the kind of collection that it concerns.
const UNSUPPORTED: [(&str, Option<ValueKind>); 4] = [
    ("unevaluatedProperties", Some(ValueKind::Object)),
    ("unevaluatedItems", Some(ValueKind::Array)),
    ("$dynamicRef", None),
    ("$recursiveRef", None),
];

/// The keywords of a resource provider schema that the walker applies, or that refuse nothing.
#[rustfmt::skip]
const PLAIN_IN_TEMPLATES: [&str; 40] = [
    "type", "$ref", "properties", "required", "additionalProperties", "items", "pattern", "enum", "const", "minLength",
    "maxLength", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems",
    "uniqueItems", "contains", "minProperties", "maxProperties", "patternProperties", "propertyNames", "dependencies",
    "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "title", "description", "default", "examples", "$comment",
    "insertionOrder", "arrayType", "relationshipRef",
];

impl<'t> Compiler<'t> {
    pub(super) fn read(&mut self, schema: Node<'t>, place: Place) -> Result<(TypeRow, Keywords), SpecError> {
        let name = definition_name(schema).filter(|_| self.dialect != Dialect::Crd).unwrap_or_default();
        // A named definition is complete in itself, wherever it is first used.
        let place = if name.is_empty() { place } else { Place::Structure };
        let mut keywords = self.plain_keywords(schema);
        keywords.is_resource = keywords.is_embedded_resource || (self.dialect == Dialect::Crd && place == Place::Root);
        let (shape, codec) = self.shape(schema, name, &keywords);

        let below = if place == Place::Constraint { place } else { Place::Structure };
        let is_preserved = keywords.preserves_unknown_fields || place == Place::Preserved;
        let item_place = if is_preserved && below == Place::Structure { Place::Preserved } else { below };
        keywords.items = self.items(schema, item_place)?;
        keywords.logic = self.logic(schema)?;
        keywords.unapplied = self.unapplied(schema);
        for (pattern, value) in schema.get("patternProperties").into_iter().flat_map(Node::entries) {
            keywords.pattern_properties.push((LazyPattern::new(pattern, self.dialect), self.type_of(value, below)?));
        }
        if matches!(shape, Shape::Quantity | Shape::IntOrString) && self.dialect != Dialect::Crd {
            keywords.format = None;
        }

        let fields = self.properties(schema, keywords.is_resource, below)?;
        let is_closed = match self.dialect {
            _ if is_preserved || place == Place::Constraint => false,
            Dialect::OpenApi | Dialect::Swagger12 => fields.len > 0,
            dialect => dialect == Dialect::Crd,
        };
        let (others, element) = match schema.get("additionalProperties").filter(is_schema) {
            Some(values) if values.as_bool() == Some(false) => (Others::Forbidden, None),
            Some(values) if values.as_bool().is_none() => (Others::Allowed, Some(self.type_of(values, below)?)),
            Some(_) if self.dialect == Dialect::Crd && place != Place::Constraint => {
                (Others::Allowed, Some(self.schemaless()))
            }
            None if is_closed => (Others::Unknown, None),
            _ => (Others::Allowed, None),
        };
        let type_name = schema.str_at("typeName").filter(|_| self.dialect == Dialect::CloudFormation);
        let name = self.store_name(type_name.or(name.rsplit('.').next()).unwrap_or_default());
        Ok((TypeRow { name, fields, element, shape, codec, others }, keywords))
    }

    fn plain_keywords(&mut self, schema: Node<'t>) -> Keywords {
        let allowed = schema.get("enum").into_iter().flat_map(Node::items).chain(schema.get("const"));
        let default = schema.get("default").filter(|value| value.kind() != ValueKind::Null);
        let text = |keyword| schema.str_at(keyword).filter(|text| !text.is_empty());
        let mut kinds = named_kinds(schema);
        let is_nullable = flag(schema, "nullable") || kinds.contains(&ValueKind::Null);
        // With no `type`, the server takes a format that it knows for one.
        if self.dialect == Dialect::Crd
            && text("type").is_none()
            && !flag(schema, "x-kubernetes-int-or-string")
            && text("format").is_some_and(|name| openapi::is_enforced(name, false))
        {
            kinds = vec![ValueKind::String, ValueKind::Array, ValueKind::Null];
        }
        Keywords {
            origin: Some(schema.id()),
            is_nullable,
            kinds,
            refuses_all: schema.as_bool() == Some(false),
            default: self.store_constants(default.into_iter()).next(),
            allowed: self.store_constants(allowed),
            format: text("format").map(Box::from),
            pattern: text("pattern").map(|pattern| LazyPattern::new(pattern, self.dialect)),
            min_length: integer(schema, "minLength"),
            max_length: integer(schema, "maxLength"),
            minimum: Bound::read(schema, ["minimum", "exclusiveMinimum"], f64::ge),
            maximum: Bound::read(schema, ["maximum", "exclusiveMaximum"], f64::le),
            multiple_of: schema.get("multipleOf").and_then(Node::as_f64),
            min_items: integer(schema, "minItems"),
            max_items: integer(schema, "maxItems"),
            list_type: self.list_type(schema),
            list_keys: strings(schema.get("x-kubernetes-list-map-keys")),
            required: strings(schema.get("required")),
            min_properties: integer(schema, "minProperties"),
            max_properties: integer(schema, "maxProperties"),
            preserves_unknown_fields: flag(schema, "x-kubernetes-preserve-unknown-fields"),
            is_atomic_map: schema.str_at("x-kubernetes-map-type") == Some("atomic"),
            is_embedded_resource: flag(schema, "x-kubernetes-embedded-resource"),
            validations: (schema.get("x-kubernetes-validations").into_iter().flat_map(Node::items))
                .map(ValidationRule::read)
                .collect(),
            ..Keywords::default()
        }
    }

    fn unapplied(&self, schema: Node<'t>) -> Vec<Unapplied> {
        // The server applies none of these in a CRD, and Swagger 1.2 refers to its models by name.
        if matches!(self.dialect, Dialect::Crd | Dialect::Swagger12) {
            return Vec::new();
        }
        let allows_all = |value: Node<'_>| value.as_bool() == Some(true) || (value.is_collection() && value.len() == 0);
        let keywords =
            UNSUPPORTED.into_iter().filter(|(name, _)| schema.get(name).is_some_and(|value| !allows_all(value)));
        let reference = self.references.foreign(schema).map(|address| Unapplied::Reference(address.into()));
        let is_extension = |(name, _)| !PLAIN_IN_TEMPLATES.contains(&name);
        let extension = self.dialect == Dialect::CloudFormation && schema.entries().any(is_extension);
        let keywords = keywords.map(|(name, concerns)| Unapplied::Keyword(name, concerns));
        reference.into_iter().chain(keywords).chain(extension.then_some(Unapplied::Extension)).collect()
    }

    /// Specs of built-in kinds carry list types too, but only for merging: the server accepts repeats there.
    fn list_type(&self, schema: Node<'_>) -> ListType {
        match (self.dialect, schema.str_at("x-kubernetes-list-type")) {
            (Dialect::Crd, Some("set")) => ListType::Set,
            (Dialect::Crd, Some("map")) => ListType::Map,
            _ if flag(schema, "uniqueItems") => ListType::Set,
            _ => ListType::Atomic,
        }
    }

    fn shape(&self, schema: Node<'_>, name: &str, keywords: &Keywords) -> (Shape, Codec) {
        let is_spec = matches!(self.dialect, Dialect::OpenApi | Dialect::Swagger12);
        let says_int_or_string = self.dialect != Dialect::Crd && keywords.format.as_deref() == Some("int-or-string");
        let has_fields = schema.get("properties").is_some_and(|properties| properties.len() > 0);
        let shape = match schema.str_at("type") {
            _ if is_spec && (is_embedded(name) || self.refers_to_embedded(schema)) => {
                return (Shape::Any, Codec::Embedded);
            }
            _ if is_spec && name.ends_with("resource.Quantity") => Shape::Quantity,
            _ if says_int_or_string || flag(schema, "x-kubernetes-int-or-string") => Shape::IntOrString,
            Some("object") | None if is_spec && has_fields => Shape::Object,
            Some("object") if is_spec && !constrains_an_object(schema) => Shape::Any,
            Some("object") => Shape::Object,
            Some("array") => Shape::Array,
            Some("string") => Shape::String,
            Some("integer") => Shape::Integer,
            Some("number") => Shape::Number,
            Some("boolean") => Shape::Boolean,
            _ => Shape::Any,
        };
        (shape, Codec::Plain)
    }

    /// Swagger 1.2 may name an embedded object's type without defining it.
    fn refers_to_embedded(&self, schema: Node<'_>) -> bool {
        self.dialect == Dialect::Swagger12 && schema.str_at("$ref").or(schema.str_at("type")).is_some_and(is_embedded)
    }

    fn items(&mut self, schema: Node<'t>, place: Place) -> Result<Option<TypeId>, SpecError> {
        let is_tuple = schema.get("items").is_some_and(|items| items.kind() == ValueKind::Array);
        let items = schema.get(if is_tuple { "additionalItems" } else { "items" }).filter(is_schema);
        items.map(|items| self.type_of(items, place)).transpose()
    }

    fn properties(&mut self, schema: Node<'t>, is_resource: bool, place: Place) -> Result<Stretch, SpecError> {
        let mut properties: Vec<_> = schema.get("properties").into_iter().flat_map(Node::entries).collect();
        properties.sort_unstable_by_key(|&(name, _)| (tag(name), name));
        let stretch = Stretch { start: self.fields.len() as u32, len: properties.len() as u32 };
        for (name, value) in properties {
            let place = if is_resource && name == "metadata" { Place::Constraint } else { place };
            let type_id = self.type_of(value, place)?;
            let row = FieldRow { tag: tag(name), name: self.store_name(name), type_id, releases: 1 };
            self.fields.push(row);
        }
        Ok(stretch)
    }

    /// A value under a CRD's `additionalProperties: true`: anything, but the server prunes every field within it.
    fn schemaless(&mut self) -> TypeId {
        let (value, item) = (self.reserve(), self.reserve());
        for id in [value, item] {
            self.types[id.index()].others = Others::Unknown;
            self.keywords[id.index()] = Keywords { is_nullable: true, items: Some(item), ..Keywords::default() };
        }
        value
    }
}

/// The key under which a document defines `schema`.
fn definition_name(schema: Node<'_>) -> Option<&str> {
    let section = schema.parent()?.key()?.text();
    let is_a_property = schema.parent()?.parent()?.key().is_some_and(|key| key.text() == "properties");
    (matches!(section, "definitions" | "$defs" | "schemas" | "models") && !is_a_property)
        .then_some(schema.key()?.text())
}

fn is_embedded(name: &str) -> bool {
    name.ends_with("runtime.RawExtension") || name.ends_with("runtime.Object")
}

fn constrains_an_object(schema: Node<'_>) -> bool {
    ["additionalProperties", "required", "minProperties", "maxProperties"].iter().any(|key| schema.get(key).is_some())
}

fn named_kinds(schema: Node<'_>) -> Vec<ValueKind> {
    let Some(named) = schema.get("type") else { return Vec::new() };
    let kind = |name: Node<'_>| match name.text() {
        "null" => Some(ValueKind::Null),
        "boolean" => Some(ValueKind::Boolean),
        "integer" => Some(ValueKind::Integer),
        "number" => Some(ValueKind::Number),
        "string" => Some(ValueKind::String),
        "array" => Some(ValueKind::Array),
        "object" => Some(ValueKind::Object),
        _ => None,
    };
    distinct_kinds(named.items().chain(Some(named).filter(|named| named.as_str() == Some("null"))).filter_map(kind))
}
