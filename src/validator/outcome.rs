//! What is known of a run's objects before all of them have been seen.

use std::ops::Range;
use std::sync::Arc;

use super::acknowledge::Acknowledgements;
use super::entry::{Entry, Reported, Skip};
use super::object::Judgement;
use crate::document::{Node, NodeId, Tree};
use crate::load::files::Role;
use crate::{relations, rules};

/// The file that a document comes from.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub file: u32,
    pub name: &'a str,
    pub role: &'a Role,
}

/// An object whose document is kept for a later stage.
#[derive(Clone)]
pub(super) struct Held {
    pub tree: Arc<Tree>,
    pub node: NodeId,
    pub role: Role,
}

impl Held {
    pub fn object(&self) -> Node<'_> {
        self.tree.node(self.node)
    }
}

/// Each item beside the index of its entry.
type ByEntry<T> = Vec<(usize, T)>;

#[derive(Default)]
pub(crate) struct Outcome {
    pub entries: Vec<Entry>,
    pub failures: Vec<String>,
    /// Some of the input was left unread, so what it lacks proves nothing.
    pub is_partial: bool,
    /// Objects of a kind that a CRD elsewhere in the input may define.
    pub(super) waiting: ByEntry<Held>,
    pub(super) definitions: ByEntry<Held>,
    /// Every object, if the server is to be asked about them.
    pub(super) for_server: ByEntry<Held>,
    pub(super) deferred: ByEntry<rules::Deferred>,
    pub(super) facts: ByEntry<relations::Facts>,
    /// Those of one document, with its entries.
    pub(super) acknowledgements: Vec<(Range<usize>, Acknowledgements)>,
}

impl Outcome {
    /// For the objects of a typical file, which then need no reallocation.
    pub fn with_room() -> Self {
        Self { entries: Vec::with_capacity(16), facts: Vec::with_capacity(16), ..Self::default() }
    }

    pub fn failure(failure: String) -> Self {
        Self { failures: vec![failure], ..Self::default() }
    }

    /// The outcome of a file that is skipped whole, if this is one.
    pub fn of_unread(place: Place<'_>) -> Option<Self> {
        let skip = match place.role {
            Role::Chart => Skip::Chart,
            Role::EditorSettings => Skip::NoManifest,
            Role::KustomizeInput => Skip::Kustomize,
            _ => return None,
        };
        Some(Self {
            entries: vec![Entry { file: place.file, line: 1, skip: Some(skip), ..Entry::default() }],
            ..Self::default()
        })
    }

    /// Takes over what later stages need of a judgement, and returns its findings.
    pub(super) fn record(&mut self, index: usize, judgement: Judgement) -> Vec<Reported> {
        self.deferred.extend(judgement.deferred.map(|deferred| (index, deferred)));
        if let Some(failure) = judgement.failure.filter(|failure| !self.failures.contains(failure)) {
            self.failures.push(failure);
        }
        judgement.found
    }

    /// Takes over the outcome of the input that follows.
    pub fn append(&mut self, next: Self) {
        fn append<T>(all: &mut ByEntry<T>, more: ByEntry<T>, offset: usize) {
            make_room(all, more.len());
            all.extend(more.into_iter().map(|(entry, item)| (entry + offset, item)));
        }
        let offset = self.entries.len();
        make_room(&mut self.entries, next.entries.len());
        self.entries.extend(next.entries);
        self.failures.extend(next.failures);
        self.is_partial |= next.is_partial;
        append(&mut self.waiting, next.waiting, offset);
        append(&mut self.definitions, next.definitions, offset);
        append(&mut self.for_server, next.for_server, offset);
        append(&mut self.deferred, next.deferred, offset);
        append(&mut self.facts, next.facts, offset);
        let shift = |(entries, list): (Range<usize>, _)| (entries.start + offset..entries.end + offset, list);
        self.acknowledgements.extend(next.acknowledgements.into_iter().map(shift));
    }
}

/// Grows in large steps: other threads wait while a list is copied, and room that is never written takes no memory.
fn make_room<T>(list: &mut Vec<T>, more: usize) {
    if list.len() + more > list.capacity() {
        list.reserve(more + 7 * list.len().min(1 << 17));
    }
}
