//! Nodes of a document as values, typed by their schema.

use super::{Instant, List, Map, Value};
use crate::cel::schema::unescape;
use crate::cursor::Scope;
use crate::document::{Node, ValueKind};
use crate::format::{bytes, openapi};
use crate::model::{self, Dialect, Model, Shape, TypeId};

/// A time is parsed each time that it is read, for the price of one step.
const LONGEST_TIME: usize = 256;

#[derive(Clone, Copy)]
pub(crate) struct TypedNode<'a> {
    pub(super) node: Node<'a>,
    pub(super) schema: Option<model::Type<'a>>,
    scope: Option<&'a Scope>,
}

impl<'a> Value<'a> {
    /// A node with no schema.
    pub fn node(node: Node<'a>) -> Self {
        TypedNode { node, schema: None, scope: None }.value()
    }

    /// A node typed by its schema. Apply defaults first.
    pub fn typed(node: Node<'a>, model: &'a Model, id: TypeId) -> Self {
        TypedNode { node, schema: Some(model.get(id)), scope: None }.value()
    }

    /// Makes what `scope` has marked unknown inside this collection count as unknown.
    pub fn within(mut self, scope: &'a Scope) -> Self {
        if let Self::List(List::Tree(data)) | Self::Map(Map::Tree(data)) = &mut self {
            data.scope = Some(scope);
        }
        self
    }
}

impl<'a> TypedNode<'a> {
    fn value(self) -> Value<'a> {
        let node = self.node;
        let is_number = self.schema.is_some_and(|schema| schema.shape() == Shape::Number);
        let value = match node.kind() {
            _ if self.scope.is_some_and(|scope| scope.is_unknown(node)) => None,
            ValueKind::Null => Some(Value::Null),
            ValueKind::Boolean => node.as_bool().map(Value::Bool),
            ValueKind::Integer if !is_number => node.as_i64().map(Value::Int),
            ValueKind::Integer | ValueKind::Number => node.as_f64().map(Value::Double),
            ValueKind::String => Some(self.string(node.text())),
            ValueKind::Array => Some(Value::List(List::Tree(self))),
            ValueKind::Object => Some(Value::Map(Map::Tree(self))),
            ValueKind::Unknown => None,
        };
        value.unwrap_or(Value::Unknown)
    }

    fn string(self, text: &'a str) -> Value<'a> {
        let value = match self.schema.filter(|schema| schema.shape() == Shape::String).and_then(model::Type::format) {
            Some("byte") => bytes::decode(text).ok().map(|bytes| Value::Bytes(bytes.into())),
            Some("duration" | "date" | "date-time") if text.len() > LONGEST_TIME => {
                Some(Value::Unavailable("a duration or a time within the limit of 256 bytes"))
            }
            Some("duration") => openapi::duration(text).map(Value::Duration),
            Some("date") => Instant::parse(&format!("{text}T00:00:00Z")).map(Value::Timestamp),
            Some("date-time") => Instant::parse(text).map(Value::Timestamp),
            _ => Some(text.into()),
        };
        value.unwrap_or(Value::Unavailable("a string that is in the format of its schema"))
    }

    fn child(self, node: Node<'a>, schema: Option<model::Type<'a>>) -> Value<'a> {
        Self { node, schema, ..self }.value()
    }

    pub(super) fn item(self, item: Node<'a>) -> Value<'a> {
        self.child(item, self.schema.and_then(model::Type::items))
    }

    /// The value `node` of this mapping's `key`.
    pub(super) fn entry(self, key: &str, node: Node<'a>) -> Value<'a> {
        let schema = self.schema.filter(|schema| !(key == "metadata" && schema.is_resource()));
        self.child(node, schema.and_then(|schema| schema.field(key).or_else(|| schema.values())))
    }

    /// What an expression finds under `name`. An object shows only its declared fields, and only if they are not null.
    pub(super) fn get(self, name: &str) -> Option<Value<'a>> {
        let is_object = |schema: &model::Type<'_>| {
            schema.model().dialect() == Dialect::Crd && schema.shape() == Shape::Object && schema.values().is_none()
        };
        let object = self.schema.filter(is_object);
        let key = if object.is_some() { unescape(name)? } else { name.into() };
        let Some(node) = self.node.get(&key) else {
            return self.scope.is_some_and(|scope| scope.is_unknown_field(self.node, &key)).then_some(Value::Unknown);
        };
        match object {
            Some(_) if node.kind() == ValueKind::Null => None,
            Some(object) if !(object.is_resource() && matches!(name, "apiVersion" | "kind" | "metadata")) => {
                Some(self.child(node, Some(object.field(&key)?)))
            }
            _ => Some(self.entry(&key, node)),
        }
    }
}
