//! Running a validator over many sources: threads, ordering, and stopping early.

mod late_excerpts;
mod ordered;
mod progress;
mod run;

use std::fs::File;
use std::io::{self, Read};
use std::mem::take;
use std::sync::atomic::{AtomicU64, Ordering};

use ordered::Ordered;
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
        let mut outcome = self.progress.shown_if(shows_progress, || {
            let mut outcome = self.check_all();

            self.validator.finish(&mut outcome, &files);
            outcome
        });
        let (entries, failures) = (take(&mut outcome.entries), take(&mut outcome.failures));
        let mut run = Run { files, entries, failures, own_rules: self.validator.own_rules() };
        // Freeing a fact for each object is slow, and the process is about to end.
        std::mem::forget(outcome);
        if let Some(first) = run.entries.iter().position(|entry| self.fail_fast && entry.status() == Status::Invalid) {
            run.entries.truncate(first + 1);
        }
        if self.validator.wants_excerpts {
            late_excerpts::add(&mut run.entries, self.sources);
        }
        run
    }

    fn check_all(&self) -> Outcome {
        let wanted = (0..).zip(self.sources).take_while(|(file, _)| !self.is_past_stop(*file, 0));
        in_order(wanted, |(file, source)| self.check_source(file, source))
    }

    fn check_source(&self, file: u32, source: &Source) -> Outcome {
        let place = Place { file, name: &source.name, role: &source.role };
        let outcome = match &source.origin {
            Origin::Stdin => Ok(self.check_stream(standard_input(), place)),
            Origin::File(path) => {
                File::open(path).map(|file| self.check_stream(file, place)).map_err(|error| unreadable(place, &error))
            }
            Origin::Kustomization(folder) => {
                kustomize::render(folder).map(|text| self.check_stream(text.as_slice(), place))
            }
        };
        self.progress.file_done();
        outcome.unwrap_or_else(Outcome::failure)
    }

    fn check_stream(&self, reader: impl Read + Send, place: Place<'_>) -> Outcome {
        if let Some(outcome) = Outcome::of_unread(place) {
            return outcome;
        }
        let wanted = (0..).zip(Batches::new(reader)).take_while(|(number, _)| !self.is_past_stop(place.file, *number));
        in_order(wanted, |(number, batch)| match batch {
            Ok(batch) => self.check_batch(&batch, number, place),
            Err(error) => Outcome::failure(unreadable(place, &error)),
        })
    }

    fn check_batch(&self, batch: &Batch, number: u32, place: Place<'_>) -> Outcome {
        let mut outcome = Outcome::with_room();
        // Parsing all of them first keeps the parser in the processor's caches.
        for document in batch.documents().collect::<Vec<_>>() {
            self.validator.check_document(document, place, &mut outcome);
        }
        if self.fail_fast && outcome.entries.iter().any(|entry| entry.status() == Status::Invalid) {
            outcome.is_partial = true;
            self.stop_at.fetch_min(turn(place.file, number), Ordering::Relaxed);
        }
        self.progress.objects_done(outcome.entries.len());
        outcome
    }

    fn is_past_stop(&self, file: u32, batch: u32) -> bool {
        turn(file, batch) > self.stop_at.load(Ordering::Relaxed)
    }
}

/// Checks `pieces` side by side, taking each only when a thread is free for it. A lone piece needs no other thread.
fn in_order<T: Send>(mut pieces: impl Iterator<Item = T> + Send, check: impl Fn(T) -> Outcome + Sync) -> Outcome {
    let Some(first) = pieces.next() else { return Outcome::default() };
    let Some(second) = pieces.next() else { return check(first) };
    let ordered = Ordered::default();
    [first, second]
        .into_iter()
        .chain(pieces)
        .enumerate()
        .par_bridge()
        .for_each(|(number, piece)| ordered.put(number, check(piece)));
    ordered.finish()
}

fn standard_input() -> io::Stdin {
    // In a pipe of the usual 64 KiB, every batch would wait for the writer to be scheduled. It may be no pipe at all.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(io::stdin(), 1 << 20);
    io::stdin()
}

/// A batch's place in the order of the input.
fn turn(file: u32, batch: u32) -> u64 {
    u64::from(file) << 32 | u64::from(batch)
}

fn unreadable(place: Place<'_>, error: &io::Error) -> String {
    format!("cannot read {}: {error}", place.name)
}
