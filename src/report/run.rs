//! The result of a run.

use std::fmt;
use std::path::Path;

use crate::deploy::{Tool, Unchecked};
use crate::finding::{Finding, Severity};
use crate::validator::{Entry, Status};
use crate::version::KubernetesVersion;
use crate::wording::count;

/// What a run has found, and what it could not check.
#[derive(Debug, Default)]
pub struct Report {
    pub(crate) entries: Vec<Entry>,
    pub(crate) failures: Vec<String>,
    pub(crate) unchecked: Vec<Unchecked>,
    /// The tool of each target that was checked.
    pub(crate) targets: Vec<Tool>,
    /// The user's rules that have a description, each after its id.
    pub(crate) own_rules: Vec<crate::rules::Description>,
    pub(crate) versions: Vec<KubernetesVersion>,
    /// Left out by `only_new`.
    pub(crate) earlier_findings: usize,
    pub(crate) denies_warnings: bool,
}

/// The first three numbers count objects, and the others findings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Objects with no error.
    pub valid: usize,
    /// Objects with an error, and what could not be parsed or rendered.
    pub invalid: usize,
    /// Objects that were not checked.
    pub skipped: usize,
    /// Errors that are not acknowledged.
    pub errors: usize,
    /// Warnings that are not acknowledged.
    pub warnings: usize,
    /// Findings that are accepted with a reason.
    pub acknowledged: usize,
    /// Findings that the old side has too, and that `only_new` leaves out.
    #[serde(skip_serializing_if = "is_zero")]
    pub earlier: usize,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

impl Report {
    /// In input order, or by file if there are targets.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Those of all entries.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.entries.iter().flat_map(Entry::findings)
    }

    /// What kept the run from reading all of its input. With any, the rest of the report is incomplete.
    pub fn failures(&self) -> &[String] {
        &self.failures
    }

    /// What is deployed or named, and was left out.
    pub fn unchecked(&self) -> &[Unchecked] {
        &self.unchecked
    }

    /// Whether there is no failure and no error, nor a warning if the options deny those.
    pub fn has_passed(&self) -> bool {
        let Summary { errors, warnings, .. } = self.summary();
        self.failures.is_empty() && errors == 0 && !(self.denies_warnings && warnings > 0)
    }

    /// The numbers of objects and findings.
    pub fn summary(&self) -> Summary {
        let mut summary = Summary { earlier: self.earlier_findings, ..Summary::default() };
        for entry in &self.entries {
            *match entry.status() {
                Status::Valid => &mut summary.valid,
                Status::Invalid => &mut summary.invalid,
                Status::Skipped => &mut summary.skipped,
            } += entry.objects as usize;
            for finding in entry.findings() {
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

impl Unchecked {
    /// Its name: a URL, a chart, a plugin's kind or a path.
    pub fn what(&self) -> &str {
        &self.what
    }

    /// Why it was left out, such as "a remote base". The wording may change between releases.
    pub fn reason(&self) -> &str {
        self.reason
    }

    /// The file that names it.
    pub fn file(&self) -> &Path {
        self.at.file.path().unwrap_or(Path::new(""))
    }

    /// The line that names it.
    pub fn line(&self) -> usize {
        self.at.start.line()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { valid, invalid, skipped, errors, warnings, acknowledged, earlier } = *self;
        write!(
            f,
            "{valid} valid, {invalid} invalid, {skipped} skipped; {}, {}",
            count(errors, "error"),
            count(warnings, "warning")
        )?;
        let others = [(acknowledged, "acknowledged"), (earlier, "from before this change")];
        others.iter().filter(|(number, _)| *number > 0).try_for_each(|(number, what)| write!(f, ", {number} {what}"))
    }
}
