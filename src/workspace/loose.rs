//! Checking files and streams as they lie: in pieces, side by side, and stopping early.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;

use super::against::OldSide;
use super::ordered::Ordered;
use super::plan::{Content, Loose};
use super::progress::Progress;
use crate::deploy;
use crate::document::{Batch, Batches, FileName};
use crate::source::{FileKind, Files};
use crate::update::Method;
use crate::validator::{Arrival, Entry, Label, Outcome, Pairing, Reading, Role, Status, Validator};
use crate::values::Filling;

/// The outcome of each file, for as long as it stays as it is.
pub(super) type LooseMemory = HashMap<FileName, Remembered>;

#[derive(Clone)]
pub(super) struct Remembered {
    version: u64,
    role: Role,
    filling: Option<Arc<Filling>>,
    outcome: Arc<Outcome>,
}

pub(super) struct LooseRun<'a> {
    pub validator: &'a Validator,
    pub files: &'a dyn Files,
    pub progress: &'a Progress,
    pub method: Method,
    pub old: Option<&'a OldSide>,
    pub fail_fast: bool,
    /// Whether to look out for text that declares targets.
    pub is_watchful: bool,
}

/// One pass over the loose files of a plan.
struct Pass<'a> {
    run: &'a LooseRun<'a>,
    /// The turn of the earliest batch with an invalid object so far, under `fail_fast`.
    stop_at: AtomicU64,
    earlier: Option<&'a LooseMemory>,
    remembered: Mutex<LooseMemory>,
}

impl LooseRun<'_> {
    /// Each is the unit of its index. `memory` ends up with these files alone.
    pub fn check(&self, all: &[Loose<'_>], memory: Option<&mut LooseMemory>) -> Outcome {
        self.progress.start(all.len());
        let pass =
            Pass { run: self, stop_at: u64::MAX.into(), earlier: memory.as_deref(), remembered: Mutex::default() };
        let wanted = (0..).zip(all).take_while(|(unit, _)| !pass.is_past_stop(*unit, 0));
        let outcome = in_order(wanted, |(unit, loose)| {
            let outcome = pass.recall_or_check(unit, loose);
            self.progress.add(1, 0);
            outcome.in_unit(unit)
        });
        let remembered = pass.remembered.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let Some(memory) = memory {
            *memory = remembered;
        }
        outcome
    }
}

impl Pass<'_> {
    fn recall_or_check(&self, unit: u32, loose: &Loose<'_>) -> Outcome {
        let earlier = self.earlier.filter(|_| matches!(loose.content, Content::File) && !self.run.fail_fast);
        let metadata = earlier.and_then(|_| self.run.files.metadata(loose.path()?).ok());
        let Some(version) = metadata.filter(|file| file.kind == FileKind::File).and_then(|file| file.version) else {
            return self.check(unit, loose);
        };
        let (role, filling) = (loose.role, loose.filling.clone());
        let known = earlier.and_then(|earlier| earlier.get(&loose.name));
        let known = known.filter(|it| (it.version, it.role, &it.filling) == (version, role, &filling)).cloned();
        let known =
            known.unwrap_or_else(|| Remembered { version, role, filling, outcome: Arc::new(self.check(unit, loose)) });
        let outcome = Outcome::clone(&known.outcome);
        if outcome.failures.is_empty() && !outcome.rests_on_other_files {
            self.remembered.lock().unwrap_or_else(PoisonError::into_inner).insert(loose.name.clone(), known);
        }
        outcome
    }

    fn check(&self, unit: u32, loose: &Loose<'_>) -> Outcome {
        let reader = match &loose.content {
            Content::Unread(skip) => {
                log::debug!("{}: skipped: {}", loose.name, skip.reason());
                return Outcome::of_entry(Entry { skip: Some(*skip), ..Entry::at(&loose.name, 1) });
            }
            _ => open(loose, self.run.files),
        };
        log::debug!("{}: {}", loose.name, if loose.is_reported { "checked as it lies" } else { "read for its CRDs" });
        let batches = match reader {
            Ok(reader) => (0..).zip(Batches::new(reader)).take_while(|(number, _)| !self.is_past_stop(unit, *number)),
            Err(error) => return unreadable(loose, &error),
        };
        let pairing = self.run.old.map(|old| move |label: &Label| old.pair_loose(&loose.name, label));
        let reading = Reading {
            arrival: Arrival { role: loose.role, method: self.run.method, ..Arrival::default() },
            filling: Some(loose.filling.as_deref().unwrap_or(&self.run.validator.filling)),
            pairing: pairing.as_ref().map(|pairing| pairing as Pairing<'_>),
            files: loose.path().map(|_| self.run.files),
            is_unreported: !loose.is_reported,
        };
        in_order(batches, |(number, batch)| match batch {
            Ok(batch) => self.check_batch(&batch, loose, &reading, turn(unit, number)),
            Err(error) => unreadable(loose, &error),
        })
    }

    fn check_batch(&self, batch: &Batch, loose: &Loose<'_>, reading: &Reading<'_>, turn: u64) -> Outcome {
        let mut outcome = Outcome::with_room();
        let watched = loose.path().filter(|_| self.run.is_watchful);
        outcome.may_declare_targets = watched.is_some_and(|path| deploy::may_declare_targets(path, batch.bytes()));
        // Parsing all of them first keeps the parser in the processor's caches.
        for document in batch.documents(&loose.name).collect::<Vec<_>>() {
            self.run.validator.check_document(document, reading, &mut outcome);
        }
        if self.run.fail_fast
            && loose.is_reported
            && outcome.entries.iter().any(|entry| entry.status() == Status::Invalid)
        {
            outcome.is_partial = true;
            self.stop_at.fetch_min(turn, Ordering::Relaxed);
        }
        self.run.progress.add(0, outcome.entries.len());
        outcome
    }

    fn is_past_stop(&self, unit: u32, batch: u32) -> bool {
        turn(unit, batch) > self.stop_at.load(Ordering::Relaxed)
    }
}

pub(super) fn open<'a>(loose: &'a Loose<'_>, files: &'a dyn Files) -> io::Result<Box<dyn Read + Send + 'a>> {
    match (&loose.content, loose.path()) {
        (Content::File, Some(path)) => files.open(path),
        (Content::Stream(stream), _) => Ok(stream.take()),
        (Content::Output(bytes), _) => Ok(Box::new(bytes.as_slice())),
        _ => Ok(Box::new(io::empty())),
    }
}

/// Checks `pieces` side by side, taking each only when a thread is free for it. A lone piece needs no other thread.
fn in_order<T: Send>(mut pieces: impl Iterator<Item = T> + Send, check: impl Fn(T) -> Outcome + Sync) -> Outcome {
    let Some(first) = pieces.next() else { return Outcome::default() };
    let Some(second) = pieces.next() else { return check(first) };
    let ordered = Ordered::default();
    let numbered = [first, second].into_iter().chain(pieces).enumerate();
    numbered.par_bridge().for_each(|(number, piece)| ordered.put(number, check(piece)));
    ordered.finish()
}

/// A batch's place in the order of the input.
fn turn(unit: u32, batch: u32) -> u64 {
    u64::from(unit) << 32 | u64::from(batch)
}

fn unreadable(loose: &Loose<'_>, error: &io::Error) -> Outcome {
    if loose.is_reported {
        Outcome::failure(format!("cannot read {}: {error}", loose.name))
    } else {
        Outcome::default()
    }
}
