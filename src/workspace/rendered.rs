//! Checking what targets render. An object that comes out the same in many is checked once.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::against::OldSide;
use super::plan::Planned;
use super::progress::Progress;
use crate::deploy::{Rendering, Target, Tool};
use crate::document::{FileName, Value};
use crate::finding::Finding;
use crate::rules::DeployedPolicies;
use crate::stored::ApplyMode;
use crate::update::Method;
use crate::validator::{Arrival, Entry, Label, Outcome, Reading, Role, Skip, Unit, Validator};

/// What was checked in the last run.
#[derive(Default)]
pub(super) struct RenderedMemory {
    /// By the address of an object, which is held on to.
    digests: HashMap<usize, (Value, u64)>,
    outcomes: HashMap<u64, Outcome>,
}

pub(super) struct RenderedRun<'a> {
    pub validator: &'a Validator,
    pub progress: &'a Progress,
    pub mode: Option<ApplyMode>,
    pub old: Option<&'a OldSide>,
    /// Another run may follow.
    pub is_kept: bool,
}

/// One object of one target.
struct Occurrence<'a> {
    /// The same for objects that get the same verdict in the same places.
    key: u64,
    object: &'a Value,
    arrival: Arrival,
}

impl RenderedRun<'_> {
    /// Appends the outcome of `targets`, which are the units from `first_unit` on.
    ///
    /// Returns a digest for each entry that it adds, which is the same for an object that comes out the same.
    pub fn check(
        &self,
        targets: &[Planned],
        first_unit: u32,
        memory: &mut RenderedMemory,
        outcome: &mut Outcome,
    ) -> Vec<u64> {
        let reported: HashSet<_> = targets.iter().filter(|it| it.is_reported).map(|it| it.target.cluster).collect();
        let policed = policed_clusters(targets, |cluster| reported.contains(&cluster));
        let occurrences = targets.par_iter().map(|Planned { target, .. }| {
            self.occurrences(target, memory, reported.contains(&target.cluster), policed.contains(&target.cluster))
        });
        let occurrences: Vec<_> = occurrences.collect();

        let mut earlier = std::mem::take(&mut memory.outcomes);
        let (mut seen, mut fresh) = (HashSet::default(), Vec::new());
        for (_, occurrence) in occurrences.iter().flatten().filter(|(_, it)| seen.insert(it.key)) {
            match earlier.remove(&occurrence.key) {
                Some(known) => _ = memory.outcomes.insert(occurrence.key, known),
                None => fresh.push(occurrence),
            }
        }
        memory.outcomes.extend(fresh.into_par_iter().map(|it| (it.key, self.check_one(it))).collect::<Vec<_>>());
        if self.is_kept {
            let digests =
                occurrences.iter().flatten().map(|(digest, it)| (address(it.object), (it.object.clone(), *digest)));
            // What is no mapping, or an empty one, has no address of its own.
            memory.digests = digests.filter(|(_, (object, _))| !object.pairs().is_empty()).collect();
        }

        let mut of_entries = Vec::new();
        for (unit, (planned, occurrences)) in (first_unit..).zip(targets.iter().zip(&occurrences)) {
            let first = outcome.entries.len();
            for finding in planned.target.rendering.findings.iter().filter(|_| planned.is_reported) {
                self.validator.add_without_object(finding.clone(), unit, outcome);
            }
            of_entries.extend(std::iter::repeat_n(0, outcome.entries.len() - first));
            for (digest, occurrence) in occurrences {
                let Some(known) = memory.outcomes.get(&occurrence.key) else { continue };
                of_entries.extend((0..known.entries.len() as u64).map(|item| digest.wrapping_add(item)));
                outcome.append(known.clone().in_unit(unit));
            }
        }
        of_entries
    }

    /// Each after its digest. Of a cluster that is not reported on, only the CRDs matter.
    fn occurrences<'t>(
        &self,
        target: &'t Target,
        memory: &RenderedMemory,
        is_wanted: bool,
        is_policed: bool,
    ) -> Vec<(u64, Occurrence<'t>)> {
        let pairing = self.old.map(|old| old.pairing_in(target));
        let namespace: Option<Arc<str>> = target.default_namespace.as_deref().map(Into::into);
        let method = Method { mode: target.apply_mode.or(self.mode), is_replaced: target.forces };
        let occurrence = |(object, role): (&'t Value, Role)| {
            let digest = memory.digests.get(&address(object)).map_or_else(|| digest(object), |(_, known)| *known);
            let old = pairing.as_ref().filter(|_| role != Role::Fragment).and_then(|pair| pair(object));
            let address = old.as_ref().map(|old| (Arc::as_ptr(&old.tree) as usize, old.node));
            let key = FixedState::default().hash_one((digest, role, &namespace, method, address, is_policed));
            let arrival = Arrival { role, namespace: namespace.clone(), method, old, is_policed };
            (digest, Occurrence { key, object, arrival })
        };
        let is_crd = |object: &Value| object.str_at("kind") == Some("CustomResourceDefinition");
        contents(&target.rendering).filter(|(object, _)| is_wanted || is_crd(object)).map(occurrence).collect()
    }

    fn check_one(&self, Occurrence { object, arrival, .. }: &Occurrence<'_>) -> Outcome {
        let mut outcome = Outcome::default();
        self.validator.check_document(
            Ok(object.to_tree()),
            &Reading { arrival: arrival.clone(), ..Reading::default() },
            &mut outcome,
        );
        self.progress.add(0, outcome.entries.len());
        outcome
    }
}

/// Those of the `wanted` clusters that deploy an admission policy.
pub(super) fn policed_clusters(targets: &[Planned], wanted: impl Fn(usize) -> bool + Sync) -> HashSet<usize> {
    let is_policy = |object: &Value| {
        let type_meta = object.str_at("apiVersion").zip(object.str_at("kind"));
        type_meta.is_some_and(|(api_version, kind)| DeployedPolicies::is_policy(api_version, kind))
    };
    let policed =
        targets.par_iter().filter(|it| wanted(it.target.cluster) && it.target.rendering.objects.iter().any(is_policy));
    policed.map(|planned| planned.target.cluster).collect()
}

fn contents(rendering: &Rendering) -> impl Iterator<Item = (&Value, Role)> {
    let role = if rendering.lacks_edits { Role::Unfinished } else { Role::Manifest };
    let objects = rendering.objects.iter().map(move |object| (object, role));
    objects.chain(rendering.fragments.iter().map(|fragment| (fragment, Role::Fragment)))
}

fn address(object: &Value) -> usize {
    object.pairs().as_ptr() as usize
}

/// Of all that it holds, and of where each part was written.
fn digest(object: &Value) -> u64 {
    fn add(value: &Value, hasher: &mut impl Hasher) {
        let (origin, children) = (value.origin(), value.items().len() + value.pairs().len());
        (origin.source().digest(), origin.bytes().start, value.kind(), children, value.text()).hash(hasher);
        value
            .items()
            .iter()
            .chain(value.pairs().iter().flat_map(|(key, value)| [key, value]))
            .for_each(|child| add(child, hasher));
    }
    let mut hasher = FixedState::default().build_hasher();
    add(object, &mut hasher);
    hasher.finish()
}

pub(super) fn label_of(object: &Value) -> Label {
    let metadata = |key| object.get("metadata").and_then(|metadata| metadata.get(key)).map(Value::text);
    Label::new([object.str_at("apiVersion"), object.str_at("kind"), metadata("name"), metadata("namespace")])
}

/// What the checks across objects know of each target.
pub(super) fn units(targets: &[Planned]) -> impl Iterator<Item = Unit> {
    let clusters_where = |holds: fn(&Target) -> bool| -> HashSet<_> {
        targets.iter().filter(|it| holds(&it.target)).map(|it| it.target.cluster).collect()
    };
    let reconciled = clusters_where(|target| matches!(target.tool, Tool::Flux | Tool::ArgoCd));
    let with_gaps = clusters_where(|target| !target.rendering.is_complete());
    targets.iter().map(move |Planned { target, .. }| Unit {
        file: FileName::clone(&target.declared_at.file),
        cluster: Some(target.cluster as u32),
        is_reconciled: reconciled.contains(&target.cluster),
        has_gaps: with_gaps.contains(&target.cluster),
    })
}

impl Validator {
    /// Adds an entry for a finding that belongs to no object, unless its rule is turned off.
    pub(super) fn add_without_object(&self, finding: Finding, unit: u32, outcome: &mut Outcome) {
        let mut entry =
            Entry { unit, skip: Some(Skip::NoObject), ..Entry::at(&finding.region.file, finding.region.start.line) };
        self.settle(&mut entry, vec![finding.into()], None, &mut outcome.used_exemptions);
        outcome.entries.extend((!entry.findings.is_empty()).then_some(entry));
    }
}
