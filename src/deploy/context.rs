//! What rendering a declaration needs beside the declaration.

use std::path::Path;
use std::sync::Arc;

use super::Rendering;
use super::helm::Helm;
use super::kustomize::Kustomize;
use super::pulled::Pulled;
use super::sources::Identity;
use crate::document::Value;
use crate::source::Reader;
use crate::values::Filling;
use crate::version::KubernetesVersion;

/// What the user and git say, which holds for as long as a [`Deployer`](super::Deployer) lives.
#[derive(Clone, Default)]
pub(crate) struct Settings {
    /// The URLs of the repository's git remotes.
    pub remotes: Vec<String>,
    pub version: KubernetesVersion,
    /// More sets of values for each chart that nothing uses.
    pub helm_values: Vec<Value>,
    pub helm_cache: Option<std::path::PathBuf>,
    pub pulled: Arc<Pulled>,
    /// From the flags. It is applied to every target.
    pub filling: Filling,
}

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub settings: &'a Settings,
    pub kustomize: &'a Kustomize,
    pub helm: &'a Helm,
    pub identity: &'a Identity,
    /// For what no Flux Kustomization reaches.
    pub loose_filling: &'a Filling,
    /// Those of the CRDs that the cluster is known to have so far.
    pub api_versions: &'a [String],
}

impl Context<'_> {
    /// Builds `folder` with its kustomization as it is.
    pub fn build(&self, reader: &Reader<'_>, folder: &Path) -> Rendering {
        Rendering::clone(&self.kustomize.build(reader, folder, self.helm))
    }

    /// Builds `folder` with a kustomization that was edited or made.
    pub fn build_with(&self, reader: &Reader<'_>, folder: &Path, kustomization: &Value) -> Rendering {
        self.kustomize.build_value(reader, folder, kustomization, self.helm)
    }
}
