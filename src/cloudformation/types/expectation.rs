//! What a schema wants at one place, as far as converting a value needs to know before the walk.

use crate::document::{Node, ValueKind};

/// Bounds the search through references, which may form a cycle.
const MOST_SCHEMAS: usize = 200;

const CASE: [&str; 3] = ["properties", "Type", "const"];

/// What the schemas say that may apply to a value, through references and alternatives. By default, anything fits.
#[derive(Default)]
pub(in crate::cloudformation) struct Expectation<'s> {
    /// A bit for each kind that some `type` names.
    kinds: u8,
    /// The `properties` of each schema.
    fields: Vec<Node<'s>>,
    /// The schemas of the fields that none of those names.
    other_fields: Vec<Node<'s>>,
    items: Vec<Node<'s>>,
    /// The `if` and `then` of each schema that applies to mappings of one `Type`.
    cases: Vec<Node<'s>>,
    // The rest are set only if they hold whichever alternative applies.
    pub pattern: Option<Node<'s>>,
    pub format: Option<Node<'s>>,
    pub choices_in_any_case: Option<Node<'s>>,
    pub arn_of: Option<Node<'s>>,
    pub refers_to: Option<Node<'s>>,
    pub takes_form: Option<&'s str>,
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

impl<'s> Expectation<'s> {
    pub(super) fn of(schemas: impl IntoIterator<Item = Node<'s>>) -> Self {
        let (mut expected, mut budget) = (Self::default(), MOST_SCHEMAS);
        let mut schemas = schemas.into_iter().enumerate().peekable();
        while let Some((index, schema)) = schemas.next() {
            expected.add(schema, index == 0 && schemas.peek().is_none(), &mut budget);
        }
        expected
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
                "if" if value.find(&CASE).is_some() => self.cases.push(schema),
                _ if !is_certain => {}
                "pattern" => self.pattern = Some(value),
                "format" => self.format = Some(value),
                "enumCaseInsensitive" => self.choices_in_any_case = Some(value),
                "refersTo" => self.refers_to = Some(value),
                "takes" => self.takes_form = Some(value.text()),
                "arnOf" => self.arn_of = Some(value),
                _ => {}
            }
        }
    }

    /// This with what holds for a mapping whose `Type` is `name`, as for one of SAM's events.
    pub fn of_type(&self, name: &str) -> Option<Self> {
        let is_about =
            |case: &&Node<'_>| case.get("if").and_then(|it| it.find(&CASE)).is_some_and(|it| it.text() == name);
        let then = self.cases.iter().find(is_about)?.get("then")?;
        let mut narrowed = Self { fields: self.fields.clone(), ..Self::default() };
        narrowed.add(then, true, &mut { MOST_SCHEMAS });
        Some(narrowed)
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
