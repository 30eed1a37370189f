//! One version of a CRD, compiled.

use super::scale::Scale;
use super::validations::Compiled;
use crate::document::Node;
use crate::model::{Model, Shape, Type};
use crate::stored::CustomSchema;

pub(in crate::crd) struct VersionSchema {
    pub(super) stored: CustomSchema,
    pub(super) scale: Scale,
    /// One for each type.
    plans: Vec<Plan>,
}

/// What there is to do in a value of one type, so that each pass can skip the many values that hold nothing for it.
#[derive(Default)]
pub(super) struct Plan {
    /// One for each of the type's `x-kubernetes-validations`.
    pub rules: Vec<Compiled>,
    // These hold for the type itself or for any type inside it.
    pub has_rules: bool,
    pub has_embedded: bool,
}

impl VersionSchema {
    /// `version` is an item of a CRD's `spec.versions`.
    pub fn compile(version: Node<'_>) -> Option<Self> {
        let stored = CustomSchema::compile(version)?;
        Some(Self { plans: plans(stored.root().model()), stored, scale: Scale::of(version) })
    }

    pub fn root(&self) -> Type<'_> {
        self.stored.root()
    }

    pub(super) fn plan(&self, of: Type<'_>) -> &Plan {
        &self.plans[of.id().index()]
    }
}

/// Without `$ref`, a type comes before the types inside it. So one pass from the end sees each type's parts first.
fn plans(model: &Model) -> Vec<Plan> {
    let types: Vec<_> = model.types().collect();
    let mut plans: Vec<_> = types.iter().map(|_| Plan::default()).collect();
    for &of in types.iter().rev() {
        let any_part = |holds: fn(&Plan) -> bool| of.parts().any(|part| holds(&plans[part.id().index()]));
        plans[of.id().index()] = Plan {
            // The server passes over every rule below a value with no type.
            has_rules: (!of.validations().is_empty() || any_part(|plan| plan.has_rules)) && has_cel_type(of),
            has_embedded: of.is_embedded_resource() || any_part(|plan| plan.has_embedded),
            rules: of.validations().iter().map(|_| Compiled::default()).collect(),
        };
    }
    plans
}

/// CEL cannot see a value with no `type`, nor a list or map of such.
pub(in crate::crd) fn has_cel_type(of: Type<'_>) -> bool {
    let element = of.items().or_else(|| of.values()).filter(|element| element.origin().is_some());
    of.shape() != Shape::Any && element.is_none_or(has_cel_type)
}
