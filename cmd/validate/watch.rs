//! `--watch`: checking again whenever a file changes.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use kube_validate::{Format, Report, Style, Workspace};
use notify::{Event, RecursiveMode, Watcher};

use crate::arguments::{Arguments, Request};
use crate::check::{conclude, write_reports};
use crate::output::{self, Screen};
use crate::paths::{real_path, repository_top};
use crate::{Failure, Verdict, complain};

/// A save is several events, and a checkout many.
const QUIET: Duration = Duration::from_millis(50);
const MOST_EVENTS_AT_ONCE: usize = 10_000;
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

type Events = Receiver<notify::Result<Event>>;

pub(crate) fn run(mut request: Request) -> Result<Verdict, Failure> {
    if request.paths.iter().any(|path| path == Path::new("-")) {
        return Err("--watch needs a file or a folder, and cannot watch standard input".into());
    }
    let (sender, events) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender)?;
    let mut workspace = set_up(&request, &mut watcher)?;
    let (mut shown, mut changed) = (Vec::new(), BTreeSet::new());
    loop {
        let report = workspace.check(request.inputs());
        // Other files change too, such as an editor's backup.
        let is_manifest = |path: &PathBuf| path.extension().is_some_and(|it| it == "yaml" || it == "yml");
        if std::mem::replace(&mut shown, as_text(&report)) != shown || changed.iter().any(is_manifest) {
            show(&report, &request);
        }
        changed = next_changes(&events, &request)?;
        let is_configuration = |path: &PathBuf| path.file_stem().is_some_and(|stem| stem == ".validate");
        let is_setup = |path: &PathBuf| request.options.setup_files().any(|own| path.starts_with(real_path(own)));
        if !changed.iter().any(|path| is_configuration(path) || is_setup(path)) {
            continue;
        }
        // Settings may be half written, so a fault in them only waits for the next save.
        (workspace, request) = loop {
            let again = Arguments::parse(std::env::args_os().skip(1))?.request();
            match again.and_then(|request| Ok((set_up(&request, &mut watcher)?, request))) {
                Ok(both) => break both,
                Err(failure) => complain(&failure.to_string()),
            }
            shown.clear();
            next_changes(&events, &request)?;
        };
    }
}

/// Folders are watched, not files, since many editors save by replacing the file.
fn set_up(request: &Request, watcher: &mut impl Watcher) -> Result<Workspace, Failure> {
    output::protect_inputs(request)?;
    let inputs = request.paths.iter().chain(&request.kustomizations).map(|path| real_path(path));
    // A target may use any file of its repository, or outside git of the working directory.
    let here = real_path(Path::new("."));
    let with_reach = inputs.map(|path| match repository_top(&path) {
        Some(top) => top.to_owned(),
        None if path.is_dir() && path.starts_with(&here) => here.clone(),
        None => path,
    });
    let mut trees = Vec::new();
    for path in with_reach.chain(request.options.setup_files().map(real_path)).collect::<BTreeSet<_>>() {
        let (folder, mode) = match path.parent().filter(|_| !path.is_dir()) {
            Some(folder) => (folder.to_owned(), RecursiveMode::NonRecursive),
            None => (path, RecursiveMode::Recursive),
        };
        if folder.is_dir() && !trees.iter().any(|tree| folder.starts_with(tree)) {
            watcher.watch(&folder, mode).map_err(|error| format!("cannot watch {}: {error}", folder.display()))?;
            trees.extend((mode == RecursiveMode::Recursive).then_some(folder));
        }
    }
    Ok(Workspace::builder().options(request.options.clone()).build()?)
}

fn next_changes(events: &Events, request: &Request) -> Result<BTreeSet<PathBuf>, Failure> {
    let reports: Vec<_> = request.options.report.iter().map(|report| real_path(&report.path)).collect();
    loop {
        let later = std::iter::from_fn(|| events.recv_timeout(QUIET).ok()).take(MOST_EVENTS_AT_ONCE);
        let burst = [events.recv()?].into_iter().chain(later).flatten().filter(|event| !event.kind.is_access());
        let matters = |path: &PathBuf| !reports.contains(path) && path.iter().all(|name| name != ".git");
        let changed: BTreeSet<_> = burst.flat_map(|event| event.paths).filter(matters).collect();
        if !changed.is_empty() {
            return Ok(changed);
        }
    }
}

fn as_text(report: &Report) -> Vec<u8> {
    let mut text = report.failures().concat().into_bytes();
    _ = report.write(Format::Text, Style::default(), &mut text);
    text
}

fn show(report: &Report, request: &Request) {
    if io::stdout().is_terminal() {
        _ = write!(io::stdout(), "{CLEAR_SCREEN}");
    }
    conclude(report, write_reports(report, &request.options, Screen::Output));
    _ = writeln!(io::stderr(), "watching for changes; Ctrl-C stops");
}
