//! Which of a resource's identifiers `Ref` and `Fn::GetAtt` yield, and which one a property takes.

use serde_json::{Map, Value, json};

use super::{ServiceType, items};

/// For each of cfn-lint's formats, how the names of the types end whose resources it can identify.
const FORMAT_TARGETS: [(&str, &[&str]); 10] = [
    ("AWS::EC2::VPC.", &["VPC"]),
    ("AWS::EC2::Subnet.", &["Subnet"]),
    ("AWS::EC2::SecurityGroup.", &["SecurityGroup"]),
    ("AWS::IAM::Role.", &["Role", "InstanceProfile"]),
    ("AWS::KMS::Key.", &["Key", "Alias"]),
    ("AWS::S3::Bucket.", &["Bucket", "AccessPoint"]),
    ("AWS::SNS::Topic.", &["Topic"]),
    ("AWS::Lambda::Function.", &FUNCTION),
    ("AWS::ACM::Certificate.", &["Certificate"]),
    ("AWS::Logs::LogGroup.", &["LogGroup"]),
];
const FUNCTION: [&str; 3] = ["Function", "Alias", "Version"];

/// The API references give these a name or a URL, and their schemas have no pattern that says so.
const NO_ARN: [(&str, &str, &str); 9] = [
    ("AWS::S3::BucketPolicy", "Bucket", "name"),
    ("AWS::SQS::QueuePolicy", "Queues", "URL"),
    ("AWS::IAM::InstanceProfile", "Roles", "name"),
    ("AWS::IAM::Policy", "Roles", "name"),
    ("AWS::IAM::Policy", "Users", "name"),
    ("AWS::IAM::Policy", "Groups", "name"),
    ("AWS::IAM::ManagedPolicy", "Roles", "name"),
    ("AWS::IAM::User", "Groups", "name"),
    ("AWS::EC2::Instance", "IamInstanceProfile", "name"),
];

/// Types that are known by a generated ARN or ID, and that still cannot share these values.
const ALSO_UNIQUE: [(&str, &[&str]); 14] = [
    ("AWS::EC2::SecurityGroup", &["VpcId", "GroupName"]),
    ("AWS::EC2::SubnetRouteTableAssociation", &["SubnetId"]),
    ("AWS::EC2::LaunchTemplate", &["LaunchTemplateName"]),
    ("AWS::ECS::Service", &["Cluster", "ServiceName"]),
    ("AWS::ElasticLoadBalancingV2::Listener", &["LoadBalancerArn", "Port", "Protocol"]),
    ("AWS::ElasticLoadBalancingV2::ListenerRule", &["ListenerArn", "Priority"]),
    ("AWS::ElasticLoadBalancingV2::LoadBalancer", &["Name"]),
    ("AWS::ElasticLoadBalancingV2::TargetGroup", &["Name"]),
    ("AWS::IAM::ManagedPolicy", &["ManagedPolicyName"]),
    ("AWS::SNS::Topic", &["TopicName"]),
    ("AWS::SQS::Queue", &["QueueName"]),
    ("AWS::SecretsManager::Secret", &["Name"]),
    ("AWS::StepFunctions::StateMachine", &["StateMachineName"]),
    ("AWS::Lambda::Alias", &["FunctionName", "Name"]),
];

fn last_part(type_name: &str) -> &str {
    type_name.rsplit("::").next().unwrap_or_default()
}

fn form_of(property: &str) -> Option<&'static str> {
    let forms = [("arn", "ARN"), ("name", "name"), ("url", "URL"), ("id", "ID")];
    forms.into_iter().find(|(ending, _)| property.to_lowercase().ends_with(ending)).map(|(_, form)| form)
}

/// Whether the property is `Arn` or `QueueArn` of a queue, say, and so about the resource itself.
fn is_about(type_name: &str, property: &str) -> bool {
    let property = property.to_lowercase();
    ["arn", "name", "url", "id"].contains(&property.trim_start_matches(&last_part(type_name).to_lowercase()))
}

fn is_read_only(schema: &Value, property: &str) -> bool {
    items(&schema["readOnlyProperties"]).any(|pointer| *pointer == format!("/properties/{property}"))
}

fn property_names(pointers: &Value) -> Vec<&str> {
    items(pointers).filter_map(Value::as_str).map(|pointer| pointer.trim_start_matches("/properties/")).collect()
}

/// `Ref` and each attribute that identifies the resource itself, with the form of that identifier.
pub fn yielded(name: &str, schema: &Value, known: Option<&ServiceType<'_>>, attributes: &Map<String, Value>) -> Value {
    let own = attributes.keys().filter(|attribute| is_about(name, attribute));
    let mut forms: Map<_, _> = own.map(|attribute| (attribute.clone(), json!(form_of(attribute)))).collect();
    let identifier = known.map(|known| known.resource.get("cfnRefIdentifier").unwrap_or(&schema["primaryIdentifier"]));
    if let Some(&[property]) = identifier.map(property_names).as_deref()
        && (is_about(name, property) || is_read_only(schema, property) || forms.values().any(|form| form == "ARN"))
    {
        // A bare `Id` is a placeholder in older types, and is often the ARN.
        forms.insert("Ref".to_owned(), json!(form_of(property).filter(|_| property != "Id").unwrap_or("identifier")));
    }
    forms.into()
}

/// The properties in which two resources of one stack must differ.
pub fn unique_properties(name: &str, schema: &Value) -> Option<Value> {
    let primary = property_names(&schema["primaryIdentifier"]);
    let is_chosen = !primary.is_empty() && !primary.iter().any(|it| it.contains('/') || is_read_only(schema, it));
    let listed = ALSO_UNIQUE.iter().find(|(listed, _)| *listed == name);
    listed.map(|(_, properties)| json!(properties)).or(is_chosen.then(|| json!(primary)))
}

/// Adds `refersTo` and `takes` to the properties that hold another resource's identifier.
pub fn mark_properties(name: &str, schema: &mut Value, known: Option<&ServiceType<'_>>) {
    mark_formats("", schema);
    for (pointer, property_name, facts) in known.into_iter().flat_map(ServiceType::properties) {
        let linked: Vec<_> =
            items(&facts["relationshipRefs"]).filter_map(|link| link["cloudFormationType"].as_str()).collect();
        // The links are examples, unless the property is named after one of them, as `RouteTableId` is.
        let singular = property_name.trim_end_matches('s');
        let is_named_after = |target: &&str| singular.len() > "Name".len() && is_about(target, singular);
        if let Some(property) = schema.pointer_mut(&pointer).filter(|_| linked.iter().any(is_named_after)) {
            let mut endings: Vec<_> = linked.iter().map(|target| last_part(target)).collect();
            endings.extend(FUNCTION.iter().filter(|_| linked.contains(&"AWS::Lambda::Function")));
            endings.extend(linked.contains(&"AWS::KMS::Key").then_some("Alias"));
            one_value(property)["refersTo"] = json!(endings);
        }
    }
    for (_, property, form) in NO_ARN.iter().filter(|(listed, ..)| *listed == name) {
        one_value(&mut schema["properties"][property])["takes"] = json!(form);
    }
}

/// The schema of a list's items, or else that of the property.
pub fn one_value(property: &mut Value) -> &mut Value {
    if property["items"].is_object() { &mut property["items"] } else { property }
}

/// The formats were inferred from the names of properties, so the form counts only if the name ends with it.
fn mark_formats(name: &str, schema: &mut Value) {
    for section in ["properties", "definitions"] {
        let inner = schema.get_mut(section).and_then(Value::as_object_mut).into_iter().flatten();
        inner.for_each(|(name, schema)| mark_formats(name, schema));
    }
    schema.get_mut("items").into_iter().for_each(|item| mark_formats(name, item));
    let targets_of = |form: &Value| {
        FORMAT_TARGETS.iter().find(|(start, _)| form["format"].as_str().is_some_and(|it| it.starts_with(start)))
    };
    let targets = items(&schema["anyOf"]).chain([&*schema]).find_map(targets_of);
    let Some((_, endings)) = targets else { return };
    schema["refersTo"] = json!(endings);
    match (schema["format"].as_str().unwrap_or_default(), form_of(name.trim_end_matches('s'))) {
        ("AWS::IAM::Role.Arn" | "AWS::SNS::Topic.Arn" | "AWS::ACM::Certificate.Arn", Some("ARN")) => {
            schema["takes"] = json!("ARN");
        }
        ("AWS::S3::Bucket.Name" | "AWS::Logs::LogGroup.Name" | "AWS::IAM::Role.Name", Some("name")) => {
            schema["takes"] = json!("name");
        }
        ("AWS::EC2::VPC.Id" | "AWS::EC2::Subnet.Id" | "AWS::EC2::SecurityGroup.Id", Some("ID")) => {
            schema["takes"] = json!("ID");
        }
        ("AWS::EC2::SecurityGroup.Id", _) => schema["format"] = Value::Null,
        _ => {}
    }
}
