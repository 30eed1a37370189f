//! Acknowledging comments in files that are rendered: bases, patches, values and templates.
//!
//! A template is no YAML, and an inline patch is a string, so what a comment covers is told by indentation alone.

use std::ops::RangeInclusive;

use super::acknowledge::{self, Acknowledgement};
use super::{Entry, catalogue};
use crate::document::{FileName, Position, SourceText};
use crate::finding::{Finding, Region};
use crate::repair;

/// More in one file have no effect, which keeps the time linear.
const MOST: usize = 1000;

/// Those of one file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Comments(Vec<Comment>);

#[derive(Clone, Debug)]
struct Comment {
    acknowledgement: Acknowledgement,
    lines: RangeInclusive<u32>,
    /// It stands above a whole document, and so covers its object wherever that is patched.
    covers_object: bool,
}

impl Comments {
    pub fn read(file: &FileName, text: &str) -> Self {
        let lines: Vec<_> = if acknowledge::may_occur_in(text) { text.lines().collect() } else { Vec::new() };
        let (mut comments, is_encrypted) = (Vec::new(), !lines.is_empty() && repair::is_encrypted(text));
        for (number, line) in lines.iter().enumerate() {
            let Some((start, rest)) = acknowledge::comment_in(line).filter(|_| comments.len() < MOST) else { continue };
            let at = |offset: usize| Position { line: number as u32 + 1, column: 1 }.after(&line.as_bytes()[..offset]);
            let written_at = Region { file: file.clone(), start: at(start), end: at(line.len()) };
            let (covered, covers_object) = covered_by(&lines, number, line[..start].trim().is_empty());
            let lines = *covered.start() as u32 + 1..=*covered.end() as u32 + 1;
            let source = SourceText::new(file.clone(), format!("{line}\n"), at(0));
            let removal = acknowledge::removal(&source, start..line.len()).filter(|_| !is_encrypted);
            let each = Acknowledgement::parse(rest, Default::default(), written_at, removal);
            comments.extend(each.map(|acknowledgement| Comment {
                acknowledgement,
                lines: lines.clone(),
                covers_object,
            }));
        }
        Self(comments)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Acknowledges the findings of `entry` that these cover. They are the comments of `file`.
    pub fn offer(&mut self, file: &FileName, entry: &mut Entry) {
        let findings = entry.findings.iter_mut().map(|reported| &mut reported.finding);
        for finding in findings.filter(|finding| catalogue::can_be_accepted(finding.rule())) {
            for Comment { acknowledgement, lines, covers_object } in &mut self.0 {
                let holds = |own: &FileName, line| own == file && lines.contains(&line);
                if holds(&finding.region.file, finding.region.start.line)
                    || (*covers_object && holds(&entry.file, entry.line))
                {
                    acknowledgement.offer(finding);
                }
            }
        }
    }

    /// A warning for each that has accepted nothing.
    pub fn complaints(&self, known_rules: &[&str]) -> Vec<Finding> {
        let all = self.0.iter().map(|comment| &comment.acknowledgement);
        all.filter(|it| !it.is_used).map(|unused| unused.complaint(known_rules)).collect()
    }
}

/// The lines, from 0, that the comment on line `number` covers, and whether those are a whole document.
fn covered_by(lines: &[&str], number: usize, stands_alone: bool) -> (RangeInclusive<usize>, bool) {
    let is_separator = |line: &str| line.starts_with("---");
    let is_content = |line: &str| {
        let line = line.trim();
        !(line.is_empty() || line.starts_with('#') || (line.starts_with("{{") && line.ends_with("}}")))
    };
    let content_from = |start: usize| (start..lines.len()).filter(|&line| is_content(lines[line]));
    let last_before = |end: Option<usize>| end.unwrap_or(lines.len()).saturating_sub(1);
    if stands_alone && lines[..number].iter().rfind(|line| is_content(line)).is_none_or(|line| is_separator(line)) {
        return (number..=last_before(content_from(number).skip(1).find(|&line| is_separator(lines[line]))), true);
    }
    let first = if stands_alone { content_from(number).next().unwrap_or(number) } else { number };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_item = |line: &str| line.trim_start().starts_with("- ");
    // The items of a list may stand at the indentation of its key.
    let is_below = |line: &str| {
        indent(line) > indent(lines[first])
            || (indent(line) == indent(lines[first]) && is_item(line) && !is_item(lines[first]))
    };
    (number..=last_before(content_from(first + 1).find(|&line| !is_below(lines[line]))), false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_covers_what_is_indented_below_it() {
        let text =
            "# c\na:\n  b: # c\n  - x # c\n    y\n  {{- if .z }}\n  - z\n  # c\n  d:\n    e: 1\n  f: 1\n---\ng: 1";
        let lines: Vec<_> = text.lines().collect();
        assert_eq!(covered_by(&lines, 0, true), (0..=10, true));
        assert_eq!(covered_by(&lines, 2, false), (2..=7, false));
        assert_eq!(covered_by(&lines, 3, false), (3..=5, false));
        assert_eq!(covered_by(&lines, 7, true), (7..=9, false));
    }
}
