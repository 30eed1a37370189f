//! The dotted paths of replacements and vars, such as `spec.containers.[name=web].env.0.value`.

use smol_str::SmolStr;

use crate::deploy::kustomize::config::split_path;
use crate::deploy::kustomize::dialect;
use crate::deploy::kustomize::failure::{Failure, Result, sort_of};
use crate::deploy::kustomize::id::Id;
use crate::deploy::kustomize::resource::Resource;
use crate::deploy::kustomize::selector::Patterns;
use crate::deploy::kustomize::size::check_depth;
use crate::document::{Value, ValueKind};
use crate::wording::{did_you_mean, quote};

/// Gives what is to stand in the place of a value, or of none. It is told if that place lies within a string.
type Change<'a> = &'a mut dyn FnMut(Option<&Value>, bool) -> Result<Value>;

enum Step<'a> {
    Key(&'a str),
    Index(usize),
    Each,
    /// The items whose field has this value. With no field, the item itself is the value.
    Where(&'a str, &'a str),
}

impl<'a> Step<'a> {
    fn of(part: &'a str) -> Self {
        let condition = part.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')?.split_once('='));
        match (condition, part.parse()) {
            (Some((field, value)), _) => Self::Where(field, value),
            (_, Ok(index)) => Self::Index(index),
            _ if part == "*" => Self::Each,
            _ => Self::Key(part),
        }
    }
}

pub(in super::super) struct FieldPath<'a> {
    parts: Vec<SmolStr>,
    written: &'a Value,
    patterns: &'a Patterns,
}

impl<'a> FieldPath<'a> {
    pub fn new(written: &'a Value, patterns: &'a Patterns) -> Self {
        Self::of_keys(split(written.text()), written, patterns)
    }

    pub fn of_keys(parts: Vec<SmolStr>, written: &'a Value, patterns: &'a Patterns) -> Self {
        Self { parts, written, patterns }
    }

    /// Changes each value at the path. What is missing is made if there is a `model` for its end.
    pub fn write(&self, resource: &mut Resource, model: Option<&Value>, change: Change<'_>) -> Result<()> {
        check_depth(self.parts.len(), model.unwrap_or(self.written), self.written)?;
        let mut writer = Writer {
            path: self,
            id: &resource.id,
            creates: model.is_some(),
            change,
            dead_end: None,
            is_secret: false,
            is_in_text: false,
        };
        let changed = writer.written(Some(&resource.value), &self.parts)?;
        resource.value =
            changed.ok_or_else(|| writer.dead_end.take().unwrap_or_else(|| writer.failure("nothing is there")))?;
        Ok(())
    }
}

/// A key with dots in it stands in brackets.
pub(in super::super) fn split(path: &str) -> Vec<SmolStr> {
    let (mut parts, mut pieces) = (Vec::new(), split_path(path, '.').into_iter());
    while let Some(first) = pieces.next() {
        let mut part = first.to_string();
        while part.starts_with('[')
            && !part.ends_with(']')
            && let Some(piece) = pieces.next()
        {
            part.extend([".", &piece]);
        }
        let is_key = part != first && !part.contains('=');
        parts.push(if is_key { part.trim_matches(['[', ']']) } else { &part }.into());
    }
    parts
}

/// The one value at a path. Here a condition is no pattern, and `-` is the last item.
pub(in super::super) fn read<'v>(object: &'v Value, parts: &[SmolStr]) -> Option<&'v Value> {
    parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty()).try_fold(object, |value, part| match Step::of(
        part,
    ) {
        _ if value.kind() == ValueKind::Unknown => Some(value),
        Step::Key("-") => value.items().last(),
        Step::Key(key) => value.get(key),
        Step::Index(index) => value.items().get(index),
        Step::Where(field, wanted) => {
            value.items().iter().find(|item| field_of(item, field).is_some_and(|own| own.text() == wanted))
        }
        Step::Each => None,
    })
}

fn field_of<'v>(item: &'v Value, field: &str) -> Option<&'v Value> {
    if field.is_empty() { Some(item) } else { item.get(field) }
}

struct Writer<'a, 'c> {
    path: &'a FieldPath<'a>,
    id: &'a Id,
    creates: bool,
    change: Change<'c>,
    /// Why some branch of the path led nowhere.
    dead_end: Option<Failure>,
    /// What has been written was taken from a secret.
    is_secret: bool,
    is_in_text: bool,
}

impl Writer<'_, '_> {
    /// `value` after the change. `None` if the path leads nowhere in it.
    fn written(&mut self, value: Option<&Value>, parts: &[SmolStr]) -> Result<Option<Value>> {
        let Some((part, rest)) = parts.split_first() else {
            let new = (self.change)(value, self.is_in_text)?;
            self.is_secret |= new.is_secret();
            return Ok(Some(new));
        };
        let (step, origin) = (Step::of(part), self.path.written.origin());
        let value = match (value, &step) {
            (Some(value), _) => value.clone(),
            (None, Step::Key(_) | Step::Each) => Value::mapping(Vec::new(), origin.clone()),
            (None, _) => Value::list(Vec::new(), origin.clone()),
        };
        match (step, value.kind()) {
            (_, ValueKind::Unknown) => Ok(Some(value)),
            (_, ValueKind::String) => self.written_in_text(&value, parts),
            // kustomize adds to a null as if it were a mapping or a list, and then prints the null.
            (_, ValueKind::Null) => Ok(self.creates.then_some(value)),
            (Step::Key(key), ValueKind::Object) => self.written_at_key(value, key, rest),
            (Step::Each, ValueKind::Array) => value.with_children(|_, item| self.written(Some(item), rest)),
            (Step::Index(index), ValueKind::Array) => {
                if index >= value.items().len() + usize::from(self.creates) {
                    return Err(self
                        .failure(&format!("the list has no place {index}"))
                        .with_related(value.origin(), "the list"));
                }
                Ok(self.written(value.items().get(index), rest)?.map(|item| with_item(value, index, item)))
            }
            (Step::Where(field, wanted), ValueKind::Array) => self.written_where(value, field, wanted, rest),
            _ => Err(self
                .failure(&format!("{} does not apply to {}", quote(part), sort_of(&value)))
                .with_related(value.origin(), "written here")),
        }
    }

    fn written_at_key(&mut self, mut mapping: Value, key: &str, rest: &[SmolStr]) -> Result<Option<Value>> {
        if mapping.get(key).is_none() && !self.creates {
            let similar = || did_you_mean(key, mapping.pairs().iter().map(|(key, _)| key.text()));
            if self.dead_end.is_none() {
                let help = similar().unwrap_or_else(|| "`options: {create: true}` would add it".to_owned());
                let failure = self.failure(&format!("there is no field {}", quote(key))).with_help(help);
                self.dead_end = Some(failure.with_related(mapping.origin(), "this lacks it"));
            }
            return Ok(None);
        }
        let Some(new) = self.written(mapping.get(key), rest)? else { return Ok(None) };
        let made = || Value::string(key, self.path.written.origin().clone());
        mapping.insert(mapping.pair(key).map_or_else(made, |(key, _)| key.clone()), new);
        Ok(Some(mapping))
    }

    /// In a target, a condition is a pattern that may match anywhere in the value.
    fn written_where(&mut self, list: Value, field: &str, wanted: &str, rest: &[SmolStr]) -> Result<Option<Value>> {
        let pattern = self.path.patterns.compile(wanted.to_owned(), self.path.written)?;
        let changed = list.with_children(|_, item| match field_of(item, field) {
            Some(own) if pattern.is_match(&as_written(own)) => self.written(Some(item), rest),
            _ => Ok(None),
        })?;
        if changed.is_some() || !self.creates {
            return Ok(changed);
        }
        let origin = self.path.written.origin();
        let value = dialect::untyped(wanted, origin);
        let item = if field.is_empty() {
            value
        } else {
            Value::mapping(vec![(Value::string(field, origin.clone()), value)], origin.clone())
        };
        Ok(self.written(Some(&item), rest)?.map(|item| with_item(list, usize::MAX, item)))
    }

    /// A path may go on into a string that holds JSON or YAML.
    fn written_in_text(&mut self, text: &Value, parts: &[SmolStr]) -> Result<Option<Value>> {
        let document = text.embedded_documents().into_iter().next().and_then(std::result::Result::ok);
        let Some(document) = document.filter(Value::is_collection) else {
            return Err(self
                .failure("the path goes on into text that holds no list or mapping")
                .with_related(text.origin(), "written here"));
        };
        let was_in_text = std::mem::replace(&mut self.is_in_text, true);
        let changed = self.written(Some(&dialect::read(&document)), parts)?;
        self.is_in_text = was_in_text;
        let Some(changed) = changed else { return Ok(None) };
        let is_indented = text.text().contains('\n') && text.text().contains("  ");
        let printed = match text.text().trim_start().starts_with(['{', '[']) {
            true => dialect::go_json(changed.to_json(), is_indented),
            false => changed.to_yaml_in_order().trim().to_owned(),
        };
        Ok(Some(Value::string(&printed, if self.is_secret { text.origin().secret() } else { text.origin().clone() })))
    }

    fn failure(&self, problem: &str) -> Failure {
        Failure::at(self.path.written, format!("this path does not fit {}: {problem}", self.id))
    }
}

/// A pattern sees a scalar with its quotes.
fn as_written(scalar: &Value) -> String {
    match scalar.origin().written().chars().next() {
        Some(quote @ ('"' | '\'')) if scalar.style() == crate::document::Style::Quoted => {
            format!("{quote}{}{quote}", scalar.text())
        }
        _ => scalar.text().to_owned(),
    }
}

/// `list` with `item` at `place`, or after its end.
fn with_item(mut list: Value, place: usize, item: Value) -> Value {
    if let Some(items) = list.items_mut() {
        match items.get_mut(place) {
            Some(old) => *old = item,
            None => items.push(item),
        }
    }
    list
}
