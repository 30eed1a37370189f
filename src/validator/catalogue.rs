//! Every built-in rule.

use crate::finding::Rule;
use crate::wording::{did_you_mean, quote};
use crate::{builtin, crd, load, meta, relations, schema, update, values};

/// Input that breaks these was never read, so nothing can be said in its favour.
const UNPARSABLE: [&Rule; 2] = [&schema::SYNTAX, &schema::INPUT_LIMIT];

pub(crate) fn all() -> impl Iterator<Item = &'static Rule> {
    let own = [
        super::acknowledge::RULES,
        crate::rules::RULES,
        super::selection::RULES,
        super::settle::RULES,
        load::cluster::RULES,
    ];
    let checks = values::rules()
        .chain(schema::rules())
        .chain(meta::rules())
        .chain(builtin::rules())
        .chain(crd::rules())
        .chain(update::rules())
        .chain(crate::admission::rules())
        .chain(crate::deploy::rules())
        .chain(relations::rules());
    #[cfg(feature = "cloudformation")]
    let checks = checks.chain(crate::cloudformation::rules());
    checks.chain(own.into_iter().flatten().copied())
}

impl Rule {
    /// Every built-in rule, sorted by id.
    pub fn all() -> Vec<&'static Self> {
        let mut rules: Vec<_> = all().collect();
        rules.sort_by_key(|rule| rule.id);
        rules
    }

    /// Whether a comment, an annotation or the configuration can accept its findings.
    pub fn can_be_acknowledged(&self) -> bool {
        can_be_accepted(self.id)
    }

    /// The built-in rule with this id.
    ///
    /// # Errors
    ///
    /// If there is none. The message suggests the nearest.
    pub fn named(id: &str) -> Result<&'static Self, String> {
        find(id).ok_or_else(|| {
            let help = did_you_mean(id, all().map(|rule| rule.id));
            format!(
                "there is no rule {}; {}",
                quote(id),
                help.as_deref().unwrap_or("`validate explain` lists the rules")
            )
        })
    }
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
