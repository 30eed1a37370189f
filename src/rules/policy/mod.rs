//! Admission policies: Kubernetes' own, Gatekeeper's and Kyverno's, each read into one form and run as a cluster would.

mod admission_policy;
mod catalog;
mod cluster;
mod deployed;
mod expressions;
mod gatekeeper;
mod kyverno;
mod matcher;
mod mutation;
mod params;
mod resource_rule;
mod review;
#[cfg(test)]
mod tests;
mod verdict;

use std::sync::Arc;

pub(crate) use deployed::DeployedPolicies;

use super::read::Read;
use super::{Description, RuleError, idle};
use crate::cursor::Scope;
use crate::document::Tree;
use crate::finding::{Finding, Severity};
use crate::model::bundled;
use crate::schema;
use crate::stored::{ApiResource, Request, Structure};
use crate::wording::{self, quote};
use catalog::{Catalog, Declaration, Mutator, Role};
use cluster::Cluster;
use review::{Attributes, Review, StoredObject};
use verdict::Policy;

#[derive(Default)]
pub(super) struct Policies {
    policies: Vec<Policy>,
    mutators: Vec<Mutator>,
    /// The objects that came with the policies, sorted by kind: params, Namespaces and Gatekeeper's inventory.
    given: Vec<StoredObject>,
    is_deployed: bool,
    reads_namespaces: bool,
    reads_inventory: bool,
    pub descriptions: Vec<Description>,
    /// The policies that cannot be run, each as a finding under its own id.
    pub left_out: Vec<Finding>,
    /// What is declared in vain.
    pub idle: Vec<Finding>,
}

/// An object that is kept to the end of the input: for other objects' sake, or because its verdict needs them.
#[derive(Debug)]
pub(super) struct Waiting {
    object: StoredObject,
    /// The policies that have yet to judge it.
    policies: Vec<usize>,
}

impl Policies {
    /// The policies in these documents of rule files, which hold Kubernetes objects.
    pub fn read(documents: &[Arc<Tree>]) -> Read<Self> {
        let objects = documents.iter().flat_map(|tree| schema::objects(tree.root()));
        let declarations = objects.map(|schema::Object { node, type_meta }| {
            type_meta
                .map(|(api_version, kind)| Declaration { node, api_version, kind })
                .map_err(RuleError::from_finding)
        });
        let mut catalog = Catalog { declarations: declarations.collect::<Read<_>>()?, ..Catalog::default() };
        compile(&mut catalog)?;
        let (others, scope) = (catalog.with_role(Role::Other), Scope::default());
        let reads_inventory = catalog.policies.iter().any(Policy::reads_inventory);
        let mut seen = foldhash::HashSet::default();
        for other in others.iter().filter(|other| !reads_inventory && seen.insert((other.api_version, other.kind))) {
            catalog.idle.extend(unused(*other, &catalog.param_kinds, &scope));
        }
        let store = |Declaration { node, api_version, kind }| {
            StoredObject::of(&Request::new(&scope, node, ApiResource::of(scope.version(), api_version, kind)))
        };
        Ok(Self::new(catalog, others.into_iter().map(store).collect()))
    }

    fn new(catalog: Catalog<'_>, mut given: Vec<StoredObject>) -> Self {
        let Catalog { policies, mutators, is_deployed, descriptions, left_out, idle, .. } = catalog;
        given.sort_by(|one, other| one.attributes.kind.cmp(&other.attributes.kind));
        let reads_namespaces = policies.iter().any(Policy::reads_namespace);
        let reads_inventory = policies.iter().any(Policy::reads_inventory);
        Self { policies, mutators, given, is_deployed, reads_namespaces, reads_inventory, descriptions, left_out, idle }
    }

    /// Reports the verdicts that need nothing more, and keeps the object if some do.
    pub fn admit(&self, request: &Request<'_>) -> Option<Box<Waiting>> {
        if self.policies.is_empty() {
            return None;
        }
        let (attributes, cluster) = (Attributes::of(request), Cluster::so_far(&self.given));
        let decodable = request.scope.has_doubts().then(|| undecodable_values(request));
        let anew = decodable.as_ref().map(|scope| request.within(scope));
        let seen = anew.as_ref().unwrap_or(request);
        let lacks_namespace = attributes.namespace.as_deref().is_some_and(|name| cluster.namespace(name).is_none());
        let mut waiting = Vec::new();
        for (index, policy) in self.candidates(&attributes) {
            if policy.reads_inventory() {
                waiting.push(index);
                continue;
            }
            let review = Review { attributes: &attributes, object: seen.stored(), old: seen.old(), cluster: &cluster };
            let findings = self.judge(policy, review);
            // What passes with unknown labels passes with any.
            if lacks_namespace && !findings.is_empty() && policy.reads_namespace() {
                waiting.push(index);
            } else {
                findings.into_iter().for_each(|finding| request.report(finding));
            }
        }
        let is_wanted = self.reads_inventory || (self.reads_namespaces && attributes.is("Namespace"));
        (is_wanted || !waiting.is_empty())
            .then(|| Box::new(Waiting { object: StoredObject::of(seen), policies: waiting }))
    }

    /// The verdicts that waited for the rest of the input.
    pub fn resolve<'a>(&'a self, objects: impl Iterator<Item = (usize, &'a Waiting)> + Clone) -> Vec<(usize, Finding)> {
        let cluster = Cluster::new(&self.given, objects.clone().map(|(_, waiting)| &waiting.object).collect());
        let mut findings = Vec::new();
        for (number, Waiting { object, policies }) in objects {
            let policies = policies.iter().filter_map(|&index| self.policies.get(index));
            for finding in policies.flat_map(|policy| self.judge(policy, object.review(&cluster))) {
                findings.push((number, Finding { path: object.path.clone().join(&finding.path), ..finding }));
            }
        }
        findings
    }

    fn candidates<'a>(&'a self, attributes: &'a Attributes) -> impl Iterator<Item = (usize, &'a Policy)> {
        self.policies.iter().enumerate().filter(|(_, policy)| policy.matcher.may_match(attributes))
    }

    fn judge(&self, policy: &Policy, review: Review<'_>) -> Vec<Finding> {
        let mut findings = policy.judge(review, !self.is_deployed);
        let mutators = self.mutators.iter().filter(|_| findings.iter().any(Finding::fails));
        if let Some(mutator) = mutators.into_iter().find(|mutator| mutator.matcher.decide(review) != Ok(false)) {
            for finding in findings.iter_mut().filter(|finding| finding.fails()) {
                finding.severity = Severity::Warning;
                finding.help = Some(format!("{} may change the object before the policy sees it", mutator.name));
            }
        }
        findings
    }
}

/// A scope that marks only what does not fit the kind's model. A policy still judges a value that the server refuses
/// for another reason, since mending that may not satisfy the policy.
fn undecodable_values(request: &Request<'_>) -> Scope {
    let scope = request.scope.fresh();
    let root = match request.resource.structure {
        Structure::BuiltIn(root) => Some(root),
        Structure::Custom(schema) => Some(schema.root()),
        Structure::Undefined => None,
    };
    if let Some(root) = root {
        schema::walk(&scope, request.written(), root.model(), root.id(), schema::Extent::Whole);
    }
    scope
}

fn compile(catalog: &mut Catalog<'_>) -> Read<()> {
    admission_policy::compile(catalog)?;
    gatekeeper::compile(catalog)?;
    kyverno::compile(catalog)?;
    mutation::compile(catalog);
    for declaration in catalog.declarations.clone() {
        if let Role::Unsupported(what) = declaration.role() {
            catalog.accept::<()>(declaration, Err(RuleError::unsupported(declaration.name(), what)))?;
        }
    }
    Ok(())
}

/// The finding about an object that no policy reads. One of an unknown kind may be a policy that we do not know.
fn unused(object: Declaration<'_>, param_kinds: &[(&str, &str)], scope: &Scope) -> Option<Finding> {
    const POLICY_KINDS: [&str; 7] = [
        "ValidatingAdmissionPolicy",
        "ValidatingAdmissionPolicyBinding",
        "ConstraintTemplate",
        "ClusterPolicy",
        "Policy",
        "ValidatingPolicy",
        "PolicyException",
    ];
    let Declaration { node, api_version, kind } = object;
    if matches!(kind, "Namespace" | "CustomResourceDefinition") || param_kinds.contains(&(api_version, kind)) {
        return None;
    }
    if bundled::resource(scope.version(), api_version, kind).is_some() {
        let message = format!("no policy has {} as its `paramKind`, so this object is not used", quote(kind));
        return Some(Finding { severity: Severity::Warning, ..idle(message).at(node) });
    }
    let message =
        format!("{} of {} is neither a policy that can be run nor the params of one", quote(kind), quote(api_version));
    let help = wording::did_you_mean(kind, POLICY_KINDS);
    Some(idle(message).at(node).with_help(help.unwrap_or_else(|| "move it out of the rule files".to_owned())))
}
