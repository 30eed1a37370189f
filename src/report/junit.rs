//! JUnit XML: a suite for each file and a case for each object.

use std::io::{self, Write};

use super::{Report, Row};
use crate::validator::{Entry, Status};
use crate::wording::printable;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="kube-validate" {}>"#, totals(&report.entries, report.failures.len()))?;
    for entries in report.entries.chunk_by(|a, b| a.file == b.file) {
        writeln!(out, r#"  <testsuite name="{}" {}>"#, escape(&entries[0].file.to_string()), totals(entries, 0))?;
        entries.iter().try_for_each(|entry| case(entry, out))?;
        writeln!(out, "  </testsuite>")?;
    }
    if !report.failures.is_empty() {
        writeln!(out, r#"  <testsuite name="kube-validate" {}>"#, totals(&[], report.failures.len()))?;
        for failure in report.failures.iter().map(|failure| escape(failure)) {
            writeln!(out, r#"    <testcase name="{failure}" classname="kube-validate">"#)?;
            writeln!(out, "      <error message=\"{failure}\"/>\n    </testcase>")?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn totals(entries: &[Entry], errors: usize) -> String {
    let with = |status| entries.iter().filter(|entry| entry.status() == status).count();
    let (failures, skipped) = (with(Status::Invalid), with(Status::Skipped));
    format!(r#"tests="{}" failures="{failures}" errors="{errors}" skipped="{skipped}""#, entries.len() + errors)
}

fn case(entry: &Entry, out: &mut dyn Write) -> io::Result<()> {
    let (name, file) = (escape(&entry.label.to_string()), escape(&entry.file.to_string()));
    writeln!(out, r#"    <testcase name="{name}" classname="{file}" file="{file}" line="{}">"#, entry.line)?;
    let (failing, others): (Vec<_>, Vec<_>) = Row::of_entry(entry).partition(|row| row.finding.fails());
    let lines = |rows: &[Row<'_>]| rows.iter().map(|row| escape(&row.one_line())).collect::<Vec<_>>().join("\n");
    if let Some(first) = failing.first() {
        let (rule, message) = (escape(&first.finding.rule), escape(&first.headline()));
        writeln!(out, r#"      <failure type="{rule}" message="{message}">{}</failure>"#, lines(&failing))?;
    } else if let Some(skip) = entry.skip {
        writeln!(out, r#"      <skipped message="{}"/>"#, skip.reason())?;
    }
    if !others.is_empty() {
        writeln!(out, "      <system-out>{}</system-out>", lines(&others))?;
    }
    writeln!(out, "    </testcase>")
}

/// XML 1.0 cannot hold control characters or the two non-characters, even as references.
fn escape(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
