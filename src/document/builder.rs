//! Writing a tree, node by node in document order.

use foldhash::{HashMap, HashMapExt};

use super::tree::Slot;
use super::{Node, NodeId, Position, Span, Style, Tree, ValueKind};

/// Builds a tree: for a parser, or to derive one from another with defaults or values filled in.
///
/// In a mapping, keys and values alternate, and each key is a scalar.
pub(crate) struct Builder {
    tree: Tree,
    /// The collections that are open, innermost last.
    open: Vec<NodeId>,
}

impl Builder {
    /// A tree whose spans refer to `source`, which starts at `origin` in its file.
    pub fn new(source: &str, origin: Position) -> Self {
        let tree = Tree {
            text: source.to_owned(),
            source_len: source.len(),
            origin,
            slots: Vec::new(),
            tags: Vec::new(),
            duplicates: Vec::new(),
            line_starts: Default::default(),
        };
        Self { tree, open: Vec::new() }
    }

    /// A tree that shares the source of `original`, so that findings keep their positions.
    pub fn derive(original: &Tree) -> Self {
        Self::new(original.source(), original.origin())
    }

    pub fn scalar(&mut self, kind: ValueKind, style: Style, text: &str, span: Span) {
        let start = self.tree.text.len() as u32;
        self.tree.text.push_str(text);
        self.push(kind, style, start, text.len() as u32, span);
    }

    /// Starts an array or an object.
    pub fn open(&mut self, kind: ValueKind, span: Span) {
        let id = self.push(kind, Style::Plain, 0, 0, span);
        self.open.push(id);
    }

    /// Ends the innermost collection.
    pub fn close(&mut self) {
        let Some(id) = self.open.pop() else { return };
        let next = self.tree.slots.len() as NodeId;
        let slot = &mut self.tree.slots[id as usize];
        slot.next = next;
        if slot.kind == ValueKind::Object {
            slot.len /= 2;
            self.shadow_repeated_keys(id);
        }
    }

    /// Appends `node` and all below it. A node of another source needs `at`, the span that all its copies get.
    pub fn copy(&mut self, node: Node<'_>, at: Option<Span>) {
        let span = at.unwrap_or(node.span());
        if !node.is_collection() {
            return self.scalar(node.kind(), node.style(), node.text(), span);
        }
        self.open(node.kind(), span);
        for child in node.items().chain(node.pairs().flat_map(|(key, value)| [key, value])) {
            self.copy(child, at);
        }
        self.close();
    }

    /// The finished tree. With no node written, its root is null.
    pub fn finish(mut self) -> Tree {
        if self.tree.slots.is_empty() {
            self.scalar(ValueKind::Null, Style::Plain, "", Span::default());
        }
        self.tree
    }

    fn push(&mut self, kind: ValueKind, style: Style, text: u32, len: u32, span: Span) -> NodeId {
        let slots = &mut self.tree.slots;
        let id = slots.len() as NodeId;
        let (parent, ordinal) = self.open.last().map_or((0, 0), |&parent| {
            let children = &mut slots[parent as usize].len;
            *children += 1;
            (parent, *children - 1)
        });
        slots.push(Slot { span, text, len, next: id + 1, parent, ordinal, kind, style, shadowed: false });
        id
    }

    fn shadow_repeated_keys(&mut self, mapping: NodeId) {
        let mut seen = HashMap::new();
        let keys = self.tree.node(mapping).pairs().map(|(key, _)| key);
        let repeats: Vec<_> = keys.filter_map(|key| Some((seen.insert(key.text(), key.id)?, key.id))).collect();
        for (earlier, later) in repeats {
            self.tree.slots[earlier as usize].shadowed = true;
            self.tree.slots[mapping as usize].len -= 1;
            self.tree.duplicates.push((earlier, later));
        }
    }
}
