//! The storage of one parsed document.

use std::ops::Range;
use std::sync::Arc;

use super::{Node, Position, SourceText, ValueKind};

/// A range of bytes in one of a tree's sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
    /// The number of the source, which names the file. A parsed document has only source 0.
    pub source: u32,
}

impl Span {
    /// In source 0. Offsets fit, because the size of a document is limited.
    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32, source: 0 }
    }
}

/// How a scalar was written, which decides its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Plain,
    Quoted,
    Block,
}

/// A node's number within its tree, in document order.
pub(crate) type NodeId = u32;

/// One node. Children follow their parent, and a mapping's value follows its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slot {
    /// The bytes of its span.
    pub start: u32,
    pub end: u32,
    /// Where a scalar's text starts in the source, or in `Tree::rewritten`.
    /// A mapping has here each `key_bit` that none of its keys has. It has 0 if it is wide, and until that is known.
    pub text: u32,
    /// The bytes of a scalar's text, the items of a sequence or the entries of a mapping.
    pub len: u32,
    /// The first slot after this node and all its descendants.
    pub next: NodeId,
    pub parent: NodeId,
    /// The place among the parent's children, keys counted.
    pub ordinal: u32,
    pub kind: ValueKind,
    pub style: Style,
    /// A key that a later key of the same mapping repeats.
    pub shadowed: bool,
    pub is_rewritten: bool,
}

impl Slot {
    pub fn text_span(&self) -> Span {
        Span { start: self.text, end: self.text + self.len, source: 0 }
    }
}

/// Something amiss with the text of a document that could still be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Oddity {
    /// Bytes that are not UTF-8, and that reach the server as U+FFFD.
    InvalidEncoding,
    /// Text between the end of a document and the next `---`.
    UnreadText,
    /// A value that is no longer YAML once its placeholders are filled in.
    BrokenByValue,
    /// The first value whose placeholders pass a limit.
    PastFillingLimit,
}

/// One document, with aliases expanded and merge keys applied, so that each node has one path.
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    /// The text that was parsed, or in which the root was written.
    pub(super) source: SourceText,
    /// Sources 1 and up.
    pub(super) other_sources: Vec<Arc<SourceText>>,
    /// The number of each node's source. It ends after the last that is not 0.
    pub(super) source_numbers: Vec<u32>,
    /// Put together by a renderer, so that `source` does not tell what it holds.
    pub(super) is_composed: bool,
    /// The text of scalars that are no slice of the source.
    pub(super) rewritten: String,
    pub(super) slots: Vec<Slot>,
    pub(super) tags: Vec<(NodeId, Box<str>)>,
    pub(super) duplicates: Vec<(NodeId, NodeId)>,
    pub(super) oddities: Vec<(Oddity, Span)>,
    /// The keys of wide mappings, sorted by `Tree::key_order`.
    pub(super) sorted_keys: Vec<NodeId>,
    /// The same document if no `<<` overrides a key before it, where one stands so.
    pub(super) with_own_keys_first: Option<Box<Tree>>,
}

impl Tree {
    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { tree: self, id }
    }

    /// The document as written, comments included.
    pub fn source(&self) -> &str {
        &self.source.text
    }

    /// Where the source starts in its file.
    pub fn origin(&self) -> Position {
        self.source.start
    }

    /// Whether a renderer put this together, so that [`source`](Self::source) is not the text of all of it.
    pub fn is_composed(&self) -> bool {
        self.is_composed
    }

    /// The text that `span` counts in.
    #[inline]
    pub fn source_of(&self, span: Span) -> &SourceText {
        span.source
            .checked_sub(1)
            .and_then(|other| self.other_sources.get(other as usize))
            .map_or(&self.source, |it| it)
    }

    /// The same tree, as if its files had other names.
    pub fn renamed(mut self, rename: impl Fn(&super::FileName) -> super::FileName) -> Self {
        let others = self.other_sources.iter_mut().map(Arc::make_mut);
        others.chain([&mut self.source]).for_each(|source| source.file = rename(&source.file));
        self
    }

    /// Every text that a node was written in.
    pub fn sources(&self) -> impl Iterator<Item = &SourceText> {
        [&self.source].into_iter().chain(self.other_sources.iter().map(Arc::as_ref))
    }

    /// Each repeated key, after the earlier key that it repeats.
    pub fn duplicate_keys(&self) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
        self.duplicate_keys_among(0..NodeId::MAX)
    }

    /// Those whose later key is one of `nodes`.
    pub fn duplicate_keys_among(&self, nodes: Range<NodeId>) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
        let before = |id| self.duplicates.partition_point(|&(_, second)| second < id);
        let among = self.duplicates.get(before(nodes.start)..before(nodes.end)).unwrap_or_default();
        among.iter().map(|&(first, second)| (self.node(first), self.node(second)))
    }

    /// What is amiss with the text, and where.
    pub fn oddities(&self) -> impl Iterator<Item = (Oddity, Span)> {
        self.oddities.iter().copied()
    }

    /// The place in the file of a byte of the source.
    pub fn position(&self, offset: u32) -> Position {
        self.source.position(offset)
    }

    /// The text of a scalar, without the cost of checking that it starts and ends at a character.
    #[inline(always)]
    pub(super) fn bytes(&self, slot: &Slot) -> &[u8] {
        &self.store(slot).as_bytes()[slot.text as usize..][..slot.len as usize]
    }

    /// A key's mapping and text. Lengths come first, since they are quicker to compare.
    pub(super) fn key_order(&self, key: NodeId) -> (NodeId, usize, &[u8]) {
        let slot = &self.slots[key as usize];
        (slot.parent, slot.len as usize, self.bytes(slot))
    }

    /// The string that holds the text of `slot`.
    #[inline]
    pub(super) fn store(&self, slot: &Slot) -> &str {
        if slot.is_rewritten { &self.rewritten } else { &self.source.text }
    }
}

/// One of 32 bits, by which most keys of a mapping differ.
#[inline(always)]
pub(super) fn key_bit(key: &[u8]) -> u32 {
    let byte = |byte: Option<&u8>| usize::from(*byte.unwrap_or(&0));
    1 << ((byte(key.first()) * 7 + byte(key.last()) * 3 + key.len() * 5) % 32)
}
