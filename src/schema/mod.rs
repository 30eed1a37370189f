//! The `Schema` trait, its implementations, and the structural walker.

pub(crate) mod availability;
mod basic;
mod input;
mod objects;
mod swagger;
mod syntax;
mod walk;

use std::sync::Arc;

pub use basic::{ConjunctiveSchema, NoDuplicateKeySchema, NullSchema};
pub use input::Input;
pub(crate) use objects::{Object, objects, type_meta};
pub use swagger::{SchemaRegistry, SwaggerSchema};
pub(crate) use syntax::{DUPLICATE_KEY, INPUT_LIMIT, SYNTAX, duplicate_keys, syntax_finding};
#[cfg(feature = "cloudformation")]
pub(crate) use walk::PARTLY_CHECKED;
pub(crate) use walk::ten_times;
pub(crate) use walk::{Extent, walk};

use crate::finding::{Errors, Finding, Rule};
pub use crate::model::SpecError;

/// Something that manifests can be validated against.
///
/// To write one, implement [`check`](Self::check) over the parsed documents or over the bytes alone:
///
/// ```
#[doc = include_str!("../../examples/custom_schema.rs")]
/// ```
///
/// A tool can choose its schema at run time:
///
/// ```
#[doc = include_str!("../../examples/dry_run.rs")]
/// ```
pub trait Schema: Send + Sync {
    /// Adds what is wrong with `input` to `findings`, in any order.
    ///
    /// Syntax errors need no care: they are reported once if any schema asks for the documents.
    fn check(&self, input: &Input<'_>, findings: &mut Vec<Finding>);

    /// Validates YAML or JSON, which may hold any number of documents. Input with none has no error.
    ///
    /// # Errors
    ///
    /// Every error that was found, in source order. Warnings are left out.
    fn validate_bytes(&self, bytes: &[u8]) -> Result<(), Errors> {
        Errors::among(self.findings(bytes))
    }

    /// Every error and warning, in source order.
    fn findings(&self, bytes: &[u8]) -> Vec<Finding> {
        let (input, mut findings) = (Input::new(bytes), Vec::new());
        self.check(&input, &mut findings);
        findings.extend(input.syntax_errors().map(syntax_finding));
        findings.sort_by_key(Finding::position);
        findings
    }
}

impl<S: Schema + ?Sized> Schema for &S {
    fn check(&self, input: &Input<'_>, findings: &mut Vec<Finding>) {
        S::check(self, input, findings);
    }
}

impl<S: Schema + ?Sized> Schema for Box<S> {
    fn check(&self, input: &Input<'_>, findings: &mut Vec<Finding>) {
        S::check(self, input, findings);
    }
}

impl<S: Schema + ?Sized> Schema for Arc<S> {
    fn check(&self, input: &Input<'_>, findings: &mut Vec<Finding>) {
        S::check(self, input, findings);
    }
}

pub(crate) fn rules() -> impl Iterator<Item = &'static Rule> {
    [syntax::RULES, objects::RULES, availability::RULES].into_iter().chain(walk::RULES).flatten().copied()
}
