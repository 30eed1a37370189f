//! One compiled form for every schema language, and the bundled Kubernetes models.

pub(crate) mod bundled;
mod compile;
mod keywords;
mod references;
mod table;
mod view;

use std::borrow::Cow;

pub(crate) use compile::Compiler;
pub(crate) use keywords::{Bound, Keywords, LazyPattern, ListType, Logic, Unapplied, ValidationRule, distinct_kinds};
pub(crate) use table::{Codec, Others, Shape, TypeId};
use table::{FieldRow, Stretch, TypeRow};
pub(crate) use view::Type;

use crate::document::{Node, NodeId, Tree};

/// Whose rules a schema follows, where the same keyword means different things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// The server's decoder for built-in kinds: null fits everywhere, and nothing is required.
    Builtin,
    /// A CustomResourceDefinition's structural schema.
    Crd,
    /// JSON Schema, from draft 4 to 2020-12.
    JsonSchema,
    /// A resource provider schema: JSON Schema, with scalars converted to the type that is asked for.
    CloudFormation,
    /// Swagger 2.0 and OpenAPI v3: a null field is skipped, and a model's properties are all that it has.
    OpenApi,
    /// As `OpenApi`, and a number passes for a string.
    Swagger12,
}

/// A spec or schema that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SpecError(pub(crate) String);

impl SpecError {
    pub(crate) fn at(node: Node<'_>, problem: impl std::fmt::Display) -> Self {
        Self(format!("line {}: {problem}", node.position().line()))
    }
}

/// A set of types that refer to each other.
#[derive(Debug)]
pub(crate) struct Model {
    dialect: Dialect,
    /// Whether it comes with the library.
    is_bundled: bool,
    types: Cow<'static, [TypeRow]>,
    fields: Cow<'static, [FieldRow]>,
    names: Cow<'static, str>,
    /// The bundled releases share their rows; this bit picks the fields of one.
    release: u32,
    /// One for each type, or none at all in a bundled model.
    keywords: Vec<Keywords>,
    /// Defaults and enum values, and where each stands in that tree.
    constants: Option<(Tree, Vec<NodeId>)>,
}

impl Model {
    /// Compiles `schema`, against which its `$ref`s are resolved. The model keeps nothing of the tree.
    pub fn compile(schema: Node<'_>, dialect: Dialect) -> Result<(Self, TypeId), SpecError> {
        let mut compiler = Compiler::new(schema, dialect);
        let root = compiler.add(schema)?;
        Ok((compiler.finish()?, root))
    }

    #[cfg(feature = "cloudformation")]
    pub fn into_bundled(self) -> Self {
        Self { is_bundled: true, ..self }
    }

    pub fn is_bundled(&self) -> bool {
        self.is_bundled
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    #[inline]
    pub fn get(&self, id: TypeId) -> Type<'_> {
        Type::new(self, id)
    }

    /// Every type, in the order of `TypeId::index`.
    pub fn types(&self) -> impl ExactSizeIterator<Item = Type<'_>> + DoubleEndedIterator {
        (0..self.types.len() as u32).map(|index| self.get(TypeId(index)))
    }

    #[inline]
    fn name(&self, stretch: Stretch) -> &str {
        &self.names[stretch.start as usize..][..stretch.len as usize]
    }

    #[inline]
    fn name_bytes(&self, stretch: Stretch) -> &[u8] {
        &self.names.as_bytes()[stretch.start as usize..][..stretch.len as usize]
    }

    fn constant(&self, index: u32) -> Option<Node<'_>> {
        let (tree, ids) = self.constants.as_ref()?;
        Some(tree.node(*ids.get(index as usize)?))
    }
}

impl TypeId {
    /// For tables that hold something for each type of a model.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}
