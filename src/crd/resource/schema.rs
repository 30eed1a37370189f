//! One version of a CRD, compiled.

use super::scale::Scale;
use super::validations::Compiled;
use crate::document::{Node, ValueKind};
use crate::model::{Dialect, Model, Shape, Type, TypeId};

pub(in crate::crd) struct VersionSchema {
    pub(super) model: Model,
    root: TypeId,
    pub(super) has_status_subresource: bool,
    pub(super) scale: Scale,
    /// One for each type.
    plans: Vec<Plan>,
}

/// What there is to do in a value of one type, so that each pass can skip the many values that hold nothing for it.
#[derive(Default)]
pub(super) struct Plan {
    pub defaulted_fields: Vec<(Box<str>, TypeId)>,
    /// One for each of the type's `x-kubernetes-validations`.
    pub rules: Vec<Compiled>,
    // These hold for the type itself or for any type inside it.
    pub has_defaults: bool,
    pub has_rules: bool,
    pub has_embedded: bool,
}

impl VersionSchema {
    /// `version` is an item of a CRD's `spec.versions`.
    pub fn compile(version: Node<'_>) -> Option<Self> {
        let (model, root) = Model::compile(version.find(&["schema", "openAPIV3Schema"])?, Dialect::Crd).ok()?;
        let status = version.find(&["subresources", "status"]);
        Some(Self {
            plans: plans(&model),
            model,
            root,
            has_status_subresource: status.is_some_and(|status| status.kind() == ValueKind::Object),
            scale: Scale::of(version),
        })
    }

    pub fn root(&self) -> Type<'_> {
        self.model.get(self.root)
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
        let parts = of.fields().map(|(_, field)| field).chain(of.items()).chain(of.values());
        let any_part = |holds: fn(&Plan) -> bool| parts.clone().any(|part| holds(&plans[part.id().index()]));
        let defaulted = of.fields().filter(|(_, field)| field.default().is_some());
        let defaulted_fields: Vec<_> = defaulted.map(|(name, field)| (name.into(), field.id())).collect();
        plans[of.id().index()] = Plan {
            has_defaults: !defaulted_fields.is_empty() || any_part(|plan| plan.has_defaults),
            // The server passes over every rule below a value with no type.
            has_rules: (!of.validations().is_empty() || any_part(|plan| plan.has_rules)) && has_cel_type(of),
            has_embedded: of.is_embedded_resource() || any_part(|plan| plan.has_embedded),
            rules: of.validations().iter().map(|_| Compiled::default()).collect(),
            defaulted_fields,
        };
    }
    plans
}

/// CEL cannot see a value with no `type`, nor a list or map of such.
pub(in crate::crd) fn has_cel_type(of: Type<'_>) -> bool {
    let element = of.items().or_else(|| of.values()).filter(|element| element.origin().is_some());
    of.shape() != Shape::Any && element.is_none_or(has_cel_type)
}

/// The type of the entry `name` in a mapping of type `of`.
pub(super) fn entry_type<'m>(of: Type<'m>, name: &str) -> Option<Type<'m>> {
    of.field(name).or_else(|| of.values())
}

/// The items or the values of `node` that have a type.
pub(super) fn typed_children<'t, 'm>(node: Node<'t>, of: Type<'m>) -> impl Iterator<Item = (Node<'t>, Type<'m>)> {
    let items = node.items().map_while(move |item| Some((item, of.items()?)));
    items.chain(node.entries().filter_map(move |(name, value)| Some((value, entry_type(of, name)?))))
}
