//! Reading the names of each section, with its loops expanded.

use super::budget;
use super::evaluate::{Evaluator, Inputs};
use super::function::{Term, is_loop, key_text, placed};
use super::rules::{LOGICAL_ID, not_checked};
use super::sam;
use super::template::{Declaration, MOST_RESOURCES, Section, Template};
use crate::document::Node;
use crate::finding::Finding;
use crate::wording::quote;

/// A loop may use the sections that come before its own.
pub(super) fn read(template: &mut Template<'_>, findings: &mut Vec<Finding>) {
    template.parameters = section(template, "Parameters", findings);
    template.mappings = section(template, "Mappings", findings);
    template.conditions = section(template, "Conditions", findings);
    template.resources = section(template, "Resources", findings);
    template.budget.grant_time_for(template.resources.items.len().min(MOST_RESOURCES));
    template.added = sam::added_resources(template, findings);
    template.outputs = section(template, "Outputs", findings);
}

fn section<'a>(template: &Template<'a>, name: &str, findings: &mut Vec<Finding>) -> Section<'a> {
    let mut section = Section::default();
    if let Some(mapping) = template.root.get(name) {
        let mut evaluator = Evaluator::before_resources(template, &[], Inputs::Given);
        declare_all(&mut section, mapping, &mut evaluator);
        findings.append(&mut evaluator.findings);
    }
    section
}

fn declare_all<'a>(section: &mut Section<'a>, mapping: Node<'a>, evaluator: &mut Evaluator<'_, 'a>) {
    section.is_open |= Term::from(mapping).call().is_some();
    for (key, node) in mapping.pairs() {
        if key.text() == "Fn::Transform" {
            section.is_open = true;
            evaluator.findings.push(not_checked(key, "what this macro adds"));
        } else if is_loop(key.text()) {
            section.is_open |= !evaluator.repeat(node, &mut |evaluator, body| declare_all(section, body, evaluator));
        } else {
            evaluator.template.spend(budget::of_text(key.text()));
            let (name, bindings) = (evaluator.expand_name(key_text(key)), evaluator.bindings.clone());
            if !section.declare(Declaration { name: name.clone(), key, node, bindings }) {
                let message = format!("a loop makes the name {} a second time", quote(&name));
                evaluator.findings.push(placed(&LOGICAL_ID, key, message));
            }
        }
    }
}
