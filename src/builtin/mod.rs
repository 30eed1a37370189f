//! The API server's own rules for built-in kinds, applied after an object has been decoded.

mod admission;
mod cluster;
mod expression;
mod resource;
mod signer;
mod volume_claim;
mod workloads;

use crate::cursor::Cursor;
use crate::finding::Rule;

pub(crate) fn rules() -> impl Iterator<Item = &'static Rule> {
    let areas = [workloads::RULES, cluster::RULES, admission::RULES, resource::RULES];
    areas.into_iter().flatten().copied().chain([volume_claim::RULES]).flatten().copied()
}

pub(crate) fn check(object: Cursor<'_>, api_version: &str, kind: &str) {
    let areas = [workloads::check_for, cluster::check_for, admission::check_for, resource::check_for];
    if let Some(check) = areas.iter().find_map(|check_for| check_for(api_version, kind)) {
        check(object);
    }
}
