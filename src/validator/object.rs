//! Checking one Kubernetes object: on each version, in its role, and against the user's rules.

use foldhash::{HashMap, HashSet};

use super::Validator;
use super::entry::{Reported, Skip};
use super::schemas::{Check, Stage, Typed, Unchecked};
use crate::cursor::Scope;
use crate::finding::Finding;
use crate::load::files::Role;
use crate::rules::{CustomKind, Deferred, Identity};
use crate::schema::Extent;
use crate::schema::availability::MISSING_SCHEMA;
use crate::version::KubernetesVersion;

#[derive(Default)]
pub(super) struct Judgement {
    pub found: Vec<Reported>,
    pub skip: Option<Skip>,
    /// Why its schema could not be had.
    pub failure: Option<String>,
    /// What rules across objects need of it.
    pub deferred: Option<Deferred>,
}

impl Validator {
    /// `None` while a CRD later in the input may define the object's kind.
    pub(super) fn check_object(&self, object: Typed<'_>, role: &Role, stage: Stage<'_>) -> Option<Judgement> {
        let extent = if matches!(role, Role::Patch) { Extent::Fragment } else { Extent::Whole };
        let mut judgement = Judgement::default();
        let mut merger = Merger::default();
        let mut scope = Scope::default();
        for &version in &self.versions {
            scope = Scope::new(version);
            let check = Check { validator: self, extent, stage };
            match check.run(object, &scope) {
                Ok(()) => {}
                Err(Unchecked::Waiting) => return None,
                Err(Unchecked::NoSchema) => judgement.skip = Some(Skip::NoSchema),
                Err(Unchecked::Failed(failure)) => {
                    (judgement.skip, judgement.failure) = (Some(Skip::NoSchema), Some(failure))
                }
            }
            let mut findings = scope.take_findings();
            // Whatever reaches a cluster has a name, so in a folder this is some tool's settings.
            if matches!(role, Role::Mixed)
                && findings.iter().any(|finding| finding.rule == MISSING_SCHEMA.id)
                && object.node.get("metadata").is_none()
            {
                return Some(Judgement { skip: Some(Skip::NoManifest), ..Judgement::default() });
            }
            excuse_what_kustomize_sets(&mut findings, object, role, check, version);
            merger.add(findings, version);
        }
        judgement.found = merger.finish(self.versions.len());
        if extent == Extent::Whole && !self.rules.is_empty() {
            self.apply_rules(object, role, &scope, stage, &mut judgement);
        }
        Some(judgement)
    }

    /// `scope` knows the values that are already reported, which the rules then skip.
    fn apply_rules(&self, object: Typed<'_>, role: &Role, scope: &Scope, stage: Stage<'_>, judgement: &mut Judgement) {
        let completed = role.completed(object.node);
        let fresh = Scope::new(scope.version());
        let (node, scope) = completed.as_ref().map_or((object.node, scope), |tree| (tree.root(), &fresh));
        let defined =
            Check { validator: self, extent: Extent::Whole, stage }.custom_kind(object.api_version, object.kind);
        let custom = defined.and_then(|kind| {
            Some(CustomKind { plural: kind.plural()?, namespaced: kind.is_namespaced(), root: kind.root()? })
        });
        let identity = Identity { custom, ..Identity::of(node, object.api_version, object.kind) };
        judgement.deferred = self.rules.visit(scope, node, identity);
        let mut findings = scope.take_findings();
        if completed.is_some() {
            findings.iter_mut().for_each(|finding| finding.path = object.node.path().join(&finding.path));
        }
        judgement.found.extend(findings.into_iter().map(Reported::from));
    }
}

/// Keeps the findings that remain once the fields that a kustomization sets are unknown.
fn excuse_what_kustomize_sets(
    findings: &mut Vec<Finding>,
    object: Typed<'_>,
    role: &Role,
    check: Check<'_>,
    version: KubernetesVersion,
) {
    let Some(completed) = findings.first().and_then(|_| role.completed(object.node)) else { return };
    let scope = Scope::new(version);
    if check.run(Typed { node: completed.root(), ..object }, &scope).is_ok() {
        let remaining = scope.into_findings();
        let remaining: HashSet<_> = remaining.iter().map(|finding| (finding.rule(), finding.position())).collect();
        findings.retain(|finding| remaining.contains(&(finding.rule(), finding.position())));
    }
}

/// Joins the findings that several versions share.
#[derive(Default)]
struct Merger(Vec<Reported>);

impl Merger {
    fn add(&mut self, findings: Vec<Finding>, version: KubernetesVersion) {
        if findings.is_empty() {
            return;
        }
        let key = |finding: &Finding| (finding.rule.clone(), finding.path.clone(), finding.message.clone());
        let earlier: HashMap<_, _> =
            self.0.iter().enumerate().map(|(place, reported)| (key(&reported.finding), place)).collect();
        self.0.reserve_exact(findings.len());
        for finding in findings {
            match (!earlier.is_empty()).then(|| earlier.get(&key(&finding))).flatten() {
                Some(&place) => self.0[place].versions.push(version),
                None => self.0.push(Reported { versions: vec![version], ..finding.into() }),
            }
        }
    }

    fn finish(mut self, versions: usize) -> Vec<Reported> {
        for reported in &mut self.0 {
            reported.versions.dedup();
            if reported.versions.len() == versions {
                reported.versions = Vec::new();
            }
        }
        self.0
    }
}
