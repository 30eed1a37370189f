//! What a check reports: rule, severity, place and message.

mod errors;
mod pile;
mod place;
mod rule;

use std::borrow::Cow;
use std::fmt;

pub use errors::Errors;
pub(crate) use pile::Pile;
pub(crate) use place::Place;
pub(crate) use rule::{Rule, rules};

use crate::document::{FieldPath, Node, Position, ValueKind};

/// Whether a finding fails its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The object would be refused.
    Error,
    /// The object is suspicious, or its fate depends on the cluster.
    Warning,
}

impl Severity {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// The sort of a finding, for callers that handle some sorts themselves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FindingKind {
    /// The input is not YAML or JSON.
    Syntax,
    /// A mapping has the same key twice.
    #[non_exhaustive]
    DuplicateKey {
        /// The repeated key.
        key: String,
        /// Where it first stands.
        first: Position,
    },
    /// No model describes this `apiVersion` and `kind`.
    #[non_exhaustive]
    TypeNotFound {
        /// The object's `apiVersion`.
        api_version: String,
        /// The object's `kind`.
        kind: String,
    },
    /// A value has the wrong type.
    #[non_exhaustive]
    WrongType {
        /// The model's type, such as `string` or `integer`.
        expected: String,
        /// The type of what was written.
        observed: ValueKind,
        /// The field's name. [`Finding::path`] has its whole path.
        field: String,
    },
    /// A required field is absent.
    #[non_exhaustive]
    MissingField {
        /// The field's name.
        field: String,
    },
    /// The model has no such field.
    #[non_exhaustive]
    UnknownField {
        /// The field's name, as written.
        field: String,
    },
    /// Any other finding; [`Finding::rule`] tells them apart. A later release may give it a sort of its own.
    Other,
}

/// A stretch of the source. `end` is just past its last character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Region {
    pub start: Position,
    pub end: Position,
}

impl Region {
    pub fn point(at: Position) -> Self {
        Self { start: at, end: at }
    }

    /// What to underline for `node`: a scalar itself; the key of a collection or of an empty value.
    pub fn of(node: Node<'_>) -> Self {
        let is_bulky = node.is_collection() || node.span().start == node.span().end;
        let first_key = || node.pairs().next().map(|(key, _)| key);
        let marked = if is_bulky { node.key().or_else(first_key).unwrap_or(node) } else { node };
        let start = marked.position();
        Self { start, end: start.after(marked.source().as_bytes()) }
    }
}

/// The other place involved in a conflict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Related {
    pub region: Region,
    pub label: String,
}

/// One mistake, or one warning, with its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub(crate) rule: Cow<'static, str>,
    pub(crate) severity: Severity,
    pub(crate) kind: FindingKind,
    pub(crate) path: FieldPath,
    pub(crate) region: Region,
    pub(crate) message: String,
    pub(crate) help: Option<String>,
    pub(crate) related: Option<Related>,
    /// The reason that the user gave for accepting this finding.
    pub(crate) acknowledgement: Option<String>,
    /// How many more findings of its rule it stands for, in an object that has too many to keep.
    pub(crate) others: u32,
}

impl Finding {
    /// An error of a custom schema. It stands at the start of the input until [`at`](Self::at) places it.
    pub fn error(rule: impl Into<Cow<'static, str>>, message: impl Into<String>) -> Self {
        Self {
            rule: rule.into(),
            severity: Severity::Error,
            kind: FindingKind::Other,
            path: FieldPath::default(),
            region: Region::point(Position::START),
            message: message.into(),
            help: None,
            related: None,
            acknowledgement: None,
            others: 0,
        }
    }

    /// A warning of a custom schema.
    pub fn warning(rule: impl Into<Cow<'static, str>>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(rule, message) }
    }

    /// Places the finding at `node`.
    #[must_use]
    pub fn at(self, node: Node<'_>) -> Self {
        Self { path: node.path(), region: Region::of(node), ..self }
    }

    /// Says how to fix it.
    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// The rule's id, such as `unknown-field`.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// Whether this is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The sort of finding, with its particulars.
    pub fn kind(&self) -> &FindingKind {
        &self.kind
    }

    /// The field, from the document's root.
    pub fn path(&self) -> &FieldPath {
        &self.path
    }

    /// The place in the input.
    pub fn position(&self) -> Position {
        self.region.start
    }

    /// What is wrong. The wording may change between releases.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// How to fix it.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    pub(crate) fn new(rule: &'static Rule, message: impl Into<String>) -> Self {
        Self { severity: rule.severity, ..Self::error(rule.id, message) }
    }

    pub(crate) fn with_kind(self, kind: FindingKind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn with_related(self, node: Node<'_>, label: impl Into<String>) -> Self {
        Self { related: Some(Related { region: Region::of(node), label: label.into() }), ..self }
    }

    /// Places the finding at the field `name`, which `parent` lacks.
    pub(crate) fn at_missing(self, parent: Node<'_>, name: &str) -> Self {
        Self { path: parent.path().child(name), region: Region::of(parent), ..self }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: ", self.region.start.line, self.region.start.column)?;
        if !self.path.is_root() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Finding {}
