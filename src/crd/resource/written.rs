//! From a path in an object's stored form back to what the user wrote there.

use foldhash::HashMap;

use crate::document::{Node, NodeId, Step};

/// Indexes the collections that it passes, so that a finding for each item of a long list takes linear time.
pub(super) struct Written<'t> {
    object: Node<'t>,
    children: HashMap<NodeId, HashMap<Step, Node<'t>>>,
}

impl<'t> Written<'t> {
    pub fn new(object: Node<'t>) -> Self {
        Self { object, children: HashMap::default() }
    }

    pub fn object(&self) -> Node<'t> {
        self.object
    }

    /// `None` where the value comes from a default, or is missing.
    pub fn at(&mut self, steps: &[Step]) -> Option<Node<'t>> {
        steps.iter().try_fold(self.object, |node, step| {
            let index = || {
                let items = node.items().enumerate().map(|(index, item)| (Step::Index(index), item));
                items.chain(node.entries().map(|(key, value)| (Step::Key(key.into()), value))).collect()
            };
            self.children.entry(node.id()).or_insert_with(index).get(step).copied()
        })
    }
}
