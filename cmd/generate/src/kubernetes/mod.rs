//! One Kubernetes release as text: its resources, and the types that they reach.

pub mod k8s_openapi;
pub mod server;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::Result;

/// Types with a decoder of their own, which the published schema does not describe.
const DECODERS: [(&str, &str); 10] = [
    ("api.resource.Quantity", "quantity"),
    ("util.intstr.IntOrString", "int-or-string"),
    ("meta.v1.Time", "time"),
    ("meta.v1.MicroTime", "micro-time"),
    ("meta.v1.FieldsV1", "any"),
    ("pkg.runtime.RawExtension", "embedded"),
    ("apiextensions.v1.JSON", "any"),
    ("apiextensions.v1.JSONSchemaPropsOrArray", "schema-or-list"),
    ("apiextensions.v1.JSONSchemaPropsOrBool", "schema-or-boolean"),
    ("apiextensions.v1.JSONSchemaPropsOrStringArray", "schema-or-strings"),
];

pub struct Release {
    minor: u32,
    source: String,
    resources: Vec<Resource>,
    /// OpenAPI schemas by their full names.
    definitions: BTreeMap<String, Value>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Resource {
    api_version: String,
    kind: String,
    plural: String,
    definition: String,
    is_namespaced: bool,
    is_on_by_default: bool,
    can_be_created: bool,
}

impl Release {
    pub fn write(mut self, folder: &Path) -> Result<()> {
        self.resources.sort();
        let mut text =
            format!("# Kubernetes 1.{}, from {}. Generated: see docs/versions.md.\n\n", self.minor, self.source);
        for resource in &self.resources {
            let Resource { api_version, kind, plural, .. } = resource;
            write!(text, "resource {api_version} {kind} {plural} {}", short_name(&resource.definition))?;
            text += if resource.is_namespaced { " namespaced" } else { "" };
            text += if resource.is_on_by_default { "" } else { " off-by-default" };
            text += if resource.can_be_created { "\n" } else { " read-only\n" };
        }
        for (name, fields) in self.reachable_types()? {
            write!(text, "\ntype {name}\n{fields}")?;
        }
        Ok(std::fs::write(folder.join(format!("1.{}.txt", self.minor)), text)?)
    }

    /// The lines of each type's fields, by its short name.
    fn reachable_types(&self) -> Result<BTreeMap<String, String>> {
        let mut pending: Vec<&str> = self.resources.iter().map(|resource| &*resource.definition).collect();
        let (mut seen, mut types) = (BTreeSet::new(), BTreeMap::new());
        while let Some(name) = pending.pop() {
            if !seen.insert(name) {
                continue;
            }
            let definition = self.definitions.get(name).ok_or(format!("{name} is not defined"))?;
            if definition["type"] != "object" {
                return Err(format!("{name} is no struct: add it to DECODERS").into());
            }
            let mut lines = String::new();
            for (field, schema) in definition["properties"].as_object().into_iter().flatten() {
                writeln!(lines, "  {field} {}", expression(schema, &mut pending)?)?;
            }
            if types.insert(short_name(name), lines).is_some() {
                return Err(format!("two types are named {}", short_name(name)).into());
            }
        }
        Ok(types)
    }
}

/// A field's type, such as `[]core.v1.Container` or `{}string`. Adds the definitions that it names to `reached`.
fn expression<'a>(schema: &'a Value, reached: &mut Vec<&'a str>) -> Result<String> {
    if let Some(reference) = schema["$ref"].as_str() {
        let name = reference.trim_start_matches("#/definitions/");
        if let Some((_, decoder)) = DECODERS.iter().find(|(decoded, _)| *decoded == short_name(name)) {
            return Ok((*decoder).to_owned());
        }
        reached.push(name);
        return Ok(short_name(name));
    }
    Ok(match (schema["type"].as_str(), schema["format"].as_str()) {
        (Some("array"), _) => format!("[]{}", expression(&schema["items"], reached)?),
        (Some("object"), _) => format!("{{}}{}", expression(&schema["additionalProperties"], reached)?),
        (Some("string"), Some("byte")) => "bytes".to_owned(),
        (Some("integer"), Some(width @ ("int32" | "int64"))) => width.to_owned(),
        (Some(name @ ("string" | "boolean")), None) | (Some(name @ "number"), _) => name.to_owned(),
        _ => return Err(format!("no type is known for {schema}").into()),
    })
}

/// `apps.v1.Deployment` for `io.k8s.api.apps.v1.Deployment`.
fn short_name(definition: &str) -> String {
    let parts: Vec<_> = definition.split('.').collect();
    parts[parts.len().saturating_sub(3)..].join(".")
}

fn json_output(command: &mut Command) -> Result<Value> {
    let output = command.output().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
