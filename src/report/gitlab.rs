//! GitLab's Code Quality report.

use std::io::{self, Write};

use serde_json::json;

use super::fingerprint::Fingerprints;
use super::json::write_array;
use super::{Detail, Report, Row};
use crate::wording::printable;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut fingerprints = Fingerprints::default();
    let issue = |row: Row<'_>| {
        let severity = match row.is_shown(Detail::Normal) {
            true if row.finding.fails() => "major",
            true => "minor",
            false => "info",
        };
        json!({
            "description": printable(&row.sentence()),
            "check_name": row.finding.rule,
            "fingerprint": fingerprints.next(&row),
            "severity": severity,
            "location": {"path": row.portable_file(), "lines": {"begin": row.finding.region.start.line}},
        })
    };
    write_array(Row::all(report).into_iter().map(issue), out)?;
    writeln!(out)
}
