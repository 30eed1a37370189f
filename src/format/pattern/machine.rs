//! A matcher that follows every way through a pattern at once, a character at a time.
//!
//! It is slower than the `regex` crate's automata, but takes next to nothing to build, whatever its classes, and counts
//! its steps. So it serves the patterns that are large or seldom used.

use std::cmp::Ordering;
use std::ops::Range;

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind, Look, Repetition};

use super::{NESTING, spend};

/// Passing through a state is several times as quick as a step of CEL or of a walk.
pub(super) const STATES_PER_STEP: usize = 4;

/// A state leads to the next one unless it says otherwise. Jumps are relative, so a stretch of states can be copied.
#[derive(Clone, Copy, Debug)]
enum NfaState {
    Literal(char),
    Class(u32),
    Look(Look),
    Jump(i32),
    /// The first way is preferred.
    Fork(i32, i32),
}

/// The pattern has matched where a way leads past the last state.
#[derive(Debug, Default)]
pub(super) struct Machine {
    states: Vec<NfaState>,
    classes: Vec<ClassUnicode>,
    is_anchored: bool,
}

impl Machine {
    pub fn new(translated: &str) -> Option<Self> {
        let syntax = ParserBuilder::new().nest_limit(NESTING).build().parse(translated).ok()?;
        let is_anchored = syntax.properties().look_set_prefix().contains(Look::Start);
        let mut machine = Self { is_anchored, ..Self::default() };
        machine.add(&syntax);
        Some(machine)
    }

    fn add(&mut self, syntax: &Hir) {
        match syntax.kind() {
            HirKind::Empty => {}
            HirKind::Literal(text) => {
                self.states.extend(String::from_utf8_lossy(&text.0).chars().map(NfaState::Literal))
            }
            HirKind::Class(class) => {
                self.states.push(NfaState::Class(self.classes.len() as u32));
                self.classes.push(match class {
                    Class::Unicode(class) => class.clone(),
                    Class::Bytes(class) => class.to_unicode_class().unwrap_or_else(ClassUnicode::empty),
                });
            }
            HirKind::Look(look) => self.states.push(NfaState::Look(*look)),
            HirKind::Capture(group) => self.add(&group.sub),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.add(part)),
            HirKind::Alternation(choices) => self.add_choices(choices),
            HirKind::Repetition(repetition) => self.add_repetition(repetition),
        }
    }

    fn add_choices(&mut self, choices: &[Hir]) {
        let Some((last, others)) = choices.split_last() else { return };
        let mut exits = Vec::new();
        for choice in others {
            let fork = self.reserve();
            self.add(choice);
            exits.push(self.reserve());
            self.states[fork] = NfaState::Fork(1, self.distance_to_end(fork));
        }
        self.add(last);
        for exit in exits {
            self.states[exit] = NfaState::Jump(self.distance_to_end(exit));
        }
    }

    fn add_repetition(&mut self, repetition: &Repetition) {
        let fork = |more, stop| if repetition.greedy { NfaState::Fork(more, stop) } else { NfaState::Fork(stop, more) };
        let (mut body, mut exits) = (None::<Range<usize>>, Vec::new());
        for turn in 0..repetition.max.unwrap_or(repetition.min.max(1)) {
            if turn >= repetition.min {
                exits.push(self.reserve());
            }
            let start = self.states.len();
            match body {
                Some(earlier) => self.states.extend_from_within(earlier),
                None => self.add(&repetition.sub),
            }
            body = Some(start..self.states.len());
        }
        if let Some(last) = body.filter(|_| repetition.max.is_none()) {
            self.states.push(fork(-self.distance_to_end(last.start), 1));
        }
        for exit in exits {
            self.states[exit] = fork(1, self.distance_to_end(exit));
        }
    }

    /// A place for a jump whose target is still to come.
    fn reserve(&mut self) -> usize {
        self.states.push(NfaState::Jump(1));
        self.states.len() - 1
    }

    fn distance_to_end(&self, from: usize) -> i32 {
        (self.states.len() - from) as i32
    }

    /// The preferred one of the leftmost matches at or after `from`. The outer `None` means that `steps` ran out.
    pub fn find(&self, text: &str, from: usize, steps: &mut usize) -> Option<Option<Range<usize>>> {
        spend(steps, 8 + self.states.len() / 64)?;
        let mut last_passed = vec![usize::MAX; self.states.len()];
        // Each way is a state and the start of its match. The preferred ones are on top of `ways`, and first in `next`.
        let (mut ways, mut next, mut found) = (Vec::new(), Vec::new(), None);
        let rest = text.get(from..).unwrap_or_default();
        let places = rest.char_indices().map(|(offset, character)| (from + offset, Some(character)));
        for (at, character) in places.chain([(text.len(), None)]) {
            if found.is_none() && (at == 0 || !self.is_anchored) {
                ways.push((0, at));
            }
            ways.extend(next.drain(..).rev());
            if ways.is_empty() {
                break;
            }
            let mut passed = 0_usize;
            while let Some((index, start)) = ways.pop() {
                passed += 1;
                let (Some(&state), Some(last)) = (self.states.get(index), last_passed.get_mut(index)) else {
                    found = Some(start..at);
                    ways.clear();
                    break;
                };
                let way = |jump: i32| (index.wrapping_add_signed(jump as isize), start);
                match state {
                    _ if std::mem::replace(last, at) == at => {}
                    NfaState::Literal(literal) if character == Some(literal) => next.push(way(1)),
                    NfaState::Class(class) if character.is_some_and(|it| self.has(class, it)) => next.push(way(1)),
                    NfaState::Look(look) if holds(look, text.as_bytes(), at) => ways.push(way(1)),
                    NfaState::Jump(jump) => ways.push(way(jump)),
                    NfaState::Fork(first, second) => ways.extend([way(second), way(first)]),
                    NfaState::Literal(_) | NfaState::Class(_) | NfaState::Look(_) => {}
                }
            }
            spend(steps, passed.div_ceil(STATES_PER_STEP))?;
        }
        Some(found)
    }

    fn has(&self, class: u32, character: char) -> bool {
        let ranges = self.classes.get(class as usize).map_or(&[][..], ClassUnicode::ranges);
        let place = ranges.binary_search_by(|range| match range.end() < character {
            true => Ordering::Less,
            false => range.start().cmp(&character).max(Ordering::Equal),
        });
        place.is_ok()
    }
}

/// The translator writes only these six assertions.
fn holds(look: Look, text: &[u8], at: usize) -> bool {
    let (before, after) = (at.checked_sub(1).and_then(|at| text.get(at)), text.get(at));
    let is_word = |byte: Option<&u8>| byte.is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    match look {
        Look::Start => before.is_none(),
        Look::End => after.is_none(),
        Look::StartLF => before.is_none_or(|&byte| byte == b'\n'),
        Look::EndLF => after.is_none_or(|&byte| byte == b'\n'),
        Look::WordAscii => is_word(before) != is_word(after),
        _ => is_word(before) == is_word(after),
    }
}
