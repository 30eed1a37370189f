//! ResourceQuota.

use super::resource_list::{self, RESOURCE_NAME, is_standard_in_quota, quota_resource};
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name::dns_subdomain;
use crate::gate::Gate;
use crate::meta::{self, ALLOWED_VALUE, FORBIDDEN_FIELD, Scoped, required, required_choice};

rules! {
    /// A quota's scopes do not contradict each other, and each applies to every standard resource of the quota.
    /// `BestEffort` counts only `pods`; the other scopes of pods also count CPU and memory.
    QUOTA_SCOPE = Error("quota-scope", 1, object!("v1", "ResourceQuota", "spec:\n  hard: {cpu: 4}\n  scopes: [BestEffort]"));
}

const SCOPES: [&str; 7] = [
    "Terminating",
    "NotTerminating",
    "BestEffort",
    "NotBestEffort",
    "CrossNamespacePodAffinity",
    "PriorityClass",
    "VolumeAttributesClass",
];

pub(super) fn resource_quota(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), dns_subdomain, Scoped::Namespaced);
    let spec = object.field("spec");
    let hard = spec.field("hard");
    for (key, amount) in hard.entries() {
        if let Some(resource) = key.conforms(quota_resource, &RESOURCE_NAME).str() {
            resource_list::amount(resource, amount);
        }
    }
    scopes(spec.field("scopes").items(), hard);
    let expressions = spec.field("scopeSelector").field("matchExpressions").items();
    scopes(expressions.clone().map(|expression| required(expression, "scopeName")), hard);
    expressions.for_each(scope_expression);
}

fn scopes<'a>(scopes: impl Iterator<Item = Cursor<'a>>, hard: Cursor<'a>) {
    let known = if hard.has(Gate::QuotaVolumeAttributesScope) { &SCOPES[..] } else { &SCOPES[..6] };
    let mut distinct: Vec<(&str, Cursor<'a>)> = Vec::new();
    for scope in scopes.map(|scope| scope.one_of(known, &ALLOWED_VALUE)) {
        let Some(name) = scope.str().filter(|name| distinct.iter().all(|(earlier, _)| earlier != name)) else {
            continue;
        };
        let opposite =
            distinct.iter().find(|(earlier, _)| earlier.trim_start_matches("Not") == name.trim_start_matches("Not"));
        let uncounted = hard.entries().map(|(key, _)| key).find(|key| key.str().is_some_and(|key| !counts(name, key)));
        if let Some(&(_, opposite)) = opposite {
            scope
                .report(&QUOTA_SCOPE, format!("no pod is both {} and {}", opposite.shown(), scope.shown()))
                .related(opposite, "the other scope");
        } else if let Some(resource) = uncounted {
            scope
                .report(&QUOTA_SCOPE, format!("the scope {} does not apply to {}", scope.shown(), resource.shown()))
                .related(resource, "limited here");
        }
        distinct.push((name, scope));
    }
}

fn counts(scope: &str, resource: &str) -> bool {
    let counted: &[&str] = match scope {
        "BestEffort" => &["pods"],
        "VolumeAttributesClass" => &["persistentvolumeclaims", "requests.storage"],
        _ => &["pods", "cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory"],
    };
    counted.contains(&resource) || !is_standard_in_quota(resource)
}

fn scope_expression(expression: Cursor<'_>) {
    let has_values =
        matches!(expression.field("scopeName").str(), None | Some("PriorityClass" | "VolumeAttributesClass"));
    let operators: &[&str] = if has_values { &["In", "NotIn", "Exists", "DoesNotExist"] } else { &["Exists"] };
    match required_choice(expression, "operator", operators).str() {
        Some("In" | "NotIn") => _ = required(expression, "values"),
        Some(_) => _ = expression.field("values").nonzero().forbidden("with this operator", &FORBIDDEN_FIELD),
        None => {}
    }
}
