//! The rules that are not built in: those of rule files, and the policies that the repository deploys.

use std::path::Path;

use super::planner::Search;
use super::rendered::policed_clusters;
use super::{Inputs, Workspace, within};
use crate::cursor::Scope;
use crate::document::Value;
use crate::finding::Severity;
use crate::options::OptionsError;
use crate::rules::{DeployedPolicies, Description};
use crate::schema;
use crate::stored::{ApiResource, Request};
use crate::wording::{did_you_mean, quote};

/// A rule of a rule file, or a policy that the repository deploys.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OwnRule {
    /// The id that its findings have.
    pub id: String,
    /// That of its findings, unless the options give another.
    pub severity: Severity,
    /// What its author says of it.
    pub description: Option<String>,
}

impl Workspace {
    /// The rules of the rule files, and the policies that the repository around `folder` deploys, sorted by id.
    pub fn own_rules(&mut self, folder: impl AsRef<Path>) -> Vec<OwnRule> {
        let deployed = self.deployed_rules(folder.as_ref());
        let described = self.validator.own_rules().cloned().chain(deployed);
        let mut all: Vec<_> =
            described.map(|Description { id, severity, text }| OwnRule { id, severity, description: text }).collect();
        all.sort_by(|one, other| one.id.cmp(&other.id));
        all.dedup_by(|later, first| later.id == first.id);
        all
    }

    /// Finds the rules that the options name. One that matches nothing would switch a check off.
    pub(super) fn resolve_rule_names(&mut self) -> Result<(), OptionsError> {
        let acknowledged = self.options.acknowledge.iter().map(|acknowledgement| &acknowledgement.rule);
        let mut named = self.options.severity.keys().chain(acknowledged).peekable();
        let known = if named.peek().is_some() { self.validator.rule_ids(&[]) } else { return Ok(()) };
        if named.all(|rule| known.contains(&rule.as_str())) {
            return Ok(());
        }
        let folder = self.options.file.as_ref().map_or_else(|| ".".into(), |file| file.folder.clone());
        self.validator.deployed_rules = self.deployed_rules(&folder);
        let known = self.validator.rule_ids(&[]);
        let Some(rule) = self.options.severity.keys().find(|rule| !known.contains(&rule.as_str())) else {
            return Ok(());
        };
        let help = did_you_mean(rule, known.iter().copied()).map(|help| format!("; {help}")).unwrap_or_default();
        Err(self.options.fault("severity", rule, format!("there is no rule {}{help}", quote(rule))))
    }

    fn deployed_rules(&mut self, folder: &Path) -> Vec<Description> {
        let (inputs, planner) = (Inputs::new().path(folder), &mut self.planner);
        within(self.threads.as_deref(), || {
            let (targets, scope) = (planner.plan(&inputs, Search::Thorough).targets, Scope::default());
            let mut descriptions = Vec::new();
            for cluster in policed_clusters(&targets, |_| true) {
                let own = targets.iter().filter(|planned| planned.target.cluster == cluster);
                let trees: Vec<_> = own.flat_map(|it| &it.target.rendering.objects).map(Value::to_tree).collect();
                let requests = trees.iter().filter_map(|tree| {
                    let (api_version, kind) = schema::type_meta(tree.root()).ok()?;
                    Some(Request::new(&scope, tree.root(), ApiResource::of(scope.version(), api_version, kind)))
                });
                descriptions.extend_from_slice(DeployedPolicies::among(&Vec::from_iter(requests)).descriptions());
            }
            descriptions
        })
    }
}
