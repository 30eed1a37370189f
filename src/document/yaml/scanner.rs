//! A fast reader for the YAML that manifests are written in.
//!
//! It knows no errors. At anything unusual a method returns `None`, and libyaml reads the document instead.

use super::scalars::Scalar;
use crate::document::compose::{Composer, Text};
use crate::document::{Position, Span, Style, ValueKind};

use crate::format::words;

/// The indentation of the end of the document, and of the root's parent.
const OUTSIDE: isize = -1;

/// `source` ends with a line break.
pub(super) fn scan(source: &str, origin: Position) -> Option<Composer<'_>> {
    if !has_only_ordinary_characters(source) {
        return None;
    }
    let composer = Composer::new(source, origin);
    let mut scanner = Scanner { source, at: 0, line_start: 0, indent: 0, rewritten: String::new(), composer };
    scanner.skip_to_content()?;
    if scanner.indent != OUTSIDE {
        scanner.content(OUTSIDE, Place::Item, Properties::NONE, true)?;
    }
    (scanner.indent == OUTSIDE).then_some(scanner.composer)
}

/// Rules out what YAML forbids, and every line break but LF and CRLF.
fn has_only_ordinary_characters(source: &str) -> bool {
    let bytes = source.as_bytes();
    let is_unusual = |byte: u8| !(b' '..=b'~').contains(&byte) & (byte != b'\n');
    let is_ordinary_at = |at: usize| match bytes[at..] {
        [b'\t', ..] | [b'\r', b'\n', ..] => true,
        [0..0x20 | 0x7F, ..] | [0xC2, 0x80..0xA0, ..] | [0xE2, 0x80, 0xA8 | 0xA9, ..] => false,
        [0xEF, 0xBB, 0xBF, ..] | [0xEF, 0xBF, 0xBE | 0xBF, ..] => false,
        _ => true,
    };
    // The fold has no branch, so it compiles to vector instructions.
    bytes.chunks(128).enumerate().all(|(index, chunk)| {
        !chunk.iter().fold(false, |found, &byte| found | is_unusual(byte))
            || (index * 128..).zip(chunk).all(|(at, &byte)| !is_unusual(byte) || is_ordinary_at(at))
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// After a dash, where a mapping or a list may start on the same line.
    Item,
    /// After a key, where a list need not be indented.
    Value,
}

/// What stands before a node. Its anchor is already with the composer.
#[derive(Clone, Copy)]
pub(super) struct Properties<'s> {
    span: Option<Span>,
    tag: Option<&'s str>,
}

impl Properties<'_> {
    pub const NONE: Self = Self { span: None, tag: None };

    pub fn is_empty(self) -> bool {
        self.span.is_none()
    }
}

pub(super) struct Scanner<'s> {
    pub source: &'s str,
    pub at: usize,
    pub line_start: usize,
    /// The indentation of the current line. A block node leaves the scanner on the first content after it.
    pub indent: isize,
    /// The text of the latest scalar that is no slice of the source.
    pub rewritten: String,
    pub composer: Composer<'s>,
}

impl<'s> Scanner<'s> {
    /// A node that starts here, within a collection that is indented by `parent`.
    fn content(&mut self, parent: isize, place: Place, properties: Properties<'s>, may_nest: bool) -> Option<()> {
        match self.peek() {
            b'-' if self.is_blank_at(self.at + 1) => may_nest.then(|| self.sequence(properties))?,
            b'|' | b'>' => {
                let scalar = self.block_scalar(parent)?;
                self.emit(scalar, properties)?;
                self.skip_to_content().map(drop)
            }
            b'[' | b'{' | b'*' => {
                self.flow_content(properties)?;
                self.next_line().map(drop)
            }
            b'!' | b'&' if properties.is_empty() => self.node(parent, place),
            _ => {
                let mut scalar = self.scalar()?;
                if self.is_after_key(scalar) {
                    return may_nest.then(|| self.mapping(scalar, properties))?;
                }
                let met_comment = self.next_line()?;
                if self.indent > parent && scalar.style == Style::Plain && !met_comment {
                    scalar = self.continue_plain(scalar, parent)?;
                }
                self.emit(scalar, properties)
            }
        }
    }

    /// A node that starts here or on a later line, or an empty one.
    #[inline]
    fn node(&mut self, parent: isize, place: Place) -> Option<()> {
        let properties = self.properties()?;
        let empty = properties.span.map_or(self.at, |span| span.end as usize);
        self.skip_spaces();
        if !matches!(self.peek(), b'\n' | b'\r' | b'#') {
            return self.content(parent, place, properties, place == Place::Item && properties.is_empty());
        }
        self.next_line()?;
        if self.indent > parent {
            self.content(parent, place, properties, true)
        } else if self.indent == parent && place == Place::Value && self.is_at_dash() {
            self.sequence(properties)
        } else {
            self.emit(Scalar::plain(empty, empty), properties)
        }
    }

    fn mapping(&mut self, first_key: Scalar, properties: Properties<'s>) -> Option<()> {
        self.open(ValueKind::Object, first_key.span.start as usize, properties)?;
        self.emit(first_key, Properties::NONE)?;
        self.entries(first_key.span)
    }

    #[inline(always)]
    fn usual_mapping(&mut self, first_key: Span) -> Option<()> {
        self.composer.open(ValueKind::Object, first_key.start as usize).ok()?;
        self.composer.plain(first_key);
        self.entries(first_key)
    }

    /// The rest of a mapping, from the colon after its first key.
    fn entries(&mut self, first_key: Span) -> Option<()> {
        let column = (first_key.start as usize - self.line_start) as isize;
        loop {
            self.composer.check_room().ok()?;
            self.at += 1;
            if let Some(key) = self.usual_key_below(column) {
                self.usual_mapping(key)?;
            } else if self.usual_value(column).is_none() {
                self.node(column, Place::Value)?;
            }
            if self.indent != column {
                self.composer.close();
                return (self.indent < column).then_some(());
            }
            if let Some(key) = self.usual_key() {
                self.composer.plain(key);
            } else {
                let key = self.scalar().filter(|&key| self.is_after_key(key))?;
                self.emit(key, Properties::NONE)?;
            }
        }
    }

    fn sequence(&mut self, properties: Properties<'s>) -> Option<()> {
        let column = (self.at - self.line_start) as isize;
        self.open(ValueKind::Array, self.at, properties)?;
        loop {
            self.composer.check_room().ok()?;
            self.at += 1;
            if let Some(key) = self.usual_key_beside() {
                self.usual_mapping(key)?;
            } else if self.usual_value(column).is_none() {
                self.node(column, Place::Item)?;
            }
            if self.indent != column || !self.is_at_dash() {
                self.composer.close();
                return (self.indent <= column).then_some(());
            }
        }
    }

    /// Reads an anchor and a local tag, if they follow on this line.
    #[inline(always)]
    pub fn properties(&mut self) -> Option<Properties<'s>> {
        let start = self.at + words::leading_spaces(self.rest());
        if matches!(self.byte_at(start), b'!' | b'&') { self.properties_at(start) } else { Some(Properties::NONE) }
    }

    #[cold]
    fn properties_at(&mut self, start: usize) -> Option<Properties<'s>> {
        let (mut properties, mut has_anchor) = (Properties::NONE, false);
        self.at = start;
        loop {
            match self.peek() {
                b'&' if !std::mem::replace(&mut has_anchor, true) => {
                    let name = self.name(b"_-")?;
                    self.composer.anchor(&name[1..]);
                }
                b'!' if properties.tag.is_none() => properties.tag = Some(self.name(b"_-:.")?),
                b'&' | b'!' => return None,
                _ => return Some(properties),
            }
            self.is_blank_at(self.at).then_some(())?;
            properties.span = Some(Span::new(start, self.at));
            self.skip_spaces();
        }
    }

    /// An indicator and the word after it.
    pub fn name(&mut self, punctuation: &[u8]) -> Option<&'s str> {
        let start = self.at;
        let length = self.count_while(start + 1, |byte| byte.is_ascii_alphanumeric() || punctuation.contains(&byte));
        self.at += 1 + length;
        (length > 0).then(|| &self.source[start..self.at])
    }

    #[inline]
    pub fn open(&mut self, kind: ValueKind, start: usize, properties: Properties<'s>) -> Option<()> {
        self.composer.open(kind, properties.span.map_or(start, |span| span.start as usize)).ok()?;
        if let Some(tag) = properties.tag {
            self.composer.tag(tag);
        }
        Some(())
    }

    #[inline]
    pub fn emit(&mut self, scalar: Scalar, properties: Properties<'s>) -> Option<()> {
        let text = scalar.text.map_or(Text::Rewritten(&self.rewritten), Text::Source);
        let span = Span { start: properties.span.unwrap_or(scalar.span).start, ..scalar.span };
        match properties.tag {
            Some(tag) => self.composer.tagged_scalar(tag, scalar.style, text, span).ok()?,
            None => self.composer.scalar(scalar.style, text, span),
        }
        Some(())
    }

    /// Whether the colon that makes `scalar` a key comes next.
    #[inline(always)]
    fn is_after_key(&self, scalar: Scalar) -> bool {
        self.peek() == b':' && self.is_blank_at(self.at + 1) && self.may_be_key(scalar)
    }

    #[inline]
    fn is_at_dash(&self) -> bool {
        self.peek() == b'-' && self.is_blank_at(self.at + 1)
    }

    /// Leaves a line that has at most a comment left, for the next content. Tells whether it met a comment.
    #[inline(always)]
    pub fn next_line(&mut self) -> Option<bool> {
        let has_comment = self.end_line()?;
        Some(self.skip_to_content()? || has_comment)
    }

    /// Moves to the start of the next line. Tells whether this one ended in a comment.
    #[inline(always)]
    pub fn end_line(&mut self) -> Option<bool> {
        self.skip_spaces();
        let byte = self.peek();
        self.at += match byte {
            b'\n' => 1,
            b'\r' => 2,
            b'#' => memchr::memchr(b'\n', self.rest())? + 1,
            _ => return None,
        };
        Some(byte == b'#')
    }

    /// From the start of a line, passes blank lines, comments and indentation. Tells whether it met a comment.
    #[inline(always)]
    fn skip_to_content(&mut self) -> Option<bool> {
        let mut met_comment = false;
        loop {
            self.line_start = self.at;
            self.skip_spaces();
            self.indent = (self.at - self.line_start) as isize;
            match self.peek() {
                b'\n' | b'\r' | b'#' => met_comment |= self.end_line()?,
                b'\t' => return None,
                b'.' | b'-' if self.indent == 0 && is_marker(self.rest()) => return None,
                0 => {
                    self.indent = OUTSIDE;
                    return Some(met_comment);
                }
                _ => return Some(met_comment),
            }
        }
    }

    #[inline(always)]
    pub fn skip_spaces(&mut self) {
        self.at += words::leading_spaces(self.rest());
    }

    #[inline]
    pub fn count_while(&self, from: usize, accept: impl Fn(u8) -> bool) -> usize {
        let rest = self.source.as_bytes().get(from..).unwrap_or_default();
        rest.iter().position(|&byte| !accept(byte)).unwrap_or(rest.len())
    }

    #[inline]
    pub fn rest(&self) -> &'s [u8] {
        self.source.as_bytes().get(self.at..).unwrap_or_default()
    }

    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte_at(self.at)
    }

    /// 0 past the end.
    #[inline]
    pub fn byte_at(&self, at: usize) -> u8 {
        self.source.as_bytes().get(at).copied().unwrap_or(0)
    }

    #[inline]
    pub fn is_blank_at(&self, at: usize) -> bool {
        self.byte_at(at) <= b' '
    }
}

/// Whether a line may start or end a document.
pub(super) fn is_marker(line: &[u8]) -> bool {
    line.starts_with(b"...") || line.starts_with(b"---")
}
