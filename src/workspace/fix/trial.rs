//! Trying some fixes together, and judging them by the reports before and after.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::draft::Draft;
use crate::document::{self, FieldPath, Position};
use crate::finding::{Edit, Finding, Safety};
use crate::report::Report;
use crate::source::{Files, git, normalized};
use crate::validator::{Entry, Skip, Status};

/// What a finding keeps when lines move.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Identity {
    file: PathBuf,
    object: Object,
    rule: Cow<'static, str>,
    path: FieldPath,
    message: String,
}

/// The kind in lower case, the namespace and the name.
type Object = [String; 3];

fn object_of(entry: &Entry) -> Object {
    let [kind, namespace, name] = [entry.kind(), entry.namespace(), entry.name()].map(Option::unwrap_or_default);
    [kind.to_lowercase(), namespace.to_owned(), name.to_owned()]
}

impl Identity {
    pub fn of(entry: &Entry, finding: &Finding) -> Self {
        let (rule, path, message) = (finding.rule.clone(), finding.path.clone(), finding.message.clone());
        Self { file: normalized(entry.file()), object: object_of(entry), rule, path, message }
    }
}

pub(super) struct Candidate {
    pub identity: Identity,
    /// Absolute.
    pub file: PathBuf,
    edits: Vec<Edit>,
    targets: Vec<Arc<str>>,
}

impl Candidate {
    /// The fixes in `report` that are `wanted` and leave each other alone, in the order of their files and places.
    pub fn all(report: &Report, most: Safety, mut wanted: impl FnMut(&Self) -> bool) -> Vec<Self> {
        let candidate = |(entry, finding): (&Entry, &Finding)| {
            let fix = finding.fix().filter(|fix| fix.safety <= most && finding.acknowledgement.is_none())?;
            let (file, identity) = (normalized(fix.edits.first()?.file()?), Identity::of(entry, finding));
            Some(Self { identity, file, edits: fix.edits.clone(), targets: finding.targets.clone() })
        };
        let mut all: Vec<_> = findings(report).filter_map(candidate).filter(|it| wanted(it)).collect();
        all.sort_by(|one, other| (&one.file, one.span().start).cmp(&(&other.file, other.span().start)));
        all.dedup_by(|later, kept| later.file == kept.file && later.span().start <= kept.span().end);
        all
    }

    /// The file or folder within which it may have an effect. Other targets may use the file of one.
    pub fn reach(&self, files: &dyn Files) -> &Path {
        git::top_of(&self.file, files).filter(|_| !self.targets.is_empty()).unwrap_or(&self.file)
    }

    fn span(&self) -> Range<Position> {
        self.edits[0].start()..self.edits[self.edits.len() - 1].end()
    }
}

pub(super) struct Trial<'a> {
    /// For each file, its fixes in order, each with the place of its new text.
    applied: BTreeMap<&'a PathBuf, Vec<(&'a Candidate, Range<Position>)>>,
    /// Those whose places the file does not have.
    misplaced: Vec<Identity>,
    earlier: Vec<(&'a PathBuf, Vec<u8>)>,
}

impl<'a> Trial<'a> {
    pub fn start(draft: &mut Draft, batch: &'a [Candidate]) -> Self {
        let mut trial = Self { applied: BTreeMap::new(), misplaced: Vec::new(), earlier: Vec::new() };
        for candidates in batch.chunk_by(|one, next| one.file == next.file) {
            let file = &candidates[0].file;
            let edits = candidates.iter().flat_map(|it| &it.edits).map(|edit| (edit.start()..edit.end(), edit.text()));
            let Some((bytes, places)) = document::spliced(draft.bytes(file), edits) else {
                trial.misplaced.extend(candidates.iter().map(|candidate| candidate.identity.clone()));
                continue;
            };
            trial.earlier.push((file, draft.replace(file, bytes)));
            let mut places = places.into_iter();
            let placed = candidates.iter().filter_map(|candidate| {
                let own = places.by_ref().take(candidate.edits.len());
                Some((candidate, own.reduce(|all, place| all.start..place.end)?))
            });
            trial.applied.insert(file, placed.collect());
        }
        trial
    }

    pub fn undo(self, draft: &mut Draft) {
        self.earlier.into_iter().for_each(|(file, bytes)| _ = draft.replace(file, bytes));
    }

    /// The fixes that are to be refused. `None` if harm was done, and it does not show by which.
    pub fn culprits(&self, before: &Report, after: &Report) -> Option<Vec<Identity>> {
        let identities = |report| tally(findings(report).map(|(entry, finding)| Identity::of(entry, finding)));
        let (old, new) = (identities(before), identities(after));
        let applied = self.applied.values().flatten().map(|(candidate, _)| &candidate.identity);
        let stayed = applied.filter(|identity| new.contains_key(identity) && new.get(identity) >= old.get(identity));
        let brought = findings(after).filter(|(_, finding)| finding.fails()).filter_map(|(entry, finding)| {
            let identity = Identity::of(entry, finding);
            let fixes = self.applied.get(&identity.file).filter(|_| !old.contains_key(&identity))?;
            let (candidate, place) = fixes.get(fixes.partition_point(|(_, place)| place.end <= finding.position()))?;
            // A fix may uncover the next mistake in its value, but must not make one for another user of it.
            let is_for_another = finding.targets.iter().any(|target| !candidate.targets.contains(target))
                || identity.object[1..] != candidate.identity.object[1..] && !candidate.identity.object[2].is_empty()
                || identity.rule == candidate.identity.rule
                    && candidate.edits.len() == 1
                    && finding.position() == place.start;
            (place.start <= finding.position() && is_for_another).then_some(&candidate.identity)
        });
        let culprits: Vec<_> = stayed.chain(brought).chain(&self.misplaced).cloned().collect();
        (!culprits.is_empty() || !is_worse(before, after)).then_some(culprits)
    }
}

/// Whether less can be read or rendered, a patch has lost its object, or a valid object is so no longer.
fn is_worse(before: &Report, after: &Report) -> bool {
    let without_object = |report| {
        let is_objectless = |entry: &Entry| entry.skip == Some(Skip::NoObject);
        let found = findings(report).filter(|(entry, it)| is_objectless(entry) || it.rule == crate::schema::SYNTAX.id);
        let errors = found.clone().filter(|(_, finding)| finding.fails()).count();
        (report.failures.len(), errors, found.count())
    };
    let with = |status, report: &Report| tally(report.entries.iter().filter(|it| it.status() == status).map(object_of));
    let (valid, still_valid, invalid) =
        (with(Status::Valid, before), with(Status::Valid, after), with(Status::Invalid, after));
    let is_spoilt = |(object, number)| still_valid.get(object) < Some(number) && invalid.contains_key(object);
    without_object(after) > without_object(before) || valid.iter().any(is_spoilt)
}

fn findings(report: &Report) -> impl Iterator<Item = (&Entry, &Finding)> + Clone {
    report.entries.iter().flat_map(|entry| entry.findings.iter().map(move |reported| (entry, &reported.finding)))
}

fn tally<T: Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> HashMap<T, usize> {
    let mut tally = HashMap::default();
    items.for_each(|item| *tally.entry(item).or_default() += 1);
    tally
}
