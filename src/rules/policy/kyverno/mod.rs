//! Kyverno's policies in CEL, and those that ask for a Pod Security Standard.

mod autogen;
mod cluster_policy;
mod matching;
mod pod_security;
mod precondition;
mod validating_policy;

pub(super) use autogen::controllers_of_spec;
pub(super) use pod_security::PodSecurity;
pub(super) use precondition::Precondition;

use super::catalog::{Catalog, Declaration, Role};
use super::expressions::{Expressions, Syntax};
use super::matcher::{Attribute, Matcher};
use crate::document::Node;
use crate::rules::RuleError;
use crate::rules::read::Read;

/// What Kyverno adds to CEL, with what each needs that we lack.
const LIBRARIES: [(&str, &str); 7] = [
    ("resource.", "a cluster"),
    ("globalContext.", "a cluster"),
    ("http.", "the network"),
    ("image.GetMetadata(", "a registry"),
    ("parseServiceAccount(", "the user who sends the request"),
    ("time.now(", "the time of the request"),
    ("exceptions.", "the values of exceptions"),
];

pub(super) fn compile(catalog: &mut Catalog<'_>) -> Read<()> {
    let exceptions = catalog.with_role(Role::KyvernoException);
    for role in [Role::KyvernoPolicy, Role::KyvernoValidatingPolicy] {
        let mut policies = catalog.with_role(role);
        catalog.distinct(&mut policies, "a policy")?;
        for policy in policies {
            let first = catalog.policies.len();
            let outcome = match role {
                Role::KyvernoPolicy => cluster_policy::compile(catalog, policy, &exceptions),
                _ => validating_policy::read(policy, &exceptions).map(|read| catalog.policies.extend(read)),
            };
            catalog.accept(policy, outcome)?;
            let reach = reach(policy, catalog.is_deployed);
            for rule in catalog.policies.iter_mut().skip(first) {
                rule.matcher = Matcher::All(vec![std::mem::replace(&mut rule.matcher, Matcher::ALWAYS), reach.clone()]);
            }
            if let Some(severity) = catalog.policies.get(first).map(|rule| rule.severity) {
                catalog.describe(policy, severity, policy.annotation("policies.kyverno.io/description"));
            }
        }
    }
    Ok(())
}

/// A namespaced policy sees its own namespace. As it is usually installed, Kyverno is not asked about those of the system.
fn reach(policy: Declaration<'_>, is_deployed: bool) -> Matcher {
    let system = Matcher::attribute(Attribute::Namespace, ["kube-system", "kube-public", "kube-node-lease", "kyverno"]);
    let is_namespaced = policy.kind == "Policy" || policy.kind.starts_with("Namespaced");
    let own =
        is_namespaced.then(|| [Matcher::Namespaced, Matcher::attribute(Attribute::Namespace, policy.namespace())]);
    Matcher::All(own.into_iter().flatten().chain(is_deployed.then(|| system.negated())).collect())
}

/// Like [`Expressions::read`], and tells a call of Kyverno's own libraries from a mistake.
fn expressions<'a>(holder: Node<'a>, syntax: Syntax<'a>) -> Read<Expressions> {
    Expressions::read(holder, syntax).map_err(|error| {
        let written = holder.descendants().chain(syntax.conditions.into_iter().flat_map(Node::descendants));
        let Some(node) = written.filter(|node| !node.is_collection()).find(|node| node.position() == error.position())
        else {
            return error;
        };
        let is_called = |name: &str| {
            let starts_a_word = |at: usize| !node.text()[..at].ends_with(|c: char| c.is_alphanumeric() || c == '.');
            node.text().match_indices(name).any(|(at, _)| starts_a_word(at))
        };
        LIBRARIES.into_iter().find(|(name, _)| is_called(name)).map_or(error, |(name, needs)| {
            RuleError::unsupported(node, &format!("`{}`, which needs {needs}", name.trim_end_matches(['.', '('])))
        })
    })
}
