//! The Test Anything Protocol, version 13: a test for each object.

use std::io::{self, Write};

use super::{Report, Row};
use crate::validator::Status;
use crate::wording::printable;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "TAP version 13\n1..{}", report.entries.len())?;
    for (number, entry) in (1..).zip(&report.entries) {
        let description = format!("{}:{} {}", entry.file, entry.line, entry.label);
        // After an unescaped `#`, a name could pass itself off as a SKIP or TODO directive.
        let description = printable(&description).replace('\\', "\\\\").replace('#', "\\#");
        match (entry.status(), entry.skip) {
            (Status::Invalid, _) => writeln!(out, "not ok {number} - {description}")?,
            (_, Some(skip)) => writeln!(out, "ok {number} - {description} # SKIP {}", skip.reason())?,
            (_, None) => writeln!(out, "ok {number} - {description}")?,
        }
        Row::of_entry(entry).try_for_each(|row| writeln!(out, "# {}", printable(&row.one_line())))?;
    }
    if report.failures.is_empty() {
        Ok(())
    } else {
        writeln!(out, "Bail out! {}", printable(&report.failures.join("; ")))
    }
}
