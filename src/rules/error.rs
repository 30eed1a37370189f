//! Why a rule file cannot be used.

use std::fmt;

use crate::cel::CompileError;
use crate::document::{FileName, Node, Position, SyntaxError};
use crate::finding::{Finding, Region};
use crate::wording::quote;

/// A fault in a rule file, with its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleError(Box<Finding>);

const RULE: &str = "rule-file";
/// Marks what is sound, and cannot be run here.
const UNSUPPORTED: &str = "unsupported";

impl RuleError {
    pub(super) fn at(node: Node<'_>, message: impl Into<String>) -> Self {
        Self(Box::new(Finding::error(RULE, message).at(node)))
    }

    #[cfg(feature = "rego")]
    pub(super) fn without_place(message: &str) -> Self {
        Self(Box::new(Finding::error(RULE, message)))
    }

    pub(crate) fn from_finding(finding: Box<Finding>) -> Self {
        Self(finding)
    }

    pub(super) fn in_region(region: Region, message: impl Into<String>) -> Self {
        Self(Box::new(Finding { region, ..Finding::error(RULE, message) }))
    }

    pub(super) fn syntax(file: &FileName, error: &SyntaxError) -> Self {
        Self::in_region(Region::point_in(file, error.position), &error.message).maybe_help(error.help.clone())
    }

    pub(super) fn expression(node: Node<'_>, error: CompileError) -> Self {
        Self::at(node, format!("this expression does not compile: {}", error.message)).maybe_help(error.help)
    }

    /// `what` completes "it uses …".
    pub(super) fn unsupported(node: Node<'_>, what: &str) -> Self {
        Self::unsupported_at(Region::of(node), what)
    }

    pub(super) fn unsupported_at(region: Region, what: &str) -> Self {
        Self(Box::new(Finding { region, ..Finding::error(UNSUPPORTED, format!("it uses {what}")) }))
    }

    pub(super) fn is_unsupported(&self) -> bool {
        self.0.rule == UNSUPPORTED
    }

    /// The finding that stands for the policy `id`, which this keeps from being run.
    pub(super) fn leaving_out(self, id: &str) -> Finding {
        let message = format!("the policy {} cannot be run: {}", quote(id), self.message());
        let help = format!("to run the rest without it, acknowledge the rule {} in the configuration", quote(id));
        Finding { region: self.0.region, ..Finding::error(id.to_owned(), message).with_help(help) }
    }

    pub(super) fn with_help(self, help: impl Into<String>) -> Self {
        self.maybe_help(Some(help.into()))
    }

    pub(super) fn maybe_help(mut self, help: Option<String>) -> Self {
        self.0.help = help.or(self.0.help.take());
        self
    }

    /// The place in the rule file.
    pub fn position(&self) -> Position {
        self.0.position()
    }

    /// What is wrong. The wording may change between releases.
    pub fn message(&self) -> &str {
        self.0.message()
    }

    /// How to fix it.
    pub fn help(&self) -> Option<&str> {
        self.0.help()
    }
}

impl fmt::Display for RuleError {
    /// `file:line:column: message; help`, without the file if it has no name.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.region.file.path().map_or(Ok(()), |path| write!(f, "{}:", path.display()))?;
        write!(f, "{}:{}: {}", self.position().line(), self.position().column(), self.message())?;
        self.help().map_or(Ok(()), |help| write!(f, "; {help}"))
    }
}

impl std::error::Error for RuleError {}
