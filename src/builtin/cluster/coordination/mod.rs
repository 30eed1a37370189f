//! The group `coordination.k8s.io`: leases.

use super::common::{named, required};
use crate::cursor::Cursor;
use crate::format::name;
use crate::format::semver::{self, Semver};
use crate::meta::{self, ALLOWED_VALUE, NAME_FORMAT, RANGE, REQUIRED, Scoped, VALUE_FORMAT};

pub(super) fn lease(object: Cursor<'_>) {
    named(object, Scoped::Namespaced);
    let spec = object.field("spec");
    spec.field("leaseDurationSeconds").at_least(1, &RANGE);
    spec.field("leaseTransitions").at_least(0, &RANGE);
}

pub(super) fn lease_candidate(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), name::config_key, Scoped::Namespaced);
    let spec = object.field("spec");
    required(spec, "leaseName");
    if !spec.version_at_least(32) {
        return;
    }
    let binary = required(spec, "binaryVersion").conforms(semver::check, &VALUE_FORMAT);
    let emulation = spec.field("emulationVersion").nonzero().conforms(semver::check, &VALUE_FORMAT);
    let [own, emulated] = [binary, emulation].map(|version| Semver::parse(version.str()?));
    if own.zip(emulated).is_some_and(|(own, emulated)| own.precedence(&emulated).is_lt()) {
        binary
            .report(&RANGE, "`binaryVersion` cannot be older than `emulationVersion`")
            .related(emulation, "the emulated version");
    }
    let strategy = required(spec, "strategy");
    if strategy.str().is_some_and(|name| name.contains('/')) {
        strategy.conforms(name::qualified_name, &NAME_FORMAT);
    } else if strategy.one_of(&["OldestEmulationVersion"], &ALLOWED_VALUE).is_present() {
        emulation.required(&REQUIRED);
    }
}
