//! A Policy or ClusterPolicy: a list of rules, of which we run `validate.cel` and `validate.podSecurity`.

use std::sync::Arc;

use super::autogen::{Controllers, controllers_of_rules, is_pod};
use super::matching::{block, filters};
use super::precondition::preconditions;
use super::{PodSecurity, expressions};
use crate::document::Node;
use crate::finding::Severity;
use crate::rules::policy::catalog::{Catalog, Declaration, Mutator};
use crate::rules::policy::expressions::Syntax;
use crate::rules::policy::matcher::{Attribute, Matcher};
use crate::rules::policy::params::{ParamRef, param_kind};
use crate::rules::policy::verdict::{Engine, Params, Policy};
use crate::rules::read::{self, Read, field, list};
use crate::rules::wildcard::Wildcards;
use crate::rules::{RuleError, labels};
use crate::wording::quote;

#[rustfmt::skip]
const SPEC_KEYS: [&str; 16] = [
    "rules", "admission", "applyRules", "background", "emitWarning", "failurePolicy", "generateExisting",
    "generateExistingOnPolicyUpdate", "mutateExistingOnPolicyUpdate", "schemaValidation", "useServerSideApply",
    "validationFailureAction", "validationFailureActionOverrides", "webhookConfiguration", "webhookTimeoutSeconds",
    "autogen",
];
#[rustfmt::skip]
const RULE_KEYS: [&str; 13] = [
    "name", "match", "exclude", "preconditions", "celPreconditions", "context", "validate", "mutate", "generate",
    "verifyImages", "imageExtractors", "skipBackgroundRequests", "reportProperties",
];
const OTHER_STYLES: [&str; 6] = ["pattern", "anyPattern", "deny", "foreach", "manifests", "assert"];
const VALIDATE_KEYS: [&str; 6] =
    ["cel", "podSecurity", "message", "failureAction", "failureActionOverrides", "allowExistingViolations"];

/// A rule as it is written, or as it is derived for `controllers`.
#[derive(Clone, Copy)]
struct Rule<'a> {
    policy: Declaration<'a>,
    spec: Node<'a>,
    node: Node<'a>,
    controllers: Option<&'a Controllers>,
}

pub(super) fn compile<'a>(
    catalog: &mut Catalog<'a>,
    policy: Declaration<'a>,
    exceptions: &[Declaration<'_>],
) -> Read<()> {
    let spec = policy.spec("a policy", &SPEC_KEYS)?;
    let rules = list(spec, "rules", |rule| read::only_keys(rule, "a rule", &RULE_KEYS).map(|()| rule))?;
    let derived = controllers_of_rules(policy.node, &rules)?;
    // With `applyRules: One`, the first rule that applies is the last.
    let mut earlier = Vec::new();
    for &node in &rules {
        let written = Rule { policy, spec, node, controllers: None };
        let controllers = derived.iter().filter(|_| written.is_about_pods());
        let forms: Vec<_> =
            [written].into_iter().chain(controllers.map(|it| Rule { controllers: Some(it), ..written })).collect();
        if node.get("mutate").is_some_and(|mutate| mutate.get("targets").is_none()) {
            let name = format!("the policy {}", quote(policy.name().text()));
            catalog
                .mutators
                .push(Mutator::new(name, forms.iter().map(Rule::resources).collect::<Read<_>>().map(Matcher::Any)));
        }
        if catalog.is_deployed && node.get("validate").or(node.get("verifyImages")).is_none() {
            continue;
        }
        catalog.param_kinds.extend(node.find(&["validate", "cel", "paramKind"]).and_then(|it| param_kind(it).ok()));
        let read: Read<Vec<_>> = forms.iter().map(|form| form.read(exceptions)).collect();
        for mut rule in catalog.accept(policy, read)?.into_iter().flatten() {
            if spec.str_at("applyRules") == Some("One") {
                let own = rule.matcher.clone();
                rule.matcher = Matcher::All(vec![rule.matcher, Matcher::Any(earlier.clone()).negated()]);
                earlier.push(own);
            }
            catalog.policies.push(rule);
        }
    }
    Ok(())
}

fn action(word: Node<'_>) -> Read<Severity> {
    use Severity::{Error, Warning};
    read::choice(word, &[("Enforce", Error), ("Audit", Warning), ("enforce", Error), ("audit", Warning)])
}

fn action_override(node: Node<'_>) -> Read<(Matcher, Severity)> {
    let names = Matcher::attribute(Attribute::Namespace, read::texts(node, "namespaces")?);
    let labels = field(node, "namespaceSelector", labels::read)?.map_or(Matcher::ALWAYS, Matcher::NamespaceLabels);
    Ok((
        Matcher::All(vec![Matcher::Namespaced, names, labels]),
        action(read::required(node, "an override", "action")?)?,
    ))
}

impl Rule<'_> {
    fn is_about_pods(&self) -> bool {
        let kinds =
            self.node.get("match").into_iter().flat_map(filters).filter_map(|it| it.find(&["resources", "kinds"]));
        kinds.flat_map(Node::items).any(is_pod)
    }

    /// What `match` and `exclude` leave.
    fn resources(&self) -> Read<Matcher> {
        let matched = block(read::required(self.node, "a rule", "match")?, self.controllers)?;
        let excluded = field(self.node, "exclude", |node| block(node, self.controllers))?.map(Matcher::negated);
        let kinds = self.controllers.map(Controllers::matcher);
        Ok(Matcher::All([matched].into_iter().chain(kinds).chain(excluded).collect()))
    }

    fn read(&self, exceptions: &[Declaration<'_>]) -> Read<Policy> {
        let validate = self.validate()?;
        let mut parts = vec![self.resources()?];
        parts.extend(field(self.node, "preconditions", |node| preconditions(node, self.controllers))?);
        let mut standard = field(validate, "podSecurity", PodSecurity::read)?;
        for spec in
            exceptions.iter().filter_map(|exception| exception.node.get("spec")).filter(|spec| self.is_named_by(*spec))
        {
            let conditions = field(spec, "conditions", |node| preconditions(node, None))?.unwrap_or(Matcher::ALWAYS);
            let excepted = Matcher::All(vec![block(read::required(spec, "an exception", "match")?, None)?, conditions]);
            match standard.as_mut().zip(spec.get("podSecurity")) {
                Some((standard, controls)) => standard.except(&excepted, controls)?,
                None => parts.push(excepted.negated()),
            }
        }
        let engine = standard.map_or_else(|| self.cel(validate), |standard| Ok(Engine::PodSecurity(standard)))?;
        let mut policy = Policy::new(self.policy.name().text(), Matcher::All(parts), engine, Some(Severity::Warning));
        if self.spec.get("admission").and_then(Node::as_bool) != Some(false) {
            let own = field(validate, "failureAction", action)?;
            policy.severity = own.or(field(self.spec, "validationFailureAction", action)?).or(policy.severity);
            policy.overrides = list(validate, "failureActionOverrides", action_override)?;
            policy.overrides.extend(list(self.spec, "validationFailureActionOverrides", action_override)?);
        }
        Ok(policy)
    }

    /// Fails unless the rule is in a style that we run.
    fn validate(&self) -> Read<Node<'_>> {
        let key_in = |holder: Node<'_>, keys: &[&str], prefix: &str| {
            let used = holder.pairs().find(|(key, value)| keys.contains(&key.text()) && value.len() > 0);
            used.map_or(Ok(()), |(key, _)| Err(RuleError::unsupported(key, &format!("`{prefix}{}`", key.text()))))
        };
        key_in(self.node, &["mutate", "generate", "verifyImages"], "")?;
        let validate = read::required(self.node, "a rule", "validate")?;
        if let Some((style, _)) = validate.pairs().find(|(key, _)| OTHER_STYLES.contains(&key.text())) {
            return Err(RuleError::unsupported(style, &format!("`validate.{}`", style.text())));
        }
        key_in(self.node, &["context"], "")?;
        read::only_keys(validate, "`validate`", &VALIDATE_KEYS).map(|()| validate)
    }

    fn cel(&self, validate: Node<'_>) -> Read<Engine> {
        let cel = read::required(validate, "`validate`", "cel")?;
        let keys = ["expressions", "variables", "paramKind", "paramRef", "auditAnnotations", "generate"];
        read::only_keys(cel, "`cel`", &keys)?;
        let kind = field(cel, "paramKind", param_kind)?;
        let reference = kind.zip(cel.get("paramRef")).map(|(kind, node)| ParamRef::read(kind, node)).transpose()?;
        let params = reference.map_or(Params::None, |reference| Params::Referenced(reference, "the policy".to_owned()));
        let webhook = self.spec.get("webhookConfiguration").filter(|it| it.get("failurePolicy").is_some());
        let syntax = Syntax {
            conditions: self.node.get("celPreconditions"),
            validations: Some(read::required(cel, "`cel`", "expressions")?),
            has_params: kind.is_some(),
            rewrite: &|text| self.controllers.map_or_else(|| text.to_owned(), |it| it.rewrite(text)),
            message: read::optional_text(validate, "message")?,
            ..Syntax::of(webhook.unwrap_or(self.spec))?
        };
        Ok(Engine::Cel(Arc::new(expressions(cel, syntax)?), params))
    }

    /// Whether the `spec` of a PolicyException lists this rule.
    fn is_named_by(&self, exception: Node<'_>) -> bool {
        let own = self.policy.name().text();
        let policy = self.policy.namespace().filter(|_| self.policy.kind == "Policy").map(|it| format!("{it}/{own}"));
        let rule = [self.controllers.map_or("", |it| it.prefix), self.node.str_at("name").unwrap_or_default()].concat();
        exception.get("exceptions").into_iter().flat_map(Node::items).any(|entry| {
            let rules = entry.get("ruleNames").into_iter().flat_map(Node::items);
            entry.str_at("policyName") == Some(policy.as_deref().unwrap_or(own))
                && rules.into_iter().any(|name| Wildcards::fits(name.text(), &rule))
        })
    }
}
