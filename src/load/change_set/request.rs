//! The input of `create-change-set`. It goes in a file, so that no parameter stands on a command line.

use std::io::Write;

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::refusals::incomplete;
use crate::cloudformation;
use crate::document::Node;
use crate::finding::Finding;
use crate::values::Values;
use crate::wording::quote;

/// A larger template has to be uploaded to a bucket.
const MOST_TEMPLATE_BYTES: usize = 51_200;
const CAPABILITIES: [&str; 3] = ["CAPABILITY_IAM", "CAPABILITY_NAMED_IAM", "CAPABILITY_AUTO_EXPAND"];

pub(super) struct ChangeSetRequest {
    pub stack: String,
    pub name: String,
    /// The stack is made for this change set, and is ours to delete.
    pub is_new_stack: bool,
    file: NamedTempFile,
}

/// Why the template cannot be sent as it is.
pub(super) fn obstacle(template: Node<'_>) -> Option<Finding> {
    if let Some(path) = cloudformation::local_files(template).next() {
        let finding = incomplete("this names a local file").at(path);
        return Some(finding.with_help("check what `aws cloudformation package` or `sam package` writes"));
    }
    let cause = format!("it passes the limit of {MOST_TEMPLATE_BYTES} bytes for a template that is not in a bucket");
    (body(template).len() > MOST_TEMPLATE_BYTES).then(|| incomplete(&cause).at(template))
}

/// The text as it is written, or JSON without its indentation.
fn body(template: Node<'_>) -> String {
    let text = template.tree().source();
    serde_json::from_str::<Value>(text)
        .ok()
        .filter(|_| text.len() > MOST_TEMPLATE_BYTES)
        .map_or(text.into(), |json| json.to_string())
}

impl ChangeSetRequest {
    /// For an update of the `deployed` stack, or else for a new one. The inner error names a parameter with no value.
    pub fn write(
        template: Node<'_>,
        values: &Values,
        deployed: Option<&Value>,
    ) -> Result<Result<Self, Finding>, String> {
        let parameters = match parameters(template, values, deployed) {
            Ok(parameters) => parameters,
            Err(key) => {
                let finding = incomplete(&format!("the parameter {} has no value", quote(key.text()))).at(key);
                return Ok(Err(finding.with_help("give it one with `--values` or `--set`")));
            }
        };
        let unwritable = |error| format!("cannot write a temporary file for aws: {error}");
        let mut file =
            tempfile::Builder::new().prefix("kube-validate-").rand_bytes(16).tempfile().map_err(unwritable)?;
        // The file's name is random, and has only what a stack's name may have.
        let name = file.path().file_name().unwrap_or_default().to_string_lossy().into_owned();
        let stack = deployed.and_then(|stack| stack["StackName"].as_str()).unwrap_or(&name).to_owned();
        let is_new_stack = stack == name;
        let input = json!({
            "StackName": stack,
            "ChangeSetName": name,
            "ChangeSetType": if is_new_stack { "CREATE" } else { "UPDATE" },
            "TemplateBody": body(template),
            "Parameters": parameters,
            "Capabilities": CAPABILITIES,
        });
        file.write_all(input.to_string().as_bytes()).map_err(unwritable)?;
        Ok(Ok(Self { stack, name, is_new_stack, file }))
    }

    pub fn address(&self) -> String {
        format!("file://{}", self.file.path().display())
    }
}

/// The given values, and then those that the stack has. The error is the key of a parameter with no value at all.
fn parameters<'a>(template: Node<'a>, values: &Values, deployed: Option<&Value>) -> Result<Vec<Value>, Node<'a>> {
    let previous = deployed.and_then(|stack| stack["Parameters"].as_array()).map_or(&[][..], Vec::as_slice);
    let mut parameters = Vec::new();
    for (key, parameter) in template.get("Parameters").into_iter().flat_map(Node::pairs) {
        let name = key.text();
        match values.get(name) {
            Some(value) => parameters.push(json!({"ParameterKey": name, "ParameterValue": value})),
            None if previous.iter().any(|it| it["ParameterKey"] == name) => {
                parameters.push(json!({"ParameterKey": name, "UsePreviousValue": true}));
            }
            None if parameter.get("Default").is_some() || name.starts_with("Fn::") => {}
            None => return Err(key),
        }
    }
    Ok(parameters)
}
