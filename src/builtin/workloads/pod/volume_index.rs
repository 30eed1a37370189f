//! The volumes of a pod by name, for the mounts, devices and variables that refer to them.

use foldhash::{HashMap, HashSet};

use crate::cursor::Cursor;
use crate::document::ValueKind;
use crate::finding::rules;
use crate::wording::did_you_mean;

rules! {
    /// A volume's name is a DNS label, unique in its pod.
    VOLUME_NAME = Error("volume-name", 1, pod!("volumes: [{name: tls.crt, emptyDir: {}}]"));
    /// A volume, and each source of a projected volume, has at most one type. A volume with none is an `emptyDir`.
    VOLUME_SOURCE = Error("volume-source", 1, pod!("volumes: [{name: data, emptyDir: {}, hostPath: {path: /data}}]"));
    /// A mount or a device names a volume of its pod, or a claim template of its StatefulSet.
    UNKNOWN_VOLUME = Error("unknown-volume", 1, container!("volumeMounts: [{name: data, mountPath: /data}]"));
}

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
    pub by_name: HashMap<&'a str, Volume<'a>>,
    /// The server removes every mount of these names, even if another volume has one of them too.
    pub dropped: HashSet<&'a str>,
    /// Some name is unknown, so any reference may be to that one.
    pub is_open: bool,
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

    pub fn add(&mut self, name: Cursor<'a>, volume: Volume<'a>) {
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

/// A misspelt key may be a mapping too, but it is already reported and so not among the set fields.
pub(super) fn sources(volume: Cursor<'_>) -> impl Iterator<Item = (&str, Cursor<'_>)> {
    volume.set_fields().filter(|(_, source)| source.node().is_some_and(|node| node.kind() == ValueKind::Object))
}
