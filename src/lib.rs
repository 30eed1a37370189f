//! The Kubernetes API server's verdict on manifests, without a cluster.
//!
//! A [`Workspace`] does all that the `validate` command does: it checks files, buffers and whole repositories.
//!
//! Everything that validates bytes is a [`Schema`]. [`Validator`] is the one that gives the server's verdict,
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

mod admission;
mod assist;
mod budget;
mod builtin;
#[cfg(test)]
mod cases;
mod cel;
#[cfg(feature = "cloudformation")]
pub mod cloudformation;
mod crd;
mod cursor;
mod deploy;
mod document;
mod finding;
mod foreign;
mod format;
#[cfg(fuzzing)]
pub mod fuzzing;
mod gate;
mod init;
mod kind_name;
mod load;
mod meta;
mod model;
mod options;
mod path_pattern;
mod pod_security;
#[cfg(feature = "network")]
mod pull;
mod relations;
mod repair;
mod report;
pub mod rules;
mod schema;
mod selector;
mod source;
mod stored;
mod update;
mod validator;
mod values;
mod version;
mod wording;
mod workspace;

pub use assist::{Completion, FieldDescription, Location};
pub use deploy::Unchecked;
pub use document::{FieldPath, Node, Position, ValueKind};
pub use finding::{Edit, Errors, Finding, FindingKind, Fix, Related, Rule, Safety, Severity};
pub use gate::{FeatureGateError, FeatureGates};
pub use init::{Initialized, initialize};
pub use kind_name::{KindName, KindNameError};
pub use options::{
    Acknowledgement, ApiVersion, Color, DryRun, Level, Options, OptionsError, Releases, ReportFile, Variable,
};
pub use path_pattern::{PathPattern, PathPatternError};
pub use pod_security::{PodSecurity, PodSecurityError};
#[cfg(feature = "network")]
pub use pull::{Pull, PullPart, PullReport};
pub use report::{Detail, Format, Report, Style, Summary, for_log};
pub use schema::{
    ConjunctiveSchema, Input, NoDuplicateKeySchema, NullSchema, Schema, SchemaRegistry, SpecError, SwaggerSchema,
};
pub use source::{Disk, FileKind, Files, Glob, Metadata, Overlay};
pub use stored::ApplyMode;
pub use validator::{Entry, Status, Validator, ValidatorBuilder};
pub use version::{KubernetesVersion, VersionError};
pub use workspace::{
    Fixed, FixedFile, Inputs, OwnRule, Progress, Rendered, Snapshot, TargetSummary, Workspace, WorkspaceBuilder,
    snapshot,
};

/// The one spelling by which a [`Workspace`] knows a file, however a finding names it: absolute, with `.` and `..`
/// resolved. Links are not followed, and the file need not exist.
///
/// ```
/// use kube_validate::absolute_path;
///
/// assert_eq!(absolute_path("prod/../base/web.yaml"), absolute_path("./base/web.yaml"));
/// ```
pub fn absolute_path(path: impl AsRef<std::path::Path>) -> std::path::PathBuf {
    source::normalized(path.as_ref())
}
