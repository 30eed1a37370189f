//! The edits that Flux and Argo CD make to a kustomization before they build it.

use std::path::Path;

use super::object::{mapping_at, scalar_at, settled};
use crate::document::{Value, ValueKind};
use crate::source::Reader;

pub(super) struct Amendment {
    pub kustomization: Value,
    pub has_changed: bool,
    /// Some of what was added holds a placeholder whose value is not known.
    pub has_placeholders: bool,
}

impl Amendment {
    pub fn new(kustomization: Value) -> Self {
        Self { kustomization, has_changed: false, has_placeholders: false }
    }

    /// Sets `key` to the scalar that `options` has under `option`, if any.
    pub fn copy(&mut self, key: &str, options: &Value, option: &str) {
        if let Some(value) = scalar_at(options, &[option]) {
            let value = self.take(value);
            self.kustomization.set(key, value);
        }
    }

    pub fn append(&mut self, key: &str, item: &Value) {
        let item = self.take(item);
        match self.kustomization.get_mut(key).and_then(Value::items_mut) {
            Some(items) => items.push(item),
            None => self.kustomization.set(key, Value::list(vec![item.clone()], item.origin().clone())),
        }
    }

    /// Adds an entry to the mapping under `key`.
    pub fn insert(&mut self, key: &str, (name, value): &(Value, Value)) {
        let value = self.take(value);
        if let Some(mapping) = mapping_at(&mut self.kustomization, key, name.origin()) {
            mapping.insert(name.clone(), value);
        }
    }

    /// Adds an item to `images` or `replicas`, or updates the one of its name.
    pub fn merge_by_name(&mut self, key: &str, item: &Value) {
        let item = self.take(item);
        let items = self.kustomization.get_mut(key).and_then(Value::items_mut);
        let Some(own) = items.and_then(|items| items.iter_mut().find(|own| own.str_at("name") == item.str_at("name")))
        else {
            return self.append(key, &item);
        };
        // Both choose the version of an image, so either replaces both.
        const VERSIONS: [&str; 2] = ["newTag", "digest"];
        if VERSIONS.iter().any(|field| item.get(field).is_some()) {
            VERSIONS.iter().for_each(|field| _ = own.remove(field));
        }
        item.pairs().iter().for_each(|(field, value)| own.insert(field.clone(), value.clone()));
    }

    /// Adds `components` and `patches`, which both tools spell alike.
    pub fn add_components_and_patches(&mut self, reader: &Reader<'_>, folder: &Path, options: &Value) {
        let items = |key| options.get(key).map_or(&[][..], Value::items);
        let may_be_missing = options.get("ignoreMissingComponents").and_then(Value::as_bool) == Some(true);
        let is_there = |path| reader.locate(folder, path).is_ok_and(|path| reader.kind(&path).is_some());
        for component in items("components") {
            if settled(component).is_some_and(|path| !may_be_missing || is_there(path)) {
                self.append("components", component);
            }
        }
        items("patches").iter().for_each(|patch| self.append("patches", patch));
    }

    /// `value` with what is unknown in it as the text that kustomize would get.
    fn take(&mut self, value: &Value) -> Value {
        self.has_changed = true;
        let origin = value.origin().clone();
        match value.kind() {
            ValueKind::Array => Value::list(value.items().iter().map(|item| self.take(item)).collect(), origin),
            ValueKind::Object => {
                Value::mapping(value.pairs().iter().map(|(key, it)| (key.clone(), self.take(it))).collect(), origin)
            }
            ValueKind::Unknown => {
                self.has_placeholders = true;
                Value::string(value.text(), origin)
            }
            _ => value.clone(),
        }
    }
}
