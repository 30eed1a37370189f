//! The keys and items of the document around a cursor. It goes by indentation and brackets alone, so it never fails on
//! text that is half typed.

use std::ops::Range;

use super::flow;

/// Stands for the cursor, so that there is a word even where nothing has been typed yet.
pub(super) const CURSOR: char = '\u{e000}';
pub(super) const MOST_DEPTH: usize = 100;

/// A key with its value, or an item of a list.
#[derive(Clone, Debug, Default)]
pub(super) struct Mark {
    pub parent: Option<usize>,
    /// `None` for an item.
    pub key: Option<Range<usize>>,
    /// A scalar, with its quotes.
    pub value: Option<Range<usize>>,
    pub has_colon: bool,
    /// Its value is a string that holds a patch, whose marks are its children.
    pub holds_patch: bool,
}

pub(crate) struct Outline {
    /// The whole file, with `CURSOR` in it.
    pub(super) text: String,
    pub(super) marks: Vec<Mark>,
    /// Where the document's content starts.
    pub(super) start: usize,
}

impl Outline {
    /// `cursor` is a character boundary of `text`.
    pub fn around(text: &str, cursor: usize) -> Self {
        let (before, after) = text.split_at_checked(cursor).unwrap_or((text, ""));
        let text = format!("{before}{CURSOR}{after}");
        let start = before.rfind("\n---").map_or(0, |at| at + 1);
        let end = text[before.len()..].find("\n---").map_or(text.len(), |at| before.len() + at);
        let mut scanner = Scanner { text: &text[..end], marks: Vec::new(), open: Vec::new(), first: None };
        let mut at = start;
        while at < end {
            at = scanner.line(at);
        }
        let Scanner { marks, first, .. } = scanner;
        Self { marks, start: first.unwrap_or(start), text }
    }

    /// Without quotes and the cursor.
    pub(super) fn word(&self, bytes: &Range<usize>) -> String {
        self.text[bytes.clone()].replace(CURSOR, "").trim_matches(['"', '\'']).to_owned()
    }

    pub(super) fn key(&self, mark: usize) -> Option<String> {
        self.marks[mark].key.as_ref().map(|key| self.word(key))
    }

    pub(super) fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> {
        let first = parent.map_or(0, |parent| parent + 1);
        let within = (first..self.marks.len()).take_while(move |&mark| self.marks[mark].parent >= parent);
        within.filter(move |&mark| self.marks[mark].parent == parent)
    }

    pub(super) fn child(&self, parent: Option<usize>, key: &str) -> Option<usize> {
        self.children(parent).find(|&mark| self.marks[mark].has_colon && self.key(mark).as_deref() == Some(key))
    }

    pub(super) fn text_at(&self, parent: Option<usize>, key: &str) -> Option<String> {
        Some(self.word(self.marks[self.child(parent, key)?].value.as_ref()?)).filter(|text| !text.is_empty())
    }

    /// The mark itself, and those above it.
    pub(super) fn lineage(&self, mark: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(mark), |&mark| self.marks[mark].parent)
    }

    /// What stands below `parent`, as far as it can be told.
    pub(super) fn to_json(&self, parent: Option<usize>) -> serde_json::Value {
        if let Some(scalar) = parent.and_then(|parent| self.marks[parent].value.as_ref()) {
            let parsed = serde_json::from_str(&self.text[scalar.clone()].replace(CURSOR, ""));
            return parsed.unwrap_or_else(|_| self.word(scalar).into());
        }
        let (items, fields): (Vec<_>, Vec<_>) = self.children(parent).partition(|&it| self.marks[it].key.is_none());
        let field =
            |mark: usize| Some((self.key(mark).filter(|_| self.marks[mark].has_colon)?, self.to_json(Some(mark))));
        match (items.is_empty(), fields.is_empty()) {
            (true, true) => serde_json::Value::Null,
            (true, false) => serde_json::Value::Object(fields.into_iter().filter_map(field).collect()),
            (false, _) => items.into_iter().map(|item| self.to_json(Some(item))).collect(),
        }
    }
}

struct Scanner<'a> {
    text: &'a str,
    marks: Vec<Mark>,
    /// The marks that the next line may belong to, each after its column.
    open: Vec<(usize, usize)>,
    first: Option<usize>,
}

impl Scanner<'_> {
    /// Reads the line at `start`, and any that continue it. Returns where the next one starts.
    fn line(&mut self, start: usize) -> usize {
        let (text, next) = (self.text, end_of_line(self.text, start) + 1);
        let mut at = skip_spaces(text, start);
        if at == start && text[at..].starts_with("---")
            || text[at..next - 1].trim().is_empty()
            || text[at..].starts_with('#')
        {
            return next;
        }
        self.first.get_or_insert(at);
        let mut is_after_dash = false;
        while text[at..].strip_prefix('-').is_some_and(ends_word) {
            self.push(at - start, Mark::default());
            (at, is_after_dash) = (skip_spaces(text, at + 1), true);
        }
        let word = scalar_at(text, at, "");
        if !text[at..].starts_with(['{', '['])
            && (text[word.end..].trim_start_matches(' ').starts_with(':') || !is_after_dash)
        {
            let colon = skip_spaces(text, word.end);
            let has_colon = text[colon..].starts_with(':');
            self.push(at - start, Mark { key: Some(word), has_colon, ..Mark::default() });
            return if has_colon { self.value(colon + 1) } else { next };
        }
        if !is_after_dash {
            self.close(at - start, false);
        }
        self.value(at)
    }

    /// Reads the value of the innermost open mark.
    fn value(&mut self, from: usize) -> usize {
        let (text, mut at) = (self.text, skip_spaces(self.text, from));
        while text[at..].starts_with(['&', '!']) {
            at = skip_spaces(text, text[at..].find(char::is_whitespace).map_or(text.len(), |end| at + end));
        }
        let (next, owner) = (end_of_line(text, at) + 1, self.open.last().copied());
        let end_of_block = || owner.map_or(text.len(), |(column, _)| end_of_block(text, next, column));
        if text[at..].starts_with(['{', '[']) {
            let read = flow::scan(&text[..end_of_block()], at, owner.map(|(_, mark)| mark), &mut self.marks);
            return end_of_line(text, read) + 1;
        }
        let (Some((_, owner)), word) = (owner, scalar_at(text, at, "")) else { return next };
        if text[at..].starts_with(['|', '>']) {
            let named = self.marks[owner].key.as_ref().or_else(|| self.marks[self.marks[owner].parent?].key.as_ref());
            self.marks[owner].holds_patch = named.is_some_and(|key| text[key.clone()].starts_with("patch"));
            return if self.marks[owner].holds_patch { next } else { end_of_block() };
        }
        self.marks[owner].value = Some(word).filter(|word| !word.is_empty());
        next
    }

    fn push(&mut self, column: usize, mark: Mark) {
        self.close(column, mark.key.is_none());
        self.open.truncate(MOST_DEPTH);
        self.marks.push(Mark { parent: self.open.last().map(|(_, parent)| *parent), ..mark });
        self.open.push((column, self.marks.len() - 1));
    }

    /// A list may stand in the column of its key.
    fn close(&mut self, column: usize, is_item: bool) {
        let marks = &self.marks;
        let is_over = |&mut (own, mark): &mut (usize, usize)| {
            own > column || (own == column && !(is_item && marks[mark].has_colon)) || marks[mark].value.is_some()
        };
        while self.open.pop_if(is_over).is_some() {}
    }
}

fn ends_word(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with(char::is_whitespace)
}

fn skip_spaces(text: &str, at: usize) -> usize {
    text.len() - text[at..].trim_start_matches([' ', '\t']).len()
}

pub(super) fn end_of_line(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |end| at + end)
}

/// The start of the first line from `from` on that is not part of a value whose key is in `column`.
fn end_of_block(text: &str, from: usize, column: usize) -> usize {
    let is_within = |line: &&str| {
        let content = line.trim_start();
        content.is_empty() || line.len() - content.len() > column || content.starts_with([']', '}'])
    };
    let lines = text.get(from..).unwrap_or_default().split_inclusive('\n');
    (from + lines.take_while(is_within).map(str::len).sum::<usize>()).min(text.len())
}

/// The word at `at`. Unless it is in quotes, it ends at a comment, at a key's colon, or at one of `stops`.
pub(super) fn scalar_at(text: &str, at: usize, stops: &str) -> Range<usize> {
    let rest = &text[at..];
    let quote = rest.trim_start_matches(CURSOR).chars().next().filter(|first| matches!(first, '"' | '\''));
    let (mut quotes, mut last) = (0, ' ');
    let end = rest.char_indices().find(|&(offset, c)| {
        let (is_quoted, is_escaped) = (quote.is_some() && quotes < 2, last == '\\');
        let is_comment = c == '#' && last == ' ';
        let is_colon = c == ':' && (quote.is_some() || ends_word(&rest[offset + 1..]));
        (quotes, last) = (quotes + usize::from(Some(c) == quote && !is_escaped), c);
        c == '\n' || (!is_quoted && (is_comment || is_colon || stops.contains(c)))
    });
    at..at + rest[..end.map_or(rest.len(), |(offset, _)| offset)].trim_end().len()
}
