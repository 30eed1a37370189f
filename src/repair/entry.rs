//! Adding, replacing and removing the entries of a mapping, in block or flow style.

use std::ops::Range;

use super::rewrite::{Rewrite, literal};
use crate::document::{Node, ValueKind};

/// A key with its value, as they are written.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub key: Node<'a>,
    pub value: Node<'a>,
    mapping: Node<'a>,
    text: &'a str,
}

/// A value to be written.
pub(super) enum New<'a> {
    /// As it stands elsewhere in the file.
    Copied(&'a str),
    Word(&'a str),
    Mapping(Vec<(&'a str, New<'a>)>),
}

impl<'a> Entry<'a> {
    /// `None` if the entry was merged in from elsewhere, or is a default.
    pub fn of(key_or_value: Node<'a>) -> Option<Self> {
        let (key, mapping) = (key_or_value.key()?, key_or_value.parent()?);
        let (inner, outer) = (key.span(), mapping.span());
        let is_own = outer.start <= inner.start && inner.end <= outer.end && literal(key).is_some();
        let text = key.tree().source_of(inner).text();
        is_own.then(|| Self { key, value: key.tree().node(key.id() + 1), mapping, text })
    }

    pub fn named(mapping: Node<'a>, key: &str) -> Option<Self> {
        Self::of(mapping.get(key)?)
    }

    pub fn all(mapping: Node<'a>) -> impl Iterator<Item = Self> {
        mapping.written_pairs().filter_map(|(key, _)| Self::of(key))
    }

    pub fn bytes(self) -> Range<usize> {
        let (key, value) = (self.key.span(), self.value.span());
        let end = if value.start >= key.end {
            value.end as usize
        } else {
            // An alias has the span of its anchor.
            let alias = self.find(key.end as usize, |c| c == '*');
            self.find(alias, |c| c.is_whitespace() || ",]}".contains(c))
        };
        key.start as usize..self.text.get(..end).map_or(end, |text| text.trim_end().len())
    }

    pub fn is_flow(self) -> bool {
        let first = Self::all(self.mapping).next().unwrap_or(self);
        self.slice(self.mapping.span().start as usize..first.bytes().start).contains('{')
    }

    /// In characters, from 0.
    pub fn column(self) -> usize {
        self.before_key().chars().count()
    }

    /// The entry with the comment that ends its last line.
    pub fn with_comment(self) -> Range<usize> {
        let Range { start, end } = self.bytes();
        if self.is_flow() { start..end } else { start..self.find(end, |c| matches!(c, '\r' | '\n')) }
    }

    /// How much further than its parent the file indents a mapping.
    pub fn indent_step(self) -> usize {
        let mut nested =
            self.mapping.lineage().filter_map(|mapping| Some((Self::of(mapping)?, Self::all(mapping).next()?)));
        nested
            .find_map(|(outer, inner)| inner.column().checked_sub(outer.column()).filter(|&step| step > 0))
            .unwrap_or(2)
    }

    /// `key: value`, to stand in this entry's mapping. Its first line is not indented.
    pub fn sibling(self, key: &str, value: &New<'_>) -> String {
        self.written(key, value, self.column())
    }

    fn written(self, key: &str, value: &New<'_>, column: usize) -> String {
        let is_json = self.is_flow() && self.key.source().starts_with('"');
        let word = |word: &str| if is_json && !word.starts_with('"') { format!("\"{word}\"") } else { word.to_owned() };
        let inner = column + self.indent_step();
        let value = match value {
            New::Copied(text) => format!(" {text}"),
            New::Word(text) => format!(" {}", word(text)),
            New::Mapping(entries) => {
                let entries = entries.iter().map(|(key, value)| self.written(key, value, inner));
                match self.is_flow() {
                    true => format!(" {{{}}}", entries.collect::<Vec<_>>().join(", ")),
                    false => entries.map(|entry| new_line(inner) + &entry).collect(),
                }
            }
        };
        format!("{}:{value}", word(key))
    }

    fn starts_line(self) -> bool {
        self.before_key().trim().is_empty()
    }

    fn before_key(self) -> &'a str {
        self.slice(0..self.key.span().start as usize).rsplit('\n').next().unwrap_or_default()
    }

    fn slice(self, bytes: Range<usize>) -> &'a str {
        self.text.get(bytes).unwrap_or_default()
    }

    fn find(self, from: usize, wanted: impl Fn(char) -> bool) -> usize {
        self.slice(from..self.text.len()).find(wanted).map_or(self.text.len(), |at| from + at)
    }

    fn neighbours(self) -> (Option<Self>, Option<Self>) {
        let before = self.key.id().checked_sub(1).map(|id| self.key.tree().node(id));
        let is_sibling = |node: &Node<'_>| node.parent().is_some_and(|parent| parent.id() == self.mapping.id());
        let after = Some(self.value.ids().end).filter(|id| self.mapping.ids().contains(id));
        let before = before.and_then(|node| node.lineage().find(is_sibling));
        (before.and_then(Self::of), after.and_then(|id| Self::of(self.key.tree().node(id))))
    }
}

impl Rewrite<'_> {
    /// Adds `text`, a whole entry, to the mapping of `entry`.
    pub fn add_after(&mut self, entry: Entry<'_>, text: &str) {
        let separator = match entry.is_flow() {
            true if entry.starts_line() => format!(",{}", new_line(entry.column())),
            true => ", ".to_owned(),
            false => new_line(entry.column()),
        };
        let end = entry.with_comment().end;
        self.replace(end..end, &format!("{separator}{text}"));
    }

    /// Replaces an entry that holds no comment.
    pub fn replace_entry(&mut self, entry: Entry<'_>, key: &str, value: &New<'_>) -> Option<()> {
        (!has_comment(entry.slice(entry.bytes()))).then(|| self.replace(entry.bytes(), &entry.sibling(key, value)))
    }

    /// Removes an entry, and leaves its comment.
    pub fn remove(&mut self, entry: Entry<'_>) -> Option<()> {
        let (bytes, line) = (entry.bytes(), entry.with_comment());
        match entry.slice(bytes.end..line.end).find('#') {
            _ if has_comment(entry.slice(bytes.clone())) => None,
            Some(comment) if entry.starts_line() => {
                self.replace(bytes.start..bytes.end + comment, "");
                Some(())
            }
            Some(_) => None,
            None => self.cut(entry),
        }
    }

    /// Removes an entry with its comments.
    pub fn cut(&mut self, entry: Entry<'_>) -> Option<()> {
        let own = entry.with_comment();
        let above = entry.slice(0..own.start - entry.before_key().len()).strip_suffix('\n');
        let bytes = match (entry.neighbours(), above.filter(|_| entry.starts_line() && !entry.is_flow())) {
            (_, Some(above)) => above.trim_end_matches('\r').len()..own.end,
            ((Some(before), _), _) => before.bytes().end..own.end,
            ((None, Some(after)), _) => own.start..after.bytes().start,
            ((None, None), _) => Some(own.clone()).filter(|_| entry.is_flow())?,
        };
        let gaps = [entry.slice(bytes.start..own.start), entry.slice(own.end..bytes.end)];
        gaps.iter().all(|gap| gap.chars().all(|c| c.is_whitespace() || c == ',')).then(|| self.replace(bytes, ""))
    }
}

impl<'a> New<'a> {
    /// A scalar, or a mapping of such, as it is written.
    pub fn copy_of(node: Node<'a>) -> Option<Self> {
        let text = |node: Node<'a>| node.tree().source_of(node.span()).text().get(literal(node)?);
        match node.kind() {
            ValueKind::Object => {
                let entries = node.pairs().map(|(key, value)| Some((text(key)?, Self::copy_of(value)?)));
                entries.collect::<Option<Vec<_>>>().filter(|entries| !entries.is_empty()).map(Self::Mapping)
            }
            ValueKind::Array => None,
            _ => text(node).map(Self::Copied),
        }
    }
}

/// A line end, and the spaces up to `column`. A width in `format!` would panic past 65,535.
pub(super) fn new_line(column: usize) -> String {
    format!("\n{}", " ".repeat(column))
}

fn has_comment(text: &str) -> bool {
    text.contains(" #") || text.contains("\n#")
}
