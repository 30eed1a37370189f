//! Accepting a finding, with a reason: by a comment, an annotation or the configuration.

use std::sync::LazyLock;

use foldhash::HashMap;
use memchr::memmem::Finder;

use super::layout::Layout;
use crate::document::{FieldPath, Node, Position, Step, Tree};
use crate::finding::{Finding, Region, rules};
use crate::wording::{did_you_mean, quote, shortened};

rules! {
    /// An acknowledgement matches no finding, names no rule, or gives no reason. Remove one that is no longer
    /// needed, so that it cannot hide a later mistake.
    UNUSED = Warning("unused-acknowledgement", 1,
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web # validate: ignore unknown-field -- fixed long ago\n");
}

const ANNOTATION: &str = "kube-validate/ignore";
/// More have no effect, which keeps the time linear.
const MOST_FOR_A_FIELD: usize = 32;
/// Each finding that it covers gets a copy.
const LONGEST_REASON: usize = 1000;
const SPARE_PLACES: usize = 100_000;
const COMMENT: &str = "validate:";

/// The acknowledgements written in one document.
#[derive(Debug, Default)]
pub(super) struct Acknowledgements {
    list: Vec<Acknowledgement>,
    /// For each field, those that cover it and all below it.
    by_path: HashMap<Box<[Step]>, Vec<usize>>,
    /// The same by place, for findings that have another path: in an alias, or in a branch of `Fn::If`.
    by_position: HashMap<Position, Vec<usize>>,
    /// Bounds `by_position`, in which nested acknowledgements would each list the same values.
    places_left: usize,
}

/// The acknowledgement of one rule.
#[derive(Debug)]
pub(super) struct Acknowledgement {
    rule: String,
    reason: String,
    path: FieldPath,
    written_at: Region,
    is_used: bool,
}

impl Acknowledgements {
    /// Those in the comments of `tree`, and in the annotations of its `objects`.
    pub fn read<'a>(tree: &Tree, objects: impl Iterator<Item = Node<'a>>) -> Option<Self> {
        // Both forms hold this word, and few documents do.
        static WORD: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("validate"));
        WORD.find(tree.source().as_bytes())?;
        let mut all = Self { places_left: tree.root().ids().len() + SPARE_PLACES, ..Self::default() };
        all.add_comments(tree);
        for object in objects {
            let Some(value) = object.find(&["metadata", "annotations", ANNOTATION]) else { continue };
            let lines = value.text().lines().filter(|line| !line.trim().is_empty());
            lines.for_each(|line| all.add(line, object, Region::of(value)));
        }
        (!all.list.is_empty()).then_some(all)
    }

    /// Marks `finding` as acknowledged if any of these covers it.
    pub fn offer(&mut self, finding: &mut Finding) {
        let steps = finding.path.steps();
        let above = (0..=steps.len()).rev().filter_map(|depth| self.by_path.get(&steps[..depth]));
        let beside = self.by_position.get(&finding.region.start).filter(|_| finding.others == 0);
        for &index in above.chain(beside).flatten() {
            let acknowledgement = &mut self.list[index];
            if acknowledgement.rule == finding.rule && !acknowledgement.reason.is_empty() {
                acknowledgement.is_used = true;
                finding.acknowledgement.get_or_insert_with(|| acknowledgement.reason.clone());
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Acknowledgement> {
        self.list.iter()
    }

    /// Reads `RULE[, RULE]… -- reason`.
    fn add(&mut self, text: &str, covered: Node<'_>, written_at: Region) {
        let (rules, reason) = text.split_once(" --").unwrap_or((text, ""));
        let (path, reason) = (covered.path(), shortened(reason.trim(), LONGEST_REASON));
        let on_field = self.by_path.entry(path.steps().into()).or_default();
        for rule in rules.split(',').take(MOST_FOR_A_FIELD.saturating_sub(on_field.len())) {
            let index = self.list.len();
            on_field.push(index);
            let written = covered.key().into_iter().chain(covered.descendants().filter(|node| !node.is_collection()));
            for node in written.take_while(|_| !path.is_root()).take(self.places_left) {
                self.by_position.entry(node.position()).or_default().push(index);
                self.places_left -= 1;
            }
            let (rule, reason) = (rule.trim().to_owned(), reason.clone().into_owned());
            self.list.push(Acknowledgement { rule, reason, path: path.clone(), written_at, is_used: false });
        }
    }

    fn add_comments(&mut self, tree: &Tree) {
        let source = tree.source();
        let mut layout = None;
        let mut read_up_to = 0;
        for (at, _) in source.match_indices(COMMENT) {
            let Some(comment) = (at >= read_up_to).then(|| comment_at(source, at)).flatten() else { continue };
            let layout = layout.get_or_insert_with(|| Layout::of(tree));
            if let Some(end) = layout.end_of_scalar_around(comment.start) {
                read_up_to = end;
                continue;
            }
            let text = comment.rest.lines().next().unwrap_or_default();
            read_up_to = source.len() - comment.rest.len() + text.len();
            let region = Region { start: tree.position(comment.start as u32), end: tree.position(read_up_to as u32) };
            self.add(text, layout.covered_by(comment.start), region);
        }
    }
}

impl Acknowledgement {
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

struct Comment<'a> {
    start: usize,
    /// The source from after `ignore`.
    rest: &'a str,
}

/// The comment `# validate: ignore …` whose second word is at `at`.
fn comment_at(source: &str, at: usize) -> Option<Comment<'_>> {
    let start = source[..at].trim_end_matches(' ').strip_suffix('#')?.len();
    Some(Comment { start, rest: source[at + COMMENT.len()..].trim_start_matches(' ').strip_prefix("ignore")? })
}
