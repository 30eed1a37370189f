//! The Kubernetes API server's verdict on manifests, without a cluster.

mod cursor;
mod document;
mod finding;
mod format;
mod version;
mod wording;

pub use document::{FieldPath, Node, Position, ValueKind};
pub use finding::{Errors, Finding, FindingKind, Severity};
pub use version::{KubernetesVersion, VersionError};
