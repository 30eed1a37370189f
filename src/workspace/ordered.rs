//! Joining outcomes in input order while threads finish them in any order.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use crate::validator::Outcome;

/// Appends each piece as soon as those before it are in, so that the work is shared and no piece is kept for long.
#[derive(Default)]
pub(super) struct Ordered(Mutex<State>);

#[derive(Default)]
struct State {
    joined: Outcome,
    next: usize,
    early: BTreeMap<usize, Outcome>,
}

impl Ordered {
    /// Pieces are numbered from 0, without gaps.
    pub fn put(&self, number: usize, piece: Outcome) {
        let mut guard = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let State { joined, next, early } = &mut *guard;
        early.insert(number, piece);
        while let Some(piece) = early.remove(next) {
            // What follows a stop is dropped, so that the result does not depend on how far other threads had come.
            if *next == 0 {
                *joined = piece;
            } else if !joined.is_partial {
                joined.append(piece);
            }
            *next += 1;
        }
    }

    pub fn finish(self) -> Outcome {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner).joined
    }
}
