//! Reporting a finding at a cursor.

use super::{Cursor, State};
use crate::document::{Node, Step};
use crate::finding::{Finding, FindingKind, Fix, Region, Related, Rule};
use crate::wording::quote;

/// A finding that can still take a help text or a second place. It is recorded when dropped.
pub(crate) struct Draft<'a> {
    at: Cursor<'a>,
    finding: Option<Finding>,
}

impl<'a> Cursor<'a> {
    /// Reports a finding here, unless this value is unknown or already has an error.
    #[cold]
    pub fn report(self, rule: &'static Rule, message: impl Into<String>) -> Draft<'a> {
        let finding = match self.state {
            State::Unknown => None,
            State::Missing { first, .. } if self.scope.is_unknown_field(self.node, first) => None,
            State::Missing { first, .. } => Some(Finding::new(rule, message).at_missing(self.node, first)),
            _ if self.scope.is_unknown(self.node) => None,
            _ => Some(Finding::new(rule, message).at(self.node)),
        };
        Draft { at: self, finding }
    }

    /// This field as a message names it: "`image`", or "`args[2]`" for an item.
    pub fn name(self) -> String {
        if let State::Missing { last, .. } = self.state {
            return quote(last);
        }
        match self.node.path().steps() {
            [.., Step::Key(key)] => quote(key),
            [.., Step::Key(key), Step::Index(index)] => quote(&format!("{key}[{index}]")),
            [] => "the object".to_owned(),
            _ => "the item".to_owned(),
        }
    }

    /// This value as a message shows it: quoted, and never a Secret's.
    pub fn shown(self) -> String {
        if matches!(self.state, State::Missing { .. }) { "nothing".to_owned() } else { self.node.shown() }
    }

    pub(super) fn into_unknown(self) -> Self {
        Self { state: State::Unknown, ..self }
    }

    /// Reports that this absent field is needed.
    #[cold]
    pub fn report_missing(self, rule: &'static Rule) -> Draft<'a> {
        let message = match self.state {
            State::Missing { first, last } if first != last => {
                format!("{} is missing, and it needs {}", quote(first), quote(last))
            }
            State::Missing { .. } => format!("{} is required", self.name()),
            _ => format!("{} is required, and cannot be {}", self.name(), self.empty_value()),
        };
        let mut draft = self.report(rule, message);
        if let (Some(finding), State::Missing { first, .. }) = (&mut draft.finding, self.state) {
            finding.kind = FindingKind::MissingField { field: first.to_owned() };
        }
        draft
    }

    fn empty_value(self) -> String {
        if self.node.text().is_empty() { "empty".to_owned() } else { self.node.shown() }
    }
}

impl Draft<'_> {
    /// Says what would be right.
    pub fn help(self, help: impl Into<String>) -> Self {
        self.maybe_help(Some(help.into()))
    }

    pub fn maybe_help(mut self, help: Option<String>) -> Self {
        if let Some(finding) = &mut self.finding {
            finding.help = help.or(finding.help.take());
        }
        self
    }

    pub fn kind(mut self, kind: FindingKind) -> Self {
        self.finding = self.finding.take().map(|finding| finding.with_kind(kind));
        self
    }

    /// `repair` gets this value, or the mapping that lacks it.
    pub fn fix(mut self, repair: impl FnOnce(Node<'_>) -> Option<Fix>) -> Self {
        self.finding = self.finding.take().map(|finding| finding.with_fix(repair(self.at.node)));
        self
    }

    /// Points at the other side of a conflict, if it is written.
    pub fn related(mut self, other: Cursor<'_>, label: impl Into<String>) -> Self {
        if let (Some(finding), State::Present | State::Blank) = (&mut self.finding, other.state) {
            finding.related.push(Related { region: Region::of(other.node), label: label.into() });
        }
        self
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        let Some(finding) = self.finding.take() else { return };
        let Cursor { scope, node, state } = self.at;
        match state {
            _ if !finding.fails() => {}
            State::Missing { first, .. } => scope.mark_unknown_field(node, first),
            // What is inside a collection may hold mistakes of its own.
            State::Present if node.is_collection() => {}
            _ => scope.mark_unknown(node),
        }
        scope.push(finding);
    }
}
