//! Bytes to an immutable flat tree with spans.

mod batch;
mod builder;
mod compose;
mod encoding;
mod error;
mod expand;
mod json;
mod keys;
mod limits;
mod node;
mod path;
mod scalar;
mod secret;
mod split;
mod tree;
mod yaml;

pub(crate) use batch::{Batch, Batches};
pub(crate) use builder::Builder;
pub(crate) use compose::bypasses_kubectl;
pub(crate) use error::SyntaxError;
pub(crate) use json::parse_json;
pub use node::{Node, ValueKind};
pub use path::FieldPath;
pub(crate) use path::{LONGEST_PATH, Step};
pub use tree::Position;
pub(crate) use tree::{NodeId, Oddity, Span, Style, Tree};
#[cfg(fuzzing)]
pub(crate) use yaml::agreement;

/// The documents of a YAML or JSON file, in any encoding that kubectl reads. Empty ones are left out.
pub(crate) fn parse_all(bytes: &[u8]) -> Vec<Result<Tree, SyntaxError>> {
    Batch::whole(bytes.to_vec()).documents().collect()
}

#[cfg(test)]
mod tests;
