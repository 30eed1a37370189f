//! What to say of a patch that finds no object.

use std::sync::Arc;

use foldhash::HashSet;

use crate::deploy::Target;
use crate::deploy::kustomize::UNMATCHED_PATCH;
use crate::deploy::kustomize::accumulation::Accumulation;
use crate::deploy::kustomize::failure::Failure;
use crate::deploy::kustomize::fields::Fields;
use crate::deploy::kustomize::resource::Resource;
use crate::document::Value;
use crate::finding::{Finding, Region};
use crate::wording::{did_you_mean, quote};

/// Each suggestion looks at every object, so a build with more findings than this gets no more of them.
const MOST_SUGGESTIONS: usize = 100;

/// A component's patch, or one that Flux hands down, need not find an object in each of the targets that use it.
pub(crate) fn drop_warnings_of_used_patches(targets: &mut [Target]) {
    let is_warning = |finding: &Finding| finding.rule() == UNMATCHED_PATCH.id;
    let warnings = targets.iter().flat_map(|target| &target.rendering.findings).filter(|finding| is_warning(finding));
    let files: HashSet<_> = warnings.map(|warning| &warning.region.file).collect();
    let matched = targets.iter().flat_map(|target| &target.rendering.matched_targets);
    let used: HashSet<_> =
        matched.filter(|origin| files.contains(origin.source().file())).map(Region::of_origin).collect();
    let is_moot = |finding: &Finding| is_warning(finding) && used.contains(&finding.region);
    for target in targets.iter_mut().filter(|target| target.rendering.findings.iter().any(is_moot)) {
        Arc::make_mut(&mut target.rendering).findings.retain(|finding| !is_moot(finding));
    }
}

pub(super) fn target(target: &Value, among: &Accumulation) -> Finding {
    let finding = Finding::new(&UNMATCHED_PATCH, "this target selects no object, so its patch does nothing");
    Finding { help: similar_name(target.text_at("kind"), target.text_at("name"), among), ..finding }
}

pub(super) fn patch(patch: &Resource, among: &Accumulation) -> Failure {
    let id = &patch.id;
    let failure = Failure::at_origin(patch.origin(), format!("this patch is for {id}, which the build does not have"));
    let is_namesake = |other: &&Resource| other.ids().any(|own| own.name == id.name && own.gvk.kind == id.gvk.kind);
    let Some(namesake) = candidates(among).find(is_namesake) else {
        return failure.with_any_help(similar_name(&id.gvk.kind, &id.name, among));
    };
    let (field, value) = match &namesake.id {
        other if other.gvk != id.gvk => ("apiVersion", other.gvk.api_version()),
        other => ("metadata.namespace", other.namespace.to_string()),
    };
    failure
        .with_related(namesake.origin(), format!("this one differs in `{field}`"))
        .with_help(format!("set the patch's `{field}` to {}, or give it a `target`", quote(&value)))
}

fn candidates(among: &Accumulation) -> impl Iterator<Item = &Resource> {
    let count = if among.findings.len() < MOST_SUGGESTIONS { usize::MAX } else { 0 };
    among.iter().map(|(_, resource)| resource).take(count)
}

fn similar_name(kind: &str, name: &str, among: &Accumulation) -> Option<String> {
    let ids = || candidates(among).flat_map(Resource::ids);
    let names = ids().filter(|id| kind.is_empty() || id.gvk.kind == kind).map(|id| id.name.as_str());
    did_you_mean(name, names).or_else(|| did_you_mean(kind, ids().map(|id| id.gvk.kind.as_str())))
}
