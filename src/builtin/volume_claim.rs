//! The spec of a claim on a volume, in a PersistentVolumeClaim or in a template for one.

use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name;
use crate::format::quantity::Quantity;
use crate::gate::Gate;
use crate::meta::{self, ALLOWED_VALUE, FORBIDDEN_FIELD, NAME_FORMAT, RANGE, REQUIRED, example};

rules! {
    /// `ReadWriteOncePod` gives a volume to a single pod, so it cannot be combined with another access mode.
    ACCESS_MODES = Error("access-modes", 1, example!(
        "v1", "PersistentVolumeClaim", "spec:", "  accessModes: [ReadWriteOncePod, ReadOnlyMany]",
        "  resources: {requests: {storage: 1Gi}}"
    ));

    /// A size of storage is not a whole number of bytes. Most often `m`, a thousandth, was written for `M` or `Mi`.
    FRACTIONAL_STORAGE = Warning("fractional-storage", 1, example!(
        "v1", "PersistentVolumeClaim", "spec:", "  accessModes: [ReadWriteOnce]", "  resources: {requests: {storage: 500m}}"
    ));

    /// A claim's data source is another claim, or an object with an `apiGroup`. If both `dataSource` and
    /// `dataSourceRef` are set, they name the same object.
    DATA_SOURCE = Error("claim-data-source", 1, example!(
        "v1", "PersistentVolumeClaim", "spec:", "  accessModes: [ReadWriteOnce]",
        "  resources: {requests: {storage: 1Gi}}", "  dataSourceRef: {kind: VolumeSnapshot, name: nightly}"
    ));
}

/// The `spec` of a template for claims.
pub(super) fn claim_spec(spec: Cursor<'_>) {
    wanted_volume(spec);
    let (source, reference) = (spec.field("dataSource"), spec.field("dataSourceRef"));
    let namespace = reference.field("namespace").nonzero().conforms(name::dns_label, &NAME_FORMAT);
    let source = if namespace.is_present() {
        source.forbidden("when `dataSourceRef` has a `namespace`", &DATA_SOURCE)
    } else {
        source
    };
    data_sources(source, reference);
}

pub(super) fn wanted_volume(spec: Cursor<'_>) {
    access_modes(spec.field("accessModes"));
    meta::label_selector(spec.field("selector"));
    storage_size(spec.field("resources").field("requests").entry("storage"));
    whole_bytes(spec.field("resources").field("limits").entry("storage"));
    spec.field("storageClassName").nonzero().conforms(name::dns_subdomain, &NAME_FORMAT);
    spec.field("volumeAttributesClassName")
        .behind(Gate::VolumeAttributesClass)
        .nonzero()
        .conforms(name::dns_subdomain, &NAME_FORMAT);
    spec.field("volumeMode").one_of(&["Block", "Filesystem"], &ALLOWED_VALUE);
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
    whole_bytes(
        size.must_be(size.quantity().is_none_or(|bytes| bytes > Quantity::ZERO), &RANGE, || "more than 0".into()),
    );
}

fn whole_bytes(size: Cursor<'_>) {
    if size.quantity().is_some_and(|bytes| bytes.to_milli() % 1000 != 0 && bytes.to_milli() < i64::MAX) {
        size.report(&FRACTIONAL_STORAGE, format!("{} is not a whole number of bytes", size.shown()))
            .help("`m` means a thousandth; write `M` or `Mi` for megabytes, and `1100Mi` rather than `1.1Gi`");
    }
}

pub(super) fn data_sources(source: Cursor<'_>, reference: Cursor<'_>) {
    source.if_present(data_source);
    reference.if_present(data_source);
    if !source.is_present() || !reference.is_present() {
        return;
    }
    let pairs = ["apiGroup", "kind", "name"].map(|name| (name, source.field(name), reference.field(name)));
    if pairs.iter().any(|(_, one, other)| one.is_unknown() || other.is_unknown()) {
        return;
    }
    if let Some((name, ..)) = pairs.into_iter().find(|(_, one, other)| one.str() != other.str()) {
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

/// The `metadata` of a template for claims on volumes or on devices.
pub(super) fn claim_template_metadata(metadata: Cursor<'_>) {
    meta::labels(metadata.field("labels"));
    meta::annotations(metadata.field("annotations"));
    for (key, value) in metadata.entries().filter(|(key, _)| !key.is("labels") && !key.is("annotations")) {
        // Unlike the other fields, these count even when they are zero or empty.
        let is_kept = matches!(
            key.str(),
            Some("deletionGracePeriodSeconds" | "finalizers" | "ownerReferences" | "managedFields")
        );
        let value = if is_kept { value } else { value.nonzero() };
        value.forbidden("in a template, which takes only labels and annotations", &FORBIDDEN_FIELD);
    }
}
