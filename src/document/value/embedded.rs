//! YAML that is written within a string of another document, as an inline patch is.

use super::{Data, Value};
use crate::document::{self, Origin, Position, SourceText, SyntaxError};

impl Value {
    /// This string, known to spell `document`. It is for a string that was put together from several places.
    pub fn with_document(self, document: Value) -> Self {
        Self { data: Data::Embedding((self.text().to_owned(), document).into()), ..self }
    }

    /// The documents in this string. Their nodes, and any syntax error, stand in the file that holds the string.
    pub fn embedded_documents(&self) -> Vec<Result<Value, SyntaxError>> {
        if let Data::Embedding(embedding) = &self.data {
            return vec![Ok(embedding.1.clone())];
        }
        let text = SourceText::new(Default::default(), self.text(), Position::START);
        let embedding = Embedding::of(self);
        let place = |document: Result<document::Tree, SyntaxError>| match document {
            Ok(tree) => {
                let base = text.offset(tree.origin());
                Ok(Value::of(tree.root()).relocated(&mut |node| {
                    let bytes = node.origin.bytes();
                    embedding.origin(base + bytes.start, base + bytes.end)
                }))
            }
            Err(error) => {
                let offset = text.offset(error.position);
                let at = embedding.origin(offset, offset);
                let SourceText { file, text, start, .. } = SourceText::clone(&at.source);
                Err(SyntaxError { position: at.position(), file, source: text.to_string(), origin: start, ..error })
            }
        };
        document::parse_all(self.text().as_bytes()).into_iter().map(place).collect()
    }
}

/// Where the lines of a string stand in its file.
struct Embedding<'a> {
    whole: &'a Origin,
    /// The offset of each line in the string, and in the file's text unless escapes or folding have changed it.
    lines: Vec<(usize, Option<usize>)>,
}

impl<'a> Embedding<'a> {
    fn of(string: &'a Value) -> Self {
        let (whole, written) = (&string.origin, string.origin.written());
        // The header of a block may have a comment that repeats a line.
        let mut searched = if written.starts_with(['|', '>']) { written.find('\n').unwrap_or(0) } else { 0 };
        let (mut lines, mut offset, mut is_verbatim) = (Vec::new(), 0, true);
        for line in string.text().split('\n') {
            let found = is_verbatim.then(|| written[searched..].find(line)).flatten().map(|at| searched + at);
            // Searching on after a miss would take quadratic time.
            is_verbatim = found.is_some();
            searched = found.map_or(searched, |at| at + line.len());
            lines.push((offset, found.map(|at| whole.start as usize + at)));
            offset += line.len() + 1;
        }
        Self { whole, lines }
    }

    fn origin(&self, start: usize, end: usize) -> Origin {
        let in_file = |offset: usize| {
            let &(line, at) = self.lines[..self.lines.partition_point(|&(line, _)| line <= offset)].last()?;
            Some((at? + offset - line).min(self.whole.end as usize))
        };
        match (in_file(start), in_file(end)) {
            (Some(start), end) => Origin::new(&self.whole.source, start..end.unwrap_or(self.whole.end as usize)),
            (None, _) => self.whole.clone(),
        }
    }
}
