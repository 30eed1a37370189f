//! Which field a comment belongs to.

use crate::document::{Node, Tree, ValueKind};

/// A document's nodes in the order of its source, which aliases and merges depart from.
pub(super) struct Layout<'a> {
    tree: &'a Tree,
    scalars: Vec<Node<'a>>,
    /// Keys, and the items of lists.
    fields: Vec<Node<'a>>,
}

fn start(node: &Node<'_>) -> usize {
    node.span().start as usize
}

impl<'a> Layout<'a> {
    pub fn of(tree: &'a Tree) -> Self {
        let sorted = |filter: fn(&Node<'_>) -> bool| {
            let mut nodes: Vec<_> = tree.root().descendants().filter(filter).collect();
            nodes.sort_by_key(start);
            nodes
        };
        let fields = sorted(|node| node.is_key() || node.parent().is_some_and(|list| list.kind() == ValueKind::Array));
        Self { tree, scalars: sorted(|node| !node.is_collection()), fields }
    }

    /// The end of the scalar in which the `#` at `offset` is text, and starts no comment.
    pub fn end_of_scalar_around(&self, offset: usize) -> Option<usize> {
        let scalar = self.scalars[..self.scalars.partition_point(|node| start(node) <= offset)].last()?;
        // A comment after `|` lies within the span of its block scalar.
        let is_header =
            || scalar.source().starts_with(['|', '>']) && !self.tree.source()[start(scalar)..offset].contains('\n');
        Some(scalar.span().end as usize).filter(|&end| end > offset && !is_header())
    }

    /// The value that the comment at `offset` stands beside or above.
    pub fn covered_by(&self, offset: usize) -> Node<'a> {
        let before = &self.tree.source()[..offset];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        let is_trailing = !before[line_start..].trim().is_empty();
        let next = self.fields.partition_point(|node| start(node) < line_start);
        let chosen = match self.fields.get(next) {
            _ if next == 0 && !is_trailing => None,
            Some(field) if !is_trailing || start(field) < offset => Some(field),
            _ => self.fields[..next].last(),
        };
        chosen.map_or(self.tree.root(), |field| self.tree.node(field.id() + u32::from(field.is_key())))
    }
}
