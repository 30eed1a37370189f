//! What an editor asks of a place in a file: completions, a description, and where a name is defined.

pub(crate) mod completion;
pub(crate) mod description;
mod flow;
pub(crate) mod outline;
pub(crate) mod reference;
pub(crate) mod spot;

use std::ops::Range;
use std::path::PathBuf;

use crate::document::{Position, Step, Tree};
use crate::model::{Type, bundled};
use crate::version::KubernetesVersion;

/// A text that may be written at the cursor.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completion {
    /// The field's name, or the value.
    pub label: String,
    /// What to write, with any colon or quotes.
    pub text: String,
    /// What that replaces.
    pub range: Range<Position>,
    /// Whether it is a field, and not a value.
    pub is_field: bool,
    /// A field's type, or a kind's `apiVersion`.
    pub detail: Option<String>,
    /// What the schema says of it.
    pub description: Option<String>,
}

/// What is known of a field.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldDescription {
    /// The field's name.
    pub name: String,
    /// The word that was asked about.
    pub range: Range<Position>,
    /// Its type, such as `list of Container`.
    pub type_name: String,
    /// Whether its schema requires it. Built-in kinds do not tell.
    pub is_required: bool,
    /// What the server puts in its place if it is left out, as JSON.
    pub default: Option<String>,
    /// The only values that it takes, if there are few.
    pub allowed: Vec<String>,
    /// What its CRD or JSON Schema says of it.
    pub description: Option<String>,
}

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// An absolute path.
    pub file: PathBuf,
    /// The start of the file or of the object.
    pub position: Position,
}

/// The schema of a kind.
#[derive(Clone, Copy)]
pub(crate) struct KindModel<'a> {
    pub root: Type<'a>,
    /// What it was compiled from, which has the descriptions.
    pub source: Option<&'a Tree>,
}

impl<'a> KindModel<'a> {
    /// A custom kind's schema seldom says what `metadata` holds.
    pub fn at(self, path: &[Step], version: KubernetesVersion) -> Option<Self> {
        let (start, rest) = match path {
            [Step::Key(first), rest @ ..] if &**first == "metadata" => {
                (Self { root: bundled::object_meta(version), source: None }, rest)
            }
            _ => (self, path),
        };
        let step = |of: Type<'a>, step: &Step| match step {
            Step::Key(key) => of.field(key).or_else(|| of.values()).or_else(|| of.items().filter(|_| is_index(key))),
            Step::Index(_) => of.items(),
        };
        Some(Self { root: rest.iter().try_fold(start.root, step)?, ..start })
    }

    pub fn description(self) -> Option<String> {
        Some(self.source?.node(self.root.origin()?).str_at("description")?.trim().to_owned())
    }
}

/// As a JSON patch writes it.
fn is_index(key: &str) -> bool {
    key == "-" || key.parse::<usize>().is_ok()
}
