//! `buildMetadata`: annotations that say where each object came from, and a label that names kustomize.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::accumulation::Accumulation;
use super::fields::Fields;
use super::kustomization::file_in;
use super::layer::Layer;
use super::resource::Resource;
use crate::document::Value;
use crate::source::way_to;

pub(super) const ORIGIN: &str = "config.kubernetes.io/origin";
pub(super) const TRANSFORMATIONS: &str = "alpha.config.kubernetes.io/transformations";
/// The release that our builds are compared with.
const MANAGER: &str = "kustomize-v5.8.1";

/// What made or changed an object.
#[derive(Clone, Debug)]
pub(super) enum Provenance {
    File(PathBuf),
    /// A string of a kustomization, or what is no longer known.
    Inline,
    /// A built-in generator or transformer, and the file that configures it.
    Plugin {
        file: PathBuf,
        kind: String,
        name: String,
        namespace: String,
    },
}

impl Provenance {
    pub fn is_generator(&self) -> bool {
        matches!(self, Self::Plugin { .. })
    }

    pub fn is_chart(&self) -> bool {
        matches!(self, Self::Plugin { kind, .. } if kind == "HelmChartInflationGenerator")
    }

    /// As YAML, with paths from `top`.
    fn described(&self, top: &Path) -> String {
        let way = |path| way_to(path, top).to_string_lossy().replace('\\', "/");
        match self {
            Self::File(path) => format!("path: {}\n", way(path)),
            Self::Inline => String::new(),
            Self::Plugin { file, kind, name, namespace } => {
                let fields = [("kind", kind), ("name", name), ("namespace", namespace)]
                    .into_iter()
                    .filter(|(_, value)| !value.is_empty());
                let fields: String = fields.map(|(key, value)| format!("  {key}: {value}\n")).collect();
                format!("configuredIn: {}\nconfiguredBy:\n  apiVersion: builtin\n{fields}", way(file))
            }
        }
    }
}

impl Layer<'_> {
    pub fn file(&self) -> PathBuf {
        file_in(self.reader, self.folder).unwrap_or_else(|| self.folder.join("kustomization.yaml"))
    }

    /// For a generator or transformer that a field of this kustomization stands for.
    pub fn built_in(&self, kind: &str) -> Arc<Provenance> {
        Arc::new(Provenance::Plugin {
            file: self.file(),
            kind: kind.to_owned(),
            name: String::new(),
            namespace: String::new(),
        })
    }

    pub fn configured_by(&self, plugin: &Resource) -> Arc<Provenance> {
        let file = if let Provenance::File(file) = &*plugin.provenance { file.clone() } else { self.file() };
        let (kind, name, namespace) =
            (plugin.id.gvk.kind.to_string(), plugin.id.name.to_string(), plugin.namespace().to_owned());
        Arc::new(Provenance::Plugin { file, kind, name, namespace })
    }
}

impl Accumulation {
    /// Notes a transformer on every object, whether or not it changed it.
    pub fn trace(&mut self, transformer: &Arc<Provenance>) {
        (0..self.end())
            .for_each(|place| self.note(place, |resource| resource.transformers.push(Arc::clone(transformer))));
    }
}

pub(super) fn is_wanted(kustomization: &Value) -> bool {
    !kustomization.items_at("buildMetadata").is_empty()
}

/// `top` is the folder of `kustomization`.
pub(super) fn add(resource: &mut Resource, kustomization: &Value, top: &Path) {
    for option in kustomization.items_at("buildMetadata") {
        match option.text() {
            "managedByLabel" => resource.add_metadata("labels", "app.kubernetes.io/managed-by", MANAGER),
            "originAnnotations" if !matches!(*resource.provenance, Provenance::Inline) => {
                resource.add_metadata("annotations", ORIGIN, &resource.provenance.described(top));
            }
            "transformerAnnotations" if !resource.transformers.is_empty() => {
                let item =
                    |step: &Arc<Provenance>| format!("- {}\n", step.described(top).trim_end().replace('\n', "\n  "));
                resource.add_metadata(
                    "annotations",
                    TRANSFORMATIONS,
                    &resource.transformers.iter().map(item).collect::<String>(),
                );
            }
            _ => {}
        }
    }
}
