//! An object as the server would store it: pruned, with its defaults, and with each value's place in the source.
//!
//! A built-in kind is decoded into structs, so [`decode`] drops what the server cannot tell from absent and
//! [`defaults`] fills in the rest. A custom kind is pruned and defaulted by its schema, in [`custom`].

mod apply_mode;
mod compare;
mod custom;
mod decode;
mod defaults;
mod gated;
mod request;
mod spans;
#[cfg(test)]
mod tests;
mod written;

pub use apply_mode::ApplyMode;
pub(crate) use compare::{Difference, difference, is_unchanged, ratcheted};
pub(crate) use custom::{CustomSchema, TooLarge, entry_type, typed_children};
pub(crate) use request::{ApiResource, Request, Structure};
pub(crate) use written::Written;

/// The label that every Namespace has, with its own name.
pub(crate) const NAMESPACE_NAME_LABEL: &str = "kubernetes.io/metadata.name";

type Fields = serde_json::Map<String, serde_json::Value>;

/// Stands for an unknown value while an object is JSON. No value that the server takes has a NUL in this place.
const UNKNOWN: &str = "\0unknown\0";
