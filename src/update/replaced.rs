//! What an object's own annotations tell Flux, Argo CD and Helm about applying it.

use crate::document::Node;
use crate::stored::ApplyMode;

fn annotation<'a>(object: Node<'a>, key: &str) -> Option<&'a str> {
    object.find(&["metadata", "annotations", key])?.as_str()
}

/// Flux reads these from labels too.
fn flux_policy_is(object: Node<'_>, key: &str, value: &str) -> bool {
    let settings = ["annotations", "labels"].map(|map| object.find(&["metadata", map, key]));
    settings.into_iter().flatten().any(|setting| setting.text().eq_ignore_ascii_case(value))
}

pub(super) fn has_sync_option(object: Node<'_>, option: &str) -> bool {
    let options = annotation(object, "argocd.argoproj.io/sync-options");
    options.is_some_and(|options| options.split(',').any(|own| own.trim() == option))
}

pub(super) fn is_hook(object: Node<'_>) -> bool {
    ["helm.sh/hook", "argocd.argoproj.io/hook"].iter().any(|key| annotation(object, key).is_some())
}

/// Whether the tool never has an update of this object refused: it creates the object anew, or leaves it alone.
pub(crate) fn is_replaced(object: Node<'_>) -> bool {
    is_hook(object)
        || flux_policy_is(object, "kustomize.toolkit.fluxcd.io/force", "enabled")
        || flux_policy_is(object, "kustomize.toolkit.fluxcd.io/ssa", "IfNotPresent")
        || flux_policy_is(object, "kustomize.toolkit.fluxcd.io/ssa", "Ignore")
        || flux_policy_is(object, "kustomize.toolkit.fluxcd.io/reconcile", "disabled")
        || (has_sync_option(object, "Force=true") && has_sync_option(object, "Replace=true"))
}

/// The mode that the object asks Argo CD for, whatever that of its Application.
pub(super) fn own_mode(object: Node<'_>) -> Option<ApplyMode> {
    let modes = [("ServerSideApply=true", ApplyMode::Server), ("ServerSideApply=false", ApplyMode::Client)];
    modes.into_iter().find(|(option, _)| has_sync_option(object, option)).map(|(_, mode)| mode)
}
