//! CustomResourceDefinitions, and the custom resources that they define.

mod definition;
mod examples;
mod registry;
mod resource;
mod site;
#[cfg(test)]
mod tests;
mod usable;

pub(crate) use definition::check_definition;
pub(crate) use registry::{Definition, Definitions};
pub(crate) use resource::{UNSERVED_VERSION, check_any_metadata};
pub(crate) use site::Site;
pub(crate) use usable::usable;

use crate::cursor::Cursor;
use crate::finding::Rule;
use crate::format::{Flaw, name};
use crate::meta::{self, Scoped};

pub(crate) fn rules() -> impl Iterator<Item = &'static Rule> {
    [definition::RULES, resource::ALL_RULES].into_iter().flatten().copied().chain([registry::RULES]).flatten().copied()
}

/// A DNS label in any case that starts with a letter.
fn kind_name(text: &str) -> Result<(), Flaw> {
    const SHAPE: &str = "it must be at most 63 letters, digits and inner dashes, and start with a letter";
    name::in_any_case(text, name::dns_1035_label).map_err(|_| Flaw::new("the name of a kind", SHAPE))
}

/// The `metadata` of a CRD or of a custom resource.
fn own_metadata(metadata: Cursor<'_>, scoped: Scoped) {
    // The server overwrites `generation` before it validates.
    if let Some(generation) = metadata.field("generation").node() {
        metadata.scope().mark_unknown(generation);
    }
    meta::object_meta(metadata, name::dns_subdomain, scoped);
}
