//! Short cuts for the line that most of a manifest is made of: `key: value`, both plain.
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
    pub fn usual_key(&mut self) -> Option<()> {
        let rest = self.rest();
        let length = word_length(rest).filter(|&length| length < LONGEST_KEY)?;
        let [b':', b' ' | b'\n', ..] = rest.get(length..)? else { return None };
        self.composer.plain(Span::new(self.at, self.at + length));
        self.at += length;
        Some(())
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

/// The length of plain text up to the first place where it may end, if no space precedes that.
#[inline(always)]
fn word_length(text: &[u8]) -> Option<usize> {
    text.first().filter(|&&first| !NO_WORD.has(first))?;
    let length = first_colon_hash_or_control(text);
    (*text.get(length.checked_sub(1)?)? != b' ').then_some(length)
}
