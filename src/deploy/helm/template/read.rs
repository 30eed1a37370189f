//! Nesting the lines of a template by their indentation.

use std::ops::Range;
use std::sync::Arc;

use super::actions::{Action, Effect, Indent, actions};
use super::line::{Line, PRINTED, Role, SILENT, key_length, trimmed, without_comment};
use super::{Body, Outline};
use crate::document::{Origin, SourceText};

/// No YAML that we parse is deeper.
const DEEPEST: usize = 400;

/// Adds the lines and definitions of one file to `outline`, and returns the file's own body.
pub(super) fn read(outline: &mut Outline, source: &Arc<SourceText>, is_foreign: bool) -> usize {
    let actions = actions(source.text());
    let masked = masked(source.text(), &actions);
    let mut file = FileReader { outline, source, is_foreign, masked: &masked, actions: &actions, open: Vec::new() };
    let body = file.start_body(0);
    let (mut start, mut pending) = (0, actions.iter().peekable());
    for text in masked.split('\n') {
        let content = trimmed(&masked, start..start + text.len());
        while let Some(action) = pending.next_if(|action| action.bytes.start <= content.start) {
            file.follow(action);
        }
        file.line(content, text.len() - text.trim_start_matches(' ').len());
        start += text.len() + 1;
        while let Some(action) = pending.next_if(|action| action.bytes.start < start) {
            file.follow(action);
        }
    }
    body
}

/// `text` with the bytes of its actions hidden, so that their colons and line breaks do not count.
fn masked(text: &str, actions: &[Action]) -> String {
    let mut masked = String::with_capacity(text.len());
    for Action { bytes, effect, .. } in actions {
        masked += &text[masked.len()..bytes.start];
        let mask = if matches!(effect, Effect::Prints(_)) { PRINTED } else { SILENT };
        masked.extend(std::iter::repeat_n(mask, bytes.len()));
    }
    let rest = &text[masked.len()..];
    masked + rest
}

struct FileReader<'a> {
    outline: &'a mut Outline,
    source: &'a Arc<SourceText>,
    is_foreign: bool,
    masked: &'a str,
    actions: &'a [Action],
    /// The file's body, and the definition that is being read.
    open: Vec<OpenBody>,
}

struct OpenBody {
    body: usize,
    /// The lines that the next one may stand under, the document first, each after its depth.
    parents: Vec<(usize, usize)>,
}

/// A dash may stand in the column of its key, so it counts as half a column deeper.
fn depth_of(role: Role, column: usize) -> usize {
    1 + 2 * column + usize::from(role == Role::Item)
}

impl<'a> FileReader<'a> {
    fn start_body(&mut self, at: usize) -> usize {
        let body = self.outline.bodies.len();
        self.outline.bodies.push(Body::default());
        self.open.push(OpenBody { body, parents: Vec::new() });
        self.start_document(at..at);
        body
    }

    fn start_document(&mut self, marker: Range<usize>) {
        let document = self.add(Role::Document, 0, marker.clone(), marker.end..marker.end);
        if let Some(OpenBody { body, parents }) = self.open.last_mut() {
            *parents = vec![(0, document)];
            self.outline.bodies[*body].documents.push(document);
        }
    }

    fn follow(&mut self, Action { bytes, effect, names, includes }: &Action) {
        let Some(body) = self.open.last().map(|open| &mut self.outline.bodies[open.body]) else { return };
        body.names.extend(names.iter().cloned());
        let prints_lines = matches!(effect, Effect::Prints(Indent::Column(_)))
            || matches!(effect, Effect::Prints(_)) && self.masked[..bytes.start].trim_end_matches(' ').ends_with('\n');
        for name in includes {
            *self.outline.included.entry(name.clone()).or_default() |= prints_lines;
        }
        match effect {
            Effect::Branches => body.conditions.extend(names.iter().cloned()),
            Effect::Defines(name) => {
                let body = self.start_body(bytes.start);
                self.outline.definitions.insert(name.clone(), body);
            }
            Effect::EndsDefinition => _ = self.open.pop(),
            Effect::Prints(_) | Effect::Nothing => {}
        }
    }

    fn line(&mut self, mut content: Range<usize>, mut column: usize) {
        let masked = self.masked;
        if masked[content.clone()].starts_with("---") && column == 0 {
            return self.start_document(content);
        }
        while masked[content.clone()].starts_with("- ") || &masked[content.clone()] == "-" {
            let rest = trimmed(masked, content.start + 1..content.end);
            let is_scalar = key_length(&masked[rest.clone()]).is_none() && !masked[rest.clone()].starts_with("- ");
            let value = if is_scalar { rest.clone() } else { rest.start..rest.start };
            self.nest(Role::Item, column, content.start..content.start + 1, value);
            column += rest.start - content.start;
            content = if is_scalar { rest.end..rest.end } else { rest };
        }
        let text = &masked[content.clone()];
        if text.is_empty() || text.starts_with('#') {
            return;
        }
        match key_length(text) {
            Some(length) => {
                let role = if text[..length].contains(PRINTED) { Role::PrintedKey } else { Role::Key };
                let colon = content.start + length;
                self.nest(role, column, content.start..colon, trimmed(masked, colon + 1..content.end));
            }
            None => self.bare(column, content),
        }
    }

    fn nest(&mut self, role: Role, column: usize, head: Range<usize>, value: Range<usize>) {
        let (line, depth) = (self.add(role, column, head, value), depth_of(role, column));
        let Some(OpenBody { parents, .. }) = self.open.last_mut() else { return };
        parents.truncate(parents.partition_point(|&(above, _)| above < depth).min(DEEPEST));
        if let Some(&(_, parent)) = parents.last() {
            self.outline.lines[parent].children.push(line);
        }
        parents.push((depth, line));
    }

    /// What an action prints may be keys or items, at a column that it may not tell. So it can have several parents.
    fn bare(&mut self, column: usize, content: Range<usize>) {
        let told = self.printing(&content).find_map(|action| match action.effect {
            Effect::Prints(Indent::Column(column)) => Some(column),
            _ => None,
        });
        let is_anywhere = told.is_none() && (column == 0 || self.source.text()[content.clone()].starts_with("{{-"));
        let column = told.unwrap_or(column);
        let line = self.add(Role::Bare, column, content.clone(), content);
        let Some(OpenBody { parents, .. }) = self.open.last() else { return };
        let above = |role| parents.partition_point(|&(depth, _)| depth < depth_of(role, column));
        let own = if is_anywhere { 0..parents.len() } else { above(Role::Key).saturating_sub(1)..above(Role::Item) };
        for &(_, parent) in &parents[own] {
            let parent = &mut self.outline.lines[parent];
            if parent.value.written().is_empty() || parent.value.written().starts_with(['|', '>']) {
                parent.children.push(line);
            }
        }
    }

    fn printing(&self, bytes: &Range<usize>) -> impl Iterator<Item = &'a Action> + use<'a> {
        let from = |offset| self.actions.partition_point(|action| action.bytes.start < offset);
        self.actions[from(bytes.start)..from(bytes.end)].iter().filter(|it| matches!(it.effect, Effect::Prints(_)))
    }

    fn add(&mut self, role: Role, column: usize, head: Range<usize>, value: Range<usize>) -> usize {
        let length = without_comment(&self.masked[value.clone()]).trim_end().len();
        let value = value.start..value.start + length;
        let text = &self.masked[value.clone()];
        let printed =
            text.find([PRINTED, SILENT]).zip(text.rfind([PRINTED, SILENT])).map(|(first, last)| first..last + 1);
        let names = self.printing(&(head.start..value.end)).flat_map(|action| action.names.iter().cloned()).collect();
        let (head, value) = (Origin::new(self.source, head), Origin::new(self.source, value));
        let (children, is_foreign) = (Vec::new(), self.is_foreign);
        self.outline.lines.push(Line { role, column, head, value, printed, names, children, is_foreign });
        self.outline.lines.len() - 1
    }
}
