//! The group `coordination.k8s.io`: leases.

use super::common::{named, needed};
use crate::cursor::Cursor;
use crate::format::name;
use crate::meta::{self, RANGE, Scoped};

pub(super) fn lease(object: Cursor<'_>) {
    named(object, Scoped::Namespaced);
    let spec = object.field("spec");
    spec.field("leaseDurationSeconds").at_least(1, &RANGE);
    spec.field("leaseTransitions").at_least(0, &RANGE);
}

pub(super) fn lease_candidate(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), name::config_key, Scoped::Namespaced);
    let spec = object.field("spec");
    needed(spec, "leaseName");
    if spec.version_at_least(32) {
        needed(spec, "binaryVersion");
        if needed(spec, "strategy").is("OldestEmulationVersion") {
            needed(spec, "emulationVersion");
        }
    }
}
