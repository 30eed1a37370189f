//! PersistentVolume.

use super::volume_sources::{self, VOLUME_SOURCE};
use crate::builtin::cluster::deprecations::{DEPRECATED_SETTING, annotation, annotation_key, deprecated};
use crate::builtin::volume_claim::{access_modes, storage_size};
use crate::builtin::workloads::deprecated_node_label;
use crate::cursor::Cursor;
use crate::format::name;
use crate::gate::Gate;
use crate::meta::{self, ALLOWED_VALUE, FORBIDDEN_FIELD, NAME_FORMAT, REQUIRED, Scoped, dns_named};

pub(crate) fn persistent_volume(object: Cursor<'_>) {
    dns_named(object, Scoped::Cluster);
    let spec = object.field("spec");
    let source = volume_sources::source(spec, object.field("metadata").field("name"));
    shared_fields(spec);
    capacity(spec.field("capacity"));
    reclaim_policy(spec);
    node_affinity(spec.field("nodeAffinity"), source);
    spec.field("storageClassName").nonzero().conforms(name::dns_subdomain, &NAME_FORMAT);
    spec.field("volumeMode").one_of(&["Block", "Filesystem"], &ALLOWED_VALUE);
    if source.is_some_and(|source| source != "csi") {
        spec.field("volumeAttributesClassName")
            .behind(Gate::VolumeAttributesClass)
            .forbidden("without a `csi` source", &FORBIDDEN_FIELD);
    }

    let options = annotation_key(object, "volume.beta.kubernetes.io/mount-options");
    if source.is_some_and(|source| !volume_sources::takes_mount_options(source)) {
        options.forbidden("for this sort of volume", &FORBIDDEN_FIELD);
    }
    deprecated(options, "use `spec.mountOptions`");
    deprecated(annotation(object, "volume.beta.kubernetes.io/storage-class"), "use `spec.storageClassName`");
}

/// A pod's own volume, as a VolumeAttachment describes it.
pub(crate) fn inline_volume_spec(spec: Cursor<'_>) {
    if spec.field("csi").required(&REQUIRED).is_present() {
        volume_sources::source(spec, spec.field("csi").field("driver"));
    }
    shared_fields(spec);
    let [claim, capacity, affinity, class] =
        ["claimRef", "capacity", "nodeAffinity", "storageClassName"].map(|name| spec.field(name));
    for value in [claim, capacity.nonempty(), affinity, class.nonzero()] {
        value.forbidden("in an inline volume", &FORBIDDEN_FIELD);
    }
    spec.field("persistentVolumeReclaimPolicy").nonzero().one_of(&["Retain"], &ALLOWED_VALUE);
    spec.field("volumeMode").one_of(&["Filesystem"], &ALLOWED_VALUE);
}

fn shared_fields(spec: Cursor<'_>) {
    access_modes(spec.field("accessModes"));
    spec.field("volumeAttributesClassName")
        .behind(Gate::VolumeAttributesClass)
        .conforms(name::dns_subdomain, &NAME_FORMAT);
}

fn capacity(capacity: Cursor<'_>) {
    let mut others = capacity.entries().map(|(key, _)| key).filter(|key| !key.is("storage")).peekable();
    if others.peek().is_none() || capacity.entry("storage").is_present() {
        storage_size(capacity.entry("storage"));
    }
    for key in others {
        key.report(&ALLOWED_VALUE, format!("a volume's capacity has only `storage`, not {}", key.shown()));
    }
}

fn reclaim_policy(spec: Cursor<'_>) {
    let policy = spec.field("persistentVolumeReclaimPolicy").nonzero();
    if !policy.one_of(&["Retain", "Delete", "Recycle"], &ALLOWED_VALUE).is("Recycle") {
        return;
    }
    let path = spec.field("hostPath").field("path");
    if path.str().is_some_and(|path| path.starts_with('/') && path.split('/').all(|step| matches!(step, "" | "."))) {
        policy.report(&FORBIDDEN_FIELD, "`Recycle` would erase the node's whole file system").related(path, "the root");
    } else {
        policy.report(&DEPRECATED_SETTING, "`Recycle` is deprecated").help("use dynamic provisioning");
    }
}

fn node_affinity(affinity: Cursor<'_>, source: Option<&str>) {
    if affinity.is_absent() && source == Some("local") {
        affinity.report(&VOLUME_SOURCE, "a `local` volume needs `nodeAffinity`, which says which node has it");
    }
    affinity.if_present(|affinity| meta::node_selector(affinity.field("required").required(&REQUIRED)));
    for term in affinity.field("required").field("nodeSelectorTerms").items() {
        term.field("matchExpressions").items().for_each(|expression| deprecated_node_label(expression.field("key")));
    }
}
