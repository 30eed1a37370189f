//! The Kubernetes API server's verdict on manifests, without a cluster.

mod builtin;
mod cel;
#[cfg(feature = "cloudformation")]
pub mod cloudformation;
#[doc(hidden)]
pub mod command;
mod crd;
mod cursor;
mod document;
mod engine;
mod finding;
mod format;
#[cfg(fuzzing)]
pub mod fuzzing;
mod load;
mod meta;
mod model;
mod relations;
mod report;
pub mod rules;
mod schema;
mod validator;
mod values;
mod version;
mod wording;

pub use document::{FieldPath, Node, Position, ValueKind};
pub use finding::{Errors, Finding, FindingKind, Severity};
pub use schema::*;
pub use validator::{Validator, ValidatorBuilder};
pub use version::{KubernetesVersion, VersionError};
