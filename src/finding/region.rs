//! The stretch of a file that a finding marks.

use crate::document::{FileName, Node, Origin, Position, Span, Tree};

/// A stretch of a file. `end` is just past its last character.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Region {
    pub file: FileName,
    pub start: Position,
    pub end: Position,
}

impl Region {
    /// In the file that is being read, which has no name.
    pub fn point(at: Position) -> Self {
        Self::point_in(&FileName::default(), at)
    }

    pub fn point_in(file: &FileName, at: Position) -> Self {
        Self { file: file.clone(), start: at, end: at }
    }

    /// The start of a span of `tree`.
    pub fn start_of(span: Span, tree: &Tree) -> Self {
        let source = tree.source_of(span);
        Self::point_in(source.file(), source.position(span.start))
    }

    /// What to underline for `node`: a scalar itself; the key of a collection or of an empty value.
    pub fn of(node: Node<'_>) -> Self {
        let is_bulky = node.is_collection() || node.span().start == node.span().end;
        let first_key = || node.pairs().next().map(|(key, _)| key);
        // A patch may have put its own key first in a mapping that was written elsewhere.
        let own_key = || first_key().filter(|key| key.span().source == node.span().source);
        // A template may spell out the key of a collection that its values give.
        let key = node.key().filter(|key| key.span().source == node.span().source);
        let marked = if is_bulky { key.or_else(own_key).unwrap_or(node) } else { node };
        let start = marked.position();
        Self { file: marked.file().clone(), start, end: start.after(marked.source().as_bytes()) }
    }

    /// The first line of what was written at `origin`.
    pub fn of_origin(origin: &Origin) -> Self {
        let (start, line) = (origin.position(), origin.written().lines().next().unwrap_or_default());
        Self { file: origin.source().file().clone(), start, end: start.after(line.as_bytes()) }
    }
}

/// Another place that is involved, such as the other side of a conflict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    pub(crate) region: Region,
    pub(crate) label: String,
}

impl Related {
    /// The file in which [`position`](Self::position) counts.
    pub fn file(&self) -> Option<&std::path::Path> {
        self.region.file.path()
    }

    /// Where the place starts.
    pub fn position(&self) -> Position {
        self.region.start
    }

    /// Just past its last character.
    pub fn end(&self) -> Position {
        self.region.end
    }

    /// What stands there.
    pub fn label(&self) -> &str {
        &self.label
    }
}
