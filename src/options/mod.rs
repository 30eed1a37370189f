//! What a workspace is told: the keys of `.validate.yaml`, which the command's flags repeat.

mod file;
#[cfg(test)]
mod json_schema;
mod lists;
mod values;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

pub(crate) use file::ConfigFile;
use serde::Deserialize;
pub use values::{ApiVersion, Releases, ReportFile, Variable};

use crate::gate::FeatureGates;
use crate::kind_name::KindName;
use crate::path_pattern::PathPattern;
use crate::pod_security::PodSecurity;
use crate::report::Format;
use crate::source::Glob;
use crate::stored::ApplyMode;

/// The options of a run. Start from [`Options::default`] or [`Options::read`], and set the fields that you need.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct Options {
    /// The format of the file, which is 1.
    pub(crate) version: Option<u32>,
    /// Leaves out the built-in rules that later rule sets add.
    pub ruleset: Option<u32>,
    /// The severity of each rule that is not to keep its own.
    pub severity: BTreeMap<String, Level>,
    /// Findings that are accepted, each with a reason.
    pub acknowledge: Vec<Acknowledgement>,

    /// Globs for the files and folders to leave out.
    pub exclude: Vec<String>,
    /// Also checks what `.gitignore` matches.
    pub no_gitignore: bool,
    /// Checks every file as it lies, and renders nothing.
    pub no_targets: bool,
    /// Kinds to skip.
    #[serde(deserialize_with = "lists::comma_separated")]
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub skip: Vec<KindName>,
    /// Skips other YAML in named files, as in folders.
    pub skip_non_manifests: bool,
    /// Succeeds when no object is found.
    pub allow_empty: bool,
    /// Treats values that hold `${VAR}` as unknown.
    pub placeholders: bool,
    /// YAML or dotenv files that fill in placeholders and parameters.
    pub values: Vec<PathBuf>,
    /// Single placeholders and parameters.
    #[serde(deserialize_with = "lists::assignments")]
    pub set: Vec<Variable>,
    /// Accepts files that SOPS has encrypted.
    pub sops: bool,
    /// More sets of values for the charts that nothing deploys.
    pub helm_values: Vec<PathBuf>,

    /// The releases whose verdict to give. With none, the newest bundled one.
    #[serde(deserialize_with = "lists::comma_separated")]
    pub kubernetes_version: Vec<Releases>,
    /// Feature gates to turn on or off, as `Name=true,Other=false`.
    #[serde(deserialize_with = "lists::assignments")]
    pub feature_gates: Vec<FeatureGates>,
    /// The Pod Security level that the cluster enforces in a namespace without the label.
    pub pod_security: Option<PodSecurity>,
    /// APIs to turn on that are off by default.
    #[serde(deserialize_with = "lists::comma_separated")]
    pub enable_api: Vec<ApiVersion>,
    /// Files, folders or URLs with CustomResourceDefinitions.
    pub crd: Vec<PathBuf>,
    /// Files or folders with Swagger, OpenAPI or CloudFormation schemas.
    pub schema: Vec<PathBuf>,
    /// Catalogues of JSON Schemas, as templates like kubeconform's.
    pub schema_location: Vec<String>,
    /// Downloads nothing, and uses the cache alone.
    pub offline: bool,
    /// Skips custom kinds that have no schema.
    pub ignore_missing_schemas: bool,
    /// Takes the version, the APIs and the CRDs from kubectl's cluster.
    pub cluster: bool,
    /// The kubeconfig context to use.
    pub context: Option<String>,

    /// Files or folders with your own rules and policies.
    pub rules: Vec<PathBuf>,
    /// Kinds that are errors.
    #[serde(deserialize_with = "lists::comma_separated")]
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub reject: Vec<KindName>,
    /// Warns of references to what the input lacks.
    pub complete: bool,
    /// A git revision, or the path of a file or folder, with what was applied before.
    pub against: Option<PathBuf>,
    /// How objects are applied, where their target does not say.
    pub apply: Option<ApplyMode>,
    /// Reports only the findings that `against` does not have too.
    pub only_new: bool,
    /// Whether to ask the cluster as well, which changes nothing there.
    pub dry_run: DryRun,
    /// Fails on warnings too.
    pub deny_warnings: bool,
    /// Stops at the first invalid object.
    pub fail_fast: bool,

    /// The format of the report on standard output. Source lines are kept only if some report is in text.
    pub output: Format,
    /// More reports, each with its file.
    #[serde(deserialize_with = "lists::assignments")]
    pub report: Vec<ReportFile>,
    /// Shows errors alone.
    pub quiet: bool,
    /// Also lists every object, and acknowledged findings.
    pub verbose: bool,
    /// When the text report has colour.
    pub color: Color,
    /// The number of threads. With none, one for each core.
    pub jobs: Option<NonZeroUsize>,

    #[serde(skip)]
    pub(crate) file: Option<ConfigFile>,
}

/// What becomes of a rule's findings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// They fail the run.
    Error,
    /// They are shown.
    Warning,
    /// They are dropped.
    Off,
}

/// Accepts the findings of one rule that match every field that is given.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Acknowledgement {
    /// The rule's id.
    pub rule: String,
    /// Why its findings are acceptable.
    pub reason: String,
    /// The file, or a folder above it.
    pub files: Option<Glob>,
    /// The object's kind.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub kind: Option<KindName>,
    /// The object's name.
    pub name: Option<Glob>,
    /// The object's namespace.
    pub namespace: Option<Glob>,
    /// The path of a CDK construct, such as `Shop/Store`, and all below it.
    pub construct: Option<Glob>,
    /// A field, and all below it.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub path: Option<PathPattern>,
}

impl Acknowledgement {
    /// Accepts every finding of `rule`, until other fields narrow it.
    pub fn new(rule: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { rule: rule.into(), reason: reason.into(), ..Self::default() }
    }
}

/// Who has the last word on an object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DryRun {
    /// The offline checks.
    #[default]
    None,
    /// The server's own dry run, for what passes them.
    Server,
}

/// When text has colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Color {
    /// On a terminal.
    #[default]
    Auto,
    /// In a file or a pipe too.
    Always,
    /// Nowhere.
    Never,
}

/// Options that cannot be used, or a schema, rule file or cluster that they name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct OptionsError(pub(crate) String);
