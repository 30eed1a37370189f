//! Checking a template's own sections: all but the resources.

use foldhash::HashMap;

use super::derive::Derived;
use super::entry::{TEMPLATE_KIND, TemplateEntry};
use super::evaluated::{Data, Evaluated, EvaluatedField};
use super::explore::Analysis;
use super::function::{Function, Term, field_name, is_loop, key_text, placed};
use super::parameters::Parameter;
use super::rules::{DUPLICATE_EXPORT, LIMIT, LOGICAL_ID, MAPPING_NAME, MISPLACED_FUNCTION};
use super::template::{Declaration, MOST_RESOURCES, Template};
use super::types::TypeSchema;
use super::{placeholders, sam};
use crate::cursor::Scope;
use crate::document::{Node, ValueKind};
use crate::finding::Finding;
use crate::rules::{Identity, RuleSet};
use crate::wording::{count, quote};

const MOST_BYTES: usize = 1 << 20;

pub(super) fn check<'a>(
    analysis: &Analysis<'_, 'a>,
    schema: &TypeSchema,
    rules: &RuleSet,
    mut findings: Vec<Finding>,
) -> TemplateEntry<'a> {
    let template = analysis.template;
    findings.extend(structure(template, schema));
    sizes(template, &mut findings);
    // This transform evaluates mappings and functions itself, before CloudFormation sees them.
    if !template.transforms.language_extensions {
        findings.extend(template.mappings.items.iter().flat_map(mapping_names).chain(early_functions(template)));
    }
    for item in &template.parameters.items {
        Parameter(item).check(template, &mut findings);
    }
    findings.extend(
        template.parameters.items.iter().chain(&template.outputs.items).filter_map(|item| name_fault(template, item)),
    );
    if let Some(globals) = template.root.get("Globals") {
        findings.extend(sam::check_globals(template, globals));
        findings.extend(analysis.survey(&Declaration::unnamed(globals)).findings);
    }
    outputs(analysis, schema, &mut findings);

    let deferred = (!rules.is_empty()).then(|| {
        let derived = Derived::of_sections(template, &Evaluated::literal(template.root));
        let scope = Scope::default();
        let deferred = rules.visit(
            &scope,
            derived.root(),
            Identity { kind: TEMPLATE_KIND, must_be_named: true, ..Identity::default() },
        );
        findings.extend(derived.translate(scope));
        deferred
    });
    TemplateEntry {
        kind: Some(TEMPLATE_KIND),
        name: None,
        node: template.root,
        declaration: template.root,
        is_skipped: false,
        findings,
        deferred: deferred.flatten(),
    }
}

/// What the user's rules find that take a whole template as their input.
pub(super) fn check_whole(template: &Template<'_>, rules: &RuleSet) -> Vec<Finding> {
    if rules.is_empty() {
        return Vec::new();
    }
    let (derived, scope) = (Derived::of_sections(template, &Evaluated::literal(template.root)), Scope::default());
    rules.check_whole(&scope, derived.root());
    let mut findings = derived.translate(scope);
    rules.check_as_written(template.root, &mut |finding| findings.push(finding));
    findings
}

/// Walks the sections as they are written, less the items that are checked one by one.
fn structure<'a>(template: &Template<'a>, schema: &TypeSchema) -> Vec<Finding> {
    let section = |(key, node): (Node<'a>, Node<'a>)| {
        let is_apart = matches!(key.text(), "Resources" | "Outputs" | "Conditions" | "Metadata" | "Globals");
        let mut value =
            if is_apart && node.kind() == ValueKind::Object { Data::ANY.at(node) } else { Evaluated::literal(node) };
        if let Data::Map(items) = &mut value.data {
            items.retain(|item| !is_loop(&item.name));
        }
        EvaluatedField { name: key.text().into(), key, value }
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
    // Tools may send it without its indentation.
    let text = Some(root.tree().source()).filter(|text| text.len() > MOST_BYTES).unwrap_or_default();
    let size = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count();
    if size > MOST_BYTES {
        findings.push(placed(
            &LIMIT,
            *root,
            format!("the template has over {size} bytes, and the limit is {MOST_BYTES}"),
        ));
    }
    let is_mistyped = root.get("Resources").is_some_and(|node| node.kind() != ValueKind::Object);
    if resources.items.is_empty() && !resources.is_open && !is_mistyped {
        findings.push(placed(&LIMIT, root.get("Resources").unwrap_or(*root), "a template needs at least one resource"));
    }
}

fn mapping_names(mapping: &Declaration<'_>) -> Vec<Finding> {
    let rows = mapping.node.pairs().filter(|(key, _)| !key.text().starts_with("Fn::"));
    let columns = rows.clone().flat_map(|(_, row)| row.pairs()).map(|(key, _)| (key, ""));
    let keys = [(mapping.key, "")].into_iter().chain(rows.map(|(key, _)| (key, "-."))).chain(columns);
    let fault = |(key, marks): (Node<'_>, &str)| {
        let text = Some(key_text(key)).filter(|text| !text.starts_with("Fn::"))?;
        let stranger = text.chars().find(|c| !c.is_ascii_alphanumeric() && !marks.contains(*c))?;
        Some(placed(&MAPPING_NAME, key, format!("{} cannot have {} here", quote(text), quote(&stranger.to_string()))))
    };
    keys.filter_map(fault).collect()
}

fn early_functions<'a>(template: &Template<'a>) -> impl Iterator<Item = Finding> {
    let settings = template.parameters.items.iter().flat_map(|item| item.node.entries()).map(|(_, value)| value);
    settings.chain(template.root.get("Description")).filter_map(|value| {
        let function = Term::from(value).call()?.function.filter(|function| *function != Function::Transform)?;
        Some(placed(
            &MISPLACED_FUNCTION,
            value,
            format!("{} must be written out, and takes no {}", field_name(value), quote(function.name())),
        ))
    })
}

/// What is wrong with the logical id of a resource, a parameter or an output.
pub(super) fn name_fault(template: &Template<'_>, item: &Declaration<'_>) -> Option<Finding> {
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

fn outputs<'a>(analysis: &Analysis<'_, 'a>, schema: &TypeSchema, findings: &mut Vec<Finding>) {
    let mut exports = HashMap::default();
    for item in &analysis.template.outputs.items {
        let survey = analysis.survey(item);
        let check = |value: &Evaluated<'a>| walk(schema, Derived::of_output(analysis.template, item, value));
        findings.extend(analysis.explore(item, &survey, check));
        findings.extend(placeholders::check(analysis.template, item, "Value"));
        let name = survey.value.get("Export").and_then(|export| export.get("Name"));
        if let Some((name, text)) = name.and_then(|name| Some((name, name.identity()?.into_owned())))
            && let Some(first) = exports.insert((text, survey.premise), name.at)
        {
            let finding = placed(&DUPLICATE_EXPORT, name.at, "another output exports the same name");
            findings.push(finding.with_related(first, "also exported here"));
        }
    }
}
