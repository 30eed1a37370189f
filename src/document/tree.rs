//! The storage of one parsed document.

use std::sync::OnceLock;

use super::{Node, ValueKind};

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
}

/// A range of bytes in a document's source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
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
    /// Where a scalar's text starts in `Tree::text`.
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
}

/// One document, with aliases expanded and merge keys applied, so that each node has one path.
#[derive(Debug)]
pub(crate) struct Tree {
    /// The source, followed by the text of scalars that are no slice of it.
    pub(super) text: String,
    pub(super) source_len: usize,
    pub(super) origin: Position,
    pub(super) slots: Vec<Slot>,
    pub(super) tags: Vec<(NodeId, Box<str>)>,
    pub(super) duplicates: Vec<(NodeId, NodeId)>,
    pub(super) line_starts: OnceLock<Vec<u32>>,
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
        &self.text[..self.source_len]
    }

    /// Where the source starts in its file.
    pub fn origin(&self) -> Position {
        self.origin
    }

    /// Each repeated key, after the earlier key that it repeats.
    pub fn duplicate_keys(&self) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
        self.duplicates.iter().map(|&(first, second)| (self.node(first), self.node(second)))
    }

    /// The place in the file of a byte of the source.
    pub fn position(&self, offset: u32) -> Position {
        let source = self.source().as_bytes();
        let starts =
            self.line_starts.get_or_init(|| memchr::memchr_iter(b'\n', source).map(|at| at as u32 + 1).collect());
        let line = starts.partition_point(|&start| start <= offset);
        let (start, column) = line.checked_sub(1).map_or((0, self.origin.column), |above| (starts[above], 1));
        let before = source.get(start as usize..offset as usize).unwrap_or_default();
        let characters = before.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
        Position { line: self.origin.line + line as u32, column: column + characters as u32 }
    }
}
