//! Moving a field to the level where it belongs, and removing what says nothing.

use std::ops::Range;

use super::entry::{Entry, New, new_line};
use super::rewrite::{Rewrite, as_written};
use crate::document::{Node, SourceText, Span, ValueKind};
use crate::finding::{Fix, Safety};
use crate::wording::quote;

/// Moves the entry of `key` to the mapping that is so many `levels` above its own.
pub(crate) fn move_up(key: Node<'_>, levels: usize) -> Option<Fix> {
    as_written(key, |key, mut rewrite| {
        let beside = Entry::of(key.lineage().filter(|node| node.key().is_some()).nth(levels)?)?;
        move_after(&mut rewrite, Entry::of(key)?, beside, &[])?;
        rewrite.finish(Safety::Unsafe, format!("Move {} up, beside {}", quote(key.text()), quote(beside.key.text())))
    })
}

/// Moves the entry of `key` into the fields `way`, which start at its own mapping and need not be written yet.
pub(crate) fn move_down(key: Node<'_>, way: &[&str]) -> Option<Fix> {
    as_written(key, |key, mut rewrite| {
        let (moved, title) = (Entry::of(key)?, format!("Move {} under {}", quote(key.text()), quote(&way.join("."))));
        let (mut mapping, mut rest) = (key.parent()?, way);
        while let Some((name, deeper)) = rest.split_first()
            && let Some(field) = mapping.get(name)
        {
            // Of several items, only the one just above can have been meant.
            let is_just_above = field.ids().end == key.id();
            let item = field.items().last().filter(|_| field.len() == 1 || is_just_above);
            (mapping, rest) = (if field.kind() == ValueKind::Array { item? } else { field }, deeper);
        }
        if mapping.kind() == ValueKind::Null {
            let empty =
                Entry::of(mapping).filter(|it| !it.is_flow() && mapping.source().is_empty() && rest.is_empty())?;
            let (column, end) = (empty.column() + empty.indent_step(), empty.with_comment().end);
            rewrite.replace(end..end, &(new_line(column) + &indented(&rewrite, moved, column)?));
            rewrite.cut(moved)?;
        } else if rest.len() == way.len() {
            rewrite.replace(moved.with_comment(), &wrapped(&rewrite, moved, moved, rest)?);
        } else {
            move_after(&mut rewrite, moved, Entry::all(mapping).last()?, rest)?;
        }
        rewrite.finish(Safety::Unsafe, title)
    })
}

fn move_after(rewrite: &mut Rewrite<'_>, moved: Entry<'_>, beside: Entry<'_>, parents: &[&str]) -> Option<()> {
    let text = wrapped(rewrite, moved, beside, parents)?;
    let fits = moved.is_flow() || !beside.is_flow() || !text.contains(['\n', '#', ',']);
    fits.then(|| rewrite.add_after(beside, &text))?;
    rewrite.cut(moved)
}

/// The text of `moved` within new `parents`, to stand in the mapping of `beside`.
fn wrapped(rewrite: &Rewrite<'_>, moved: Entry<'_>, beside: Entry<'_>, parents: &[&str]) -> Option<String> {
    let text = indented(rewrite, moved, beside.column() + parents.len() * beside.indent_step())?;
    let Some((outermost, inner)) = parents.split_first() else { return Some(text) };
    let key = moved.key.source();
    let value = text.strip_prefix(key)?.trim_start().strip_prefix(':')?;
    let entry = New::Mapping(vec![(key, New::Copied(value.strip_prefix(' ').unwrap_or(value)))]);
    let nested = inner.iter().rev().fold(entry, |within, parent| New::Mapping(vec![(parent, within)]));
    Some(beside.sibling(outermost, &nested).replacen(": \n", ":\n", 1))
}

/// The text of an entry whose key is to stand at `column`.
fn indented(rewrite: &Rewrite<'_>, entry: Entry<'_>, column: usize) -> Option<String> {
    let mut lines = rewrite.text().get(entry.with_comment())?.lines();
    let first = lines.next()?.to_owned();
    Some(lines.fold(first, |text, line| {
        let content = line.trim_start_matches(' ');
        let indent =
            if content.is_empty() { 0 } else { (line.len() - content.len() + column).saturating_sub(entry.column()) };
        text + &new_line(indent) + content
    }))
}

/// Removes the `second` of two equal keys, if their values are equal too.
pub(crate) fn remove_repeat(first: Node<'_>, second: Node<'_>) -> Option<Fix> {
    let (first, repeat) = (Entry::of(first)?, Entry::of(second)?);
    let mut rewrite = Rewrite::about(second);
    let is_alike = |(one, other): (Node<'_>, Node<'_>)| {
        (one.kind(), one.len(), one.text(), one.tag()) == (other.kind(), other.len(), other.text(), other.tag())
    };
    let has_anchor =
        rewrite.text().get(repeat.bytes())?.split_whitespace().any(|word| word.starts_with('&') && word != "&&");
    (first.value.descendants().zip(repeat.value.descendants()).all(is_alike) && !has_anchor).then_some(())?;
    rewrite.remove(repeat)?;
    rewrite.finish(Safety::Safe, "Remove the repeated key")
}

/// Removes the comment at `bytes`, and its line if it has one to itself.
pub(crate) fn remove_comment(source: &SourceText, bytes: Range<usize>, title: &str) -> Option<Fix> {
    let before = source.text().get(..bytes.start)?.trim_end_matches([' ', '\t']);
    let has_own_line = before.is_empty() || before.ends_with('\n');
    let line_end = bytes.end + source.text().get(bytes.end..)?.find('\n')? + 1;
    let mut rewrite = Rewrite::within(source, Span::new(bytes.start, bytes.end));
    rewrite.replace(before.len()..if has_own_line { line_end } else { bytes.end }, "");
    rewrite.finish(Safety::Unsafe, title).filter(|_| !super::is_encrypted(source.text()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::parse_json;

    #[test]
    fn an_entry_moves_to_any_column() {
        let text = format!("{{\"long\": \"{}\", \"a\": {{\n\"b\": 1, \"c\": [\n      1]}}}}", "x".repeat(70_000));
        let tree = parse_json(&text).unwrap();
        assert!(move_up(tree.root().find(&["a", "c"]).unwrap().key().unwrap(), 1).is_some());
    }
}
