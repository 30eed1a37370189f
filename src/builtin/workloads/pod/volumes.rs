//! The volumes of a pod.

use foldhash::HashSet;

use super::context::{PULL_POLICIES, PodOwner};
use super::storage_plugins::csi_driver_name;
use super::volume_index::{VOLUME_NAME, VOLUME_SOURCE, Volume, Volumes, sources};
use super::{projections, storage_plugins};
use crate::builtin::volume_claim::{claim_spec, claim_template_metadata};
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name::{dns_label, dns_subdomain};
use crate::gate::Gate;
use crate::meta::{ALLOWED_VALUE, NAME_FORMAT, RANGE, REQUIRED, required};
use crate::wording::quote;

rules! {
    /// This type of volume is deprecated, and current nodes cannot mount it. Use a CSI driver instead, or for `gitRepo`
    /// an init container.
    RETIRED_VOLUME = Warning("retired-volume-type", 1, pod!("volumes: [{name: data, cephfs: {monitors: [ceph]}}]"));
}

/// Each retired type, and the release from which it no longer works.
const RETIRED: [(&str, &str); 9] = [
    ("photonPersistentDisk", "1.16"),
    ("scaleIO", "1.22"),
    ("flocker", "1.25"),
    ("quobyte", "1.25"),
    ("storageos", "1.25"),
    ("glusterfs", "1.26"),
    ("cephfs", "1.31"),
    ("rbd", "1.31"),
    ("gitRepo", "1.33"),
];

pub(super) fn volumes<'a>(list: Cursor<'a>, owner: PodOwner<'a>) -> Volumes<'a> {
    let claim_templates = match owner {
        PodOwner::StatefulSet { claim_templates } => Some(claim_templates),
        _ => None,
    };
    let is_open = list.is_unknown() || claim_templates.is_some_and(Cursor::is_unknown);
    let mut volumes = Volumes { is_open, ..Volumes::default() };
    for claim in claim_templates.into_iter().flat_map(Cursor::items) {
        volumes.add(volume_name(claim.field("metadata")), Volume::FromClaimTemplate);
    }
    for item in list.items() {
        let name = item.field("name").str().unwrap_or_default();
        if !item.has(Gate::ImageVolume) && item.field("image").is_present() {
            volumes.is_open |= item.field("name").is_unknown();
            volumes.dropped.insert(name);
            volumes.by_name.entry(name).or_insert(Volume::Dropped);
        } else if matches!(volumes.by_name.get(name), Some(Volume::FromClaimTemplate)) {
            // A claim template takes its place.
        } else {
            volumes.add(volume_name(item), Volume::Listed(item));
            volume(item, owner);
        }
    }
    volumes
}

fn volume_name(owner: Cursor<'_>) -> Cursor<'_> {
    owner.field("name").nonzero().required(&VOLUME_NAME).conforms(dns_label, &VOLUME_NAME)
}

fn volume(volume: Cursor<'_>, owner: PodOwner<'_>) {
    let mut sources = sources(volume);
    let Some((name, source)) = sources.next() else { return };
    if let Some((_, second)) = sources.next() {
        return volume.at_most_one_of(&[source, second], &VOLUME_SOURCE);
    }
    match name {
        "configMap" => projections::keyed_volume(source, "name"),
        "csi" => csi(source),
        "downwardAPI" => projections::downward_volume(source),
        "emptyDir" => empty_dir(source),
        "ephemeral" => claim_template(source.field("volumeClaimTemplate").required(&REQUIRED)),
        "hostPath" => host_path(source),
        "image" => image(source, owner),
        "persistentVolumeClaim" => _ = required(source, "claimName"),
        "projected" => projections::projected_volume(source),
        "secret" => projections::keyed_volume(source, "secretName"),
        _ => storage_plugin(name, source, volume.field("name")),
    }
}

pub(in crate::builtin) fn storage_plugin(name: &str, source: Cursor<'_>, volume_name: Cursor<'_>) {
    storage_plugins::source(name, source, volume_name);
    if let Some((_, release)) = RETIRED.iter().find(|(retired, _)| *retired == name) {
        let message = format!("{} volumes are deprecated, and do not work from Kubernetes {release}", quote(name));
        source.report(&RETIRED_VOLUME, message);
    }
}

fn empty_dir(source: Cursor<'_>) {
    let limit = source.field("sizeLimit");
    limit.must_be(!limit.quantity().is_some_and(|size| size.is_negative()), &RANGE, || "0 or more".to_owned());
}

pub(in crate::builtin) fn host_path(source: Cursor<'_>) {
    const TYPES: &[&str] =
        &["Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice"];
    required(source, "path").conforms(projections::without_parent_steps, &projections::VOLUME_PATH);
    source.field("type").nonzero().one_of(TYPES, &ALLOWED_VALUE);
}

fn csi(source: Cursor<'_>) {
    csi_driver_name(source.field("driver"));
    source.field("nodePublishSecretRef").if_present(|secret| {
        required(secret, "name").conforms(dns_subdomain, &NAME_FORMAT);
    });
}

fn image(source: Cursor<'_>, owner: PodOwner<'_>) {
    if matches!(owner, PodOwner::Pod) || source.has(Gate::ImageVolumeReferenceInTemplates) {
        required(source, "reference");
    }
    source.field("pullPolicy").nonzero().one_of(PULL_POLICIES, &ALLOWED_VALUE);
}

fn claim_template(template: Cursor<'_>) {
    claim_template_metadata(template.field("metadata"));
    claim_spec(template.field("spec"));
}

/// An ephemeral volume gets a claim named `POD-VOLUME`. That must be a valid name, and no other volume can use it.
pub(super) fn generated_claims(volumes: Cursor<'_>, pod_name: Cursor<'_>) {
    let Some(pod_name) = pod_name.nonzero().str() else { return };
    let volumes = volumes.items();
    let mut generated = HashSet::default();
    for name in
        volumes.clone().filter(|volume| volume.field("ephemeral").is_present()).map(|volume| volume.field("name"))
    {
        let Some(claim) = name.str().map(|name| format!("{pod_name}-{name}")) else { continue };
        name.fail_if(claim.len() > 253, &VOLUME_NAME, || {
            "the claim is named after the pod and this volume, and together they exceed 253 characters".to_owned()
        });
        generated.insert(claim);
    }
    if generated.is_empty() {
        return;
    }
    for claim in volumes.map(|volume| volume.field("persistentVolumeClaim").field("claimName")) {
        claim.fail_if(claim.str().is_some_and(|name| generated.contains(name)), &VOLUME_SOURCE, || {
            format!("the claim {} belongs to an ephemeral volume of this pod", claim.shown())
        });
    }
}
