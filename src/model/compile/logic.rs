//! The keywords that apply further schemas.

use super::{Compiler, Place, integer, is_schema, strings};
use crate::document::{Node, ValueKind};
use crate::model::{Dialect, Logic, Others, SpecError, TypeId};

/// How many schemas may apply to one value, each through the one before.
const DEEPEST_NESTING: u8 = 32;

impl<'t> Compiler<'t> {
    pub(super) fn logic(&mut self, schema: Node<'t>) -> Result<Option<Box<Logic>>, SpecError> {
        let contains = self.branch(schema.get("contains"))?;
        let size = |keyword| integer(schema, keyword)?.try_into().ok();
        let mut logic = Logic {
            all_of: self.branches(schema.get("allOf"))?,
            any_of: self.branches(schema.get("anyOf"))?,
            one_of: self.branches(schema.get("oneOf"))?,
            not: self.branch(schema.get("not"))?,
            condition: self.branch(schema.get("if"))?,
            then: self.branch(schema.get("then"))?,
            otherwise: self.branch(schema.get("else"))?,
            property_names: self.branch(schema.get("propertyNames"))?,
            prefix_items: self.branches(schema.get("prefixItems").or(schema.get("items")))?,
            contains: contains.map(|id| (id, size("minContains").unwrap_or(1), size("maxContains"))),
            ..Logic::default()
        };
        let beside_keywords = self.references.target(schema)?;
        logic.all_of.extend(self.branch(beside_keywords)?);
        let dependencies = ["dependencies", "dependentRequired", "dependentSchemas"].map(|keyword| schema.get(keyword));
        for (field, needs) in dependencies.into_iter().flatten().flat_map(Node::entries) {
            if needs.kind() == ValueKind::Array {
                logic.dependent_fields.push((field.into(), strings(Some(needs))));
            }
            logic.dependent_schemas.extend(self.branch(Some(needs))?.map(|id| (field.into(), id)));
        }
        Ok((logic != Logic::default()).then(|| Box::new(logic)))
    }

    fn branch(&mut self, schema: Option<Node<'t>>) -> Result<Option<TypeId>, SpecError> {
        schema.filter(is_schema).map(|schema| self.type_of(schema, Place::Constraint)).transpose()
    }

    fn branches(&mut self, list: Option<Node<'t>>) -> Result<Vec<TypeId>, SpecError> {
        list.into_iter().flat_map(Node::items).map(|schema| self.type_of(schema, Place::Constraint)).collect()
    }

    /// Refuses schemas that would be applied to one value for ever, and closes those composed of closed ones.
    pub(super) fn settle_branches(&mut self) -> Result<(), SpecError> {
        let mut heights = vec![None; self.types.len()];
        (0..self.types.len() as u32).try_for_each(|id| self.settle(TypeId(id), 0, &mut heights).map(drop))
    }

    fn settle(&mut self, id: TypeId, depth: u8, heights: &mut [Option<u8>]) -> Result<u8, SpecError> {
        if depth + heights[id.index()].unwrap_or(0) > DEEPEST_NESTING {
            return Err(SpecError(format!(
                "a schema includes itself, or more than {DEEPEST_NESTING} others in turn, through `allOf` or the like"
            )));
        }
        let keywords = &self.keywords[id.index()];
        let (None, Some(logic)) = (heights[id.index()], &keywords.logic) else {
            return Ok(heights[id.index()].unwrap_or(0));
        };
        let inherits = self.dialect == Dialect::OpenApi && !keywords.preserves_unknown_fields;
        let parts = logic.all_of.clone();
        let mut height = 0;
        for branch in logic.branches().chain(logic.not).chain(logic.condition).collect::<Vec<_>>() {
            height = height.max(self.settle(branch, depth + 1, heights)? + 1);
        }
        let has_closed_part = parts.iter().any(|part| self.types[part.index()].others == Others::Unknown);
        let row = &mut self.types[id.index()];
        if inherits && has_closed_part && row.others == Others::Allowed && row.element.is_none() && row.fields.len == 0
        {
            row.others = Others::Unknown;
        }
        heights[id.index()] = Some(height);
        Ok(height)
    }
}
