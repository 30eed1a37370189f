//! Writing a tree, node by node in document order.

use std::sync::Arc;

use super::tree::Slot;
use super::{FileName, Node, NodeId, Oddity, Position, SourceText, Span, Style, Tree, ValueKind, keys, limits};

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
    /// A tree whose spans refer to `source`, which starts at `origin` in a file without a name.
    pub fn new(source: &str, origin: Position) -> Self {
        Self::over(SourceText::new(FileName::default(), source, origin))
    }

    /// For a parser, which attaches the text once it has succeeded.
    pub(super) fn starting_at(origin: Position) -> Self {
        Self::over(SourceText::new(FileName::default(), Arc::default(), origin))
    }

    /// A tree that shares the sources of `original`, so that its spans hold here too. It copies no text.
    pub fn derive(original: &Tree) -> Self {
        let mut builder = Self::over(original.source.clone());
        builder.tree.other_sources.clone_from(&original.other_sources);
        builder.tree.is_composed = original.is_composed;
        builder
    }

    /// A tree whose spans refer to `source`.
    pub fn over(source: SourceText) -> Self {
        let (other_sources, source_numbers, is_composed) = Default::default();
        let (rewritten, slots, tags, duplicates, oddities, sorted_keys) = Default::default();
        let tree = Tree {
            source,
            other_sources,
            source_numbers,
            is_composed,
            rewritten,
            slots,
            tags,
            duplicates,
            oddities,
            sorted_keys,
            with_own_keys_first: None,
        };
        Self { tree, parent: 0, children: 0, depth: 0 }
    }

    pub fn scalar(&mut self, kind: ValueKind, style: Style, text: &str, span: Span) {
        let start = self.tree.rewritten.len();
        self.tree.rewritten.push_str(text);
        self.push(kind, style, Span::new(start, start + text.len()), true, span);
    }

    /// The same place as `span`, for a value that is taken from a secret and put there.
    pub fn secret_span(&mut self, span: Span) -> Span {
        let tree = &mut self.tree;
        let source = tree.source_of(span);
        let is_twin = |last: &Arc<SourceText>| last.stands_for_secret() && Arc::ptr_eq(&last.text, &source.text);
        if !tree.other_sources.last().is_some_and(is_twin) {
            tree.other_sources.push(source.secret());
        }
        Span { source: tree.other_sources.len() as u32, ..span }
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

    /// Appends `node` and all below it. A node of an unrelated tree needs `at`, the span that all its copies get.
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
        self.tree.oddities.push((oddity, at));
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
    pub(super) fn is_full(&self) -> bool {
        self.next_id() > limits::NODES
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
        self.tree.slots[self.parent as usize].end = end;
    }

    /// Appends a node whose text is the range `text` of the source, or of the rewritten text.
    #[inline(always)]
    pub(super) fn push(&mut self, kind: ValueKind, style: Style, text: Span, is_rewritten: bool, span: Span) {
        if span.source != 0 {
            self.tree.source_numbers.resize(self.tree.slots.len(), 0);
            self.tree.source_numbers.push(span.source);
        }
        self.tree.slots.push(Slot {
            start: span.start,
            end: span.end,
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
