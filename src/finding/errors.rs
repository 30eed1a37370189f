//! The errors of one validation, as a Rust error.

use std::fmt;

use super::{Finding, Severity};

/// Every error that a validation found: at least one, flat, in source order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Errors(Vec<Finding>);

impl Errors {
    /// Fails with the errors among `findings`, if there are any.
    pub(crate) fn among(mut findings: Vec<Finding>) -> Result<(), Self> {
        findings.retain(Finding::fails);
        if findings.is_empty() { Ok(()) } else { Err(Self(findings)) }
    }
}

impl Finding {
    /// Whether this makes its object invalid.
    pub(crate) fn fails(&self) -> bool {
        self.severity == Severity::Error && self.acknowledgement.is_none()
    }
}

impl std::ops::Deref for Errors {
    type Target = [Finding];

    fn deref(&self) -> &[Finding] {
        &self.0
    }
}

impl IntoIterator for Errors {
    type Item = Finding;
    type IntoIter = std::vec::IntoIter<Finding>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Errors {
    type Item = &'a Finding;
    type IntoIter = std::slice::Iter<'a, Finding>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl fmt::Display for Errors {
    /// One error a line.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Finding::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Errors {}
