//! The scanner's part for scalars: plain, quoted and block.

use super::scanner::{Scanner, is_marker};
use super::unfold;
use crate::document::{Span, Style};
use crate::format::words;

/// libyaml looks this far for the colon after a key.
pub(super) const LONGEST_KEY: usize = 1024;

/// A set of bytes that is tested with one load.
pub(super) struct ByteSet([bool; 256]);

impl ByteSet {
    pub const fn of(mut bytes: &[u8]) -> Self {
        let mut members = [false; 256];
        while let [first, rest @ ..] = bytes {
            members[*first as usize] = true;
            bytes = rest;
        }
        Self(members)
    }

    #[inline]
    pub fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }
}

static INDICATORS: ByteSet = ByteSet::of(b"-?:,[]{}#&*!|>%@` \t\r\n\0");

#[derive(Clone, Copy)]
pub(super) struct Scalar {
    pub style: Style,
    pub span: Span,
    /// The text within the source, unless the scanner has rewritten it.
    pub text: Option<Span>,
}

impl Scalar {
    #[inline]
    pub fn plain(start: usize, end: usize) -> Self {
        let span = Span::new(start, end);
        Self { style: Style::Plain, span, text: Some(span) }
    }
}

impl Scanner<'_> {
    /// A quoted scalar, or the first line of a plain one, and the spaces after it.
    #[inline(always)]
    pub fn scalar(&mut self) -> Option<Scalar> {
        self.scalar_with(words::first_colon_hash_or_control)
    }

    pub fn scalar_until(&mut self, stops: &ByteSet) -> Option<Scalar> {
        self.scalar_with(|rest| rest.iter().take_while(|&&byte| !stops.has(byte)).count())
    }

    /// `next_stop` finds the first byte at which a plain scalar may end.
    #[inline(always)]
    fn scalar_with(&mut self, next_stop: impl Fn(&[u8]) -> usize) -> Option<Scalar> {
        match self.peek() {
            quote @ (b'"' | b'\'') => self.quoted(quote),
            first if !INDICATORS.has(first) || (b"-?:".contains(&first) && !self.is_blank_at(self.at + 1)) => {
                Some(self.plain_line(next_stop))
            }
            _ => None,
        }
    }

    /// A key stays on one line, close to the colon that comes next.
    #[inline]
    pub fn may_be_key(&self, scalar: Scalar) -> bool {
        let start = scalar.span.start as usize;
        self.at - start < LONGEST_KEY && (scalar.text.is_some() || !self.source[start..self.at].contains('\n'))
    }

    #[inline(always)]
    fn plain_line(&mut self, next_stop: impl Fn(&[u8]) -> usize) -> Scalar {
        let (start, mut end) = (self.at, self.at);
        loop {
            end += next_stop(self.source.as_bytes().get(end..).unwrap_or_default());
            match self.byte_at(end) {
                b':' if !self.is_blank_at(end + 1) => end += 1,
                b'#' if self.byte_at(end.wrapping_sub(1)) != b' ' => end += 1,
                _ => break,
            }
        }
        self.at = end;
        while end > start && self.byte_at(end - 1) == b' ' {
            end -= 1;
        }
        Scalar::plain(start, end)
    }

    /// Adds to `first` the lines from here on that are indented by more than `parent`.
    pub fn continue_plain(&mut self, first: Scalar, parent: isize) -> Option<Scalar> {
        let mut span = first.span;
        loop {
            span.end = self.plain_line(words::first_colon_hash_or_control).span.end;
            if self.next_line()? || self.indent <= parent {
                break;
            }
        }
        unfold::plain(&self.source[span.start as usize..span.end as usize], &mut self.rewritten);
        Some(Scalar { style: Style::Plain, span, text: None })
    }

    fn quoted(&mut self, quote: u8) -> Option<Scalar> {
        let start = self.at;
        let mut is_verbatim = true;
        self.at += 1;
        loop {
            self.at += memchr::memchr3(quote, if quote == b'"' { b'\\' } else { quote }, b'\n', self.rest())?;
            self.at += match self.rest() {
                [b'\n', next @ ..] if is_marker(next) => return None,
                [b'\\', b'/', ..] => return None,
                [b'\n', ..] | [b'\\', b'\n', ..] => 1,
                [b'\\', ..] | [b'\'', b'\'', ..] => 2,
                _ => break,
            };
            is_verbatim = false;
        }
        let (text, span) = (Span::new(start + 1, self.at), Span::new(start, self.at + 1));
        if !is_verbatim {
            unfold::quoted(&self.source[start + 1..self.at], quote, &mut self.rewritten)?;
        }
        self.at += 1;
        self.skip_spaces();
        Some(Scalar { style: Style::Quoted, span, text: is_verbatim.then_some(text) })
    }

    /// A `|` or `>` scalar. It leaves the scanner at the start of a line.
    pub fn block_scalar(&mut self, parent: isize) -> Option<Scalar> {
        let start = self.at;
        let header = &self.rest()[1..][..self.count_while(start + 1, |byte| b"+-123456789".contains(&byte))];
        let (chomping, step) = match *header {
            [] => (None, None),
            [sign @ (b'+' | b'-')] => (Some(sign), None),
            [digit] => (None, Some(digit)),
            [sign @ (b'+' | b'-'), digit @ b'1'..=b'9'] | [digit @ b'1'..=b'9', sign @ (b'+' | b'-')] => {
                (Some(sign), Some(digit))
            }
            _ => return None,
        };
        self.at += 1 + header.len();
        self.end_line()?;
        let indent = match step {
            Some(digit) => parent.max(0) as usize + usize::from(digit - b'0'),
            None => self.detect_indent()?.max(parent.max(0) as usize + 1),
        };
        let breaks = self.block_lines(indent, self.byte_at(start) == b'>')?;
        let kept = match chomping {
            Some(b'+') => breaks,
            Some(_) => 0,
            None => usize::from(!self.rewritten.is_empty()),
        };
        self.rewritten.extend(std::iter::repeat_n('\n', kept));
        let end = self.source[..self.at].trim_ascii_end().len();
        Some(Scalar { style: Style::Block, span: Span::new(start, end), text: None })
    }

    /// The deepest indentation up to the first line that has text.
    fn detect_indent(&self) -> Option<usize> {
        let leading = &self.rest()[..self.count_while(self.at, |byte| matches!(byte, b' ' | b'\r' | b'\n'))];
        let deepest = leading.split(|&byte| byte != b' ').map(<[u8]>::len).max();
        deepest.filter(|_| self.byte_at(self.at + leading.len()) != b'\t')
    }

    /// Joins the lines of a block scalar, and counts the line breaks after the last.
    fn block_lines(&mut self, indent: usize, is_folded: bool) -> Option<usize> {
        self.rewritten.clear();
        let (mut breaks, mut follows_prose) = (0, false);
        while let Some(length) = memchr::memchr(b'\n', self.rest()) {
            let line = &self.source[self.at..self.at + length];
            let line = line.strip_suffix('\r').unwrap_or(line);
            let spaces = line.bytes().take(indent).take_while(|&byte| byte == b' ').count();
            let text = &line[spaces..];
            if !text.is_empty() {
                if spaces < indent {
                    return (!text.starts_with('\t')).then_some(breaks);
                }
                let is_prose = is_folded && !text.starts_with([' ', '\t']);
                if is_prose && follows_prose {
                    unfold::fold(breaks, &mut self.rewritten);
                } else {
                    self.rewritten.extend(std::iter::repeat_n('\n', breaks));
                }
                self.rewritten.push_str(text);
                (breaks, follows_prose) = (0, is_prose);
            }
            breaks += 1;
            self.at += length + 1;
        }
        Some(breaks)
    }
}
