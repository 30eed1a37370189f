//! The result of a run, and one writer for each format.

mod blocks;
mod ci_log;
mod fingerprint;
mod github;
mod gitlab;
mod json;
mod junit;
mod run;
mod sarif;
mod short;
mod summary;
mod tap;
mod text;

use std::io::{self, Write};

use foldhash::HashMap;

use ci_log::WithoutCommands;
pub use run::{Report, Summary};

use crate::document::FileName;
use crate::finding::{Finding, FindingKind, Related};
use crate::validator::{Entry, Reported};
use crate::wording::{count, list, printable, quote};

/// A way to write a [`Report`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Format {
    /// For people, with source lines.
    #[default]
    Text,
    /// One line for each finding.
    Short,
    /// Every object with its findings, for programs.
    Json,
    /// SARIF 2.1.0, for code scanning.
    Sarif,
    /// JUnit XML.
    Junit,
    /// The Test Anything Protocol.
    Tap,
    /// Annotations in GitHub Actions.
    Github,
    /// GitLab's Code Quality report.
    Gitlab,
}

impl Format {
    pub(crate) const ALL: [(&str, Self); 8] = [
        ("text", Self::Text),
        ("short", Self::Short),
        ("json", Self::Json),
        ("sarif", Self::Sarif),
        ("junit", Self::Junit),
        ("tap", Self::Tap),
        ("github", Self::Github),
        ("gitlab", Self::Gitlab),
    ];
}

impl std::str::FromStr for Format {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let format = Self::ALL.iter().find(|(name, _)| *name == text).map(|&(_, format)| format);
        format.ok_or_else(|| {
            format!("the format must be {}, not {}", list(Self::ALL.map(|(name, _)| name), "or"), quote(text))
        })
    }
}

/// How much the formats for people say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// Errors alone.
    Quiet,
    /// Errors, warnings and the summary.
    #[default]
    Normal,
    /// Also every object, and acknowledged findings.
    Verbose,
}

/// The looks of the formats for people. By default they have no colour.
#[must_use]
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    detail: Detail,
    has_color: bool,
}

impl Style {
    /// Says more or less.
    pub fn with_detail(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    /// Colours text with a terminal's escape codes.
    pub fn with_color(self, has_color: bool) -> Self {
        Self { has_color, ..self }
    }
}

impl Report {
    /// Writes the report in `format`.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write(&self, format: Format, style: Style, out: &mut dyn Write) -> io::Result<()> {
        let out = &mut WithoutCommands::new(out, format);
        match format {
            Format::Text => text::write(self, style, out),
            Format::Short => short::write(self, style.detail, out),
            Format::Json => json::write(self, out),
            Format::Sarif => sarif::write(self, out),
            Format::Junit => junit::write(self, out),
            Format::Tap => tap::write(self, out),
            Format::Github => github::write(self, style.detail, out),
            Format::Gitlab => gitlab::write(self, out),
        }?;
        out.flush()
    }
}

/// `text` on one line, with an escape for all that a terminal or a CI service would take for a command.
pub fn for_log(text: &str) -> String {
    let mut escaped = Vec::new();
    _ = WithoutCommands::new(&mut escaped, Format::Text).write_all(printable(text).as_bytes());
    String::from_utf8_lossy(&escaped).into_owned()
}

/// Like [`for_log`], for a line of a file. Its end, its tabs and its byte order mark stay.
#[cfg(feature = "diff")]
pub(crate) fn line_for_log(line: &str) -> String {
    let content = line.trim_end_matches(['\r', '\n']);
    let pieces = content.split_inclusive(['\t', '\u{a0}', '\u{feff}']).map(|piece| {
        let shown = piece.trim_end_matches(['\t', '\u{a0}', '\u{feff}']);
        for_log(shown) + &piece[shown.len()..]
    });
    // GitHub Actions takes `::` for a command, whatever space stands before it.
    let escaped: String = pieces.collect();
    let escaped = if escaped.trim_start().starts_with("::") { escaped.replacen("::", "\\::", 1) } else { escaped };
    escaped + &line[content.len()..]
}

/// A finding in its context.
#[derive(Clone, Copy)]
struct Row<'a> {
    entry: &'a Entry,
    reported: &'a Reported,
    finding: &'a Finding,
    /// How many objects it stands for.
    objects: usize,
}

impl<'a> Row<'a> {
    fn of_entry(entry: &'a Entry) -> impl Iterator<Item = Self> {
        entry.findings.iter().map(move |reported| Self { entry, reported, finding: &reported.finding, objects: 1 })
    }

    /// The findings of a run in order, with one for all the objects of a kind that has no schema.
    fn all(report: &'a Report) -> Vec<Self> {
        let mut rows: Vec<Self> = Vec::new();
        let mut first_of_kind = HashMap::default();
        for row in report.entries.iter().flat_map(Self::of_entry) {
            if let (FindingKind::TypeNotFound { api_version, kind }, true) =
                (&row.finding.kind, row.finding.lacks_schema())
            {
                let first = *first_of_kind.entry((api_version, kind)).or_insert(rows.len());
                if let Some(first) = rows.get_mut(first) {
                    first.objects += 1;
                    continue;
                }
            }
            rows.push(row);
        }
        rows
    }

    fn is_shown(&self, detail: Detail) -> bool {
        match detail {
            Detail::Quiet => self.finding.fails(),
            Detail::Normal => self.finding.acknowledgement.is_none(),
            Detail::Verbose => true,
        }
    }

    /// The message, with the versions and the number of objects that it holds for.
    fn headline(&self) -> String {
        let mut headline = self.finding.message.clone();
        if self.objects > 1 {
            headline += &format!(" ({})", count(self.objects, "object"));
        }
        if !self.finding.versions.is_empty() {
            let versions: Vec<_> = self.finding.versions.iter().map(ToString::to_string).collect();
            headline += &format!(" (applies to {})", versions.join(", "));
        }
        headline
    }

    /// All that there is to say, for the formats with one text for a finding.
    fn sentence(&self) -> String {
        let Finding { path, help, related, acknowledgement, .. } = self.finding;
        let mut text = if path.is_root() { self.headline() } else { format!("{path}: {}", self.headline()) };
        text.extend(related.iter().map(|other| format!("; {}: {}", self.place_of(other), other.label)));
        text.extend(help.iter().map(|help| format!("; {help}")));
        text.extend(self.entry.template.iter().map(|template| format!(" (from {template})")));
        text.extend(self.entry.construct_path().map(|construct| format!(" (in {construct})")));
        text.extend(self.targets().map(|targets| format!(" (in {targets})")));
        text.extend(acknowledgement.iter().map(|reason| format!(" (acknowledged: {reason})")));
        text
    }

    /// `line 7` in the finding's own file, and else `base.yaml:7`.
    fn place_of(&self, Related { region, .. }: &Related) -> String {
        match region.file == self.entry.file || region.file.path().is_none() {
            true => format!("line {}", region.start.line),
            false => format!("{}:{}", region.file, region.start.line),
        }
    }

    /// The first few targets that it holds for.
    fn targets(&self) -> Option<String> {
        const MOST: usize = 3;
        let mut names: Vec<_> = self.finding.targets().collect();
        names.dedup();
        let more = names.len().checked_sub(MOST).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
        names.truncate(MOST);
        (!names.is_empty()).then(|| names.join(", ") + &more.unwrap_or_default())
    }

    /// `file:line:column: severity[rule]: sentence`, which still needs its format's escapes.
    fn one_line(&self) -> String {
        let Finding { severity, rule, region, .. } = self.finding;
        let file = ci_log::at_line_start(&self.entry.file.to_string());
        format!("{file}:{}:{}: {severity}[{rule}]: {}", region.start.line, region.start.column, self.sentence())
    }

    fn portable_file(&self) -> String {
        portable(&self.entry.file)
    }
}

/// The file as CI services name it: from the repository's root, with forward slashes.
fn portable(file: &FileName) -> String {
    file.to_string().replace(std::path::MAIN_SEPARATOR, "/").trim_start_matches("./").to_owned()
}
