//! Built-in checks across objects.
//!
//! Each object leaves a few [`Facts`] behind, and [`resolve`] joins them once the whole input is read. Every check is
//! the same question: is there an object of this name, or a pod with these labels, and has it this key or port?

mod facts;
mod gather;
mod index;
mod pods;
mod report;
mod selector_index;
#[cfg(test)]
mod tests;

use foldhash::{HashMap, HashSet};

pub(crate) use facts::Facts;
pub(crate) use gather::visit;

use crate::finding::{Finding, Rule};
use index::Index;

const WORTH_TWO_THREADS: usize = 5000;

/// The file or stream that holds an object, and that file's folder, each by a number of the caller's choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    pub file: u32,
    pub folder: u32,
}

pub(crate) fn rules() -> impl Iterator<Item = &'static Rule> {
    report::RULES.iter().copied()
}

/// Whether `finding` says that the input lacks an object.
pub(crate) fn tells_of_absence(finding: &Finding) -> bool {
    [&report::REFERENCE, &report::SELECTOR].iter().any(|rule| rule.id == finding.rule)
}

/// The findings across `objects`, which are in input order. Each comes with a number, which its findings get.
pub(crate) fn resolve<'a>(objects: impl IntoIterator<Item = (usize, Origin, &'a Facts)>) -> Vec<(usize, Finding)> {
    let objects: Vec<_> = objects.into_iter().collect();
    let (duplicates, references) = match objects.len() {
        ..WORTH_TWO_THREADS => (duplicates(&objects), references(&objects)),
        _ => rayon::join(|| duplicates(&objects), || references(&objects)),
    };
    duplicates.into_iter().chain(references).collect()
}

fn references(objects: &[(usize, Origin, &Facts)]) -> Vec<(usize, Finding)> {
    let index = match Index::of(objects) {
        Ok(index) => index,
        Err((number, facts)) => return vec![(number, report::too_involved(facts))],
    };
    let (mut findings, mut reported) = (Vec::new(), HashSet::default());
    for &(number, origin, facts) in objects {
        for reference in facts.references() {
            let finding = match &reference.member {
                Some(member) => {
                    index.lacking(reference, member, origin).map(|held| report::lacking(reference, member, held))
                }
                // An object may name one missing Secret many times, and it is still one mistake.
                None => (index.is_missing(reference) && reported.insert((number, reference.target)))
                    .then(|| report::missing(reference)),
            };
            findings.extend(finding.map(|finding| (number, finding)));
        }
    }
    findings
}

fn duplicates(objects: &[(usize, Origin, &Facts)]) -> Vec<(usize, Finding)> {
    let mut findings = Vec::new();
    let mut seen = HashMap::default();
    for file in objects.chunk_by(|one, next| one.1.file == next.1.file).filter(|file| file.len() > 1) {
        seen.clear();
        seen.shrink_to(2 * file.len());
        for &(number, _, facts) in file {
            let first = facts.identity().map(|identity| *seen.entry(identity).or_insert(facts));
            if let Some(first) = first.filter(|first| !std::ptr::eq(*first, facts)) {
                findings.push((number, report::duplicate(facts, first)));
            }
        }
    }
    findings
}
