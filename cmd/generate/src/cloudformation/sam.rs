//! Brings the schemas of SAM's types in line with what the transform takes.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::{entries, items};
use crate::Result;

/// The properties of a function that SAM hands to Lambda as they are.
#[rustfmt::skip]
const PASSED_TO_LAMBDA: [&str; 15] = [
    "Architectures", "CodeSigningConfigArn", "Description", "Environment", "EphemeralStorage", "FileSystemConfigs",
    "FunctionName", "Handler", "LoggingConfig", "MemorySize", "RecursiveLoop", "ReservedConcurrentExecutions", "Role",
    "Runtime", "Timeout",
];

pub fn correct(schemas: &mut BTreeMap<String, Value>) -> Result<()> {
    let corrections: BTreeMap<String, Map<String, Value>> = serde_json::from_str(include_str!("sam.json"))?;
    let lambda = schemas.get("AWS::Lambda::Function").ok_or("Lambda's schema is missing")?.clone();
    for (name, schema) in schemas.iter_mut().filter(|(name, _)| name.starts_with("AWS::Serverless::")) {
        drop_function_forms(schema);
        // These are attributes, which SAM refuses as properties. A state machine's `Name` is both.
        let read_only = schema["readOnlyProperties"].take();
        for pointer in items(&read_only).filter_map(Value::as_str).filter(|pointer| !pointer.ends_with("/Name")) {
            schema["properties"].as_object_mut().map(|all| all.remove(pointer.trim_start_matches("/properties/")));
        }
        if name == "AWS::Serverless::Function" {
            for property in PASSED_TO_LAMBDA {
                schema["properties"][property] = inlined(&lambda, &lambda["properties"][property]);
            }
        }
        unify_event_bridge_events(schema);
        if let Some(forms) = schema.pointer("/properties/Events/additionalProperties/anyOf") {
            schema["properties"]["Events"]["additionalProperties"] = by_type(schema, forms);
        }
        for (pointer, corrected) in corrections.get(name).into_iter().flatten() {
            let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
            schema.pointer_mut(parent).ok_or(format!("{name} has no {parent}"))?[key] = corrected.clone();
        }
    }
    Ok(())
}

/// An alternative that takes any mapping stands for a function call, which is evaluated before the schema sees it.
fn drop_function_forms(schema: &mut Value) {
    if let Some(forms) = schema.get_mut("anyOf").and_then(Value::as_array_mut) {
        forms.retain(|form| form["type"] != "object" || entries(form).any(|(key, _)| key.ends_with("roperties")));
    }
    match schema {
        Value::Object(keywords) => keywords.values_mut().for_each(drop_function_forms),
        Value::Array(forms) => forms.iter_mut().for_each(drop_function_forms),
        _ => {}
    }
}

/// `CloudWatchEvent` is the older name of `EventBridgeRule`, and SAM takes the properties of either for both.
fn unify_event_bridge_events(schema: &mut Value) {
    let pointers = ["CloudWatchEventProperties", "EventBridgeRuleEventProperties"]
        .map(|name| format!("/definitions/{name}/properties"));
    let all = pointers.iter().filter_map(|pointer| schema.pointer(pointer)).flat_map(entries);
    let mut all: Value = all.map(|(name, property)| (name.clone(), property.clone())).collect();
    all["State"] = json!({"type": "string"});
    for pointer in &pointers {
        schema.pointer_mut(pointer).into_iter().for_each(|properties| *properties = all.clone());
    }
}

/// `schema` with each reference replaced by its definition in `root`.
fn inlined(root: &Value, schema: &Value) -> Value {
    match (schema, schema["$ref"].as_str().and_then(|target| root.pointer(&target[1..]))) {
        (_, Some(definition)) => inlined(root, definition),
        (Value::Object(all), _) => all.iter().map(|(key, value)| (key.clone(), inlined(root, value))).collect(),
        (Value::Array(all), _) => all.iter().map(|value| inlined(root, value)).collect(),
        _ => schema.clone(),
    }
}

/// An event is judged by the form that its `Type` names, so that a finding speaks of that form alone.
fn by_type(root: &Value, forms: &Value) -> Value {
    let type_of = |form: &Value| inlined(root, form)["properties"]["Type"]["enum"][0].take();
    let case =
        |form| json!({"if": {"properties": {"Type": {"const": type_of(form)}}, "required": ["Type"]}, "then": form});
    json!({
        "type": "object",
        "required": ["Type"],
        "properties": {"Type": {"type": "string", "enum": items(forms).map(type_of).collect::<Value>()}},
        "allOf": items(forms).map(case).collect::<Value>(),
    })
}
