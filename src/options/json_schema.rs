//! The JSON Schema of the configuration, for editors.

use std::borrow::Cow;
use std::path::Path;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use super::{ApiVersion, Options, Releases, ReportFile, Variable};
use crate::gate::FeatureGates;
use crate::pod_security::PodSecurity;
use crate::source::Glob;

macro_rules! written_as {
    ($($name:ident: $schema:tt),* $(,)?) => {$(
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

written_as! {
    ApiVersion: {"type": "string"},
    Glob: {"type": "string"},
    PodSecurity: {"type": "string", "examples": ["privileged", "baseline", "restricted", "restricted:v1.30"]},
    Releases: {"type": ["string", "number"]},
    FeatureGates: {"type": "string", "pattern": "="},
    ReportFile: {"type": "string", "pattern": "="},
    Variable: {"type": "string", "pattern": "="},
}

/// One value stands for a list of one, and a mapping for a list of assignments.
fn with_other_spellings(property: &mut Value) {
    let Some(item) = property.get("items").cloned() else { return };
    let mapping = item.get("pattern").map(|_| json!({"type": "object"}));
    let spellings: Vec<_> = [json!({"type": "array", "items": item}), item].into_iter().chain(mapping).collect();
    *property = json!({"description": property["description"], "anyOf": spellings});
}

#[test]
fn the_published_schema_is_current() {
    let generator = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = generator.into_root_schema_for::<Options>().to_value();
    (schema["title"], schema["description"]) = (json!(".validate.yaml"), json!("The configuration of kube-validate."));
    schema["properties"].as_object_mut().unwrap().values_mut().for_each(with_other_spellings);
    schema.sort_all_objects();

    let (path, text) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("schemas/configuration.json"), format!("{schema:#}\n"));
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap().replace('\r', "") == text, "run `UPDATE=1 cargo test`");
}
