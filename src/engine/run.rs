//! The result of a run, as reports read it.

use std::fmt;

use crate::finding::{Finding, Severity};
use crate::validator::{Entry, Skip, Status};
use crate::wording::count;

#[derive(Debug, Default)]
pub(crate) struct Run {
    pub files: Vec<String>,
    /// In input order.
    pub entries: Vec<Entry>,
    /// What kept the run from checking all of its input.
    pub failures: Vec<String>,
    /// The user's rules that have a description, each after its id.
    pub own_rules: Vec<(String, String)>,
}

#[derive(Debug, Default, serde::Serialize)]
pub(crate) struct Summary {
    pub valid: usize,
    pub invalid: usize,
    pub skipped: usize,
    pub errors: usize,
    pub warnings: usize,
    pub acknowledged: usize,
}

impl Run {
    pub fn file_of(&self, entry: &Entry) -> &str {
        &self.files[entry.file as usize]
    }

    /// Adds a finding about a file that is no input, such as the configuration.
    pub fn remark(&mut self, file: &str, finding: Finding) {
        match self.entries.last_mut() {
            Some(last) if last.skip == Some(Skip::Settings) && self.files[last.file as usize] == file => {
                last.findings.push(finding.into());
            }
            _ => {
                let (index, findings) = (self.files.len() as u32, vec![finding.into()]);
                self.entries.push(Entry {
                    file: index,
                    line: 1,
                    skip: Some(Skip::Settings),
                    findings,
                    ..Entry::default()
                });
                self.files.push(file.to_owned());
            }
        }
    }

    pub fn summary(&self) -> Summary {
        let mut summary = Summary::default();
        for entry in &self.entries {
            *match entry.status() {
                Status::Valid => &mut summary.valid,
                Status::Invalid => &mut summary.invalid,
                Status::Skipped => &mut summary.skipped,
            } += 1;
            for finding in entry.findings.iter().map(|reported| &reported.finding) {
                *match finding.severity {
                    _ if finding.acknowledgement.is_some() => &mut summary.acknowledged,
                    Severity::Error => &mut summary.errors,
                    Severity::Warning => &mut summary.warnings,
                } += 1;
            }
        }
        summary
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { valid, invalid, skipped, errors, warnings, acknowledged } = *self;
        write!(
            f,
            "{valid} valid, {invalid} invalid, {skipped} skipped; {}, {}",
            count(errors, "error"),
            count(warnings, "warning")
        )?;
        if acknowledged > 0 { write!(f, ", {acknowledged} acknowledged") } else { Ok(()) }
    }
}
