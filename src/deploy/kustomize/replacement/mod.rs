//! `replacements`: a value of one object, copied into fields of others.

pub(super) mod field_path;
mod source;

pub(super) use field_path::FieldPath;
use source::Source;

use super::accumulation::Accumulation;
use super::config::decode_leniently;
use super::config::shapes::{REPLACEMENT, Shape};
use super::dialect;
use super::failure::{Failure, Result, sort_of};
use super::fields::{Fields, is_empty};
use super::layer::Layer;
use super::selector::Selector;
use super::size::{Size, check_depth};
use super::transform::linked;
use crate::document::{Value, ValueKind};

const DEFAULT_PATH: &str = "metadata.name";

impl Layer<'_> {
    /// A kustomization's own entries pass through Go's structs, where an empty list is none.
    pub fn replace_as_listed(&self, entries: &[Value], into: &mut Accumulation) {
        let mut entries = entries.to_vec();
        for entry in entries.iter_mut().filter(|entry| entry.get("targets").is_some_and(is_empty)) {
            entry.remove("targets");
        }
        self.replace(&entries, into);
    }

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
        let source = Source::of(replacement, into).and_then(|source| match replacement.get("targets") {
            Some(_) => Ok(source),
            None => Err(incomplete(replacement)),
        });
        let mut source = source.unwrap_or_else(|failure| {
            into.fail(failure);
            Source::fixed(unknown(replacement))
        });
        for target in replacement.items_at("targets") {
            into.attempt(|into| self.write_target(target, &mut source, into));
        }
    }

    fn write_target(&self, target: &Value, source: &mut Source, into: &mut Accumulation) -> Result<()> {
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
        paths.iter().try_for_each(|path| check_depth(path.text().matches('.').count(), &source.value, path))?;
        let paths: Vec<_> = paths.iter().map(|written| (written, FieldPath::new(written, patterns))).collect();
        for place in places {
            for (written, path) in &paths {
                let is_annotation = written.text().starts_with("metadata.annotations.");
                let value = &source.value;
                let model = options.filter(|options| options.is_on("create")).map(|_| value);
                into.edit(place, |resource, size| {
                    if is_annotation {
                        self.reveal_annotations(resource, written);
                    }
                    path.write(resource, model, &mut |old, is_in_text| {
                        let new = spliced(old, value, options.filter(|_| !is_in_text), written)?;
                        size.grow(Size::of(&new), written.origin())?;
                        // Within a string, a value of the wrong type is lost without a word.
                        fitted(old, new, is_annotation && !is_in_text, written)
                            .or_else(|failure| old.filter(|_| is_in_text).cloned().ok_or(failure))
                    })?;
                    linked::spread_changes(resource);
                    Ok(())
                });
                source.refresh(place, into);
            }
        }
        Ok(())
    }
}

fn unknown(at: &Value) -> Value {
    Value::unknown("unknown", at.origin().clone())
}

fn incomplete(replacement: &Value) -> Failure {
    Failure::at(replacement, "a replacement needs a `source` and `targets`")
}

/// The `delimiter` of some options, and their `index`.
fn delimiter_of(options: Option<&Value>) -> Option<(&Value, i64)> {
    Some((options?.given("delimiter")?, options?.get("index").and_then(Value::as_i64).unwrap_or(0)))
}

/// `value`, or with a delimiter the old text with `value` as one of its parts.
fn spliced(old: Option<&Value>, value: &Value, options: Option<&Value>, path: &Value) -> Result<Value> {
    let Some((delimiter, index)) = delimiter_of(options) else { return Ok(value.clone()) };
    // A field that is made has the shape of the value.
    let field = old.unwrap_or(value);
    match old {
        _ if field.is_collection() => {
            return Err(Failure::at(path, format!("a delimiter splits text, but this leads to {}", sort_of(field))));
        }
        _ if old.into_iter().chain([value]).any(|own| own.kind() == ValueKind::Unknown) => return Ok(unknown(value)),
        _ => {}
    }
    let (whole, delimiter, new) = (old.map_or("", Value::text), delimiter.text(), value.text());
    let starts = || std::iter::once(0).chain(whole.match_indices(delimiter).map(|(at, _)| at + delimiter.len()));
    let text = match usize::try_from(index).map(|index| starts().nth(index)) {
        Ok(Some(start)) => {
            let end = whole[start..].find(delimiter).map_or(whole.len(), |length| start + length);
            [&whole[..start], new, &whole[end..]].concat()
        }
        Ok(None) => [whole, delimiter, new].concat(),
        Err(_) => [new, delimiter, whole].concat(),
    };
    let origin = if old.is_some_and(Value::is_secret) { value.origin().secret() } else { value.origin().clone() };
    Ok(dialect::string(&text, &origin))
}

/// A scalar takes only the new text, and keeps its type. A field that is made has the type that the text looks like.
fn fitted(old: Option<&Value>, new: Value, is_annotation: bool, path: &Value) -> Result<Value> {
    let typed = dialect::untyped(new.text(), new.origin());
    let Some(old) = old else {
        return Ok(if new.is_collection() || new.kind() == ValueKind::Unknown { new } else { typed });
    };
    let tagged = Value::scalar(typed.kind(), typed.style(), typed.text(), typed.origin().clone());
    let sort = if dialect::is_date(old) { "a date" } else { sort_of(old) };
    match (old.kind(), typed.kind()) {
        _ if old.is_collection() || new.kind() == ValueKind::Unknown => Ok(new),
        (ValueKind::Unknown, _) => Ok(unknown(&new)),
        _ if old.is_untagged() => Ok(dialect::in_style_of(old, new.text(), new.origin())),
        _ if dialect::is_text(old) || is_annotation => Ok(dialect::overwriting(old, &dialect::stringified(&new))),
        (ValueKind::Number, ValueKind::Integer) => Ok(tagged),
        (wanted, given) if wanted == given && dialect::is_date(old) == dialect::is_date(&tagged) => Ok(tagged),
        _ => Err(Failure::at(
            path,
            format!("the field is {sort}, and keeps its type, which the new value does not have"),
        )
        .with_related(old.origin(), "the field")
        .with_related(new.origin(), "the new value")),
    }
}
