//! Accepting a finding, with a reason: by a comment, an annotation or the configuration.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;
use memchr::memmem::Finder;

use super::layout::Layout;
use crate::document::{FieldPath, FileName, Node, Position, SourceText, Step, Tree};
use crate::finding::{Finding, Fix, Region, rules};
use crate::repair;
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
#[derive(Clone, Debug, Default)]
pub(crate) struct Acknowledgements {
    list: Vec<Acknowledgement>,
    /// For each field, those that cover it and all below it.
    by_path: HashMap<Box<[Step]>, Vec<usize>>,
    /// The same by place, for findings that have another path: in an alias, or in a branch of `Fn::If`.
    by_position: HashMap<(FileName, Position), Vec<usize>>,
    /// Bounds `by_position`, in which nested acknowledgements would each list the same values.
    places_left: usize,
}

/// The acknowledgement of one rule.
#[derive(Clone, Debug)]
pub(super) struct Acknowledgement {
    pub rule: String,
    reason: String,
    path: FieldPath,
    pub written_at: Region,
    pub is_used: bool,
    /// For a comment that acknowledges nothing else.
    removal: Option<Fix>,
}

impl Acknowledgements {
    /// Those in the comments of `tree`, and in the annotations or the `Metadata` of its `objects`.
    pub fn read<'a>(tree: &Tree, objects: impl Iterator<Item = Node<'a>>) -> Option<Self> {
        if !tree.is_composed() && !may_occur_in(tree.source()) {
            return None;
        }
        let mut all = Self { places_left: tree.root().ids().len() + SPARE_PLACES, ..Self::default() };
        // Those of a rendered object lie in several files, and are read from there.
        if !tree.is_composed() {
            all.add_comments(tree);
        }
        for object in objects {
            let written = object
                .find(&["metadata", "annotations", ANNOTATION])
                .or_else(|| object.find(&["Metadata", ANNOTATION]));
            for value in written.into_iter().flat_map(|written| written.items().chain([written])) {
                let lines = value.text().lines().filter(|line| !line.trim().is_empty());
                lines.for_each(|line| all.add(line, object, Region::of(value), None));
            }
        }
        (!all.list.is_empty()).then_some(all)
    }

    /// Marks `finding` as acknowledged if any of these covers it.
    pub fn offer(&mut self, finding: &mut Finding) {
        let steps = finding.path.steps();
        let above = (0..=steps.len()).rev().filter_map(|depth| self.by_path.get(&steps[..depth]));
        let beside =
            self.by_position.get(&(finding.region.file.clone(), finding.region.start)).filter(|_| finding.others == 0);
        for index in above.chain(beside).flatten().copied().collect::<Vec<_>>() {
            self.list[index].offer(finding);
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Acknowledgement> {
        self.list.iter()
    }

    fn add(&mut self, text: &str, covered: Node<'_>, written_at: Region, removal: Option<Fix>) {
        let path = covered.path();
        let on_field = self.by_path.entry(path.steps().into()).or_default();
        let room = MOST_FOR_A_FIELD.saturating_sub(on_field.len());
        for acknowledgement in Acknowledgement::parse(text, path.clone(), written_at, removal).take(room) {
            let index = self.list.len();
            on_field.push(index);
            let written = covered.key().into_iter().chain(covered.descendants().filter(|node| !node.is_collection()));
            for node in written.take_while(|_| !path.is_root()).take(self.places_left) {
                self.by_position.entry((node.file().clone(), node.position())).or_default().push(index);
                self.places_left -= 1;
            }
            self.list.push(acknowledgement);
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
            let region = Region {
                file: tree.root().file().clone(),
                start: tree.position(comment.start as u32),
                end: tree.position(read_up_to as u32),
            };
            let removal = removal(tree.source_of(tree.root().span()), comment.start..read_up_to);
            self.add(text, layout.covered_by(comment.start), region, removal);
        }
    }
}

impl Acknowledgement {
    /// Reads `RULE[, RULE]… -- reason`.
    pub fn parse(text: &str, path: FieldPath, written_at: Region, removal: Option<Fix>) -> impl Iterator<Item = Self> {
        let (rules, reason) = text.split_once(" --").unwrap_or((text, ""));
        let reason = shortened(reason.trim(), LONGEST_REASON).into_owned();
        let removal = removal.filter(|_| !rules.contains(','));
        let common = Self { rule: String::new(), reason, path, written_at, is_used: false, removal };
        rules.split(',').take(MOST_FOR_A_FIELD).map(move |rule| Self { rule: rule.trim().to_owned(), ..common.clone() })
    }

    /// Accepts `finding`, which stands in a place that this covers, if it is of this rule.
    pub fn offer(&mut self, finding: &mut Finding) {
        if self.rule == finding.rule && !self.reason.is_empty() {
            self.is_used = true;
            finding.acknowledgement.get_or_insert_with(|| self.reason.clone());
        }
    }

    /// The warning that this deserves if it has accepted nothing.
    pub fn complaint(&self, known_rules: &[&str]) -> Finding {
        let finding = match self.reason.is_empty() || self.rule.is_empty() {
            true => Finding::new(&UNUSED, "an acknowledgement needs a rule and a reason, so this one has no effect")
                .with_help("write `RULE -- why this is acceptable`"),
            false => {
                let removal = self.removal.clone().filter(|_| known_rules.contains(&self.rule.as_str()));
                unused(&self.rule, known_rules).with_fix(removal)
            }
        };
        Finding { path: self.path.clone(), region: self.written_at.clone(), ..finding }
    }
}

pub(super) fn removal(source: &SourceText, comment: Range<usize>) -> Option<Fix> {
    repair::remove_comment(source, comment, "Remove the acknowledgement")
}

/// Both the comment and the annotation hold one word, and few documents do.
pub(super) fn may_occur_in(text: &str) -> bool {
    static WORD: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("validate"));
    WORD.find(text.as_bytes()).is_some()
}

/// Where an acknowledging comment starts in `line`, and its text after `ignore`.
pub(super) fn comment_in(line: &str) -> Option<(usize, &str)> {
    line.match_indices(COMMENT).find_map(|(at, _)| comment_at(line, at)).map(|comment| (comment.start, comment.rest))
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
