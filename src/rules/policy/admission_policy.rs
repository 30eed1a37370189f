//! Kubernetes' own ValidatingAdmissionPolicies, with their bindings.

use std::sync::Arc;

use super::catalog::{Catalog, Declaration, Role};
use super::expressions::{Expressions, Syntax};
use super::matcher::{Attribute, Matcher};
use super::params::{ParamRef, param_kind};
use super::resource_rule::match_resources;
use super::verdict::{Engine, Params, Policy};
use crate::document::Node;
use crate::finding::{Finding, Severity};
use crate::rules::read::{self, Read, field};
use crate::rules::{RuleError, idle};
use crate::wording::{did_you_mean, quote};

struct Unbound<'a> {
    matcher: Matcher,
    expressions: Arc<Expressions>,
    param_kind: Option<(&'a str, &'a str)>,
}

pub(super) fn compile(catalog: &mut Catalog<'_>) -> Read<()> {
    let (mut policies, bindings) = (catalog.with_role(Role::AdmissionPolicy), catalog.with_role(Role::Binding));
    catalog.distinct(&mut policies, "a policy")?;
    let bound_to =
        |binding: &Declaration<'_>| binding.node.find(&["spec", "policyName"]).map(Node::text).map(str::to_owned);
    for &policy in &policies {
        let id = policy.name().text();
        catalog.describe(policy, Some(Severity::Error), None);
        let own: Vec<_> = bindings.iter().filter(|binding| bound_to(binding).as_deref() == Some(id)).collect();
        if own.is_empty() && catalog.is_deployed {
            continue;
        }
        let Some(unbound) = catalog.accept(policy, Unbound::read(policy))? else { continue };
        catalog.param_kinds.extend(unbound.param_kind);
        if own.is_empty() {
            let message = format!("policy {} has no binding, so it checks nothing", quote(id));
            catalog.warn(policy.name(), message, "add a ValidatingAdmissionPolicyBinding to the rule files");
        }
        for &binding in own {
            let bound = catalog.accept(policy, unbound.bind(id, binding))?;
            catalog.policies.extend(bound);
        }
    }
    let names = || policies.iter().map(|policy| policy.name().text());
    for binding in bindings.iter().filter(|binding| names().all(|name| bound_to(binding).as_deref() != Some(name))) {
        let wanted = binding_spec(*binding).and_then(|spec| read::required(spec, "a binding", "policyName"));
        let Some(wanted) = catalog.accept(*binding, wanted)? else { continue };
        let missing = idle(format!("the rule files have no policy named {}", quote(wanted.text()))).at(wanted);
        catalog.idle.push(Finding { help: did_you_mean(wanted.text(), names()), ..missing });
    }
    Ok(())
}

/// Reads a `matchConstraints`, which Kyverno's ValidatingPolicy has too.
pub(super) fn match_constraints(spec: Node<'_>) -> Read<Matcher> {
    let constraints = read::required(spec, "a policy", "matchConstraints")?;
    let matcher = match_resources(constraints)?;
    if constraints.get("resourceRules").is_none_or(|rules| rules.len() == 0) {
        return Err(RuleError::at(constraints, "`matchConstraints` needs `resourceRules`"));
    }
    Ok(matcher)
}

/// No policy can stand in the way of changing policies, or of asking who may do what.
fn exempt() -> Matcher {
    let policies = [(Attribute::Group, "admissionregistration.k8s.io"), (Attribute::Kind, "*AdmissionPolicy*")];
    Matcher::Any(vec![
        Matcher::All(policies.map(|(attribute, pattern)| Matcher::attribute(attribute, [pattern])).into()),
        Matcher::attribute(Attribute::Group, ["authentication.k8s.io", "authorization.k8s.io"]),
    ])
}

fn binding_spec(binding: Declaration<'_>) -> Read<Node<'_>> {
    binding.spec("a binding", &["policyName", "paramRef", "matchResources", "validationActions"])
}

impl<'a> Unbound<'a> {
    fn read(policy: Declaration<'a>) -> Read<Self> {
        #[rustfmt::skip]
        const KEYS: [&str; 7] = [
            "paramKind", "matchConstraints", "validations", "failurePolicy", "auditAnnotations", "matchConditions", "variables",
        ];
        let spec = policy.spec("a policy", &KEYS)?;
        let (matcher, param_kind) = (match_constraints(spec)?, field(spec, "paramKind", param_kind)?);
        let expressions = Expressions::read(spec, Syntax { has_params: param_kind.is_some(), ..Syntax::of(spec)? })?;
        Ok(Self { matcher, expressions: Arc::new(expressions), param_kind })
    }

    fn bind(&self, id: &str, binding: Declaration<'_>) -> Read<Policy> {
        let spec = binding_spec(binding)?;
        let actions = [("Deny", Some(Severity::Error)), ("Warn", Some(Severity::Warning)), ("Audit", None)];
        let severities = read::several(read::required(spec, "a binding", "validationActions")?, |word| {
            read::choice(word, &actions)
        })?;
        let severity = severities.into_iter().flatten().min_by_key(|severity| *severity != Severity::Error);
        let narrowing = field(spec, "matchResources", match_resources)?.unwrap_or(Matcher::ALWAYS);
        let reference = field(spec, "paramRef", |node| ParamRef::read(self.param_kind.unwrap_or_default(), node))?;
        let params = reference.filter(|_| self.param_kind.is_some()).map_or(Params::None, |reference| {
            Params::Referenced(reference, format!("binding {}", quote(binding.name().text())))
        });
        let matcher = Matcher::All(vec![self.matcher.clone(), narrowing, exempt().negated()]);
        Ok(Policy::new(id, matcher, Engine::Cel(Arc::clone(&self.expressions), params), severity))
    }
}
