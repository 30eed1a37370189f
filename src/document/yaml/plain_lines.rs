//! Short cuts for the lines that most of a manifest is made of: plain keys, values and items.
//!
//! Each does all that the scanner's general methods would, or returns `None` and leaves the scanner as it was.

use super::scalars::{ByteSet, LONGEST_KEY};
use super::scanner::Scanner;
use crate::document::Span;
use crate::format::words::{first_colon_hash_or_control, leading_spaces};

static NO_WORD: ByteSet = ByteSet::of(b"-?:,[]{}#&*!|>%@`\"' \t\r\n");

impl Scanner<'_> {
    /// A key, up to its colon.
    #[inline(always)]
    pub fn usual_key(&mut self) -> Option<Span> {
        let key = Span::new(self.at, self.at + key_length(self.rest())?);
        self.at = key.end as usize;
        Some(key)
    }

    /// The first key of a mapping that starts on the next line, indented by more than `parent`.
    #[inline(always)]
    pub fn usual_key_below(&mut self, parent: isize) -> Option<Span> {
        let next_line = self.rest().strip_prefix(b"\n")?;
        let indent = Some(leading_spaces(next_line)).filter(|&indent| indent as isize > parent)?;
        let length = key_length(next_line.get(indent..)?)?;
        (self.line_start, self.indent) = (self.at + 1, indent as isize);
        self.at = self.line_start + indent + length;
        Some(Span::new(self.at - length, self.at))
    }

    /// The first key of a mapping that starts after a dash.
    #[inline(always)]
    pub fn usual_key_beside(&mut self) -> Option<Span> {
        let length = key_length(self.rest().strip_prefix(b" ")?)?;
        self.at += 1 + length;
        Some(Span::new(self.at - length, self.at))
    }

    /// A value that ends its line, and the indentation of the next, which cannot continue the value.
    #[inline(always)]
    pub fn usual_value(&mut self, column: isize) -> Option<()> {
        let value = self.rest().strip_prefix(b" ")?;
        let length = word_length(value)?;
        let next_line = value.get(length..)?.strip_prefix(b"\n")?;
        let indent = leading_spaces(next_line);
        let is_content = match *next_line.get(indent)? {
            b'.' | b'-' => indent > 0,
            first => first > b'#',
        };
        (is_content && indent as isize <= column).then_some(())?;

        let start = self.at + 1;
        self.composer.plain(Span::new(start, start + length));
        self.line_start = start + length + 1;
        (self.at, self.indent) = (self.line_start + indent, indent as isize);
        Some(())
    }
}

#[inline(always)]
fn key_length(text: &[u8]) -> Option<usize> {
    let length = word_length(text).filter(|&length| length < LONGEST_KEY)?;
    matches!(text.get(length..)?, [b':', b' ' | b'\n', ..]).then_some(length)
}

/// The length of plain text up to the first place where it may end, if no space precedes that.
#[inline(always)]
fn word_length(text: &[u8]) -> Option<usize> {
    text.first().filter(|&&first| !NO_WORD.has(first))?;
    let length = first_colon_hash_or_control(text);
    (*text.get(length.checked_sub(1)?)? != b' ').then_some(length)
}
