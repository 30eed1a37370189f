//! Patches: reading them, finding what they apply to, and applying them.

mod json;
mod keyed_list;
mod merge_keys;
mod openapi;
mod strategic;
mod unmatched;

use std::sync::Arc;

pub(super) use merge_keys::is_cluster_scoped;
pub(super) use openapi::CustomSchema;
use strategic::Directive;
pub(crate) use unmatched::drop_warnings_of_used_patches;

use super::accumulation::Accumulation;
use super::build_metadata::Provenance;
use super::failure::{Failure, Result, sort_of};
use super::fields::{Fields, mapping_or_empty, normalize_metadata, put, restore};
use super::layer::Layer;
use super::manifests::{Manifests, documents, inline_documents, is_inline};
use super::resource::Resource;
use super::selector::Selector;
use super::size::{STEPS_PER_PATCH, Size};
use super::transform::linked;
use crate::document::{Position, Value, ValueKind};

enum Patch {
    Strategic(Arc<Manifests>),
    /// A list of operations.
    Json(Value),
}

impl Layer<'_> {
    /// An item of `patches`.
    pub fn patch(&self, entry: &Value, into: &mut Accumulation) -> Result<()> {
        let Some(patch) = self.read_patch(entry, "patch", into)? else { return Ok(()) };
        let options = entry.get("options");
        match (patch, entry.pair("target")) {
            (Patch::Json(_), None) => return Err(Failure::at(entry, "a JSON patch needs a `target`")),
            (Patch::Json(operations), Some(target)) => {
                for place in self.select(target, into)? {
                    into.edit(place, |resource, size| {
                        resource.remember_id();
                        self.apply_json(&operations, resource, size)
                    });
                }
            }
            (Patch::Strategic(patches), None) => {
                patches.resources.iter().for_each(|patch| merge_by_id(patch, patch.value.clone(), options, into));
            }
            (Patch::Strategic(patches), Some(target)) => match &patches.resources[..] {
                [] => {}
                [patch] => {
                    merge(&with_string_metadata(patch), options, &self.select(target, into)?, into);
                    // Only options let a patch change an id.
                    options.into_iter().for_each(|options| into.refuse_collisions(options));
                }
                [_, second, ..] => {
                    return Err(Failure::at(&target.0, "a patch with a `target` must be a single document")
                        .with_related(second.origin(), "this is a second one"));
                }
            },
        }
        Ok(())
    }

    /// An item of `patchesJson6902`, whose inline operations stand under `inline_key`.
    pub fn patch_json(&self, entry: &Value, inline_key: &str, into: &mut Accumulation) -> Result<()> {
        let target = entry.pair("target").filter(|(_, target)| target.given("name").is_some());
        let target = target.ok_or_else(|| Failure::at(entry, "this kind of patch needs a `target` with a `name`"))?;
        let operations = match self.read_patch(entry, inline_key, into)? {
            Some(Patch::Json(operations)) if !operations.items().is_empty() => operations,
            Some(_) => {
                return Err(Failure::at(entry, "this patch must be a list of one or more JSON patch operations"));
            }
            None => return Ok(()),
        };
        for place in self.select(target, into)? {
            into.edit(place, |resource, size| self.apply_json(&operations, resource, size));
        }
        Ok(())
    }

    /// The items of `patchesStrategicMerge`, each a path or a patch.
    pub fn patch_strategic(&self, entries: &[Value], into: &mut Accumulation) -> Result<()> {
        let mut is_empty = true;
        for entry in entries {
            let patches = match self.strategic_patches(entry, into) {
                Ok(Some(patches)) => patches,
                unread => {
                    unread.err().into_iter().for_each(|failure| into.fail_to_edit(failure));
                    is_empty = false;
                    continue;
                }
            };
            is_empty &= patches.resources.is_empty() && patches.failures.is_empty();
            patches.failures.iter().for_each(|failure| into.fail_to_edit(failure.clone()));
            patches.resources.iter().for_each(|patch| merge_by_id(patch, with_string_metadata(patch), None, into));
        }
        entries.first().filter(|_| is_empty).map_or(Ok(()), |first| Err(Failure::at(first, "the patch is empty")))
    }

    fn strategic_patches(&self, entry: &Value, into: &mut Accumulation) -> Result<Option<Arc<Manifests>>> {
        if is_inline(entry) {
            return Ok(Some(Arc::new(Manifests::inline(entry, Provenance::Inline))));
        }
        self.locate_edit(entry, into)?.map(|path| self.manifests(&path, entry)).transpose()
    }

    /// `None` if it is remote.
    fn read_patch(&self, entry: &Value, inline_key: &str, into: &mut Accumulation) -> Result<Option<Patch>> {
        let inline = entry.given(inline_key).filter(|text| !text.text().trim().is_empty());
        let patches = match (inline, entry.given("path")) {
            (Some(_), Some(path)) => {
                return Err(Failure::at(path, format!("a patch has either `path` or `{inline_key}`, not both")));
            }
            (None, None) => return Err(Failure::at(entry, format!("a patch needs `path` or `{inline_key}`"))),
            (Some(text), None) => match &inline_documents(text, text.text().trim())[..] {
                [Ok(first), ..] if is_list(first) => return json_patch(first, text.text().trim()).map(Some),
                documents => Arc::new(Manifests::of(documents.to_vec(), Provenance::Inline)),
            },
            (None, Some(entry)) => {
                let Some(path) = self.locate_edit(entry, into)? else { return Ok(None) };
                match documents(self.reader, &path).as_deref() {
                    Ok([Ok(first), ..]) if is_list(first) => {
                        let source = first.origin().source();
                        return json_patch(first, if source.start() == Position::START { source.text() } else { "" })
                            .map(Some);
                    }
                    _ => self.manifests(&path, entry)?,
                }
            }
        };
        patches.failures.first().cloned().map_or(Ok(Some(Patch::Strategic(patches))), Err)
    }

    fn select(&self, (key, target): &(Value, Value), among: &mut Accumulation) -> Result<Vec<usize>> {
        let places = Selector::new(target, &self.kustomize.patterns)?.select(among);
        let marked = ["name", "kind"].iter().find_map(|part| target.given(part)).unwrap_or(key).origin();
        if places.is_empty() && !among.lacks_objects {
            among.findings.push(unmatched::target(target, among).at_origin(marked));
        } else {
            among.matched_targets.push(marked.clone());
        }
        Ok(places)
    }

    fn apply_json(&self, operations: &Value, resource: &mut Resource, size: &mut Size) -> Result<()> {
        self.reveal_annotations(resource, operations);
        json::apply(operations, resource, size)?;
        normalize_metadata(&mut resource.value, "annotations", |_| true);
        Ok(())
    }

    /// kustomize keeps its own notes in annotations, so an edit may find that mapping where the object has none.
    pub fn reveal_annotations(&self, resource: &mut Resource, edit: &Value) {
        let has_notes =
            self.inherited.is_traced || !resource.former_ids.is_empty() || resource.provenance.is_generator();
        if has_notes && resource.metadata("annotations").is_none_or(|own| own.kind() != ValueKind::Object) {
            resource.set_metadata("annotations", mapping_or_empty(None, edit.origin()));
        }
    }
}

fn is_list(document: &Value) -> bool {
    !document.items().is_empty()
}

fn json_patch(operations: &Value, text: &str) -> Result<Patch> {
    if let Some(other) =
        operations.items().iter().find(|item| !matches!(item.kind(), ValueKind::Object | ValueKind::Null))
    {
        return Err(Failure::at(other, format!("an operation must be a mapping, but this is {}", sort_of(other))));
    }
    if text.starts_with('[') && serde_json::from_str::<serde::de::IgnoredAny>(text).is_err() {
        return Err(Failure::at(operations, "a patch that starts with `[` must be JSON, and this is only YAML")
            .with_help("put each key and string in double quotes, or write the list with `-`"));
    }
    Ok(Patch::Json(operations.clone()))
}

/// On its way to a selected object, a patch's labels and annotations become strings, so `null` deletes none.
fn with_string_metadata(patch: &Resource) -> Value {
    let mut value = patch.value.clone();
    ["labels", "annotations"].into_iter().for_each(|field| normalize_metadata(&mut value, field, |_| true));
    value
}

/// Applies `patch` to the one object that `written` names.
fn merge_by_id(written: &Resource, patch: Value, options: Option<&Value>, into: &mut Accumulation) {
    match into.with_id(&written.id)[..] {
        [] if into.lacks_objects => into.fragments.extend(strategic::fragment(&patch)),
        [] => into.fail_to_edit(unmatched::patch(written, into)),
        [place] => merge(&patch, options, &[place], into),
        ref places => {
            let failure =
                Failure::at_origin(written.origin(), format!("more than one object is or was {}", written.id));
            let candidates = places.iter().take(2).filter_map(|&place| into.get(place));
            let failure = candidates
                .fold(failure, |failure, one| failure.with_related(one.origin(), format!("this is now {}", one.id)));
            into.fail_to_edit(failure.with_help("give the patch a `target`"));
        }
    }
}

fn merge(patch: &Value, options: Option<&Value>, places: &[usize], into: &mut Accumulation) {
    let [renames, retypes] =
        ["allowNameChange", "allowKindChange"].map(|key| options.is_some_and(|options| options.is_on(key)));
    let mut patch = patch.clone();
    // kustomize notes the options in the patch's annotations, which makes them all strings.
    if renames || retypes {
        normalize_metadata(&mut patch, "annotations", |_| true);
    }
    let (schema, patch_size) = (into.schema.clone(), Size::of(&patch));
    for &place in places {
        into.edit(place, |resource, size| {
            size.grow(patch_size, patch.origin())?;
            size.spend(STEPS_PER_PATCH, patch.origin())?;
            if renames || retypes {
                resource.remember_id();
            }
            let old = resource.value.clone();
            let mut patch = patch.clone();
            restore(&mut patch, &old, "apiVersion");
            resource.value = strategic::merge_object(&old, &patch, schema.as_deref())?;
            if resource.value.pairs().is_empty() {
                return Ok(());
            }
            if clears_annotations(&patch) {
                resource.lose_notes();
            }
            if !retypes {
                restore(&mut resource.value, &old, "kind");
            }
            let mut metadata = mapping_or_empty(resource.value.get("metadata"), patch.origin());
            for key in ["namespace"].into_iter().chain((!renames).then_some("name")) {
                restore(&mut metadata, old.get("metadata").unwrap_or(&old), key);
            }
            put(&mut resource.value, "metadata", metadata);
            linked::spread_changes(resource);
            Ok(())
        });
    }
}

/// Whether `patch` takes away all that the object has in its annotations.
fn clears_annotations(patch: &Value) -> bool {
    let clears = |value: &Value| {
        value.kind() == ValueKind::Null || matches!(Directive::of(value), Ok(Directive::Replace | Directive::Delete))
    };
    let metadata = patch.get("metadata").filter(|_| !clears(patch));
    metadata.is_some_and(|metadata| clears(metadata) || metadata.get("annotations").is_some_and(clears))
}
