//! Running the user's `helm template`, within limits and away from every cluster.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use serde::{Deserialize, Serialize};

use crate::source::{Finished, Patience, ProcessError};

const PROCESSOR_SECONDS: u64 = 10;
/// Where processor time is limited, the clock only has to catch a helm that waits. A busy machine must not trip it.
const PATIENCE: Patience = Patience { seconds: if cfg!(target_os = "linux") { 120 } else { 30 }, output_mib: 64 };
const MEMORY_GIB: u64 = 2;

/// What helm printed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Reply {
    pub manifests: String,
    /// Its error, if it failed.
    pub complaint: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum RunError {
    #[error(
        "the chart does not finish within the limits of {PROCESSOR_SECONDS} s of work and {MEMORY_GIB} GiB of memory"
    )]
    Endless,
    #[error("helm was stopped: {0}")]
    Stopped(ProcessError),
    /// No fault of the chart.
    #[error("cannot run helm: {0}")]
    Broken(#[from] io::Error),
}

#[derive(Debug)]
pub(crate) struct Program {
    pub path: PathBuf,
    /// Changes when the program is replaced. Asking for its version would take as long as a rendering.
    pub identity: String,
}

impl Program {
    /// A relative folder on the `PATH` is passed over, since it would be one of the repository's.
    pub fn on_path() -> Option<Self> {
        let folders = std::env::var_os("PATH")?;
        let name = format!("helm{}", std::env::consts::EXE_SUFFIX);
        std::env::split_paths(&folders).filter(|folder| folder.is_absolute()).find_map(|it| Self::at(it.join(&name)))
    }

    pub fn at(path: PathBuf) -> Option<Self> {
        let file = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
        let identity = format!("{:?} {} {:?}", fs::canonicalize(&path).ok(), file.len(), file.modified().ok());
        Some(Self { path, identity })
    }

    /// Renders `chart/` in `scratch` with the `values.json` beside it. Each of `flags` is one `--name=value`.
    pub(super) fn template(&self, scratch: &Path, name: &str, flags: &[String]) -> Result<Reply, RunError> {
        let (mut command, nothing) = (Command::new(&self.path), scratch.join("nothing"));
        command.arg("template").args(flags).args(["--values=-", "--", name]).arg(scratch.join("chart"));
        command.stdin(File::open(scratch.join("values.json"))?);
        command.env("KUBECONFIG", &nothing).env("HELM_PLUGINS", &nothing).env_remove("HELM_DEBUG");
        let Finished { status, output, errors } =
            PATIENCE.run(&mut command, limit_resources).map_err(|error| match error {
                ProcessError::Io(error) => RunError::Broken(error),
                limit => RunError::Stopped(limit),
            })?;
        let manifests = String::from_utf8_lossy(&output).into_owned();
        let complaint = errors.strip_prefix("Error: ").or_else(|| Some(errors.split_once("\nError: ")?.1));
        match (status.code(), complaint) {
            (Some(0), _) => Ok(Reply { manifests, complaint: None }),
            (Some(1), Some(complaint)) => Ok(Reply { manifests, complaint: Some(complaint.to_owned()) }),
            // Stopped by the system, or by Go for want of memory or stack.
            (None, _) => Err(RunError::Endless),
            (Some(2), _) if errors.contains("fatal error: ") || errors.contains("runtime") => Err(RunError::Endless),
            _ => Err(io::Error::other(errors.lines().next().map_or(status.to_string(), str::to_owned)).into()),
        }
    }
}

#[cfg(target_os = "linux")]
fn limit_resources(child: &Child) {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    for (resource, most) in [(Resource::Cpu, PROCESSOR_SECONDS), (Resource::Data, MEMORY_GIB << 30)] {
        // It fails if the limit is lower already, or helm has ended.
        _ = prlimit(Some(Pid::from_child(child)), resource, Rlimit { current: Some(most), maximum: Some(most) });
    }
}

#[cfg(not(target_os = "linux"))]
fn limit_resources(_: &Child) {}
