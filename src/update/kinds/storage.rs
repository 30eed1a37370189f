//! PersistentVolumeClaim, PersistentVolume, CSIDriver and CSINode.

use foldhash::HashMap;

use crate::gate::Gate;
use crate::meta::successor_of_node_label;
use crate::update::change::{Change, FORBIDDEN_CHANGE, IMMUTABLE_FIELD};

/// A claim is taken to be bound, with the size that it asked for.
pub(super) fn claim_update(change: Change<'_>) {
    let spec = change.field("spec");
    spec.all_unchanged(&["accessModes", "selector", "volumeMode"], &IMMUTABLE_FIELD);
    data_source(spec);
    spec.field("volumeName").once_set().unchanged(&IMMUTABLE_FIELD);
    storage_class(spec.field("storageClassName"), change.field("metadata").field("annotations"));

    let resources = spec.field("resources");
    resources.unchanged_except(&["requests"], &IMMUTABLE_FIELD);
    resources.field("requests").unchanged_except(&["storage"], &IMMUTABLE_FIELD);
    let size = resources.field("requests").field("storage");
    size.only_if(size.new.quantity() < size.old.quantity()).refuse(&FORBIDDEN_CHANGE, "can only grow");
}

/// The server keeps the source in two fields, and fills either from the other.
fn data_source(spec: Change<'_>) {
    let [old, new] = spec.update.manifests.map(|claim| claim.field("spec"));
    let is_refilled =
        [old.field("dataSource"), new.field("dataSource"), new.field("dataSourceRef")].iter().all(|it| it.is_absent());
    let changed =
        ["dataSource", "dataSourceRef"].map(|name| spec.field(name)).into_iter().find(|field| field.is_changed());
    changed.into_iter().for_each(|field| field.only_if(!is_refilled).unchanged(&IMMUTABLE_FIELD));
}

/// A class can be named later, also in place of the annotation that named it.
fn storage_class(class: Change<'_>, annotations: Change<'_>) {
    let annotation = annotations.entry("volume.beta.kubernetes.io/storage-class");
    let agrees = annotation.old.is_unknown() || class.new.is_unknown() || annotation.old.str() == class.new.str();
    let is_moved = class.old.is_absent() && agrees && annotation.new.is_absent();
    annotation.only_if(!is_moved).unchanged(&IMMUTABLE_FIELD);
    class.only_if(!class.old.is_absent() || !(annotation.old.is_absent() || agrees)).unchanged(&IMMUTABLE_FIELD);
}

pub(super) fn volume_update(change: Change<'_>) {
    for (name, field) in change.field("spec").fields() {
        match name {
            "accessModes"
            | "capacity"
            | "claimRef"
            | "mountOptions"
            | "persistentVolumeReclaimPolicy"
            | "storageClassName" => {}
            "volumeAttributesClassName" if field.new.has(Gate::VolumeAttributesClass) => {
                field.only_if(field.new.is_absent()).refuse(&FORBIDDEN_CHANGE, "cannot be removed")
            }
            "nodeAffinity" => node_affinity(field.once_set().unless(Gate::MutablePVNodeAffinity)),
            "csi" if field.old.is_present() && field.new.is_present() => {
                field.unchanged_except(&["controllerExpandSecretRef"], &IMMUTABLE_FIELD);
                field.field("controllerExpandSecretRef").once_set().unchanged(&IMMUTABLE_FIELD);
            }
            _ => field.unchanged(&IMMUTABLE_FIELD),
        }
    }
}

/// A deprecated label of nodes can give way to its successor.
fn node_affinity(affinity: Change<'_>) {
    let has_same_length = |list: Change<'_>| list.old.len() == list.new.len();
    let is_same_expression = |expression: Change<'_>| {
        let key = expression.field("key");
        let is_succeeded = key.old.str().and_then(successor_of_node_label).is_some_and(|next| key.new.is(next));
        expression.fields().all(|(name, field)| !field.is_changed() || (name == "key" && is_succeeded))
    };
    let is_same_term = |term: Change<'_>| {
        let expressions = term.field("matchExpressions");
        !term.field("matchFields").is_changed()
            && has_same_length(expressions)
            && expressions.items().all(is_same_expression)
    };
    let terms = affinity.field("required").field("nodeSelectorTerms");
    affinity.only_if(!(has_same_length(terms) && terms.items().all(is_same_term))).unchanged(&IMMUTABLE_FIELD);
}

pub(super) fn csi_driver_update(change: Change<'_>) {
    let spec = change.field("spec");
    spec.all_unchanged(&["attachRequired", "volumeLifecycleModes"], &IMMUTABLE_FIELD);
    spec.unless(Gate::MutableCsiDriverSettings).all_unchanged(&["fsGroupPolicy", "podInfoOnMount"], &IMMUTABLE_FIELD);
}

/// Drivers come and go, but one that stays does not change.
pub(super) fn csi_node_update(change: Change<'_>) {
    let drivers = change.field("spec").field("drivers");
    let old: HashMap<_, _> = drivers.old.items().filter_map(|old| Some((old.field("name").str()?, old))).collect();
    for driver in drivers.new.items().filter_map(|new| Some(drivers.item(*old.get(new.field("name").str()?)?, new))) {
        driver.unchanged_except(&["allocatable"], &IMMUTABLE_FIELD);
        driver.field("allocatable").unless(Gate::MutableCSINodeAllocatableCount).unchanged(&IMMUTABLE_FIELD);
    }
}
