//! Rego, by way of `regorus`: for conftest's policies and for Gatekeeper's templates.

mod builtins;
mod conftest;
mod dialect;
mod module;
mod program;
mod results;
#[cfg(test)]
mod tests;

use regorus::Value;

pub(super) use conftest::Conftest;
pub(super) use module::Module;
pub(super) use program::Program;
pub(super) use results::{only_field, results};

use crate::document::{Node, ValueKind};

/// What stands in for a value that is filled in later. Rego has no such value, so a result has to hold with both.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unknowns {
    /// The placeholder as it is written.
    AsText,
    Absent,
}

pub(super) fn to_rego(node: Node<'_>, unknowns: Unknowns) -> Value {
    let is_kept =
        |node: Node<'_>| node.kind() != ValueKind::Unknown || (unknowns == Unknowns::AsText && !node.text().is_empty());
    match node.kind() {
        ValueKind::Null => Value::Null,
        ValueKind::Boolean => node.as_bool().map_or(Value::Null, Value::from),
        ValueKind::Integer => node.as_i64().map_or(Value::Null, Value::from),
        ValueKind::Number => node.as_f64().map_or(Value::Null, Value::from),
        ValueKind::String | ValueKind::Unknown => node.text().into(),
        ValueKind::Array => Value::from(
            node.items().filter(|item| is_kept(*item)).map(|item| to_rego(item, unknowns)).collect::<Vec<_>>(),
        ),
        ValueKind::Object => object(
            node.entries().filter(|(_, value)| is_kept(*value)).map(|(key, value)| (key, to_rego(value, unknowns))),
        ),
    }
}

pub(super) fn object<'k>(entries: impl IntoIterator<Item = (&'k str, Value)>) -> Value {
    entries.into_iter().map(|(key, value)| (key.into(), value)).collect::<regorus::value::Object>().into()
}

/// The members of a set or an array. Any other value has none.
fn members(value: &Value) -> impl Iterator<Item = &Value> {
    let items = value.as_array().ok().into_iter().flat_map(|array| array.iter());
    items.chain(value.as_set().ok().into_iter().flat_map(|set| set.iter()))
}
