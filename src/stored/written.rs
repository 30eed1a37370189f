//! From a path in an object's stored form back to what the user wrote there.

use std::cell::RefCell;

use foldhash::HashMap;

use super::spans;
use crate::document::{Node, NodeId, Step};

/// Indexes the lists that it passes, so that a finding for each item of a long list takes linear time.
pub(crate) struct Written<'t> {
    object: Node<'t>,
    /// By the address of a tree and a list in it.
    items: RefCell<HashMap<(usize, NodeId), Vec<NodeId>>>,
}

impl<'t> Written<'t> {
    pub fn new(object: Node<'t>) -> Self {
        Self { object, items: RefCell::default() }
    }

    pub fn object(&self) -> Node<'t> {
        self.object
    }

    /// `None` where the value comes from a default, or is missing.
    pub fn at(&self, steps: &[Step]) -> Option<Node<'t>> {
        self.follow(self.object, steps).ok()
    }

    /// The last value along the path that is written.
    pub fn nearest(&self, steps: &[Step]) -> Node<'t> {
        self.follow(self.object, steps).unwrap_or_else(|last| last)
    }

    /// Follows the path in any form of the object. Fails with the last value on the way.
    pub(super) fn follow<'f>(&self, form: Node<'f>, steps: &[Step]) -> Result<Node<'f>, Node<'f>> {
        steps.iter().try_fold(form, |node, step| {
            let child = match step {
                Step::Key(key) => spans::source(node, key),
                Step::Index(index) => {
                    let mut lists = self.items.borrow_mut();
                    let list = (std::ptr::from_ref(node.tree()).addr(), node.id());
                    let items = lists.entry(list).or_insert_with(|| node.items().map(Node::id).collect());
                    items.get(*index).map(|&id| node.tree().node(id))
                }
            };
            child.ok_or(node)
        })
    }
}
