//! The built-in `ValueAddTransformer`, which writes one value, or the folder's name, into fields.

use super::namespace::Namespace;
use crate::deploy::kustomize::accumulation::Accumulation;
use crate::deploy::kustomize::config::shapes::BUILT_IN_PLUGIN;
use crate::deploy::kustomize::config::{decode_leniently, split_path};
use crate::deploy::kustomize::dialect;
use crate::deploy::kustomize::failure::{Failure, Result};
use crate::deploy::kustomize::fields::Fields;
use crate::deploy::kustomize::layer::Layer;
use crate::deploy::kustomize::replacement::FieldPath;
use crate::deploy::kustomize::selector::Selector;
use crate::document::Value;

impl Layer<'_> {
    pub(in super::super) fn add_value(&self, settings: &Value, into: &mut Accumulation) -> Result<()> {
        let value = match settings.given("value").filter(|value| !value.text().trim().is_empty()) {
            Some(value) => dialect::string(value.text().trim(), value.origin()),
            None => dialect::string(&self.folder.file_name().unwrap_or_default().to_string_lossy(), settings.origin()),
        };
        let file = settings.given("targetFilePath").map(|path| self.first_document(path, into)).transpose()?.flatten();
        let file = file.map(|file| decode_leniently(&file, BUILT_IN_PLUGIN).checked()).transpose()?;
        let targets: Vec<_> = [settings].into_iter().chain(&file).flat_map(|own| own.items_at("targets")).collect();
        if targets.is_empty() {
            return Err(Failure::at(settings, "this transformer needs `targets`"));
        }
        for target in targets {
            let path =
                target.given("fieldPath").ok_or_else(|| Failure::at(target, "this target needs a `fieldPath`"))?;
            let position = usize::try_from(target.get("filePathPosition").and_then(Value::as_i64).unwrap_or(0));
            let position = position.map_err(|_| Failure::at(target, "`filePathPosition` must not be negative"))?;
            let keys = FieldPath::of_keys(split_path(path.text(), '/'), path, &self.kustomize.patterns);
            let any = Value::mapping(Vec::new(), target.origin().clone());
            for place in Selector::new(target.get("selector").unwrap_or(&any), &self.kustomize.patterns)?.select(into) {
                into.edit(place, |resource, _| {
                    if path.text() == "metadata/namespace" {
                        return Namespace::new(&value, Vec::new()).set(resource, false);
                    }
                    keys.write(resource, Some(&value), &mut |old, _| match old {
                        Some(old) if old.is_collection() => Err(Failure::at(path, "this path must lead to text")),
                        _ => Ok(dialect::string(
                            &inserted(old.map_or("", Value::text), position, value.text()),
                            value.origin(),
                        )),
                    })
                });
            }
        }
        Ok(())
    }
}

/// `path` with `part` as its part number `position`, counted from 1. At 0, `part` replaces it.
fn inserted(path: &str, position: usize, part: &str) -> String {
    let Some(place) = position.checked_sub(1) else { return part.to_owned() };
    let mut parts: Vec<_> = path.split('/').filter(|part| !part.is_empty()).collect();
    parts.insert(place.min(parts.len()), part);
    [if path.starts_with('/') { "/" } else { "" }, &parts.join("/")].concat()
}
