//! The quotes that Flux gives a string when it writes an object out, which it does before it substitutes.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quoting {
    Plain,
    Single,
    Double,
    Block,
}

impl Quoting {
    /// The quotes in the file do not count: only those stay that the text needs.
    pub fn of(text: &str) -> Self {
        let needs_escape = |c: char| (c.is_control() && c != '\n') || c > '\u{fffd}' || c == '\u{feff}';
        match text.contains('\n') {
            _ if text.contains(needs_escape) => Self::Double,
            true if text.ends_with(' ') || text.contains(" \n") => Self::Double,
            true => Self::Block,
            false if can_be_plain(text) => Self::Plain,
            false => Self::Single,
        }
    }

    /// `text` as it stands between the quotes.
    pub fn escape(self, text: &str) -> Cow<'_, str> {
        match self {
            Self::Single if text.contains('\'') => text.replace('\'', "''").into(),
            Self::Double => {
                let quoted = serde_json::Value::from(text).to_string();
                quoted[1..quoted.len() - 1].to_owned().into()
            }
            _ => text.into(),
        }
    }

    pub fn enclose(self, escaped: &str) -> String {
        match self {
            Self::Single => format!("'{escaped}'"),
            Self::Double => format!("\"{escaped}\""),
            Self::Plain | Self::Block => escaped.to_owned(),
        }
    }

    /// `escaped` itself, if nothing in it has a meaning between these quotes.
    pub fn literal(self, escaped: &str) -> Option<&str> {
        let is_literal = match self {
            Self::Plain => Self::of(escaped) == Self::Plain,
            Self::Single => !escaped.contains('\''),
            Self::Double => !escaped.contains(['"', '\\']),
            Self::Block => true,
        };
        is_literal.then_some(escaped)
    }
}

fn can_be_plain(text: &str) -> bool {
    !(text.starts_with(|first| " #,[]{}&*!|>'\"%@`".contains(first))
        || ["- ", "? ", "---", "..."].iter().any(|start| text.starts_with(start))
        || ["-", "?"].contains(&text)
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #"))
}
