//! Applying the fixes of findings, round after round, and keeping only those that a new check bears out.

mod draft;
mod file;
mod trial;

use std::mem::swap;
use std::sync::Arc;

use foldhash::HashSet;

pub use file::FixedFile;

use super::{Inputs, Memory, Workspace, within};
use crate::finding::Safety;
use crate::report::Report;
use crate::source::Files;
use draft::Draft;
use trial::{Candidate, Identity, Trial};

/// A round applies all fixes that do not overlap, so few are needed unless some are refused.
const MOST_TRIALS: usize = 200;

/// What [`Workspace::fix`] proposes.
#[derive(Debug)]
#[non_exhaustive]
pub struct Fixed {
    /// What remains once all of `files` are written.
    pub report: Report,
    /// Each file that changes, and each stream whether or not it does. Nothing has been written yet.
    pub files: Vec<FixedFile>,
    /// The number of fixes in them.
    pub fixes: usize,
}

impl Workspace {
    /// Works out what `inputs` become with all fixes up to this level, and with those that then come to light.
    ///
    /// A fix is dropped if it does not remove its finding, or harms any target that uses its file.
    pub fn fix(&mut self, inputs: impl Into<Inputs>, most: Safety) -> Fixed {
        let mut draft = Draft::new(inputs.into(), Arc::clone(&self.files));
        let mut files: Arc<dyn Files> = Arc::new(draft.overlay());
        let (mut planner, mut memory) = (self.planner.over(Arc::clone(&files)), Some(Memory::default()));
        let mut exchange = |own: &mut Self| {
            swap(&mut own.files, &mut files);
            swap(&mut own.planner, &mut planner);
            swap(&mut own.memory, &mut memory);
        };
        exchange(self);
        let (report, fixes) = within(self.threads.clone().as_deref(), || self.fix_draft(&mut draft, most));
        exchange(self);
        Fixed { report, files: draft.into_files(), fixes }
    }

    fn fix_draft(&mut self, draft: &mut Draft, most: Safety) -> (Report, usize) {
        let (mut refused, mut fixes, mut trials) = (HashSet::<Identity>::default(), 0, 0..MOST_TRIALS);
        let mut report = self.run(&draft.inputs(&[]));
        loop {
            let mut batch =
                Candidate::all(&report, most, |it| !refused.contains(&it.identity) && draft.opens(&it.file));
            if batch.is_empty() || trials.is_empty() {
                break;
            }
            let beside = draft.unnamed(batch.iter().map(|candidate| candidate.reach(&*self.files)));
            let before = (!beside.is_empty()).then(|| self.run(&draft.inputs(&beside)));
            while !batch.is_empty() && trials.next().is_some() {
                let trial = Trial::start(draft, &batch);
                let after = self.run(&draft.inputs(&beside));
                let culprits = trial.culprits(before.as_ref().unwrap_or(&report), &after);
                if culprits.as_ref().is_some_and(Vec::is_empty) {
                    fixes += batch.len();
                    report = if beside.is_empty() { after } else { self.run(&draft.inputs(&[])) };
                    break;
                }
                trial.undo(draft);
                match culprits {
                    None if batch.len() > 1 => batch.truncate(batch.len() / 2),
                    None => refused.extend(batch.drain(..).map(|candidate| candidate.identity)),
                    Some(culprits) => {
                        refused.extend(culprits);
                        batch.retain(|candidate| !refused.contains(&candidate.identity));
                    }
                }
            }
        }
        // What was refused is not to be offered again.
        for entry in &mut report.entries {
            for place in 0..entry.findings.len() {
                let is_refused = refused.contains(&Identity::of(entry, &entry.findings[place].finding));
                entry.findings[place].finding.fix.take_if(|_| is_refused);
            }
        }
        (report, fixes)
    }
}
