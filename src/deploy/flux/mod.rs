//! Flux: what kustomize-controller and helm-controller make of their objects.

mod decryption;
mod helm_release;
mod kustomization;
mod references;
mod source;
#[cfg(test)]
mod tests;
mod variables;
mod walk;

pub(super) use helm_release::HelmRelease;
pub(super) use kustomization::Kustomization;
pub(super) use references::Cluster;

use super::object::{group_of, items_at, mapping_at, pairs_at, text_at};
use crate::document::Value;
use crate::finding::Rule;

pub(super) const RULES: [&[&Rule]; 4] =
    [crate::values::POST_BUILD_RULES, decryption::RULES, references::RULES, variables::RULES];

/// The cluster that a Kustomization or a HelmRelease applies to, unless it is its own.
pub(super) fn destination(object: &Value) -> Option<&str> {
    ["secretRef", "configMapRef"].iter().find_map(|kind| text_at(object, &["spec", "kubeConfig", kind, "name"]))
}

pub(super) fn is_own_object(object: &Value) -> bool {
    group_of(object).ends_with(".toolkit.fluxcd.io")
}

/// Whether `declaration` has a patch for HelmReleases or Kustomizations.
pub(super) fn patches_flux_objects(declaration: &Value) -> bool {
    let is_for_them = |patch: &Value| {
        matches!(text_at(patch, &["target", "kind"]), Some("HelmRelease" | "Kustomization"))
            || patch.str_at("patch").is_some_and(|text| text.contains(".toolkit.fluxcd.io"))
    };
    items_at(declaration, &["spec", "patches"]).iter().any(is_for_them)
}

/// Gives each object the labels and annotations of the declaration's `commonMetadata`.
fn add_common_metadata(objects: &mut [Value], declaration: &Value) {
    for field in ["labels", "annotations"] {
        for (key, value) in pairs_at(declaration, &["spec", "commonMetadata", field]) {
            let own = objects.iter_mut().filter_map(|it| mapping_at(it.get_mut("metadata")?, field, key.origin()));
            own.for_each(|entries| entries.insert(key.clone(), value.clone()));
        }
    }
}
