//! The line of source that a report shows for a finding.

use std::borrow::Cow;
use std::ops::Range;

use crate::document::{Position, SourceText};
use crate::finding::{Redactor, Region};

/// Characters kept on each side of the mark, for lines too long to show.
const MARGIN: usize = 90;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Excerpt {
    pub line: u32,
    pub text: String,
    /// The bytes of `text` to underline.
    pub mark: Range<usize>,
    /// The start of the line is left out.
    pub is_window: bool,
}

/// Cuts excerpts from one document.
pub(crate) struct Excerpts<'a> {
    source: Cow<'a, str>,
    origin: Position,
    line_starts: Vec<usize>,
    /// The last place visited. Seeking from it keeps many findings on one huge line linear.
    last: (Position, usize),
}

impl<'a> Excerpts<'a> {
    pub fn of(source: &'a SourceText, redactor: &Redactor<'_>) -> Self {
        Self::new(redactor.masked(source), source.start())
    }

    fn new(source: Cow<'a, str>, origin: Position) -> Self {
        let line_starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', source.as_bytes()).map(|at| at + 1));
        Self { line_starts: line_starts.collect(), source, origin, last: (origin, 0) }
    }

    pub fn cut(&mut self, &Region { start, end, .. }: &Region) -> Option<Excerpt> {
        let offset = self.seek(start)?;
        let (before, rest) = self.source.split_at_checked(offset)?;
        let mut before: Vec<char> = before.chars().rev().take_while(|&c| c != '\n').take(MARGIN).collect();
        before.reverse();
        let is_window = before.len() + 1 < start.column as usize;
        let marked = if end.line == start.line { end.column.saturating_sub(start.column) as usize } else { MARGIN };
        let mut rest = rest.chars().take_while(|c| !matches!(c, '\n' | '\r')).map(visible);

        let mut text: String = before.into_iter().map(visible).collect();
        let mark_start = text.len();
        text.extend(rest.by_ref().take(marked.clamp(1, MARGIN)));
        let mark = mark_start..text.len();
        text.extend(rest.take(MARGIN));
        Some(Excerpt { line: start.line, text, mark, is_window })
    }

    /// The byte at which `to` stands.
    fn seek(&mut self, to: Position) -> Option<usize> {
        let (column, offset) = match self.last {
            (last, offset) if last.line == to.line => (last.column, offset),
            _ if to.line == self.origin.line => (self.origin.column, 0),
            _ => (1, *self.line_starts.get(to.line.checked_sub(self.origin.line)? as usize)?),
        };
        let (before, after) = self.source.split_at_checked(offset)?;
        let distance = column.abs_diff(to.column) as usize;
        let offset = if to.column >= column {
            offset + after.chars().take(distance).map(char::len_utf8).sum::<usize>()
        } else {
            offset - before.chars().rev().take(distance).map(char::len_utf8).sum::<usize>()
        };
        self.last = (to, offset);
        Some(offset)
    }
}

/// One character for one, so that the mark stays in place.
fn visible(c: char) -> char {
    match c {
        '\t' => c,
        '\u{a0}' => '⍽',
        _ if crate::wording::is_hidden(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn region(line: u32, start: u32, end: u32) -> Region {
        Region {
            file: Default::default(),
            start: Position { line, column: start },
            end: Position { line, column: end },
        }
    }

    #[test]
    fn marks_characters_rather_than_bytes_in_any_order() {
        let mut excerpts = Excerpts::new("a: b\r\né: [ü, ö]\r\n".into(), Position { line: 7, column: 1 });
        for (start, end, marked) in [(8, 9, "ö"), (5, 6, "ü"), (1, 2, "é")] {
            let excerpt = excerpts.cut(&region(8, start, end)).unwrap();
            assert_eq!((excerpt.text.as_str(), &excerpt.text[excerpt.mark.clone()]), ("é: [ü, ö]", marked));
        }
    }

    #[test]
    fn shows_a_window_of_a_long_line() {
        let source = format!("{}X{}", "a".repeat(5000), "b".repeat(5000));
        let excerpt = Excerpts::new(source.into(), Position::START).cut(&region(1, 5001, 5002)).unwrap();
        assert_eq!((excerpt.text.len(), &excerpt.text[excerpt.mark.clone()]), (2 * MARGIN + 1, "X"));
    }
}
