//! Places in a text, as the library counts them and as the client does.

use kube_validate::Position;
use serde::{Deserialize, Serialize};

/// What the client's columns count.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) enum Encoding {
    #[serde(rename = "utf-8")]
    Bytes,
    #[default]
    #[serde(rename = "utf-16")]
    Utf16,
    #[serde(rename = "utf-32")]
    Characters,
}

/// Both numbers start at 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Place {
    pub line: usize,
    pub character: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Range {
    pub start: Place,
    pub end: Place,
}

#[derive(Clone)]
pub(super) struct Text {
    pub content: String,
    encoding: Encoding,
    /// The protocol takes a lone `\r` for a line end too.
    client_lines: Vec<usize>,
    /// The library's first line starts after any byte order mark.
    library_lines: Vec<usize>,
}

impl Text {
    pub fn new(content: String, encoding: Encoding) -> Self {
        let ends = content.match_indices(['\n', '\r']).filter(|(at, _)| !content[*at..].starts_with("\r\n"));
        let client_lines = [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect();
        let mark = content.len() - content.strip_prefix('\u{feff}').unwrap_or(&content).len();
        let library_lines = [mark].into_iter().chain(content.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { content, encoding, client_lines, library_lines }
    }

    pub fn replace(&mut self, range: Option<Range>, text: &str) {
        let [start, end] = range.map_or([0, self.content.len()], |it| [it.start, it.end].map(|at| self.offset(at)));
        self.content.replace_range(start..end.max(start), text);
        *self = Self::new(std::mem::take(&mut self.content), self.encoding);
    }

    pub fn position(&self, place: Place) -> Position {
        let offset = self.offset(place).max(self.library_lines[0]);
        let line = self.library_lines.partition_point(|&start| start <= offset);
        Position::new(line, self.content[self.library_lines[line - 1]..offset].chars().count() + 1)
    }

    pub fn range(&self, start: Position, end: Position) -> Range {
        let [start, end] = [start, end].map(|position| {
            let line = self.library_lines.get(position.line() - 1).copied().unwrap_or(self.content.len());
            let before = self.content[line..].chars().take_while(|&c| c != '\n').take(position.column() - 1);
            self.place(line + before.map(char::len_utf8).sum::<usize>())
        });
        Range { start, end }
    }

    /// With its end.
    pub fn line(&self, line: usize) -> &str {
        &self.content[self.offset(Place { line, character: 0 })..self.offset(Place { line: line + 1, character: 0 })]
    }

    pub fn place(&self, offset: usize) -> Place {
        let line = self.client_lines.partition_point(|&start| start <= offset) - 1;
        Place { line, character: self.content[self.client_lines[line]..offset].chars().map(|c| self.width(c)).sum() }
    }

    /// A place past the end of its line stands for that end.
    fn offset(&self, Place { line, character }: Place) -> usize {
        let (start, mut width) = (self.client_lines.get(line).copied().unwrap_or(self.content.len()), 0);
        let before = self.content[start..].chars().take_while(|&c| {
            width += self.width(c);
            width <= character && !matches!(c, '\r' | '\n')
        });
        start + before.map(char::len_utf8).sum::<usize>()
    }

    fn width(&self, c: char) -> usize {
        match self.encoding {
            Encoding::Bytes => c.len_utf8(),
            Encoding::Utf16 => c.len_utf16(),
            Encoding::Characters => 1,
        }
    }
}
