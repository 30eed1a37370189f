//! The field specs that `configurations` and `crds` add.

use super::shapes::CONFIGURATION;
use super::{FieldSpec, FieldSpecs, Purpose, decode};
use crate::deploy::kustomize::accumulation::Accumulation;
use crate::deploy::kustomize::failure::{Failure, Result};
use crate::deploy::kustomize::fields::Fields;
use crate::deploy::kustomize::id::Gvk;
use crate::deploy::kustomize::layer::Layer;
use crate::document::{Value, ValueKind};

const PURPOSES: [(&str, Purpose); 10] = [
    ("namePrefix", Purpose::Prefix),
    ("nameSuffix", Purpose::Suffix),
    ("namespace", Purpose::Namespace),
    ("labels", Purpose::Labels),
    ("commonLabels", Purpose::CommonLabels),
    ("templateLabels", Purpose::TemplateLabels),
    ("commonAnnotations", Purpose::Annotations),
    ("images", Purpose::Images),
    ("replicas", Purpose::Replicas),
    ("varReference", Purpose::Vars),
];
const MARKERS: [(&str, Purpose); 3] = [
    ("x-kubernetes-annotation", Purpose::Annotations),
    ("x-kubernetes-label-selector", Purpose::CommonLabels),
    ("x-kubernetes-identity", Purpose::Prefix),
];
/// Definitions may refer to each other without end.
const MOST_FIELDS: usize = 20_000;

impl Layer<'_> {
    pub(in super::super) fn load_field_specs(&self, kustomization: &Value, into: &mut Accumulation) {
        type Load = fn(&Value, &mut FieldSpecs) -> Result<()>;
        for (key, load) in [("configurations", load_configuration as Load), ("crds", load_definitions)] {
            for entry in kustomization.items_at(key) {
                let file = self.first_document(entry, into);
                if let Err(failure) =
                    file.and_then(|file| file.map_or(Ok(()), |file| load(&file, &mut into.field_specs)))
                {
                    into.fail_to_edit(failure);
                }
            }
        }
    }
}

fn load_configuration(file: &Value, specs: &mut FieldSpecs) -> Result<()> {
    let configuration = decode(file, CONFIGURATION, true).checked()?;
    let plain = PURPOSES.into_iter().map(|(key, purpose)| (purpose, configuration.items_at(key)));
    let references = configuration.items_at("nameReference").iter();
    let references = references.map(|of| (Purpose::NameReference(Gvk::of_fields(of)), of.items_at("fieldSpecs")));
    for (purpose, written) in plain.chain(references) {
        for (spec, written) in FieldSpec::list(written).iter().zip(written) {
            specs.add(&purpose, spec, written.origin())?;
        }
    }
    Ok(())
}

/// `file` maps the names of Go types to their OpenAPI definitions.
fn load_definitions(file: &Value, specs: &mut FieldSpecs) -> Result<()> {
    let is_definition = |value: &&Value| matches!(value.kind(), ValueKind::Object | ValueKind::Null);
    if let Some(other) = file.pairs().iter().map(|(_, value)| value).chain([file]).find(|value| !is_definition(value)) {
        return Err(Failure::at(other, "a file under `crds` must map type names to OpenAPI definitions")
            .with_help("list a CustomResourceDefinition under `resources`"));
    }
    let properties = |name: &str| {
        let schema = file.get(name)?.pairs().iter().find(|(key, _)| key.text().eq_ignore_ascii_case("schema"))?;
        schema.1.get("properties")
    };
    let is_kind = |name: &&str| {
        ["kind", "apiVersion", "metadata"].iter().all(|key| properties(name).and_then(|all| all.get(key)).is_some())
    };
    let kinds = file.pairs().iter().map(|(name, _)| name.text()).filter(is_kind);
    let mut pending: Vec<_> =
        kinds.map(|name| (name.rsplit('.').next().unwrap_or(name), name, String::new())).collect();
    let mut fields = 0;
    while let Some((kind, name, above)) = pending.pop() {
        for (key, property) in properties(name).map_or(&[][..], Value::pairs) {
            fields += 1 + above.len() / 64;
            if fields > MOST_FIELDS {
                return Err(Failure::at(key, format!("the definitions expand past the limit of {MOST_FIELDS} fields")));
            }
            let path = format!("{above}{}", key.text());
            let mut add = |purpose, path: &str| {
                specs.add(purpose, &FieldSpec::new(Gvk::new("", kind), path, false), key.origin())
            };
            let markers = MARKERS;
            for (_, purpose) in markers.iter().filter(|(marker, _)| property.str_at(marker).is_some()) {
                add(purpose, &path)?;
            }
            let marker = |suffix| property.str_at(&format!("x-kubernetes-object-ref-{suffix}"));
            if let (Some(version), Some(kind)) = (marker("api-version"), marker("kind")) {
                let referent = Purpose::NameReference(Gvk { version: version.into(), ..Gvk::new("", kind) });
                add(&referent, &format!("{path}/{}", marker("name-key").unwrap_or("name")))?;
            }
            pending.extend(property.str_at("$ref").map(|name| (kind, name, format!("{path}/"))));
        }
    }
    Ok(())
}
