//! The policies that a cluster's own targets deploy, which apply to that cluster with no flag.

use super::catalog::{Catalog, Declaration, Role};
use super::cluster::Cluster;
use super::review::{Attributes, Review, StoredObject};
use super::verdict::Policy;
use super::{Policies, compile, undecodable_values};
use crate::finding::Finding;
use crate::rules::Description;
use crate::stored::Request;

pub(crate) struct DeployedPolicies(Policies);

impl DeployedPolicies {
    /// Whether objects of this kind can refuse others. A cluster without any needs no more work.
    pub fn is_policy(api_version: &str, kind: &str) -> bool {
        use Role::{Binding, Constraint, KyvernoPolicy, KyvernoValidatingPolicy, Unsupported};
        matches!(
            Role::of(api_version, kind),
            Binding | Constraint | KyvernoPolicy | KyvernoValidatingPolicy | Unsupported(_)
        )
    }

    /// `objects` are all that the cluster's targets deploy.
    pub fn among(objects: &[Request<'_>]) -> Self {
        let declarations = objects.iter().map(|request| Declaration {
            node: request.written(),
            api_version: request.resource.api_version,
            kind: request.resource.kind,
        });
        let declarations = declarations.filter(|declaration| declaration.role() != Role::Other).collect();
        let mut catalog = Catalog { declarations, is_deployed: true, ..Catalog::default() };
        // A deployed catalog leaves out what it cannot read, and so does not fail.
        _ = compile(&mut catalog);
        let reads_inventory = catalog.policies.iter().any(Policy::reads_inventory);
        let is_read = |request: &&Request<'_>| {
            let kind = (request.resource.api_version, request.resource.kind);
            reads_inventory || kind == ("v1", "Namespace") || catalog.param_kinds.contains(&kind)
        };
        let given = objects.iter().filter(is_read).map(StoredObject::of).collect();
        Self(Policies::new(catalog, given))
    }

    /// The findings about `objects`, each with the index of its object.
    pub fn judge(&self, objects: &[Request<'_>]) -> Vec<(usize, Finding)> {
        let cluster = Cluster::new(&self.0.given, Vec::new());
        let mut findings = Vec::new();
        for (index, request) in objects.iter().enumerate() {
            let attributes = &Attributes::of(request);
            for (_, policy) in self.0.candidates(attributes) {
                let judge = |seen: &Request<'_>| {
                    self.0
                        .judge(policy, Review { attributes, object: seen.stored(), old: seen.old(), cluster: &cluster })
                };
                // Few objects are refused, so only for those is it worth finding the values that are faults already.
                if !judge(request).is_empty() {
                    let found = judge(&request.within(&undecodable_values(request)));
                    findings.extend(found.into_iter().map(|finding| (index, finding)));
                }
            }
        }
        findings
    }

    pub fn descriptions(&self) -> &[Description] {
        &self.0.descriptions
    }

    /// The policies that cannot be run. Each finding has the policy's name for its rule, and says why.
    pub fn left_out(&self) -> &[Finding] {
        &self.0.left_out
    }
}
