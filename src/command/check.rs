//! The command's main task: check the input and report.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::arguments::Arguments;
use super::config::Config;
use super::flags::{Flags, OutputFlags};
use super::setup::Setup;
use super::{Failure, Verdict, complain, output};
use crate::engine::{Engine, Run};
use crate::load::excludes::Excludes;
use crate::load::files::{Origin, Source, normalized};
use crate::load::http;
use crate::load::inputs::Inputs;
use crate::report::{self, Detail, Format, Style};
use crate::validator::{Status, Validator};

/// Enough for the deepest document and the deepest expression together.
const STACK_BYTES: usize = 8 << 20;
/// One such file is checked before a second thread would have started.
const SMALL_FILE_BYTES: u64 = 64 << 10;
const MOST_THREADS: usize = 256;

pub(super) fn run(Arguments { flags, mut config }: Arguments) -> Result<Verdict, Failure> {
    let inputs = inputs(&flags, &config)?;
    let pool = threads(&flags)?;
    let checked = pool.install(|| {
        let (setup, (sources, failures)) = rayon::join(|| Setup::new(&flags, &mut config), || inputs.sources());
        let Setup { validator, remarks } = setup?;
        let shows_progress = io::stderr().is_terminal() && !flags.output.quiet;
        let mut run = Engine::new(&validator, &sources, flags.checks.fail_fast).run(shows_progress);
        run.failures.extend(failures);
        if !flags.input.allow_empty && run.failures.is_empty() && !flags.checks.fail_fast {
            run.failures.extend(empty_pipe(&run, &sources));
        }
        if !flags.input.allow_empty && run.failures.is_empty() && run.entries.is_empty() {
            run.failures.push(nothing_found(&inputs, &sources));
        }
        for (file, finding) in remarks {
            run.remark(&file, finding);
        }
        remark_on_unused_exemptions(&mut run, &validator, &flags, &config);
        write_reports(&mut run, &flags.output, flags.checks.deny_warnings);
        // The process is about to end, which frees all of this at once.
        std::mem::forget((validator, sources));
        Ok::<_, String>(std::mem::ManuallyDrop::new(run))
    });
    let run = checked?;
    run.failures.iter().flat_map(|failure| failure.lines()).for_each(complain);
    let summary = run.summary();
    Ok(match summary.errors + if flags.checks.deny_warnings { summary.warnings } else { 0 } {
        _ if !run.failures.is_empty() => Verdict::RunFailed,
        0 => Verdict::Passed,
        _ => Verdict::Findings,
    })
}

fn threads(flags: &Flags) -> Result<ThreadPool, ThreadPoolBuildError> {
    let is_small = |path: &PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.len() < SMALL_FILE_BYTES);
    let is_quick = matches!(&flags.input.paths[..], [only] if is_small(only)) && flags.schemas.crd.is_empty();
    let count = if is_quick { 1 } else { flags.jobs.map_or(0, |jobs| jobs.get().min(MOST_THREADS)) };
    let builder = ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES);
    // On Windows the main thread's stack is too small to do the work.
    if cfg!(windows) { builder.build() } else { builder.use_current_thread().build() }
}

fn inputs(flags: &Flags, config: &Config) -> Result<Inputs, Failure> {
    let input = &flags.input;
    let mut paths = input.paths.clone();
    if paths.iter().filter_map(|path| path.to_str()).any(http::is_url) {
        return Err("manifests are not downloaded; pipe them in, as in `curl -fsSL URL | validate`".into());
    }
    if paths.is_empty() && input.kustomize.is_empty() {
        if io::stdin().is_terminal() {
            return Err("nothing to check: name a file or a folder, or pipe manifests in; see `validate --help`".into());
        }
        paths.push("-".into());
    }
    Ok(Inputs {
        paths,
        kustomizations: input.kustomize.clone(),
        stdin_name: input.stdin_name.clone(),
        excludes: vec![
            Excludes::new(&input.exclude, normalized(Path::new(".")))?,
            Excludes::new(&config.excludes, config.folder.clone())?,
        ],
        reads_gitignore: !input.no_gitignore,
        skip_non_manifests: input.skip_non_manifests,
    })
}

fn nothing_found(inputs: &Inputs, sources: &[Source]) -> String {
    let unfiltered = Inputs { reads_gitignore: false, ..inputs.clone() };
    let has_ignored = unfiltered.sources().0.len() > sources.len();
    let remedy =
        if has_ignored { "--no-gitignore takes the files that git ignores too" } else { "--allow-empty accepts that" };
    format!("no object was found in the input; {remedy}")
}

/// A pipe with nothing in it usually means that the program before it failed.
fn empty_pipe(run: &Run, sources: &[Source]) -> Option<String> {
    let pipe = sources.iter().position(|source| matches!(source.origin, Origin::Stdin))?;
    run.entries.iter().all(|entry| entry.file as usize != pipe).then(|| {
        "no object was found on standard input; did the command before the pipe fail? --allow-empty accepts this"
            .to_owned()
    })
}

fn remark_on_unused_exemptions(run: &mut Run, validator: &Validator, flags: &Flags, config: &Config) {
    // A hook or a stopped run sees a part of the repository, and an exemption may be for the rest.
    let is_partial = flags.input.skip_non_manifests || flags.checks.fail_fast;
    let is_whole = flags.input.paths.iter().any(|path| config.folder.starts_with(normalized(path)));
    let unused = validator.unused_exemptions(|exemption| {
        !is_partial && (is_whole || run.files.iter().any(|file| exemption.covers_file(file)))
    });
    for finding in unused {
        run.remark(&config.path.to_string_lossy(), finding);
    }
}

fn write_reports(run: &mut Run, flags: &OutputFlags, denies_warnings: bool) {
    // A run must not fail without showing why.
    let is_quiet = flags.quiet && !(denies_warnings && run.summary().warnings > 0);
    let detail = match (is_quiet, flags.verbose) {
        (true, _) => Detail::Quiet,
        (_, true) => Detail::Verbose,
        _ => Detail::Normal,
    };
    let plain = Style { detail, colour: false };
    let on_screen = Style { colour: output::wants_colour(flags.color), ..plain };
    let files =
        flags.report.iter().map(|(format, path)| output::to_file(path, |out| report::write(run, *format, plain, out)));
    let mut results: Vec<_> = files.collect();
    // A summary of nothing would only distract from the cause.
    if !run.entries.is_empty() || run.failures.is_empty() || flags.output != Format::Text {
        results.push(output::to_stdout(|out| report::write(run, flags.output, on_screen, out)));
    }
    run.failures.extend(results.into_iter().filter_map(Result::err));
    // These formats would look the same as after checking everything.
    let has_only_findings = matches!(flags.output, Format::Short | Format::Sarif | Format::Gitlab);
    if has_only_findings && !run.entries.is_empty() && run.entries.iter().all(|entry| entry.status() == Status::Skipped)
    {
        _ = writeln!(io::stderr(), "{}", run.summary());
    }
}
