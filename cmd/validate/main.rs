//! The `validate` command, a client of the library's `Workspace`.

mod arguments;
mod check;
mod debug;
mod explain;
mod fix;
mod flags;
mod foreign_flags;
mod lsp;
mod output;
mod paths;
mod progress_bar;
mod pull;
mod render;
mod watch;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use arguments::Arguments;
use clap::CommandFactory;
use flags::{Flags, Task};

/// A run makes many small, short-lived allocations on several threads, which this serves faster than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// What the exit status says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Passed = 0,
    Findings = 1,
    RunFailed = 2,
}

/// Why the run itself failed.
type Failure = Box<dyn std::error::Error + Send + Sync>;

fn main() -> ExitCode {
    let verdict = run().unwrap_or_else(|failure| {
        complain(&failure.to_string());
        Verdict::RunFailed
    });
    ExitCode::from(verdict as u8)
}

fn run() -> Result<Verdict, Failure> {
    let arguments = Arguments::parse(std::env::args_os().skip(1))?;
    let fixes = arguments.flags.fixes;
    let text = match &arguments.flags.task {
        None if fixes.fix || fixes.diff => return fix::run(fixes, arguments.request()?),
        None if arguments.flags.watch => return watch::run(arguments.request()?),
        None => return check::run(arguments.request()?),
        Some(Task::Init { pull, .. }) => return pull::init(pull.clone(), arguments),
        Some(Task::Pull { pull, .. }) => return pull::pull(pull.clone(), arguments),
        Some(Task::Lsp { .. }) => return lsp::serve(),
        Some(Task::Render { show_secrets, .. }) => return render::objects(*show_secrets, arguments.request()?),
        Some(Task::Targets { .. }) => return render::targets(arguments.request()?),
        Some(Task::Explain { rule, .. }) => explain::explain(rule.clone(), arguments)?.into_bytes(),
        Some(Task::Snapshot { out, context }) => snapshot(out, context.as_deref())?.into_bytes(),
        Some(Task::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Flags::command(), "validate", &mut script);
            script
        }
        Some(Task::Man) => {
            let mut page = Vec::new();
            clap_mangen::Man::new(Flags::command()).render(&mut page)?;
            page
        }
    };
    output::to_stdout(|out| out.write_all(&text))?;
    Ok(Verdict::Passed)
}

fn snapshot(folder: &Path, context: Option<&str>) -> Result<String, Failure> {
    let saved = kube_validate::snapshot(context, folder)?;
    let (version, schema, crds) = (saved.version, saved.schema.display(), saved.crds.display());
    Ok(format!("Saved. Use it with:\n  validate --kubernetes-version {version} --schema {schema} --crd {crds} PATH\n"))
}

fn complain(problem: &str) {
    // With standard error gone too, the exit status is all that is left to say.
    problem.lines().for_each(|line| _ = writeln!(io::stderr(), "error: {}", kube_validate::for_log(line)));
}
