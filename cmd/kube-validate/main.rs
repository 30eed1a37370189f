//! The second name of `validate`. `uvx` and `npx` run the command that is named like the package.

use std::env;
use std::io::{self, Write};
use std::process::{Command, ExitCode};

/// The exit status of `validate` for a run that fails.
const RUN_FAILED: u8 = 2;

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        _ = writeln!(io::stderr(), "error: cannot run `validate`, which should lie beside this program: {error}");
        RUN_FAILED.into()
    })
}

fn run() -> io::Result<ExitCode> {
    let program = env::current_exe()?.canonicalize()?.with_file_name(format!("validate{}", env::consts::EXE_SUFFIX));
    let mut command = Command::new(program);
    command.args(env::args_os().skip(1));
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(unix))]
    Ok(command.status()?.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(RUN_FAILED).into())
}
