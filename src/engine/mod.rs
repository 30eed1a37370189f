//! Running a validator over many sources: threads, ordering, and stopping early.

mod late_excerpts;
mod progress;
mod run;

use std::fs::File;
use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering};

use progress::Progress;
use rayon::prelude::*;
pub(crate) use run::Run;

use crate::document::{Batch, Batches};
use crate::load::files::{Origin, Source};
use crate::load::kustomize;
use crate::validator::{Outcome, Place, Status, Validator};

pub(crate) struct Engine<'a> {
    validator: &'a Validator,
    sources: &'a [Source],
    fail_fast: bool,
    /// The turn of the earliest batch with an invalid object so far, under `fail_fast`.
    stop_at: AtomicU64,
    progress: Progress,
}

impl<'a> Engine<'a> {
    pub fn new(validator: &'a Validator, sources: &'a [Source], fail_fast: bool) -> Self {
        Self {
            validator,
            sources,
            fail_fast,
            stop_at: AtomicU64::new(u64::MAX),
            progress: Progress::new(sources.len()),
        }
    }

    /// Checks every source. The result does not depend on the number of threads.
    pub fn run(&self, shows_progress: bool) -> Run {
        let files: Vec<_> = self.sources.iter().map(|source| source.name.clone()).collect();
        let outcome = self.progress.shown_if(shows_progress, || {
            let mut outcome = self.check_all();
            outcome.is_partial = self.stop_at.load(Ordering::Relaxed) != u64::MAX;
            self.validator.finish(&mut outcome, &files);
            outcome
        });
        let mut run = Run { files, entries: outcome.entries, failures: outcome.failures };
        if let Some(first) = run.entries.iter().position(|entry| self.fail_fast && entry.status() == Status::Invalid) {
            run.entries.truncate(first + 1);
        }
        if self.validator.wants_excerpts {
            late_excerpts::add(&mut run.entries, self.sources);
        }
        run
    }

    fn check_all(&self) -> Outcome {
        let check = |(index, source)| self.check_source(index as u32, source);
        // One small file is done before a thread would have started.
        let mut files: Vec<Vec<Outcome>> = match self.sources {
            [only] => vec![check((0, only))],
            many => many.par_iter().with_max_len(8).enumerate().map(check).collect(),
        };
        for (file, batches) in (0..).zip(&mut files) {
            batches.truncate((0..batches.len() as u32).take_while(|&batch| !self.is_past_stop(file, batch)).count());
        }
        Outcome::join(files.into_iter().flatten().collect())
    }

    fn check_source(&self, file: u32, source: &Source) -> Vec<Outcome> {
        let place = Place { file, name: &source.name, role: &source.role };
        let outcomes = match &source.origin {
            _ if self.is_past_stop(file, 0) => Ok(Vec::new()),
            Origin::Stdin => Ok(self.check_stream(io::stdin(), place)),
            Origin::File(path) => {
                File::open(path).map(|file| self.check_stream(file, place)).map_err(|error| unreadable(place, &error))
            }
            Origin::Kustomization(folder) => {
                kustomize::render(folder).map(|text| self.check_stream(text.as_slice(), place))
            }
        };
        self.progress.file_done();
        outcomes.unwrap_or_else(|failure| vec![Outcome::failure(failure)])
    }

    fn check_stream(&self, reader: impl Read + Send, place: Place<'_>) -> Vec<Outcome> {
        if let Some(outcome) = Outcome::of_unread(place) {
            return vec![outcome];
        }
        let check = |(number, batch): (u32, io::Result<Batch>)| {
            let failed = |error| Outcome::failure(unreadable(place, &error));
            (number, batch.map_or_else(failed, |batch| self.check_batch(&batch, number, place)))
        };
        let mut batches =
            (0..).zip(Batches::new(reader)).take_while(|(number, _)| !self.is_past_stop(place.file, *number));
        let (first, second) = (batches.next(), batches.next());
        let mut outcomes: Vec<_> = match second {
            None => first.map(check).into_iter().collect(),
            second => first.into_iter().chain(second).chain(batches).par_bridge().map(check).collect(),
        };
        outcomes.sort_by_key(|(number, _)| *number);
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }

    fn check_batch(&self, batch: &Batch, number: u32, place: Place<'_>) -> Outcome {
        let mut outcome = Outcome::default();
        for document in batch.documents() {
            self.validator.check_document(document, place, &mut outcome);
        }
        if self.fail_fast && outcome.entries.iter().any(|entry| entry.status() == Status::Invalid) {
            self.stop_at.fetch_min(turn(place.file, number), Ordering::Relaxed);
        }
        self.progress.objects_done(outcome.entries.len());
        outcome
    }

    fn is_past_stop(&self, file: u32, batch: u32) -> bool {
        turn(file, batch) > self.stop_at.load(Ordering::Relaxed)
    }
}

/// A batch's place in the order of the input.
fn turn(file: u32, batch: u32) -> u64 {
    u64::from(file) << 32 | u64::from(batch)
}

fn unreadable(place: Place<'_>, error: &io::Error) -> String {
    format!("cannot read {}: {error}", place.name)
}
