//! What a schema wants at one place, as far as converting a value needs to know before the walk.

use crate::document::Node;

/// Bounds the search through references, which may form a cycle.
const MOST_SCHEMAS: usize = 200;

/// Every schema that may apply to a value, through references and alternatives. With none, anything fits.
#[derive(Default)]
pub(in crate::cloudformation) struct Shape<'s> {
    schemas: Vec<Node<'s>>,
}

impl<'s> Shape<'s> {
    pub(super) fn of(schema: Node<'s>) -> Self {
        Self::gather(vec![schema])
    }

    fn gather(mut schemas: Vec<Node<'s>>) -> Self {
        let mut next = 0;
        while let Some(&schema) = schemas.get(next).filter(|_| next < MOST_SCHEMAS) {
            for (keyword, value) in schema.entries() {
                match keyword {
                    "$ref" => schemas.extend(value.text().split('/').skip(1).try_fold(schema.tree().root(), Node::get)),
                    "allOf" | "anyOf" | "oneOf" => schemas.extend(value.items()),
                    _ => {}
                }
            }
            next += 1;
        }
        Self { schemas }
    }

    fn values(&self, keyword: &str) -> impl Iterator<Item = Node<'s>> {
        self.schemas.iter().filter_map(move |schema| schema.get(keyword))
    }

    pub fn field(&self, name: &str) -> Self {
        let mut schemas: Vec<_> = self.values("properties").filter_map(|fields| fields.get(name)).collect();
        if schemas.is_empty() {
            schemas.extend(self.values("patternProperties").flat_map(Node::entries).map(|(_, schema)| schema));
            schemas.extend(self.values("additionalProperties").filter(|schema| schema.is_collection()));
        }
        Self::gather(schemas)
    }

    pub fn item(&self) -> Self {
        Self::gather(self.values("items").collect())
    }

    fn types(&self) -> impl Iterator<Item = &'s str> {
        self.values("type").flat_map(|named| named.items().chain([named])).filter_map(Node::as_str)
    }

    /// Whether the schema names this JSON type.
    pub fn names(&self, json_type: &str) -> bool {
        self.types().any(|named| named == json_type)
    }

    /// Whether the schema names types, and none of these.
    pub fn refuses(&self, json_types: &[&str]) -> bool {
        self.types().next().is_some() && !self.types().any(|named| json_types.contains(&named))
    }

    /// Whether this is a free-form object, which CloudFormation also takes as a string of JSON.
    pub fn is_json(&self) -> bool {
        self.names("object") && self.values("properties").chain(self.values("patternProperties")).next().is_none()
    }

    /// A keyword that holds whichever alternative applies.
    pub fn certain(&self, keyword: &str) -> Option<Node<'s>> {
        let mut has_alternatives = false;
        let mut unconditional = self.schemas.iter().take_while(|schema| {
            let branches = schema.get("anyOf").or(schema.get("oneOf")).is_some();
            !std::mem::replace(&mut has_alternatives, branches)
        });
        unconditional.find_map(|schema| schema.get(keyword))
    }
}
