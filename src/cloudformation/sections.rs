//! Checking a template's own sections: all but the resources.

use foldhash::HashMap;

use super::catalogue::{DUPLICATE_EXPORT, LIMIT, LOGICAL_ID, MISSING_TRANSFORM};
use super::derive::Derived;
use super::function::{is_loop, placed};
use super::item::Context;
use super::parameters::Parameter;
use super::template::{Item, Template};
use super::types::TypeSchema;
use super::value::{Data, Field, Value};
use super::{Entry, TEMPLATE_KIND};
use crate::cursor::Scope;
use crate::document::{Node, ValueKind};
use crate::finding::Finding;
use crate::rules::{Identity, RuleSet};
use crate::wording::{count, quote};

pub(super) const MOST_RESOURCES: usize = 500;

pub(super) fn check<'a>(
    context: &Context<'_, 'a>,
    schema: &TypeSchema,
    rules: &RuleSet,
    mut findings: Vec<Finding>,
) -> Entry<'a> {
    let template = context.template;
    findings.extend(structure(template, schema));
    sizes(template, &mut findings);
    for item in &template.parameters.items {
        Parameter(item).check(template, &mut findings);
    }
    findings.extend(
        template.parameters.items.iter().chain(&template.outputs.items).filter_map(|item| name_fault(template, item)),
    );
    if let Some(globals) = template.root.get("Globals").filter(|_| !template.has_sam) {
        let finding = placed(&MISSING_TRANSFORM, globals, "`Globals` needs a transform that this template lacks");
        findings.push(finding.with_help("add `Transform: AWS::Serverless-2016-10-31`"));
    }
    findings.extend(
        template
            .root
            .get("Globals")
            .map(|globals| context.survey(&Item::unnamed(globals)).findings)
            .unwrap_or_default(),
    );
    outputs(context, schema, &mut findings);

    let deferred = (!rules.is_empty()).then(|| {
        let derived = Derived::of_sections(template, &Value::literal(template.root));
        let scope = Scope::default();
        let deferred = rules.visit(
            &scope,
            derived.root(),
            Identity { kind: TEMPLATE_KIND, must_be_named: true, ..Identity::default() },
        );
        findings.extend(derived.translate(scope));
        deferred
    });
    Entry {
        kind: Some(TEMPLATE_KIND),
        name: None,
        node: template.root,
        is_skipped: false,
        findings,
        deferred: deferred.flatten(),
    }
}

/// Walks the sections as they are written, less the items that are checked one by one.
fn structure<'a>(template: &Template<'a>, schema: &TypeSchema) -> Vec<Finding> {
    let section = |(key, node): (Node<'a>, Node<'a>)| {
        let is_apart = matches!(key.text(), "Resources" | "Outputs" | "Conditions" | "Metadata" | "Globals");
        let mut value =
            if is_apart && node.kind() == ValueKind::Object { Data::ANY.at(node) } else { Value::literal(node) };
        if let Data::Map(items) = &mut value.data {
            items.retain(|item| !is_loop(&item.name));
        }
        Field { name: key.text().into(), key, value }
    };
    let sections = template.root.pairs().filter(|(key, _)| key.text() != "Fn::Transform").map(section).collect();
    walk(schema, Derived::of_sections(template, &Data::Map(sections).at(template.root)))
}

fn walk(schema: &TypeSchema, derived: Derived<'_>) -> Vec<Finding> {
    let scope = Scope::default();
    schema.walk(&scope, derived.root());
    derived.with_findings(scope)
}

fn sizes(template: &Template<'_>, findings: &mut Vec<Finding>) {
    let Template { root, parameters, mappings, resources, outputs, .. } = template;
    for (name, section, most) in [
        ("Parameters", parameters, 200),
        ("Mappings", mappings, 200),
        ("Resources", resources, MOST_RESOURCES),
        ("Outputs", outputs, 200),
    ] {
        if let Some(node) = root.get(name).filter(|_| section.items.len() > most) {
            let message = format!("`{name}` has {}, and the limit is {most}", count(section.items.len(), "item"));
            findings.push(placed(&LIMIT, node, message));
        }
    }
    let is_mistyped = root.get("Resources").is_some_and(|node| node.kind() != ValueKind::Object);
    if resources.items.is_empty() && !resources.is_open && !is_mistyped {
        findings.push(placed(&LIMIT, root.get("Resources").unwrap_or(*root), "a template needs at least one resource"));
    }
}

/// What is wrong with the logical id of a resource, a parameter or an output.
pub(super) fn name_fault(template: &Template<'_>, item: &Item<'_>) -> Option<Finding> {
    let name = &*item.name;
    let is_unexpanded = item.bindings.iter().any(|binding| binding.text.is_none());
    if !is_unexpanded && (!(1..=255).contains(&name.len()) || !name.bytes().all(|byte| byte.is_ascii_alphanumeric())) {
        return Some(placed(
            &LOGICAL_ID,
            item.key,
            format!("{} is no logical id: one has 1 to 255 letters and digits", quote(name)),
        ));
    }
    let is_resource = template.resources.get(name).is_some_and(|resource| resource.key.id() == item.key.id());
    let parameter = template.parameters.get(name).filter(|_| is_resource)?;
    let finding = placed(&LOGICAL_ID, item.key, format!("{} names both a resource and a parameter", quote(name)));
    Some(finding.with_related(parameter.key, "the parameter"))
}

fn outputs<'a>(context: &Context<'_, 'a>, schema: &TypeSchema, findings: &mut Vec<Finding>) {
    let mut exports = HashMap::default();
    for item in &context.template.outputs.items {
        let survey = context.survey(item);
        let check = |value: &Value<'a>| walk(schema, Derived::of_item(context.template, "Outputs", item, value));
        findings.extend(context.explore(item, &survey, check));
        let name = survey.value.get("Export").and_then(|export| export.get("Name"));
        if let Some((name, text)) = name.and_then(|name| Some((name, name.text()?.to_owned())))
            && let Some(first) = exports.insert((text, survey.premise), name.at)
        {
            let finding = placed(&DUPLICATE_EXPORT, name.at, format!("{} is exported twice", name.shown()));
            findings.push(finding.with_related(first, "also exported here"));
        }
    }
}
