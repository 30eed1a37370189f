//! Text that waits to be filled in where nothing will: a forgotten `Fn::Sub`, or a misplaced dynamic reference.

use super::evaluate::SCALAR_PSEUDO_PARAMETERS;
use super::function::{field_path, placed};
use super::rules::{MISSING_SUB, SECURE_REFERENCE, UNFILLED_TEXT};
use super::template::{Declaration, Template};
use crate::document::{Node, Step, ValueKind};
use crate::finding::Finding;
use crate::wording::quote;

/// The only properties in which CloudFormation resolves `ssm-secure`, by the last key of their path.
const TAKE_SECURE_STRINGS: [(&str, &str); 10] = [
    ("AWS::DirectoryService::MicrosoftAD", "Password"),
    ("AWS::DirectoryService::SimpleAD", "Password"),
    ("AWS::ElastiCache::ReplicationGroup", "AuthToken"),
    ("AWS::IAM::User", "Password"),
    ("AWS::KinesisFirehose::DeliveryStream", "Password"),
    ("AWS::OpsWorks::App", "Password"),
    ("AWS::OpsWorks::Stack", "Password"),
    ("AWS::RDS::DBCluster", "MasterUserPassword"),
    ("AWS::RDS::DBInstance", "MasterUserPassword"),
    ("AWS::Redshift::Cluster", "MasterUserPassword"),
];

/// Something else fills in the variables of these: a state machine's substitutions, or another stack.
const FILLED_LATER: [&str; 4] = ["Definition", "DefinitionString", "TemplateBody", "Description"];

/// The findings about a resource's `Properties`, or an output's `Value`.
pub(super) fn check(template: &Template<'_>, item: &Declaration<'_>, part: &str) -> Vec<Finding> {
    let part = item.node.get(part).filter(|part| template.spend(part.ids().len() / 16) && !item.is_module());
    let texts = part.into_iter().flat_map(Node::descendants).filter(|node| node.kind() == ValueKind::String);
    let suspects = texts.filter(|node| node.text().contains('{') && !node.is_key());
    suspects.filter_map(|node| misplaced_secret(item, node).or_else(|| missing_sub(template, node))).collect()
}

/// The keys of the path within the resource or output.
fn keys(node: Node<'_>) -> Vec<String> {
    let key = |step: &Step| if let Step::Key(key) = step { Some(key.to_string()) } else { None };
    field_path(node).steps().iter().skip(2).filter_map(key).collect()
}

fn misplaced_secret(item: &Declaration<'_>, node: Node<'_>) -> Option<Finding> {
    if node.text().contains("{{resolve:ssm-secure:") {
        let (type_name, key) = (item.type_name().unwrap_or_default(), keys(node).pop()?);
        return (!TAKE_SECURE_STRINGS.contains(&(type_name, &key))).then(|| {
            placed(&SECURE_REFERENCE, node, format!("`ssm-secure` cannot be used in {}", quote(&key)))
                .with_help("only a few passwords take it; `secretsmanager` works in every property")
        });
    }
    (item.type_name().is_none() && node.text().contains("{{resolve:secretsmanager:"))
        .then(|| placed(&UNFILLED_TEXT, node, "a secret is resolved only in a resource, so the output shows this text"))
}

fn missing_sub(template: &Template<'_>, node: Node<'_>) -> Option<Finding> {
    let text = node.text();
    // In a script, `${Stage}` may well be the script's own variable.
    let is_script = text.trim_end().contains('\n');
    let is_declared = |name: &str| {
        template.parameters.get(name).is_some()
            || template.resources.get(name.split('.').next().unwrap_or(name)).is_some()
    };
    let mut names = text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let name = names.find(|name| SCALAR_PSEUDO_PARAMETERS.contains(name) || (!is_script && is_declared(name)))?;
    let is_substituted = |above: Node<'_>| above.tag() == Some("!Sub") || above.get("Fn::Sub").is_some();
    let keys = Some(node).filter(|node| !node.lineage().any(is_substituted)).map(keys)?;
    if keys.iter().any(|key| FILLED_LATER.contains(&&**key)) {
        return None;
    }
    let is_identifier = |key: &String| ["Name", "Arn", "ARN", "Id", "Uri"].iter().any(|end| key.ends_with(end));
    let is_refused = keys.len() > 1 && (text.starts_with("arn:") || keys.last().is_some_and(is_identifier));
    let message = format!("nothing fills in {}, since this text has no `Fn::Sub`", quote(&format!("${{{name}}}")));
    Some(
        placed(if is_refused { &MISSING_SUB } else { &UNFILLED_TEXT }, node, message)
            .with_help("put `!Sub` before the text"),
    )
}
