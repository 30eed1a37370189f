//! The volumes of a pod.

use foldhash::{HashMap, HashSet};

use super::containers::PULL_POLICIES;
use super::{Owner, files, storage_plugins};
use crate::builtin::cluster::{claim_spec, claim_template_metadata, csi_driver_name};
use crate::builtin::workloads::fields::{required, set_fields};
use crate::cursor::Cursor;
use crate::document::ValueKind;
use crate::finding::rules;
use crate::format::name::{dns_label, dns_subdomain};
use crate::meta::{ALLOWED_VALUE, NAME_FORMAT, RANGE, REQUIRED};
use crate::wording::{did_you_mean, quote};

rules! {
    /// A volume's name is a DNS label, unique in its pod.
    VOLUME_NAME = Error("volume-name", 1, pod!("volumes: [{name: tls.crt, emptyDir: {}}]"));
    /// A volume, and each source of a projected volume, has at most one type. A volume with none is an `emptyDir`.
    VOLUME_SOURCE = Error("volume-source", 1, pod!("volumes: [{name: data, emptyDir: {}, hostPath: {path: /data}}]"));
    /// A mount or a device names a volume of its pod, or a claim template of its StatefulSet.
    UNKNOWN_VOLUME = Error("unknown-volume", 1, container!("volumeMounts: [{name: data, mountPath: /data}]"));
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

#[derive(Clone, Copy)]
pub(super) enum Volume<'a> {
    Listed(Cursor<'a>),
    FromClaimTemplate,
    /// An image volume, on a server that removes it and its mounts unchecked.
    Dropped,
}

impl Volume<'_> {
    /// Whether this volume is, or for all we know may be, of one of these types.
    pub fn may_be(self, types: &[&'static str]) -> bool {
        match self {
            Self::Listed(volume) if sources(volume).next().is_none() && types.contains(&"emptyDir") => true,
            Self::Listed(volume) => types.iter().any(|name| !volume.field(name).is_absent()),
            Self::FromClaimTemplate => types.contains(&"persistentVolumeClaim"),
            Self::Dropped => false,
        }
    }
}

#[derive(Default)]
pub(super) struct Volumes<'a> {
    by_name: HashMap<&'a str, Volume<'a>>,
    /// The server removes every mount of these names, even if another volume has one of them too.
    dropped: HashSet<&'a str>,
    /// Some name is unknown, so any reference may be to that one.
    is_open: bool,
}

impl<'a> Volumes<'a> {
    /// The volume that `reference` names. It is an error if there is none.
    pub fn named(&self, reference: Cursor<'_>) -> Option<Volume<'a>> {
        let name = reference.str()?;
        let volume = self.by_name.get(name).copied();
        if volume.is_none() && !self.is_open {
            // Searching a huge list for each reference would take quadratic time.
            let candidates = self.by_name.keys().copied().take_while(|_| self.by_name.len() <= 200);
            reference
                .report(&UNKNOWN_VOLUME, format!("the pod has no volume named {}", reference.shown()))
                .maybe_help(did_you_mean(name, candidates));
        }
        volume
    }

    pub fn drops(&self, mount: Cursor<'_>) -> bool {
        !self.dropped.is_empty() && mount.field("name").str_or("").is_some_and(|name| self.dropped.contains(name))
    }

    fn add(&mut self, name: Cursor<'a>, volume: Volume<'a>) {
        let Some(text) = name.str() else { return self.is_open = true };
        if let Some(Volume::Listed(earlier)) = self.by_name.insert(text, volume) {
            name.report(&VOLUME_NAME, format!("two volumes are named {}", name.shown()))
                .related(earlier.field("name"), "also used here");
            // A reference may have been meant for either, or for the name that one of them should have.
            self.by_name.remove(text);
            self.is_open = true;
        }
    }
}

pub(super) fn volumes<'a>(list: Cursor<'a>, owner: Owner<'a>) -> Volumes<'a> {
    let claim_templates = match owner {
        Owner::StatefulSet { claim_templates } => Some(claim_templates),
        _ => None,
    };
    let is_open = list.is_unknown() || claim_templates.is_some_and(Cursor::is_unknown);
    let mut volumes = Volumes { is_open, ..Volumes::default() };
    for claim in claim_templates.into_iter().flat_map(Cursor::items) {
        volumes.add(volume_name(claim.field("metadata")), Volume::FromClaimTemplate);
    }
    for item in list.items() {
        let name = item.field("name").str().unwrap_or_default();
        if !item.version_at_least(35) && item.field("image").is_present() {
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

/// A misspelt key may be a mapping too, but it is already reported and so not among the set fields.
fn sources(volume: Cursor<'_>) -> impl Iterator<Item = (&str, Cursor<'_>)> {
    set_fields(volume).filter(|(_, source)| source.node().is_some_and(|node| node.kind() == ValueKind::Object))
}

fn volume(volume: Cursor<'_>, owner: Owner<'_>) {
    let mut sources = sources(volume);
    let Some((name, source)) = sources.next() else { return };
    if let Some((_, second)) = sources.next() {
        return volume.at_most_one_of(&[source, second], &VOLUME_SOURCE);
    }
    match name {
        "configMap" => files::keyed_volume(source, "name"),
        "csi" => csi(source),
        "downwardAPI" => files::downward_volume(source),
        "emptyDir" => empty_dir(source),
        "ephemeral" => claim_template(source.field("volumeClaimTemplate").required(&REQUIRED)),
        "hostPath" => host_path(source),
        "image" => image(source, owner),
        "persistentVolumeClaim" => _ = required(source, "claimName"),
        "projected" => files::projected_volume(source),
        "secret" => files::keyed_volume(source, "secretName"),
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
    required(source, "path").conforms(files::without_parent_steps, &files::VOLUME_PATH);
    source.field("type").nonzero().one_of(TYPES, &ALLOWED_VALUE);
}

fn csi(source: Cursor<'_>) {
    csi_driver_name(source.field("driver"));
    source.field("nodePublishSecretRef").if_present(|secret| {
        required(secret, "name").conforms(dns_subdomain, &NAME_FORMAT);
    });
}

fn image(source: Cursor<'_>, owner: Owner<'_>) {
    if matches!(owner, Owner::Pod) || source.version_at_least(37) {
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
