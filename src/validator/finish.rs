//! The checks that need the whole input.

use std::mem::take;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::Validator;
use super::entry::{Entry, Reported, Skip, Status};
use super::outcome::{Held, Outcome};
use super::schemas::{Stage, Typed};
use crate::crd::{self, Definitions};
use crate::finding::Finding;
use crate::load::cluster::{Cluster, Submission};
use crate::relations;

/// Findings beside the index of their entry.
type Found = Vec<(usize, Vec<Reported>)>;

impl Validator {
    pub(crate) fn finish(&self, outcome: &mut Outcome, files: &[String]) {
        let definitions = self.collect_definitions(outcome, files);
        self.check_waiting(&definitions, outcome, files);
        if !outcome.is_partial {
            self.check_across_objects(outcome, files);
        }
        if let Some(cluster) = &self.server {
            self.ask_server(cluster, outcome, files);
        }
        if !outcome.is_partial {
            self.report_unused_acknowledgements(outcome, files);
        }
    }

    /// `--crd` wins over the input, and the input over the cluster, whose CRDs it is about to replace.
    fn collect_definitions(&self, outcome: &mut Outcome, files: &[String]) -> Definitions {
        let mut definitions = Definitions::default();
        let mut held = take(&mut outcome.definitions);
        held.retain(|(index, held)| match &outcome.entries[*index] {
            entry if entry.status() == Status::Invalid => false,
            entry if entry.skip.is_none() && entry.findings.is_empty() => true,
            _ => crd::usable(held.object()).is_ok(),
        });
        if !held.is_empty() {
            self.given_definitions.iter().for_each(|given| _ = given.add_to(&mut definitions));
        }
        let mut conflicts = Vec::new();
        for (index, Held { tree, node, .. }) in &held {
            let origin = &files[outcome.entries[*index].file as usize];
            conflicts.extend(definitions.add(tree.clone(), *node, origin).map(|conflict| (*index, conflict)));
        }
        self.add_to_held(grouped(conflicts), &held, outcome, files);
        self.cluster_definitions.iter().for_each(|given| _ = given.add_to(&mut definitions));
        definitions
    }

    fn check_waiting(&self, definitions: &Definitions, outcome: &mut Outcome, files: &[String]) {
        let waiting = take(&mut outcome.waiting);
        let check = |(index, held): &(usize, Held)| {
            self.check_object(typed(held, &outcome.entries[*index]), &held.role, Stage::Finishing(definitions))
                .unwrap_or_default()
        };
        let judgements: Vec<_> = if waiting.is_empty() { return } else { waiting.par_iter().map(check).collect() };
        let mut found = Vec::new();
        for (&(index, _), judgement) in waiting.iter().zip(judgements) {
            if outcome.is_partial && judgement.found.iter().any(Reported::lacks_schema) {
                outcome.entries[index].skip = Some(Skip::Stopped);
            } else {
                outcome.entries[index].skip = judgement.skip;
                found.push((index, outcome.record(index, judgement)));
            }
        }
        self.add_to_held(found, &waiting, outcome, files);
    }

    fn check_across_objects(&self, outcome: &mut Outcome, files: &[String]) {
        let mut numbers = foldhash::HashMap::default();
        let mut folder_number = |file| {
            let next = numbers.len() as u32;
            *numbers.entry(Path::new(file).parent().map(Path::as_os_str)).or_insert(next)
        };
        let folders: Vec<_> = files.iter().map(&mut folder_number).collect();
        let origin = |index: usize| {
            let file = outcome.entries[index].file;
            relations::Origin { file, folder: folders[file as usize] }
        };
        let mut findings =
            relations::resolve(outcome.facts.iter().map(|(index, facts)| (*index, origin(*index), facts)));
        findings.retain(|(index, _)| !matches!(outcome.entries[*index].skip, Some(Skip::Selection | Skip::Kustomize)));
        outcome.deferred.sort_by_key(|(index, _)| *index);
        findings.extend(self.rules.resolve(outcome.deferred.iter().map(|(index, deferred)| (*index, deferred))));
        self.add_late(findings, outcome, files);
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
            for acknowledgement in written.iter() {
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
            self.settle(entry, reported, file, written.map(|(_, written)| written));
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
