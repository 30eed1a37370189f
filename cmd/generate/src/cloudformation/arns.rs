//! Which properties are documented to need an ARN.

use serde_json::{Value, json};

use super::identifiers::one_value;
use super::{ServiceType, items};

/// For these types the endpoint of an SNS subscription is an ARN. The API reference says so, the schema does not.
const SUBSCRIBERS: [&str; 3] = ["AWS::SQS::Queue", "AWS::Lambda::Function", "AWS::KinesisFirehose::DeliveryStream"];

/// Adds `arnOf`, a list of types, to each property that takes the ARN of those types and nothing else of them.
pub fn mark_properties(name: &str, schema: &mut Value, known: Option<&ServiceType<'_>>) {
    if name == "AWS::CloudFormation::CustomResource" {
        // Documented as the ARN of a function or a topic.
        schema["properties"]["ServiceToken"]["arnOf"] = json!(["AWS::Lambda::Function"]);
    }
    for (pointer, property_name, facts) in known.into_iter().flat_map(ServiceType::properties) {
        let Some(property) = schema.pointer_mut(&pointer) else { continue };
        let is_endpoint = name.starts_with("AWS::SNS::") && property_name == "Endpoint";
        let targets = if is_endpoint { SUBSCRIBERS.to_vec() } else { arn_targets(property, facts) };
        if !targets.is_empty() {
            one_value(property)["arnOf"] = json!(targets);
        }
    }
}

fn arn_targets<'a>(property: &Value, facts: &'a Value) -> Vec<&'a str> {
    let texts: Vec<_> =
        [&facts["documentation"], &property["description"]].into_iter().filter_map(Value::as_str).collect();
    let is_documented = texts.iter().any(|text| asks_for_arn(text)) && !texts.iter().any(|text| offers_choice(text));
    if !is_documented || property.get("anyOf").is_some() {
        return Vec::new();
    }
    let links = |is_arn: bool| {
        items(&facts["relationshipRefs"])
            .filter(move |link| link["propertyName"].as_str().is_some_and(|name| name.ends_with("Arn")) == is_arn)
            .filter_map(|link| link["cloudFormationType"].as_str())
    };
    // KMS takes a key's ID wherever it takes its ARN, whatever the service in front of it documents.
    links(true)
        .filter(|target| !target.starts_with("AWS::KMS::") && !links(false).any(|other| other == *target))
        .collect()
}

fn first_sentence(text: &str) -> impl Iterator<Item = &str> {
    text.split(". ").next().unwrap_or_default().split(|c: char| !c.is_alphanumeric())
}

fn asks_for_arn(text: &str) -> bool {
    first_sentence(text).any(|word| matches!(word, "ARN" | "ARNs"))
}

fn offers_choice(text: &str) -> bool {
    let text = text.to_lowercase().replace("resource name", "");
    first_sentence(&text).any(|word| matches!(word, "name" | "names" | "id" | "ids" | "identifier" | "alias" | "url"))
        || ["name or", "or name", "or the name", "only the name", "just the name"]
            .iter()
            .any(|words| text.contains(words))
}
