//! From what each target finds to what a report says: each finding once, under the file in which it stands.

use std::borrow::Cow;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use crate::document::FileName;
use crate::finding::{Finding, Region, Severity};
use crate::source::normalized;
use crate::validator::{Entry, Skip, Status};

/// What makes two findings one mistake.
type Mistake = (Cow<'static, str>, Severity, Region, String, Option<String>);

/// Joins the entries of several targets.
#[derive(Default)]
pub(super) struct Merger {
    entries: Vec<Entry>,
    by_digest: HashMap<u64, usize>,
    /// The entry and the place within it of each finding.
    by_mistake: HashMap<Mistake, (usize, usize)>,
}

impl Merger {
    /// `digest` is the same for an object that comes out the same, and 0 for an entry without one.
    pub fn add(&mut self, mut entry: Entry, digest: u64, target: Option<&Arc<str>>) {
        let was_invalid = entry.status() == Status::Invalid;
        let mut twin = self.by_digest.get(&digest).copied().filter(|_| digest != 0);
        let (mut fresh, mut first_failure) = (Vec::new(), None);
        for mut reported in std::mem::take(&mut entry.findings) {
            let Finding { rule, severity, region, message, acknowledgement, .. } = &reported.finding;
            let mistake = (rule.clone(), *severity, region.clone(), message.clone(), acknowledgement.clone());
            match self.by_mistake.get(&mistake) {
                Some(&(index, place)) => {
                    note(&mut self.entries[index].findings[place].finding.targets, target);
                    first_failure = first_failure.or(reported.finding.fails().then_some(index));
                }
                None => {
                    note(&mut reported.finding.targets, target);
                    fresh.push((mistake, reported));
                }
            }
        }
        // What fails only by mistakes that are reported already is the same object in another guise.
        if was_invalid && fresh.iter().all(|(_, reported)| !reported.finding.fails()) {
            twin = twin.or(first_failure);
        } else if digest == 0 && fresh.is_empty() {
            return;
        }
        let index = twin.unwrap_or_else(|| {
            self.entries.push(entry.clone());
            self.entries.len() - 1
        });
        self.by_digest.entry(digest).or_insert(index);
        let merged = &mut self.entries[index];
        merged.skip = merged.skip.and(entry.skip);
        note(&mut merged.targets, target);
        for (mistake, reported) in fresh {
            self.by_mistake.insert(mistake, (index, merged.findings.len()));
            merged.findings.push(reported);
        }
    }

    pub fn finish(self) -> Vec<Entry> {
        self.entries
    }
}

/// Targets come one after another, so only the last can be the same.
fn note(targets: &mut Vec<Arc<str>>, target: Option<&Arc<str>>) {
    targets.extend(target.filter(|target| targets.last() != Some(target)).cloned());
}

/// An entry for each file in which `entry` has findings. The summary counts the first.
pub(super) fn split_by_file(mut entry: Entry) -> Vec<Entry> {
    let is_invalid = entry.status() == Status::Invalid;
    if entry.skip == Some(Skip::NoObject) && !is_invalid {
        entry.objects = 0;
    }
    let mut findings = std::mem::take(&mut entry.findings);
    if findings.is_empty() {
        return vec![entry];
    }
    findings.sort_by(|one, other| one.finding.region.cmp(&other.finding.region));
    let of_file = |(number, findings): (usize, &[crate::validator::Reported])| {
        let Region { file, start, .. } = &findings[0].finding.region;
        Entry {
            line: if *file == entry.file { entry.line } else { start.line },
            file: file.clone(),
            objects: if number == 0 { entry.objects } else { 0 },
            fails_elsewhere: is_invalid,
            findings: findings.to_vec(),
            ..entry.clone()
        }
    };
    findings
        .chunk_by(|one, next| one.finding.region.file == next.finding.region.file)
        .enumerate()
        .map(of_file)
        .collect()
}

/// Names each file as the user named it or its folder, however a target reached it.
pub(super) struct Spelling {
    /// By absolute path.
    named: HashMap<PathBuf, PathBuf>,
    known: HashMap<FileName, FileName>,
}

impl Spelling {
    pub fn of<'a>(paths: impl Iterator<Item = &'a Path>) -> Self {
        Self { named: paths.map(|path| (normalized(path), path.to_owned())).collect(), known: HashMap::default() }
    }

    pub fn respell(&mut self, file: &mut FileName) {
        *file = match self.known.entry(file.clone()) {
            Occupied(known) => known.get().clone(),
            Vacant(new) => {
                let absolute = file.path().map(normalized).unwrap_or_default();
                let spelt = absolute.ancestors().find_map(|above| {
                    let (named, rest) = (self.named.get(above)?, absolute.strip_prefix(above).ok()?);
                    Some(FileName::new(if above == absolute { named.clone() } else { named.join(rest) }))
                });
                new.insert(spelt.unwrap_or_else(|| file.clone())).clone()
            }
        };
    }

    pub fn respell_entry(&mut self, entry: &mut Entry) {
        self.respell(&mut entry.file);
        for Finding { region, related, fix, .. } in entry.findings.iter_mut().map(|reported| &mut reported.finding) {
            let edits = fix.iter_mut().flat_map(|fix| &mut fix.edits).map(|edit| &mut edit.region);
            let regions = related.iter_mut().map(|related| &mut related.region).chain(edits).chain([region]);
            regions.for_each(|region| self.respell(&mut region.file));
        }
    }
}
