//! The API server's rules for a CustomResourceDefinition itself.

mod compiled;
mod conversion;
mod cost;
mod junctors;
mod lists;
mod names;
mod structure;
mod validations;
mod versions;

use crate::cursor::Cursor;
use crate::finding::Rule;
use crate::meta::{ALLOWED_VALUE, FORBIDDEN_FIELD, REQUIRED};

pub(super) static RULES: &[&[&Rule]] = &[
    compiled::RULES,
    conversion::RULES,
    cost::RULES,
    junctors::RULES,
    lists::RULES,
    names::RULES,
    structure::RULES,
    validations::RULES,
    versions::RULES,
];

/// Checks a whole CRD of `apiextensions.k8s.io/v1`, after the walker has checked its shape.
pub(crate) fn check_definition(crd: Cursor<'_>) {
    let spec = crd.field("spec").required(&REQUIRED);
    // Schemas come first, because their defaults and rules are compiled only while nothing is wrong.
    spec.field("versions").items().for_each(structure::version_schema);
    compiled::check(spec.field("versions"));
    versions::check(spec.field("versions"));
    names::check(crd.field("metadata"), spec);
    spec.field("scope").nonzero().required(&REQUIRED).one_of(&["Namespaced", "Cluster"], &ALLOWED_VALUE);
    spec.field("conversion").if_present(conversion::check);
    spec.field("preserveUnknownFields").nonzero().if_present(|preserve| {
        preserve
            .report(&FORBIDDEN_FIELD, "`preserveUnknownFields` cannot be true in a new CRD")
            .help("set `x-kubernetes-preserve-unknown-fields: true` in the schema instead");
    });
}
