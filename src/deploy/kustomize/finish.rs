//! What kustomize does once, after the outermost kustomization.

use std::path::Path;

use super::accumulation::Accumulation;
use super::failure::{Failure, Result};
use super::fields::{mapping_or_empty, normalize_metadata};
use super::manifests::check_identity;
use super::resource::Resource;
use super::{build_metadata, dialect, name_hash, name_references, order, vars};
use crate::deploy::Rendering;
use crate::document::Value;
use crate::finding::Finding;

const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";

/// The annotations that kustomize keeps for itself.
#[rustfmt::skip]
const PRIVATE: [&str; 7] = [
    "config.kubernetes.io/path", "config.kubernetes.io/index", "config.k8s.io/id", build_metadata::ORIGIN,
    build_metadata::TRANSFORMATIONS, "internal.config.kubernetes.io/needsHashSuffix",
    "internal.config.kubernetes.io/generatorBehavior",
];

pub(super) fn finish(mut build: Accumulation, kustomization: &Value, folder: &Path) -> Rendering {
    name_hash::add(&mut build);
    name_references::follow(&mut build);
    vars::fill_in(&mut build);
    build.refuse_repeats(|_, first, second| {
        Failure::at_origin(second.origin(), format!("the build ends with {} twice", second.id))
            .with_related(first.origin(), "the other one")
    });

    let is_local = |resource: &Resource| {
        resource
            .metadata("annotations")
            .and_then(|own| own.get(LOCAL_CONFIG))
            .is_some_and(|flag| flag.text() != "false")
    };
    let mut resources: Vec<_> =
        build.iter().map(|(_, resource)| resource).filter(|resource| !is_local(resource)).collect();
    let mut failures = Vec::from_iter(order::sort(&mut resources, kustomization.get("sortOptions")).err());
    let printed = |resource: &Resource| match printed(resource, kustomization, folder) {
        Ok(object) => Some((object, resource.is_doubtful)),
        Err(failure) => {
            failures.push(failure);
            None
        }
    };
    let objects: Vec<_> = resources.into_iter().filter_map(printed).collect();

    build.findings.extend(failures.into_iter().map(Failure::into_finding));
    build.drop_repeated_findings();
    let Accumulation { findings, unchecked, mut fragments, matched_targets, lacks_edits, .. } = build;
    let is_partial = findings.iter().any(Finding::fails);
    let objects = objects
        .into_iter()
        .filter(|(_, is_doubtful)| !(is_partial && *is_doubtful))
        .map(|(object, _)| object)
        .collect();
    fragments.retain(|_| !is_partial);
    Rendering { objects, findings, unchecked, fragments, is_partial, lacks_edits, matched_targets }
}

fn printed(resource: &Resource, kustomization: &Value, folder: &Path) -> Result<Value> {
    check_identity(&resource.value)?;
    let mut object = resource.value.clone();
    if object.get("metadata").is_none() {
        object.set("metadata", mapping_or_empty(None, object.origin()));
    }
    normalize_metadata(&mut object, "annotations", |key| !PRIVATE.contains(&key));
    if build_metadata::is_wanted(kustomization) {
        let mut resource = Resource { value: object, ..resource.clone() };
        build_metadata::add(&mut resource, kustomization, folder);
        object = resource.value;
    }
    dialect::printed(&object)
}
