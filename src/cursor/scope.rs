//! What the checks of one object share.

use std::cell::{Cell, RefCell};

use foldhash::{HashMap, HashSet};

use super::Cursor;
use crate::document::{Node, NodeId};
use crate::finding::{BoundedFindings, Finding};
use crate::gate::Features;
use crate::version::KubernetesVersion;

/// How far back to look for a repeat. Reports show no more findings than this for one object.
const RECENT: usize = 100;

/// The findings about one object, and the values in it that checks must skip because they are already reported.
///
/// A scope serves the nodes of one tree.
#[derive(Default)]
pub(crate) struct Scope {
    features: Features,
    findings: RefCell<BoundedFindings>,
    /// Spares a valid object every look-up below.
    has_doubts: Cell<bool>,
    unknown: RefCell<HashSet<NodeId>>,
    unknown_fields: RefCell<HashMap<NodeId, HashSet<Box<str>>>>,
}

impl Scope {
    /// For a server with the default gates.
    #[cfg(test)]
    pub fn new(version: KubernetesVersion) -> Self {
        Self::with_features(version.into())
    }

    pub fn with_features(features: Features) -> Self {
        Self { features, ..Self::default() }
    }

    /// An empty scope for the same server.
    pub fn fresh(&self) -> Self {
        Self::with_features(self.features)
    }

    pub fn version(&self) -> KubernetesVersion {
        self.features.version
    }

    pub fn features(&self) -> Features {
        self.features
    }

    pub fn cursor<'a>(&'a self, node: Node<'a>) -> Cursor<'a> {
        Cursor::new(self, node)
    }

    pub fn push(&self, finding: Finding) {
        self.findings.borrow_mut().push(finding);
    }

    /// The findings so far. What is unknown stays so.
    pub fn take_findings(&self) -> Vec<Finding> {
        self.findings.take().into_findings()
    }

    /// For a second opinion, which is to add only what the first one missed.
    pub fn push_unless_reported(&self, finding: Finding) {
        let is_same = |earlier: &Finding| earlier.region == finding.region && earlier.rule == finding.rule;
        if !self.findings.borrow().as_slice().iter().rev().take(RECENT).any(is_same) {
            self.push(finding);
        }
    }

    pub fn has_errors(&self) -> bool {
        self.findings.borrow().as_slice().iter().any(Finding::fails)
    }

    pub fn into_findings(self) -> Vec<Finding> {
        self.findings.into_inner().into_findings()
    }

    /// Whether anything is marked as unknown.
    pub fn has_doubts(&self) -> bool {
        self.has_doubts.get()
    }

    /// Makes later checks skip `node`.
    pub fn mark_unknown(&self, node: Node<'_>) {
        self.has_doubts.set(true);
        self.unknown.borrow_mut().insert(node.id());
    }

    /// Makes later checks skip a field that `parent` lacks, as when it is misspelt or misplaced.
    pub fn mark_unknown_field(&self, parent: Node<'_>, name: &str) {
        if !self.is_unknown_field(parent, name) {
            self.has_doubts.set(true);
            self.unknown_fields.borrow_mut().entry(parent.id()).or_default().insert(name.into());
        }
    }

    #[inline(always)]
    pub fn is_unknown(&self, node: Node<'_>) -> bool {
        self.has_doubts.get() && self.is_marked(node)
    }

    #[cold]
    fn is_marked(&self, node: Node<'_>) -> bool {
        self.unknown.borrow().contains(&node.id())
    }

    #[inline(always)]
    pub fn is_unknown_field(&self, parent: Node<'_>, name: &str) -> bool {
        self.has_doubts.get() && self.is_field_marked(parent, name)
    }

    /// All that `mark_unknown_field` has marked in `parent`, sorted.
    pub fn unknown_fields(&self, parent: Node<'_>) -> Vec<Box<str>> {
        let mut names: Vec<_> = self.unknown_fields.borrow().get(&parent.id()).into_iter().flatten().cloned().collect();
        names.sort_unstable();
        names
    }

    #[cold]
    fn is_field_marked(&self, parent: Node<'_>, name: &str) -> bool {
        self.unknown_fields.borrow().get(&parent.id()).is_some_and(|names| names.contains(name))
    }
}
