//! How a schema's types and field names look to an expression.

use std::borrow::Cow;

use super::Type;
use crate::model::{self, Dialect, Model, Shape, TypeId};

const ESCAPES: [(&str, &str); 4] = [("__", "__underscores__"), (".", "__dot__"), ("-", "__dash__"), ("/", "__slash__")];

const RESERVED: &[&str] = &[
    "true",
    "false",
    "null",
    "in",
    "as",
    "break",
    "const",
    "continue",
    "else",
    "for",
    "function",
    "if",
    "import",
    "let",
    "loop",
    "package",
    "namespace",
    "return",
    "var",
    "void",
    "while",
];

pub(crate) fn is_reserved(name: &str) -> bool {
    RESERVED.contains(&name)
}

pub(super) fn escape(name: &str) -> String {
    if is_reserved(name) {
        return format!("__{name}__");
    }
    ESCAPES.iter().fold(name.to_owned(), |name, (plain, escaped)| name.replace(plain, escaped))
}

/// The field that an identifier stands for, if it is a proper escape.
pub(super) fn unescape(identifier: &str) -> Option<Cow<'_, str>> {
    if !identifier.as_bytes().windows(2).any(|pair| pair == b"__") {
        return Some(identifier.into());
    }
    let word = identifier.strip_prefix("__").and_then(|rest| rest.strip_suffix("__"));
    if let Some(word) = word.filter(|word| is_reserved(word)) {
        return Some(word.into());
    }
    let (mut name, mut rest) = (String::new(), identifier);
    while let Some(first) = rest.get(..1) {
        let (plain, written) =
            ESCAPES.into_iter().find(|(_, escaped)| rest.starts_with(escaped)).unwrap_or((first, first));
        name.push_str(plain);
        rest = &rest[written.len()..];
    }
    (escape(&name) == identifier).then_some(name.into())
}

impl<'m> Type<'m> {
    pub fn of(model: &'m Model, id: TypeId) -> Self {
        type_of(model.get(id)).unwrap_or(Self::Dyn)
    }
}

/// `None` for what the server hides from expressions: a value with no type, or a collection of such.
pub(super) fn type_of(schema: model::Type<'_>) -> Option<Type<'_>> {
    // Only a CRD's schema is sure to be free of cycles, and to be all that the server knows.
    if schema.model().dialect() != Dialect::Crd {
        return Some(Type::Dyn);
    }
    Some(match schema.shape() {
        Shape::Any => return None,
        Shape::IntOrString | Shape::Quantity => Type::Dyn,
        Shape::Boolean => Type::Bool,
        Shape::Integer => Type::Int,
        Shape::Number => Type::Double,
        Shape::String => match schema.format() {
            Some("byte") => Type::Bytes,
            Some("duration") => Type::Duration,
            Some("date" | "date-time") => Type::Timestamp,
            _ => Type::String,
        },
        Shape::Array => Type::list(type_of(schema.items()?)?),
        Shape::Object => match schema.values() {
            Some(values) => Type::map(Type::String, type_of(values)?),
            None => Type::Object(schema),
        },
    })
}

pub(super) fn field_type<'m>(object: model::Type<'m>, identifier: &str) -> Option<Type<'m>> {
    match identifier {
        "apiVersion" | "kind" if object.is_resource() => Some(Type::String),
        "metadata" if object.is_resource() && !declares_identity(object) => Some(Type::Named("Metadata")),
        _ => type_of(object.field(&unescape(identifier)?)?),
    }
}

/// A resource's own schema for `metadata` counts only if it has all that the server would otherwise put there.
pub(super) fn declares_identity(resource: model::Type<'_>) -> bool {
    let has = |object: model::Type<'_>, names: [&str; 2]| names.iter().all(|name| object.field(name).is_some());
    has(resource, ["apiVersion", "kind"])
        && resource.field("metadata").is_some_and(|metadata| has(metadata, ["name", "generateName"]))
}
