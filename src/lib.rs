//! The Kubernetes API server's verdict on manifests, without a cluster.

mod builtin;
mod cel;
#[cfg(feature = "cloudformation")]
pub mod cloudformation;
mod crd;
mod cursor;
mod document;
mod finding;
mod format;
mod load;
mod meta;
mod model;
mod relations;
pub mod rules;
mod schema;
mod values;
mod version;
mod wording;

pub use document::{FieldPath, Node, Position, ValueKind};
pub use finding::{Errors, Finding, FindingKind, Severity};
pub use schema::*;
pub use version::{KubernetesVersion, VersionError};
