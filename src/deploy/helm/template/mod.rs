//! The outline of a chart's templates: the YAML that they spell out, and what fills the gaps.
//!
//! Helm's output has lost its lines. Laying it over this outline finds them again, with no second rendering that
//! random values would spoil.

mod actions;
mod line;
mod read;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use smol_str::SmolStr;

pub(super) use line::{Line, Role};

use crate::document::{FileName, Origin, SourceText};

#[derive(Debug, Default)]
pub(super) struct Outline {
    lines: Vec<Line>,
    bodies: Vec<Body>,
    templates: HashMap<FileName, Template>,
    definitions: HashMap<SmolStr, usize>,
    /// Each name that is included, and whether it is somewhere expected to print whole lines.
    included: HashMap<SmolStr, bool>,
}

/// A file under `templates/`.
#[derive(Debug)]
pub(super) struct Template {
    pub source: Arc<SourceText>,
    pub is_foreign: bool,
    body: usize,
    lines: Range<usize>,
}

/// A file without its definitions, or one definition.
#[derive(Debug, Default)]
struct Body {
    documents: Vec<usize>,
    names: HashSet<SmolStr>,
    conditions: HashSet<SmolStr>,
    /// With the names of all that it includes.
    all_names: OnceLock<HashSet<SmolStr>>,
}

impl Outline {
    /// Of two definitions with one name, the one that is added later counts.
    pub fn add(&mut self, source: SourceText, is_foreign: bool) {
        let (source, first) = (Arc::new(source), self.lines.len());
        let body = read::read(self, &source, is_foreign);
        let lines = first..self.lines.len();
        self.templates.insert(source.file().clone(), Template { source, is_foreign, body, lines });
    }

    pub fn template(&self, file: &FileName) -> Option<&Template> {
        self.templates.get(file)
    }

    /// The names that are included and not defined, each with whether it has to print whole lines.
    pub fn undefined(&self) -> impl Iterator<Item = (&str, bool)> {
        let undefined = self.included.iter().filter(|(name, _)| !self.definitions.contains_key(*name));
        undefined.map(|(name, &prints_lines)| (name.as_str(), prints_lines))
    }

    /// The documents that `template` may print, its own first.
    pub fn documents(&self, template: &Template) -> Vec<&Line> {
        let own = self.bodies[template.body].documents.iter().map(|&line| &self.lines[line]);
        own.flat_map(|document| self.with_included(document)).collect()
    }

    /// The lines one level below `line`, with the top lines of what is included there.
    pub fn below<'a>(&'a self, line: &'a Line) -> Vec<&'a Line> {
        self.with_included(line).into_iter().flat_map(|parent| self.children(parent)).collect()
    }

    pub fn children<'a>(&'a self, line: &'a Line) -> impl DoubleEndedIterator<Item = &'a Line> {
        line.children.iter().map(|&child| &self.lines[child])
    }

    /// `line`, and the documents of the definitions that print into it.
    fn with_included<'a>(&'a self, line: &'a Line) -> Vec<&'a Line> {
        let (mut found, mut seen, mut next) = (vec![line], HashSet::default(), 0);
        while let Some(&parent) = found.get(next) {
            let printers = self.children(parent).filter(|child| child.role == Role::Bare).chain([parent]);
            let bodies = printers.flat_map(|printer| &printer.names).filter_map(|name| self.definitions.get(name));
            let documents = bodies.filter(|&&body| seen.insert(body)).flat_map(|&body| &self.bodies[body].documents);
            found.extend(documents.map(|&document| &self.lines[document]));
            next += 1;
        }
        found
    }

    /// The value of `line` with all that is nested under it, as for a block of text.
    pub fn extent(&self, line: &Line) -> Origin {
        let last = std::iter::successors(Some(line), |line| self.children(line).next_back()).last().unwrap_or(line);
        Origin::new(line.value.source(), line.value.bytes().start..last.value.bytes().end)
    }

    /// Whether `line` depends on `name`, itself or through what it includes.
    pub fn mentions(&self, line: &Line, name: &str) -> bool {
        let includes_it = |own| self.definitions.get(own).is_some_and(|&body| self.all_names(body).contains(name));
        line.names.iter().any(|own| own == name || includes_it(own))
    }

    pub fn template_mentions(&self, template: &Template, name: &str) -> bool {
        self.all_names(template.body).contains(name)
    }

    /// Whether what `template` prints is chosen by a definition that the chart lacks.
    pub fn branches_on_undefined(&self, template: &Template) -> bool {
        let is_undefined = |name: &SmolStr| self.included.contains_key(name) && !self.definitions.contains_key(name);
        let needs_undefined = |name| match self.definitions.get(name) {
            Some(&body) => self.all_names(body).iter().any(is_undefined),
            None => is_undefined(name),
        };
        self.reached(template.body).flat_map(|body| &body.conditions).any(needs_undefined)
    }

    fn all_names(&self, body: usize) -> &HashSet<SmolStr> {
        self.bodies[body].all_names.get_or_init(|| self.reached(body).flat_map(|body| &body.names).cloned().collect())
    }

    fn reached(&self, first: usize) -> impl Iterator<Item = &Body> {
        let (mut pending, mut seen) = (vec![first], HashSet::from_iter([first]));
        std::iter::from_fn(move || {
            let body = &self.bodies[pending.pop()?];
            let included = body.names.iter().filter_map(|name| self.definitions.get(name).copied());
            pending.extend(included.filter(|&body| seen.insert(body)));
            Some(body)
        })
    }

    /// The line that printed the last line of `printed`, which need not be YAML.
    pub fn last_printer<'a>(&'a self, template: &Template, printed: &str) -> Option<&'a Line> {
        let lines = &self.lines[template.lines.clone()];
        let (mut reached, mut is_spelt_out) = (0, false);
        for text in printed.lines().filter(|text| !text.trim().is_empty()) {
            let content = text.trim_start_matches([' ', '\t', '-']);
            let column = if text.starts_with('\t') { 0 } else { text.len() - content.len() };
            let key = line::key_length(content).map(|length| line::unquoted(&content[..length]));
            let is_it = |&at: &usize| match key {
                Some(_) => lines[at].key() == key && lines[at].column == column,
                None => lines[at].value.written() == content.trim_end(),
            };
            // A loop goes back.
            let found = (reached + 1..lines.len()).chain((0..=reached).rev()).take(Self::FARTHEST).find(is_it);
            (reached, is_spelt_out) = (found.unwrap_or(reached), found.is_some());
        }
        let rest = lines.get(reached..)?;
        let printer = rest.iter().take(3).find(|line| line.role == Role::Bare && line.prints());
        printer.filter(|_| !is_spelt_out).or(rest.first())
    }

    /// In lines. It keeps `last_printer` in proportion to the output.
    const FARTHEST: usize = 2000;
}

impl Template {
    /// From a byte of a line, counted from 0, to the end of that line. Past the end, the last line that has text.
    pub fn at(&self, line: usize, byte: usize) -> Origin {
        let text = self.source.text().trim_end();
        let start = text.match_indices('\n').take(line.saturating_sub(1)).last().map_or(0, |(at, _)| at + 1);
        let whole = text[start..].lines().next().unwrap_or_default();
        let marked = whole.get(byte..).unwrap_or(whole).trim_start();
        Origin::new(&self.source, start + whole.len() - marked.len()..start + whole.len())
    }
}
