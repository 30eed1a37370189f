//! The report for people, in the manner of rustc.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use rayon::prelude::*;

use super::{Detail, Row, Style};
use crate::engine::Run;
use crate::finding::Severity;
use crate::validator::{Excerpt, Status};
use crate::wording::printable;

/// Findings rendered at a time, which bounds the memory that a huge report takes.
const PAGE: usize = 1024;

pub(super) fn write(run: &Run, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let renderer = if style.colour { Renderer::styled() } else { Renderer::plain() };
    let mut rows = Row::all(run);
    rows.retain(|row| row.is_shown(style.detail));
    for page in rows.chunks(PAGE) {
        let render = |row: &Row<'_>| renderer.render(&[diagnostic(row)]);
        let rendered: Vec<_> = page.par_iter().with_min_len(64).map(render).collect();
        rendered.iter().try_for_each(|text| writeln!(out, "{text}\n"))?;
    }
    if style.detail == Detail::Verbose {
        list_objects(run, out)?;
    }
    if style.detail != Detail::Quiet {
        writeln!(out, "{}", run.summary())?;
    }
    Ok(())
}

fn list_objects(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    for entry in &run.entries {
        let status = entry.status();
        let why = entry.skip.filter(|_| status == Status::Skipped).map(|skip| format!(" ({})", skip.reason()));
        let (file, why) = (run.file_of(entry), why.unwrap_or_default());
        writeln!(out, "{}", printable(&format!("{:<7} {file}:{} {}{why}", status.as_str(), entry.line, entry.label)))?;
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
    let file = printable(row.file);
    let path = (!finding.path.is_root()).then(|| finding.path.to_string());
    // A snippet works out its column from its text, which is wrong for a window of a long line.
    if reported.excerpt.as_ref().is_none_or(|excerpt| excerpt.is_window) {
        let at = finding.position();
        group = group.element(Origin::path(file.clone()).line(at.line()).char_column(at.column()));
    }
    match &reported.excerpt {
        Some(excerpt) => {
            group = group.element(snippet(excerpt, file.clone(), AnnotationKind::Primary, path.as_deref()))
        }
        None => notes.extend(path.map(|path| format!("at {path}"))),
    }
    match (&finding.related, &reported.related_excerpt) {
        (Some(related), Some(excerpt)) => {
            group = group.element(snippet(excerpt, file, AnnotationKind::Context, Some(&related.label)));
        }
        (Some(related), None) => notes.push(format!("line {}: {}", related.region.start.line, related.label)),
        (None, _) => {}
    }
    match (&entry.template, entry.label.kind()) {
        (Some(template), _) => notes.push(format!("in {}, rendered from {template}", entry.label)),
        (None, Some(_)) if row.objects == 1 => notes.push(format!("in {}", entry.label)),
        _ => {}
    }
    notes.extend(finding.acknowledgement.iter().map(|reason| format!("accepted because: {reason}")));
    let notes = notes.iter().map(|note| Level::NOTE.message(printable(note).into_owned()));
    group.elements(notes).elements(finding.help().map(|help| Level::HELP.message(printable(help))))
}

fn snippet<'a>(
    excerpt: &'a Excerpt,
    file: std::borrow::Cow<'a, str>,
    kind: AnnotationKind,
    label: Option<&str>,
) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let label = label.map(|label| printable(label).into_owned());
    Snippet::source(&excerpt.text)
        .path((!excerpt.is_window).then_some(file))
        .line_start(excerpt.line as usize)
        .annotation(kind.span(excerpt.mark.clone()).label(label))
}
