//! The command's main task: check the input and report.

use std::io::{self, IsTerminal, Write};
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use kube_validate::{Detail, Format, Options, Report, Status, Style, Workspace, absolute_path};
use rayon::ThreadPoolBuilder;

use crate::arguments::Request;
use crate::output::{self, Screen};
use crate::paths::repository_top;
use crate::{Failure, Verdict, complain, progress_bar};

/// One such file is checked before a second thread would have started, unless it is part of a repository.
const SMALL_FILE_BYTES: u64 = 64 << 10;
const MOST_THREADS: usize = 256;

pub(crate) fn run(request: Request) -> Result<Verdict, Failure> {
    let options = &request.options;
    output::protect_inputs(&request)?;
    with_workspace(&request, |workspace| {
        let progress = workspace.progress();
        let check = || workspace.check_once(request.inputs());
        let shows_progress = io::stderr().is_terminal() && !options.quiet;
        // The process is about to end, which frees all of it at once.
        let report =
            ManuallyDrop::new(if shows_progress { progress_bar::shown_during(&progress, check) } else { check() });
        Ok(conclude(&report, write_reports(&report, options, Screen::Output)))
    })
}

/// Does `work` in a pool that this thread is part of, which saves starting one for a short run.
pub(crate) fn with_workspace<T: Send>(
    request: &Request,
    work: impl FnOnce(Workspace) -> Result<T, Failure> + Send,
) -> Result<T, Failure> {
    let is_small = |path: &PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.len() < SMALL_FILE_BYTES);
    let is_in_git = |path: &PathBuf| repository_top(&absolute_path(path)).is_some();
    let is_quick =
        matches!(&request.paths[..], [only] if is_small(only) && !is_in_git(only)) && request.options.crd.is_empty();
    let count = if is_quick { 1 } else { request.options.jobs.map_or(0, |jobs| jobs.get().min(MOST_THREADS)) };
    let builder = ThreadPoolBuilder::new().num_threads(count).stack_size(Workspace::STACK_BYTES);
    // On Windows the main thread's stack is too small to do the work.
    let pool = if cfg!(windows) { builder.build() } else { builder.use_current_thread().build() }?;
    pool.install(|| work(Workspace::builder().options(request.options.clone()).build()?))
}

/// Says why the run failed, if it did. `unwritten` are the causes of the reports that could not be written.
pub(crate) fn conclude(report: &Report, unwritten: Vec<String>) -> Verdict {
    report.failures().iter().chain(&unwritten).for_each(|failure| complain(failure));
    match report.has_passed() {
        _ if !report.failures().is_empty() || !unwritten.is_empty() => Verdict::RunFailed,
        true => Verdict::Passed,
        false => Verdict::Findings,
    }
}

/// Returns why some could not be written.
pub(crate) fn write_reports(report: &Report, options: &Options, screen: Screen) -> Vec<String> {
    // A run must not fail without showing why.
    let is_quiet = options.quiet && !(options.deny_warnings && report.summary().warnings > 0);
    let plain = Style::default().with_detail(match (is_quiet, options.verbose) {
        (true, _) => Detail::Quiet,
        (_, true) => Detail::Verbose,
        _ => Detail::Normal,
    });
    let files =
        options.report.iter().map(|file| output::to_file(&file.path, |out| report.write(file.format, plain, out)));
    let mut results: Vec<_> = files.collect();
    let entries = report.entries();
    // A summary of nothing would only distract from the cause.
    if !entries.is_empty() || report.failures().is_empty() || options.output != Format::Text {
        let on_screen = plain.with_color(screen == Screen::Output && output::wants_color(options.color));
        results.push(screen.show(|out| report.write(options.output, on_screen, out)));
    }
    // These formats would look the same as after checking everything.
    let has_only_findings = matches!(options.output, Format::Short | Format::Sarif | Format::Gitlab);
    if has_only_findings && !entries.is_empty() && entries.iter().all(|entry| entry.status() == Status::Skipped) {
        _ = writeln!(io::stderr(), "{}", report.summary());
    }
    results.into_iter().filter_map(Result::err).collect()
}
