//! The resources that SAM and modules add, which the rest of the template may refer to.

use super::events::{self, Event};
use super::rules::LOGICAL_ID;
use crate::cloudformation::function::{Function, Term, placed};
use crate::cloudformation::template::{AddedResources, Declaration, Template};
use crate::document::Node;
use crate::finding::Finding;
use crate::wording::quote;

/// With one of these properties, SAM adds resources whose logical ids start with the function's or state machine's,
/// and then with these words.
const OWN_PREFIXES: [(&str, &[&str]); 4] = [
    ("AutoPublishAlias", &["Version", "Alias"]),
    ("DeploymentPreference", &["DeploymentGroup"]),
    ("EventInvokeConfig", &["EventInvokeConfig"]),
    ("FunctionUrlConfig", &["Url", "URL"]),
];

/// With one of these anywhere, SAM adds resources that all share.
const SHARED_PREFIXES: [(&str, &[&str]); 3] = [
    ("DeploymentPreference", &["ServerlessDeploymentApplication", "CodeDeployServiceRole"]),
    ("Domain", &["ApiGatewayDomainName", "RecordSetGroup", "DomainNameAccessAssociation"]),
    ("Auth", &["ServerlessUsagePlan", "ServerlessApiKey"]),
];

pub(in crate::cloudformation) fn added_resources(
    template: &Template<'_>,
    findings: &mut Vec<Finding>,
) -> AddedResources {
    let mut added = AddedResources::default();
    for resource in &template.resources.items {
        let is_listed =
            matches!(resource.type_name(), Some("AWS::Serverless::Function" | "AWS::Serverless::StateMachine"));
        if is_listed && template.spend(resource.node.ids().len() / 16) {
            add_parts(template, resource, &mut added, findings);
        }
        if (resource.is_expanded() && !is_listed) || resource.node.get("Connectors").is_some() {
            added.prefixes.insert(resource.name.to_string());
        }
    }
    let globals = template.root.get("Globals").into_iter().flat_map(Node::entries).map(|(_, section)| section);
    let own =
        template.resources.items.iter().filter(|it| it.is_serverless()).filter_map(|it| it.node.get("Properties"));
    for properties in globals.chain(own) {
        let shared = SHARED_PREFIXES.iter().filter(|(name, _)| may_have(properties, name));
        added.prefixes.extend(shared.flat_map(|(_, starts)| starts.iter().map(ToString::to_string)));
    }
    added
}

fn may_have(properties: Node<'_>, name: &str) -> bool {
    properties.get(name).or(properties.get("Fn::Transform")).is_some()
}

fn add_parts(
    template: &Template<'_>,
    owner: &Declaration<'_>,
    added: &mut AddedResources,
    findings: &mut Vec<Finding>,
) {
    let sources = [owner.node.get("Properties"), template.globals_of(owner)];
    for (_, starts) in OWN_PREFIXES.iter().filter(|(name, _)| sources.iter().flatten().any(|it| may_have(*it, name))) {
        added.prefixes.extend(starts.iter().map(|start| format!("{}{start}", owner.name)));
    }
    let mut add = |suffix: &str, type_name: &'static str, cause: Node<'_>| {
        let name = format!("{}{suffix}", owner.name);
        // SAM replaces a resource of the same type without a word.
        if let Some(taken) = template.resources.get(&name).filter(|taken| taken.type_name() != Some(type_name)) {
            let message =
                format!("SAM adds an {} named {} for this, and that name is taken", quote(type_name), quote(&name));
            findings.push(placed(&LOGICAL_ID, cause, message).with_related(taken.key, "declared here"));
        }
        added.types.insert(name, type_name);
    };
    let is_conditional = |role| Term::from(role).call().is_some_and(|call| call.function == Some(Function::If));
    if owner.property("Role").is_none_or(is_conditional) {
        add("Role", "AWS::IAM::Role", owner.key);
    }
    for event in events::of(owner) {
        main_type(event).into_iter().for_each(|type_name| add(event.key.text(), type_name, event.key));
    }
    for event in events::of(owner) {
        added.prefixes.insert(format!(
            "{}{}",
            owner.name,
            event.key.text().split(['$', '&']).next().unwrap_or_default()
        ));
        if event.has_implicit_api() {
            let (name, type_name) = match event.type_name {
                "Api" => ("ServerlessRestApi", "AWS::ApiGateway::RestApi"),
                _ => ("ServerlessHttpApi", "AWS::ApiGatewayV2::Api"),
            };
            added.types.insert(name.to_owned(), type_name);
            added.prefixes.insert(name.to_owned());
        }
        let queue = event.property("DeadLetterConfig").and_then(|config| config.str_at("QueueLogicalId"));
        added.types.extend(queue.map(|name| (name.to_owned(), "AWS::SQS::Queue")));
        let policy = event.property("SqsSubscription").and_then(|config| config.str_at("QueuePolicyLogicalId"));
        added.types.extend(policy.map(|name| (name.to_owned(), "AWS::SQS::QueuePolicy")));
    }
    // What a macro includes may have any events.
    if [owner.node.get("Properties"), owner.property("Events")]
        .iter()
        .flatten()
        .any(|it| it.get("Fn::Transform").is_some())
    {
        added.prefixes.extend([owner.name.to_string(), "Serverless".to_owned()]);
    }
}

/// The type of the resource that is named after the event alone.
fn main_type(event: Event<'_>) -> Option<&'static str> {
    Some(match event.type_name {
        "Schedule" | "CloudWatchEvent" | "EventBridgeRule" => "AWS::Events::Rule",
        "ScheduleV2" => "AWS::Scheduler::Schedule",
        "SNS" => "AWS::SNS::Subscription",
        "IoTRule" => "AWS::IoT::TopicRule",
        "CloudWatchLogs" => "AWS::Logs::SubscriptionFilter",
        "SQS" | "Kinesis" | "DynamoDB" | "DocumentDB" | "MSK" | "MQ" | "SelfManagedKafka" => {
            "AWS::Lambda::EventSourceMapping"
        }
        _ => return None,
    })
}
