//! How compiling and evaluating fail.

use std::cell::Cell;

use crate::document::Node;
use crate::model::{MOST_STEPS, steps_for};

const ABSENT: &str = " is not set";

#[derive(Clone, Debug)]
pub(crate) struct CompileError {
    pub message: String,
    pub help: Option<String>,
    /// The expression passes a limit of ours; the server may accept it.
    pub is_limit: bool,
}

impl CompileError {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None, is_limit: false }
    }

    pub(super) fn limit(message: impl Into<String>) -> Self {
        Self { is_limit: true, ..Self::new(message) }
    }

    pub(super) fn with_help(self, help: Option<String>) -> Self {
        Self { help, ..self }
    }
}

/// No text here quotes a value, because the value may be a Secret's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    /// The server's evaluation would fail too.
    Runtime(String),
    /// The result depends on an unknown value.
    Unknown,
    /// We cannot evaluate this: it needs a cluster, or the budget ran out.
    Unsupported(String),
}

impl Failure {
    #[cold]
    pub(super) fn runtime(message: impl Into<String>) -> Self {
        Self::Runtime(message.into())
    }

    #[cold]
    pub(super) fn needs(what: &str) -> Self {
        Self::Unsupported(format!("it needs {what}"))
    }

    /// `what` is a field, a key or an index.
    #[cold]
    pub(super) fn absent(what: &str) -> Self {
        Self::Runtime(format!("{what}{ABSENT}"))
    }

    /// Whether the expression read something that is not there.
    pub fn is_missing_field(&self) -> bool {
        matches!(self, Self::Runtime(reason) if reason.ends_with(ABSENT))
    }

    pub(super) fn overflow() -> Self {
        Self::runtime("a result is out of range")
    }

    /// The failure of `a || b`. It is certain only if neither side might have been true on a server.
    pub(super) fn or(self, other: Self) -> Self {
        match (&self, &other) {
            (Self::Runtime(_), Self::Unknown | Self::Unsupported(_)) => other,
            _ => self,
        }
    }
}

/// The work left for the expressions of one object. A step is one operation, or eight bytes read or built.
#[derive(Debug)]
pub(crate) struct Budget {
    left: Cell<usize>,
    limit: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self::of(MOST_STEPS)
    }
}

impl Budget {
    fn of(limit: usize) -> Self {
        Self { left: Cell::new(limit), limit }
    }

    /// For expressions that come with the input. A small object gets less.
    pub fn for_object(object: Node<'_>) -> Self {
        Self::of(steps_for(object))
    }

    #[inline]
    pub fn spend(&self, steps: usize) -> Result<(), Failure> {
        self.left.set(self.left.get().saturating_sub(steps));
        if self.is_spent() { Err(self.exhaustion()) } else { Ok(()) }
    }

    #[cold]
    fn exhaustion(&self) -> Failure {
        Failure::needs(&format!("more than the {} steps that are the limit for this object", self.limit))
    }

    /// Runs a pattern's search, which counts its own steps.
    pub(super) fn search<T>(&self, search: impl FnOnce(&mut usize) -> Option<T>) -> Result<T, Failure> {
        let mut left = self.left.get();
        let answer = search(&mut left);
        self.left.set(left);
        self.spend(0)?;
        answer.ok_or_else(|| Failure::needs("a pattern that is nested less deeply"))
    }

    pub(super) fn spend_on_bytes(&self, bytes: usize) -> Result<(), Failure> {
        self.spend(bytes / 8)
    }

    /// For the items of a list or map that is built.
    pub(super) fn spend_on_items(&self, items: usize) -> Result<(), Failure> {
        self.spend_on_bytes(items.saturating_mul(size_of::<super::Value<'_>>()))
    }

    pub fn is_spent(&self) -> bool {
        self.left.get() == 0
    }
}
