//! GitHub Actions' workflow commands, which annotate a pull request.

use std::io::{self, Write};

use super::{Detail, Report, Row};
use crate::finding::Region;
use crate::wording::printable;

pub(super) fn write(report: &Report, detail: Detail, out: &mut dyn Write) -> io::Result<()> {
    for row in Row::all(report).into_iter().filter(|row| row.is_shown(detail)) {
        let finding = row.finding;
        let level = if finding.acknowledgement.is_some() { "notice".to_owned() } else { finding.severity.to_string() };
        let Region { start, end, .. } = finding.region;
        write!(out, "::{level} file={},line={},col={}", property(&row.portable_file()), start.line, start.column)?;
        if end.line == start.line {
            write!(out, ",endColumn={}", end.column)?;
        }
        writeln!(out, ",title={}::{}", property(&finding.rule), data(&row.sentence()))?;
    }
    if detail == Detail::Quiet { Ok(()) } else { super::summary::write(report, out) }
}

fn data(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
