//! The Test Anything Protocol, version 13: a test for each object.

use std::io::{self, Write};

use super::Row;
use crate::engine::Run;
use crate::validator::Status;
use crate::wording::printable;

pub(super) fn write(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "TAP version 13\n1..{}", run.entries.len())?;
    for (number, entry) in (1..).zip(&run.entries) {
        let description = format!("{}:{} {}", run.file_of(entry), entry.line, entry.label);
        // After an unescaped `#`, a name could pass itself off as a SKIP or TODO directive.
        let description = printable(&description).replace('\\', "\\\\").replace('#', "\\#");
        match (entry.status(), entry.skip) {
            (Status::Invalid, _) => writeln!(out, "not ok {number} - {description}")?,
            (_, Some(skip)) => writeln!(out, "ok {number} - {description} # SKIP {}", skip.reason())?,
            (_, None) => writeln!(out, "ok {number} - {description}")?,
        }
        Row::of_entry(run, entry).try_for_each(|row| writeln!(out, "# {}", printable(&row.one_line())))?;
    }
    if run.failures.is_empty() { Ok(()) } else { writeln!(out, "Bail out! {}", printable(&run.failures.join("; "))) }
}
