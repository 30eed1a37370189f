//! The full validator as a library offers it.

use std::sync::Arc;

use super::arrival::{Arrival, Reading};
use super::object::Typed;
use super::outcome::Outcome;
use super::resolver::Surroundings;
use super::schemas::Own;
use super::{Rank, Unit, Validator, read_crds};
use crate::document::{FileName, Node};
use crate::finding::Finding;
use crate::gate::FeatureGates;
use crate::kind_name::KindName;
use crate::rules::RuleSet;
use crate::schema::{self, Input, Schema, SpecError, SwaggerSchema};
use crate::version::KubernetesVersion;

/// Sets up a [`Validator`].
#[must_use]
#[derive(Debug, Default)]
pub struct ValidatorBuilder(Validator);

impl Validator {
    /// Starts with the newest bundled Kubernetes version, its default APIs and no custom kinds.
    pub fn builder() -> ValidatorBuilder {
        ValidatorBuilder::default()
    }
}

impl ValidatorBuilder {
    /// The release whose verdict to give.
    pub fn kubernetes_version(mut self, version: KubernetesVersion) -> Self {
        self.0.versions = vec![version];
        self
    }

    /// Turns on an API that is off by default, such as `resource.k8s.io/v1beta1`.
    pub fn enable_api(mut self, api_version: impl Into<String>) -> Self {
        self.0.enabled_apis.push(api_version.into());
        self
    }

    /// Adds the CustomResourceDefinitions among the objects in `bytes`. Of two for one kind, the first wins.
    ///
    /// # Errors
    ///
    /// If the bytes cannot be parsed, or a CRD cannot be compiled.
    pub fn crds(mut self, bytes: &[u8]) -> Result<Self, SpecError> {
        for given in read_crds(bytes, &FileName::default())?.into_iter().flatten() {
            self.0.add_crd(given);
        }
        Ok(self)
    }

    /// Adds a spec, whose models win over the bundled ones. The validator takes the place of its delegate.
    pub fn spec(mut self, spec: SwaggerSchema) -> Self {
        self.0.resolver.add(Rank::Spec, Arc::new(spec));
        self
    }

    /// Has `schema` check the objects of `kind`, in place of any other schema for it. The later of two wins.
    pub fn schema(mut self, kind: KindName, schema: impl Schema + 'static) -> Self {
        self.0.resolver.add(Rank::Own, Arc::new(Own { kind, schema: Box::new(schema) }));
        self
    }

    /// Turns feature gates on or off, as on the API server's command line.
    pub fn feature_gates(mut self, gates: FeatureGates) -> Self {
        self.0.gates = self.0.gates.and(gates);
        self
    }

    /// The Pod Security level that the cluster enforces in a namespace without the label.
    pub fn pod_security(mut self, default: crate::PodSecurity) -> Self {
        self.0.pod_security = default;
        self
    }

    /// The rules of your own to apply, in place of any given before.
    pub fn rules(mut self, rules: RuleSet) -> Self {
        self.0.rules = rules;
        self
    }

    /// Passes over custom kinds that have no schema, which otherwise are errors.
    pub fn ignore_missing_schemas(mut self, ignore: bool) -> Self {
        self.0.ignores_missing_schemas = ignore;
        self
    }

    /// The validator, which any number of threads can share.
    pub fn build(self) -> Validator {
        self.0
    }
}

impl Schema for Validator {
    fn check(&self, input: &Input<'_>, findings: &mut Vec<Finding>) {
        let mut outcome = Outcome::default();
        for node in input.documents() {
            match node.parent() {
                None => self.check_document(Ok(node.tree().clone()), &Reading::default(), &mut outcome),
                Some(_) => findings.extend(self.check_delegated(node)),
            }
        }
        self.finish(&mut outcome, &[Unit::default()], None);
        let found = outcome.entries.into_iter().flat_map(|entry| entry.findings).map(|reported| reported.finding);
        findings.extend(found.filter(|finding| finding.acknowledgement.is_none()));
    }
}

impl Validator {
    /// Another schema has handed over one object of its document.
    fn check_delegated(&self, node: Node<'_>) -> Vec<Finding> {
        let (api_version, kind) = match schema::type_meta(node) {
            Ok(type_meta) => type_meta,
            Err(finding) => return vec![*finding],
        };
        let alone = Surroundings { crds: &Default::default(), site: &Default::default(), shelved: None };
        self.check_object(Typed { node, api_version, kind }, &Arrival::default(), Some(alone))
            .unwrap_or_default()
            .findings
    }
}
