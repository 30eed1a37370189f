//! One line of a template, read as the YAML that it will become.

use std::ops::Range;

use smol_str::SmolStr;

use crate::document::Origin;

/// In a masked text, these stand for each byte of an action that prints, and of one that does not.
pub(super) const PRINTED: char = '\u{1}';
pub(super) const SILENT: char = '\u{2}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::deploy::helm) enum Role {
    Document,
    /// The dash of a list's item. A key after it is a line of its own.
    Item,
    Key,
    /// A key that an action prints.
    PrintedKey,
    /// No key: an action alone, or text.
    Bare,
}

#[derive(Debug)]
pub(in crate::deploy::helm) struct Line {
    pub role: Role,
    pub column: usize,
    /// The key or the dash, or else all of the line.
    pub head: Origin,
    /// What follows the key or dash.
    pub value: Origin,
    /// From the first action that prints to the last, within `value`.
    pub(super) printed: Option<Range<usize>>,
    /// What those actions depend on.
    pub names: Vec<SmolStr>,
    pub(super) children: Vec<usize>,
    /// It is in a chart that the user does not write.
    pub is_foreign: bool,
}

impl Line {
    pub fn key(&self) -> Option<&str> {
        (self.role == Role::Key).then(|| unquoted(self.head.written()))
    }

    /// Whether an action prints some of it.
    pub fn prints(&self) -> bool {
        self.printed.is_some() || self.role == Role::PrintedKey
    }

    /// How strongly its value suggests that it became `text`. Below zero, it speaks against that.
    pub fn likeness(&self, text: &str) -> i32 {
        let written = self.value.written();
        let Some(printed) = &self.printed else { return if unquoted(written) == text { 4 } else { -4 } };
        let before = unquoted(written.get(..printed.start).unwrap_or_default());
        let after = unquoted(written.get(printed.end..).unwrap_or_default());
        match text.starts_with(before) && text.ends_with(after) {
            true if before.is_empty() && after.is_empty() => 1,
            true => 3,
            false => -2,
        }
    }
}

pub(super) fn unquoted(text: &str) -> &str {
    text.trim_matches(['"', '\'', ','])
}

/// The range of `text` without the spaces and silent actions around it.
pub(super) fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let is_blank = |c: char| c == SILENT || c.is_ascii_whitespace();
    let from_start = text[range.clone()].trim_start_matches(is_blank);
    let start = range.end - from_start.len();
    start..start + from_start.trim_end_matches(is_blank).len()
}

/// The length of the key that `text` starts with.
pub(super) fn key_length(text: &str) -> Option<usize> {
    let ends_key =
        |&at: &usize| text[at + 1..].chars().next().is_none_or(|next| matches!(next, ' ' | PRINTED | SILENT));
    let quoted =
        text.chars().next().filter(|first| matches!(first, '"' | '\'')).and_then(|quote| text[1..].find(quote));
    let colon = text.match_indices(':').map(|(at, _)| at).filter(|&at| at > quoted.unwrap_or(0)).find(ends_key);
    colon.filter(|_| !text.starts_with(['{', '[']))
}

pub(super) fn without_comment(text: &str) -> &str {
    let quoted = text.rfind(['"', '\'']).filter(|_| text.starts_with(['"', '\''])).unwrap_or(0);
    let comment = if text.starts_with('#') { Some(0) } else { text[quoted..].find(" #").map(|at| quoted + at) };
    &text[..comment.unwrap_or(text.len())]
}
