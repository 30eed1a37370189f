//! Admission across the objects of a run, on each of its versions.

use std::collections::BTreeMap;

use super::Validator;
use super::entry::Skip;
use super::object::Merger;
use super::outcome::{ByEntry, Outcome};
use crate::admission::{self, Locality};
use crate::finding::Finding;

impl Validator {
    /// `locality` is that of an entry, by its index.
    pub(super) fn admit(&self, outcome: &Outcome, locality: impl Fn(usize) -> Locality) -> ByEntry<Finding> {
        let objects = outcome.admission.iter().map(|(index, facts)| (*index, locality(*index), &**facts));
        let mut mergers = BTreeMap::<usize, Merger>::new();
        for &version in &self.versions {
            let mut found = BTreeMap::<usize, Vec<Finding>>::new();
            for (index, finding) in admission::resolve(objects.clone(), self.pod_security, version) {
                found.entry(index).or_default().push(finding);
            }
            found.into_iter().for_each(|(index, findings)| mergers.entry(index).or_default().add(findings, version));
        }
        let wanted = mergers.into_iter().filter(|(index, _)| outcome.entries[*index].skip != Some(Skip::Selection));
        let merged = wanted.map(|(index, merger)| (index, merger.finish(self.versions.len())));
        merged.flat_map(|(index, findings)| findings.into_iter().map(move |finding| (index, finding))).collect()
    }
}
