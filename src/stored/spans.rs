//! Giving each value of a decoded object the place in the source that it comes from.

use serde_json::Value;

use super::UNKNOWN;
use crate::document::{Builder, Node, Span, Style, ValueKind};

/// Appends `value`, which was decoded from `written`. What was not written stands at `stand_in`.
pub(super) fn write(builder: &mut Builder, value: &Value, written: Option<Node<'_>>, stand_in: Span) {
    let (span, inside) = written.map_or((stand_in, stand_in), |node| (node.span(), mark(node)));
    let mut scalar = |kind, text: &str| match written.filter(|node| node.kind() == kind) {
        Some(node) if kind == ValueKind::Unknown || node.text() == text => builder.copy_head(node, span),
        _ => builder.scalar(
            kind,
            Style::Plain,
            text,
            if written.is_some_and(Node::is_collection) { inside } else { span },
        ),
    };
    match value {
        Value::Null => scalar(ValueKind::Null, ""),
        Value::Bool(flag) => scalar(ValueKind::Boolean, if *flag { "true" } else { "false" }),
        Value::Number(number) if number.is_i64() => scalar(ValueKind::Integer, &number.to_string()),
        Value::Number(number) => scalar(ValueKind::Number, &number.to_string()),
        Value::String(text) if text == UNKNOWN => scalar(ValueKind::Unknown, ""),
        Value::String(text) => scalar(ValueKind::String, text),
        Value::Array(items) => {
            builder.open(ValueKind::Array, span);
            let mut sources = written.into_iter().flat_map(Node::items);
            items.iter().for_each(|item| write(builder, item, sources.next(), inside));
            builder.close();
        }
        Value::Object(fields) => {
            builder.open(ValueKind::Object, span);
            for (name, value) in fields {
                write_entry(builder, name, value, written.and_then(|mapping| source(mapping, name)), inside);
            }
            builder.close();
        }
    }
}

pub(super) fn write_entry(builder: &mut Builder, name: &str, value: &Value, written: Option<Node<'_>>, stand_in: Span) {
    let key = written.and_then(Node::key).map_or(stand_in, Node::span);
    builder.scalar(ValueKind::String, Style::Plain, name, key);
    write(builder, value, written, stand_in);
}

/// Where the entry `name` of a stored mapping was written. A Secret's `stringData` is moved into its `data`.
pub(super) fn source<'t>(mapping: Node<'t>, name: &str) -> Option<Node<'t>> {
    let is_data = mapping.key().is_some_and(|key| key.text() == "data");
    let moved = mapping.parent().filter(|_| is_data).and_then(|secret| secret.find(&["stringData", name]));
    moved.or_else(|| mapping.get(name)).or_else(|| mapping.get("stringData").filter(|_| name == "data"))
}

/// A short stretch of the source that stands for `node`.
pub(super) fn mark(node: Node<'_>) -> Span {
    node.key().or_else(|| node.pairs().next().map(|(key, _)| key)).unwrap_or(node).span()
}
