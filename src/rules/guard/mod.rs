//! `*.guard` files, in the language of CloudFormation Guard. Each rule sees a whole template or object as it is written.

mod evaluation;
mod failures;
mod file;
mod input;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Description;
use super::read::Read;
use crate::document::{FileName, Node};
use crate::finding::{Finding, Severity};
use failures::Failure;
use file::GuardFile;

#[derive(Default)]
pub(super) struct GuardRules {
    files: Vec<Arc<GuardFile>>,
    pub descriptions: Vec<Description>,
    /// An evaluation has passed the limit on time. Each further object would wait as long.
    is_stuck: AtomicBool,
}

impl GuardRules {
    pub fn add(&mut self, name: &FileName, bytes: &[u8]) -> Read<()> {
        let file = GuardFile::parse(name, bytes)?;
        let describe = |id: &str| Description { id: id.to_owned(), severity: Severity::Error, text: None };
        self.descriptions.extend(file.rule_ids().map(describe));
        self.files.push(Arc::new(file));
        Ok(())
    }

    pub fn check(&self, root: Node<'_>, report: &mut dyn FnMut(Finding)) {
        let Some(first) = self.descriptions.first() else { return };
        let (files, document, nodes) = (self.files.clone(), input::to_guard(root), root.ids().len());
        let evaluate = move || evaluation::failures(&files, document, nodes);
        let failures =
            if self.is_stuck.load(Ordering::Relaxed) { Err(worker::too_slow()) } else { worker::run(evaluate) };
        let failures = failures.unwrap_or_else(|reason| {
            self.is_stuck.store(true, Ordering::Relaxed);
            vec![Failure::to_run(&first.id, &format!("Guard, with this rule or another, {reason}"))]
        });
        failures.into_iter().filter_map(|failure| failure.into_finding(root)).for_each(report);
    }
}
