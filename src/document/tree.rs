//! The storage of one parsed document.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::{Node, ValueKind};

/// The most bytes that finding a position has to count through.
const MILESTONE_BYTES: usize = 256;
const SMALL_BYTES: usize = 16 << 10;

/// A place in a file. Both numbers start at 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub(crate) line: u32,
    pub(crate) column: u32,
}

impl Position {
    pub(crate) const START: Self = Self { line: 1, column: 1 };

    /// The line, from 1.
    pub fn line(self) -> usize {
        self.line as usize
    }

    /// The character within the line, from 1.
    pub fn column(self) -> usize {
        self.column as usize
    }

    /// Where `text` ends if it starts here.
    pub(crate) fn after(self, text: &[u8]) -> Self {
        let add = |base: u32, more: usize| base.saturating_add(u32::try_from(more).unwrap_or(u32::MAX));
        let characters = |line: &[u8]| line.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
        match memchr::memrchr(b'\n', text) {
            None => Self { line: self.line, column: add(self.column, characters(text)) },
            Some(last) => Self {
                line: add(self.line, memchr::memchr_iter(b'\n', text).count()),
                column: add(1, characters(&text[last + 1..])),
            },
        }
    }
}

/// A range of bytes in a document's source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Offsets fit, because the size of a document is limited.
    #[inline]
    pub(super) fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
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
    pub span: Span,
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
    /// Shared with derived trees, like the milestones.
    pub(super) source: Arc<str>,
    /// The text of scalars that are no slice of the source.
    pub(super) rewritten: String,
    pub(super) origin: Position,
    pub(super) slots: Vec<Slot>,
    pub(super) tags: Vec<(NodeId, Box<str>)>,
    pub(super) duplicates: Vec<(NodeId, NodeId)>,
    pub(super) oddities: Vec<(Oddity, u32)>,
    /// The keys of wide mappings, sorted by `Tree::key_order`.
    pub(super) sorted_keys: Vec<NodeId>,
    /// The position of every `MILESTONE_BYTES`th byte.
    pub(super) milestones: Arc<OnceLock<Vec<Position>>>,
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
        &self.source
    }

    /// Where the source starts in its file.
    pub fn origin(&self) -> Position {
        self.origin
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
    pub fn oddities(&self) -> impl Iterator<Item = (Oddity, Position)> {
        self.oddities.iter().map(|&(oddity, offset)| (oddity, self.position(offset)))
    }

    /// The place in the file of a byte of the source.
    pub fn position(&self, offset: u32) -> Position {
        let source = self.source.as_bytes();
        let offset = source.len().min(offset as usize);
        // A small document is asked for a place or two, which is not worth an index.
        if source.len() <= SMALL_BYTES || offset < MILESTONE_BYTES {
            return self.origin.after(&source[..offset]);
        }
        let nearest = offset / MILESTONE_BYTES;
        self.milestones()[nearest].after(&source[nearest * MILESTONE_BYTES..offset])
    }

    /// The source between two places in the file.
    pub fn source_between(&self, start: Position, end: Position) -> &str {
        self.source.get(self.offset(start)..self.offset(end)).unwrap_or_default()
    }

    fn offset(&self, position: Position) -> usize {
        let nearest = self.milestones().partition_point(|&milestone| milestone < position).saturating_sub(1);
        let (mut offset, mut reached) = (nearest * MILESTONE_BYTES, self.milestones()[nearest]);
        while let Some(byte) = self.source.as_bytes().get(offset..=offset)
            && (reached < position || !self.source.is_char_boundary(offset))
        {
            (offset, reached) = (offset + 1, reached.after(byte));
        }
        offset
    }

    fn milestones(&self) -> &[Position] {
        self.milestones.get_or_init(|| {
            let after_each = self.source.as_bytes().chunks(MILESTONE_BYTES).scan(self.origin, |position, chunk| {
                *position = position.after(chunk);
                Some(*position)
            });
            std::iter::once(self.origin).chain(after_each).collect()
        })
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
        if slot.is_rewritten { &self.rewritten } else { &self.source }
    }
}

/// One of 32 bits, by which most keys of a mapping differ.
#[inline(always)]
pub(super) fn key_bit(key: &[u8]) -> u32 {
    let byte = |byte: Option<&u8>| usize::from(*byte.unwrap_or(&0));
    1 << ((byte(key.first()) * 7 + byte(key.last()) * 3 + key.len() * 5) % 32)
}
