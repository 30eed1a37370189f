//! Accepting a finding, with a reason: by a comment, an annotation or the configuration.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::document::{FieldPath, Node, Tree, ValueKind};
use crate::finding::{Finding, Region, rules};
use crate::wording::{did_you_mean, quote};

rules! {
    /// An acknowledgement matches no finding, names no rule, or gives no reason. Remove one that is no longer
    /// needed, so that it cannot hide a later mistake.
    UNUSED = Warning("unused-acknowledgement", 1,
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web # validate: ignore unknown-field -- fixed long ago\n");
}

const ANNOTATION: &str = "kube-validate/ignore";
const COMMENT: &str = "validate:";

/// An acknowledgement written in a document, for one rule.
#[derive(Debug)]
pub(super) struct Acknowledgement {
    rule: String,
    reason: String,
    /// Covers this field and all below it.
    path: FieldPath,
    /// The lines of that field, where the findings in its aliases stand.
    lines: RangeInclusive<u32>,
    pub written_at: Region,
    is_used: bool,
}

impl Acknowledgement {
    /// Marks `finding` as acknowledged if this covers it.
    pub fn offer(&mut self, finding: &mut Finding) {
        let is_covered =
            finding.path.steps().starts_with(self.path.steps()) || self.lines.contains(&finding.region.start.line);
        if finding.rule == self.rule && is_covered && !self.reason.is_empty() {
            self.is_used = true;
            finding.acknowledgement.get_or_insert_with(|| self.reason.clone());
        }
    }

    pub fn first_line(&self) -> u32 {
        self.written_at.start.line
    }

    /// The warning that this deserves, once it has been offered every finding.
    pub fn complaint(&self, known_rules: &[&str]) -> Option<Finding> {
        let finding = match self.reason.is_empty() || self.rule.is_empty() {
            _ if self.is_used => return None,
            true => Finding::new(&UNUSED, "an acknowledgement needs a rule and a reason, so this one has no effect")
                .with_help("write `RULE -- why this is acceptable`"),
            false => unused(&self.rule, known_rules),
        };
        Some(Finding { path: self.path.clone(), region: self.written_at, ..finding })
    }
}

/// The warning about an acknowledgement of `rule` that accepted nothing.
pub(super) fn unused(rule: &str, known_rules: &[&str]) -> Finding {
    if known_rules.contains(&rule) {
        return Finding::new(&UNUSED, format!("this acknowledges {}, but there is no such finding", quote(rule)))
            .with_help("remove the acknowledgement");
    }
    let help = did_you_mean(rule, known_rules.iter().copied());
    Finding::new(&UNUSED, format!("there is no rule {} to acknowledge", quote(rule)))
        .with_help(help.unwrap_or_else(|| "`validate explain` lists the rules".to_owned()))
}

/// Reads `RULE[, RULE]… -- reason`.
fn parse<'a>(text: &'a str, covered: Node<'a>, written_at: Region) -> impl Iterator<Item = Acknowledgement> + 'a {
    let (rules, reason) = text.split_once(" --").unwrap_or((text, ""));
    let first = covered.key().unwrap_or(covered).position().line;
    let last = covered.descendants().last().unwrap_or(covered).position().line;
    // On a line that holds a whole document, the line says nothing about the field.
    let is_alone = covered.parent().is_none_or(|parent| parent.position().line < first) && !covered.is_collection();
    let lines = if is_alone || last > first { first..=last } else { 0..=0 };
    rules.split(',').map(move |rule| Acknowledgement {
        rule: rule.trim().to_owned(),
        reason: reason.trim().to_owned(),
        path: covered.path(),
        lines: lines.clone(),
        written_at,
        is_used: false,
    })
}

/// Whether the document may hold any acknowledgement, which few do.
pub(super) fn may_hold_any(tree: &Tree) -> bool {
    static COMMON: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("validate"));
    COMMON.find(tree.source().as_bytes()).is_some()
}

/// Those in an object's annotation, one a line.
pub(super) fn in_annotation(object: Node<'_>) -> impl Iterator<Item = Acknowledgement> {
    object.find(&["metadata", "annotations", ANNOTATION]).into_iter().flat_map(move |value| {
        let lines = value.text().lines().filter(|line| !line.trim().is_empty());
        lines.flat_map(move |line| parse(line, object, Region::of(value)))
    })
}

/// Those in a document's comments.
pub(super) fn in_comments(tree: &Tree) -> Vec<Acknowledgement> {
    let source = tree.source();
    let comments: Vec<_> = source.match_indices(COMMENT).filter_map(|(at, _)| comment_at(source, at)).collect();
    if comments.is_empty() {
        return Vec::new();
    }
    let by_start = |filter: fn(&Node<'_>) -> bool| {
        let mut nodes: Vec<_> = tree.root().descendants().filter(filter).collect();
        nodes.sort_by_key(|node| node.span().start);
        nodes
    };
    let scalars = by_start(|node| !node.is_collection());
    let fields = by_start(|node| node.is_key() || node.parent().is_some_and(|list| list.kind() == ValueKind::Array));

    let mut found = Vec::new();
    for Comment { start, end, text } in comments {
        let line_start = source[..start].rfind('\n').map_or(0, |at| at + 1);
        let is_trailing = !source[line_start..start].trim().is_empty();
        let previous = scalars[..scalars.partition_point(|node| node.span().start as usize <= start)].last();
        // A comment after `|` lies within the span of its block scalar.
        let is_text = |scalar: &Node<'_>| {
            let span = scalar.span();
            let is_header = span.start as usize >= line_start && scalar.source().starts_with(['|', '>']);
            span.end as usize > start && !is_header
        };
        if previous.is_some_and(is_text) {
            continue;
        }
        let next = fields.partition_point(|node| (node.span().start as usize) < line_start);
        let on_this_line = fields.get(next).filter(|node| !is_trailing || (node.span().start as usize) < start);
        let field = on_this_line.or(fields[..next].last()).filter(|_| is_trailing || next > 0);
        let value_of = |field: &Node<'_>| tree.node(field.id() + u32::from(field.is_key()));
        let region = Region { start: tree.position(start as u32), end: tree.position(end as u32) };
        found.extend(parse(text, field.map_or(tree.root(), value_of), region));
    }
    found
}

struct Comment<'a> {
    start: usize,
    end: usize,
    /// What follows `ignore`.
    text: &'a str,
}

/// The comment `# validate: ignore …` whose second word is at `at`.
fn comment_at(source: &str, at: usize) -> Option<Comment<'_>> {
    let start = source[..at].trim_end_matches(' ').strip_suffix('#')?.len();
    let rest = source[at + COMMENT.len()..].trim_start_matches(' ').strip_prefix("ignore")?;
    let text = rest.lines().next().unwrap_or_default();
    Some(Comment { start, end: source.len() - rest.len() + text.len(), text })
}
