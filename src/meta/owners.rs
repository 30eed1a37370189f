//! Owner references.

use super::{REQUIRED, example};
use crate::cursor::{Cursor, unique};
use crate::finding::rules;

rules! {
    /// An owner reference gives its owner's API version, kind, name and UID. Only one owner can be the controller,
    /// and an Event can own nothing.
    OWNER_REFERENCE = Error("owner-reference", 1, example!(
        "v1", "ConfigMap", "  ownerReferences:",
        "    - {apiVersion: apps/v1, kind: Deployment, name: web, uid: a1, controller: true}",
        "    - {apiVersion: apps/v1, kind: Deployment, name: api, uid: b2, controller: true}"
    ));

    /// An object names the same owner twice. The server drops an exact repeat.
    DUPLICATE_OWNER = Warning("duplicate-owner", 1, example!(
        "v1", "ConfigMap", "  ownerReferences:",
        "    - {apiVersion: apps/v1, kind: Deployment, name: web, uid: a1}",
        "    - {apiVersion: apps/v1, kind: Deployment, name: web, uid: a1}"
    ));
}

pub(super) fn owner_references(owners: Cursor<'_>) {
    if !owners.is_present() {
        return;
    }
    owners.items().for_each(owner_reference);
    unique(owners.items().map(|owner| owner.field("uid")), &DUPLICATE_OWNER);

    let mut controllers = owners.items().filter(|owner| owner.field("controller").is_true());
    let Some(first) = controllers.next() else { return };
    for other in controllers.filter(|&other| differ(first, other)) {
        other
            .field("controller")
            .report(&OWNER_REFERENCE, "only one owner can be the controller")
            .related(first.field("controller"), "the first controller");
    }
}

fn owner_reference(owner: Cursor<'_>) {
    let [api_version, kind, ..] =
        ["apiVersion", "kind", "name", "uid"].map(|name| owner.field(name).nonzero().required(&REQUIRED));
    let has_version = |text: &str| !text.ends_with('/') && text.matches('/').count() <= 1;
    api_version
        .must_be(api_version.str().is_none_or(has_version), &OWNER_REFERENCE, || "like `v1` or `apps/v1`".into());
    let is_event = matches!(api_version.str(), Some("v1" | "/v1")) && kind.is("Event");
    kind.fail_if(is_event, &OWNER_REFERENCE, || "an Event cannot be an owner".into());
}

fn differ(one: Cursor<'_>, other: Cursor<'_>) -> bool {
    ["apiVersion", "kind", "name", "uid", "blockOwnerDeletion"].into_iter().any(|name| {
        let (one, other) = (one.field(name), other.field(name));
        !one.is_unknown() && !other.is_unknown() && (one.str(), one.bool()) != (other.str(), other.bool())
    })
}
