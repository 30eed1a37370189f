//! Ways of reading fields that most workload checks need.

use crate::cursor::Cursor;
use crate::meta::{ALLOWED_VALUE, RANGE, REQUIRED};

/// The fields of a struct that are set. One pass over these is quicker than a look-up of each that might be.
#[inline]
pub(super) fn set_fields(parent: Cursor<'_>) -> impl Iterator<Item = (&str, Cursor<'_>)> + Clone {
    parent
        .entries()
        .filter(|(_, value)| value.is_present())
        .filter_map(|(key, value)| Some((key.node()?.text(), value)))
}

/// A field that must be set, to something other than `""`, 0 or `[]`.
#[inline]
pub(in crate::builtin) fn required<'a>(parent: Cursor<'a>, name: &'static str) -> Cursor<'a> {
    parent.field(name).nonzero().required(&REQUIRED)
}

/// A field that must be set to one of these words.
pub(super) fn required_choice<'a>(parent: Cursor<'a>, name: &'static str, choices: &[&str]) -> Cursor<'a> {
    let field = parent.field(name).nonzero();
    if field.is_absent() {
        field.report_missing(&REQUIRED).help(format!("use {}", crate::wording::list(choices, "or")));
    }
    field.one_of(choices, &ALLOWED_VALUE)
}

/// None of these fields is below zero.
pub(super) fn not_negative(parent: Cursor<'_>, names: &[&'static str]) {
    for name in names {
        parent.field(name).at_least(0, &RANGE);
    }
}

/// The field that names an object, and the length of the name. The server adds five characters to a `generateName`.
pub(super) fn name_and_length(metadata: Cursor<'_>) -> Option<(Cursor<'_>, usize)> {
    const LONGEST_PREFIX: usize = 58;
    let name = metadata.field("name").nonzero();
    if !name.is_absent() {
        return Some((name, name.str()?.len()));
    }
    let prefix = metadata.field("generateName").nonzero();
    Some((prefix, prefix.str()?.len().min(LONGEST_PREFIX) + 5))
}
