//! CloudFormation templates: a [`Schema`](crate::Schema) that checks them, and types that build them.
//!
//! Each resource is evaluated once for each scenario of the conditions that it uses, and the result goes through the
//! same walker and rules as a Kubernetes object.

mod catalogue;
mod conditions;
mod cross_field;
mod derive;
mod dynamic;
mod evaluate;
mod function;
mod graph;
mod intrinsic;
mod item;
mod parameters;
mod policy;
mod resource;
mod scenario;
mod schema;
mod sections;
mod template;
#[cfg(test)]
mod tests;
mod types;
mod value;

use std::borrow::Cow;

pub use function::Function;
pub use intrinsic::{Expression, Intrinsic, Property};
pub use schema::TemplateSchema;
pub(crate) use types::ResourceTypes;

use crate::document::Node;
use crate::finding::{Finding, Rule, Severity};
use crate::rules::{Deferred, RuleSet};
use crate::values::Values;
use catalogue::{LIMIT, not_checked};
use function::placed;
use item::Context;
use template::Template;
use types::TypeSchema;

/// The kind by which reports and rules know a template's own sections.
pub(crate) const TEMPLATE_KIND: &str = "AWS::CloudFormation::Template";

pub(crate) fn rules() -> impl Iterator<Item = &'static Rule> {
    [catalogue::RULES, cross_field::RULES, policy::RULES].into_iter().flatten().copied()
}

pub(crate) fn is_template(root: Node<'_>) -> bool {
    let is_resource = |(name, resource): (&str, Node<'_>)| name.starts_with("Fn::") || resource.get("Type").is_some();
    root.get("apiVersion").is_none()
        && (root.get("AWSTemplateFormatVersion").is_some()
            || root.get("Resources").is_some_and(|all| all.entries().any(is_resource)))
}

/// One resource, or the template's own sections.
pub(crate) struct Entry<'a> {
    /// The resource's type, or [`TEMPLATE_KIND`].
    pub kind: Option<&'a str>,
    /// The logical id.
    pub name: Option<Cow<'a, str>>,
    /// Where it starts.
    pub node: Node<'a>,
    /// A transform makes something else of it.
    pub is_skipped: bool,
    pub findings: Vec<Finding>,
    /// What the user's rules across objects need of it.
    pub deferred: Option<Deferred>,
}

/// An entry for each resource, after one for the other sections if there is anything to say of them.
pub(crate) fn check<'a>(
    root: Node<'a>,
    types: &'a ResourceTypes,
    values: &'a Values,
    user_rules: &RuleSet,
) -> Vec<Entry<'a>> {
    let Some(schema) = TypeSchema::of_templates() else { return Vec::new() };
    let mut findings = Vec::new();
    let template = Template::read(root, types, values, &mut findings);
    let context = Context::new(&template, &mut findings);
    let resources = resource::check_all(&context, schema, user_rules);
    let own = sections::check(&context, schema, user_rules, findings);
    let mut entries: Vec<_> = [own].into_iter().chain(resources).collect();

    if let Some(transform) = template.unknown_macro {
        // The macro may turn any of this into something valid.
        let is_ours = |finding: &&mut Finding| !user_rules.descriptions().any(|rule| rule.id == finding.rule);
        entries
            .iter_mut()
            .flat_map(|entry| &mut entry.findings)
            .filter(is_ours)
            .for_each(|finding| finding.severity = Severity::Warning);
        entries[0].findings.push(
            not_checked(transform, "what this macro makes of the template")
                .with_help("errors are reported as warnings, since the macro may mend them"),
        );
    }
    for (key, finding) in crate::schema::duplicate_keys(root.tree()) {
        let owner = key
            .lineage()
            .filter_map(Node::key)
            .filter(|name| name.parent().and_then(Node::key).is_some_and(|section| section.text() == "Resources"))
            .last();
        let index = owner.and_then(|name| template.resources.index(value::key_text(name))).map_or(0, |index| index + 1);
        entries[index].findings.push(finding);
    }
    if template.is_exhausted() {
        entries[0].findings.push(placed(
            &LIMIT,
            root,
            "the template's functions, loops and conditions expand to more than can be checked",
        ));
    }
    entries.iter_mut().for_each(|entry| entry.findings.sort_by_key(Finding::position));
    if entries.len() > 1 && entries[0].findings.is_empty() && entries[0].deferred.is_none() {
        entries.remove(0);
    }
    entries
}
