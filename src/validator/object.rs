//! Checking one Kubernetes object: on each version, as a create or an update, and against the user's rules.

use std::cell::Cell;
use std::sync::Arc;

use foldhash::HashMap;

use super::Validator;
use super::arrival::{Arrival, Role};
use super::entry::Skip;
use super::resolver::{Lookup, NoVerdict, Surroundings};
use crate::cursor::Scope;
use crate::document::Node;
use crate::finding::Finding;
use crate::gate::Features;
use crate::rules::Deferred;
use crate::schema::Extent;
use crate::schema::availability::MISSING_SCHEMA;
use crate::stored::Request;
use crate::version::KubernetesVersion;
use crate::{admission, update};

/// An object whose `apiVersion` and `kind` are known.
#[derive(Clone, Copy)]
pub(super) struct Typed<'a> {
    pub node: Node<'a>,
    pub api_version: &'a str,
    pub kind: &'a str,
}

#[derive(Clone, Default)]
pub(super) struct Judgement {
    pub findings: Vec<Finding>,
    pub skip: Option<Skip>,
    /// Why its schema could not be had.
    pub failure: Option<String>,
    /// What rules across objects need of it.
    pub deferred: Option<Arc<Deferred>>,
    pub admission: Option<Arc<admission::Facts>>,
}

impl Validator {
    /// `None` if there are no `surroundings` yet, and a CRD later in the input may define the object's kind.
    pub(super) fn check_object(
        &self,
        object: Typed<'_>,
        arrival: &Arrival,
        surroundings: Option<Surroundings<'_>>,
    ) -> Option<Judgement> {
        let extent = if arrival.role == Role::Fragment { Extent::Fragment } else { Extent::Whole };
        let lookup = Lookup { validator: self, extent, surroundings };
        let (mut judgement, mut merger) = (Judgement::default(), Merger::default());
        let mut scope = Scope::default();
        for &version in &self.versions {
            scope = Scope::with_features(Features { version, gates: self.gates });
            match apply(&request(lookup, &scope, object, arrival), arrival, lookup) {
                Ok(()) => {}
                Err(NoVerdict::Waiting) => return None,
                Err(NoVerdict::NoSchema) => judgement.skip = Some(Skip::NoSchema),
                Err(NoVerdict::Failed(failure)) => {
                    (judgement.skip, judgement.failure) = (Some(Skip::NoSchema), Some(failure))
                }
            }
            let findings = scope.take_findings();
            // Whatever reaches a cluster has a name, so in a folder this is some tool's settings.
            if arrival.role == Role::Mixed
                && findings.iter().any(|finding| finding.rule == MISSING_SCHEMA.id)
                && object.node.get("metadata").is_none()
            {
                return Some(Judgement { skip: Some(Skip::NoManifest), ..Judgement::default() });
            }
            merger.add(findings, version);
        }
        judgement.admission = arrival.admission_facts(object, &scope);
        judgement.findings = merger.finish(self.versions.len());
        if extent == Extent::Whole && !self.rules.is_empty() {
            let is_replaced = arrival.method.is_replaced || update::is_replaced(object.node);
            let arrival = Arrival { old: arrival.old.clone().filter(|_| !is_replaced), ..arrival.clone() };
            // The scope knows the values that are already reported, which the rules then skip.
            judgement.deferred = self.rules.admit(&request(lookup, &scope, object, &arrival)).map(Arc::new);
            judgement.findings.extend(scope.take_findings());
        }
        if arrival.role == Role::Unfinished {
            judgement.findings.retain(|finding| finding.path.is_present_in(object.node.tree().root()));
        }
        Some(judgement)
    }
}

impl Arrival {
    /// `scope` knows the values that are already reported, and nothing more is said of those.
    pub(super) fn admission_facts(&self, object: Typed<'_>, scope: &Scope) -> Option<Arc<admission::Facts>> {
        let whole = matches!(self.role, Role::Manifest | Role::Mixed).then(|| scope.cursor(object.node))?;
        admission::visit(whole, (object.api_version, object.kind), self.namespace.as_deref())
    }
}

pub(super) fn request<'a>(
    lookup: Lookup<'a>,
    scope: &'a Scope,
    object: Typed<'a>,
    arrival: &'a Arrival,
) -> Request<'a> {
    let mut request = lookup.request(scope, object.node, (object.api_version, object.kind));
    if let Some(namespace) = &arrival.namespace {
        request = request.in_namespace(namespace);
    }
    if let Some(old) = &arrival.old {
        request = request.with_old(old.node());
    }
    request
}

fn apply(request: &Request<'_>, arrival: &Arrival, lookup: Lookup<'_>) -> Result<(), NoVerdict> {
    if lookup.extent == Extent::Fragment {
        return lookup.check(request);
    }
    let obstacle = Cell::new(None);
    update::check(request.scope, request, arrival.method, &|_, request| {
        if let Err(met) = lookup.check(request) {
            obstacle.set(Some(met));
        }
    });
    obstacle.into_inner().map_or(Ok(()), Err)
}

/// Joins the findings that several versions share.
#[derive(Default)]
pub(super) struct Merger(Vec<Finding>);

impl Merger {
    pub fn add(&mut self, findings: Vec<Finding>, version: KubernetesVersion) {
        if findings.is_empty() {
            return;
        }
        let key = |finding: &Finding| (finding.rule.clone(), finding.path.clone(), finding.message.clone());
        let earlier: HashMap<_, _> = self.0.iter().enumerate().map(|(place, finding)| (key(finding), place)).collect();
        self.0.reserve_exact(findings.len());
        for finding in findings {
            match (!earlier.is_empty()).then(|| earlier.get(&key(&finding))).flatten() {
                Some(&place) => self.0[place].versions.push(version),
                None => self.0.push(Finding { versions: vec![version], ..finding }),
            }
        }
    }

    pub fn finish(mut self, versions: usize) -> Vec<Finding> {
        for finding in &mut self.0 {
            finding.versions.dedup();
            if finding.versions.len() == versions {
                finding.versions = Vec::new();
            }
        }
        self.0
    }
}
