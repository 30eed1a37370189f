//! The suffix that makes a generated object's name change with its content.

use serde_json::json;

use super::accumulation::Accumulation;
use super::dialect;
use super::failure::Result;
use super::resource::Resource;
use crate::document::{Value, ValueKind};

/// The hexadecimal digits, without those that could spell a word.
const DIGITS: &[u8; 16] = b"gh2k456789mbcdtf";

pub(super) fn add(into: &mut Accumulation) {
    let places: Vec<_> = into.iter().filter(|(_, resource)| resource.needs_hash).map(|(place, _)| place).collect();
    for place in places {
        into.edit(place, |resource, _| {
            let name = dialect::string(&format!("{}-{}", resource.id.name, hash(resource)?), resource.origin());
            resource.remember_id();
            resource.set_metadata("name", name);
            Ok(())
        });
    }
}

fn hash(resource: &Resource) -> Result<String> {
    let (object, kind) = (dialect::printed(&resource.value)?, resource.id.gvk.kind.as_str());
    let field = |key| {
        object
            .get(key)
            .map_or(json!(""), |value| if value.is_collection() { value.to_json() } else { value.text().into() })
    };
    let mut content = json!({"kind": kind, "name": "", "data": field("data")});
    let optional = if kind == "Secret" { "stringData" } else { "binaryData" };
    if kind == "Secret" {
        content["type"] = field("type");
    }
    if object.get(optional).map(Value::kind) == Some(ValueKind::Object) {
        content[optional] = field(optional);
    }
    let digest = hmac_sha256::Hash::hash(dialect::go_json(content, false).as_bytes());
    Ok(digest[..5]
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .map(|digit| char::from(DIGITS[usize::from(digit)]))
        .collect())
}
