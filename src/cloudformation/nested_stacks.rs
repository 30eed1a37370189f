//! What a template gives to the template of a nested stack, and reads from it.

use super::function::{Term, key_text};
use super::rules::example;
use crate::cursor::Cursor;
use crate::document::Node;
use crate::finding::rules;
use crate::wording::{self, quote};

rules! {
    /// A nested stack whose template is a local file gets a value for each parameter that has no default, and for no
    /// other name. Only that template's outputs can be read from the stack.
    NESTED_STACK = Error("cfn-nested-stack", 2, example!(
        "AWS::CloudFormation::Stack", "TemplateURL: example.yaml", "Parameters: {Stage: live}"
    ));
}

/// The entries of a section, unless a macro or a loop may add others.
fn declared<'a>(template: Node<'a>, section: &str) -> Option<Vec<(&'a str, Node<'a>)>> {
    let section = template.get(section);
    let entries: Vec<_> =
        section.into_iter().flat_map(Node::pairs).map(|(key, value)| (key_text(key), value)).collect();
    let is_open = section.is_some_and(|it| Term::from(it).call().is_some())
        || entries.iter().any(|(name, _)| name.starts_with("Fn::"));
    (!is_open).then_some(entries)
}

pub(super) fn check_parameters(nested: Node<'_>, properties: Cursor<'_>) {
    let Some(parameters) = declared(nested, "Parameters") else { return };
    let (given, names) = (properties.entry("Parameters"), parameters.iter().map(|(name, _)| *name));
    for (key, _) in given.entries() {
        let Some(written) = key.str().filter(|written| !names.clone().any(|name| name == *written)) else { continue };
        key.report(&NESTED_STACK, format!("the nested template has no parameter {}", quote(written)))
            .maybe_help(wording::did_you_mean(written, names.clone()));
        if let Some((given, meant)) = given.node().zip(wording::closest(written, names.clone())) {
            properties.scope().mark_unknown_field(given, meant);
        }
    }
    let needed = parameters.iter().filter(|(_, parameter)| parameter.get("Default").is_none()).map(|(name, _)| *name);
    let missing: Vec<_> = needed.filter(|name| given.entry(name).is_absent()).collect();
    if !missing.is_empty() {
        given.report(&NESTED_STACK, format!("the nested template needs a value for {}", wording::list(missing, "and")));
    }
}

/// The names of the nested template's outputs, if `name` is surely none of them.
pub(super) fn outputs_without<'a>(nested: Node<'a>, name: &str) -> Option<Vec<&'a str>> {
    let names: Vec<_> = declared(nested, "Outputs")?.into_iter().map(|(name, _)| name).collect();
    (!names.contains(&name) && !name.contains('{')).then_some(names)
}
