//! The full validator: every check, in the server's order.

mod acknowledge;
pub(crate) mod catalogue;
mod definitions;
mod document;
mod entry;
mod excerpt;
mod finish;
mod lint;
mod object;
mod outcome;
mod policy;
mod schemas;
mod secrets;
mod selection;
mod settle;

pub(crate) use definitions::GivenDefinition;
pub(crate) use entry::{Entry, Reported, Skip, Status};
pub(crate) use excerpt::{Excerpt, Excerpts};
pub(crate) use outcome::{Outcome, Place};
pub(crate) use policy::{Exemption, Policy, RULESET};
pub(crate) use selection::Kinds;

use crate::crd::Definitions;
use crate::load::catalogue::Catalogue;
use crate::load::cluster::Cluster;
use crate::rules::RuleSet;
use crate::values::Filling;
use crate::version::KubernetesVersion;

/// Everything that the `validate` command checks.
#[derive(Default)]
pub struct Validator {
    /// At least one.
    pub(crate) versions: Vec<KubernetesVersion>,
    pub(crate) enabled_apis: Vec<String>,
    /// Those of `--crd`, as a list and as an index.
    pub(crate) given_definitions: Vec<GivenDefinition>,
    pub(crate) definitions: Definitions,
    pub(crate) cluster_definitions: Vec<GivenDefinition>,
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
