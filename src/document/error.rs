//! Why a document cannot be read.

use super::{FileName, Position};

/// How many bytes of a huge document an error keeps beyond its fault.
const KEPT_AFTER_FAULT: usize = 1 << 20;

/// A document that is not YAML or JSON, or that passes a limit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}:{}: {message}", position.line, position.column)]
pub(crate) struct SyntaxError {
    pub file: FileName,
    pub position: Position,
    pub message: String,
    pub help: Option<String>,
    pub is_limit: bool,
    /// The faulty document, for an excerpt. The raw name keeps `thiserror` from taking it for a cause.
    pub r#source: String,
    /// Where `source` starts in its file.
    pub origin: Position,
}

/// A syntax error that knows only its offset in the document.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub offset: usize,
    message: String,
    help: Option<String>,
    pub is_limit: bool,
}

impl Fault {
    #[cold]
    pub fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into(), help: None, is_limit: false }
    }

    pub fn limit(offset: usize, message: String) -> Self {
        Self { is_limit: true, ..Self::new(offset, message) }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn within(self, source: &str, origin: Position) -> SyntaxError {
        let Self { offset, message, help, is_limit } = self;
        let position = origin.after(&source.as_bytes()[..offset.min(source.len())]);
        let kept = offset.saturating_add(KEPT_AFTER_FAULT).min(source.len());
        let source = (0..=kept).rev().find_map(|end| source.get(..end)).unwrap_or_default().to_owned();
        SyntaxError { file: FileName::default(), position, message, help, is_limit, source, origin }
    }
}
