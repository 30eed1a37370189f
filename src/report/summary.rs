//! The last lines of a report for people: what was checked, and what was not.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::Report;
use crate::finding::{Finding, Safety};
use crate::validator::{Skip, Status};
use crate::wording::{count, printable, shortened};

/// So many names stand for all that has one reason. `--verbose` lists them all.
const MOST_NAMED: usize = 3;
const LONGEST_NAME: usize = 60;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut tools = BTreeMap::<_, usize>::new();
    report.targets.iter().for_each(|tool| *tools.entry(tool.name()).or_default() += 1);
    if !tools.is_empty() {
        let tools: Vec<_> = tools.iter().map(|(tool, number)| format!("{number} {tool}")).collect();
        writeln!(out, "rendered: {} ({})", count(report.targets.len(), "target"), tools.join(", "))?;
    }
    let mut left_out = BTreeMap::<_, Vec<_>>::new();
    report
        .unchecked
        .iter()
        .for_each(|unchecked| left_out.entry(unchecked.reason).or_default().push(unchecked.what.as_str()));
    let skipped = report.entries.iter().filter(|entry| entry.status() == Status::Skipped && entry.objects > 0);
    for (entry, skip) in skipped.filter_map(|entry| Some((entry, entry.skip?))) {
        // The others were never meant for a cluster, or the user has asked for it.
        if matches!(skip, Skip::NoSchema | Skip::UnknownType | Skip::NotDeployed | Skip::Chart) {
            left_out.entry(skip.reason()).or_default().push(entry.kind().or(entry.file().to_str()).unwrap_or_default());
        }
    }
    for (reason, mut names) in left_out {
        let number = names.len();
        names.sort_unstable();
        names.dedup();
        let shown: Vec<_> = names.iter().take(MOST_NAMED).map(|name| shortened(name, LONGEST_NAME)).collect();
        let more = if names.len() > MOST_NAMED { ", …" } else { "" };
        writeln!(out, "not checked: {number} × {reason} ({}{more})", printable(&shown.join(", ")))?;
    }
    write_fixable(report, out)?;
    let versions: Vec<_> = report.versions.iter().map(ToString::to_string).collect();
    match report.entries.iter().any(|entry| entry.api_version().is_some()) && !versions.is_empty() {
        true => writeln!(out, "{} (Kubernetes {})", report.summary(), versions.join(", ")),
        false => writeln!(out, "{}", report.summary()),
    }
}

fn write_fixable(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let fixes = || report.findings().filter(|finding| finding.acknowledgement.is_none()).filter_map(Finding::fix);
    let safe = fixes().filter(|fix| fix.safety == Safety::Safe).count();
    match (safe, fixes().count() - safe) {
        (0, 0) => Ok(()),
        (_, 0) => writeln!(out, "fixable: {safe} with --fix"),
        (0, guesses) => writeln!(out, "fixable: {guesses} with --fix --unsafe-fixes"),
        (_, guesses) => writeln!(out, "fixable: {safe} with --fix, and {guesses} more with --unsafe-fixes"),
    }
}
