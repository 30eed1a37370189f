//! Reading a tree.

use std::fmt;
use std::ops::Range;

use super::tree::{Slot, key_bit};
use super::{FieldPath, FileName, NodeId, Position, Span, Style, Tree, keys, scalar};
use crate::format::words;

/// The type of a value, as kubectl would send it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ValueKind {
    /// `null`, `~` or nothing.
    Null,
    /// `true` or `false`, in any of YAML 1.1's spellings.
    Boolean,
    /// A whole number that fits 64 bits, `5.0` and `1e3` included.
    Integer,
    /// Any other number.
    Number,
    /// Text.
    String,
    /// A list.
    Array,
    /// A mapping.
    Object,
    /// A value that is filled in later, such as a placeholder. Checks skip it.
    Unknown,
}

impl fmt::Display for ValueKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Null => "null",
            Self::Boolean => "boolean",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::String => "string",
            Self::Array => "array",
            Self::Object => "object",
            Self::Unknown => "unknown",
        })
    }
}

/// A value in a parsed document. It knows its path and its place in the file.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(super) tree: &'a Tree,
    pub(super) id: NodeId,
}

impl<'a> Node<'a> {
    /// The type of this value.
    #[inline]
    pub fn kind(self) -> ValueKind {
        self.slot().kind
    }

    /// The value under `key`, if this is a mapping that has it. Of repeated keys, the last one counts.
    #[inline(always)]
    pub fn get(self, key: &str) -> Option<Node<'a>> {
        // Most fields that checks ask for are absent, and for a literal key this test is a single instruction.
        if self.slot().text & key_bit(key.as_bytes()) != 0 { None } else { self.search(key) }
    }

    fn search(self, key: &str) -> Option<Node<'a>> {
        let slots = self.tree.slots.as_slice();
        let mapping = self.slot();
        let end = if mapping.kind == ValueKind::Object { mapping.next as usize } else { return None };
        if mapping.text == 0 && !self.tree.sorted_keys.is_empty() {
            return keys::search_wide(self, key);
        }
        let mut at = self.id as usize + 1;
        while at < end {
            let name = &slots[at];
            if name.len as usize == key.len() && words::same(self.tree.bytes(name), key.as_bytes()) && !name.shadowed {
                return Some(self.tree.node(at as NodeId + 1));
            }
            at = slots[at + 1].next as usize;
        }
        None
    }

    /// The items of a list. Any other value has none.
    #[inline]
    pub fn items(self) -> impl Iterator<Item = Node<'a>> + Clone + use<'a> {
        self.children(ValueKind::Array, 0)
    }

    /// The keys and values of a mapping. Any other value has none.
    #[inline]
    pub fn entries(self) -> impl Iterator<Item = (&'a str, Node<'a>)> + Clone + use<'a> {
        self.pairs().map(|(key, value)| (key.text(), value))
    }

    /// The text of a string.
    #[inline]
    pub fn as_str(self) -> Option<&'a str> {
        (self.kind() == ValueKind::String).then(|| self.text())
    }

    /// The value of an integer.
    pub fn as_i64(self) -> Option<i64> {
        (self.kind() == ValueKind::Integer).then(|| scalar::integer(self.text()))?
    }

    /// The value of an integer or any other number.
    pub fn as_f64(self) -> Option<f64> {
        match self.kind() {
            ValueKind::Integer => self.as_i64().map(|whole| whole as f64),
            ValueKind::Number => scalar::float(self.text()),
            _ => None,
        }
    }

    /// The value of a boolean.
    pub fn as_bool(self) -> Option<bool> {
        (self.kind() == ValueKind::Boolean).then(|| scalar::boolean(self.text()))?
    }

    /// The path from the document's root.
    pub fn path(self) -> FieldPath {
        FieldPath::of(self)
    }

    /// Where this value starts in its file.
    pub fn position(self) -> Position {
        let span = self.span();
        self.tree.source_of(span).position(span.start)
    }
}

impl<'a> Node<'a> {
    #[inline]
    pub(super) fn slot(self) -> &'a Slot {
        &self.tree.slots[self.id as usize]
    }

    pub(crate) fn id(self) -> NodeId {
        self.id
    }

    pub(crate) fn tree(self) -> &'a Tree {
        self.tree
    }

    pub(crate) fn span(self) -> Span {
        let (slot, source) = (self.slot(), self.tree.source_numbers.get(self.id as usize));
        Span { start: slot.start, end: slot.end, source: source.copied().unwrap_or(0) }
    }

    /// The file in which this node was written.
    pub(crate) fn file(self) -> &'a FileName {
        self.tree.source_of(self.span()).file()
    }

    pub(crate) fn style(self) -> Style {
        self.slot().style
    }

    #[inline]
    pub(crate) fn is_collection(self) -> bool {
        matches!(self.kind(), ValueKind::Array | ValueKind::Object)
    }

    /// The number of items or entries.
    #[inline]
    pub(crate) fn len(self) -> usize {
        if self.is_collection() { self.slot().len as usize } else { 0 }
    }

    /// A scalar's text, whatever its type, without quotes or escapes. A key has the text that kubectl sends.
    #[inline]
    pub(crate) fn text(self) -> &'a str {
        let slot = self.slot();
        if self.is_collection() {
            ""
        } else {
            &self.tree.store(slot)[slot.text as usize..(slot.text + slot.len) as usize]
        }
    }

    /// The source of this node, as written.
    pub(crate) fn source(self) -> &'a str {
        let span = self.span();
        self.tree.source_of(span).text().get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    /// A local tag such as `!Ref`.
    pub(crate) fn tag(self) -> Option<&'a str> {
        let tags = &self.tree.tags;
        tags.binary_search_by_key(&self.id, |(id, _)| *id).ok().map(|at| &*tags[at].1)
    }

    /// Like `entries`, with each key as a node.
    #[inline]
    pub(crate) fn pairs(self) -> impl Iterator<Item = (Node<'a>, Node<'a>)> + Clone + use<'a> {
        self.written_pairs().filter(|(key, _)| !key.slot().shadowed)
    }

    /// Like `pairs`, with the entries that a repeated key overrides.
    #[inline]
    pub(crate) fn written_pairs(self) -> impl Iterator<Item = (Node<'a>, Node<'a>)> + Clone + use<'a> {
        self.children(ValueKind::Object, 1).map(|key| (key, key.tree.node(key.id + 1)))
    }

    /// This value as kubectl would send it. An unknown value is its text.
    pub(crate) fn to_json(self) -> serde_json::Value {
        match self.kind() {
            ValueKind::Null => serde_json::Value::Null,
            ValueKind::Boolean => self.as_bool().into(),
            ValueKind::Integer => self.as_i64().into(),
            ValueKind::Number => self.as_f64().into(),
            ValueKind::String | ValueKind::Unknown => self.text().into(),
            ValueKind::Array => self.items().map(Node::to_json).collect(),
            ValueKind::Object => self.entries().map(|(key, value)| (key, value.to_json())).collect(),
        }
    }

    /// The same for values that the server cannot tell apart, whatever their spelling and the order of their keys.
    pub(crate) fn digest(self) -> u64 {
        use std::hash::BuildHasher;
        let state = foldhash::quality::FixedState::default();
        let content = match self.kind() {
            ValueKind::Null => 0,
            ValueKind::Boolean => state.hash_one(self.as_bool()),
            ValueKind::Integer | ValueKind::Number => state.hash_one((self.as_i64(), self.as_f64().map(f64::to_bits))),
            ValueKind::String | ValueKind::Unknown => state.hash_one(self.text()),
            ValueKind::Array => self.items().fold(0, |before, item| state.hash_one((before, item.digest()))),
            ValueKind::Object => {
                self.entries().map(|(key, value)| state.hash_one((key, value.digest()))).fold(0, u64::wrapping_add)
            }
        };
        state.hash_one((self.kind(), content))
    }

    /// The string under `key`.
    #[inline]
    pub(crate) fn str_at(self, key: &str) -> Option<&'a str> {
        self.get(key)?.as_str()
    }

    /// The value at the end of a chain of keys.
    pub(crate) fn find(self, keys: &[&str]) -> Option<Node<'a>> {
        keys.iter().try_fold(self, |node, key| node.get(key))
    }

    pub(crate) fn parent(self) -> Option<Node<'a>> {
        (self.id != 0).then(|| self.tree.node(self.slot().parent))
    }

    /// This node, then each ancestor up to the root.
    pub(crate) fn lineage(self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        std::iter::successors(Some(self), |node| node.parent())
    }

    /// This node and all below it, keys included, in document order.
    pub(crate) fn descendants(self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.ids().map(move |id| self.tree.node(id))
    }

    /// Those of `descendants`.
    pub(crate) fn ids(self) -> Range<NodeId> {
        self.id..self.slot().next
    }

    /// The key of the entry that this node is the key or the value of.
    pub(crate) fn key(self) -> Option<Node<'a>> {
        (self.parent()?.kind() == ValueKind::Object).then(|| self.tree.node(self.id - self.slot().ordinal % 2))
    }

    /// The place of this item in its list.
    pub(crate) fn index(self) -> Option<usize> {
        (self.parent()?.kind() == ValueKind::Array).then(|| self.slot().ordinal as usize)
    }

    pub(crate) fn is_key(self) -> bool {
        self.key().is_some_and(|key| key.id == self.id)
    }

    /// This value as a message names it: quoted and shortened, or described if it is secret or no scalar.
    pub(crate) fn shown(self) -> String {
        match self.kind() {
            ValueKind::Array => "the list".to_owned(),
            ValueKind::Object => "the mapping".to_owned(),
            _ if self.is_secret() => "the value".to_owned(),
            ValueKind::Null if !self.is_key() => "null".to_owned(),
            _ => crate::wording::quote(self.text()),
        }
    }

    /// Every child, or with `skip` 1 every second one.
    #[inline]
    fn children(self, kind: ValueKind, skip: u32) -> impl Iterator<Item = Node<'a>> + Clone + use<'a> {
        let end = if self.kind() == kind { self.slot().next } else { 0 };
        let mut at = self.id + 1;
        std::iter::from_fn(move || {
            let child = (at < end).then(|| self.tree.node(at))?;
            at = self.tree.slots[(at + skip) as usize].next;
            Some(child)
        })
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Node").field("path", &self.path().to_string()).field("kind", &self.kind()).finish()
    }
}
