//! What a check reports: rule, severity, place and message.

mod bounded;
mod errors;
mod fix;
mod place;
mod record;
mod redactor;
mod region;
mod rule;
mod secret_values;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

pub(crate) use bounded::BoundedFindings;
pub use errors::Errors;
pub use fix::{Edit, Fix, Safety};
pub(crate) use place::Place;
pub(crate) use redactor::Redactor;
pub(crate) use region::Region;
pub use region::Related;
pub use rule::Rule;
pub(crate) use rule::rules;
pub(crate) use secret_values::SecretValues;

use crate::document::{FieldPath, Node, Origin, Position, ValueKind};
use crate::version::KubernetesVersion;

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
    /// A field of a built-in kind has none of the few values that it takes.
    #[non_exhaustive]
    NotAllowed {
        /// Those values.
        allowed: Vec<String>,
    },
    /// Any other finding; [`Finding::rule`] tells them apart. A later release may give it a sort of its own.
    Other,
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
    pub(crate) related: Vec<Related>,
    pub(crate) fix: Option<Box<Fix>>,
    /// The reason that the user gave for accepting this finding.
    pub(crate) acknowledgement: Option<String>,
    /// How many more findings of its rule it stands for, in an object that has too many to keep.
    pub(crate) others: u32,
    /// The versions that it holds for, if it does not hold for all of the run's.
    pub(crate) versions: Vec<KubernetesVersion>,
    /// The targets that it holds for, if it comes of rendering.
    pub(crate) targets: Vec<Arc<str>>,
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
            related: Vec::new(),
            fix: None,
            acknowledgement: None,
            others: 0,
            versions: Vec::new(),
            targets: Vec::new(),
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

    /// The file in which [`position`](Self::position) counts. Bytes that are handed to a schema have none.
    pub fn file(&self) -> Option<&std::path::Path> {
        self.region.file.path()
    }

    /// The place in the input.
    pub fn position(&self) -> Position {
        self.region.start
    }

    /// Just past the last character that the finding marks.
    pub fn end(&self) -> Position {
        self.region.end
    }

    /// The other places that are involved, such as the other side of a conflict.
    pub fn related(&self) -> &[Related] {
        &self.related
    }

    /// The reason that was given for accepting this finding, if it is acknowledged.
    pub fn acknowledgement(&self) -> Option<&str> {
        self.acknowledgement.as_deref()
    }

    /// The versions that it holds for. Empty if it holds for all that were checked.
    pub fn kubernetes_versions(&self) -> &[KubernetesVersion] {
        &self.versions
    }

    /// The names of the targets that it holds for. Empty for a file that was checked as it lies.
    pub fn targets(&self) -> impl Iterator<Item = &str> {
        self.targets.iter().map(Arc::as_ref)
    }

    /// What is wrong. The wording may change between releases.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// How to fix it.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The edits that would remove it.
    pub fn fix(&self) -> Option<&Fix> {
        self.fix.as_deref()
    }

    pub(crate) fn with_fix(self, fix: Option<Fix>) -> Self {
        Self { fix: fix.map(Box::new), ..self }
    }

    pub(crate) fn new(rule: &'static Rule, message: impl Into<String>) -> Self {
        Self { severity: rule.severity, ..Self::error(rule.id, message) }
    }

    /// Its own place, and then each related one.
    pub(crate) fn regions(&self) -> impl Iterator<Item = &Region> {
        [&self.region].into_iter().chain(self.related.iter().map(|related| &related.region))
    }

    pub(crate) fn with_kind(self, kind: FindingKind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn with_related(self, node: Node<'_>, label: impl Into<String>) -> Self {
        self.with_related_region(Region::of(node), label)
    }

    pub(crate) fn with_related_region(mut self, region: Region, label: impl Into<String>) -> Self {
        self.related.push(Related { region, label: label.into() });
        self
    }

    /// Places the finding where a renderer's value was written.
    pub(crate) fn at_origin(self, origin: &Origin) -> Self {
        Self { region: Region::of_origin(origin), ..self }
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
