//! One writer for each format.

mod fingerprint;
mod github;
mod gitlab;
mod json;
mod junit;
mod sarif;
mod short;
mod tap;
mod text;

use std::io::{self, Write};

use foldhash::HashMap;

use crate::engine::Run;
use crate::finding::{Finding, FindingKind};
use crate::validator::{Entry, Reported};
use crate::wording::count;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Short,
    Json,
    Sarif,
    Junit,
    Tap,
    Github,
    Gitlab,
}

/// How much the formats for people say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Detail {
    /// Errors alone.
    Quiet,
    #[default]
    Normal,
    /// Also every object, and acknowledged findings.
    Verbose,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Style {
    pub detail: Detail,
    pub colour: bool,
}

pub(crate) fn write(run: &Run, format: Format, style: Style, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Text => text::write(run, style, out),
        Format::Short => short::write(run, style.detail, out),
        Format::Json => json::write(run, out),
        Format::Sarif => sarif::write(run, out),
        Format::Junit => junit::write(run, out),
        Format::Tap => tap::write(run, out),
        Format::Github => github::write(run, style.detail, out),
        Format::Gitlab => gitlab::write(run, out),
    }?;
    out.flush()
}

/// A finding in its context.
#[derive(Clone, Copy)]
struct Row<'a> {
    file: &'a str,
    entry: &'a Entry,
    reported: &'a Reported,
    finding: &'a Finding,
    /// How many objects it stands for.
    objects: usize,
}

impl<'a> Row<'a> {
    fn of_entry(run: &'a Run, entry: &'a Entry) -> impl Iterator<Item = Self> {
        let file = run.file_of(entry);
        entry.findings.iter().map(move |reported| Self {
            file,
            entry,
            reported,
            finding: &reported.finding,
            objects: 1,
        })
    }

    /// The findings of a run in order, with one for all the objects of a kind that has no schema.
    fn all(run: &'a Run) -> Vec<Self> {
        let mut rows: Vec<Self> = Vec::new();
        let mut first_of_kind = HashMap::default();
        for row in run.entries.iter().flat_map(|entry| Self::of_entry(run, entry)) {
            if let (FindingKind::TypeNotFound { api_version, kind }, true) =
                (&row.finding.kind, row.reported.lacks_schema())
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
        if !self.reported.versions.is_empty() {
            let versions: Vec<_> = self.reported.versions.iter().map(ToString::to_string).collect();
            headline += &format!(" (applies to {})", versions.join(", "));
        }
        headline
    }

    /// All that there is to say, for the formats with one text for a finding.
    fn sentence(&self) -> String {
        let Finding { path, help, related, acknowledgement, .. } = self.finding;
        let mut text = if path.is_root() { self.headline() } else { format!("{path}: {}", self.headline()) };
        text.extend(related.iter().map(|other| format!("; line {}: {}", other.region.start.line, other.label)));
        text.extend(help.iter().map(|help| format!("; {help}")));
        text.extend(self.entry.template.iter().map(|template| format!(" (from {template})")));
        text.extend(acknowledgement.iter().map(|reason| format!(" (acknowledged: {reason})")));
        text
    }

    /// `file:line:column: severity[rule]: sentence`, which still needs its format's escapes.
    fn one_line(&self) -> String {
        let Finding { severity, rule, region, .. } = self.finding;
        format!("{}:{}:{}: {severity}[{rule}]: {}", self.file, region.start.line, region.start.column, self.sentence())
    }

    /// The file as CI services name it: from the repository's root, with forward slashes.
    fn portable_file(&self) -> String {
        let file = self.file.replace(std::path::MAIN_SEPARATOR, "/");
        file.trim_start_matches("./").to_owned()
    }
}
