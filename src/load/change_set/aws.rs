//! Running the user's own `aws`, which knows their accounts and every way of logging in.

use std::io::ErrorKind;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::source::{Patience, ProcessError};
use crate::wording::{printable, shortened};

const PATIENCE: Patience = Patience { seconds: 120, output_mib: 64 };
const LONGEST_REASON: usize = 2000;

#[derive(Debug, thiserror::Error)]
pub(super) enum AwsError {
    /// The service finds fault with the request, in these words.
    #[error("aws failed: {0}")]
    Invalid(String),
    /// The service has not been reached, or has turned the caller away.
    #[error("{0}")]
    NotDone(String),
    /// The service may have done what it was asked.
    #[error("{0}")]
    Unclear(String),
}

impl AwsError {
    /// From "An error occurred (CODE) when calling the NAME operation: REASON", or from any other complaint.
    fn read(stderr: &str) -> Self {
        let complaint = stderr.find("An error occurred (").and_then(|start| stderr.get(start..));
        let text = complaint.or(stderr.lines().rfind(|line| !line.trim().is_empty())).unwrap_or("it gave no reason");
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let text = printable(&shortened(&text, LONGEST_REASON)).into_owned();
        let is_any = |words: &[&str]| words.iter().any(|word| text.contains(word));
        match text.split_once(": ") {
            Some((_, reason)) if text.starts_with("An error occurred (ValidationError)") => {
                Self::Invalid(reason.to_owned())
            }
            _ if is_any(&["AccessDenied", "Token", "credentials", "region", "Could not connect", "Throttling"]) => {
                Self::NotDone(format!("aws failed: {text}"))
            }
            _ => Self::Unclear(format!("aws failed: {text}")),
        }
    }

    pub fn is_absence(&self) -> bool {
        self.to_string().contains("does not exist")
    }

    pub fn is_too_early(&self) -> bool {
        self.to_string().contains("InvalidChangeSetStatus")
    }
}

/// The `aws` on the `PATH`, with the profile of its environment.
#[derive(Clone, Copy)]
pub(super) struct Aws<'a> {
    region: Option<&'a str>,
    ignores_interrupts: bool,
}

impl<'a> Aws<'a> {
    pub fn new(region: Option<&'a str>) -> Self {
        Self { region, ignores_interrupts: false }
    }

    /// For cleaning up, which a second Ctrl-C must not stop. It cannot ask for a login on the terminal.
    pub fn beyond_interrupts(self) -> Self {
        Self { ignores_interrupts: true, ..self }
    }

    /// The answer to an operation of CloudFormation's, which is null if it prints none.
    pub fn call(self, arguments: &[&str]) -> Result<Value, AwsError> {
        let mut command = Command::new("aws");
        command.arg("cloudformation").args(arguments).args(["--output", "json"]);
        // Standard input may hold the template, so a login prompt must not read it.
        command.args(self.region.map(|region| format!("--region={region}"))).env("AWS_PAGER", "").stdin(Stdio::null());
        if self.ignores_interrupts {
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        let finished = PATIENCE.run(&mut command, |_| {}).map_err(|error| match error {
            ProcessError::Io(error) if error.kind() == ErrorKind::NotFound => {
                AwsError::NotDone("CloudFormation is reached through aws, which is not on the PATH".into())
            }
            _ => AwsError::Unclear(format!("aws failed: {error}")),
        })?;
        match finished.output.trim_ascii() {
            _ if !finished.status.success() => Err(AwsError::read(&finished.errors)),
            [] => Ok(Value::Null),
            json => {
                serde_json::from_slice(json).map_err(|error| AwsError::Unclear(format!("aws printed no JSON: {error}")))
            }
        }
    }
}
