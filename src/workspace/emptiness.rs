//! A run that has checked nothing must not pass for one that has found nothing.

use foldhash::HashSet;

use super::plan::{Content, IGNORED, Loose, Plan};
use crate::options::Options;
use crate::report::Report;
use crate::source::{FileKind, Files};
use crate::validator::{Role, Skip};

/// The failures of the run, if an input or all of them are empty.
pub(super) fn complaints(report: &Report, plan: &Plan<'_>, options: &Options, files: &dyn Files) -> Vec<String> {
    if options.skip_non_manifests {
        return Vec::new();
    }
    let mut named = plan.loose.iter().filter(|loose| loose.role == Role::Manifest).peekable();
    let with_entries: HashSet<_> = match named.peek() {
        Some(_) => report.entries.chunk_by(|one, next| one.file == next.file).map(|entries| &entries[0].file).collect(),
        None => HashSet::default(),
    };
    let mut complaints: Vec<_> =
        named.filter(|it| !with_entries.contains(&it.name)).filter_map(|it| of_one(it, files)).collect();
    let has_manifests =
        report.entries.iter().any(|entry| entry.skip != Some(Skip::NoManifest) || !entry.findings.is_empty());
    if complaints.is_empty() && !has_manifests && plan.targets.is_empty() {
        let remedy = match report.unchecked.iter().any(|unchecked| unchecked.reason == IGNORED) {
            true => "--no-gitignore takes the files that git ignores too",
            false => "--allow-empty accepts that",
        };
        complaints.push(format!("no object was found in the input; {remedy}"));
    }
    complaints
}

/// Nothing at all from a pipe or in a file usually means that the program that was to write it failed.
fn of_one(loose: &Loose<'_>, files: &dyn Files) -> Option<String> {
    let place = match &loose.content {
        Content::Stream(_) if loose.name.path().is_some_and(|name| name.as_os_str() == "-") => {
            "on standard input".to_owned()
        }
        Content::Stream(_) => format!("in {}", loose.name),
        Content::File => {
            files.metadata(loose.path()?).ok().filter(|file| file.kind != FileKind::File || file.size == 0)?;
            format!("in {}, which is empty", loose.name)
        }
        _ => return None,
    };
    Some(format!("no object was found {place}; did the command that writes it fail? --allow-empty accepts this"))
}
