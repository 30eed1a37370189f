//! Gathering the edits of one fix.

use std::ops::Range;

use crate::document::{Node, SourceText, Span, Style, Tree, Value, ValueKind, parse_all};
use crate::finding::{Edit, Fix, Region, Safety};

/// Edits to one source.
pub(super) struct Rewrite<'a> {
    source: &'a SourceText,
    subject: Span,
    edits: Vec<(Range<usize>, String)>,
}

impl<'a> Rewrite<'a> {
    pub fn about(node: Node<'a>) -> Self {
        Self::within(node.tree().source_of(node.span()), node.span())
    }

    pub fn within(source: &'a SourceText, subject: Span) -> Self {
        Self { source, subject, edits: Vec::new() }
    }

    pub fn text(&self) -> &'a str {
        self.source.text()
    }

    /// `text` has `\n` for a line end.
    pub fn replace(&mut self, bytes: Range<usize>, text: &str) {
        let is_crlf = self.text().split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
        self.edits.push((bytes, if is_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.into() }));
    }

    /// Gives a string other text, in the quotes that it has or needs.
    pub fn respell(&mut self, node: Node<'_>, text: &str) -> Option<()> {
        let bytes = literal(node)?;
        let is_simple = text.chars().all(|c| c.is_alphanumeric() || "-_./+=".contains(c));
        let is_string = || Value::plain(text, Value::of(node).origin().clone()).kind() == ValueKind::String;
        let written = match self.text().get(bytes.clone())?.chars().next() {
            Some('\'') => format!("'{}'", text.replace('\'', "''")),
            _ if node.style() == Style::Plain && is_simple && is_string() => text.to_owned(),
            _ => serde_json::Value::from(text).to_string(),
        };
        self.replace(bytes, &written);
        Some(())
    }

    pub fn finish(mut self, safety: Safety, title: impl Into<String>) -> Option<Fix> {
        self.edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        let Self { source, subject, edits } = self;
        let is_sound = !edits.is_empty() && edits.is_sorted_by(|(one, _), (next, _)| one.end <= next.start);
        let holds_secret = edits.iter().any(|(bytes, _)| source.is_secret(bytes.clone()));
        let edit = |(bytes, text): (Range<usize>, String)| {
            let [start, end] = [bytes.start, bytes.end].map(|offset| source.position(offset as u32));
            Edit { region: Region { file: source.file().clone(), start, end }, text }
        };
        let edits = edits.into_iter().map(edit).collect();
        is_sound.then(|| Fix { title: title.into(), safety, edits, holds_secret, subject })
    }
}

/// Where a scalar's text is written letter for letter, with its quotes and without its anchor.
pub(super) fn literal(node: Node<'_>) -> Option<Range<usize>> {
    let (written, text) = (node.source(), node.text());
    let before = match written.chars().last()? {
        quote @ ('"' | '\'') => written.strip_suffix(quote)?.strip_suffix(text)?.strip_suffix(quote)?,
        _ => written.strip_suffix(text)?,
    };
    let is_anchor = before.starts_with('&') && before.ends_with(char::is_whitespace) && !before.contains('!');
    let is_literal = !text.is_empty() && node.kind() != ValueKind::Unknown && (before.is_empty() || is_anchor);
    is_literal.then(|| node.span().start as usize + before.len()..node.span().end as usize)
}

/// Calls `edit` with the scalar `node` as it stands among its written neighbours, which a renderer may have changed.
pub(super) fn as_written(node: Node<'_>, edit: impl FnOnce(Node<'_>, Rewrite<'_>) -> Option<Fix>) -> Option<Fix> {
    literal(node)?;
    let rewrite = Rewrite::about(node);
    if !node.tree().is_composed() {
        return edit(node, rewrite);
    }
    let Span { start, end, .. } = node.span();
    let around = |tree: &Tree| {
        let mut scalars = tree.root().descendants().filter(|other| !other.is_collection());
        scalars.find(|other| other.span().start <= start && end <= other.span().end).map(Node::id)
    };
    let mut tree = parse_all(rewrite.text().as_bytes()).into_iter().next()?.ok()?;
    let holder = tree.node(around(&tree)?);
    if holder.source() != node.source() {
        let mut patches = Value::of(holder).embedded_documents().into_iter().flatten().map(|patch| patch.to_tree());
        tree = patches.find(|patch| around(patch).is_some())?;
    }
    edit(tree.node(around(&tree)?), rewrite)
}
