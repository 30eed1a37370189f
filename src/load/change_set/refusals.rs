//! Placing what CloudFormation says at the resources and properties that it means.

use serde_json::Value;

use super::aws::AwsError;
use crate::document::Node;
use crate::finding::{Finding, Rule};
use crate::load::cluster::dry_run::{DRY_RUN_INCOMPLETE, SERVER_REFUSAL, SERVER_WARNING};
use crate::wording::printable;

/// A change set fails if the stack is as the template says.
const NO_CHANGES: [&str; 2] = ["didn't contain changes", "No updates are to be performed"];

/// `cause` completes "… because".
pub(super) fn incomplete(cause: &str) -> Finding {
    Finding::new(&DRY_RUN_INCOMPLETE, format!("CloudFormation has not judged this template, because {cause}"))
}

/// From the answers to `describe-change-set` and `describe-events`.
pub(super) fn of_change_set(
    template: Node<'_>,
    state: &Value,
    events: Result<Value, AwsError>,
    is_new_stack: bool,
) -> Vec<Finding> {
    let mut findings: Vec<_> = match &events {
        Ok(answer) => {
            let events = answer["OperationEvents"].as_array().into_iter().flatten();
            events.filter_map(|event| of_event(template, event, is_new_stack)).collect()
        }
        Err(error) => vec![incomplete(&format!("its validations could not be read: {error}")).at(template)],
    };
    let reason = state["StatusReason"].as_str().unwrap_or("it gives no reason");
    let has_failed = state["Status"] == "FAILED" && !NO_CHANGES.iter().any(|words| reason.contains(words));
    if has_failed && !findings.iter().any(Finding::fails) {
        findings.push(of_reason(template, reason));
    }
    findings
}

fn of_event(template: Node<'_>, event: &Value, is_new_stack: bool) -> Option<Finding> {
    let text = |name: &str| event[name].as_str();
    let (reason, mode) = match text("EventType")? {
        "VALIDATION_ERROR" => (text("ValidationStatusReason"), text("ValidationFailureMode")),
        "HOOK_INVOCATION_ERROR" => (text("HookStatusReason"), text("HookFailureMode")),
        _ => return None,
    };
    let is_certain = mode != Some("WARN") && text("ValidationStatus") != Some("SKIPPED");
    let resource = text("LogicalResourceId").and_then(|name| template.find(&["Resources", name]));
    let pointed = text("ValidationPath").and_then(|path| pointed_at(template, path));
    let place = pointed.filter(|node| node.path().steps().len() > 1).or(resource).unwrap_or(template);
    let finding =
        said(if is_certain { &SERVER_REFUSAL } else { &SERVER_WARNING }, reason.or(text("ValidationName"))?).at(place);
    Some(match text("ValidationName") {
        Some(name) if is_new_stack && name.contains("CONFLICT") => {
            finding.with_help("if this template is deployed already, name its stack with `--set AWS::StackName=NAME`")
        }
        _ => finding,
    })
}

/// A refusal in prose, at the path or the resource that it names.
pub(super) fn of_reason(template: Node<'_>, reason: &str) -> Finding {
    let bracketed = || reason.split('[').skip(1).filter_map(|rest| rest.split([']', ',']).next());
    let pointed = bracketed().find_map(|path| pointed_at(template, path));
    let named = || bracketed().find_map(|name| template.find(&["Resources", name]));
    said(&SERVER_REFUSAL, reason).at(pointed.or_else(named).unwrap_or(template))
}

fn said(rule: &'static Rule, reason: &str) -> Finding {
    Finding::new(rule, format!("CloudFormation says: {}", printable(reason)))
}

/// As far as the template has a path such as `/Resources/Jobs/Properties/Tags/0`.
fn pointed_at<'a>(template: Node<'a>, path: &str) -> Option<Node<'a>> {
    let child = |node: Node<'a>, step: &str| node.get(step).or_else(|| node.items().nth(step.parse().ok()?));
    let steps = path.strip_prefix('/')?.split('/');
    steps.scan(template, |node, step| child(*node, step).inspect(|inner| *node = *inner)).last()
}
