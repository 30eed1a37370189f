//! The value that a replacement copies.

use smol_str::SmolStr;

use super::{DEFAULT_PATH, delimiter_of, field_path, incomplete, unknown};
use crate::deploy::kustomize::accumulation::Accumulation;
use crate::deploy::kustomize::dialect;
use crate::deploy::kustomize::failure::{Failure, Result, sort_of};
use crate::deploy::kustomize::fields::{Fields, is_empty};
use crate::deploy::kustomize::id::Gvk;
use crate::deploy::kustomize::resource::Resource;
use crate::document::{Value, ValueKind};
use crate::wording::{count, quote};

pub(super) struct Source {
    pub value: Value,
    /// The place of an object and a path in it, if the value is a whole field.
    field: Option<(usize, Vec<SmolStr>)>,
}

impl Source {
    pub fn fixed(value: Value) -> Self {
        Self { value, field: None }
    }

    /// Once a target has written to the source's own field, later targets get the new value.
    pub fn refresh(&mut self, changed: usize, among: &Accumulation) {
        let Some((_, path)) = self.field.as_ref().filter(|(place, _)| *place == changed) else { return };
        if let Some(value) = among.get(changed).and_then(|resource| field_path::read(&resource.value, path)) {
            self.value = value.clone();
        }
    }

    pub fn of(replacement: &Value, among: &mut Accumulation) -> Result<Self> {
        let (key, source) = match (replacement.pair("source"), replacement.get("sourceValue")) {
            (Some(_), Some(value)) => {
                return Err(Failure::at(value, "a replacement has either `source` or `sourceValue`, not both"));
            }
            (Some(source), None) => source,
            (None, Some(value)) if value.kind() == ValueKind::Unknown => return Ok(Self::fixed(value.clone())),
            (None, Some(value)) => return Ok(Self::fixed(dialect::untyped(value.text(), value.origin()))),
            (None, None) => return Err(incomplete(replacement)),
        };
        let (gvk, name, namespace) = (Gvk::of_fields(source), source.text_at("name"), source.text_at("namespace"));
        let is_source = |resource: &Resource| {
            resource.ids().any(|id| {
                (name.is_empty() || id.name == name)
                    && (namespace.is_empty() || id.namespace == namespace)
                    && gvk.selects(&id.gvk)
            })
        };
        let places = match name {
            "" => among.iter().filter(|(_, resource)| is_source(resource)).map(|(place, _)| place).collect(),
            name => among.named(name, is_source),
        };
        let marked = source.get("name").or(source.get("kind")).unwrap_or(key);
        let mut found = places.iter().filter_map(|&place| Some((place, among.get(place)?)));
        let (place, resource) = match (found.next(), found.next()) {
            (Some(only), None) => only,
            (None, _) if among.lacks_objects => return Ok(Self::fixed(unknown(marked))),
            (None, _) => return Err(Failure::at(marked, "no object of the build is this replacement's source")),
            (Some((_, one)), Some((_, other))) => {
                return Err(Failure::at(marked, "more than one object fits this replacement's source")
                    .with_related(one.origin(), one.id.to_string())
                    .with_related(other.origin(), other.id.to_string()));
            }
        };
        let path = source.given("fieldPath").map_or(DEFAULT_PATH, Value::text);
        let parts = field_path::split(path);
        match field_path::read(&resource.value, &parts).filter(|value| !is_empty(value)) {
            Some(value) => match delimiter_of(source.get("options")).filter(|_| value.kind() != ValueKind::Unknown) {
                Some((delimiter, index)) => part_of(value, delimiter, index).map(Self::fixed),
                None => Ok(Self { value: value.clone(), field: Some((place, parts)) }),
            },
            None if resource.is_doubtful => Ok(Self::fixed(unknown(marked))),
            None => Err(Failure::at(
                source.given("fieldPath").unwrap_or(marked),
                format!("{} has nothing at {}", resource.id, quote(path)),
            )
            .with_related(resource.origin(), "the source")),
        }
    }
}

fn part_of(value: &Value, delimiter: &Value, index: i64) -> Result<Value> {
    let parts = || value.text().split(delimiter.text());
    match usize::try_from(index).ok().and_then(|index| parts().nth(index)) {
        _ if value.is_collection() => {
            Err(Failure::at(delimiter, format!("a delimiter splits text, but the source is {}", sort_of(value))))
        }
        Some(part) => Ok(dialect::string(part, value.origin())),
        None => Err(Failure::at(
            delimiter,
            format!("the source has {}, so it has no part {index}", count(parts().count(), "part")),
        )
        .with_related(value.origin(), "the source")),
    }
}
