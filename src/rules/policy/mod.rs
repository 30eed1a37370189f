//! ValidatingAdmissionPolicies, evaluated as the server would on create.

mod constraints;
mod decoded;
mod defaults;
mod evaluate;
mod namespace;
mod read;
mod request;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use foldhash::HashMap;

use super::expression::focus;
use super::read::Read;
use super::{Description, Identity, RuleError, RuleWarning};
use crate::cursor::Scope;
use crate::document::{Node, Position, Tree};
use crate::finding::{Finding, Place, Severity};
use crate::schema;
use crate::wording::{self, quote};
use constraints::Fit;
use evaluate::{Admission, Verdict};
use namespace::Namespace;
use read::{Binding, Policy};
use request::Target;

#[derive(Default)]
pub(super) struct Policies {
    policies: Vec<Policy>,
    bindings: Vec<Binding>,
    /// The index of each policy with that of each of its bindings.
    bound: Vec<(usize, usize)>,
    /// The other objects of the rule files, by `apiVersion` and `kind`: params and Namespaces.
    stored: HashMap<(Box<str>, Box<str>), Vec<Stored>>,
    namespaces: HashMap<String, Tree>,
}

struct Stored {
    target: Target,
    tree: Tree,
    names_namespace: bool,
    source: (Arc<str>, Position),
}

/// An object that has to wait for the end of the input: a Namespace, or one whose verdict depends on its Namespace.
#[derive(Debug)]
pub(super) struct Waiting {
    target: Target,
    tree: Tree,
    /// Each policy and binding to try again, with the place of each validation and lastly that of the object.
    retries: Vec<((usize, usize), Vec<Place>)>,
}

impl Policies {
    /// Adds the Kubernetes objects of one document of a rule file.
    pub fn add(&mut self, root: Node<'_>, origin: &Arc<str>) -> Read<()> {
        for schema::Object { node, type_meta } in schema::objects(root) {
            let (api_version, kind) = type_meta.map_err(RuleError::from_finding)?;
            match (api_version.starts_with("admissionregistration.k8s.io/"), kind) {
                (true, "ValidatingAdmissionPolicy") => self.add_policy(node, Policy::read(node, origin)?)?,
                (true, "ValidatingAdmissionPolicyBinding") => self.add_binding(Binding::read(node, origin)?),
                _ => self.store(node, Identity::of(node, api_version, kind), origin),
            }
        }
        Ok(())
    }

    fn add_policy(&mut self, node: Node<'_>, policy: Policy) -> Read<()> {
        let name = &policy.description.id;
        if self.policies.iter().any(|other| other.description.id == *name) {
            return Err(RuleError::at(node, format!("there is already a policy named {}", quote(name))));
        }
        let bindings = self.bindings.iter().enumerate().filter(|(_, binding)| *binding.policy == **name);
        self.bound.extend(bindings.map(|(binding, _)| (self.policies.len(), binding)));
        self.policies.push(policy);
        Ok(())
    }

    fn add_binding(&mut self, binding: Binding) {
        let policy = self.policies.iter().position(|policy| *policy.description.id == *binding.policy);
        self.bound.extend(policy.map(|policy| (policy, self.bindings.len())));
        self.bindings.push(binding);
    }

    fn store(&mut self, node: Node<'_>, identity: Identity<'_>, origin: &Arc<str>) {
        let scope = Scope::default();
        let (target, root) = Target::of(identity, scope.version());
        let decode = || decoded::decode(&scope, node, &target, root);
        if let Some(name) = target.name.clone().filter(|_| target.is("Namespace")) {
            self.namespaces.insert(name, decode());
        }
        let (tree, source) = (decode(), (Arc::clone(origin), node.position()));
        let stored = Stored { target, tree, names_namespace: identity.namespace.is_some(), source };
        self.stored.entry((identity.api_version.into(), identity.kind.into())).or_default().push(stored);
    }

    pub fn descriptions(&self) -> impl Iterator<Item = &Description> {
        self.policies.iter().map(|policy| &policy.description)
    }

    /// What the rule files hold in vain.
    pub fn warnings(&self) -> Vec<RuleWarning> {
        let warning = |(file, position): &(Arc<str>, Position), message, help| RuleWarning {
            file: Arc::clone(file),
            position: *position,
            message,
            help,
        };
        let names = || self.descriptions().map(|policy| &*policy.id);
        let mut warnings = Vec::new();
        for Policy { description: Description { id, .. }, source, .. } in &self.policies {
            if !self.bindings.iter().any(|binding| *binding.policy == **id) {
                let help = "add a ValidatingAdmissionPolicyBinding to the rule files".to_owned();
                warnings.push(warning(
                    source,
                    format!("policy {} has no binding, so it checks nothing", quote(id)),
                    Some(help),
                ));
            }
        }
        for Binding { policy, source, .. } in
            self.bindings.iter().filter(|binding| names().all(|name| *name != *binding.policy))
        {
            let message = format!("the rule files have no policy named {}", quote(policy));
            warnings.push(warning(source, message, wording::did_you_mean(policy, names())));
        }
        for (kind, objects) in &self.stored {
            let is_used = matches!(&*kind.1, "Namespace" | "CustomResourceDefinition")
                || self.policies.iter().any(|policy| policy.param_kind.as_ref() == Some(kind));
            let message = || format!("no policy has {} as its `paramKind`, so this object is not used", quote(&kind.1));
            warnings.extend(objects.first().filter(|_| !is_used).map(|first| warning(&first.source, message(), None)));
        }
        warnings.sort_by(|one, other| (&one.file, one.position).cmp(&(&other.file, other.position)));
        warnings
    }

    /// Reports the verdicts that need nothing more, and keeps the object if some do.
    pub fn admit(&self, scope: &Scope, object: Node<'_>, identity: Identity<'_>) -> Option<Box<Waiting>> {
        if self.bound.is_empty() {
            return None;
        }
        let (target, root) = Target::of(identity, scope.version());
        let fits = |&(policy, binding): &(usize, usize)| {
            [&self.policies[policy].constraints, &self.bindings[binding].constraints]
                .iter()
                .all(|it| it.fit(&target) != Fit::No)
        };
        let pairs: Vec<_> = self.bound.iter().copied().filter(|pair| !target.is_exempt() && fits(pair)).collect();
        if pairs.is_empty() && !target.is("Namespace") {
            return None;
        }
        let tree = decoded::decode(scope, object, &target, root);
        let namespace = self.namespace(&target, &HashMap::default());
        let mut retries = Vec::new();
        for pair in pairs {
            let policy = &self.policies[pair.0];
            let (verdicts, is_selected) = self.admission(pair, &target, &tree, namespace).evaluate();
            let place = |validation: Option<usize>| {
                let validation = validation.and_then(|index| policy.validations.get(index));
                Place::of(validation.map_or(object, |validation| focus(&validation.expanded, object)))
            };
            let may_change = matches!(namespace, Namespace::Initial(_) | Namespace::Named(_))
                && (policy.reads_namespace() || !verdicts.is_empty() && self.selects_namespaces(pair));
            if may_change {
                retries.push((pair, (0..policy.validations.len()).map(Some).chain([None]).map(place).collect()));
            } else {
                settle(verdicts, is_selected, &target)
                    .for_each(|(at, finding)| scope.push(finding.at_place(&place(at))));
            }
        }
        (!retries.is_empty() || target.is("Namespace")).then(|| Box::new(Waiting { target, tree, retries }))
    }

    /// The verdicts that waited for the Namespaces of the input.
    pub fn resolve<'a>(&self, objects: impl Iterator<Item = (usize, &'a Waiting)> + Clone) -> Vec<(usize, Finding)> {
        let namespaces = objects.clone().map(|(_, object)| object).filter(|object| object.target.is("Namespace"));
        let namespaces = namespaces.filter_map(|object| Some((object.target.name.as_deref()?, &object.tree))).collect();
        let mut findings = Vec::new();
        for (number, Waiting { target, tree, retries }) in objects {
            for (pair, places) in retries {
                let (verdicts, is_selected) =
                    self.admission(*pair, target, tree, self.namespace(target, &namespaces)).evaluate();
                for (validation, finding) in settle(verdicts, is_selected, target) {
                    let place = validation.map_or(places.last(), |index| places.get(index));
                    findings.extend(place.map(|place| (number, finding.at_place(place))));
                }
            }
        }
        findings
    }

    fn selects_namespaces(&self, (policy, binding): (usize, usize)) -> bool {
        [&self.policies[policy].constraints, &self.bindings[binding].constraints]
            .iter()
            .any(|it| !it.namespaces.is_empty())
    }

    fn namespace<'a>(&'a self, target: &'a Target, in_input: &HashMap<&str, &'a Tree>) -> Namespace<'a> {
        let Some(name) = target.namespace.as_deref() else { return Namespace::None };
        let given = self.namespaces.get(name).or(in_input.get(name).copied());
        given.map_or(Namespace::not_given(name), |tree| Namespace::Given(tree.root()))
    }

    fn admission<'a>(
        &'a self,
        pair: (usize, usize),
        target: &'a Target,
        tree: &'a Tree,
        namespace: Namespace<'a>,
    ) -> Admission<'a> {
        let (policy, binding) = (&self.policies[pair.0], &self.bindings[pair.1]);
        let params = policy.param_kind.as_ref().and_then(|kind| self.stored.get(kind)).map_or(&[][..], Vec::as_slice);
        Admission { policy, binding, params, target, object: tree.root(), namespace }
    }
}

/// The verdicts that stand. Where the namespace may or may not be selected, they depend on the cluster.
fn settle(verdicts: Vec<Verdict>, is_selected: Option<bool>, target: &Target) -> impl Iterator<Item = Verdict> {
    verdicts.into_iter().filter(move |_| is_selected != Some(false)).map(move |(validation, mut finding)| {
        if is_selected.is_none() {
            let namespace = quote(target.namespace.as_deref().unwrap_or_default());
            finding.severity = Severity::Warning;
            finding.help = Some(format!(
                "this depends on the labels of the Namespace {namespace}: add it to the input or to the rule files"
            ));
        }
        (validation, finding)
    })
}
