//! Answers of servers, kept on disk: one file for each URL.
//!
//! A file has a first line `found DIGEST` or `missing DIGEST`, and then the content. It is replaced whole, so
//! concurrent runs need no lock, and one that does not match its digest counts as absent.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use ring::digest::{SHA256, digest};

use crate::deploy::pulled::hex;
use crate::load::regular;

/// Changes with the format of the files, so that releases can share a machine.
const FORMAT: &str = "downloads-1";
const FOUND_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
/// Shorter, so that a schema that has just been published is soon seen.
const MISSING_LIFETIME: Duration = Duration::from_secs(60 * 60);

#[derive(Clone, Debug)]
pub(super) struct Cache {
    folder: PathBuf,
}

pub(super) struct Entry {
    pub content: Option<Vec<u8>>,
    pub is_fresh: bool,
}

impl Cache {
    pub fn at(root: PathBuf) -> Self {
        Self { folder: root.join(FORMAT) }
    }

    pub fn of_user() -> Option<Self> {
        crate::load::cache_folder().map(Self::at)
    }

    pub fn read(&self, url: &str) -> Option<Entry> {
        let path = self.path(url);
        let age = fs::metadata(&path).and_then(|metadata| metadata.modified()).ok()?.elapsed().unwrap_or_default();
        let mut bytes = regular::read(&path).ok()?;
        let rest = bytes.split_off(memchr::memchr(b'\n', &bytes)? + 1);
        let (content, lifetime) =
            if bytes.starts_with(b"found") { (Some(rest), FOUND_LIFETIME) } else { (None, MISSING_LIFETIME) };
        (bytes == first_line(content.as_deref()).as_bytes()).then_some(Entry { content, is_fresh: age < lifetime })
    }

    pub fn write(&self, url: &str, content: Option<&[u8]>) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(first_line(content).as_bytes())?;
        file.write_all(content.unwrap_or_default())?;
        file.persist(self.path(url))?;
        Ok(())
    }

    pub fn path(&self, url: &str) -> PathBuf {
        self.folder.join(sha256(url.as_bytes()))
    }
}

fn first_line(content: Option<&[u8]>) -> String {
    format!("{} {}\n", if content.is_some() { "found" } else { "missing" }, sha256(content.unwrap_or_default()))
}

fn sha256(bytes: &[u8]) -> String {
    hex(digest(&SHA256, bytes).as_ref())
}
