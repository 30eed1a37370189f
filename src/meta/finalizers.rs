//! Finalizers.

use super::example;
use super::kinds::needs_qualified_finalizers;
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
    if !finalizers.is_present() {
        return;
    }
    let unqualified = if needs_qualified_finalizers(object) { &FINALIZER } else { &UNQUALIFIED_FINALIZER };
    finalizers.items().for_each(|item| finalizer(item, unqualified));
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
