//! Bytes to an immutable flat tree with spans.

mod builder;
mod node;
mod path;
mod scalar;
mod tree;

pub(crate) use builder::Builder;
pub use node::{Node, ValueKind};
pub use path::FieldPath;
pub(crate) use path::Step;
pub use tree::Position;
pub(crate) use tree::{NodeId, Span, Style, Tree};
