//! Bytes to an immutable flat tree with spans.

mod batch;
mod builder;
mod compose;
mod deserialize;
mod encoding;
mod error;
mod expand;
mod json;
mod keys;
mod limits;
mod long_list;
mod node;
mod origin;
mod path;
mod scalar;
mod secret;
mod split;
mod tree;
mod value;
mod yaml;

pub(crate) use batch::{Batch, Batches};
pub(crate) use builder::Builder;
pub(crate) use compose::bypasses_kubectl;
pub(crate) use encoding::{decoded, is_utf16, spliced};
pub(crate) use error::SyntaxError;
pub(crate) use json::parse_json;
pub(crate) use limits::DEPTH;
pub use node::{Node, ValueKind};
pub use origin::Position;
pub(crate) use origin::{FileName, Origin, SourceText};
pub use path::FieldPath;
pub(crate) use path::{LONGEST_PATH, Step};
pub(crate) use scalar::kind_of as plain_kind;
#[cfg(feature = "diff")]
pub(crate) use secret::without_secrets;
pub(crate) use secret::{STARS, Survey, is_secret_key, mask, template_actions};
pub(crate) use tree::{NodeId, Oddity, Span, Style, Tree};
pub(crate) use value::{Value, timestamp};
#[cfg(fuzzing)]
pub(crate) use yaml::agreement;

/// The documents of a YAML or JSON file, in any encoding that kubectl reads. Empty ones are left out.
pub(crate) fn parse_all(bytes: &[u8]) -> Vec<Result<Tree, SyntaxError>> {
    parse_file(&FileName::default(), bytes)
}

/// Like [`parse_all`], for documents whose nodes are to name `file`.
pub(crate) fn parse_file(file: &FileName, bytes: &[u8]) -> Vec<Result<Tree, SyntaxError>> {
    Batch::whole(bytes.to_vec()).documents(file).collect()
}

#[cfg(test)]
mod tests;
