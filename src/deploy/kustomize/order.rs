//! The order in which kustomize prints objects.

use std::cmp::Ordering;

use super::failure::{Failure, Result};
use super::fields::Fields;
use super::resource::Resource;
use crate::document::Value;

#[rustfmt::skip]
const FIRST: [&str; 22] = [
    "Namespace", "ResourceQuota", "StorageClass", "CustomResourceDefinition", "ServiceAccount", "PodSecurityPolicy",
    "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "ConfigMap", "Secret", "Endpoints", "Service",
    "LimitRange", "PriorityClass", "PersistentVolume", "PersistentVolumeClaim", "Deployment", "StatefulSet", "CronJob",
    "PodDisruptionBudget",
];
const LAST: [&str; 2] = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];

/// Where a kind stands by default.
pub(super) fn rank(kind: &str) -> usize {
    rank_among(kind, &FIRST, &LAST)
}

fn rank_among(kind: &str, first: &[&str], last: &[&str]) -> usize {
    let place = |kinds: &[&str]| kinds.iter().rposition(|&own| own == kind);
    place(last).map(|place| first.len() + 1 + place).or(place(first)).unwrap_or(first.len())
}

/// `options` are a kustomization's `sortOptions`.
pub(super) fn sort(resources: &mut Vec<&Resource>, options: Option<&Value>) -> Result<()> {
    let custom = options.and_then(|options| options.get("legacySortOptions"));
    match (options.map(|options| (options, options.text_at("order"))), custom) {
        (None | Some((_, "legacy")), _) => {}
        (Some((_, "fifo")), None) => return Ok(()),
        (Some((_, "fifo")), Some(custom)) => {
            return Err(Failure::at(custom, "`legacySortOptions` needs `order: legacy`"));
        }
        (Some((options, _)), _) => {
            return Err(Failure::at(options.get("order").unwrap_or(options), "`order` must be `legacy` or `fifo`"));
        }
    }
    let kinds = |key, default: &[&'static str]| {
        custom.map_or(default.to_vec(), |custom| custom.items_at(key).iter().map(Value::text).collect())
    };
    let (first, last): (Vec<&str>, Vec<&str>) = (kinds("orderFirst", &FIRST), kinds("orderLast", &LAST));
    let mut ranked: Vec<_> =
        resources.drain(..).map(|resource| (rank_among(&resource.id.gvk.kind, &first, &last), resource)).collect();
    ranked.sort_by(|one, other| one.0.cmp(&other.0).then_with(|| compare(one.1, other.1)));
    resources.extend(ranked.into_iter().map(|(_, resource)| resource));
    Ok(())
}

/// kustomize compares joined strings, in which a missing part sorts last. Only the core `Namespace` sorts first.
fn compare(one: &Resource, other: &Resource) -> Ordering {
    fn part<'a>(text: &'a str, separator: u8) -> impl Iterator<Item = u8> + 'a {
        if text.is_empty() { "~" } else { text }.bytes().chain([separator])
    }
    let (a, b) = (&one.id.gvk, &other.id.gvk);
    let is_later = |gvk: &super::id::Gvk| !(gvk.group.is_empty() && gvk.kind == "Namespace");
    (is_later(a).cmp(&is_later(b)))
        .then_with(|| part(&a.group, b'_').cmp(part(&b.group, b'_')))
        .then_with(|| part(&a.version, b'_').cmp(part(&b.version, b'_')))
        .then_with(|| a.kind.cmp(&b.kind))
        .then_with(|| part(one.namespace(), b'|').cmp(part(other.namespace(), b'|')))
        .then_with(|| one.id.name.cmp(&other.id.name))
}
