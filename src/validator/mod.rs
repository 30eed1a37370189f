//! The full validator: every check, in the server's order.

mod acknowledge;
mod builder;
pub(crate) mod catalogue;
mod definitions;
mod document;
mod entry;
mod excerpt;
mod finish;
mod foreign;
mod layout;
mod lint;
mod object;
mod outcome;
mod policy;
mod schemas;
mod secrets;
mod selection;
mod served;
mod settle;
#[cfg(feature = "cloudformation")]
mod template;

pub use builder::ValidatorBuilder;
pub(crate) use definitions::GivenDefinition;
pub(crate) use entry::{Entry, Reported, Skip, Status};
pub(crate) use excerpt::{Excerpt, Excerpts};
pub(crate) use outcome::{Outcome, Place};
pub(crate) use policy::{Exemption, Policy, RULESET};
pub(crate) use selection::Kinds;
pub(crate) use served::ServedApis;

use crate::crd::Definitions;
use crate::load::catalogue::Catalogue;
use crate::load::cluster::Cluster;
use crate::rules::RuleSet;
use crate::schema::SchemaRegistry;
use crate::values::Filling;
use crate::version::KubernetesVersion;

/// Everything that the `validate` command checks: the server's verdict on built-in and custom kinds.
///
/// CRDs and acknowledgements within the validated bytes apply to them, as they do for the command.
///
/// ```
/// use kube_validate::{Schema, Validator};
///
/// let validator = Validator::builder().kubernetes_version("1.34".parse()?).build();
/// let errors = validator.validate_bytes(b"{apiVersion: v1, kind: Namespace, metadata: {name: Shop}}").unwrap_err();
/// assert_eq!(errors[0].path().to_string(), "metadata.name");
/// # Ok::<(), kube_validate::VersionError>(())
/// ```
pub struct Validator {
    /// At least one.
    pub(crate) versions: Vec<KubernetesVersion>,
    pub(crate) enabled_apis: Vec<String>,
    /// Those of `--crd`, as a list and as an index.
    pub(crate) given_definitions: Vec<GivenDefinition>,
    pub(crate) definitions: Definitions,
    pub(crate) cluster_definitions: Vec<GivenDefinition>,
    pub(crate) served_apis: Option<ServedApis>,
    pub(crate) specs: SchemaRegistry,
    #[cfg(feature = "cloudformation")]
    pub(crate) resource_types: crate::cloudformation::ResourceTypes,
    pub(crate) rules: RuleSet,
    /// The input is a whole release, so that a reference to what it lacks is a finding.
    pub(crate) is_complete: bool,
    pub(crate) catalogue: Option<Catalogue>,
    pub(crate) ignores_missing_schemas: bool,
    pub(crate) filling: Filling,
    pub(crate) skipped: Kinds,
    pub(crate) rejected: Kinds,
    /// The cluster to ask for a dry run.
    pub(crate) server: Option<Cluster>,
    pub(crate) policy: Policy,
    pub(crate) wants_excerpts: bool,
}

impl Default for Validator {
    fn default() -> Self {
        Self {
            versions: vec![KubernetesVersion::default()],
            enabled_apis: Vec::new(),
            given_definitions: Vec::new(),
            definitions: Definitions::default(),
            cluster_definitions: Vec::new(),
            served_apis: None,
            specs: SchemaRegistry::default(),
            #[cfg(feature = "cloudformation")]
            resource_types: Default::default(),
            rules: RuleSet::default(),
            is_complete: false,
            catalogue: None,
            ignores_missing_schemas: false,
            filling: Filling::default(),
            skipped: Kinds::default(),
            rejected: Kinds::default(),
            server: None,
            policy: Policy::default(),
            wants_excerpts: false,
        }
    }
}

impl std::fmt::Debug for Validator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Validator")
            .field("versions", &self.versions)
            .field("rules", &self.rules)
            .finish_non_exhaustive()
    }
}
