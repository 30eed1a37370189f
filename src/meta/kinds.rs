//! Where the rules for metadata differ from kind to kind.

use crate::cursor::Cursor;
use crate::gate::Gate;

/// Whether a finalizer without a domain is refused.
pub(super) fn needs_qualified_finalizers(object: Cursor<'_>) -> bool {
    match group_and_kind(object) {
        Some(("", kind)) => kind != "Event",
        Some(("scheduling.k8s.io", kind)) => kind == "PriorityClass",
        Some((group, _)) => matches!(
            group,
            "apps"
                | "autoscaling"
                | "batch"
                | "certificates.k8s.io"
                | "discovery.k8s.io"
                | "events.k8s.io"
                | "flowcontrol.apiserver.k8s.io"
                | "networking.k8s.io"
                | "rbac.authorization.k8s.io"
                | "resource.k8s.io"
                | "storage.k8s.io"
        ),
        None => false,
    }
}

/// Whether the server keeps `generation` as written. For other kinds it starts the count itself.
pub(super) fn keeps_generation(object: Cursor<'_>) -> bool {
    match group_and_kind(object) {
        Some(("", "Pod")) => !object.has(Gate::PodGeneration),
        Some(("", kind)) => !matches!(kind, "PodTemplate" | "ReplicationController"),
        Some(("autoscaling", _)) => !object.has(Gate::HPAGeneration),
        Some(
            ("apps", "ControllerRevision")
            | ("apiregistration.k8s.io" | "coordination.k8s.io" | "events.k8s.io" | "node.k8s.io", _)
            | ("certificates.k8s.io" | "rbac.authorization.k8s.io" | "storage.k8s.io", _)
            | ("networking.k8s.io", "IPAddress" | "ServiceCIDR")
            | ("resource.k8s.io", "ResourceClaim" | "ResourceClaimTemplate"),
        ) => true,
        _ => false,
    }
}

fn group_and_kind<'a>(object: Cursor<'a>) -> Option<(&'a str, &'a str)> {
    let api_version = object.field("apiVersion").str()?;
    Some((api_version.split_once('/').map_or("", |(group, _)| group), object.field("kind").str()?))
}
