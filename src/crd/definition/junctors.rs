//! `allOf`, `anyOf`, `oneOf` and `not`, which may restrict values but say nothing of their structure.

use super::structure::{common_keywords, forbid, keywords, subschema};
use crate::crd::examples::crd;
use crate::cursor::Cursor;
use crate::finding::rules;

rules! {
    /// Inside `allOf`, `anyOf`, `oneOf` and `not`, a CRD's schema only restricts values. It has no `type`, `default`,
    /// `nullable`, `title`, `description`, `additionalProperties` or `x-kubernetes-` keyword, and does not name
    /// `metadata`. At the root it names only fields that are declared outside too.
    CRD_JUNCTOR = Error("crd-junctor", 1, crd!("{type: string, oneOf: [{type: string, maxLength: 3}]}"));
}

const INSIDE: &str = "inside `allOf`, `anyOf`, `oneOf` or `not`";
const STRUCTURAL_KEYWORDS: &[&str] = &[
    "type",
    "default",
    "nullable",
    "title",
    "description",
    "x-kubernetes-embedded-resource",
    "x-kubernetes-int-or-string",
    "x-kubernetes-list-map-keys",
    "x-kubernetes-list-type",
    "x-kubernetes-map-type",
    "x-kubernetes-preserve-unknown-fields",
    "x-kubernetes-validations",
];

/// Checks the branches of a field's schema.
pub(super) fn check(schema: Cursor<'_>) {
    for (index, branch) in schema.field("allOf").items().enumerate() {
        restriction(branch, index == 0);
    }
    alternatives(schema, true).for_each(|branch| restriction(branch, false));
}

/// The branches of `anyOf`, `oneOf` and `not`.
fn alternatives(schema: Cursor<'_>, may_be_int_or_string: bool) -> impl Iterator<Item = Cursor<'_>> {
    let any_of = schema.field("anyOf");
    let any_of = any_of.only_if(!(may_be_int_or_string && spells_int_or_string(any_of)));
    any_of.items().chain(schema.field("oneOf").items()).chain(Some(schema.field("not")).filter(|not| not.is_present()))
}

/// Exactly `[{type: integer}, {type: string}]`, the one place where a branch may have a type.
fn spells_int_or_string(any_of: Cursor<'_>) -> bool {
    let has_only_type =
        |(branch, kind): (Cursor<'_>, _)| branch.field("type").is(kind) && keywords(branch).count() == 1;
    any_of.len() == 2 && any_of.items().zip(["integer", "string"]).all(has_only_type)
}

fn restriction(schema: Cursor<'_>, may_be_int_or_string: bool) {
    forbid(schema, STRUCTURAL_KEYWORDS, INSIDE, &CRD_JUNCTOR);
    common_keywords(schema);
    schema.field("additionalProperties").nonzero().forbidden(INSIDE, &CRD_JUNCTOR);
    let properties = schema.field("properties");
    properties.entry("metadata").forbidden(INSIDE, &CRD_JUNCTOR);
    let branches = schema.field("allOf").items().chain(alternatives(schema, may_be_int_or_string));
    branches.chain(properties.entries().map(|(_, property)| property)).for_each(|inner| restriction(inner, false));
    subschema(schema, "items").if_present(|items| restriction(items, false));
}

/// Each field that a branch of `schema` names is declared in `declared`. The server asks this of the root alone.
pub(super) fn name_only_declared_fields<'a>(schema: Cursor<'a>, declared: Cursor<'a>) {
    for branch in schema.field("allOf").items().chain(alternatives(schema, false)) {
        is_declared(branch, declared);
    }
}

fn is_declared<'a>(restriction: Cursor<'a>, declared: Cursor<'a>) {
    name_only_declared_fields(restriction, declared);
    let counterpart = |inner: Cursor<'a>, outer: Cursor<'a>| {
        if outer.is_absent() {
            inner.report(&CRD_JUNCTOR, format!("{} is named {INSIDE}, but not declared outside", inner.name()));
        } else {
            is_declared(inner, outer);
        }
    };
    subschema(restriction, "items").if_present(|items| counterpart(items, subschema(declared, "items")));
    restriction.field("properties").nonempty().if_present(|named| {
        let properties = declared.field("properties");
        for (name, inner) in named.entries() {
            counterpart(inner, name.str().map_or(properties.only_if(false), |name| properties.entry(name)));
        }
    });
}
