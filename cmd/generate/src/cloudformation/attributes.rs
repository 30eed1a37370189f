//! The attributes that `Fn::GetAtt` can read from each type.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::{Result, ServiceType, entries, items};

/// Types that are older than the registry, and so have attributes that their schemas do not mark as read-only.
pub struct Legacy {
    with_every_property: Vec<String>,
    with_some_properties: BTreeMap<String, Vec<String>>,
}

impl Legacy {
    /// The wheel has these two tables only as Python literals.
    pub fn read(source: &str) -> Result<Self> {
        let strings = |start: &str, end: &str| {
            let literal = source.split_once(start).and_then(|(_, rest)| rest.split_once(end));
            let (literal, _) = literal.ok_or(format!("the wheel has no `{start}`"))?;
            Result::Ok(literal.split('"').skip(1).step_by(2).map(str::to_owned).collect::<Vec<_>>())
        };
        let with_some_properties = strings("_exceptions = {", "\n}")?
            .chunk_by(|_, next| !next.contains("::"))
            .map(|row| (row[0].clone(), row[1..].to_vec()))
            .collect();
        Ok(Self { with_every_property: strings("_all_property_types = [", "\n]")?, with_some_properties })
    }
}

/// Each attribute, with `scalar`, `list` or `any`. A final `*` in a name stands for any text.
pub fn of(name: &str, schema: &Value, service_type: Option<&ServiceType<'_>>, legacy: &Legacy) -> Map<String, Value> {
    let pointers =
        items(&schema["readOnlyProperties"]).filter_map(|pointer| pointer.as_str()?.strip_prefix("/properties/"));
    let mut names: Vec<String> =
        pointers.filter(|path| !path.contains('*')).map(|path| path.replace('/', ".")).collect();
    names.extend(legacy.with_some_properties.get(name).into_iter().flatten().cloned());
    if legacy.with_every_property.iter().any(|listed| listed == name) {
        leaves(schema, schema, "", &mut names);
    }
    let mut attributes: Map<_, _> = names.into_iter().map(|name| (name.clone(), shape(schema, &name).into())).collect();
    for (name, attribute) in service_type.iter().flat_map(|known| entries(&known.resource["attributes"])) {
        let shape = shape_of_type(&attribute["type"]["type"]);
        let agrees = attributes.get(name).is_none_or(|other| other == shape);
        attributes.insert(name.clone(), if agrees { shape } else { "any" }.into());
    }
    match name {
        "AWS::CloudFormation::CustomResource" => attributes = Map::from_iter([("*".to_owned(), "any".into())]),
        "AWS::CloudFormation::Stack"
        | "AWS::Serverless::Application"
        | "AWS::ServiceCatalog::CloudFormationProvisionedProduct" => {
            attributes.insert("Outputs.*".to_owned(), "scalar".into());
        }
        _ => {}
    }
    attributes
}

fn resolved<'a>(root: &'a Value, schema: &'a Value) -> &'a Value {
    schema["$ref"]
        .as_str()
        .and_then(|target| root.pointer(&target[1..]))
        .map_or(schema, |target| resolved(root, target))
}

fn leaves(root: &Value, schema: &Value, prefix: &str, names: &mut Vec<String>) {
    for (name, property) in entries(&schema["properties"]) {
        let (path, property) = (format!("{prefix}{name}"), resolved(root, property));
        if property["type"] != "object" {
            names.push(path);
        } else if prefix.matches('.').count() < 3 {
            leaves(root, property, &format!("{path}."), names);
        }
    }
}

fn shape(root: &Value, attribute: &str) -> &'static str {
    shape_of_type(&attribute.split('.').fold(root, |parent, name| resolved(root, &parent["properties"][name]))["type"])
}

fn shape_of_type(name: &Value) -> &'static str {
    match name.as_str() {
        Some("string" | "integer" | "number" | "boolean") => "scalar",
        Some("array") => "list",
        _ => "any",
    }
}
