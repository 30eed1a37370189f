//! Reading and writing the fields of a mapping, in kustomize's way.

use foldhash::HashMap;

use super::dialect;
use crate::document::{Origin, Style, Value, ValueKind};

/// Reading settings as Go does, for which a field that is absent, null or empty is all the same.
pub(super) trait Fields {
    /// The scalar under `key`, unless it is null or empty.
    fn given(&self, key: &str) -> Option<&Value>;
    fn text_at(&self, key: &str) -> &str;
    fn items_at(&self, key: &str) -> &[Value];
    fn pairs_at(&self, key: &str) -> &[(Value, Value)];
    fn is_on(&self, key: &str) -> bool;
}

impl Fields for Value {
    fn given(&self, key: &str) -> Option<&Value> {
        self.get(key).filter(|value| value.kind() != ValueKind::Null && !value.text().is_empty())
    }

    fn text_at(&self, key: &str) -> &str {
        self.given(key).map_or("", Value::text)
    }

    fn items_at(&self, key: &str) -> &[Value] {
        self.get(key).map_or(&[], Value::items)
    }

    fn pairs_at(&self, key: &str) -> &[(Value, Value)] {
        self.get(key).map_or(&[], Value::pairs)
    }

    fn is_on(&self, key: &str) -> bool {
        self.get(key).and_then(Value::as_bool) == Some(true)
    }
}

/// Null, `{}` or `[]`.
pub(super) fn is_empty(value: &Value) -> bool {
    value.kind() == ValueKind::Null || (value.is_collection() && value.items().len() + value.pairs().len() == 0)
}

/// Sets a field. A key that is there keeps its origin, since its writer chose the field.
pub(super) fn put(mapping: &mut Value, key: &str, value: Value) {
    match mapping.get_mut(key) {
        Some(old) => *old = value,
        None => mapping.set(key, value),
    }
}

/// Gives a field the text that it has in `old`, which may change its type, or removes it if it has none there.
pub(super) fn restore(mapping: &mut Value, old: &Value, key: &str) {
    let Some((key, value)) = old.pair(key).filter(|_| old.given(key).is_some()) else {
        return drop(mapping.remove(key));
    };
    let restored = match mapping.get(key.text()) {
        _ if value.kind() == ValueKind::Unknown => value.clone(),
        Some(own) => dialect::in_style_of(own, value.text(), value.origin()),
        None => dialect::stringified(value).untagged(),
    };
    mapping.insert(key.clone(), restored);
}

pub(super) fn mapping_or_empty(value: Option<&Value>, origin: &Origin) -> Value {
    let mapping = value.filter(|value| value.kind() == ValueKind::Object);
    mapping.cloned().unwrap_or_else(|| Value::mapping(Vec::new(), origin.clone()))
}

/// The entries of `layers` as strings, of which the last for each key counts.
pub(super) fn string_entries<'a>(layers: impl IntoIterator<Item = &'a (Value, Value)>) -> Vec<(Value, Value)> {
    let (mut entries, mut places) = (Vec::new(), HashMap::default());
    for (key, value) in layers {
        let entry = (dialect::key(key), dialect::stringified(value));
        let place = *places.entry(key.text()).or_insert(entries.len());
        match entries.get_mut(place) {
            Some(earlier) => *earlier = entry,
            None => entries.push(entry),
        }
    }
    entries
}

/// Rewrites `labels` or `annotations` as kustomize does whenever it sets them: all are strings, and none is no field.
pub(super) fn normalize_metadata(object: &mut Value, field: &str, is_kept: impl Fn(&str) -> bool) {
    let Some(written) = object.find(&["metadata", field]) else { return };
    let is_normal = |(key, value): &(Value, Value)| {
        let is_text =
            |own: &Value| own.as_str().is_some_and(|text| own.style() != Style::Plain || !Value::needs_quotes(text));
        is_kept(key.text()) && !dialect::looks_typed(key.text()) && is_text(value) && !value.is_untagged()
    };
    let is_repeated =
        |place: usize| written.pairs()[..place].iter().any(|(key, _)| key.text() == written.pairs()[place].0.text());
    let count = written.pairs().len();
    if (1..32).contains(&count) && written.pairs().iter().all(is_normal) && !(1..count).any(is_repeated) {
        return;
    }
    let entries = string_entries(written.pairs().iter().filter(|(key, _)| is_kept(key.text())));
    let entries = Value::mapping(entries, written.origin().clone());
    match object.get_mut("metadata") {
        Some(metadata) if entries.pairs().is_empty() => _ = metadata.remove(field),
        Some(metadata) => put(metadata, field, entries),
        None => {}
    }
}
