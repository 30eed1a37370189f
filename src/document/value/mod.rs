//! A tree that can be edited and joined with others, in which each node keeps its origin.

mod convert;
mod embedded;
mod print;
mod rewrite;
#[cfg(test)]
mod tests;
mod timestamp;

use std::sync::Arc;

use smol_str::SmolStr;
pub(crate) use timestamp::timestamp;

use super::{Origin, Style, ValueKind, scalar};

/// What a renderer works on. A clone shares all below it, and an edit copies only the way down to what changes.
#[derive(Clone, Debug)]
pub(crate) struct Value {
    origin: Origin,
    data: Data,
}

#[derive(Clone, Debug)]
enum Data {
    Scalar {
        kind: ValueKind,
        style: Style,
        text: SmolStr,
        is_untagged: bool,
    },
    /// A string, and the YAML document that it spells, whose nodes have origins of their own.
    Embedding(Arc<(String, Value)>),
    List(Arc<Vec<Value>>),
    /// Each key is a string, and stands once.
    Mapping(Arc<Vec<(Value, Value)>>),
}

impl Value {
    pub fn scalar(kind: ValueKind, style: Style, text: &str, origin: Origin) -> Self {
        Self { origin, data: Data::Scalar { kind, style, text: text.into(), is_untagged: false } }
    }

    pub fn string(text: &str, origin: Origin) -> Self {
        Self::scalar(ValueKind::String, Style::Quoted, text, origin)
    }

    /// What YAML makes of `text` without quotes: null, a boolean, a number or a string.
    pub fn plain(text: &str, origin: Origin) -> Self {
        Self::scalar(scalar::kind_of(text), Style::Plain, text, origin)
    }

    /// A value that checks skip. `text` is what it is printed as.
    pub fn unknown(text: &str, origin: Origin) -> Self {
        Self::scalar(ValueKind::Unknown, Style::Plain, text, origin)
    }

    pub fn list(items: Vec<Value>, origin: Origin) -> Self {
        Self { origin, data: Data::List(items.into()) }
    }

    pub fn mapping(pairs: Vec<(Value, Value)>, origin: Origin) -> Self {
        Self { origin, data: Data::Mapping(pairs.into()) }
    }

    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The same value as if written at `origin`. What is below it stays where it is.
    pub fn at(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    /// The same scalar with no type of its own: a new text or new quotes decide what it is.
    pub fn untagged(mut self) -> Self {
        if let Data::Scalar { is_untagged, .. } = &mut self.data {
            *is_untagged = true;
        }
        self
    }

    pub fn is_untagged(&self) -> bool {
        matches!(self.data, Data::Scalar { is_untagged: true, .. })
    }

    /// The same value with every node, keys included, moved to the origin that `place` gives it.
    pub fn relocated(&self, place: &mut impl FnMut(&Value) -> Origin) -> Self {
        let origin = place(self);
        match &self.data {
            Data::Scalar { .. } => self.clone().at(origin),
            Data::Embedding(_) => Self::string(self.text(), origin),
            Data::List(items) => Self::list(items.iter().map(|item| item.relocated(place)).collect(), origin),
            Data::Mapping(pairs) => {
                let pairs = pairs.iter().map(|(key, value)| (key.relocated(place), value.relocated(place)));
                Self::mapping(pairs.collect(), origin)
            }
        }
    }

    pub fn kind(&self) -> ValueKind {
        match self.data {
            Data::Scalar { kind, .. } => kind,
            Data::Embedding(_) => ValueKind::String,
            Data::List(_) => ValueKind::Array,
            Data::Mapping(_) => ValueKind::Object,
        }
    }

    pub fn style(&self) -> Style {
        match self.data {
            Data::Scalar { style, .. } => style,
            Data::Embedding(_) => Style::Block,
            _ => Style::Plain,
        }
    }

    pub fn is_collection(&self) -> bool {
        matches!(self.data, Data::List(_) | Data::Mapping(_))
    }

    /// A scalar's text, whatever its type, without quotes or escapes.
    pub fn text(&self) -> &str {
        match &self.data {
            Data::Scalar { text, .. } => text,
            Data::Embedding(embedding) => &embedding.0,
            _ => "",
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        (self.kind() == ValueKind::String).then(|| self.text())
    }

    pub fn as_i64(&self) -> Option<i64> {
        (self.kind() == ValueKind::Integer).then(|| scalar::integer(self.text()))?
    }

    pub fn as_bool(&self) -> Option<bool> {
        (self.kind() == ValueKind::Boolean).then(|| scalar::boolean(self.text()))?
    }

    /// The items of a list. Any other value has none.
    pub fn items(&self) -> &[Value] {
        if let Data::List(items) = &self.data { items } else { &[] }
    }

    /// The keys and values of a mapping. Any other value has none.
    pub fn pairs(&self) -> &[(Value, Value)] {
        if let Data::Mapping(pairs) = &self.data { pairs } else { &[] }
    }

    pub fn pair(&self, key: &str) -> Option<&(Value, Value)> {
        self.pairs().iter().find(|(own, _)| own.text() == key)
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.pair(key).map(|(_, value)| value)
    }

    /// The value at the end of a chain of keys.
    pub fn find(&self, keys: &[&str]) -> Option<&Value> {
        keys.iter().try_fold(self, |value, key| value.get(key))
    }

    /// The string under `key`.
    pub fn str_at(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    pub fn items_mut(&mut self) -> Option<&mut Vec<Value>> {
        if let Data::List(items) = &mut self.data { Some(Arc::make_mut(items)) } else { None }
    }

    pub fn pairs_mut(&mut self) -> Option<&mut Vec<(Value, Value)>> {
        if let Data::Mapping(pairs) = &mut self.data { Some(Arc::make_mut(pairs)) } else { None }
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        let place = self.place_of(key)?;
        self.pairs_mut()?.get_mut(place).map(|(_, value)| value)
    }

    /// Adds or replaces an entry of a mapping.
    pub fn insert(&mut self, key: Value, value: Value) {
        let place = self.place_of(key.text());
        match (self.pairs_mut(), place) {
            (Some(pairs), Some(place)) => pairs[place] = (key, value),
            (Some(pairs), None) => pairs.push((key, value)),
            (None, _) => {}
        }
    }

    /// Like `insert`, with a key that stands where its value does.
    pub fn set(&mut self, key: &str, value: Value) {
        self.insert(Self::string(key, value.origin.clone()), value);
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let place = self.place_of(key)?;
        Some(self.pairs_mut()?.remove(place).1)
    }

    fn place_of(&self, key: &str) -> Option<usize> {
        self.pairs().iter().position(|(own, _)| own.text() == key)
    }
}
