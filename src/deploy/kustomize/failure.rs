//! Why a build fails. A message names keys, paths and objects, and never a value, which may be secret.

use super::KUSTOMIZE_BUILD;
use crate::document::{Origin, Value, ValueKind};
use crate::finding::{Finding, Region};

pub(super) type Result<T> = std::result::Result<T, Failure>;

#[derive(Clone, Debug)]
pub(super) struct Failure(Box<Finding>);

impl Failure {
    pub fn at(cause: &Value, message: impl Into<String>) -> Self {
        Self::at_origin(cause.origin(), message)
    }

    pub fn at_origin(cause: &Origin, message: impl Into<String>) -> Self {
        Finding::new(&KUSTOMIZE_BUILD, message).at_origin(cause).into()
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        self.with_any_help(Some(help.into()))
    }

    pub fn with_any_help(mut self, help: Option<String>) -> Self {
        self.0.help = help;
        self
    }

    pub fn with_related(self, other: &Origin, label: impl Into<String>) -> Self {
        self.0.with_related_region(Region::of_origin(other), label).into()
    }

    pub fn into_finding(self) -> Finding {
        *self.0
    }
}

impl From<Finding> for Failure {
    fn from(finding: Finding) -> Self {
        Self(Box::new(finding))
    }
}

/// What a message says in place of a value.
pub(super) fn sort_of(value: &Value) -> &'static str {
    match value.kind() {
        ValueKind::Null => "null",
        ValueKind::Boolean => "a boolean",
        ValueKind::Integer | ValueKind::Number => "a number",
        ValueKind::Array => "a list",
        ValueKind::Object => "a mapping",
        ValueKind::String | ValueKind::Unknown => "text",
    }
}
