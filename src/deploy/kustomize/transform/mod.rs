//! The transformers that a kustomization's own fields stand for, in kustomize's order.

pub(super) mod images;
pub(super) mod linked;
pub(super) mod metadata;
pub(super) mod names;
pub(super) mod namespace;
pub(super) mod replicas;
pub(super) mod value_add;

use super::accumulation::Accumulation;
use super::config::Purpose;
use super::fields::Fields;
use super::layer::Layer;
use crate::document::Value;

impl Layer<'_> {
    pub fn transform(&self, kustomization: &Value, into: &mut Accumulation) {
        let items = |key| kustomization.items_at(key);
        if !items("patchesStrategicMerge").is_empty() {
            into.attempt(|into| self.patch_strategic(items("patchesStrategicMerge"), into));
            self.trace("PatchStrategicMergeTransformer", into);
        }
        for entry in items("patches") {
            into.attempt(|into| self.patch(entry, into));
            self.trace("PatchTransformer", into);
        }
        self.transform_metadata(kustomization, into);
        for entry in items("patchesJson6902") {
            into.attempt(|into| self.patch_json(entry, "patch", into));
            self.trace("PatchJson6902Transformer", into);
        }
        for entry in items("replicas") {
            replicas::set(entry, &into.field_specs.of(&Purpose::Replicas), into);
            self.trace("ReplicaCountTransformer", into);
        }
        let images: Vec<_> = items("images").iter().chain(items("imageTags")).collect();
        if !images.is_empty() {
            images::set(&images, &into.field_specs.of(&Purpose::Images), &self.kustomize.patterns, into);
            images.iter().for_each(|_| self.trace("ImageTagTransformer", into));
        }
        if !items("replacements").is_empty() {
            self.replace_as_listed(items("replacements"), into);
            self.trace("ReplacementTransformer", into);
        }
        self.run_transformer_plugins(kustomization, into);
    }

    fn transform_metadata(&self, kustomization: &Value, into: &mut Accumulation) {
        if let Some(name) = kustomization.given("namespace") {
            namespace::Namespace::new(name, into.field_specs.of(&Purpose::Namespace)).apply(into);
            self.trace("NamespaceTransformer", into);
        }
        if let Some(prefix) = kustomization.given("namePrefix") {
            names::add_affix(prefix, &Purpose::Prefix, &into.field_specs.of(&Purpose::Prefix), into);
            self.trace("PrefixTransformer", into);
        }
        if let Some(suffix) = kustomization.given("nameSuffix") {
            names::add_affix(suffix, &Purpose::Suffix, &into.field_specs.of(&Purpose::Suffix), into);
            self.trace("SuffixTransformer", into);
        }
        let (labels, common_labels) = (kustomization.items_at("labels"), kustomization.pairs_at("commonLabels"));
        for entry in labels {
            match metadata::label_specs(entry, &into.field_specs) {
                Ok(specs) => metadata::add(entry.pairs_at("pairs"), &specs, into),
                Err(failure) => into.fail_to_edit(failure),
            }
            self.trace("LabelTransformer", into);
        }
        if !labels.is_empty() || !common_labels.is_empty() {
            metadata::add(common_labels, &into.field_specs.of(&Purpose::CommonLabels), into);
            self.trace("LabelTransformer", into);
        }
        if let annotations @ [_, ..] = kustomization.pairs_at("commonAnnotations") {
            metadata::add(annotations, &into.field_specs.of(&Purpose::Annotations), into);
            self.trace("AnnotationsTransformer", into);
        }
    }

    fn trace(&self, transformer: &str, into: &mut Accumulation) {
        if self.inherited.is_traced {
            into.trace(&self.built_in(transformer));
        }
    }
}
