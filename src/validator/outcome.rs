//! What is known of a run's objects before all of them have been seen.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::acknowledge::Acknowledgements;
use super::arrival::{Arrival, Kept};
use super::entry::Entry;
use super::object::Judgement;
use crate::crd::Definition;
use crate::deploy::Unchecked;
use crate::finding::Finding;
use crate::{admission, relations, rules};

/// An object whose document is kept for a later stage. Targets and runs that have the same object share it.
pub(super) struct Held {
    pub object: Kept,
    pub arrival: Arrival,
    /// Its latest judgements, each after a digest of the CRDs that it rests on.
    pub judgements: Mutex<Vec<(u64, Judgement)>>,
}

/// Each item beside the index of its entry.
pub(super) type ByEntry<T> = Vec<(usize, T)>;

/// That of a document does not depend on the rest of the input, so it can be kept and used again.
#[derive(Clone, Default)]
pub(crate) struct Outcome {
    pub entries: Vec<Entry>,
    pub failures: Vec<String>,
    /// Some of the input was left unread, so what it lacks proves nothing.
    pub is_partial: bool,
    /// The text has the look of a Flux or Argo CD object, which would deploy other files.
    pub may_declare_targets: bool,
    /// It may change although its own file does not, so it cannot be kept.
    pub rests_on_other_files: bool,
    /// The numbers of the exemptions that have accepted a finding.
    pub used_exemptions: Vec<usize>,
    /// The policies that the targets deploy, and those of them that cannot be run.
    pub deployed_rules: Vec<rules::Description>,
    pub unchecked: Vec<Unchecked>,
    /// The objects of clusters that deploy policies.
    pub(super) policed: ByEntry<Arc<Held>>,
    /// Objects of a kind that a CRD elsewhere in the input may define.
    pub(super) waiting: ByEntry<Arc<Held>>,
    pub(super) crds: ByEntry<Arc<Definition>>,
    /// Every object, if the server is to be asked about them.
    pub(super) for_server: ByEntry<Kept>,
    pub(super) deferred: ByEntry<Arc<rules::Deferred>>,
    pub(super) admission: ByEntry<Arc<admission::Facts>>,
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

    pub fn of_entry(entry: Entry) -> Self {
        Self { entries: vec![entry], ..Self::default() }
    }

    pub fn has_custom_kinds(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Says which loose file or target all of this belongs to.
    pub fn in_unit(mut self, unit: u32) -> Self {
        self.entries.iter_mut().for_each(|entry| entry.unit = unit);
        self
    }

    /// Drops what was left for an entry that is not going to be added after all.
    pub(super) fn forget_after_entries(&mut self) {
        let next = self.entries.len();
        self.waiting.pop_if(|(index, _)| *index == next);
        self.policed.pop_if(|(index, _)| *index == next);
        self.crds.pop_if(|(index, _)| *index == next);
        self.for_server.pop_if(|(index, _)| *index == next);
        self.deferred.pop_if(|(index, _)| *index == next);
        self.admission.pop_if(|(index, _)| *index == next);
        self.facts.pop_if(|(index, _)| *index == next);
    }

    /// Takes over what later stages need of a judgement, and returns its findings.
    pub(super) fn record(&mut self, index: usize, judgement: Judgement) -> Vec<Finding> {
        self.admission.extend(judgement.admission.map(|facts| (index, facts)));
        self.deferred.extend(judgement.deferred.map(|deferred| (index, deferred)));
        if let Some(failure) = judgement.failure.filter(|failure| !self.failures.contains(failure)) {
            self.failures.push(failure);
        }
        judgement.findings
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
        self.rests_on_other_files |= next.rests_on_other_files;
        self.may_declare_targets |= next.may_declare_targets;
        self.used_exemptions.extend(next.used_exemptions);
        append(&mut self.waiting, next.waiting, offset);
        append(&mut self.policed, next.policed, offset);
        append(&mut self.crds, next.crds, offset);
        append(&mut self.for_server, next.for_server, offset);
        append(&mut self.deferred, next.deferred, offset);
        append(&mut self.admission, next.admission, offset);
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
