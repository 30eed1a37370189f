//! Every built-in rule.

use crate::finding::Rule;
use crate::{builtin, crd, load, meta, relations, schema, values};

/// Input that breaks these was never read, so nothing can be said in its favour.
const UNPARSABLE: [&Rule; 2] = [&schema::SYNTAX, &schema::INPUT_LIMIT];

pub(crate) fn all() -> impl Iterator<Item = &'static Rule> {
    let own = [
        super::acknowledge::RULES,
        super::lint::RULES,
        super::selection::RULES,
        super::settle::RULES,
        load::cluster::RULES,
    ];
    let checks = values::rules()
        .chain(schema::rules())
        .chain(meta::rules())
        .chain(builtin::rules())
        .chain(crd::rules())
        .chain(relations::rules());
    #[cfg(feature = "cloudformation")]
    let checks = checks.chain(crate::cloudformation::rules());
    checks.chain(own.into_iter().flatten().copied())
}

pub(crate) fn sorted() -> Vec<&'static Rule> {
    let mut rules: Vec<_> = all().collect();
    rules.sort_by_key(|rule| rule.id);
    rules
}

pub(crate) fn find(id: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.id == id)
}

/// Whether the user may acknowledge findings of this rule, or change their severity.
pub(crate) fn can_be_accepted(id: &str) -> bool {
    UNPARSABLE.iter().all(|rule| rule.id != id)
}

#[cfg(test)]
mod tests;
