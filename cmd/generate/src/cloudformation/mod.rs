//! Makes `specs/cloudformation/types.bin` from the cfn-lint wheel and the AWS service specification.

mod arns;
mod attributes;
mod identifiers;
mod keywords;
mod sam;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::Result;

/// What the service specification says of one resource type.
#[derive(Clone)]
struct ServiceType<'a> {
    resource: &'a Value,
    /// The types of its nested properties.
    definitions: Vec<&'a Value>,
}

impl<'a> ServiceType<'a> {
    /// Each property at any depth: where the provider schema has it, its name, and what is known of it.
    fn properties(&self) -> impl Iterator<Item = (String, &'a str, &'a Value)> {
        let nested =
            self.definitions.iter().filter_map(|&it| Some((format!("/definitions/{}", it["name"].as_str()?), it)));
        nested.chain([(String::new(), self.resource)]).flat_map(|(pointer, owner)| {
            entries(&owner["properties"])
                .map(move |(name, facts)| (format!("{pointer}/properties/{name}"), &**name, facts))
        })
    }
}

/// Reads the unpacked wheel and the unpacked `db.json`, and writes the bundle to `out`.
pub fn generate(wheel: &Path, service_spec: &Path, out: &Path) -> Result<()> {
    let database = read_json(service_spec)?;
    let service_types = service_types(&database["schema"]);
    let legacy = attributes::Legacy::read(&fs::read_to_string(wheel.join("cfnlint/schema/_getatts.py"))?)?;
    let mut types = BTreeMap::new();
    let mut schemas = provider_schemas(&wheel.join("cfnlint/data/schemas"))?;
    sam::correct(&mut schemas)?;
    for (name, mut schema) in schemas {
        let service_type = service_types.get(name.as_str());
        arns::mark_properties(&name, &mut schema, service_type);
        identifiers::mark_properties(&name, &mut schema, service_type);
        let attributes = attributes::of(&name, &schema, service_type, &legacy);
        let facts = [
            ("yields", Some(identifiers::yielded(&name, &schema, service_type, &attributes))),
            ("unique", identifiers::unique_properties(&name, &schema)),
            ("shutDown", (schema["lifecycle"]["status"] == "shutdown").then(|| schema["lifecycle"]["date"].clone())),
            ("attributes", Some(attributes.into())),
        ];
        keywords::reduce(&mut schema);
        for (keyword, fact) in facts {
            fact.into_iter().for_each(|fact| schema[keyword] = fact);
        }
        types.insert(name, miniz_oxide::deflate::compress_to_vec(schema.to_string().as_bytes(), 10));
    }
    Ok(fs::write(out, pack(&types)?)?)
}

fn read_json(path: &Path) -> Result<Value> {
    let bytes = fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(serde_json::from_slice(&bytes)?)
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The schema of every type that some region has. The wheel keeps one schema for each type.
fn provider_schemas(folder: &Path) -> Result<BTreeMap<String, Value>> {
    let mut files = BTreeMap::new();
    for region in fs::read_dir(folder.join("providers"))? {
        let path = region?.path();
        if path.extension().is_some_and(|extension| extension == "json") {
            files.extend(serde_json::from_value::<BTreeMap<String, String>>(read_json(&path)?)?);
        }
    }
    files
        .into_iter()
        .map(|(name, hash)| Ok((name, read_json(&folder.join(format!("resources/{hash}.json")))?)))
        .collect()
}

fn service_types(database: &Value) -> BTreeMap<&str, ServiceType<'_>> {
    let definitions: BTreeMap<_, _> =
        items(&database["typeDefinition"]["entities"]).map(|entity| (entity["$id"].as_str(), entity)).collect();
    items(&database["resource"]["entities"])
        .filter_map(|resource| {
            let used = items(&database["usesType"]["forward"][resource["$id"].as_str()?]);
            let definitions = used.filter_map(|link| definitions.get(&link["$id"].as_str()).copied()).collect();
            Some((resource["cloudFormationType"].as_str()?, ServiceType { resource, definitions }))
        })
        .collect()
}

/// The layout is described in `specs/cloudformation/README.md`.
fn pack(types: &BTreeMap<String, Vec<u8>>) -> Result<Vec<u8>> {
    let parts: Vec<&[u8]> = types.iter().flat_map(|(name, schema)| [name.as_bytes(), schema]).collect();
    let mut bundle = u32::try_from(types.len())?.to_le_bytes().to_vec();
    let mut offset = 4 * (parts.len() + 2);
    for length in parts.iter().map(|part| part.len()).chain([0]) {
        bundle.extend(u32::try_from(offset)?.to_le_bytes());
        offset += length;
    }
    bundle.extend(parts.concat());
    Ok(bundle)
}
