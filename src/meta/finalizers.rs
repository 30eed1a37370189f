//! Finalizers.

use super::example;
use crate::cursor::Cursor;
use crate::finding::{Rule, rules};
use crate::format::name;

rules! {
    /// A finalizer is a name like `example.com/cleanup`. On most built-in kinds only `kubernetes`, `orphan` and
    /// `foregroundDeletion` may lack the domain, and the last two exclude each other.
    FINALIZER = Error("finalizer", 1, example!("v1", "ConfigMap", "  finalizers: [cleanup]"));

    /// A finalizer without a domain and a `/` may collide with that of another controller. The server accepts it
    /// on custom resources and a few built-in kinds.
    UNQUALIFIED_FINALIZER = Warning("unqualified-finalizer", 1, example!(
        "coordination.k8s.io/v1", "Lease", "  finalizers: [cleanup]"
    ));
}

pub(super) fn finalizers(finalizers: Cursor<'_>, object: Cursor<'_>) {
    for item in finalizers.items() {
        finalizer(item, if needs_domain(object) { &FINALIZER } else { &UNQUALIFIED_FINALIZER });
    }
    let find = |name| finalizers.items().find(|item| item.is(name));
    if let (Some(orphan), Some(foreground)) = (find("orphan"), find("foregroundDeletion")) {
        foreground
            .report(&FINALIZER, "`foregroundDeletion` and `orphan` cannot both be set")
            .related(orphan, "this keeps the dependents that the other deletes");
    }
}

/// `unqualified` is the rule that a name without a domain breaks.
pub(crate) fn finalizer(item: Cursor<'_>, unqualified: &'static Rule) {
    let Some(name) = item.conforms(name::qualified_name, &FINALIZER).str() else { return };
    if !name.contains('/') && !matches!(name, "kubernetes" | "orphan" | "foregroundDeletion") {
        item.report(unqualified, format!("the finalizer {} has no domain", item.shown()))
            .help("write it like `example.com/cleanup`");
    }
}

fn needs_domain(object: Cursor<'_>) -> bool {
    let api_version = object.field("apiVersion").str().unwrap_or_default();
    let kind = object.field("kind").str().unwrap_or_default();
    match api_version.split_once('/').map_or("", |(group, _)| group) {
        "" => api_version == "v1" && kind != "Event",
        "scheduling.k8s.io" => kind == "PriorityClass",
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
        | "storage.k8s.io" => true,
        _ => false,
    }
}
