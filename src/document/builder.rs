//! Writing a tree, node by node in document order.

use std::sync::{Arc, OnceLock};

use super::tree::Slot;
use super::{Node, NodeId, Oddity, Position, Span, Style, Tree, ValueKind, keys};

/// Builds a tree: for a parser, or to derive one from another with defaults or values filled in.
///
/// In a mapping, keys and values alternate, and each key is a scalar.
pub(crate) struct Builder {
    pub(super) tree: Tree,
    /// The innermost open collection, and how many children it has so far.
    parent: NodeId,
    children: u32,
    depth: usize,
}

impl Builder {
    /// A tree whose spans refer to `source`, which starts at `origin` in its file.
    pub fn new(source: &str, origin: Position) -> Self {
        Self::over(source.into(), origin, Arc::default())
    }

    /// For a parser, which attaches the source once it has succeeded.
    pub(super) fn starting_at(origin: Position) -> Self {
        Self::over(Arc::default(), origin, Arc::default())
    }

    /// A tree that shares the source of `original`, so that findings keep their positions. It copies nothing.
    pub fn derive(original: &Tree) -> Self {
        Self::over(Arc::clone(&original.source), original.origin, Arc::clone(&original.milestones))
    }

    fn over(source: Arc<str>, origin: Position, milestones: Arc<OnceLock<Vec<Position>>>) -> Self {
        let (rewritten, slots, tags, duplicates, oddities, sorted_keys) = Default::default();
        let tree = Tree { source, rewritten, origin, slots, tags, duplicates, oddities, sorted_keys, milestones };
        Self { tree, parent: 0, children: 0, depth: 0 }
    }

    pub fn scalar(&mut self, kind: ValueKind, style: Style, text: &str, span: Span) {
        let start = self.tree.rewritten.len() as u32;
        self.tree.rewritten.push_str(text);
        self.push(kind, style, Span { start, end: start + text.len() as u32 }, true, span);
    }

    /// Starts an array or an object.
    #[inline]
    pub fn open(&mut self, kind: ValueKind, span: Span) {
        let id = self.next_id();
        self.push(kind, Style::Plain, Span::default(), false, span);
        (self.parent, self.children) = (id, 0);
        self.depth += 1;
    }

    /// Ends the innermost collection.
    #[inline]
    pub fn close(&mut self) {
        let Some(depth) = self.depth.checked_sub(1) else { return };
        let next = self.next_id();
        let slot = &mut self.tree.slots[self.parent as usize];
        slot.next = next;
        slot.len = if slot.kind == ValueKind::Object { self.children / 2 } else { self.children };
        (self.parent, self.children, self.depth) = (slot.parent, slot.ordinal + 1, depth);
    }

    /// Gives the node that was last written or opened a local tag such as `!Ref`.
    pub fn tag(&mut self, tag: &str) {
        self.tree.tags.push((self.next_id().saturating_sub(1), tag.into()));
    }

    /// Appends `node` and all below it. A node of another source needs `at`, the span that all its copies get.
    pub fn copy(&mut self, node: Node<'_>, at: Option<Span>) {
        self.copy_head(node, at.unwrap_or(node.span()));
        if node.is_collection() {
            for child in node.items().chain(node.pairs().flat_map(|(key, value)| [key, value])) {
                self.copy(child, at);
            }
            self.close();
        }
    }

    /// Appends a scalar, or opens a collection, that is like `node`.
    pub fn copy_head(&mut self, node: Node<'_>, span: Span) {
        if node.is_collection() {
            self.open(node.kind(), span);
        } else {
            self.scalar(node.kind(), node.style(), node.text(), span);
        }
        if let Some(tag) = node.tag() {
            self.tag(tag);
        }
    }

    /// Carries over what is amiss with the text, for a tree that replaces the whole of `original`.
    pub fn keep_oddities(&mut self, original: &Tree) {
        self.tree.oddities.extend(&original.oddities);
    }

    pub fn note(&mut self, oddity: Oddity, at: Span) {
        self.tree.oddities.push((oddity, at.start));
    }

    /// The finished tree. With no node written, its root is null.
    pub fn finish(mut self) -> Tree {
        if self.tree.slots.is_empty() {
            self.scalar(ValueKind::Null, Style::Plain, "", Span::default());
        }
        keys::index(&mut self.tree);
        self.tree
    }

    #[inline]
    pub(super) fn next_id(&self) -> NodeId {
        self.tree.slots.len() as NodeId
    }

    #[inline]
    pub(super) fn depth(&self) -> usize {
        self.depth
    }

    pub(super) fn expects_key(&self) -> bool {
        self.depth > 0 && self.children.is_multiple_of(2) && self.tree.node(self.parent).kind() == ValueKind::Object
    }

    /// Moves the end of the innermost collection's span.
    #[inline]
    pub(super) fn extend_to(&mut self, end: u32) {
        self.tree.slots[self.parent as usize].span.end = end;
    }

    /// Appends a node whose text is the range `text` of the source, or of the rewritten text.
    #[inline(always)]
    pub(super) fn push(&mut self, kind: ValueKind, style: Style, text: Span, is_rewritten: bool, span: Span) {
        self.tree.slots.push(Slot {
            span,
            text: text.start,
            len: text.end - text.start,
            next: self.next_id() + 1,
            parent: self.parent,
            ordinal: self.children,
            kind,
            style,
            shadowed: false,
            is_rewritten,
        });
        self.children += 1;
    }
}
