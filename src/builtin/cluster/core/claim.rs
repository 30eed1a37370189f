//! PersistentVolumeClaim.

use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name;
use crate::format::quantity::Quantity;
use crate::meta::{self, ALLOWED_VALUE, NAME_FORMAT, RANGE, REQUIRED, example};

rules! {
    /// `ReadWriteOncePod` gives a volume to a single pod, so it cannot be combined with another access mode.
    ACCESS_MODES = Error("access-modes", 1, example!(
        "v1", "PersistentVolumeClaim", "spec:", "  accessModes: [ReadWriteOncePod, ReadOnlyMany]",
        "  resources: {requests: {storage: 1Gi}}"
    ));

    /// A claim's data source is another claim, or an object with an `apiGroup`. If both `dataSource` and
    /// `dataSourceRef` are set, they name the same object.
    DATA_SOURCE = Error("claim-data-source", 1, example!(
        "v1", "PersistentVolumeClaim", "spec:", "  accessModes: [ReadWriteOnce]",
        "  resources: {requests: {storage: 1Gi}}", "  dataSourceRef: {kind: VolumeSnapshot, name: nightly}"
    ));
}

/// The `spec` of a claim, or of a template for claims.
pub(crate) fn claim_spec(spec: Cursor<'_>) {
    access_modes(spec.field("accessModes"));
    meta::label_selector(spec.field("selector"));
    storage_size(spec.field("resources").field("requests").entry("storage"));
    spec.field("storageClassName").nonzero().conforms(name::dns_subdomain, &NAME_FORMAT);
    spec.field("volumeAttributesClassName").since(34).nonzero().conforms(name::dns_subdomain, &NAME_FORMAT);
    spec.field("volumeMode").one_of(&["Block", "Filesystem"], &ALLOWED_VALUE);
    data_sources(spec.field("dataSource"), spec.field("dataSourceRef"));
}

pub(super) fn access_modes(modes: Cursor<'_>) {
    for mode in modes.nonzero().required(&REQUIRED).items() {
        mode.one_of(&["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"], &ALLOWED_VALUE);
    }
    let Some(exclusive) = modes.items().find(|mode| mode.is("ReadWriteOncePod")) else { return };
    if let Some(other) = modes.items().find(|mode| mode.is_present() && !mode.is("ReadWriteOncePod")) {
        exclusive
            .report(&ACCESS_MODES, "`ReadWriteOncePod` cannot be combined with another access mode")
            .related(other, "the other mode");
    }
}

pub(super) fn storage_size(size: Cursor<'_>) {
    let size = size.required(&REQUIRED);
    size.must_be(size.quantity().is_none_or(|bytes| bytes > Quantity::ZERO), &RANGE, || "more than 0".into());
}

fn data_sources(source: Cursor<'_>, reference: Cursor<'_>) {
    source.if_present(data_source);
    reference.if_present(data_source);
    if !source.is_present() || !reference.is_present() {
        return;
    }
    let differs = |name: &&'static str| {
        let (one, other) = (source.field(name), reference.field(name));
        !one.is_unknown() && !other.is_unknown() && one.str() != other.str()
    };
    if let Some(name) = ["apiGroup", "kind", "name"].iter().copied().find(differs) {
        source
            .report(&DATA_SOURCE, format!("`dataSource` and `dataSourceRef` must agree, but their `{name}` differs"))
            .related(reference, "the other source");
    }
}

fn data_source(source: Cursor<'_>) {
    source.field("name").nonzero().required(&REQUIRED);
    let kind = source.field("kind").nonzero().required(&REQUIRED);
    let group = source.field("apiGroup").nonzero().conforms(name::dns_subdomain, &NAME_FORMAT);
    kind.fail_if(group.is_absent() && !kind.is("PersistentVolumeClaim"), &DATA_SOURCE, || {
        format!("a source of kind {} needs an `apiGroup`; only `PersistentVolumeClaim` has none", kind.shown())
    });
}
