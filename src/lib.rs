//! The Kubernetes API server's verdict on manifests, without a cluster.
//!
//! Everything that validates is a [`Schema`]. [`Validator`] is the one that the `validate` command runs,
//! [`SwaggerSchema`] enforces a spec of yours, [`rules::RuleSet`] your own rules, and [`ConjunctiveSchema`] joins any
//! of them over one parse. Each mistake is a [`Finding`], with its field path and position.
//!
//! ```
//! use kube_validate::{Schema, Validator};
//!
//! let manifest = b"apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  ports: [{port: 99999}]\n";
//! let errors = Validator::builder().build().validate_bytes(manifest).unwrap_err();
//! assert_eq!(errors[0].path().to_string(), "spec.ports[0].port");
//! assert_eq!(errors[0].position().line(), 5);
//! ```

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
pub use schema::{
    ConjunctiveSchema, Input, NoDuplicateKeySchema, NullSchema, Schema, SchemaRegistry, SpecError, SwaggerSchema,
};
pub use validator::{Validator, ValidatorBuilder};
pub use version::{KubernetesVersion, VersionError};
