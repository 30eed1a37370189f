//! What a pull has done.

use std::fmt;

use crate::deploy::pulled::{Item, Remote};
use crate::report::for_log;

/// What a [`Pull`](super::Pull) has done. Shown, it is what the command prints.
#[derive(Clone, Debug, Default)]
pub struct PullReport {
    pub(super) folder: String,
    pub(super) fetched: Vec<Item>,
    pub(super) removed: Vec<Item>,
    pub(super) unchanged: usize,
    pub(super) absent: Vec<Remote>,
    pub(super) failures: Vec<String>,
}

impl PullReport {
    /// Each thing that could not be had, with the cause. All else was pulled.
    pub fn failures(&self) -> &[String] {
        &self.failures
    }

    /// The last line of the report: how many items were fetched, kept and removed.
    pub fn summary(&self) -> String {
        let Self { folder, fetched, removed, unchanged, absent, failures } = self;
        let rare = [(removed.len(), "removed"), (absent.len(), "without a schema"), (failures.len(), "failed")];
        let rare: String =
            rare.iter().filter(|it| it.0 > 0).map(|(number, what)| format!(", {number} {what}")).collect();
        for_log(&format!("{folder}: {} fetched, {unchanged} unchanged{rare}", fetched.len()))
    }
}

impl fmt::Display for PullReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fetched = self.fetched.iter().map(|Item { remote, resolved, .. }| match remote {
            Remote::Chart(_) | Remote::Git { .. } if resolved != remote.version() => {
                format!("fetched   {remote} ({resolved})")
            }
            _ => format!("fetched   {remote}"),
        });
        let removed = self.removed.iter().map(|item| format!("removed   {}", item.remote));
        let absent = self.absent.iter().map(|remote| format!("no schema {remote}"));
        fetched.chain(removed).chain(absent).try_for_each(|line| writeln!(f, "{}", for_log(&line)))?;
        writeln!(f, "{}", self.summary())
    }
}
