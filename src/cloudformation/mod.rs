//! CloudFormation templates: a [`Schema`](crate::Schema) that checks them, and types that build them.
//!
//! Each resource is evaluated once for each scenario of the conditions that it uses, and the result goes through the
//! same walker and rules as a Kubernetes object.

mod budget;
mod catalogue;
mod circles;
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

use foldhash::HashSet;
pub use function::Function;
pub use intrinsic::{Expression, Intrinsic, Property};
pub use schema::TemplateSchema;
pub(crate) use types::ResourceTypes;

use crate::document::Node;
use crate::finding::{Finding, Rule, Severity};
use crate::rules::{Deferred, RuleSet};
use crate::schema::PARTLY_CHECKED;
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
    let mut resources = resource::check_all(&context, schema, user_rules);
    let mut own = sections::check(&context, schema, user_rules, findings);

    if let Some(transform) = template.unknown_macro {
        // Errors become warnings, but for those of the user's own rules.
        let own_rules: HashSet<_> = user_rules.descriptions().map(|rule| rule.id.as_str()).collect();
        let all = resources.iter_mut().chain([&mut own]).flat_map(|entry| &mut entry.findings);
        all.filter(|finding| !own_rules.contains(finding.rule()))
            .for_each(|finding| finding.severity = Severity::Warning);
        let help = "errors are reported as warnings, since the macro may mend them";
        own.findings.push(not_checked(transform, "what this macro makes of the template").with_help(help));
    }
    for (resource, finding) in crate::schema::duplicate_keys(root, |key| template.resource_around(key)) {
        let owner = resource.and_then(|index| resources.get_mut(index));
        owner.unwrap_or(&mut own).findings.push(finding);
    }
    if template.is_exhausted() {
        let limit = template.budget.limit();
        let message = format!("the template's functions, loops and conditions expand past the limit of {limit} steps");
        own.findings.push(placed(
            if template.budget.is_out_of_room() { &LIMIT } else { &PARTLY_CHECKED },
            root,
            message,
        ));
    }
    let is_listed = resources.is_empty() || !own.findings.is_empty() || own.deferred.is_some();
    let mut entries: Vec<_> = is_listed.then_some(own).into_iter().chain(resources).collect();
    entries.iter_mut().for_each(|entry| entry.findings.sort_by_key(Finding::position));
    entries
}
