//! Telling the findings that a change brings from those that were there before it.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use crate::finding::Finding;
use crate::report::Report;
use crate::validator::{Entry, Skip};

/// How often the old side has each finding. Lines and file names do not count, since a change moves them.
pub(super) struct EarlierFindings(HashMap<String, usize>);

impl EarlierFindings {
    pub fn of(report: &Report) -> Self {
        let mut counts = HashMap::default();
        for entry in &report.entries {
            entry
                .findings()
                .filter(|it| it.acknowledgement.is_none())
                .for_each(|it| *counts.entry(key(entry, it)).or_default() += 1);
        }
        Self(counts)
    }

    /// Takes them out of `report`, which then only counts them.
    pub fn take_from(&self, report: &mut Report) {
        let mut left = self.0.clone();
        let mut has_failing_part = false;
        for index in 0..report.entries.len() {
            let entry = &mut report.entries[index];
            let mut is_old = |finding: &Finding| {
                let count =
                    left.get_mut(&key(entry, finding)).filter(|count| **count > 0 && finding.acknowledgement.is_none());
                count.map(|count| *count -= 1).is_some()
            };
            let mut verdicts = entry.findings().map(&mut is_old).collect::<Vec<_>>().into_iter();
            report.earlier_findings += entry.findings.extract_if(.., |_| verdicts.next() == Some(true)).count();
            has_failing_part |= std::mem::take(&mut entry.fails_elsewhere);
        }
        if has_failing_part {
            count_each_object_by_its_new_errors(&mut report.entries);
        }
        report
            .entries
            .retain(|entry| !entry.findings.is_empty() || (entry.objects > 0 && entry.skip != Some(Skip::NoObject)));
    }
}

/// An object is counted by one of its entries, which must know of the errors in the others.
fn count_each_object_by_its_new_errors(entries: &mut [Entry]) {
    let object = |entry: &Entry| (entry.unit, entry.label.to_string());
    let failing: foldhash::HashSet<_> =
        entries.iter().filter(|it| it.findings().any(Finding::fails)).map(object).collect();
    for entry in entries.iter_mut().filter(|entry| !entry.targets.is_empty() && entry.kind().is_some()) {
        entry.fails_elsewhere = failing.contains(&object(entry));
    }
}

fn key(entry: &Entry, finding: &Finding) -> String {
    // Other places, as `web.yaml:12` or `line 12`, and the indexes of items, which shift as others come and go.
    static MOVABLE: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"[^ `]+\.(yaml|yml|json):\d+|line \d+|\[\d+\]").ok());
    let text = format!("{}\n{}", finding.path, finding.message);
    let lasting = MOVABLE.as_ref().map_or(text.as_str().into(), |movable| movable.replace_all(&text, ""));
    // An object in a list is named from its own root.
    format!("{}\n{}\n{}\n{}", entry.label, finding.rule, finding.severity, lasting.trim_start_matches("items."))
}
