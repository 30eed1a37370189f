//! Object metadata, labels and selectors, which built-in and custom kinds share.

pub(crate) mod address;
mod embedded;
mod field_rules;
mod finalizers;
mod kinds;
mod label;
mod node_selector;
mod object;
mod owners;
mod selector;
mod size;
mod webhook;

pub(crate) use embedded::embedded_meta;
pub(crate) use field_rules::{
    ALLOWED_VALUE, DUPLICATE_ITEM, EXCLUSIVE_FIELDS, FORBIDDEN_FIELD, NAME_FORMAT, RANGE, REQUIRED, TOO_LONG, TOO_MANY,
    VALUE_FORMAT, not_negative, required, required_choice,
};
pub(crate) use finalizers::{FINALIZER, finalizer};
pub(crate) use label::{LABEL_KEY, LABEL_VALUE, annotations, labels, text_size};
pub(crate) use node_selector::{node_selector, node_selector_term, successor_of_node_label};
pub(crate) use object::{GENERATE_NAME, OBJECT_NAME, Scoped, any_name, dns_named, name_and_length, object_meta};
pub(crate) use selector::{is_empty_selector, label_selector, label_values, selects, value_count};
pub(crate) use size::TOO_LARGE_TO_APPLY;
pub(crate) use webhook::{service_reference, webhook_client_config};

use crate::finding::Rule;

pub(crate) fn rules() -> impl Iterator<Item = &'static Rule> {
    [
        field_rules::RULES,
        object::RULES,
        label::RULES,
        finalizers::RULES,
        owners::RULES,
        selector::RULES,
        size::RULES,
        address::RULES,
        webhook::RULES,
    ]
    .into_iter()
    .flatten()
    .copied()
}

/// A rule's example: an object named `web` with these further lines.
macro_rules! example {
    ($api_version:literal, $kind:literal $(, $line:literal)* $(,)?) => {
        concat!("apiVersion: ", $api_version, "\nkind: ", $kind, "\nmetadata:\n  name: web\n" $(, $line, "\n")*)
    };
}
pub(crate) use example;
