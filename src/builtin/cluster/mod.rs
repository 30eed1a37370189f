//! Kinds that make up a cluster around its workloads: networking, configuration, storage and access.

mod core;

pub(crate) use self::core::claim::claim_spec;
use super::Check;
use crate::finding::Rule;

pub(super) static RULES: &[&[&Rule]] = &[core::claim::RULES];

pub(super) fn check_for(_api_version: &str, _kind: &str) -> Option<Check> {
    None
}
