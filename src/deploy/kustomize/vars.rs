//! `vars`: `$(NAME)` in certain fields, filled in once all names are final.

use foldhash::HashMap;

use super::accumulation::Accumulation;
use super::config::{Create, FieldSpec, Purpose};
use super::dialect;
use super::failure::{Failure, Result};
use super::fields::Fields;
use super::id::{Gvk, Id};
use super::replacement::field_path;
use super::size::Size;
use super::transform::linked;
use crate::document::{Value, ValueKind};
use crate::wording::quote;

/// Ties a var to the object that it names, which may be renamed later.
pub(super) fn bind(into: &mut Accumulation, var: &Value) {
    let object = var.get("objref").unwrap_or(var);
    let gvk = match object.text_at("apiVersion") {
        "" => Gvk::of_fields(object),
        version if version.contains('/') => Gvk::of_object(object),
        version => Gvk { version: version.into(), ..Gvk::of_fields(object) },
    };
    let (name, namespace) = (object.text_at("name"), object.text_at("namespace"));
    let is_named = |id: &Id| id.gvk == gvk && id.name == name && (namespace.is_empty() || id.namespace == namespace);
    match into.named(name, |resource| resource.ids().any(is_named))[..] {
        [] => {}
        [place] => into.note(place, |resource| resource.vars.push(var.text_at("name").into())),
        _ => into.fail_to_add(Failure::at(object, "more than one object fits this var").with_help("add a `namespace`")),
    }
    declare(into, var);
}

pub(super) fn declare(into: &mut Accumulation, var: &Value) {
    let name = var.text_at("name");
    if let Some(first) = into.vars.insert(name.to_owned(), var.clone()) {
        let failure =
            Failure::at(var.get("name").unwrap_or(var), format!("the build declares the var {} twice", quote(name)));
        into.fail(failure.with_related(first.origin(), "first declared here"));
    }
}

pub(super) fn fill_in(into: &mut Accumulation) {
    if into.vars.is_empty() {
        return;
    }
    let sources: HashMap<_, _> =
        into.iter().flat_map(|(_, resource)| resource.vars.iter().map(move |name| (name.as_str(), resource))).collect();
    let (mut values, mut failures) = (HashMap::default(), Vec::new());
    for (name, var) in &into.vars {
        let written = var.get("fieldref").and_then(|field| field.given("fieldPath"));
        let path = field_path::split(written.map_or("metadata.name", Value::text))
            .into_iter()
            .flat_map(with_index)
            .collect::<Vec<_>>();
        let source = sources.get(name.as_str());
        let value = source.and_then(|source| field_path::read(&source.value, &path));
        match (source, value) {
            (None, _) if !into.lacks_objects => {
                failures.push(Failure::at(
                    var.find(&["objref", "name"]).unwrap_or(var),
                    "no object of the build has this var's `apiVersion`, kind and name",
                ));
            }
            (Some(source), None) if !source.is_doubtful => {
                failures.push(
                    Failure::at(written.unwrap_or(var), format!("{} has no such field", source.id))
                        .with_related(source.origin(), "the object"),
                );
            }
            _ => {}
        }
        let value = value.and_then(|value| decoded(value).map_err(|failure| failures.push(failure)).ok());
        values
            .insert(name.clone(), value.unwrap_or_else(|| Value::unknown(&format!("$({name})"), var.origin().clone())));
    }
    failures.into_iter().for_each(|failure| into.fail(failure));
    let specs = into.field_specs.of(&Purpose::Vars);
    into.edit_all(|resource, size| {
        specs.iter().try_for_each(|spec| {
            let mut is_changed = false;
            spec.edit(resource, Create::Nothing, &mut |field| {
                let new = expanded_in(field, spec, &values, size)?;
                is_changed |= new.is_some();
                Ok(new)
            })?;
            if is_changed {
                linked::spread_changes(resource);
            }
            Ok(())
        })
    });
}

/// A var holds a number or a boolean, and not its spelling. It reads a whole number as decimal.
fn decoded(value: &Value) -> Result<Value> {
    let text = match value.kind() {
        _ if value.is_untagged() => return Ok(dialect::stringified(value)),
        ValueKind::Integer => value.text().parse::<i64>().ok().map(|number| number.to_string()),
        ValueKind::Number => value.text().parse().ok().map(dialect::go_float),
        ValueKind::Boolean => Some(value.text().to_lowercase()),
        _ => return Ok(value.clone()),
    };
    let text = text.ok_or_else(|| Failure::at(value, "a var needs this number to be decimal, and to fit 64 bits"))?;
    Ok(Value::plain(&text, value.origin().clone()))
}

fn expanded_in(
    field: &Value,
    spec: &FieldSpec,
    values: &HashMap<String, Value>,
    size: &mut Size,
) -> Result<Option<Value>> {
    if !field.is_collection() {
        return expanded(field, values, size);
    }
    field.with_children(|key, child| match key {
        None if dialect::is_date(child) => {
            Err(Failure::at(child, "with vars, kustomize needs text here, but this is a date")
                .with_help("put it in quotes"))
        }
        None if !dialect::is_text(child) && child.kind() != ValueKind::Unknown => Err(spec.obstacle(child, "text")),
        _ => expanded(child, values, size),
    })
}

/// In a var's path, `ports[0]` is `ports.0`.
fn with_index(part: smol_str::SmolStr) -> Vec<smol_str::SmolStr> {
    match part.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')) {
        Some((key, index)) if index.parse::<usize>().is_ok() => vec![key.into(), index.into()],
        _ => vec![part],
    }
}

/// A string that is nothing but a var gets the var's type. `$$` is a dollar sign.
fn expanded(string: &Value, values: &HashMap<String, Value>, size: &mut Size) -> Result<Option<Value>> {
    let Some(mut rest) = string.as_str().filter(|text| text.contains('$')) else {
        return Ok(string.is_untagged().then(|| dialect::stringified(string)));
    };
    let (mut text, mut is_unknown, mut origin) = (String::new(), false, string.origin().clone());
    let last_close = rest.len() - rest.rfind(')').unwrap_or(0);
    while let Some((before, after)) = rest.split_once('$') {
        text += before;
        let reference =
            after.strip_prefix('(').filter(|inner| inner.len() >= last_close).and_then(|inner| inner.split_once(')'));
        let Some((name, after)) = reference else {
            text.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
            continue;
        };
        match values.get(name).filter(|value| !value.is_collection()) {
            Some(value) if string.text().len() == name.len() + "$()".len() && value.kind() != ValueKind::Null => {
                return Ok(Some(if value.as_str().is_some() { dialect::stringified(value) } else { value.clone() }));
            }
            Some(value) => {
                size.grow(Size::of(value), &origin)?;
                origin = if value.is_secret() { origin.secret() } else { origin };
                is_unknown |= value.kind() == ValueKind::Unknown;
                text += value.text();
            }
            None => text.extend(["$(", name, ")"]),
        }
        rest = after;
    }
    text += rest;
    Ok(Some(if is_unknown { Value::unknown(&text, origin) } else { dialect::string(&text, &origin) }))
}
