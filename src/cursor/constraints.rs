//! Constraints on one value. Each returns the cursor for the next, unknown if it failed.

use std::ops::RangeInclusive;

use super::{Cursor, State};
use crate::document::{Node, ValueKind};
use crate::finding::{FindingKind, Fix, Rule};
use crate::format::Flaw;
use crate::repair;
use crate::wording::{self, count};

impl<'a> Cursor<'a> {
    #[inline]
    fn text_to_check(self) -> Option<&'a str> {
        match self.state {
            State::Blank if self.node.kind() == ValueKind::Null && self.node.key().is_none() => Some(""),
            _ => self.str(),
        }
    }

    #[inline]
    pub fn required(self, rule: &'static Rule) -> Self {
        self.required_with_fix(rule, |_| None)
    }

    /// `repair` gets the mapping that lacks this field.
    #[inline]
    pub fn required_with_fix(self, rule: &'static Rule, repair: fn(Node<'_>) -> Option<Fix>) -> Self {
        if !self.is_absent() {
            return self;
        }
        self.report_missing(rule).fix(repair);
        self.into_unknown()
    }

    /// Must be absent. `when` completes "`x` cannot be set …".
    #[inline]
    pub fn forbidden(self, when: &str, rule: &'static Rule) -> Self {
        self.fail_if(self.is_present(), rule, || format!("{} cannot be set {when}", self.name()))
    }

    #[inline]
    pub fn one_of(self, allowed: &[&str], rule: &'static Rule) -> Self {
        match self.text_to_check() {
            Some(text) if !allowed.contains(&text) => self.not_one_of(text, allowed, rule),
            _ => self,
        }
    }

    #[cold]
    fn not_one_of(self, text: &str, allowed: &[&str], rule: &'static Rule) -> Self {
        let named: Vec<_> = allowed.iter().filter(|choice| !choice.is_empty()).map(ToString::to_string).collect();
        let choices = wording::list(&named, "or");
        self.report(rule, format!("{} must be {choices}, not {}", self.name(), self.shown()))
            .kind(FindingKind::NotAllowed { allowed: named })
            .maybe_help(wording::did_you_mean(text, allowed.iter().copied()))
            .fix(|node| repair::respell_among(node, allowed.iter().copied()));
        self.into_unknown()
    }

    #[inline]
    pub fn within(self, range: RangeInclusive<i64>, rule: &'static Rule) -> Self {
        self.must_be(self.int().is_none_or(|number| range.contains(&number)), rule, || {
            format!("from {} to {}", range.start(), range.end())
        })
    }

    #[inline]
    pub fn at_least(self, least: i64, rule: &'static Rule) -> Self {
        self.must_be(self.int().is_none_or(|number| number >= least), rule, || format!("{least} or more"))
    }

    #[inline]
    pub fn at_most(self, most: i64, rule: &'static Rule) -> Self {
        self.must_be(self.int().is_none_or(|number| number <= most), rule, || format!("{most} or less"))
    }

    /// A string of at most so many bytes.
    #[inline]
    pub fn max_len(self, most: usize, rule: &'static Rule) -> Self {
        let len = self.str().map_or(0, str::len);
        self.fail_if(len > most, rule, || format!("{} is {len} bytes long, and the limit is {most}", self.name()))
    }

    /// A list or map of at most so many items.
    #[inline]
    pub fn max_items(self, most: usize, rule: &'static Rule) -> Self {
        self.fail_if(self.len() > most, rule, || {
            format!("{} has {}, and the limit is {most}", self.name(), count(self.len(), "item"))
        })
    }

    /// A string in a format of `crate::format`. A null item is checked as `""`, as the server reads it.
    #[inline]
    pub fn conforms(self, format: impl FnOnce(&str) -> Result<(), Flaw>, rule: &'static Rule) -> Self {
        match self.text_to_check().map(format) {
            Some(Err(flaw)) => self.flawed(flaw, rule),
            _ => self,
        }
    }

    #[cold]
    fn flawed(self, flaw: Flaw, rule: &'static Rule) -> Self {
        self.report(rule, format!("{} is not {}: {}", self.shown(), flaw.expected, flaw.reason))
            .maybe_help(flaw.help)
            .fix(|node| repair::retype(node, &[ValueKind::Integer]).filter(|_| takes_integer(node)));
        self.into_unknown()
    }

    /// Reports "`x` must be …, not `y`" unless `holds`.
    #[inline]
    pub fn must_be(self, holds: bool, rule: &'static Rule, what: impl FnOnce() -> String) -> Self {
        self.fail_if(!holds, rule, || format!("{} must be {}, not {}", self.name(), what(), self.shown()))
    }

    #[inline]
    pub fn fail_if(self, fails: bool, rule: &'static Rule, message: impl FnOnce() -> String) -> Self {
        if !fails {
            return self;
        }
        self.report(rule, message());
        self.into_unknown()
    }
}

/// The fields that take a number or a name, and read a number in quotes as a name.
fn takes_integer(value: Node<'_>) -> bool {
    value.key().is_some_and(|key| matches!(key.text(), "port" | "targetPort"))
}
