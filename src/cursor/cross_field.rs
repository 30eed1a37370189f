//! Constraints on several values at once.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::Cursor;
use crate::finding::Fix;
use crate::finding::Rule;
use crate::repair;
use crate::wording;

/// Up to this many values, comparing each pair is quicker than hashing, and allocates nothing.
const FEW: usize = 8;

/// No two of these scalars are equal.
pub(crate) fn unique<'a>(values: impl Iterator<Item = Cursor<'a>>, rule: &'static Rule) {
    let keyed = values.filter(|value| value.is_present()).map(|value| ((value.str(), value.int()), value));
    unique_by(keyed, rule, |value| format!("{} is used twice", value.shown()));
}

/// No two of these keys are equal. Each comes with the cursor at which to report it.
pub(crate) fn unique_by<'a, K: Hash + Eq>(
    keyed: impl Iterator<Item = (K, Cursor<'a>)>,
    rule: &'static Rule,
    message: impl Fn(Cursor<'a>) -> String,
) {
    let mut few: [Option<(K, Cursor<'a>)>; FEW] = Default::default();
    let mut many = HashMap::default();
    for (key, value) in keyed {
        let among_few = few.iter().flatten().find(|(earlier, _)| *earlier == key).map(|(_, first)| first);
        if let Some(&first) = among_few.or_else(|| many.get(&key)) {
            value.report(rule, message(value)).related(first, "first used here");
        } else if let Some(free) = few.iter_mut().find(|slot| slot.is_none()) {
            *free = Some((key, value));
        } else {
            many.insert(key, value);
        }
    }
}

impl<'a> Cursor<'a> {
    /// Exactly one of these alternatives of this struct is set.
    pub fn exactly_one_of(self, alternatives: &[Cursor<'a>], rule: &'static Rule) {
        self.at_least_one_of(alternatives, rule);
        self.at_most_one_of(alternatives, rule);
    }

    pub fn at_least_one_of(self, alternatives: &[Cursor<'a>], rule: &'static Rule) {
        if alternatives.iter().all(|alternative| alternative.is_absent()) {
            let names: Vec<_> = alternatives.iter().map(|alternative| alternative.name()).collect();
            self.report(rule, format!("{} needs one of {}", self.name(), names.join(", ")));
        }
    }

    pub fn at_most_one_of(self, alternatives: &[Cursor<'a>], rule: &'static Rule) {
        let mut present = alternatives.iter().filter(|alternative| alternative.is_present());
        if let (Some(first), Some(second)) = (present.next(), present.next()) {
            self.report(rule, format!("{} and {} cannot both be set", first.name(), second.name()))
                .related(*second, "remove this or the other");
        }
    }
}

/// Names that other fields refer to, such as a pod's volumes.
pub(crate) struct NameSet<'a> {
    names: HashSet<&'a str>,
    /// Some name is unknown, so any reference may be to that one.
    is_open: bool,
}

impl<'a> NameSet<'a> {
    /// The field `key` of each item of `list`. Collect after checking them, so that a faulty name opens the set.
    pub fn of(list: Cursor<'a>, key: &'static str) -> Self {
        let mut set = Self { names: HashSet::default(), is_open: list.is_unknown() };
        for name in list.items().map(|item| item.field(key)) {
            set.is_open |= name.is_unknown();
            set.names.extend(name.str());
        }
        set
    }

    pub fn lacks(&self, name: &str) -> bool {
        !self.is_open && !self.names.contains(name)
    }

    /// `reference` names a member. `what` completes "there is no … named `x`".
    pub fn check(&self, reference: Cursor<'_>, what: &str, rule: &'static Rule) {
        if let Some(name) = reference.str().filter(|name| self.lacks(name)) {
            // Searching a huge set for each reference would take quadratic time.
            let candidates = self.names.iter().copied().take_while(|_| self.names.len() <= 200);
            reference
                .report(rule, format!("there is no {what} named {}", reference.shown()))
                .maybe_help(wording::did_you_mean(name, candidates.clone()))
                .fix(|node| repair::respell_among(node, candidates).map(Fix::guessed));
        }
    }
}
