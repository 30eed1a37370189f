//! Values of the wrong type, and the familiar reasons for them.

use super::suggest::list_of_fields;
use super::{Extent, Visit, Walker, custom_example, name_of};
use crate::document::{Node, Style, ValueKind};
use crate::finding::{Finding, FindingKind, rules};
use crate::format;
use crate::gate::Gate;
use crate::model::{Codec, Dialect, Others, Shape, Type};
use crate::repair;
use crate::wording::quote;

rules! {
    /// A value must have its field's type. YAML reads a bare `no`, `on` or `1.10` as a boolean or a number, so
    /// quote such a value where a string belongs.
    WRONG_TYPE = Error("wrong-type", 1, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\ndata:\n  debug: no\n");
    /// The value does not have its field's type, although the server lets it through. A custom resource's field
    /// with a `format` takes a list, and an `enum` of integers takes 1.5 for 1. Whatever reads the field is likely to
    /// fail on it.
    TOLERATED_TYPE = Warning("tolerated-type", 1, custom_example!("{type: string, format: date}", "[2025-01-31]"));
}

impl<'a> Walker<'_, 'a> {
    /// Whether the server takes a value that its type does not admit.
    #[cold]
    pub(super) fn tolerates(&mut self, visit: &Visit<'_, 'a>) -> bool {
        let Visit { node, expected, .. } = *visit;
        let is_byte = |item: Node<'_>| item.kind() == ValueKind::Null || matches!(item.as_i64(), Some(0..=255));
        let has_format = || {
            let has_names = self.scope.features().has(Gate::NameFormats);
            matches!(expected.shape(), Shape::String | Shape::Object | Shape::Boolean)
                && expected.format().is_some_and(|name| format::openapi::is_enforced(name, has_names))
        };
        match self.dialect {
            _ if node.kind() != ValueKind::Array => false,
            Dialect::Builtin => expected.codec() == Codec::Bytes && node.items().all(is_byte),
            // The list itself passes, but no schema names the fields inside it.
            Dialect::Crd
                if expected.others() == Others::Unknown && expected.items().is_none() && holds_fields(node) =>
            {
                false
            }
            Dialect::Crd if self.extent == Extent::Whole && has_format() => {
                self.warn(|| Finding::new(&TOLERATED_TYPE, mismatch(node, expected).message).at(node));
                true
            }
            _ => false,
        }
    }

    #[cold]
    pub(super) fn mismatch(&mut self, visit: &Visit<'_, 'a>) {
        // In a mapping that stands where none should, every field is unknown.
        if self.extent == Extent::FieldNames && !holds_fields(visit.node) {
            return;
        }
        self.fail(|| mismatch(visit.node, visit.expected));
        if self.trial.is_none() {
            self.scope.mark_unknown(visit.node);
        }
    }
}

fn holds_fields(value: Node<'_>) -> bool {
    value.descendants().any(|node| node.kind() == ValueKind::Object && node.len() > 0)
}

fn mismatch(node: Node<'_>, expected: Type<'_>) -> Finding {
    if expected.keywords().is_some_and(|keywords| keywords.refuses_all) {
        return Finding::new(&super::logic::SCHEMA_FORBIDS, format!("{} is not allowed here", name_of(node))).at(node);
    }
    let finding = wrong_type(node, &kinds_of(expected));
    Finding { help: finding.help.or_else(|| list_of_fields(expected)), ..finding }
}

pub(super) fn kinds_of(expected: Type<'_>) -> Vec<ValueKind> {
    match expected.shape() {
        Shape::Boolean => vec![ValueKind::Boolean],
        Shape::Integer => vec![ValueKind::Integer],
        Shape::Number => vec![ValueKind::Number],
        Shape::String => vec![ValueKind::String],
        Shape::IntOrString => vec![ValueKind::Integer, ValueKind::String],
        Shape::Quantity => vec![ValueKind::Number, ValueKind::String],
        Shape::Array => vec![ValueKind::Array],
        Shape::Object => vec![ValueKind::Object],
        Shape::Any => expected.keywords().map(|keywords| keywords.kinds.clone()).unwrap_or_default(),
    }
}

/// The finding that `node` has none of the `expected` kinds.
pub(crate) fn wrong_type(node: Node<'_>, expected: &[ValueKind]) -> Finding {
    let wanted = expected.iter().map(|&kind| described(kind)).collect::<Vec<_>>().join(" or ");
    let written = match node.kind() {
        kind if node.is_collection() || node.is_secret() || node.text().is_empty() => described(kind).to_owned(),
        ValueKind::Null => "null".to_owned(),
        ValueKind::Integer => format!("the number {}", node.shown()),
        kind => format!("the {kind} {}", node.shown()),
    };
    let kind = FindingKind::WrongType {
        expected: expected.iter().map(ValueKind::to_string).collect::<Vec<_>>().join(" or "),
        observed: node.kind(),
        field: node.lineage().find_map(Node::key).map_or("", Node::text).to_owned(),
    };
    let finding = Finding::new(&WRONG_TYPE, format!("{} must be {wanted}, not {written}", name_of(node)));
    Finding { help: hint(node, expected), ..finding.with_kind(kind).with_fix(repair::retype(node, expected)).at(node) }
}

fn described(kind: ValueKind) -> &'static str {
    match kind {
        ValueKind::Null | ValueKind::Unknown => "null",
        ValueKind::Boolean => "a boolean",
        ValueKind::Integer => "an integer",
        ValueKind::Number => "a number",
        ValueKind::String => "a string",
        ValueKind::Array => "a list",
        ValueKind::Object => "a mapping",
    }
}

fn hint(node: Node<'_>, expected: &[ValueKind]) -> Option<String> {
    let wants = |kind| expected.contains(&kind);
    let wants_number = wants(ValueKind::Integer) || wants(ValueKind::Number);
    let (text, is_plain) = (node.text(), node.style() == Style::Plain);
    let is_boolean_word = text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false");
    let hint = match node.kind() {
        ValueKind::Number if wants(ValueKind::Integer) => {
            let is_whole = node.as_f64()?.fract() == 0.0;
            if is_whole { "this number does not fit 64 bits" } else { "write a whole number" }
        }
        ValueKind::Boolean | ValueKind::Integer | ValueKind::Number if wants(ValueKind::String) => {
            let quoted = if node.is_secret() { String::new() } else { format!(": {}", quote(&format!("\"{text}\""))) };
            let read_as = if node.kind() == ValueKind::Boolean { "a boolean" } else { "a number" };
            return Some(format!("without quotes this is read as {read_as}; put it in quotes{quoted}"));
        }
        ValueKind::String if !is_plain && wants_number && text.parse::<i64>().is_ok() => "remove the quotes",
        ValueKind::String if wants(ValueKind::Boolean) && is_boolean_word => "write `true` or `false`, without quotes",
        ValueKind::String | ValueKind::Integer if wants(ValueKind::Boolean) => "write `true` or `false`",
        ValueKind::String if is_plain && wants(ValueKind::Object) && text.contains(':') => {
            "a key needs a space after its `:`"
        }
        ValueKind::String if is_plain && wants(ValueKind::Object) && text.contains('=') => {
            "write `key: value`, not `key=value`"
        }
        ValueKind::String if is_plain && wants(ValueKind::Array) && text.starts_with('-') && node.key().is_some() => {
            "an item needs a space after its `-`"
        }
        ValueKind::Array | ValueKind::Object if wants(ValueKind::String) && node.source().starts_with(['[', '{']) => {
            "if this is meant as text, put it in quotes"
        }
        ValueKind::Object if wants(ValueKind::String) && node.len() == 1 && node.key().is_none() => {
            "`: ` makes this item a mapping; put the whole item in quotes"
        }
        ValueKind::Array if wants(ValueKind::Object) && node.source().starts_with('-') => {
            "remove the `- ` before the keys"
        }
        ValueKind::Null => return None,
        _ if wants(ValueKind::Array) => "start each item with `- `, even if there is only one",
        _ => return None,
    };
    Some(hint.to_owned())
}
