//! Whether a check holds: known at once, or a question about other objects that waits for the end of the run.

use std::sync::Arc;

use super::pool::{Answer, Comparison};

/// How a check treats what it cannot see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stance {
    /// For `validate`: absent and unknown values pass.
    Lenient,
    /// For a condition that must surely hold. An absent value equals nothing, and an unknown one fails.
    Certain,
    /// For a condition that might hold. An absent value equals nothing, and an unknown one passes.
    Possible,
}

impl Stance {
    pub fn settle(self, answer: Answer, negated: bool) -> bool {
        match answer {
            Answer::Known(holds) => holds,
            Answer::Absent => self == Self::Lenient || negated,
            Answer::Unknown => self != Self::Certain,
        }
    }
}

/// A comparison of a value with a projection from other objects.
#[derive(Debug)]
pub(super) struct Question {
    pub projection: usize,
    pub text: Box<str>,
    pub comparison: Comparison,
    pub stance: Stance,
}

#[derive(Clone, Debug)]
pub(super) enum Truth {
    Known(bool),
    Asked(Arc<Question>),
    All(Arc<[Truth]>),
    Any(Arc<[Truth]>),
}

impl Truth {
    pub fn is(&self, value: bool) -> bool {
        matches!(self, Self::Known(known) if *known == value)
    }

    pub fn resolve(&self, answer: &impl Fn(&Question) -> bool) -> bool {
        match self {
            Self::Known(holds) => *holds,
            Self::Asked(question) => answer(question),
            Self::All(parts) => parts.iter().all(|part| part.resolve(answer)),
            Self::Any(parts) => parts.iter().any(|part| part.resolve(answer)),
        }
    }
}

/// Joins truths by "and" or by "or", keeping only the questions that still matter.
pub(super) struct Junction {
    /// The value that settles the whole: false for "and".
    decisive: bool,
    is_decided: bool,
    open: Vec<Truth>,
}

impl Junction {
    pub fn all() -> Self {
        Self { decisive: false, is_decided: false, open: Vec::new() }
    }

    pub fn any() -> Self {
        Self { decisive: true, ..Self::all() }
    }

    pub fn add(&mut self, part: impl FnOnce() -> Truth) {
        if !self.is_decided {
            match part() {
                Truth::Known(value) => self.is_decided = value == self.decisive,
                open => self.open.push(open),
            }
        }
    }

    pub fn finish(self) -> Truth {
        match &self.open[..] {
            _ if self.is_decided => Truth::Known(self.decisive),
            [] => Truth::Known(!self.decisive),
            [only] => only.clone(),
            _ if self.decisive => Truth::Any(self.open.into()),
            _ => Truth::All(self.open.into()),
        }
    }
}
