//! `replacements`: a value of one object, copied into fields of others.

pub(super) mod field_path;

pub(super) use field_path::FieldPath;

use super::accumulation::Accumulation;
use super::config::decode_leniently;
use super::config::shapes::{REPLACEMENT, Shape};
use super::dialect;
use super::failure::{Failure, Result, sort_of};
use super::fields::Fields;
use super::id::Gvk;
use super::layer::Layer;
use super::resource::Resource;
use super::selector::Selector;
use super::size::{Size, check_depth};
use super::transform::linked;
use crate::document::{Style, Value, ValueKind};
use crate::wording::{count, quote};

const DEFAULT_PATH: &str = "metadata.name";

impl Layer<'_> {
    pub fn replace(&self, entries: &[Value], into: &mut Accumulation) {
        for entry in entries {
            match self.replacements_of(entry, into) {
                Ok(replacements) => replacements.iter().for_each(|replacement| self.replace_one(replacement, into)),
                Err(failure) => into.fail_to_edit(failure),
            }
        }
    }

    /// An entry is a replacement, or the path of a file with one or several.
    fn replacements_of(&self, entry: &Value, into: &mut Accumulation) -> Result<Vec<Value>> {
        let Some(path) = entry.given("path") else { return Ok(vec![entry.clone()]) };
        if entry.get("source").is_some() || !entry.items_at("targets").is_empty() {
            return Err(Failure::at(path, "a replacement is either in a file or written here, not both"));
        }
        match self.first_document(path, into)? {
            Some(list) if list.kind() == ValueKind::Array => {
                Ok(decode_leniently(&list, Shape::List(&REPLACEMENT)).checked()?.items().to_vec())
            }
            Some(one) => Ok(vec![decode_leniently(&one, REPLACEMENT).checked()?]),
            None if into.lacks_edits => Ok(Vec::new()),
            None => Err(Failure::at(path, "this file holds no replacement")),
        }
    }

    fn replace_one(&self, replacement: &Value, into: &mut Accumulation) {
        let value = source_value(replacement, into).unwrap_or_else(|failure| {
            into.fail(failure);
            unknown(replacement)
        });
        for target in replacement.items_at("targets") {
            into.attempt(|into| self.write_target(target, &value, into));
        }
    }

    fn write_target(&self, target: &Value, value: &Value, into: &mut Accumulation) -> Result<()> {
        let patterns = &self.kustomize.patterns;
        let select = target.get("select").ok_or_else(|| Failure::at(target, "this target needs `select`"))?;
        let select = Selector::new(select, patterns)?;
        let rejects = target
            .items_at("reject")
            .iter()
            .map(|reject| Selector::new(reject, patterns))
            .collect::<Result<Vec<_>>>()?;
        let places = select.filter(into, |resource| {
            select.has_any_id(resource)
                && select.has_entries(resource)
                && !rejects.iter().any(|reject| reject.rejects(resource))
        });
        let default = [Value::string(DEFAULT_PATH, target.origin().clone())];
        let paths = Some(target.items_at("fieldPaths")).filter(|paths| !paths.is_empty()).unwrap_or(&default);
        let options = target.get("options");
        let model = options.filter(|options| options.is_on("create")).map(|_| value);
        for written in paths {
            let path = FieldPath::new(written, patterns);
            let is_annotation = written.text().starts_with("metadata.annotations.");
            check_depth(written.text().matches('.').count(), value, written)?;
            for &place in &places {
                into.edit(place, |resource, size| {
                    if is_annotation {
                        self.reveal_annotations(resource, written);
                    }
                    path.write(resource, model, &mut |old| {
                        let new = spliced(old, value, options, written)?;
                        size.grow(Size::of(&new), written.origin())?;
                        fitted(old, new, is_annotation, written)
                    })?;
                    linked::spread_changes(resource)
                });
            }
        }
        Ok(())
    }
}

fn unknown(at: &Value) -> Value {
    Value::unknown("unknown", at.origin().clone())
}

fn source_value(replacement: &Value, among: &mut Accumulation) -> Result<Value> {
    let (key, source) = match (replacement.pair("source"), replacement.get("sourceValue"), replacement.get("targets")) {
        (Some(_), Some(value), _) => {
            return Err(Failure::at(value, "a replacement has either `source` or `sourceValue`, not both"));
        }
        (Some(source), None, Some(_)) => source,
        (None, Some(value), Some(_)) => return Ok(dialect::stringified(value)),
        _ => return Err(Failure::at(replacement, "a replacement needs a `source` and `targets`")),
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
    let mut found = places.iter().filter_map(|&place| among.get(place));
    let resource = match (found.next(), found.next()) {
        (Some(only), None) => only,
        (None, _) if among.lacks_objects => return Ok(unknown(marked)),
        (None, _) => return Err(Failure::at(marked, "no object of the build is this replacement's source")),
        (Some(one), Some(other)) => {
            return Err(Failure::at(marked, "more than one object fits this replacement's source")
                .with_related(one.origin(), one.id.to_string())
                .with_related(other.origin(), other.id.to_string()));
        }
    };
    let path = source.given("fieldPath").map_or(DEFAULT_PATH, Value::text);
    let is_empty = |value: &Value| {
        value.kind() == ValueKind::Null || (value.is_collection() && value.items().len() + value.pairs().len() == 0)
    };
    match field_path::read(&resource.value, &field_path::split(path)).filter(|value| !is_empty(value)) {
        Some(value) => part_of(value, source.get("options")),
        None if resource.is_doubtful => Ok(unknown(marked)),
        None => Err(Failure::at(
            source.given("fieldPath").unwrap_or(marked),
            format!("{} has nothing at {}", resource.id, quote(path)),
        )
        .with_related(resource.origin(), "the source")),
    }
}

/// The `delimiter` of some options, and their `index`.
fn delimiter_of(options: Option<&Value>) -> Option<(&Value, i64)> {
    Some((options?.given("delimiter")?, options?.get("index").and_then(Value::as_i64).unwrap_or(0)))
}

fn part_of(value: &Value, options: Option<&Value>) -> Result<Value> {
    let Some((delimiter, index)) = delimiter_of(options).filter(|_| value.kind() != ValueKind::Unknown) else {
        return Ok(value.clone());
    };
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

/// `value`, or with a delimiter the old text with `value` as one of its parts.
fn spliced(old: Option<&Value>, value: &Value, options: Option<&Value>, path: &Value) -> Result<Value> {
    let Some((delimiter, index)) = delimiter_of(options) else { return Ok(value.clone()) };
    match old {
        Some(old) if old.is_collection() => {
            return Err(Failure::at(path, format!("a delimiter splits text, but this leads to {}", sort_of(old))));
        }
        _ if old.into_iter().chain([value]).any(|own| own.kind() == ValueKind::Unknown) => return Ok(unknown(value)),
        _ => {}
    }
    let mut parts: Vec<_> = old.map_or("", Value::text).split(delimiter.text()).collect();
    match usize::try_from(index).map(|index| parts.get_mut(index)) {
        Ok(Some(part)) => *part = value.text(),
        Ok(None) => parts.push(value.text()),
        Err(_) => parts.insert(0, value.text()),
    }
    let origin = if old.is_some_and(Value::is_secret) { value.origin().secret() } else { value.origin().clone() };
    Ok(dialect::string(&parts.join(delimiter.text()), &origin))
}

/// A scalar takes only the new text, and keeps its type. A field that is made has the type that the text looks like.
fn fitted(old: Option<&Value>, new: Value, is_annotation: bool, path: &Value) -> Result<Value> {
    let typed = dialect::untyped(new.text(), new.origin());
    let Some(old) = old else {
        return Ok(if new.is_collection() || new.kind() == ValueKind::Unknown { new } else { typed });
    };
    match (old.kind(), typed.kind()) {
        _ if old.is_collection() || new.kind() == ValueKind::Unknown => Ok(new),
        (ValueKind::Unknown, _) => Ok(unknown(&new)),
        (ValueKind::String, _) if old.style() != Style::Plain => Ok(Value::string(new.text(), new.origin().clone())),
        (ValueKind::String, _) => Ok(dialect::stringified(&new)),
        _ if is_annotation => Ok(dialect::stringified(&new)),
        (ValueKind::Number, ValueKind::Integer) => Ok(typed),
        (wanted, given) if wanted == given => Ok(typed),
        _ => Err(Failure::at(
            path,
            format!("the field is {}, and keeps its type, which the new value does not have", sort_of(old)),
        )
        .with_related(old.origin(), "the field")
        .with_related(new.origin(), "the new value")),
    }
}
