//! Helm's replies, kept on disk by the digest of all that it was given. They hold Secrets, so only the user may read them.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::Duration;

use super::program::Reply;

/// Changes with the format of the files, so that releases can share a machine.
const FORMAT: &str = "charts-1";
const LIFETIME: Duration = Duration::from_secs(14 * 24 * 60 * 60);
/// An editor renders at every pause in typing.
const MOST_BYTES: u64 = 512 << 20;

#[derive(Debug)]
pub(super) struct Cache {
    folder: PathBuf,
    swept: Once,
}

impl Cache {
    pub fn at(root: &Path) -> Self {
        Self { folder: root.join(FORMAT), swept: Once::new() }
    }

    /// A damaged entry counts as absent.
    pub fn read(&self, key: &str) -> Option<Reply> {
        let path = Some(self.folder.join(key)).filter(|path| path.is_file())?;
        serde_json::from_slice(&fs::read(path).ok()?).ok()
    }

    pub fn write(&self, key: &str, reply: &Reply) -> io::Result<()> {
        private_folder(&self.folder)?;
        self.swept.call_once(|| self.sweep());
        // A temporary file is the user's alone, and replaces the entry whole.
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&serde_json::to_vec(reply)?)?;
        file.persist(self.folder.join(key))?;
        Ok(())
    }

    /// Drops the oldest entries.
    fn sweep(&self) {
        let described = |entry: fs::DirEntry| {
            let file = entry.metadata().ok()?;
            Some((file.modified().ok()?.elapsed().unwrap_or_default(), file.len(), entry.path()))
        };
        let mut entries: Vec<_> =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(described).collect();
        entries.sort_unstable();
        let mut bytes = 0;
        for (age, size, path) in entries {
            bytes += size;
            if age > LIFETIME || bytes > MOST_BYTES {
                _ = fs::remove_file(path);
            }
        }
    }
}

pub(super) fn private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
