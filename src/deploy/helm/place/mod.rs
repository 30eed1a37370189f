//! Moving each node of helm's output to the line of the template, or of the values, that it came from.

mod fit;
mod index;

use index::{Hit, Sought, ValueIndex};

use super::chart::{Author, LoadedChart};
use super::template::{Line, Outline, Role, Template};
use super::unknown::Unknowns;
use crate::document::{Origin, Value, ValueKind, parse_all};

/// Other checks need these, so they are taken as printed even where other values could change them.
const IDENTITY: [&[&str]; 4] = [&["apiVersion"], &["kind"], &["metadata", "name"], &["metadata", "namespace"]];

pub(super) struct Placer<'a> {
    outline: &'a Outline,
    index: ValueIndex<'a>,
    unknowns: &'a Unknowns,
    /// Stands in for every line of a chart that the user does not write.
    release_at: &'a Origin,
    next_entry: usize,
}

/// What printed a node.
#[derive(Clone, Copy)]
enum Printer<'p> {
    /// The line spells out the node's key or dash.
    Own(&'p Line),
    /// The node is within what one of these lines prints, most likely the first.
    Among(&'p [&'p Line]),
}

impl<'p> Printer<'p> {
    fn line(self) -> Option<&'p Line> {
        match self {
            Self::Own(line) => Some(line),
            Self::Among(lines) => lines.first().copied(),
        }
    }
}

struct Placed {
    value: Value,
    /// The entry of the values that it is, or most resembles.
    entry: Option<usize>,
}

impl<'a> Placer<'a> {
    pub fn new(chart: &'a LoadedChart, values: &'a Value, unknowns: &'a Unknowns, release_at: &'a Origin) -> Self {
        Self { outline: chart.outline(), index: ValueIndex::of(values, chart), unknowns, release_at, next_entry: 1 }
    }

    pub fn document(&mut self, document: &Value, template: &Template) -> Value {
        let lines = self.outline.documents(template);
        let best = fit::best(self.outline, &lines, 0, |_| true, document);
        let mut placed = self.node(document, best.map_or(Printer::Among(&[]), |at| Printer::Own(lines[at])), &[]).value;
        if let Some((first_key, _)) = placed.pairs().first() {
            let origin = first_key.origin().clone();
            placed = placed.at(origin);
        }
        placed
    }

    fn node(&mut self, value: &Value, printer: Printer<'_>, trail: &[&str]) -> Placed {
        if !value.is_collection() {
            return self.scalar(value, printer, trail);
        }
        let below = if let Printer::Own(line) = printer { self.outline.below(line) } else { Vec::new() };
        let items = value.items().iter().map(|item| (None, item));
        let children = items.chain(value.pairs().iter().map(|(key, value)| (Some(key), value)));
        let (mut placed_items, mut placed_pairs) = (Vec::new(), Vec::new());
        let (mut next, mut entry, mut is_spelt_out) = (0, None, false);
        for (key, child) in children {
            let trail: Vec<_> = trail.iter().copied().chain(key.map(Value::text)).collect();
            let own = self.line_among(&below, next, key, child);
            next = own.map_or(next, |at| at + 1);
            let printers = if own.is_none() { printers_of(printer, &below, next) } else { Vec::new() };
            let printer = own.map_or(Printer::Among(&printers), |at| Printer::Own(below[at]));
            let placed = self.node(child, printer, &trail);
            is_spelt_out |= own.is_some_and(|at| !below[at].is_foreign && below[at].role != Role::PrintedKey);
            entry = entry.or_else(|| self.index.entries[placed.entry?].parent);
            match key {
                Some(key) => placed_pairs.push((self.key(key, &placed, printer, &trail), placed.value)),
                None => placed_items.push(placed.value),
            }
        }
        let entry = entry.filter(|_| !is_spelt_out);
        let origin = self.in_values(entry.map(|entry| Hit { entry, node: self.index.entries[entry].value }));
        let origin = origin.unwrap_or_else(|| self.in_template(printer, |line| line.head.clone()));
        let value = match value.kind() {
            ValueKind::Array => Value::list(placed_items, origin),
            _ if self.unknowns.has_unknown_keys(value) => Value::unknown("", origin),
            _ => Value::mapping(placed_pairs, origin),
        };
        Placed { value, entry }
    }

    /// The line that spells out a key or an item, unless an action beside it more likely printed that.
    fn line_among(&self, lines: &[&Line], start: usize, key: Option<&Value>, value: &Value) -> Option<usize> {
        let best = |role: Role, key: Option<&str>| {
            let at = fit::best(self.outline, lines, start, |line| line.role == role && line.key() == key, value)?;
            let has_rival = || lines.iter().any(|line| line.role == Role::Bare && line.prints());
            let is_refuted = || fit::fit(self.outline, lines[at], value, 1) < i32::from(role == Role::PrintedKey) - 1;
            (!(has_rival() && is_refuted())).then_some(at)
        };
        match key {
            Some(key) => best(Role::Key, Some(key.text())).or_else(|| best(Role::PrintedKey, None)),
            None => best(Role::Item, None),
        }
    }

    fn key(&mut self, key: &Value, placed: &Placed, printer: Printer<'_>, trail: &[&str]) -> Value {
        let origin = match printer {
            Printer::Own(line) if line.role == Role::Key && !line.is_foreign => Some(line.head.clone()),
            Printer::Own(line) if line.role == Role::Key => Some(placed.value.origin().clone()),
            _ => {
                let beside = placed.entry.and_then(|entry| Some(Hit { entry, node: self.index.entries[entry].key? }));
                let hit = beside.filter(|hit| hit.node.text() == key.text());
                let hit = hit.or_else(|| self.find(key.text(), &self.printing(printer), trail));
                self.in_values(hit)
            }
        };
        let is_foreign = printer.line().is_none_or(|line| line.is_foreign);
        let in_template = || self.in_template(printer, |line| narrowed(&line.head, &line.value, key.text()));
        key.clone().at(origin.unwrap_or_else(|| if is_foreign { placed.value.origin().clone() } else { in_template() }))
    }

    fn scalar(&mut self, value: &Value, printer: Printer<'_>, trail: &[&str]) -> Placed {
        let (printing, is_foreign) = (self.printing(printer), printer.line().is_none_or(|line| line.is_foreign));
        let is_sought = !printing.is_empty() && value.kind() != ValueKind::Null;
        let hit = is_sought.then(|| self.find(value.text(), &printing, trail)).flatten();
        let author = hit.map(|hit| self.index.entries[hit.entry].author);
        let shown = match hit {
            // The values gave a string, and it is the template that lacks quotes.
            Some(hit) if !is_foreign && hit.node.as_str().is_some() && value.as_str().is_none() => None,
            None if is_foreign && is_sought && value.text().len() < 256 => self.index.find_part(value.text()),
            hit => hit,
        };
        let origin = self.in_values(shown).unwrap_or_else(|| {
            self.in_template(printer, |line| match printer {
                Printer::Own(_) => self.outline.extent(line),
                Printer::Among(_) => narrowed(&line.value, &line.value, value.text()),
            })
        });
        let is_filled_in = matches!(printer, Printer::Own(line) if line.prints())
            || (!printing.is_empty() && (author.is_some() || value.kind() == ValueKind::Null));
        let mentions = |name: &str| printing.iter().any(|line| self.outline.mentions(line, name));
        let could_change = (is_filled_in && self.unknowns.could_change(author, &mentions))
            || (author.is_none() && self.unknowns.prints_blank(&mentions));
        let is_doubtful = could_change && !IDENTITY.contains(&trail);
        let placed = match self.unknowns.restored(value.text()) {
            _ if trail.ends_with(&["helm", "values"]) => self.inline_values(value, printer).at(origin),
            Some(text) => Value::unknown(&text, origin),
            None if is_doubtful => Value::unknown(value.text(), origin),
            None => value.clone().at(origin),
        };
        Placed { value: placed, entry: shown.map(|hit| hit.entry) }
    }

    /// The `values` of an Argo CD Application are YAML in a string, and the next chart's findings stand on them.
    fn inline_values(&mut self, string: &Value, printer: Printer<'_>) -> Value {
        match &parse_all(string.text().as_bytes())[..] {
            [Ok(tree)] if string.as_str().is_some() && tree.root().is_collection() => {
                string.clone().with_document(self.node(&Value::of(tree.root()), printer, &[]).value)
            }
            _ => string.clone(),
        }
    }

    /// The lines whose actions may have printed a scalar.
    fn printing<'p>(&self, printer: Printer<'p>) -> Vec<&'p Line>
    where
        'a: 'p,
    {
        let lines = match printer {
            Printer::Own(line) => {
                self.outline.children(line).filter(|it| it.role == Role::Bare).chain([line]).collect()
            }
            Printer::Among(lines) => lines.to_vec(),
        };
        lines.into_iter().filter(|line| line.prints()).collect()
    }

    fn find(&mut self, text: &str, printing: &[&Line], trail: &[&str]) -> Option<Hit<'a>> {
        let mentions = |name: &str| printing.iter().any(|line| self.outline.mentions(line, name));
        let sought = Sought { text, trail, mentions: &mentions, near: self.next_entry };
        let hit = self.index.find(&sought).filter(|_| !printing.is_empty())?;
        // After a key comes its own value.
        self.next_entry = hit.entry + usize::from(std::ptr::eq(hit.node, self.index.entries[hit.entry].value));
        Some(hit)
    }

    fn in_values(&self, hit: Option<Hit<'_>>) -> Option<Origin> {
        hit.filter(|hit| self.index.entries[hit.entry].author != Author::Foreign).map(|hit| hit.node.origin().clone())
    }

    fn in_template(&self, printer: Printer<'_>, part: impl FnOnce(&Line) -> Origin) -> Origin {
        printer.line().filter(|line| !line.is_foreign).map_or_else(|| self.release_at.clone(), part)
    }
}

/// The lines that may print what no line spells out: those from `next` on, then the earlier ones, then the parent.
fn printers_of<'p>(parent: Printer<'p>, below: &[&'p Line], next: usize) -> Vec<&'p Line> {
    match parent {
        Printer::Own(line) => {
            let (earlier, later) = below.split_at(next);
            let siblings = later.iter().chain(earlier).filter(|line| line.role == Role::Bare && line.prints());
            siblings.copied().chain([line]).collect()
        }
        Printer::Among(lines) => lines.to_vec(),
    }
}

/// Where `text` stands within `flow`, as in `{name: web}`, or else `whole`.
fn narrowed(whole: &Origin, flow: &Origin, text: &str) -> Origin {
    let found = flow.written().find(text).filter(|_| !text.is_empty() && !flow.written().starts_with("{{"));
    found.map(|at| flow.bytes().start + at).map_or(whole.clone(), |at| Origin::new(flow.source(), at..at + text.len()))
}
