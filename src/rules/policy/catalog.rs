//! The objects that make up a set of policies, and what comes of compiling them.

use super::matcher::Matcher;
use super::verdict::Policy;
use crate::document::Node;
use crate::finding::{Finding, Severity};
use crate::rules::read::{self, Read};
use crate::rules::{Description, RuleError, idle};
use crate::wording::quote;

/// A Kubernetes object among the rule files, or one that a cluster deploys.
#[derive(Clone, Copy)]
pub(super) struct Declaration<'a> {
    pub node: Node<'a>,
    pub api_version: &'a str,
    pub kind: &'a str,
}

/// What an object is to admission.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    AdmissionPolicy,
    Binding,
    ConstraintTemplate,
    Constraint,
    GatekeeperConfig,
    KyvernoPolicy,
    KyvernoValidatingPolicy,
    KyvernoException,
    Mutator,
    /// A policy that needs a registry or a cluster, whatever it says.
    Unsupported(&'static str),
    /// It refuses nothing: a test, a kustomization, or a policy that only generates or deletes objects.
    Idle,
    Other,
}

impl Role {
    pub fn of(api_version: &str, kind: &str) -> Self {
        match (api_version.split_once('/').map_or("", |(group, _)| group), kind) {
            ("admissionregistration.k8s.io", "ValidatingAdmissionPolicy") => Self::AdmissionPolicy,
            ("admissionregistration.k8s.io", "ValidatingAdmissionPolicyBinding") => Self::Binding,
            ("admissionregistration.k8s.io", "MutatingWebhookConfiguration" | "MutatingAdmissionPolicy")
            | ("policies.kyverno.io", "MutatingPolicy" | "NamespacedMutatingPolicy")
            | ("mutations.gatekeeper.sh", _) => Self::Mutator,
            ("templates.gatekeeper.sh", "ConstraintTemplate") => Self::ConstraintTemplate,
            ("constraints.gatekeeper.sh", _) => Self::Constraint,
            ("config.gatekeeper.sh", "Config") => Self::GatekeeperConfig,
            ("expansion.gatekeeper.sh", _) => Self::Unsupported("Gatekeeper's expansion of workloads"),
            ("kyverno.io", "ClusterPolicy" | "Policy") => Self::KyvernoPolicy,
            ("policies.kyverno.io", "ValidatingPolicy" | "NamespacedValidatingPolicy") => Self::KyvernoValidatingPolicy,
            ("policies.kyverno.io", "ImageValidatingPolicy" | "NamespacedImageValidatingPolicy") => {
                Self::Unsupported("the verification of images, which needs a registry")
            }
            ("kyverno.io" | "policies.kyverno.io", "PolicyException") => Self::KyvernoException,
            ("admissionregistration.k8s.io", "MutatingAdmissionPolicyBinding")
            | ("test.gatekeeper.sh" | "syncset.gatekeeper.sh" | "cli.kyverno.io" | "chainsaw.kyverno.io", _)
            | ("kustomize.config.k8s.io", _) => Self::Idle,
            _ => Self::Other,
        }
    }
}

impl<'a> Declaration<'a> {
    pub fn role(self) -> Role {
        Role::of(self.api_version, self.kind)
    }

    /// The node of `metadata.name`, or else the object.
    pub fn name(self) -> Node<'a> {
        self.node.find(&["metadata", "name"]).unwrap_or(self.node)
    }

    pub fn namespace(self) -> Option<&'a str> {
        self.node.find(&["metadata", "namespace"])?.as_str()
    }

    pub fn annotation(self, key: &str) -> Option<&'a str> {
        self.node.find(&["metadata", "annotations", key])?.as_str()
    }

    /// The `spec`, which has no key but these. `what` names the object, as in "a policy".
    pub fn spec(self, what: &str, keys: &[&str]) -> Read<Node<'a>> {
        read::required_text(read::required(self.node, what, "metadata")?, "`metadata`", "name")?;
        let spec = read::required(self.node, what, "spec")?;
        read::only_keys(spec, &format!("the `spec` of {what}"), keys).map(|()| spec)
    }
}

/// What may change an object before policies see it.
pub(super) struct Mutator {
    /// Such as "the webhook `inject.example.com`".
    pub name: String,
    pub matcher: Matcher,
}

/// Compiles declarations, and collects what comes of it.
#[derive(Default)]
pub(super) struct Catalog<'a> {
    pub declarations: Vec<Declaration<'a>>,
    /// Whether a cluster deploys them. Then nothing is an error: what cannot be run is left out.
    pub is_deployed: bool,
    pub policies: Vec<Policy>,
    pub mutators: Vec<Mutator>,
    pub descriptions: Vec<Description>,
    /// The `apiVersion` and `kind` of each `paramKind`.
    pub param_kinds: Vec<(&'a str, &'a str)>,
    /// The policies that are left out, each as a finding under its own id.
    pub left_out: Vec<Finding>,
    /// What is declared in vain.
    pub idle: Vec<Finding>,
}

impl<'a> Catalog<'a> {
    pub fn with_role(&self, role: Role) -> Vec<Declaration<'a>> {
        self.declarations.iter().copied().filter(|declaration| declaration.role() == role).collect()
    }

    /// Makes the policy known as a rule, which acknowledgements and reports can name.
    pub fn describe(&mut self, policy: Declaration<'_>, severity: Option<Severity>, text: Option<&str>) {
        let (id, text) = (policy.name().text().to_owned(), text.map(|text| text.trim().to_owned()));
        self.descriptions.push(Description { id, severity: severity.unwrap_or(Severity::Warning), text });
    }

    /// Takes what came of reading a part of `policy`. `None` if that part is left out.
    pub fn accept<T>(&mut self, policy: Declaration<'_>, outcome: Read<T>) -> Read<Option<T>> {
        match outcome {
            Err(error) if self.is_deployed || error.is_unsupported() => {
                let id = policy.name().text();
                if self.descriptions.iter().all(|known| known.id != id) {
                    self.describe(policy, Some(Severity::Error), None);
                }
                self.left_out.push(error.leaving_out(id));
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    pub fn warn(&mut self, node: Node<'_>, message: String, help: &str) {
        self.idle.push(Finding { severity: Severity::Warning, ..idle(message).at(node).with_help(help) });
    }

    /// Fails if two of `declarations` have one name. A cluster keeps the one that is applied last, which we cannot tell.
    pub fn distinct(&self, declarations: &mut Vec<Declaration<'a>>, what: &str) -> Read<()> {
        let mut seen = foldhash::HashSet::default();
        let (first, repeats): (Vec<_>, Vec<_>) =
            declarations.iter().partition(|it| seen.insert((it.kind, it.namespace(), it.name().text())));
        *declarations = first;
        repeats.first().filter(|_| !self.is_deployed).map_or(Ok(()), |repeat| {
            Err(RuleError::at(repeat.node, format!("there is already {what} named {}", quote(repeat.name().text()))))
        })
    }
}
