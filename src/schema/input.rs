//! What a schema checks: bytes that are parsed at most once, or one object of a parsed document.

use std::cell::OnceCell;
use std::fmt;

use super::Schema;
use crate::document::{self, Node, Position, SyntaxError, Tree};
use crate::finding::{Finding, Region};

/// The input of one validation, shared by all the schemas that take part in it.
pub struct Input<'a>(Source<'a>);

enum Source<'a> {
    Bytes {
        bytes: &'a [u8],
        documents: OnceCell<Vec<Result<Tree, SyntaxError>>>,
    },
    Delegated {
        object: Node<'a>,
        json: OnceCell<String>,
        /// How many schemas have passed this same object on.
        hops: u32,
    },
}

/// Only delegates that lead back to each other pass an object on so often.
const MOST_HOPS: u32 = 64;

impl<'a> Input<'a> {
    /// YAML or JSON, in UTF-8 or UTF-16. Nothing is parsed until a schema asks for the documents.
    ///
    /// Make one to read documents yourself. To validate, use [`Schema::validate_bytes`] or [`Schema::findings`], which
    /// alone report syntax errors.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(Source::Bytes { bytes, documents: OnceCell::new() })
    }

    /// The bytes as given. A delegate gets its one object as JSON.
    pub fn bytes(&self) -> &[u8] {
        match &self.0 {
            Source::Bytes { bytes, .. } => bytes,
            Source::Delegated { object, json, .. } => json.get_or_init(|| object.to_json().to_string()).as_bytes(),
        }
    }

    /// The root of each document that can be parsed. A delegate gets its one object, with its full path and line.
    pub fn documents(&self) -> impl Iterator<Item = Node<'_>> {
        let (parsed, delegated) = match &self.0 {
            Source::Bytes { bytes, documents } => {
                (documents.get_or_init(|| document::parse_all(bytes)).as_slice(), None)
            }
            Source::Delegated { object, .. } => (&[][..], Some(*object)),
        };
        parsed.iter().flatten().map(Tree::root).chain(delegated)
    }

    /// Empty unless a schema has asked for the documents.
    pub(super) fn syntax_errors(&self) -> impl Iterator<Item = &SyntaxError> {
        let parsed = match &self.0 {
            Source::Bytes { documents, .. } => documents.get(),
            Source::Delegated { .. } => None,
        };
        parsed.into_iter().flatten().filter_map(|document| document.as_ref().err())
    }

    /// Has `delegate` check `object`, which is part of this input. False if the object is going round in circles.
    pub(crate) fn hand_over(&self, object: Node<'_>, delegate: &dyn Schema, findings: &mut Vec<Finding>) -> bool {
        let hops = match self.0 {
            Source::Delegated { object: own, hops, .. } if own.id() == object.id() => hops + 1,
            _ => 1,
        };
        if hops > MOST_HOPS {
            return false;
        }
        let mut found = Vec::new();
        delegate.check(&Input(Source::Delegated { object, json: OnceCell::new(), hops }), &mut found);
        // A schema that reads only bytes cannot place its findings.
        let is_unplaced =
            |finding: &Finding| finding.path.is_root() && finding.region == Region::point(Position::START);
        findings
            .extend(found.into_iter().map(|finding| if is_unplaced(&finding) { finding.at(object) } else { finding }));
        true
    }
}

impl fmt::Debug for Input<'_> {
    /// Shows nothing of the content, which may be secret.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input").finish_non_exhaustive()
    }
}
