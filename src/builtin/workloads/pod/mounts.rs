//! How a container uses volumes: as file systems, or as block devices.

use foldhash::HashSet;

use super::projections::{VOLUME_PATH, descending_path, without_parent_steps};
use super::volume_index::Volumes;
use crate::cursor::{Cursor, unique, unique_by};
use crate::finding::rules;
use crate::gate::Gate;
use crate::meta::{ALLOWED_VALUE, EXCLUSIVE_FIELDS, required};

rules! {
    /// Each mount and each device of a container has a path of its own.
    MOUNT_PATH = Error(
        "duplicate-mount-path", 1,
        container!("volumeMounts: [{name: a, mountPath: /data}, {name: b, mountPath: /data}]\n  volumes: [{name: a}, {name: b}]"),
    );
    /// The options of a mount fit together. `Bidirectional` propagation needs a privileged container, and a recursive
    /// read-only mount needs `readOnly` and no propagation.
    MOUNT_OPTIONS = Error(
        "mount-options", 1,
        container!("volumeMounts: [{name: a, mountPath: /data, mountPropagation: Bidirectional}]\n  volumes: [{name: a}]"),
    );
    /// A block device comes from a claim, and its container uses that volume only once.
    VOLUME_DEVICE = Error(
        "volume-device", 1,
        container!("volumeDevices: [{name: disk, devicePath: /dev/xvda}]\n  volumes: [{name: disk, emptyDir: {}}]"),
    );
}

pub(super) fn mounts(mounts: Cursor<'_>, container: Cursor<'_>, volumes: &Volumes<'_>) {
    let paths = mounts.items().filter(|item| !volumes.drops(*item)).filter_map(|item| {
        volumes.named(required(item, "name"));
        mount_options(item, container);
        let path = required(item, "mountPath");
        Some((path.str()?, path))
    });
    unique_by(paths, &MOUNT_PATH, |path| format!("two volumes are mounted at {}", path.shown()));
}

fn mount_options(mount: Cursor<'_>, container: Cursor<'_>) {
    for (name, value) in mount.set_fields() {
        match name {
            "subPath" => _ = value.conforms(descending_path, &VOLUME_PATH),
            "subPathExpr" => {
                let expression = value.nonzero().conforms(descending_path, &VOLUME_PATH);
                mount.at_most_one_of(&[mount.field("subPath").nonzero(), expression], &EXCLUSIVE_FIELDS);
            }
            "mountPropagation" => propagation(value, container),
            "recursiveReadOnly" => recursive_read_only(value.behind(Gate::RecursiveReadOnlyMounts), mount),
            _ => {}
        }
    }
}

fn propagation(mode: Cursor<'_>, container: Cursor<'_>) {
    let mode = mode.one_of(&["None", "HostToContainer", "Bidirectional"], &ALLOWED_VALUE);
    if mode.is("Bidirectional") && container.field("securityContext").field("privileged").bool_or(false) == Some(false)
    {
        mode.report(&MOUNT_OPTIONS, "`Bidirectional` propagation needs a container with `privileged: true`");
    }
}

fn recursive_read_only(mode: Cursor<'_>, mount: Cursor<'_>) {
    let mode = mode.one_of(&["Disabled", "IfPossible", "Enabled"], &ALLOWED_VALUE);
    if !matches!(mode.str(), Some("IfPossible" | "Enabled")) {
        return;
    }
    let propagation = mount.field("mountPropagation");
    if mount.field("readOnly").bool_or(false) == Some(false) {
        mode.report(&MOUNT_OPTIONS, "`recursiveReadOnly` needs `readOnly: true`");
    } else if matches!(propagation.str(), Some("HostToContainer" | "Bidirectional")) {
        mode.report(&MOUNT_OPTIONS, "`recursiveReadOnly` needs `mountPropagation` to be `None`")
            .related(propagation, "set here");
    }
}

pub(super) fn devices(devices: Cursor<'_>, container: Cursor<'_>, volumes: &Volumes<'_>) {
    let mounts = container.field("volumeMounts").items().filter(|item| !volumes.drops(*item));
    let values_of = |field| mounts.clone().filter_map(|mount| mount.field(field).str()).collect::<HashSet<_>>();
    let (mounted_volumes, mount_paths) = (values_of("name"), values_of("mountPath"));
    for device in devices.items() {
        let name = required(device, "name");
        let is_claim = volumes.named(name).is_none_or(|volume| volume.may_be(&["persistentVolumeClaim", "ephemeral"]));
        name.fail_if(!is_claim, &VOLUME_DEVICE, || {
            format!("{} must be a `persistentVolumeClaim` or `ephemeral` volume to be a device", name.shown())
        })
        .fail_if(name.str().is_some_and(|name| mounted_volumes.contains(name)), &VOLUME_DEVICE, || {
            format!("{} cannot be both a device and a mount of one container", name.shown())
        });
        let path = required(device, "devicePath").conforms(without_parent_steps, &VOLUME_PATH);
        path.fail_if(path.str().is_some_and(|path| mount_paths.contains(path)), &MOUNT_PATH, || {
            format!("{} is the path of both a device and a mount", path.shown())
        });
    }
    unique(devices.items().map(|device| device.field("name")), &VOLUME_DEVICE);
    unique(devices.items().map(|device| device.field("devicePath")), &MOUNT_PATH);
}
