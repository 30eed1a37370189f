//! From a path in an object's stored form back to what the user wrote there.

use foldhash::HashMap;

use crate::document::{Node, NodeId, Step};

/// Indexes the lists that it passes, so that a finding for each item of a long list takes linear time.
pub(super) struct Written<'t> {
    object: Node<'t>,
    items: HashMap<NodeId, Vec<Node<'t>>>,
}

impl<'t> Written<'t> {
    pub fn new(object: Node<'t>) -> Self {
        Self { object, items: HashMap::default() }
    }

    pub fn object(&self) -> Node<'t> {
        self.object
    }

    /// `None` where the value comes from a default, or is missing.
    pub fn at(&mut self, steps: &[Step]) -> Option<Node<'t>> {
        steps.iter().try_fold(self.object, |node, step| match step {
            Step::Key(key) => node.get(key),
            Step::Index(index) => {
                self.items.entry(node.id()).or_insert_with(|| node.items().collect()).get(*index).copied()
            }
        })
    }
}
