//! The report for people, in the manner of rustc.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use rayon::prelude::*;

use super::{Detail, Report, Row, Style, blocks};
use crate::deploy::Unchecked;
use crate::finding::Severity;
use crate::validator::{Excerpt, Status};
use crate::wording::printable;

/// Findings rendered at a time, which bounds the memory that a huge report takes.
const PAGE: usize = 1024;

pub(super) fn write(report: &Report, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let renderer = if style.has_color { Renderer::styled() } else { Renderer::plain() };
    let mut rows = Row::all(report);
    rows.retain(|row| row.is_shown(style.detail));
    let blocks = blocks::take(&mut rows, style.detail);
    for page in rows.chunks(PAGE) {
        let render = |row: &Row<'_>| renderer.render(&[diagnostic(row)]);
        let rendered: Vec<_> = page.par_iter().with_min_len(64).map(render).collect();
        rendered.iter().try_for_each(|text| writeln!(out, "{text}\n"))?;
    }
    for block in blocks {
        writeln!(out, "{}\n", renderer.render(&[block]))?;
    }
    if style.detail == Detail::Verbose {
        list_objects(report, out)?;
    }
    if style.detail != Detail::Quiet {
        super::summary::write(report, out)?;
    }
    Ok(())
}

fn list_objects(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for entry in &report.entries {
        let status = entry.status();
        let why = entry.skip.filter(|_| status == Status::Skipped).map(|skip| format!(" ({})", skip.reason()));
        let (file, why) = (&entry.file, why.unwrap_or_default());
        writeln!(out, "{}", printable(&format!("{:<7} {file}:{} {}{why}", status.as_str(), entry.line, entry.label)))?;
    }
    for Unchecked { what, reason, at } in &report.unchecked {
        writeln!(out, "{}", printable(&format!("{:<7} {}:{} {what} ({reason})", "skipped", at.file, at.start.line)))?;
    }
    Ok(())
}

fn diagnostic<'a>(row: &Row<'a>) -> Group<'a> {
    let Row { finding, reported, entry, .. } = *row;
    let level = match finding.severity {
        _ if finding.acknowledgement.is_some() => Level::NOTE.with_name("acknowledged"),
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let title = level.primary_title(printable(&row.headline()).into_owned()).id(printable(&finding.rule));
    let mut group = Group::with_title(title);
    let mut notes = Vec::new();
    let name_of = |file: &crate::document::FileName| printable(&file.to_string()).into_owned();
    let (file, own_excerpt) = (name_of(&entry.file), reported.excerpts.first().and_then(Option::as_ref));
    let path = (!finding.path.is_root()).then(|| finding.path.to_string());
    // A snippet works out its column from its text, which is wrong for a window of a long line.
    if own_excerpt.is_none_or(|excerpt| excerpt.is_window) {
        let at = finding.position();
        group = group.element(Origin::path(file.clone()).line(at.line()).char_column(at.column()));
    }
    match own_excerpt {
        Some(excerpt) => {
            group = group.element(snippet(excerpt, file.clone(), AnnotationKind::Primary, path.as_deref()))
        }
        None => notes.extend(path.map(|path| format!("at {path}"))),
    }
    for (number, related) in finding.related.iter().enumerate() {
        let file = if related.file().is_some() { name_of(&related.region.file) } else { file.clone() };
        match reported.excerpts.get(number + 1).and_then(Option::as_ref) {
            Some(excerpt) => {
                group = group.element(snippet(excerpt, file, AnnotationKind::Context, Some(&related.label)))
            }
            None => notes.push(format!("{}: {}", row.place_of(related), related.label)),
        }
    }
    match (&entry.template, entry.label.kind()) {
        (Some(template), _) => notes.push(format!("in {}, rendered from {template}", entry.label)),
        (None, Some(_)) if row.objects == 1 => notes.push(format!("in {}", entry.label)),
        _ => {}
    }
    notes.extend(row.targets().map(|targets| format!("deployed by {targets}")));
    notes.extend(finding.acknowledgement.iter().map(|reason| format!("accepted because: {reason}")));
    let notes = notes.iter().map(|note| Level::NOTE.message(printable(note).into_owned()));
    group.elements(notes).elements(finding.help().map(|help| Level::HELP.message(printable(help))))
}

fn snippet<'a>(
    excerpt: &'a Excerpt,
    file: String,
    kind: AnnotationKind,
    label: Option<&str>,
) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let label = label.map(|label| printable(label).into_owned());
    Snippet::source(&excerpt.text)
        .path((!excerpt.is_window).then_some(file))
        .line_start(excerpt.line as usize)
        .annotation(kind.span(excerpt.mark.clone()).label(label))
}
