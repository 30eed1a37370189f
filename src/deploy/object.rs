//! Reading the few things that discovery needs of an object.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::path::Path;

use super::Rendering;
use crate::document::{Origin, Value, ValueKind};
use crate::schema::syntax_finding;
use crate::source::Reader;

/// An object that equals only its own clones. It is a cheap key, since an object that is not redone stays shared.
#[derive(Clone, Debug)]
pub(super) struct Shared(pub Value);

impl Deref for Shared {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}

impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.pairs(), other.pairs())
    }
}

impl Eq for Shared {}

impl Hash for Shared {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.pairs().as_ptr().hash(state);
    }
}

/// An object that declares a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Declaration {
    Kustomization,
    HelmRelease,
    Application,
    ApplicationSet,
}

impl Declaration {
    pub fn of(object: &Value) -> Option<Self> {
        match (group_of(object), kind_of(object)) {
            ("kustomize.toolkit.fluxcd.io", "Kustomization") => Some(Self::Kustomization),
            ("helm.toolkit.fluxcd.io", "HelmRelease") => Some(Self::HelmRelease),
            ("argoproj.io", "Application") => Some(Self::Application),
            ("argoproj.io", "ApplicationSet") => Some(Self::ApplicationSet),
            _ => None,
        }
    }
}

pub(super) fn group_of(object: &Value) -> &str {
    object.str_at("apiVersion").and_then(|api_version| api_version.split_once('/')).map_or("", |(group, _)| group)
}

pub(super) fn kind_of(object: &Value) -> &str {
    object.str_at("kind").unwrap_or_default()
}

pub(super) fn name_of(object: &Value) -> &str {
    object.find(&["metadata", "name"]).map_or("", Value::text)
}

pub(super) fn namespace_of(object: &Value) -> Option<&str> {
    text_at(object, &["metadata", "namespace"])
}

/// Where a finding about a whole object stands.
pub(super) fn origin_of_name(object: &Value) -> &Origin {
    object.find(&["metadata", "name"]).unwrap_or(object).origin()
}

/// As in `Kustomization flux-system/apps`.
pub(super) fn title_of(object: &Value, namespace: &str) -> String {
    let slash = if namespace.is_empty() { "" } else { "/" };
    format!("{} {namespace}{slash}{}", kind_of(object), name_of(object))
}

/// The scalar at the end of `keys`, known or not, unless it is null or empty.
pub(super) fn scalar_at<'v>(value: &'v Value, keys: &[&str]) -> Option<&'v Value> {
    value.find(keys).filter(|found| found.kind() != ValueKind::Null && !found.text().is_empty())
}

pub(super) fn text_at<'v>(value: &'v Value, keys: &[&str]) -> Option<&'v str> {
    scalar_at(value, keys).map(Value::text)
}

pub(super) fn is_true_at(value: &Value, keys: &[&str]) -> bool {
    value.find(keys).and_then(Value::as_bool) == Some(true)
}

pub(super) fn items_at<'v>(value: &'v Value, keys: &[&str]) -> &'v [Value] {
    value.find(keys).map_or(&[], Value::items)
}

pub(super) fn pairs_at<'v>(value: &'v Value, keys: &[&str]) -> &'v [(Value, Value)] {
    value.find(keys).map_or(&[], Value::pairs)
}

/// The text of a path, a name or a URL, unless something has yet to be filled into it.
pub(super) fn settled(scalar: &Value) -> Option<&str> {
    let is_open = ["${", "{{", "$("].iter().any(|start| scalar.text().contains(start));
    (scalar.kind() != ValueKind::Unknown && !scalar.is_collection() && !is_open).then(|| scalar.text())
}

/// The document itself, or the items of its list.
pub(super) fn objects_of(document: &Value) -> &[Value] {
    match document.get("items") {
        Some(items) if kind_of(document).ends_with("List") => items.items(),
        _ => std::slice::from_ref(document),
    }
}

/// The objects of a file, as far as it can be read.
pub(super) fn objects_in(reader: &Reader<'_>, file: &Path) -> Vec<Value> {
    let documents = reader.documents(file).unwrap_or_default();
    documents.iter().flatten().flat_map(|document| objects_of(&document.value)).cloned().collect()
}

/// The mapping under `key`, which is made at `origin` if there is none.
pub(super) fn mapping_at<'v>(parent: &'v mut Value, key: &str, origin: &Origin) -> Option<&'v mut Value> {
    if parent.get(key).is_none_or(|found| found.kind() == ValueKind::Null) {
        parent.set(key, Value::mapping(Vec::new(), origin.clone()));
    }
    parent.get_mut(key)
}

/// The first document of the YAML that a string holds.
pub(super) fn parse_embedded(text: &Value) -> Result<Option<Value>, Rendering> {
    let first = text.embedded_documents().into_iter().next().transpose();
    first.map_err(|error| Rendering::failed(syntax_finding(&error)))
}

/// Merges mappings key by key. Any other value of `patch` replaces what is there.
pub(super) fn merge_into(base: &mut Value, patch: &Value) {
    if base.kind() != ValueKind::Object || patch.kind() != ValueKind::Object {
        *base = patch.clone();
        return;
    }
    for (key, value) in patch.pairs() {
        match base.get_mut(key.text()) {
            Some(own) => merge_into(own, value),
            None => base.insert(key.clone(), value.clone()),
        }
    }
}

pub(super) fn has_unknown(value: &Value) -> bool {
    let mut children = value.items().iter().chain(value.pairs().iter().map(|(_, child)| child));
    value.kind() == ValueKind::Unknown || children.any(has_unknown)
}
