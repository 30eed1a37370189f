//! The `Schema` trait, its implementations, and the structural walker.

pub(crate) mod availability;
mod objects;
mod syntax;
mod walk;

pub(crate) use objects::{Object, objects, type_meta};
pub(crate) use syntax::{INPUT_LIMIT, SYNTAX, duplicate_keys, syntax_finding};
pub(crate) use walk::{Extent, walk, wrong_type};

use crate::finding::Rule;

pub(crate) fn rules() -> impl Iterator<Item = &'static Rule> {
    [syntax::RULES, objects::RULES, availability::RULES].into_iter().chain(walk::RULES).flatten().copied()
}
