//! Reduces a provider schema to the keywords that validation reads, and spells cfn-lint's own in plain JSON Schema.

use serde_json::{Map, Value, json};

use super::{entries, items};

const MAPS_OF_SCHEMAS: &[&str] = &["properties", "definitions", "patternProperties", "dependencies"];
const LISTS_OF_SCHEMAS: &[&str] = &["allOf", "anyOf", "oneOf"];
const SCHEMAS: &[&str] = &["items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else"];
#[rustfmt::skip]
const PLAIN: &[&str] = &[
    "$ref", "type", "required", "enum", "enumCaseInsensitive", "const", "pattern", "minLength", "maxLength",
    "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems", "uniqueItems",
    "minProperties", "maxProperties", "typeName", "readOnlyProperties", "arnOf", "refersTo", "takes",
];
/// The other formats were inferred from the names of properties, which proves nothing.
const FORMATS: &[&str] = &[
    "AWS::EC2::VPC.Id",
    "AWS::EC2::Subnet.Id",
    "AWS::EC2::SecurityGroup.Id",
    "AWS::EC2::Image.Id",
    "ipv4-network",
    "ipv6-network",
    "json",
];

pub fn reduce(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    spell_out(keywords);
    retype_enum(keywords);
    keywords.retain(|keyword, value| match keyword.as_str() {
        keyword if MAPS_OF_SCHEMAS.contains(&keyword) => {
            value.as_object_mut().into_iter().flat_map(Map::values_mut).for_each(reduce);
            true
        }
        keyword if LISTS_OF_SCHEMAS.contains(&keyword) => {
            value.as_array_mut().into_iter().flatten().for_each(reduce);
            // An alternative that lost all its keywords admits everything.
            keyword == "allOf" || !items(value).any(|alternative| *alternative == json!({}))
        }
        keyword if SCHEMAS.contains(&keyword) => {
            if keyword == "if" {
                value.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten().for_each(|(_, it)| {
                    spell_choices_as_pattern(it);
                });
            }
            reduce(value);
            true
        }
        "format" => value.as_str().is_some_and(|format| FORMATS.contains(&format)),
        "uniqueItems" => *value == true,
        "minLength" | "minItems" => *value != 0,
        keyword => PLAIN.contains(&keyword),
    });
}

fn spell_out(keywords: &mut Map<String, Value>) {
    let each_required = |names: &Value| items(names).map(|name| json!({"required": [name]})).collect::<Vec<_>>();
    let mut take = |keyword| keywords.remove(keyword);
    let mut more = Vec::new();
    more.extend(take("requiredXor").map(|names| json!({"oneOf": each_required(&names)})));
    more.extend(take("requiredOr").map(|names| json!({"anyOf": each_required(&names)})));
    more.extend(take("dependentRequired").map(|needs| json!({"dependencies": needs})));
    for (name, excluded) in entries(&take("dependentExcluded").unwrap_or_default()) {
        for other in items(excluded) {
            let conflict = |pair: [&Value; 2]| json!({"not": {"required": pair}});
            if !more.contains(&conflict([other, &json!(name)])) {
                more.push(conflict([&json!(name), other]));
            }
        }
    }
    if !more.is_empty() {
        more.extend(items(&take("allOf").unwrap_or_default()).cloned());
        keywords.insert("allOf".to_owned(), more.into());
    }
}

/// Only plain keywords decide an `if`.
fn spell_choices_as_pattern(schema: &mut Value) {
    if let Some(choices) = schema.as_object_mut().and_then(|keywords| keywords.remove("enumCaseInsensitive")) {
        let choices: Vec<_> = items(&choices).filter_map(Value::as_str).collect();
        schema["pattern"] = format!("(?i)^({})$", choices.join("|")).into();
    }
}

/// Values are coerced to the property's type before they are compared, so its choices need that type too.
fn retype_enum(keywords: &mut Map<String, Value>) {
    let wanted = keywords.get("type").and_then(Value::as_str).map(str::to_owned);
    let Some(Value::Array(choices)) = keywords.get_mut("enum") else { return };
    let mut retyped = Vec::new();
    for choice in choices.drain(..) {
        let choice = match (wanted.as_deref(), &choice) {
            (Some("string"), Value::Number(_) | Value::Bool(_)) => choice.to_string().into(),
            (Some("integer" | "number" | "boolean"), Value::String(text)) => text.parse().unwrap_or(choice),
            _ => choice,
        };
        if !retyped.contains(&choice) {
            retyped.push(choice);
        }
    }
    *choices = retyped;
}
