//! What comes from outside the repository: downloads, catalogues, the cluster and other programs.

pub(crate) mod catalogue;
#[cfg(feature = "cloudformation")]
pub(crate) mod change_set;
pub(crate) mod cluster;
pub(crate) mod http;
pub(crate) mod kubectl;
pub(crate) mod kustomize;
#[cfg(feature = "cloudformation")]
pub(crate) mod nested_templates;
mod regular;

use std::path::PathBuf;

/// The user's folder for downloads and rendered charts. The bare library has only the one that the variable names.
pub(crate) fn cache_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("KUBE_VALIDATE_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    #[cfg(feature = "network")]
    let chosen = chosen.or_else(|| {
        use etcetera::BaseStrategy;
        Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("kube-validate"))
    });
    chosen
}
