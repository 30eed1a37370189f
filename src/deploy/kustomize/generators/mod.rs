//! `configMapGenerator` and `secretGenerator`.

mod behavior;
mod sources;

use std::sync::Arc;

use base64::Engine;
pub(super) use behavior::absorb;
use sources::Datum;

use super::accumulation::Accumulation;
use super::build_metadata::Provenance;
use super::dialect;
use super::failure::Failure;
use super::fields::{Fields, put, string_entries};
use super::layer::Layer;
use super::resource::Resource;
use crate::document::{Origin, Value};

/// kustomize breaks base64 into lines of this length.
const BASE64_LINE: usize = 70;

impl Layer<'_> {
    pub fn generate(&self, kustomization: &Value, into: &mut Accumulation) {
        for (key, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
            for entry in kustomization.items_at(key) {
                let provenance = self.built_in(&format!("{kind}Generator"));
                self.generate_one(kind, entry, kustomization.get("generatorOptions"), provenance, into);
            }
        }
        self.inflate_charts(kustomization, into);
        self.run_generator_plugins(kustomization, into);
    }

    pub fn generate_one(
        &self,
        kind: &str,
        entry: &Value,
        shared: Option<&Value>,
        provenance: Arc<Provenance>,
        into: &mut Accumulation,
    ) {
        let Some(name) = entry.given("name") else {
            return into.fail_to_add(Failure::at(entry, "a generator needs a `name`"));
        };
        let options = || shared.into_iter().chain(entry.get("options"));
        let mut object = new_object(kind, name, entry.given("namespace"), entry.origin());
        let findings_before = into.findings.len();
        let (mut data, mut binary_data) = (Vec::new(), Vec::new());
        for Datum { key, bytes, origin } in self.data(entry, kind == "Secret", into) {
            let key = dialect::key(&key);
            match bytes.as_deref().map(|bytes| (bytes, str::from_utf8(bytes))) {
                None => data.push((key, Value::unknown("", origin))),
                Some((bytes, _)) if kind == "Secret" => {
                    data.push((key, dialect::string(&base64_lines(bytes), &origin)))
                }
                Some((_, Ok(text))) => data.push((key, dialect::string(text, &origin))),
                Some((bytes, Err(_))) => binary_data.push((key, dialect::string(&base64_lines(bytes), &origin))),
            }
        }
        if kind == "Secret" {
            let default = Value::string("Opaque", entry.origin().clone());
            object.set("type", entry.given("type").cloned().unwrap_or(default));
            object.set("data", Value::mapping(Vec::new(), entry.origin().clone()));
        }
        set_entries(&mut object, "data", data);
        set_entries(&mut object, "binaryData", binary_data);
        for field in ["labels", "annotations"] {
            let entries = string_entries(options().flat_map(|options| options.pairs_at(field)));
            object.get_mut("metadata").into_iter().for_each(|metadata| set_entries(metadata, field, entries.clone()));
        }
        if let Some(flag) =
            options().filter_map(|options| options.get("immutable")).find(|flag| flag.as_bool() == Some(true))
        {
            object.set("immutable", Value::plain("true", flag.origin().clone()));
        }
        let needs_hash = !options().any(|options| options.is_on("disableNameSuffixHash"));
        let is_doubtful = into.findings.len() > findings_before;
        absorb(
            Resource { needs_hash, is_doubtful, ..Resource::new(object, provenance) },
            entry.given("behavior"),
            into,
        );
    }
}

fn base64_lines(bytes: &[u8]) -> String {
    let text = base64::engine::general_purpose::STANDARD.encode(bytes);
    if text.len() < BASE64_LINE {
        return text;
    }
    text.as_bytes()
        .chunks(BASE64_LINE)
        .flat_map(|line| line.iter().map(|&byte| char::from(byte)).chain(['\n']))
        .collect()
}

pub(super) fn new_object(kind: &str, name: &Value, namespace: Option<&Value>, origin: &Origin) -> Value {
    let [mut object, mut metadata] = [(); 2].map(|()| Value::mapping(Vec::new(), origin.clone()));
    metadata.set("name", dialect::stringified(name));
    namespace.into_iter().for_each(|namespace| metadata.set("namespace", dialect::stringified(namespace)));
    object.set("apiVersion", Value::string("v1", origin.clone()));
    object.set("kind", Value::string(kind, origin.clone()));
    object.set("metadata", metadata);
    object
}

/// Makes `entries` the mapping under `key`, unless there are none.
fn set_entries(parent: &mut Value, key: &str, entries: Vec<(Value, Value)>) {
    if !entries.is_empty() {
        put(parent, key, Value::mapping(entries, parent.origin().clone()));
    }
}
