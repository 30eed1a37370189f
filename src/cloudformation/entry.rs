//! What a report says of one part of a template.

use std::borrow::Cow;

use crate::document::{Node, Step};
use crate::finding::Finding;
use crate::rules::Deferred;

/// The kind by which reports and rules know a template's own sections.
pub(crate) const TEMPLATE_KIND: &str = "AWS::CloudFormation::Template";

/// One resource, or the template's own sections.
pub(crate) struct TemplateEntry<'a> {
    /// The resource's type, or [`TEMPLATE_KIND`].
    pub kind: Option<&'a str>,
    /// The logical id.
    pub name: Option<Cow<'a, str>>,
    /// Where it starts.
    pub node: Node<'a>,
    /// The resource or the template, with its `Metadata`.
    pub declaration: Node<'a>,
    /// A macro or a module makes something else of it.
    pub is_skipped: bool,
    pub findings: Vec<Finding>,
    /// What the user's rules across objects need of it.
    pub deferred: Option<Deferred>,
}

/// The logical id in a finding's path.
pub(crate) fn resource_of(finding: &Finding) -> Option<&str> {
    match finding.path.steps() {
        [Step::Key(section), Step::Key(name), ..] if &**section == "Resources" => Some(name),
        _ => None,
    }
}
