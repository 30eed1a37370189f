//! The sources of a PersistentVolume. Most are those of a pod's volumes, with Secrets in any namespace.

use crate::builtin::workloads::csi_driver_name;
use crate::builtin::workloads::{host_path, storage_plugin};
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name;
use crate::meta::{NAME_FORMAT, example, required};

rules! {
    /// A PersistentVolume has exactly one source, such as `csi`, `nfs` or `local`. A `local` volume also needs
    /// `nodeAffinity`, which says where it is.
    VOLUME_SOURCE = Error("persistent-volume-source", 1, example!(
        "v1", "PersistentVolume", "spec:", "  accessModes: [ReadWriteOnce]", "  capacity: {storage: 1Gi}",
        "  local: {path: /mnt/disk}"
    ));
}

/// The server lets `flexVolume` stand beside any one source that precedes it here.
#[rustfmt::skip]
const SOURCES: [&str; 22] = [
    "awsElasticBlockStore", "cephfs", "cinder", "fc", "flocker", "gcePersistentDisk", "glusterfs", "hostPath", "iscsi",
    "nfs", "quobyte", "rbd",
    "flexVolume",
    "azureDisk", "azureFile", "csi", "local", "photonPersistentDisk", "portworxVolume", "scaleIO", "storageos",
    "vsphereVolume",
];

/// Checks the one source of `spec`, and returns its field's name.
pub(super) fn source(spec: Cursor<'_>, volume_name: Cursor<'_>) -> Option<&'static str> {
    let written = SOURCES.into_iter().map(|name| (name, spec.field(name))).filter(|(_, source)| !source.is_absent());
    let Some((name, first)) = written.clone().next() else {
        spec.report(&VOLUME_SOURCE, "the volume needs a source, such as `csi`, `nfs` or `local`");
        return None;
    };
    if let Some((_, second)) = written.clone().skip(1).find(|(name, _)| *name != "flexVolume") {
        spec.at_most_one_of(&[first, second], &VOLUME_SOURCE);
        return None;
    }
    for (name, source) in written {
        match name {
            "csi" => csi(source),
            "hostPath" | "local" => host_path(source),
            _ => {
                storage_plugin(name, source, volume_name);
                namespaces(name, source);
            }
        }
    }
    first.is_present().then_some(name)
}

pub(super) fn takes_mount_options(source: &str) -> bool {
    !matches!(
        source,
        "csi" | "fc" | "flexVolume" | "flocker" | "hostPath" | "local" | "portworxVolume" | "scaleIO" | "storageos"
    )
}

fn csi(source: Cursor<'_>) {
    csi_driver_name(source.field("driver"));
    required(source, "volumeHandle");
    // The server does not check `nodeStageSecretRef`.
    for name in
        ["controllerPublishSecretRef", "controllerExpandSecretRef", "nodePublishSecretRef", "nodeExpandSecretRef"]
    {
        source.field(name).if_present(|secret| {
            required(secret, "name").conforms(name::dns_subdomain, &NAME_FORMAT);
            required(secret, "namespace").conforms(name::dns_label, &NAME_FORMAT);
        });
    }
}

/// What a source has here and not in a pod, whose own namespace holds all that it refers to.
fn namespaces(name: &str, source: Cursor<'_>) {
    let secret = source.field("secretRef");
    match name {
        "azureFile" if source.field("secretNamespace").is_present() => _ = required(source, "secretNamespace"),
        "glusterfs" => _ = source.field("endpointsNamespace").conforms(name::dns_label, &NAME_FORMAT),
        "cinder" | "storageos" if secret.is_present() => _ = required(secret, "namespace"),
        "iscsi" if secret.is_present() => _ = required(secret, "name"),
        _ => {}
    }
}
