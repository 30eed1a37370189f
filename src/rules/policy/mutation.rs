//! The webhooks and policies that may change an object before it is validated. We know only what they are about.

use super::catalog::{Catalog, Declaration, Mutator, Role};
use super::expressions::Conditions;
use super::matcher::{Attribute, Matcher};
use super::resource_rule::{match_resources, rules, selectors};
use super::{gatekeeper, kyverno};
use crate::document::Node;
use crate::rules::read::{self, Read, list};
use crate::wording::quote;

pub(super) fn compile(catalog: &mut Catalog<'_>) {
    for declaration in catalog.with_role(Role::Mutator) {
        if declaration.kind != "MutatingWebhookConfiguration" {
            let name = format!("the {} {}", declaration.kind, quote(declaration.name().text()));
            catalog.mutators.push(Mutator::new(name, policy(declaration)));
        }
        for webhook in declaration.node.get("webhooks").into_iter().flat_map(Node::items) {
            let name = webhook.str_at("name").unwrap_or_default();
            // These take everything, and change only what their policies say. Those count one by one.
            if name != "mutation.gatekeeper.sh" && !name.contains(".kyverno.svc") {
                catalog.mutators.push(Mutator::new(format!("the webhook {}", quote(name)), self::webhook(webhook)));
            }
        }
    }
}

impl Mutator {
    /// One whose match cannot be read may be about anything.
    pub fn new(name: String, matcher: Read<Matcher>) -> Self {
        Self { name, matcher: matcher.unwrap_or(Matcher::ALWAYS) }
    }
}

fn webhook(webhook: Node<'_>) -> Read<Matcher> {
    Ok(Matcher::All(vec![Matcher::Any(rules(webhook, "rules")?), selectors(webhook)?, conditions(webhook)]))
}

/// A condition may use variables that only the mutation declares.
fn conditions(holder: Node<'_>) -> Matcher {
    Conditions::read(holder).map_or(Matcher::ALWAYS, Matcher::Conditions)
}

fn policy(policy: Declaration<'_>) -> Read<Matcher> {
    let spec = read::required(policy.node, "a policy", "spec")?;
    if policy.api_version.starts_with("mutations.gatekeeper.sh/") {
        let applies_to =
            list(spec, "applyTo", |entry| Ok(Matcher::attribute(Attribute::Kind, read::texts(entry, "kinds")?)))?;
        let kinds = if applies_to.is_empty() { Matcher::ALWAYS } else { Matcher::Any(applies_to) };
        return Ok(Matcher::All(vec![kinds, gatekeeper::matcher(spec)?]));
    }
    let own = match_resources(read::required(spec, "a policy", "matchConstraints")?)?;
    let own = Matcher::All(vec![own, conditions(spec)]);
    let is_kyvernos = policy.api_version.starts_with("policies.kyverno.io/");
    let controllers = if is_kyvernos { kyverno::controllers_of_spec(spec)? } else { Vec::new() };
    Ok(Matcher::Any(controllers.iter().map(|it| it.matcher()).chain([own]).collect()))
}
