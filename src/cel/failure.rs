//! How compiling and evaluating fail.

use crate::budget::{Budget, Exhausted};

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

impl From<Exhausted> for Failure {
    #[cold]
    fn from(Exhausted { limit }: Exhausted) -> Self {
        Self::needs(&format!("more than the {limit} steps that are the limit"))
    }
}

/// In an expression, a step is one operation, or eight bytes read or built.
impl Budget {
    /// Runs a pattern's search, which counts its own steps.
    pub(super) fn search<T>(&self, search: impl FnOnce(&mut usize) -> Option<T>) -> Result<T, Failure> {
        let answer = self.lend(search);
        self.spend(0)?;
        answer.ok_or_else(|| Failure::needs("a pattern that is nested less deeply"))
    }

    pub(super) fn spend_on_bytes(&self, bytes: usize) -> Result<(), Failure> {
        Ok(self.spend(bytes / 8)?)
    }

    /// For the items of a list or map that is built.
    pub(super) fn spend_on_items(&self, items: usize) -> Result<(), Failure> {
        self.spend_on_bytes(items.saturating_mul(size_of::<super::Value<'_>>()))
    }
}
