//! What a schema wants at one place, as far as converting a value needs to know before the walk.

use crate::document::{Node, ValueKind};

/// Bounds the search through references, which may form a cycle.
const MOST_SCHEMAS: usize = 200;

/// What the schemas say that may apply to a value, through references and alternatives. By default, anything fits.
#[derive(Default)]
pub(in crate::cloudformation) struct Shape<'s> {
    /// A bit for each kind that some `type` names.
    kinds: u8,
    /// The `properties` of each schema.
    fields: Vec<Node<'s>>,
    /// The schemas of the fields that none of those names.
    other_fields: Vec<Node<'s>>,
    items: Vec<Node<'s>>,
    // These four are set only if they hold whichever alternative applies.
    pub pattern: Option<Node<'s>>,
    pub format: Option<Node<'s>>,
    pub choices_in_any_case: Option<Node<'s>>,
    pub arn_of: Option<Node<'s>>,
}

fn bit(kind: ValueKind) -> u8 {
    1 << kind as u8
}

fn kinds_of(json_type: Node<'_>) -> u8 {
    match json_type.text() {
        "string" => bit(ValueKind::String),
        "integer" => bit(ValueKind::Integer),
        "number" => bit(ValueKind::Integer) | bit(ValueKind::Number),
        "boolean" => bit(ValueKind::Boolean),
        "array" => bit(ValueKind::Array),
        "object" => bit(ValueKind::Object),
        _ => json_type.items().map(kinds_of).fold(0, |all, one| all | one),
    }
}

impl<'s> Shape<'s> {
    pub(super) fn of(schemas: impl IntoIterator<Item = Node<'s>>) -> Self {
        let (mut shape, mut budget) = (Self::default(), MOST_SCHEMAS);
        let mut schemas = schemas.into_iter().enumerate().peekable();
        while let Some((index, schema)) = schemas.next() {
            shape.add(schema, index == 0 && schemas.peek().is_none(), &mut budget);
        }
        shape
    }

    fn add(&mut self, schema: Node<'s>, is_certain: bool, budget: &mut usize) {
        let Some(left) = budget.checked_sub(1) else { return };
        *budget = left;
        for (keyword, value) in schema.entries() {
            match keyword {
                "type" => self.kinds |= kinds_of(value),
                "properties" => self.fields.push(value),
                "patternProperties" => self.other_fields.extend(value.entries().map(|(_, schema)| schema)),
                "additionalProperties" if value.is_collection() => self.other_fields.push(value),
                "items" => self.items.push(value),
                "$ref" => {
                    let target = value.text().split('/').skip(1).try_fold(schema.tree().root(), Node::get);
                    target.into_iter().for_each(|target| self.add(target, is_certain, budget));
                }
                "allOf" => value.items().for_each(|part| self.add(part, is_certain, budget)),
                "anyOf" | "oneOf" => value.items().for_each(|alternative| self.add(alternative, false, budget)),
                _ if !is_certain => {}
                "pattern" => self.pattern = Some(value),
                "format" => self.format = Some(value),
                "enumCaseInsensitive" => self.choices_in_any_case = Some(value),
                "arnOf" => self.arn_of = Some(value),
                _ => {}
            }
        }
    }

    pub fn field(&self, name: &str) -> Self {
        let mut named = self.fields.iter().filter_map(|fields| fields.get(name)).peekable();
        if named.peek().is_some() { Self::of(named) } else { Self::of(self.other_fields.iter().copied()) }
    }

    pub fn item(&self) -> Self {
        Self::of(self.items.iter().copied())
    }

    /// Whether some `type` admits this kind.
    pub fn takes(&self, kind: ValueKind) -> bool {
        self.kinds & bit(kind) != 0
    }

    pub fn is_untyped(&self) -> bool {
        self.kinds == 0
    }

    /// Whether this is a free-form object, which CloudFormation also takes as a string of JSON.
    pub fn is_json(&self) -> bool {
        self.takes(ValueKind::Object) && self.fields.is_empty() && self.other_fields.is_empty()
    }
}
