//! The full validator: every check, in the server's order.

mod acknowledge;
mod admission;
mod arrival;
mod builder;
pub(crate) mod catalogue;
mod comments;
mod crds;
mod document;
mod entry;
mod excerpt;
mod exemptions;
mod finish;
mod grading;
mod illustrator;
mod layout;
mod lint;
mod object;
mod outcome;
mod policing;
mod resolver;
mod schemas;
mod selection;
mod served;
mod settle;
mod shelved;
#[cfg(feature = "cloudformation")]
mod template;

pub(crate) use arrival::{Arrival, Kept, Pairing, Reading, Role};
pub use builder::ValidatorBuilder;
pub(crate) use comments::Comments;
pub(crate) use crds::{read_crds, read_stored_crds};
pub(crate) use document::{is_fault, is_for_a_cluster, text_findings};
pub use entry::{Entry, Status};
pub(crate) use entry::{Label, Reported, Skip};
pub(crate) use excerpt::Excerpt;
pub(crate) use exemptions::{Exemption, Exemptions};
pub(crate) use finish::Unit;
pub(crate) use grading::{Grading, RULESET};
pub(crate) use illustrator::Illustrator;
pub(crate) use outcome::Outcome;
pub(crate) use resolver::{Lookup, Rank, Resolver, Surroundings};
pub(crate) use schemas::ClusterCrds;
pub(crate) use served::ServedApis;
pub(crate) use shelved::{Shelved, ShelvedSchema};

use crate::crd::Definitions;
use crate::gate::FeatureGates;
use crate::kind_name::KindName;
use crate::load::cluster::Cluster;
use crate::pod_security::PodSecurity;
use crate::rules::{Description, RuleSet};
use crate::values::Filling;
use crate::version::KubernetesVersion;

/// The server's verdict on built-in and custom kinds, as a [`Schema`](crate::Schema) over bytes.
///
/// CRDs and acknowledgements within the validated bytes apply to them, as they do for the command. For files,
/// repositories and reports, use a [`Workspace`](crate::Workspace).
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
    pub(crate) gates: FeatureGates,
    /// What the cluster enforces in a namespace without the label.
    pub(crate) pod_security: PodSecurity,
    pub(crate) resolver: Resolver,
    pub(crate) enabled_apis: Vec<String>,
    pub(crate) given_crds: Definitions,
    pub(crate) served_apis: Option<std::sync::Arc<ServedApis>>,
    #[cfg(feature = "cloudformation")]
    pub(crate) resource_types: crate::cloudformation::ResourceTypes,
    pub(crate) rules: RuleSet,
    /// The policies that the repository deploys, if the options name a rule that is no other.
    pub(crate) deployed_rules: Vec<Description>,
    /// The input is a whole release, so that a reference to what it lacks is a finding.
    pub(crate) is_complete: bool,
    pub(crate) ignores_missing_schemas: bool,
    pub(crate) filling: Filling,
    pub(crate) skipped: Vec<KindName>,
    pub(crate) rejected: Vec<KindName>,
    /// The cluster to ask for a dry run.
    /// The error says why the cluster cannot be reached.
    pub(crate) server: Option<Result<Cluster, String>>,
    pub(crate) grading: Grading,
    pub(crate) exemptions: Exemptions,
    pub(crate) wants_excerpts: bool,
}

impl Validator {
    pub(crate) fn newest_version(&self) -> KubernetesVersion {
        self.versions.last().copied().unwrap_or_default()
    }
}

impl Default for Validator {
    fn default() -> Self {
        Self {
            versions: vec![KubernetesVersion::default()],
            gates: FeatureGates::default(),
            pod_security: PodSecurity::default(),
            resolver: Resolver::default(),
            enabled_apis: Vec::new(),
            given_crds: Definitions::default(),
            served_apis: None,
            #[cfg(feature = "cloudformation")]
            resource_types: Default::default(),
            rules: RuleSet::default(),
            deployed_rules: Vec::new(),
            is_complete: false,
            ignores_missing_schemas: false,
            filling: Filling::default(),
            skipped: Vec::new(),
            rejected: Vec::new(),
            server: None,
            grading: Grading::default(),
            exemptions: Exemptions::default(),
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
