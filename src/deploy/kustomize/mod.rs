//! kustomize 5, without plugins or a network, and with each node's origin kept.

mod accumulation;
mod bases;
mod build_metadata;
mod charts;
mod config;
mod dialect;
mod failure;
mod fields;
mod finish;
mod generators;
mod id;
mod kustomization;
mod layer;
mod manifests;
mod name_hash;
mod name_references;
mod order;
mod patch;
mod paths;
mod plugins;
mod replacement;
mod resource;
mod selector;
mod size;
#[cfg(test)]
mod tests;
mod transform;
mod vars;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use accumulation::Accumulation;
pub(crate) use kustomization::{file_in, is_component, named_paths, read};
use layer::{Inherited, Layer};
pub(crate) use patch::drop_warnings_of_used_patches;

use super::Rendering;
use crate::document::Value;
use crate::finding::rules;
use crate::source::{Memo, Reader};

rules! {
    /// A kustomization must build: its files exist, its fields are known, its patches apply and no object comes twice.
    KUSTOMIZE_BUILD = Error("kustomize-build", 2, "//- kustomization.yaml\nresources: [deployment.yaml]\n");
    /// A patch's target should select an object. kustomize passes over one that selects none, without a word.
    UNMATCHED_PATCH = Warning("unmatched-patch", 2, concat!(
        "//- kustomization.yaml\nconfigMapGenerator: [{name: settings}]\npatches:\n",
        "  - target: {name: setings}\n    patch: '[{\"op\": \"add\", \"path\": \"/immutable\", \"value\": true}]'\n",
    ));
    /// What a remote base, another repository or a kustomize plugin adds or changes is not checked.
    UNCHECKED_RESOURCE = Warning("unchecked-resource", 2,
        "//- kustomization.yaml\nresources: ['https://git.example/shop/deploy//base?ref=v1']\n");
}

/// What a build needs from beyond the repository's own files.
pub(crate) trait Extensions: Sync {
    /// The objects of one item of `helmCharts`, in a kustomization of `folder` whose `helmGlobals` are `globals`.
    fn chart(&self, reader: &Reader<'_>, folder: &Path, chart: &Value, globals: Option<&Value>) -> Rendering;

    /// Where a copy of a remote file or folder lies. If there is none, the error may say how to get it.
    fn remote(&self, _: &Reader<'_>, _url: &str) -> std::result::Result<PathBuf, Option<String>> {
        Err(None)
    }
}

/// Leaves charts and remote bases unchecked.
#[cfg(any(test, fuzzing))]
pub(crate) struct NoExtensions;

#[cfg(any(test, fuzzing))]
impl Extensions for NoExtensions {
    fn chart(&self, _: &Reader<'_>, _: &Path, chart: &Value, _: Option<&Value>) -> Rendering {
        Rendering::unchecked("helmCharts", "a chart", chart.origin())
    }
}

/// Builds kustomizations, and remembers each file and base for as long as it stays the same.
#[derive(Default)]
pub(crate) struct Kustomize {
    manifests: Memo<PathBuf, manifests::Manifests>,
    kustomizations: Memo<PathBuf, config::Decoded>,
    bases: Memo<(PathBuf, Inherited), Accumulation>,
    renderings: Memo<PathBuf, Rendering>,
    patterns: selector::Patterns,
}

impl Kustomize {
    /// What `kustomize build` prints for `folder`, in its order.
    pub fn build(&self, reader: &Reader<'_>, folder: &Path, extensions: &dyn Extensions) -> Arc<Rendering> {
        self.renderings.get(reader, &folder.to_owned(), |reader| match read(reader, folder) {
            Ok(kustomization) => self.build_value(reader, folder, &kustomization, extensions),
            Err(finding) => Rendering { findings: vec![finding], ..Rendering::default() },
        })
    }

    /// Like `build`, as if `kustomization` were the one in `folder`.
    pub fn build_value(
        &self,
        reader: &Reader<'_>,
        folder: &Path,
        kustomization: &Value,
        extensions: &dyn Extensions,
    ) -> Rendering {
        let decoded = config::decode_kustomization(kustomization);
        let inherited = Inherited { is_traced: build_metadata::is_wanted(&decoded.value), ..Inherited::default() };
        let folder = &reader.without_links(folder);
        let layer = Layer { kustomize: self, reader, extensions, folder, inherited, parent: None };
        let mut accumulation = Accumulation::default();
        layer.apply(&decoded, &mut accumulation);
        finish::finish(accumulation, &decoded.value, folder)
    }
}
