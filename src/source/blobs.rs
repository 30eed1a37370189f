//! The contents of a git repository's files, by their ids.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::git;

/// So many requests fit into any pipe, so they can be written before an answer is read.
const ASKED_AT_ONCE: usize = 60;

pub(super) struct Blobs {
    read_ahead: HashMap<String, Vec<u8>>,
    batch: Mutex<Batch>,
}

/// `git cat-file --batch`, which answers one request after another.
struct Batch {
    git: Child,
    answers: BufReader<ChildStdout>,
}

impl Blobs {
    /// Reads those that are `expected` at once, which saves a round trip to git for each.
    pub fn open(top: &Path, expected: &[&str]) -> io::Result<Self> {
        let mut command = git::command(top, &["cat-file", "--batch"]);
        let mut git = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let answers = BufReader::new(git.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let (mut batch, mut read_ahead) = (Batch { git, answers }, HashMap::default());
        for ids in expected.chunks(ASKED_AT_ONCE) {
            batch.ask(ids)?;
            for &id in ids {
                read_ahead.extend(batch.answer()?.map(|bytes| (id.to_owned(), bytes)));
            }
        }
        Ok(Self { read_ahead, batch: Mutex::new(batch) })
    }

    pub fn get(&self, id: &str) -> io::Result<Vec<u8>> {
        if let Some(bytes) = self.read_ahead.get(id) {
            return Ok(bytes.clone());
        }
        let mut batch = self.batch.lock().unwrap_or_else(PoisonError::into_inner);
        batch.ask(&[id])?;
        batch.answer()?.ok_or_else(|| io::Error::other("this clone lacks its content"))
    }
}

impl Batch {
    fn ask(&mut self, ids: &[&str]) -> io::Result<()> {
        let requests = self.git.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        requests.write_all((ids.join("\n") + "\n").as_bytes())
    }

    fn answer(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let Some(size) = header.split_whitespace().nth(2).and_then(|size| size.parse::<usize>().ok()) else {
            return Ok(None);
        };
        let mut bytes = vec![0; size + 1];
        self.answers.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(Some(bytes))
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        // Waiting closes its input, at which git ends.
        _ = self.git.wait();
    }
}
