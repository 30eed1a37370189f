//! One `file:line:column:` line for each finding.

use std::io::{self, Write};

use super::{Detail, Report, Row};
use crate::wording::printable;

pub(super) fn write(report: &Report, detail: Detail, out: &mut dyn Write) -> io::Result<()> {
    let mut rows = Row::all(report).into_iter().filter(|row| row.is_shown(detail));
    rows.try_for_each(|row| writeln!(out, "{}", printable(&row.one_line())))
}
