//! Finding what a value of a custom resource was before an update, for `oldSelf` and for ratcheting.

use foldhash::HashMap;

use crate::cursor::Scope;
use crate::document::{Node, NodeId, Step, ValueKind};
use crate::finding::Finding;
use crate::gate::Gate;
use crate::model::{ListType, Type};
use crate::stored::{Written, is_unchanged, ratcheted, typed_children};

/// A value, or else the nearest one above it that was there before, beside what it was.
#[derive(Clone, Copy)]
pub(super) struct Previous<'a> {
    new: Node<'a>,
    old: Node<'a>,
}

impl<'a> Previous<'a> {
    pub fn new(new: Node<'a>, old: Node<'a>) -> Self {
        Self { new, old }
    }

    /// `oldSelf`. Only a list with keys says which item an item was.
    pub fn of(self, node: Node<'_>) -> Option<Node<'a>> {
        (self.new.id() == node.id() && self.old.kind() != ValueKind::Null).then_some(self.old)
    }

    /// Whether the server lets a mistake here pass, because the update does not touch it.
    pub fn is_ratcheted(self, scope: &Scope) -> bool {
        scope.features().has(Gate::CRDValidationRatcheting) && is_unchanged(self.old, self.new, None)
    }

    /// Gives the same for each child of `parent`.
    pub fn below(self, parent: Node<'a>, of: Type<'a>) -> impl Fn(Node<'a>) -> Self + use<'a> {
        let key = move |item: Node<'a>| -> Vec<_> {
            of.list_keys().iter().map(|key| item.get(key).map(Node::text)).collect()
        };
        let old = self.of(parent);
        let keyed = old.filter(|_| of.list_type() == ListType::Map).into_iter().flat_map(Node::items);
        let items: HashMap<_, _> = keyed.map(|item| (key(item), item)).collect();
        move |child| {
            let was = match child.key() {
                Some(name) => old.and_then(|old| old.get(name.text())),
                None => items.get(&key(child)).copied(),
            };
            was.map_or(self, |old| Self { new: child, old })
        }
    }

    /// Turns the schema's errors in values that do not change into warnings. This is at the root.
    pub fn ratchet(self, scope: &Scope, root: Type<'a>) {
        if !scope.has_errors() {
            return;
        }
        let (object, depth) = (Written::new(self.new), self.new.path().steps().len());
        let findings = scope.take_findings();
        let place = |error: &Finding| match error.path.steps().get(depth..)? {
            [Step::Key(key), ..] if &**key == "metadata" => None,
            steps => can_be_ratcheted(error, scope).then(|| object.nearest(steps)),
        };
        let mut previous_of: HashMap<_, _> =
            findings.iter().filter_map(place).flat_map(Node::lineage).map(|node| (node.id(), None)).collect();
        self.gather(self.new, root, &mut previous_of);
        for finding in findings {
            let previous = place(&finding).and_then(|node| *previous_of.get(&node.id())?);
            let passes = previous.is_some_and(|previous| previous.is_ratcheted(scope));
            scope.push(if passes { ratcheted(finding) } else { finding });
        }
    }

    /// Fills in the entry of each node of `wanted`, which has their ancestors too.
    fn gather(self, node: Node<'a>, of: Type<'a>, wanted: &mut HashMap<NodeId, Option<Self>>) {
        wanted.insert(node.id(), Some(self));
        let below = self.below(node, of);
        for (child, of) in typed_children(node, of) {
            if wanted.contains_key(&child.id()) {
                below(child).gather(child, of, wanted);
            }
        }
    }
}

/// Unknown fields, metadata and the scale subresource are checked afresh in each update.
fn can_be_ratcheted(error: &Finding, scope: &Scope) -> bool {
    match error.rule() {
        _ if !error.fails() => false,
        "missing-field" => scope.features().has(Gate::RequiredFieldRatcheting),
        rule => rule == "wrong-type" || rule.starts_with("schema-"),
    }
}
