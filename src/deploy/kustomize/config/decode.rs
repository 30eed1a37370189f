//! Settings checked against their shape, with each field in its usual spelling.

use super::shapes::{KUSTOMIZATION, Shape};
use crate::deploy::kustomize::failure::{Failure, Result, sort_of};
use crate::deploy::kustomize::fields::Fields;
use crate::document::{Value, ValueKind};
use crate::wording::{did_you_mean, quote};

/// Settings without their null fields, and without those that are refused.
pub(in super::super) struct Decoded {
    pub value: Value,
    pub failures: Vec<Failure>,
}

impl Decoded {
    /// The settings, or the first that is refused.
    pub fn checked(self) -> Result<Value> {
        self.failures.into_iter().next().map_or(Ok(self.value), Err)
    }
}

pub(in super::super) fn decode_kustomization(written: &Value) -> Decoded {
    let mut decoded = decode(written, KUSTOMIZATION, false);
    if decoded.failures.is_empty() {
        decoded.failures.extend(check_header(&decoded.value));
    }
    decoded
}

/// As kustomize reads a plugin's settings: unknown fields are passed over.
pub(in super::super) fn decode_leniently(written: &Value, shape: Shape) -> Decoded {
    Decoder { allows_unknown_fields: true, converts_to_text: true, failures: Vec::new() }.run(written, shape)
}

/// With `converts_to_text`, a number or a boolean will do where text is wanted.
pub(in super::super) fn decode(written: &Value, shape: Shape, converts_to_text: bool) -> Decoded {
    Decoder { allows_unknown_fields: false, converts_to_text, failures: Vec::new() }.run(written, shape)
}

fn check_header(kustomization: &Value) -> Option<Failure> {
    let says_nothing = |(key, value): &(Value, Value)| match key.text() {
        "apiVersion" | "kind" => true,
        "bases" | "imageTags" | "helmChartInflationGenerator" => value.items().is_empty(),
        _ => value.as_str() == Some(""),
    };
    if kustomization.pairs().iter().all(says_nothing) {
        let help = "write `resources: []` if it is meant to deploy nothing";
        return Some(Failure::at(kustomization, "the kustomization is empty").with_help(help));
    }
    let expected = match kustomization.text_at("kind") {
        "" | "Kustomization" => "kustomize.config.k8s.io/v1beta1",
        "Component" => "kustomize.config.k8s.io/v1alpha1",
        _ => return Some(Failure::at(kustomization.get("kind")?, "the kind must be `Kustomization` or `Component`")),
    };
    let version = kustomization.given("apiVersion").filter(|version| version.text() != expected)?;
    Some(Failure::at(version, format!("the `apiVersion` of this file must be `{expected}`")))
}

struct Decoder {
    allows_unknown_fields: bool,
    converts_to_text: bool,
    failures: Vec<Failure>,
}

impl Decoder {
    fn run(mut self, written: &Value, shape: Shape) -> Decoded {
        let value = self.value(written, shape, "this file");
        Decoded {
            value: value.unwrap_or_else(|| Value::mapping(Vec::new(), written.origin().clone())),
            failures: self.failures,
        }
    }

    /// `place` is what a message calls the value.
    fn value(&mut self, written: &Value, shape: Shape, place: &str) -> Option<Value> {
        let origin = written.origin().clone();
        Some(match (shape, written.kind()) {
            (Shape::Any, _)
            | (_, ValueKind::Unknown)
            | (Shape::Text, ValueKind::String)
            | (Shape::Flag, ValueKind::Boolean)
            | (Shape::Integer, ValueKind::Integer) => written.clone(),
            (Shape::Text, ValueKind::Null) => Value::string("", origin),
            (Shape::Record(_), ValueKind::Null) => Value::mapping(Vec::new(), origin),
            (Shape::Text, _) if self.converts_to_text && !written.is_collection() => {
                Value::string(written.to_yaml().trim_end(), origin)
            }
            (Shape::List(shape), ValueKind::Array) => {
                let place = format!("an item of {place}");
                Value::list(
                    written.items().iter().filter_map(|item| self.value(item, *shape, &place)).collect(),
                    origin,
                )
            }
            (Shape::Map(shape), ValueKind::Object) => {
                let place = format!("a value of {place}");
                let entry = |(key, value): &(Value, Value)| Some((key.clone(), self.value(value, *shape, &place)?));
                Value::mapping(written.pairs().iter().filter_map(entry).collect(), origin)
            }
            (Shape::Record(groups), ValueKind::Object) => {
                let mut record = Value::mapping(Vec::new(), origin);
                for (key, value) in written.pairs() {
                    if let Some((key, value)) = self.field(key, value, groups.iter().copied().flatten(), place) {
                        record.insert(key, value);
                    }
                }
                record
            }
            _ => return self.refuse(written, shape, place),
        })
    }

    fn field(
        &mut self,
        key: &Value,
        value: &Value,
        known: impl Iterator<Item = &'static (&'static str, Shape)> + Clone,
        place: &str,
    ) -> Option<(Value, Value)> {
        // Go matches the names of fields whatever their case.
        let Some(&(name, shape)) = known.clone().find(|(name, _)| name.eq_ignore_ascii_case(key.text())) else {
            let failure = Failure::at(key, format!("kustomize knows no field {} in {place}", quote(key.text())));
            let failure = failure.with_any_help(did_you_mean(key.text(), known.map(|&(name, _)| name)));
            self.failures.extend((!self.allows_unknown_fields).then_some(failure));
            return None;
        };
        let value = Some(value).filter(|value| value.kind() != ValueKind::Null)?;
        Some((Value::string(name, key.origin().clone()), self.value(value, shape, &format!("`{name}`"))?))
    }

    fn refuse(&mut self, written: &Value, shape: Shape, place: &str) -> Option<Value> {
        let expected = match shape {
            Shape::Text | Shape::Any => "text",
            Shape::Flag => "`true` or `false`",
            Shape::Integer => "a whole number",
            Shape::List(_) => "a list",
            Shape::Map(_) | Shape::Record(_) => "a mapping",
        };
        let needs_quotes = matches!(shape, Shape::Text) && !written.is_collection();
        let failure = Failure::at(written, format!("{place} must be {expected}, but this is {}", sort_of(written)));
        self.failures.push(failure.with_any_help(needs_quotes.then(|| "put it in quotes".to_owned())));
        None
    }
}
