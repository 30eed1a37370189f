//! Why a rule file cannot be used.

use std::fmt;

use crate::document::{Node, Position, SyntaxError};
use crate::finding::Finding;

/// A fault in a rule file, with its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleError(Box<Finding>);

const RULE: &str = "rule-file";

impl RuleError {
    pub(super) fn at(node: Node<'_>, message: impl Into<String>) -> Self {
        Self(Box::new(Finding::error(RULE, message).at(node)))
    }

    pub(super) fn without_place(message: &str) -> Self {
        Self(Box::new(Finding::error(RULE, message)))
    }

    pub(super) fn from_finding(finding: Box<Finding>) -> Self {
        Self(finding)
    }

    pub(super) fn syntax(error: &SyntaxError) -> Self {
        let mut fault = Self::without_place(&error.message).maybe_help(error.help.clone());
        fault.0.region = crate::finding::Region::point(error.position);
        fault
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
    /// `line:column: message; help`
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.position().line(), self.position().column(), self.message())?;
        self.help().map_or(Ok(()), |help| write!(f, "; {help}"))
    }
}

impl std::error::Error for RuleError {}
