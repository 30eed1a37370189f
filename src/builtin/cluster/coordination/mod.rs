//! The group `coordination.k8s.io`: leases.

use crate::cursor::Cursor;
use crate::format::name;
use crate::format::semver;
use crate::gate::Gate;
use crate::meta::{self, ALLOWED_VALUE, NAME_FORMAT, RANGE, REQUIRED, Scoped, VALUE_FORMAT, dns_named, required};

pub(super) fn lease(object: Cursor<'_>) {
    dns_named(object, Scoped::Namespaced);
    let spec = object.field("spec");
    spec.field("leaseDurationSeconds").at_least(1, &RANGE);
    spec.field("leaseTransitions").at_least(0, &RANGE);
}

pub(super) fn lease_candidate(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), name::config_key, Scoped::Namespaced);
    let spec = object.field("spec");
    required(spec, "leaseName");
    if !spec.has(Gate::LeaseCandidateStrategy) {
        return;
    }
    let binary = required(spec, "binaryVersion").conforms(semver::check, &VALUE_FORMAT);
    let emulation = spec.field("emulationVersion").nonzero().conforms(semver::check, &VALUE_FORMAT);
    let [own, emulated] = [binary, emulation].map(|version| ::semver::Version::parse(version.str()?).ok());
    if own.zip(emulated).is_some_and(|(own, emulated)| own.cmp_precedence(&emulated).is_lt()) {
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
