//! Running the user's own `kubectl`, which knows their clusters and every way of logging in.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::process::{Command, Stdio};

use crate::wording::printable;

/// The cluster could not be asked, or its answer could not be used.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct ClusterError(pub(super) String);

impl ClusterError {
    /// kubectl's last complaint, without the log lines that come before it.
    pub(super) fn complaint(stderr: &str) -> Self {
        let is_log = |line: &str| line.starts_with(['E', 'W', 'I']) && line.get(1..5).is_some_and(is_number);
        let lines: Vec<_> = stderr.lines().filter(|line| !is_log(line) && !line.trim().is_empty()).collect();
        let cause = lines.last().map_or("it gave no reason".into(), |line| printable(line.trim()));
        Self(format!("kubectl failed: {cause}"))
    }
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// What kubectl printed.
pub(super) struct Reply {
    pub succeeded: bool,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Reply {
    pub fn success(self) -> Result<Self, ClusterError> {
        if self.succeeded { Ok(self) } else { Err(ClusterError::complaint(&self.stderr)) }
    }
}

/// The `kubectl` on the `PATH`, with its current context or a named one.
#[derive(Clone, Debug)]
pub(super) struct Kubectl {
    context: Option<String>,
}

impl Kubectl {
    pub fn new(context: Option<&str>) -> Self {
        Self { context: context.map(str::to_owned) }
    }

    /// The output of a command that must succeed.
    pub fn read(&self, arguments: &[&str]) -> Result<Vec<u8>, ClusterError> {
        Ok(self.run(arguments)?.success()?.stdout)
    }

    pub fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Reply, ClusterError> {
        let mut command = Command::new("kubectl");
        // Standard input may hold the manifests, so a login prompt must not read it.
        command.args(arguments).args(self.context.iter().map(|name| format!("--context={name}"))).stdin(Stdio::null());
        let output = command.output().map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                ClusterError("a cluster is reached through kubectl, which is not on the PATH".into())
            }
            _ => ClusterError(format!("cannot run kubectl: {error}")),
        })?;
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        Ok(Reply { succeeded: output.status.success(), stdout: output.stdout, stderr })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_is_the_last_line_that_is_no_log() {
        let stderr = "E0501 10:00:00.1 7 memcache.go:265] no list\nthe connection was refused\nI0501 done\n\n";
        assert_eq!(ClusterError::complaint(stderr).to_string(), "kubectl failed: the connection was refused");
    }
}
