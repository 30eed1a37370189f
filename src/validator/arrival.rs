//! What is known of an object beside its text: what it is in its repository, and how it gets to the server.

use std::sync::Arc;

use super::Label;
use crate::document::{Node, NodeId, Tree};
use crate::source::Files;
use crate::update::Method;
use crate::values::Filling;

/// What a document is in its repository, which decides how much of it can be checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// It must be a manifest.
    #[default]
    Manifest,
    /// It is skipped if it is no manifest.
    Mixed,
    /// A patch for an object that is not at hand.
    Fragment,
    /// A step that we cannot run may add the fields that it lacks.
    Unfinished,
}

/// An object that is kept together with its document.
#[derive(Clone, Debug)]
pub(crate) struct Kept {
    pub tree: Arc<Tree>,
    pub node: NodeId,
}

impl Kept {
    pub fn node(&self) -> Node<'_> {
        self.tree.node(self.node)
    }
}

/// How one object gets to the server.
#[derive(Clone, Debug, Default)]
pub(crate) struct Arrival {
    pub role: Role,
    /// Where it goes if it names no namespace.
    pub namespace: Option<Arc<str>>,
    pub method: Method,
    /// The manifest that was applied before.
    pub old: Option<Kept>,
    /// Its cluster deploys admission policies.
    pub is_policed: bool,
}

/// Finds the old manifest of an object.
pub(crate) type Pairing<'a> = &'a (dyn Fn(&Label) -> Option<Kept> + Sync);

/// How to read the documents of one file or target.
#[derive(Clone, Default)]
#[cfg_attr(not(feature = "cloudformation"), expect(dead_code, reason = "some of it is only for templates"))]
pub(crate) struct Reading<'a> {
    pub arrival: Arrival,
    /// `None` for what a renderer has filled in already.
    pub filling: Option<&'a Filling>,
    pub pairing: Option<Pairing<'a>>,
    /// Where a CloudFormation template finds its nested templates and its CDK assembly. `None` for a stream.
    pub files: Option<&'a dyn Files>,
    /// The file is read only for its CRDs.
    pub is_unreported: bool,
}

impl Reading<'_> {
    pub(super) fn arrival_of(&self, label: &Label) -> Arrival {
        let old = self.pairing.map_or_else(|| self.arrival.old.clone(), |pairing| pairing(label));
        Arrival { old, ..self.arrival.clone() }
    }
}
