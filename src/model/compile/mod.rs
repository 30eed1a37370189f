//! The one compiler from a schema's tree to a model, for every dialect.
//!
//! It is lenient: a keyword with a value of the wrong type is left out. Whether a schema is well formed is for
//! the checks of its own kind to say.

mod logic;
mod read;

use foldhash::HashMap;

use super::references::References;
use super::table::{FieldRow, Stretch, TypeRow};
use super::{Codec, Dialect, Keywords, Model, Others, Shape, SpecError, TypeId};
use crate::document::{Builder, Node, NodeId, Position, Span, ValueKind};

/// Where a schema stands, which decides whether a CRD prunes the fields that it does not name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Root,
    Structure,
    /// The items of a list that preserves unknown fields.
    Preserved,
    /// Under `allOf` and its kin, or in a resource's `metadata`: constraints only.
    Constraint,
}

/// Compiles any number of schemas of one document into one model.
pub(crate) struct Compiler<'t> {
    dialect: Dialect,
    references: References<'t>,
    types: Vec<TypeRow>,
    fields: Vec<FieldRow>,
    names: String,
    keywords: Vec<Keywords>,
    constants: Vec<Node<'t>>,
    ids: HashMap<NodeId, TypeId>,
    /// A queue instead of recursion, because references may form cycles and long chains.
    pending: Vec<(Node<'t>, TypeId, Place)>,
}

impl<'t> Compiler<'t> {
    /// `document` is what `$ref`s are resolved against.
    pub fn new(document: Node<'t>, dialect: Dialect) -> Self {
        Self {
            dialect,
            references: References::new(document, dialect),
            types: Vec::new(),
            fields: Vec::new(),
            names: String::new(),
            keywords: Vec::new(),
            constants: Vec::new(),
            ids: HashMap::default(),
            pending: Vec::new(),
        }
    }

    pub fn add(&mut self, schema: Node<'t>) -> Result<TypeId, SpecError> {
        if !matches!(schema.kind(), ValueKind::Object | ValueKind::Boolean) {
            return Err(SpecError::at(schema, "a schema must be a mapping"));
        }
        self.type_of(schema, Place::Root)
    }

    pub fn finish(mut self) -> Result<Model, SpecError> {
        while let Some((schema, id, place)) = self.pending.pop() {
            (self.types[id.index()], self.keywords[id.index()]) = self.read(schema, place)?;
        }
        self.settle_branches()?;
        let mut constants = Builder::new("", Position::START);
        constants.open(ValueKind::Array, Span::default());
        for &constant in &self.constants {
            constants.copy(constant, Some(Span::default()));
        }
        constants.close();
        let constants = constants.finish();
        let ids = constants.root().items().map(Node::id).collect();
        Ok(Model {
            dialect: self.dialect,
            is_bundled: false,
            types: self.types.into(),
            fields: self.fields.into(),
            names: self.names.into(),
            release: 1,
            keywords: self.keywords,
            constants: Some((constants, ids)),
        })
    }

    /// The id that `schema` has, or will have once it is read.
    fn type_of(&mut self, schema: Node<'t>, place: Place) -> Result<TypeId, SpecError> {
        let schema = self.references.follow(schema)?;
        if let Some(&id) = self.ids.get(&schema.id()) {
            return Ok(id);
        }
        let id = self.reserve();
        self.ids.insert(schema.id(), id);
        self.pending.push((schema, id, place));
        Ok(id)
    }

    /// A new type, which accepts anything until it is overwritten.
    fn reserve(&mut self) -> TypeId {
        self.types.push(TypeRow {
            name: Stretch::default(),
            fields: Stretch::default(),
            element: None,
            shape: Shape::Any,
            codec: Codec::Plain,
            others: Others::Allowed,
        });
        self.keywords.push(Keywords::default());
        TypeId(self.types.len() as u32 - 1)
    }

    fn store_name(&mut self, name: &str) -> Stretch {
        let start = self.names.len() as u32;
        self.names.push_str(name);
        Stretch { start, len: name.len() as u32 }
    }

    fn store_constants(&mut self, values: impl Iterator<Item = Node<'t>>) -> std::ops::Range<u32> {
        let start = self.constants.len() as u32;
        self.constants.extend(values);
        start..self.constants.len() as u32
    }
}

fn flag(schema: Node<'_>, keyword: &str) -> bool {
    schema.get(keyword).and_then(Node::as_bool) == Some(true)
}

fn integer(schema: Node<'_>, keyword: &str) -> Option<i64> {
    schema.get(keyword)?.as_i64()
}

fn strings(list: Option<Node<'_>>) -> Vec<Box<str>> {
    list.into_iter().flat_map(Node::items).filter_map(Node::as_str).map(Box::from).collect()
}

fn is_schema(node: &Node<'_>) -> bool {
    matches!(node.kind(), ValueKind::Object | ValueKind::Boolean)
}
