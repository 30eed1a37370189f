//! Checking a template's own sections: all but the resources.

use foldhash::HashMap;

use super::catalogue::{DUPLICATE_EXPORT, LIMIT, LOGICAL_ID, MISSING_TRANSFORM};
use super::derive::{Derived, Writer};
use super::function::placed;
use super::item::Context;
use super::parameters::Parameter;
use super::template::{Item, Template};
use super::types::TypeSchema;
use super::value::{Data, Value};
use super::{Entry, TEMPLATE_KIND};
use crate::cursor::Scope;
use crate::document::ValueKind;
use crate::finding::Finding;
use crate::rules::{Identity, RuleSet};
use crate::wording::{count, quote};

pub(super) fn check<'a>(
    context: &Context<'_, 'a>,
    schema: &TypeSchema,
    rules: &RuleSet,
    mut findings: Vec<Finding>,
) -> Entry<'a> {
    let template = context.template;
    structure(template, schema, &mut findings);
    sizes(template, &mut findings);
    for item in &template.parameters.items {
        Parameter(item).check(template.values, &mut findings);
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
        let mut ignored = Vec::new();
        let writer = Writer::new(template, template.root, &mut ignored);
        let derived = Derived::of_root(writer, &Value::literal(template.root), &schema.shape());
        let scope = Scope::default();
        let deferred = rules.visit(
            &scope,
            derived.tree.root(),
            Identity { kind: TEMPLATE_KIND, must_be_named: true, ..Identity::default() },
        );
        findings.extend(derived.findings(scope));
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
fn structure(template: &Template<'_>, schema: &TypeSchema, findings: &mut Vec<Finding>) {
    let mut root = Value::literal(template.root);
    let Data::Map(sections) = &mut root.data else { return };
    for section in sections {
        match (&*section.name, &mut section.value.data) {
            ("Resources" | "Outputs" | "Conditions" | "Metadata" | "Globals", Data::Map(items)) => items.clear(),
            (_, Data::Map(items)) => items.retain(|item| !item.name.starts_with("Fn::")),
            _ => {}
        }
    }
    let derived = Derived::of_root(Writer::new(template, template.root, findings), &root, &schema.shape());
    let scope = Scope::default();
    schema.walk(&scope, derived.tree.root());
    findings.extend(derived.findings(scope));
}

fn sizes(template: &Template<'_>, findings: &mut Vec<Finding>) {
    let Template { root, parameters, mappings, resources, outputs, .. } = template;
    for (name, section, most) in [
        ("Parameters", parameters, 200),
        ("Mappings", mappings, 200),
        ("Resources", resources, 500),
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

fn outputs(context: &Context<'_, '_>, schema: &TypeSchema, findings: &mut Vec<Finding>) {
    let mut exports = HashMap::default();
    for item in &context.template.outputs.items {
        let survey = context.survey(item);
        findings.extend(context.explore(item, &survey, |value| {
            let mut findings = Vec::new();
            let derived =
                Derived::of_item(Writer::new(context.template, item.node, &mut findings), item, value, &schema.shape());
            let scope = Scope::default();
            schema.walk(&scope, derived.tree.root());
            findings.extend(derived.findings(scope));
            findings
        }));
        let name = survey.value.get("Export").and_then(|export| export.get("Name"));
        if let Some((name, text)) = name.and_then(|name| Some((name, name.text()?.to_owned())))
            && let Some(first) = exports.insert((text, survey.premise), name.at)
        {
            let finding = placed(&DUPLICATE_EXPORT, name.at, format!("{} is exported twice", name.shown()));
            findings.push(finding.with_related(first, "also exported here"));
        }
    }
}
