//! Checks of built-in kinds.

use super::Check;
use crate::finding::Rule;

pub(super) static RULES: &[&[&Rule]] = &[];

pub(super) fn check_for(_api_version: &str, _kind: &str) -> Option<Check> {
    None
}
