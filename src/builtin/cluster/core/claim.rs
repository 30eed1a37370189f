//! PersistentVolumeClaim.

use crate::builtin::cluster::deprecations::{annotation, deprecated};
use crate::builtin::volume_claim::{data_sources, wanted_volume};
use crate::cursor::Cursor;
use crate::meta::{Scoped, dns_named};

pub(crate) fn persistent_volume_claim(object: Cursor<'_>) {
    dns_named(object, Scoped::Namespaced);
    deprecated(annotation(object, "volume.beta.kubernetes.io/storage-class"), "use `spec.storageClassName`");
    let spec = object.field("spec");
    wanted_volume(spec);

    // From a claim, though not from a template, the server drops sources that it does not support.
    let reference = spec.field("dataSourceRef");
    let reference = reference.only_if(reference.field("namespace").nonzero().is_absent());
    let source = spec.field("dataSource");
    let is_supported = matches!(
        (source.field("apiGroup").str_or(""), source.field("kind").str()),
        (Some(""), Some("PersistentVolumeClaim")) | (Some("snapshot.storage.k8s.io"), Some("VolumeSnapshot"))
    );
    data_sources(source.only_if(is_supported || reference.is_present()), reference);
}
