//! The checks that need the whole input.

use std::mem::take;
use std::sync::Arc;

use rayon::prelude::*;

use super::Validator;
use super::entry::{Entry, Reported, Skip, Status};
use super::object::{Stage, Typed};
use super::outcome::{Held, Outcome};
use crate::finding::Finding;
use crate::load::cluster::{Cluster, Submission};

/// Findings beside the index of their entry.
type Found = Vec<(usize, Vec<Reported>)>;

impl Validator {
    pub(crate) fn finish(&self, outcome: &mut Outcome, files: &[String]) {
        self.check_waiting(outcome, files);
        if let Some(cluster) = &self.server {
            self.ask_server(cluster, outcome, files);
        }
        if !outcome.is_partial {
            self.report_unused_acknowledgements(outcome, files);
        }
    }

    fn check_waiting(&self, outcome: &mut Outcome, files: &[String]) {
        let waiting = take(&mut outcome.waiting);
        if waiting.is_empty() {
            return;
        }
        let check = |(index, held): &(usize, Held)| {
            self.check_object(typed(held, &outcome.entries[*index]), &held.role, Stage::Finishing)
        };
        let checked: Vec<_> = waiting.par_iter().map(check).collect();
        let mut found = Vec::new();
        for ((index, _), checked) in waiting.iter().zip(checked) {
            let entry = &mut outcome.entries[*index];
            match checked {
                Ok(reported) if outcome.is_partial && reported.iter().any(Reported::lacks_schema) => {
                    entry.skip = Some(Skip::Stopped)
                }
                Ok(reported) => found.push((*index, reported)),
                Err(unchecked) => unchecked.record(entry, &mut outcome.failures),
            }
        }
        self.add_to_held(found, &waiting, outcome, files);
    }

    fn ask_server(&self, cluster: &Cluster, outcome: &mut Outcome, files: &[String]) {
        let mut held = take(&mut outcome.for_server);
        held.retain(|(index, _)| {
            let entry = &outcome.entries[*index];
            entry.status() != Status::Invalid && entry.skip != Some(Skip::Selection)
        });
        let submission = |(index, held)| {
            let Typed { node, api_version, kind } = typed(held, &outcome.entries[index]);
            Submission { object: node, api_version, kind }
        };
        match cluster.dry_run(&held.iter().map(|(index, held)| submission((*index, held))).collect::<Vec<_>>()) {
            Ok(refusals) => {
                let refusals = refusals.into_iter().map(|(submission, finding)| (held[submission].0, finding));
                self.add_to_held(grouped(refusals.collect()), &held, outcome, files);
            }
            Err(error) => outcome.failures.push(error.to_string()),
        }
    }

    fn report_unused_acknowledgements(&self, outcome: &mut Outcome, files: &[String]) {
        if outcome.acknowledgements.is_empty() {
            return;
        }
        let known = self.rule_ids();
        let mut complaints = Vec::new();
        for (range, written) in take(&mut outcome.acknowledgements) {
            let entries = &outcome.entries[range.clone()];
            for acknowledgement in written {
                let owner =
                    entries.partition_point(|entry| entry.line <= acknowledgement.first_line()).saturating_sub(1);
                // An object that was not checked had no chance to need it.
                if entries.get(owner).is_some_and(|entry| entry.skip.is_none()) {
                    complaints.extend(acknowledgement.complaint(&known).map(|finding| (range.start + owner, finding)));
                }
            }
        }
        self.add_late(complaints, outcome, files);
    }

    /// Adds findings about objects whose documents are gone.
    fn add_late(&self, findings: Vec<(usize, Finding)>, outcome: &mut Outcome, files: &[String]) {
        let mut found = grouped(findings);
        found.iter_mut().flat_map(|(_, reported)| reported).for_each(|reported| reported.is_late = true);
        self.add(found, outcome, files);
    }

    /// Adds findings about objects that are among `held`, which is in the order of the entries.
    fn add_to_held(&self, mut found: Found, held: &[(usize, Held)], outcome: &mut Outcome, files: &[String]) {
        found.retain(|(_, reported)| !reported.is_empty());
        let tree_of = |entry: usize| &held[held.partition_point(|(index, _)| *index < entry)].1.tree;
        for document in found.chunk_by_mut(|a, b| Arc::ptr_eq(tree_of(a.0), tree_of(b.0))) {
            self.illustrate(tree_of(document[0].0), document.iter_mut().flat_map(|(_, reported)| reported));
        }
        self.add(found, outcome, files);
    }

    fn add(&self, found: Found, outcome: &mut Outcome, files: &[String]) {
        for (index, reported) in found {
            let documents = &mut outcome.acknowledgements;
            let document = documents.partition_point(|(entries, _)| entries.end <= index);
            let written = documents.get_mut(document).filter(|(entries, _)| entries.contains(&index));
            let entry = &mut outcome.entries[index];
            let file = &files[entry.file as usize];
            self.settle(entry, reported, file, written.map_or(&mut [], |(_, written)| written));
        }
    }
}

fn typed<'a>(held: &'a Held, entry: &'a Entry) -> Typed<'a> {
    let label = &entry.label;
    Typed {
        node: held.object(),
        api_version: label.api_version().unwrap_or_default(),
        kind: label.kind().unwrap_or_default(),
    }
}

fn grouped(mut findings: Vec<(usize, Finding)>) -> Found {
    findings.sort_by_key(|(index, _)| *index);
    let mut found = Found::new();
    for (index, finding) in findings {
        match found.last_mut() {
            Some((last, reported)) if *last == index => reported.push(finding.into()),
            _ => found.push((index, vec![finding.into()])),
        }
    }
    found
}
