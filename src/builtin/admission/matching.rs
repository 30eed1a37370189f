//! Which requests a webhook or a policy applies to.

use foldhash::HashMap;

use crate::builtin::expression::expression;
use crate::cel::{Environment, Type};
use crate::cursor::{Cursor, unique};
use crate::finding::rules;
use crate::format::name;
use crate::meta::{self, ALLOWED_VALUE, DUPLICATE_ITEM, NAME_FORMAT, REQUIRED, TOO_MANY, example};

rules! {
    /// A wildcard in an admission rule cannot stand beside a value that it already covers: `*` beside any group,
    /// version, operation or resource, `pods/*` or `*/log` before `pods/log`, or `*/*` beside anything.
    WILDCARD_OVERLAP = Error("admission-wildcard", 1, example!(
        "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding",
        "spec:",
        "  policyName: web",
        "  validationActions: [Deny]",
        "  matchResources:",
        "    resourceRules:",
        "    - {apiGroups: ['*', apps], apiVersions: [v1], operations: [CREATE], resources: [pods]}",
    ));
}

pub(super) const OPERATIONS: &[&str] = &["CREATE", "UPDATE", "DELETE", "CONNECT", "*"];
/// A deletion has no object to change.
pub(super) const MUTABLE_OPERATIONS: &[&str] = &["CREATE", "UPDATE", "CONNECT", "*"];

/// A policy's `matchConstraints`, or a binding's `matchResources`.
pub(super) fn match_resources(resources: Cursor<'_>, operations: &[&str]) {
    selection(resources);
    resources.field("resourceRules").items().for_each(|rule| named_rule(rule, operations));
    resources.field("excludeResourceRules").items().for_each(|rule| named_rule(rule, OPERATIONS));
}

/// The fields that a webhook shares with `match_resources`.
pub(super) fn selection(owner: Cursor<'_>) {
    owner.field("matchPolicy").one_of(&["Exact", "Equivalent"], &ALLOWED_VALUE);
    meta::label_selector(owner.field("namespaceSelector"));
    meta::label_selector(owner.field("objectSelector"));
}

fn named_rule(named: Cursor<'_>, operations: &[&str]) {
    rule(named, operations);
    let names = named.field("resourceNames");
    unique(names.items().map(|name| name.conforms(name::path_segment, &NAME_FORMAT)), &DUPLICATE_ITEM);
}

pub(super) fn rule(rule: Cursor<'_>, operations: &[&str]) {
    rule.field("scope").one_of(&["Cluster", "Namespaced", "*"], &ALLOWED_VALUE);
    list_with_wildcard(rule.field("apiGroups"), "*");
    for operation in list_with_wildcard(rule.field("operations"), "*").items() {
        operation.one_of(operations, &ALLOWED_VALUE);
    }
    let resources = list_with_wildcard(rule.field("resources"), "*/*");
    for item in list_with_wildcard(rule.field("apiVersions"), "*").items().chain(resources.items()) {
        item.nonzero().required(&REQUIRED);
    }
    resource_wildcards(resources);
}

fn list_with_wildcard<'a>(list: Cursor<'a>, wildcard: &str) -> Cursor<'a> {
    let list = list.nonzero().required(&REQUIRED);
    if let Some(all) = list.items().find(|item| item.is(wildcard)).filter(|_| list.len() > 1) {
        all.report(
            &WILDCARD_OVERLAP,
            format!("`{wildcard}` covers everything, so it must be alone in {}", list.name()),
        );
    }
    list
}

/// The server goes by order here: `[pods, "*"]` passes, and `["*", pods]` does not.
fn resource_wildcards(resources: Cursor<'_>) {
    let overlap = |item: Cursor<'_>, wildcard: Cursor<'_>| {
        item.report(&WILDCARD_OVERLAP, format!("{} is already covered by {}", item.shown(), wildcard.shown()))
            .related(wildcard, "the wildcard");
    };
    let (mut wildcards, mut last_whole) = (HashMap::default(), None);
    for item in resources.items().filter(|item| !item.is("*/*")) {
        let Some(text) = item.nonzero().str() else { continue };
        let key = match text.split_once('/') {
            Some((resource, part)) => {
                let covering = wildcards.get(&(resource, "*")).or_else(|| wildcards.get(&("*", part)));
                covering.into_iter().for_each(|&wildcard| overlap(item, wildcard));
                (resource, part)
            }
            None => {
                last_whole = Some(item);
                continue;
            }
        };
        if key.0 == "*" || key.1 == "*" {
            wildcards.insert(key, item);
        }
    }
    if let Some((item, wildcard)) =
        last_whole.filter(|last| !last.is("*")).zip(resources.items().find(|item| item.is("*")))
    {
        overlap(item, wildcard);
    }
}

pub(super) fn conditions(conditions: Cursor<'_>, environment: &Environment<'_>) {
    for condition in conditions.max_items(64, &TOO_MANY).items() {
        condition.field("name").nonzero().required(&REQUIRED).conforms(name::qualified_name, &NAME_FORMAT);
        expression(condition.field("expression"), environment, &[Type::Bool]);
    }
    unique(conditions.items().map(|condition| condition.field("name").nonzero()), &DUPLICATE_ITEM);
}
