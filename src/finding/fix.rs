//! A repair that a finding carries.

use std::fmt;
use std::path::Path;

use super::Region;
use crate::document::{Position, Span};

/// How sure a fix is to do what the writer meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Safety {
    /// Only one thing can be meant.
    Safe,
    /// A guess, or a change of behaviour. Read it before you keep it.
    Unsafe,
}

/// Edits that remove a finding. `--fix` applies them, and makes sure that they do.
#[derive(Clone, PartialEq, Eq)]
pub struct Fix {
    pub(crate) title: String,
    pub(crate) safety: Safety,
    pub(crate) edits: Vec<Edit>,
    pub(crate) holds_secret: bool,
    /// The node that it is about, which an alias may share.
    pub(crate) subject: Span,
}

/// New text for a stretch of a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edit {
    pub(crate) region: Region,
    pub(crate) text: String,
}

impl Fix {
    /// What it does, for a menu.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// Whether it can be applied unread.
    pub fn safety(&self) -> Safety {
        self.safety
    }

    /// At least one. They are in one file and in order, and do not overlap.
    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }

    /// Whether its title or edits may give a secret away. Reports leave such a fix out.
    pub fn holds_secret(&self) -> bool {
        self.holds_secret
    }

    pub(crate) fn guessed(self) -> Self {
        Self { safety: Safety::Unsafe, ..self }
    }
}

impl fmt::Debug for Fix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct("Fix");
        if !self.holds_secret {
            shown.field("title", &self.title).field("edits", &self.edits);
        }
        shown.field("safety", &self.safety).finish_non_exhaustive()
    }
}

impl Safety {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Safe => "safe",
            Self::Unsafe => "unsafe",
        }
    }
}

impl Edit {
    /// The file, unless the input had no name.
    pub fn file(&self) -> Option<&Path> {
        self.region.file.path()
    }

    /// The first character to replace.
    pub fn start(&self) -> Position {
        self.region.start
    }

    /// Just past the last character to replace.
    pub fn end(&self) -> Position {
        self.region.end
    }

    /// What to put there, with the file's own line ends.
    pub fn text(&self) -> &str {
        &self.text
    }
}
