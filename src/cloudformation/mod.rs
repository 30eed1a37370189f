//! CloudFormation templates: a [`Schema`](crate::Schema) that checks them, and types that build them.
//!
//! Each resource is evaluated once for each scenario of the conditions that it uses, and the result goes through the
//! same walker and rules as a Kubernetes object.

mod arn_patterns;
mod budget;
mod choices;
mod conditions;
mod conflicts;
mod declarations;
mod dependencies;
mod derive;
mod dynamic;
mod entry;
mod evaluate;
mod evaluated;
mod explore;
mod function;
mod graph;
mod identifiers;
mod intrinsic;
mod local_files;
mod logic;
mod neighbours;
mod nested_stacks;
mod parameters;
mod placeholders;
mod policy;
mod resource;
mod rules;
mod sam;
mod scenario;
mod schema;
mod sections;
mod services;
mod template;
#[cfg(test)]
mod tests;
mod transforms;
mod types;

pub(crate) use entry::{TEMPLATE_KIND, TemplateEntry, resource_of};
use foldhash::HashSet;
pub use function::Function;
pub use intrinsic::{Expression, Intrinsic, Property};
pub(crate) use local_files::{local_files, nested_templates};
pub(crate) use rules::not_checked;
pub use schema::TemplateSchema;
pub(crate) use template::NestedTemplates;
pub(crate) use types::ResourceTypes;

use crate::document::{Node, Step};
use crate::finding::{Finding, Rule, Severity};
use crate::rules::RuleSet;
use crate::schema::INPUT_LIMIT;
use crate::values::Values;
use explore::Analysis;
use function::placed;
use rules::UNKNOWN_TRANSFORM;
use template::Template;
use transforms::Transforms;
use types::TypeSchema;

pub(crate) fn rules() -> impl Iterator<Item = &'static Rule> {
    [rules::RULES, conflicts::RULES, nested_stacks::RULES, policy::RULES, sam::RULES, services::RULES]
        .into_iter()
        .flatten()
        .copied()
}

pub(crate) fn is_template(root: Node<'_>) -> bool {
    let is_resource = |(name, resource): (&str, Node<'_>)| name.starts_with("Fn::") || resource.get("Type").is_some();
    root.get("apiVersion").is_none()
        && (root.get("AWSTemplateFormatVersion").is_some()
            || root.get("Resources").is_some_and(|all| all.entries().any(is_resource)))
}

/// An entry for each resource, after one for the other sections.
pub(crate) fn check<'a>(
    root: Node<'a>,
    types: &'a ResourceTypes,
    values: &'a Values,
    nested: &'a NestedTemplates,
    user_rules: &RuleSet,
) -> Vec<TemplateEntry<'a>> {
    let Some(schema) = TypeSchema::of_templates() else { return Vec::new() };
    let mut findings = Vec::new();
    let mut template = Template::new(root, types, values, nested, Transforms::read(root, &mut findings));
    declarations::read(&mut template, &mut findings);
    let analysis = Analysis::new(&template, &mut findings);
    let mut resources = resource::check_all(&analysis, schema, user_rules);
    let mut own = sections::check(&analysis, schema, user_rules, findings);
    move_globals(&mut resources, &mut own);
    for finding in sections::check_whole(&template, user_rules) {
        let owner = resource_of(&finding).and_then(|name| resources.get_mut(template.resources.index(name)?));
        owner.unwrap_or(&mut own).findings.push(finding);
    }

    if let Some(transform) = template.transforms.unknown_macro {
        // Errors become warnings, but for what no macro mends and for the user's own rules.
        let own_rules: HashSet<_> = user_rules.descriptions().map(|rule| rule.id.as_str()).collect();
        let all = resources.iter_mut().chain([&mut own]).flat_map(|entry| &mut entry.findings);
        all.filter(|finding| {
            !own_rules.contains(finding.rule()) && ![INPUT_LIMIT.id, UNKNOWN_TRANSFORM.id].contains(&finding.rule())
        })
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
        own.findings.push(placed(&INPUT_LIMIT, root, message));
    }
    let mut entries: Vec<_> = [own].into_iter().chain(resources).collect();
    entries.iter_mut().for_each(|entry| entry.findings.sort_by_key(Finding::position));
    entries
}

/// A mistake in `Globals` shows in each resource that inherits it, and is reported once.
fn move_globals(resources: &mut [TemplateEntry<'_>], own: &mut TemplateEntry<'_>) {
    let is_global = |finding: &mut Finding| finding.path.steps().first() == Some(&Step::Key("Globals".into()));
    let mut places: HashSet<_> = own.findings.iter().map(|finding| finding.path.clone()).collect();
    let inherited = resources.iter_mut().flat_map(|entry| entry.findings.extract_if(.., is_global));
    own.findings.extend(inherited.filter(|finding| places.insert(finding.path.clone())));
}
