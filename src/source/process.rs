//! Waiting for another program, but not for ever.

use std::io::{self, Read, Seek};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::Duration;

/// The most of a program's errors that is kept.
const ERROR_BYTES: u64 = 1 << 20;

pub(crate) struct Finished {
    pub status: ExitStatus,
    pub output: Vec<u8>,
    pub errors: String,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ProcessError {
    #[error("it did not finish within the limit of {0} s")]
    TimedOut(u64),
    #[error("it gave more than the limit of {0} MiB")]
    TooMuchOutput(u64),
    #[error("{0}")]
    Io(#[from] io::Error),
}

#[derive(Clone, Copy)]
pub(crate) struct Patience {
    pub seconds: u64,
    pub output_mib: u64,
}

impl Patience {
    /// Runs `command`, and ends it if it passes a limit. `started` may restrict it further.
    pub fn run(self, command: &mut Command, started: impl FnOnce(&Child)) -> Result<Finished, ProcessError> {
        let mut error_file = tempfile::tempfile()?;
        let mut child = command.stdout(Stdio::piped()).stderr(error_file.try_clone()?).spawn()?;
        started(&child);
        let output = self.read_output(&mut child);
        if output.is_err() {
            _ = child.kill();
        }
        let (status, mut errors) = (child.wait()?, Vec::new());
        error_file.rewind()?;
        error_file.take(ERROR_BYTES).read_to_end(&mut errors)?;
        Ok(Finished { status, output: output?, errors: String::from_utf8_lossy(&errors).into_owned() })
    }

    fn read_output(self, child: &mut Child) -> Result<Vec<u8>, ProcessError> {
        let (pipe, most_bytes, (sender, receiver)) = (child.stdout.take(), self.output_mib << 20, mpsc::channel());
        std::thread::Builder::new().spawn(move || {
            let mut bytes = Vec::new();
            let read = pipe.map_or(Ok(0), |pipe| pipe.take(most_bytes + 1).read_to_end(&mut bytes));
            _ = sender.send(read.map(|_| bytes));
        })?;
        let read = receiver.recv_timeout(Duration::from_secs(self.seconds));
        let bytes = read.map_err(|_| ProcessError::TimedOut(self.seconds))??;
        if bytes.len() as u64 > most_bytes { Err(ProcessError::TooMuchOutput(self.output_mib)) } else { Ok(bytes) }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_ended_at_either_limit() {
        let run = |seconds, line: &str| {
            let ran = Patience { seconds, output_mib: 1 }.run(Command::new("sh").args(["-c", line]), |_| {});
            ran.map(|it| (it.status.code(), it.output, it.errors)).map_err(|error| error.to_string())
        };
        assert_eq!(run(600, "printf a; printf b >&2; exit 3"), Ok((Some(3), b"a".to_vec(), "b".to_owned())));
        assert_eq!(run(0, "exec sleep 600"), Err("it did not finish within the limit of 0 s".to_owned()));
        assert_eq!(run(600, "exec yes"), Err("it gave more than the limit of 1 MiB".to_owned()));
    }
}
