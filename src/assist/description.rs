//! What is known of the field at a spot.

use super::spot::Spot;
use super::{FieldDescription, KindModel};
use crate::document::Step;
use crate::model::{Shape, Type};
use crate::version::KubernetesVersion;

impl Spot {
    /// The bundled models have no values, so `allowed` and `default` ask the server's own rules.
    pub fn describe(
        &self,
        model: KindModel<'_>,
        version: KubernetesVersion,
        allowed: impl FnOnce() -> Vec<String>,
        default: impl FnOnce() -> Option<String>,
    ) -> Option<FieldDescription> {
        let own = model.at(&self.path, version)?;
        let is_key = |step: &Step| matches!(step, Step::Key(_));
        let (owner, [Step::Key(name), ..]) = self.path.split_at(self.path.iter().rposition(is_key)?) else {
            return None;
        };
        Some(FieldDescription {
            name: name.to_string(),
            range: self.range.clone(),
            type_name: type_name(own.root),
            is_required: model.at(owner, version)?.root.required().contains(name),
            default: own.root.default().map(|default| default.to_json().to_string()).or_else(default),
            allowed: allowed_values(own, allowed),
            description: own.description(),
        })
    }
}

pub(super) fn allowed_values(model: KindModel<'_>, probe: impl FnOnce() -> Vec<String>) -> Vec<String> {
    match model.root.keywords() {
        None if model.root.shape() == Shape::String => probe(),
        _ => model.root.allowed_values().filter(|it| !it.is_collection()).map(|it| it.text().to_owned()).collect(),
    }
}

pub(super) fn type_name(of: Type<'_>) -> String {
    let (collection, element) = match (of.items(), of.values()) {
        (Some(items), _) => ("list of ", items),
        (_, Some(values)) if !of.has_fields() && of.shape() == Shape::Object => ("map of ", values),
        _ => ("", of),
    };
    let name = match element.shape() {
        Shape::Any => "any value",
        Shape::Boolean => "boolean",
        Shape::Integer => "integer",
        Shape::Number => "number",
        Shape::String => "string",
        Shape::IntOrString => "integer or string",
        Shape::Quantity => "quantity",
        Shape::Array => "list",
        Shape::Object => element.name().filter(|_| element.keywords().is_none()).unwrap_or("object"),
    };
    format!("{collection}{name}")
}
