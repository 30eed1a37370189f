//! `generators`, `transformers` and `validators`. Those that are built into kustomize are run, and no others.

use std::sync::Arc;

use super::accumulation::Accumulation;
use super::build_metadata::Provenance;
use super::config::shapes::{BUILT_IN_GENERATOR, BUILT_IN_PLUGIN, Shape};
use super::config::{FieldSpec, Purpose, decode_leniently};
use super::failure::{Failure, Result};
use super::fields::Fields;
use super::generators::{absorb, new_object};
use super::layer::Layer;
use super::manifests::{Manifests, is_inline};
use super::resource::Resource;
use super::transform::namespace::{Namespace, Subjects};
use super::transform::{images, metadata, names, replicas};
use super::{dialect, name_hash};
use crate::document::Value;
use crate::wording::quote;

impl Layer<'_> {
    pub fn run_generator_plugins(&self, kustomization: &Value, into: &mut Accumulation) {
        for plugin in self.plugins(kustomization.items_at("generators"), into) {
            if !is_built_in(&plugin, into) {
                into.lacks_objects = true;
            } else if let Err(failure) = self.run_generator(&plugin, into) {
                into.fail_to_add(failure);
            }
        }
    }

    pub fn run_transformer_plugins(&self, kustomization: &Value, into: &mut Accumulation) {
        for plugin in self.plugins(kustomization.items_at("transformers"), into) {
            if !is_built_in(&plugin, into) {
                into.miss_edits();
            } else if let Err(failure) = self.run_transformer(&plugin, into) {
                into.fail_to_edit(failure);
            } else if self.inherited.is_traced {
                into.trace(&self.configured_by(&plugin));
            }
        }
        for plugin in self.plugins(kustomization.items_at("validators"), into) {
            let objects =
                |among: &Accumulation| among.iter().map(|(_, resource)| resource.value.to_json()).collect::<Vec<_>>();
            if is_built_in(&plugin, into) {
                let before = objects(into);
                match self.run_transformer(&plugin, into) {
                    Err(failure) => into.fail(failure),
                    Ok(()) if objects(into) != before => {
                        into.fail(Failure::at_origin(plugin.origin(), "a validator must not change any object"))
                    }
                    Ok(()) => {}
                }
            }
        }
    }

    /// The settings of some plugins. They are objects, so a kustomization may make them. Inline ones come first.
    fn plugins(&self, entries: &[Value], into: &mut Accumulation) -> Vec<Resource> {
        if entries.is_empty() {
            return Vec::new();
        }
        let mut plugins = Accumulation::default();
        for entry in entries.iter().filter(|entry| is_inline(entry)) {
            let manifests = Manifests::inline(entry, Provenance::File(self.file()));
            manifests.failures.into_iter().for_each(|failure| plugins.fail_to_add(failure));
            plugins.add(manifests.resources, manifests.size, entry.origin());
        }
        self.add_resources(entries.iter().filter(|entry| !is_inline(entry)), &mut plugins);
        plugins.refuse_repeats(|_, first, second| {
            Failure::at_origin(second.origin(), format!("{} is configured twice", second.id))
                .with_related(first.origin(), "first here")
        });
        into.absorb_findings(&plugins);
        if plugins.lacks_objects {
            into.miss_edits();
        }
        plugins.iter().map(|(_, plugin)| plugin.clone()).collect()
    }

    fn run_generator(&self, plugin: &Resource, into: &mut Accumulation) -> Result<()> {
        let provenance = self.configured_by(plugin);
        match plugin.id.gvk.kind.as_str() {
            kind @ ("ConfigMapGenerator" | "SecretGenerator") => {
                let mut settings = settings_of(plugin, BUILT_IN_GENERATOR)?;
                for key in ["name", "namespace"] {
                    if let (None, Some(own)) = (settings.given(key), plugin.metadata(key)) {
                        settings.set(key, own.clone());
                    }
                }
                // Only a kustomization knows the older `env`.
                settings.remove("env");
                self.generate_one(kind.trim_end_matches("Generator"), &settings, None, provenance, into);
            }
            "HelmChartInflationGenerator" => {
                let settings = settings_of(plugin, BUILT_IN_PLUGIN)?;
                self.inflate(&settings, Some(&settings), &provenance, into);
            }
            "IAMPolicyGenerator" => {
                let account = workload_identity(&settings_of(plugin, BUILT_IN_PLUGIN)?, provenance)?;
                absorb(account, None, into);
            }
            _ => return Err(not_built_in(plugin, "generator")),
        }
        Ok(())
    }

    fn run_transformer(&self, plugin: &Resource, into: &mut Accumulation) -> Result<()> {
        let settings = settings_of(plugin, BUILT_IN_PLUGIN)?;
        let specs = FieldSpec::list(settings.items_at("fieldSpecs"));
        let nothing = Value::mapping(Vec::new(), settings.origin().clone());
        match plugin.id.gvk.kind.as_str() {
            "PatchTransformer" => self.patch(&settings, into)?,
            "PatchJson6902Transformer" => self.patch_json(&settings, "jsonOp", into)?,
            "PatchStrategicMergeTransformer" => {
                let entries: Vec<_> =
                    settings.items_at("paths").iter().chain(settings.given("patches")).cloned().collect();
                if entries.is_empty() {
                    return Err(Failure::at_origin(plugin.origin(), "this transformer needs `paths` or `patches`"));
                }
                self.patch_strategic(&entries, into)?;
            }
            "NamespaceTransformer" => {
                namespace_transformer(&settings, specs)?.into_iter().for_each(|namespace| namespace.apply(into))
            }
            kind @ ("PrefixTransformer" | "SuffixTransformer" | "PrefixSuffixTransformer") => {
                settings
                    .get("fieldSpecs")
                    .ok_or_else(|| Failure::at_origin(plugin.origin(), "this transformer needs `fieldSpecs`"))?;
                for (key, word, side) in [("prefix", "Prefix", Purpose::Prefix), ("suffix", "Suffix", Purpose::Suffix)]
                {
                    if let Some(affix) = settings.given(key).filter(|_| kind.contains(word)) {
                        names::add_affix(affix, &side, &specs, into);
                    }
                }
            }
            "LabelTransformer" => metadata::add(settings.pairs_at("labels"), &specs, into),
            "AnnotationsTransformer" => metadata::add(settings.pairs_at("annotations"), &specs, into),
            "ImageTagTransformer" => {
                images::set(&[settings.get("imageTag").unwrap_or(&nothing)], &specs, &self.kustomize.patterns, into)
            }
            "ReplicaCountTransformer" => replicas::set(settings.get("replica").unwrap_or(&nothing), &specs, into),
            "ReplacementTransformer" => self.replace(settings.items_at("replacements"), into),
            "ValueAddTransformer" => self.add_value(&settings, into)?,
            "HashTransformer" => name_hash::add(into),
            _ => return Err(not_built_in(plugin, "transformer")),
        }
        Ok(())
    }
}

/// Any other plugin is reported as unchecked.
fn is_built_in(plugin: &Resource, into: &mut Accumulation) -> bool {
    let is_built_in = plugin.value.text_at("apiVersion") == "builtin";
    if !is_built_in {
        let kind = plugin.value.get("kind").unwrap_or(&plugin.value);
        into.leave_unchecked(kind.text(), "a kustomize plugin", kind.origin(), None);
    }
    is_built_in
}

fn not_built_in(plugin: &Resource, sort: &str) -> Failure {
    let kind = plugin.value.get("kind").unwrap_or(&plugin.value);
    Failure::at(kind, format!("kustomize has no built-in {sort} {}", quote(kind.text())))
}

fn settings_of(plugin: &Resource, shape: Shape) -> Result<Value> {
    decode_leniently(&dialect::printed(&plugin.value)?, shape).checked()
}

fn namespace_transformer(settings: &Value, specs: Vec<FieldSpec>) -> Result<Option<Namespace>> {
    let subjects = match settings.given("setRoleBindingSubjects").map(|mode| (mode, mode.text())) {
        None | Some((_, "defaultOnly")) => Subjects::NamedDefault,
        Some((_, "allServiceAccounts")) => Subjects::ServiceAccounts,
        Some((_, "none")) => Subjects::None,
        Some((other, _)) => {
            return Err(Failure::at(other, "this must be `defaultOnly`, `allServiceAccounts` or `none`"));
        }
    };
    Ok(settings.get("metadata").and_then(|metadata| metadata.given("namespace")).map(|name| {
        let mut namespace = Namespace::new(name, specs);
        (namespace.subjects, namespace.is_default_only) = (subjects, settings.is_on("unsetOnly"));
        namespace
    }))
}

/// The ServiceAccount that stands for a Google service account.
fn workload_identity(settings: &Value, provenance: Arc<Provenance>) -> Result<Resource> {
    let field = |group, key| settings.get(group).and_then(|group| group.given(key));
    let needed = |group, key| {
        field(group, key).ok_or_else(|| Failure::at(settings, format!("this generator needs `{group}.{key}`")))
    };
    if settings.text_at("cloud") != "gke" {
        return Err(Failure::at(settings.get("cloud").unwrap_or(settings), "`cloud` must be `gke`"));
    }
    let object = new_object(
        "ServiceAccount",
        needed("kubernetesService", "name")?,
        field("kubernetesService", "namespace"),
        settings.origin(),
    );
    let (name, project) = (needed("serviceAccount", "name")?.text(), needed("serviceAccount", "projectId")?.text());
    let mut account = Resource::new(object, provenance);
    account.add_metadata(
        "annotations",
        "iam.gke.io/gcp-service-account",
        &format!("{name}@{project}.iam.gserviceaccount.com"),
    );
    Ok(account)
}
