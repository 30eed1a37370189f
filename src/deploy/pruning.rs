//! What a target that prunes takes with an object that it deletes.

use crate::document::Value;
use crate::finding::rules;

rules! {
    /// A target that prunes deletes what it no longer renders, and a new name is a new object. Deleting a
    /// PersistentVolumeClaim loses its volume, a Namespace all within it, and a CRD every object of its kind.
    PRUNED_DATA = Warning("pruned-data", 2, concat!(
        "# validate --against old new\n",
        "//- old/argocd/app.yaml\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: shop}\nspec:\n",
        "  source: {repoURL: git@example.com:shop.git, path: old/shop}\n  syncPolicy: {automated: {prune: true}}\n",
        "//- old/shop/space.yaml\napiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n",
        "//- new/argocd/app.yaml\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: shop}\nspec:\n",
        "  source: {repoURL: git@example.com:shop.git, path: new/shop}\n  syncPolicy: {automated: {prune: true}}\n",
        "//- new/shop/space.yaml\napiVersion: v1\nkind: Namespace\nmetadata: {name: store}\n"));
}

/// What is lost with `object`, if it holds more than its manifest.
pub(crate) fn loss(object: &Value) -> Option<&'static str> {
    match (object.str_at("apiVersion")?, object.str_at("kind")?) {
        ("v1", "PersistentVolumeClaim") => Some("the data on its volume"),
        ("v1", "Namespace") => Some("everything in it"),
        (_, "CustomResourceDefinition") => Some("every object of its kind"),
        _ => None,
    }
}

pub(crate) fn is_protected(object: &Value) -> bool {
    let says = |key: &str, word: &str| {
        ["annotations", "labels"]
            .iter()
            .filter_map(|field| object.find(&["metadata", field, key]))
            .any(|it| it.text().contains(word))
    };
    says("kustomize.toolkit.fluxcd.io/prune", "disabled")
        || says("kustomize.toolkit.fluxcd.io/reconcile", "disabled")
        || says("argocd.argoproj.io/sync-options", "Prune=false")
        || says("argocd.argoproj.io/sync-options", "Prune=confirm")
        || says("helm.sh/resource-policy", "keep")
}
