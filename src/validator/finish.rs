//! The checks that need the whole input.

use std::hash::BuildHasher;
use std::mem::take;
use std::path::Path;
use std::sync::{Arc, PoisonError};

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::Validator;
use super::arrival::Kept;
use super::entry::{Entry, Reported, Skip, Status};
use super::illustrator::Illustrator;
use super::object::{Judgement, Typed};
use super::outcome::{ByEntry, Held, Outcome};
use super::resolver::Surroundings;
use super::shelved::FindShelved;
use crate::admission::Locality;
use crate::crd::{Definition, Definitions, Site};
use crate::document::{FileName, Tree};
use crate::finding::Finding;
use crate::load::cluster::{Cluster, Submission};
use crate::{relations, repair};

/// An object has one judgement for each set of CRDs that its clusters have.
const MOST_JUDGEMENTS_KEPT: usize = 4;

/// A loose file or a target, as the checks across objects see it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unit {
    /// The file itself, or the one that declares the target.
    pub file: FileName,
    /// The number that the targets of one root share. Loose files have none, and all meet each other.
    pub cluster: Option<u32>,
    /// Flux or Argo CD deploys it, so the CRDs of other such clusters are surely not its own.
    pub is_reconciled: bool,
    /// Not all objects of its cluster could be rendered, so what the cluster lacks proves nothing.
    pub has_gaps: bool,
}

impl Validator {
    /// Each entry's `unit` is an index into `units`. Returns the CRDs of the input.
    pub(crate) fn finish(
        &self,
        outcome: &mut Outcome,
        units: &[Unit],
        shelves: Option<FindShelved<'_>>,
    ) -> Definitions {
        let crds = self.collect_crds(outcome, units);
        self.check_waiting(&crds, outcome, units, shelves);
        if !outcome.is_partial {
            self.check_across_objects(outcome, units);
            self.apply_deployed_policies(&crds, outcome, units);
        }
        if let Some(cluster) = &self.server {
            #[cfg(feature = "cloudformation")]
            self.ask_cloudformation(outcome);
            match cluster {
                Ok(cluster) => self.ask_server(cluster, outcome),
                Err(failure) => outcome.failures.extend(outcome.for_server.first().map(|_| failure.clone())),
            }
        }
        if !outcome.is_partial {
            self.report_unused_acknowledgements(outcome);
        }
        crds
    }

    fn collect_crds(&self, outcome: &mut Outcome, units: &[Unit]) -> Definitions {
        let mut crds = Definitions::default();
        for (index, definition) in take(&mut outcome.crds) {
            let conflict = match self.given_crds.defines_kind_of(&definition) {
                Some(given) => given.overrules(&definition),
                None => crds.insert(Arc::clone(&definition), site_of(&outcome.entries[index], units)),
            };
            self.add(index, conflict, Some(definition.object().tree()), outcome);
        }
        crds
    }

    fn check_waiting(
        &self,
        crds: &Definitions,
        outcome: &mut Outcome,
        units: &[Unit],
        shelves: Option<FindShelved<'_>>,
    ) {
        let waiting = take(&mut outcome.waiting);
        let all_crds = crds.digest();
        let judge = |(index, held): &(usize, Arc<Held>)| {
            let (entry, site) = (&outcome.entries[*index], site_of(&outcome.entries[*index], units));
            let object = typed(&held.object, entry);
            let nearest: Vec<_> =
                crds.nearest(object.api_version, object.kind, &site).into_iter().map(Definition::id).collect();
            // Without a CRD, the suggestions still come from the cluster's.
            let cluster = site.cluster.filter(|_| nearest.is_empty());
            // A CRD that lacks this version is the last word on the kind.
            let is_defined = || crds.kinds_beside(object.api_version, Some(&site)).iter().any(|it| it.1 == object.kind);
            let shelved = (shelves.filter(|_| nearest.is_empty() && !is_defined()))
                .map(|find| find(&units[entry.unit as usize], object.node, (object.api_version, object.kind)));
            let key = FixedState::default().hash_one((all_crds, cluster, nearest, &shelved));
            let shelved = shelved.as_ref().map(|shelved| (object.node.id(), shelved));
            let surroundings = Some(Surroundings { crds, site: &site, shelved });
            held.judgement(key, || self.check_object(object, &held.arrival, surroundings).unwrap_or_default())
        };
        let judgements: Vec<_> = if waiting.is_empty() { return } else { waiting.par_iter().map(judge).collect() };
        let mut found = Vec::new();
        for ((index, held), judgement) in waiting.iter().zip(judgements) {
            if outcome.is_partial && judgement.findings.iter().any(Finding::lacks_schema) {
                outcome.entries[*index].skip = Some(Skip::Stopped);
            } else {
                outcome.entries[*index].skip = judgement.skip;
                found.push((*index, outcome.record(*index, judgement), &*held.object.tree));
            }
        }
        // The items of a list share one illustrator, whose set-up takes time in proportion to the whole list.
        for document in found.chunk_by_mut(|one, next| std::ptr::eq(one.2, next.2)) {
            let tree = document[0].2;
            repair::withdraw_harmful(
                tree,
                &mut document.iter_mut().flat_map(|(_, findings, _)| findings).collect::<Vec<_>>(),
            );
            let mut illustrator = Illustrator::new(self, tree);
            for (index, findings, _) in document.iter_mut().filter(|(_, findings, _)| !findings.is_empty()) {
                self.add_illustrated(*index, take(findings), Some(&mut illustrator), outcome);
            }
        }
    }

    fn check_across_objects(&self, outcome: &mut Outcome, units: &[Unit]) {
        let mut numbers = HashMap::default();
        let mut folder_number = |unit: &'_ Unit| {
            let next = numbers.len() as u32;
            *numbers.entry(unit.file.path().and_then(Path::parent).map(|it| it.as_os_str().to_owned())).or_insert(next)
        };
        let folders: Vec<_> = units.iter().map(&mut folder_number).collect();
        let entries = &outcome.entries;
        let unit_of = |index: usize| &units[entries[index].unit as usize];
        let origin = |index: usize| {
            let unit = entries[index].unit;
            relations::Origin { file: unit, folder: folders[unit as usize] }
        };
        outcome.deferred.sort_by_key(|(index, _)| *index);
        let resolve_facts = |cluster: Vec<&(usize, relations::Facts)>| {
            let found = relations::resolve(cluster.iter().map(|(index, facts)| (*index, origin(*index), facts)));
            let holds = |index: usize, finding: &Finding| {
                entries[index].skip != Some(Skip::Selection)
                    && !(unit_of(index).has_gaps && relations::tells_of_absence(finding))
            };
            found.into_iter().filter(|(index, finding)| holds(*index, finding)).collect::<Vec<_>>()
        };
        let cluster_of = |index| unit_of(index).cluster;
        let locality = |index| {
            let relations::Origin { file, folder } = origin(index);
            cluster_of(index).map_or(Locality::Loose { file, folder }, Locality::Cluster)
        };
        let (mut findings, of_admission): (Vec<_>, _) = rayon::join(
            || by_cluster(&outcome.facts, cluster_of).into_par_iter().flat_map_iter(resolve_facts).collect(),
            || self.admit(outcome, locality),
        );
        for cluster in by_cluster(&outcome.deferred, cluster_of) {
            findings.extend(self.rules.resolve(cluster.iter().map(|(index, deferred)| (*index, &**deferred))));
        }
        findings.extend(of_admission);
        self.add_late(findings, outcome);
    }

    fn ask_server(&self, cluster: &Cluster, outcome: &mut Outcome) {
        let (mut held, mut seen) = (take(&mut outcome.for_server), HashSet::default());
        held.retain(|(index, kept)| {
            let entry = &outcome.entries[*index];
            entry.status() != Status::Invalid
                && entry.skip != Some(Skip::Selection)
                && seen.insert((Arc::as_ptr(&kept.tree), kept.node))
        });
        let submissions: Vec<_> = (held.iter().map(|(index, kept)| typed(kept, &outcome.entries[*index])))
            .map(|Typed { node, api_version, kind }| Submission { object: node, api_version, kind })
            .collect();
        match cluster.dry_run(&submissions) {
            Ok(refusals) => {
                for (submission, refusal) in refusals {
                    let (index, kept) = &held[submission];
                    self.add(*index, Some(refusal), Some(&kept.tree), outcome);
                }
            }
            Err(error) => outcome.failures.push(error.to_string()),
        }
    }

    fn report_unused_acknowledgements(&self, outcome: &mut Outcome) {
        let documents = take(&mut outcome.acknowledgements);
        if documents.is_empty() {
            return;
        }
        // An annotation in a base may be needed by only one of its overlays.
        let all = || documents.iter().flat_map(|(_, written)| written.iter());
        let used: HashSet<_> = all().filter(|it| it.is_used).map(|it| (&it.written_at, &it.rule)).collect();
        let (known, mut complaints) = (self.rule_ids(&outcome.deployed_rules), Vec::new());
        for (range, written) in &documents {
            let entries = &outcome.entries[range.clone()];
            for unused in written.iter().filter(|it| !used.contains(&(&it.written_at, &it.rule))) {
                let owner =
                    entries.partition_point(|entry| entry.line <= unused.written_at.start.line).saturating_sub(1);
                // An object that was not checked had no chance to need it.
                if entries.get(owner).is_some_and(|entry| entry.skip.is_none()) {
                    complaints.push((range.start + owner, unused.complaint(&known)));
                }
            }
        }
        self.add_late(complaints, outcome);
    }

    /// Adds findings about objects whose documents are gone.
    pub(super) fn add_late(&self, mut findings: ByEntry<Finding>, outcome: &mut Outcome) {
        findings.sort_by_key(|(index, _)| *index);
        let mut findings = findings.into_iter().peekable();
        while let Some((index, first)) = findings.next() {
            let more = std::iter::from_fn(|| findings.next_if(|(next, _)| *next == index)).map(|(_, finding)| finding);
            self.add_illustrated(index, [first].into_iter().chain(more).collect(), None, outcome);
        }
    }

    pub(super) fn add(&self, index: usize, finding: Option<Finding>, tree: Option<&Tree>, outcome: &mut Outcome) {
        if let Some(finding) = finding {
            self.add_illustrated(index, vec![finding], tree.map(|tree| Illustrator::new(self, tree)).as_mut(), outcome);
        }
    }

    fn add_illustrated(
        &self,
        index: usize,
        findings: Vec<Finding>,
        illustrator: Option<&mut Illustrator<'_>>,
        outcome: &mut Outcome,
    ) {
        let mut found: Vec<_> = findings.into_iter().map(Reported::from).collect();
        if let Some(illustrator) = illustrator {
            found.iter_mut().for_each(|reported| illustrator.add_to(reported));
        }
        let documents = &mut outcome.acknowledgements;
        let document = documents.partition_point(|(entries, _)| entries.end <= index);
        let written = documents.get_mut(document).filter(|(entries, _)| entries.contains(&index));
        let written = written.map(|(_, written)| written);
        self.settle(&mut outcome.entries[index], found, written, &mut outcome.used_exemptions);
    }
}

impl Held {
    /// What `judge` gives, or has given for the same `key`.
    fn judgement(self: &Arc<Self>, key: u64, judge: impl FnOnce() -> Judgement) -> Judgement {
        if Arc::strong_count(self) == 1 {
            return judge();
        }
        let kept = || self.judgements.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = kept().iter().find(|(own, _)| *own == key) {
            return known.clone();
        }
        let judgement = judge();
        // A schema that could not be fetched may be there next time.
        if judgement.failure.is_none() {
            let mut kept = kept();
            kept.insert(0, (key, judgement.clone()));
            kept.truncate(MOST_JUDGEMENTS_KEPT);
        }
        judgement
    }
}

pub(super) fn site_of(entry: &Entry, units: &[Unit]) -> Site {
    let unit = &units[entry.unit as usize];
    Site { file: entry.file.clone(), unit: Some(entry.unit), cluster: unit.cluster.filter(|_| unit.is_reconciled) }
}

/// The items of each cluster, in the order of their entries.
pub(super) fn by_cluster<T>(items: &ByEntry<T>, cluster_of: impl Fn(usize) -> Option<u32>) -> Vec<Vec<&(usize, T)>> {
    let mut clusters = std::collections::BTreeMap::<_, Vec<_>>::new();
    for run in items.chunk_by(|one, next| cluster_of(one.0) == cluster_of(next.0)) {
        clusters.entry(cluster_of(run[0].0)).or_default().extend(run);
    }
    clusters.into_values().collect()
}

pub(super) fn typed<'a>(kept: &'a Kept, entry: &'a Entry) -> Typed<'a> {
    let (node, label) = (kept.node(), &entry.label);
    Typed { node, api_version: label.api_version().unwrap_or_default(), kind: label.kind().unwrap_or_default() }
}
