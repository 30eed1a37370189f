//! Configuration, nodes, quotas, CRDs and devices.

use foldhash::HashSet;

use crate::cursor::{Cursor, NameSet};
use crate::update::change::{Change, FORBIDDEN_CHANGE, IMMUTABLE_FIELD};

/// A ConfigMap, or what a Secret shares with one.
pub(super) fn config_update(change: Change<'_>) {
    let is_frozen = change.old.field("immutable").is_true();
    for name in ["immutable", "data", "binaryData"] {
        change.field(name).only_if(is_frozen).refuse(&IMMUTABLE_FIELD, "cannot change after `immutable: true`");
    }
}

pub(super) fn secret_update(change: Change<'_>) {
    change.field("type").unchanged(&IMMUTABLE_FIELD);
    config_update(change);
}

pub(super) fn node_update(change: Change<'_>) {
    let spec = change.field("spec");
    let ranges = if spec.field("podCIDR").is_changed() { "podCIDR" } else { "podCIDRs" };
    spec.field(ranges).once_set().unchanged(&IMMUTABLE_FIELD);
    spec.field("providerID").once_set().unchanged(&IMMUTABLE_FIELD);
    spec.field("externalID").unchanged(&IMMUTABLE_FIELD);
}

/// The order of scopes does not count.
pub(super) fn quota_update(change: Change<'_>) {
    let scopes = change.field("spec").field("scopes");
    let [old, new] = [scopes.old, scopes.new].map(|list| list.items().map(Cursor::str).collect::<HashSet<_>>());
    scopes.only_if(old != new).unchanged(&IMMUTABLE_FIELD);
}

pub(super) fn definition_update(change: Change<'_>) {
    let spec = change.field("spec");
    spec.field("scope").unchanged(&IMMUTABLE_FIELD);
    spec.field("names").field("kind").unchanged(&IMMUTABLE_FIELD);

    let versions = spec.field("versions");
    let stored = versions.old.items().find(|version| version.field("storage").is_true()).map(|it| it.field("name"));
    if let Some(name) =
        stored.filter(|name| name.str().is_some_and(|name| NameSet::of(versions.new, "name").lacks(name)))
    {
        let old_names = NameSet::of(versions.old, "name");
        let mut new_names = versions.new.items().map(|version| version.field("name"));
        let successor = new_names.find(|name| name.str().is_some_and(|name| old_names.lacks(name)));
        successor
            .unwrap_or(versions.new)
            .report(
                &FORBIDDEN_CHANGE,
                format!("objects are stored in the version {}, so it cannot be removed", name.shown()),
            )
            .help(
                "keep it with `storage: false` until its objects are migrated and it has left `status.storedVersions`",
            );
    }
}

pub(super) fn resource_slice_update(change: Change<'_>) {
    let spec = change.field("spec");
    spec.all_unchanged(&["driver", "nodeName"], &IMMUTABLE_FIELD);
    spec.field("pool").field("name").unchanged(&IMMUTABLE_FIELD);
}
