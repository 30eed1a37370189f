//! What a schema says about a value beyond its shape.

use std::ops::Range;
use std::sync::OnceLock;

use super::TypeId;
use crate::document::{Node, NodeId, ValueKind};
use crate::format::pattern::{self, Pattern};

#[derive(Debug, Default)]
pub(crate) struct Keywords {
    pub(super) origin: Option<NodeId>,
    /// The kinds that `type` names, where it is a list or `null`.
    pub kinds: Vec<ValueKind>,
    pub is_nullable: bool,
    /// The schema `false`.
    pub refuses_all: bool,
    /// Indices into the model's constants.
    pub(super) default: Option<u32>,
    pub(super) allowed: Range<u32>,
    /// For a long `enum`: the hash and the place of each value, in order. The walker fills it in on first use.
    pub allowed_by_hash: OnceLock<Box<[(u64, usize)]>>,

    pub format: Option<Box<str>>,
    pub pattern: Option<LazyPattern>,
    pub min_length: Option<i64>,
    pub max_length: Option<i64>,

    pub minimum: Option<Bound>,
    pub maximum: Option<Bound>,
    pub multiple_of: Option<f64>,

    pub(super) items: Option<TypeId>,
    pub min_items: Option<i64>,
    pub max_items: Option<i64>,
    pub list_type: ListType,
    pub list_keys: Vec<Box<str>>,

    pub required: Vec<Box<str>>,
    pub min_properties: Option<i64>,
    pub max_properties: Option<i64>,
    pub pattern_properties: Vec<(LazyPattern, TypeId)>,
    pub preserves_unknown_fields: bool,
    pub is_embedded_resource: bool,
    /// `x-kubernetes-map-type: atomic`.
    pub is_atomic_map: bool,
    pub is_resource: bool,

    pub validations: Vec<ValidationRule>,
    pub logic: Option<Box<Logic>>,
    pub unapplied: Vec<Unapplied>,
}

/// Each kind once, in the order of its first mention.
pub(crate) fn distinct_kinds(kinds: impl Iterator<Item = ValueKind>) -> Vec<ValueKind> {
    let mut distinct = Vec::new();
    for kind in kinds {
        if !distinct.contains(&kind) {
            distinct.push(kind);
        }
    }
    distinct
}

/// Something that a schema says and the model cannot.
#[derive(Debug)]
pub(crate) enum Unapplied {
    /// A `$ref` to another document.
    Reference(Box<str>),
    /// A keyword, and the kind of collection that it concerns if it does not concern every value.
    Keyword(&'static str, Option<ValueKind>),
    /// A keyword of AWS's or of cfn-lint's. It may refuse any value, so it keeps an `if` from being true.
    Extension,
}

/// The keywords that apply further schemas. Few types have any.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Logic {
    pub all_of: Vec<TypeId>,
    pub any_of: Vec<TypeId>,
    pub one_of: Vec<TypeId>,
    pub not: Option<TypeId>,
    pub condition: Option<TypeId>,
    pub then: Option<TypeId>,
    pub otherwise: Option<TypeId>,
    /// Where the first field is set, the others must be.
    pub dependent_fields: Vec<(Box<str>, Vec<Box<str>>)>,
    pub dependent_schemas: Vec<(Box<str>, TypeId)>,
    pub property_names: Option<TypeId>,
    /// The types of a list's first items.
    pub prefix_items: Vec<TypeId>,
    /// The type of some items, and the least and greatest number of them.
    pub contains: Option<(TypeId, usize, Option<usize>)>,
}

impl Logic {
    /// The schemas that can name further fields of the same object.
    pub fn branches(&self) -> impl Iterator<Item = TypeId> {
        let lists = self.all_of.iter().chain(&self.any_of).chain(&self.one_of).copied();
        lists.chain(self.then).chain(self.otherwise).chain(self.dependent_schemas.iter().map(|(_, id)| *id))
    }
}

/// Which items of a list must differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ListType {
    #[default]
    Atomic,
    /// All of them: `x-kubernetes-list-type: set`, or `uniqueItems`.
    Set,
    /// Their list keys.
    Map,
}

/// A limit on a number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bound {
    pub limit: f64,
    pub is_exclusive: bool,
}

impl Bound {
    /// Reads both draft 4's flag and the later drafts' number. Of two limits, the `stricter` counts.
    pub(super) fn read(
        schema: Node<'_>,
        [plain, exclusive]: [&str; 2],
        stricter: fn(&f64, &f64) -> bool,
    ) -> Option<Self> {
        let (plain, exclusive) = (schema.get(plain).and_then(Node::as_f64), schema.get(exclusive));
        match exclusive.and_then(Node::as_f64) {
            Some(limit) if plain.is_none_or(|plain| stricter(&limit, &plain)) => {
                Some(Self { limit, is_exclusive: true })
            }
            _ => Some(Self { limit: plain?, is_exclusive: exclusive.and_then(Node::as_bool) == Some(true) }),
        }
    }
}

/// A pattern that is compiled when a value first meets it.
pub(crate) struct LazyPattern {
    source: Box<str>,
    is_java: bool,
    compiled: OnceLock<Option<Box<Pattern>>>,
}

impl LazyPattern {
    pub(super) fn new(source: &str, dialect: super::Dialect) -> Self {
        Self { source: source.into(), is_java: dialect == super::Dialect::CloudFormation, compiled: OnceLock::new() }
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// `None` if the pattern cannot be compiled, as when it needs look-around, or if `steps` run out.
    pub fn search(&self, text: &str, steps: &mut usize) -> Option<bool> {
        if self.is_java {
            return pattern::java::search(&self.source, text, steps);
        }
        self.compiled.get_or_init(|| pattern::compile(&self.source).ok().map(Box::new)).as_ref()?.search(text, steps)
    }

    /// Why `search` has no answer, although steps are left.
    pub fn obstacle(&self) -> String {
        let flaw = pattern::compile(&self.source).err().filter(|_| !self.is_java);
        flaw.map_or_else(|| pattern::java::OBSTACLE.to_owned(), |flaw| flaw.reason.to_string())
    }
}

impl std::fmt::Debug for LazyPattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.source.fmt(f)
    }
}

/// One entry of `x-kubernetes-validations`, as written. An empty string counts as absent.
#[derive(Debug)]
pub(crate) struct ValidationRule {
    pub rule: Box<str>,
    pub message: Option<Box<str>>,
    pub message_expression: Option<Box<str>>,
    pub field_path: Option<Box<str>>,
    pub reason: Option<Box<str>>,
    pub optional_old_self: bool,
}

impl ValidationRule {
    pub(super) fn read(entry: Node<'_>) -> Self {
        let text = |key| entry.str_at(key).filter(|text| !text.is_empty()).map(Box::from);
        Self {
            rule: text("rule").unwrap_or_default(),
            message: text("message"),
            message_expression: text("messageExpression"),
            field_path: text("fieldPath"),
            reason: text("reason"),
            optional_old_self: entry.get("optionalOldSelf").and_then(Node::as_bool) == Some(true),
        }
    }
}
