//! A ValidatingPolicy: a ValidatingAdmissionPolicy that needs no binding.

use std::sync::Arc;

use super::autogen::controllers_of_spec;
use super::expressions;
use crate::document::Node;
use crate::finding::Severity;
use crate::rules::RuleError;
use crate::rules::policy::admission_policy::match_constraints;
use crate::rules::policy::catalog::Declaration;
use crate::rules::policy::expressions::{Conditions, Syntax};
use crate::rules::policy::matcher::{Attribute, Matcher};
use crate::rules::policy::resource_rule::selectors;
use crate::rules::policy::verdict::{Engine, Params, Policy};
use crate::rules::read::{self, Read, list};

#[rustfmt::skip]
const KEYS: [&str; 10] = [
    "matchConstraints", "matchConditions", "variables", "validations", "validationActions", "auditAnnotations",
    "failurePolicy", "evaluation", "autogen", "webhookConfiguration",
];

/// The policy itself, and what is derived from it for pod controllers.
pub(super) fn read(policy: Declaration<'_>, exceptions: &[Declaration<'_>]) -> Read<Vec<Policy>> {
    let spec = policy.spec("a policy", &KEYS)?;
    if let Some(mode) = spec.find(&["evaluation", "mode"]).filter(|mode| mode.text() != "Kubernetes") {
        return Err(RuleError::unsupported(mode, &format!("the mode {}", mode.shown())));
    }
    let names_it = |spec: &Node<'_>| {
        let mut references = spec.get("policyRefs").into_iter().flat_map(Node::items);
        references.any(|it| it.str_at("name") == Some(policy.name().text()) && it.str_at("kind") == Some(policy.kind))
    };
    let exceptions = exceptions.iter().filter_map(|exception| exception.node.get("spec")).filter(names_it);
    let excepted =
        Matcher::Any(exceptions.map(|it| Conditions::read(it).map(Matcher::Conditions)).collect::<Read<_>>()?);
    let severity = severity(spec)?;
    let form = |matcher, rewrite: &dyn Fn(&str) -> String| {
        let engine = Engine::Cel(Arc::new(expressions(spec, Syntax { rewrite, ..Syntax::of(spec)? })?), Params::None);
        let matcher = Matcher::All(vec![matcher, excepted.clone().negated()]);
        Ok(Policy::new(policy.name().text(), matcher, engine, Some(severity)))
    };
    let mut forms = vec![form(match_constraints(spec)?, &str::to_owned)?];
    let constraints = read::required(spec, "a policy", "matchConstraints")?;
    for controllers in controllers_of_spec(spec)? {
        let rules = list(constraints, "resourceRules", |rule| read::texts(rule, "operations"))?;
        let operations = Matcher::attribute(Attribute::Operation, rules.concat());
        let matcher = Matcher::All(vec![controllers.matcher(), operations, selectors(constraints)?]);
        forms.push(form(matcher, &|text| controllers.rewrite(text))?);
    }
    Ok(forms)
}

fn severity(spec: Node<'_>) -> Read<Severity> {
    let denies = list(spec, "validationActions", |word| {
        read::choice(word, &[("Deny", true), ("Warn", false), ("Audit", false)])
    })?;
    let is_admitting = spec.find(&["evaluation", "admission", "enabled"]).and_then(Node::as_bool) != Some(false);
    Ok(if is_admitting && (denies.is_empty() || denies.contains(&true)) { Severity::Error } else { Severity::Warning })
}
