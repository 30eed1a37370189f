//! The `validate` command. This module serves the binary, and is no part of the library's interface.

mod arguments;
mod check;
mod config;
mod explain;
mod flags;
mod habits;
mod output;
mod setup;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use arguments::Arguments;
use clap::CommandFactory;
use flags::{Flags, Task};

use crate::load::cluster::Cluster;
use crate::wording::printable;

/// What the exit status says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verdict {
    Passed = 0,
    Findings = 1,
    RunFailed = 2,
}

/// Why the run itself failed.
type Failure = Box<dyn std::error::Error>;

/// Runs the command with the arguments of this process.
pub fn main() -> ExitCode {
    let verdict = run().unwrap_or_else(|failure| {
        failure.to_string().lines().for_each(complain);
        Verdict::RunFailed
    });
    ExitCode::from(verdict as u8)
}

fn run() -> Result<Verdict, Failure> {
    let arguments = Arguments::resolve(std::env::args_os().skip(1))?;
    let text = match &arguments.flags.task {
        None => return check::run(arguments),
        Some(Task::Explain { rule }) => explain::explain(rule.as_deref())?.into_bytes(),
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
    let cluster = Cluster::connect(context)?;
    let saved = cluster.snapshot(folder)?;
    let (schema, crds) = (saved.schema.display(), saved.crds.display());
    Ok(format!(
        "Saved. Use it with:\n  validate --kubernetes-version {} --schema {schema} --crd {crds} PATH\n",
        cluster.version()
    ))
}

fn complain(problem: &str) {
    // With standard error gone too, the exit status is all that is left to say.
    _ = writeln!(io::stderr(), "error: {}", printable(problem));
}
