//! Asking the user's own git.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Files;

/// The top of the work tree that holds the absolute `folder`.
pub(crate) fn top_of<'a>(folder: &'a Path, files: &dyn Files) -> Option<&'a Path> {
    folder.ancestors().find(|above| files.metadata(&above.join(".git")).is_ok())
}

/// The URLs of its remotes.
pub(crate) fn remotes(top: &Path) -> Vec<String> {
    let listing = output(top, &["remote", "--verbose"]).unwrap_or_default();
    let listing = String::from_utf8_lossy(&listing);
    listing.lines().filter_map(|line| line.split_whitespace().nth(1)).map(str::to_owned).collect()
}

/// The files below `folder` that git tracks although it would ignore them, from that folder. Without git, none.
pub(super) fn tracked_but_ignored(folder: &Path) -> Vec<PathBuf> {
    let listing =
        output(folder, &["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]).unwrap_or_default();
    String::from_utf8_lossy(&listing).split_terminator('\0').map(PathBuf::from).collect()
}

pub(super) fn command(folder: &Path, arguments: &[impl AsRef<OsStr>]) -> Command {
    let mut git = Command::new("git");
    // Checking runs nothing that a repository names, and opens no socket.
    git.args(["-c", "core.fsmonitor=false", "-c", "protocol.allow=never"]).args(arguments).current_dir(folder);
    git.env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null());
    // In a hook these name the hook's repository, relative to its top.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    git
}

/// What git prints, or else its complaint.
pub(super) fn output(folder: &Path, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<u8>, String> {
    match command(folder, arguments).output() {
        Ok(output) if output.status.success() => Ok(output.stdout),
        Ok(output) => Err(String::from_utf8_lossy(&output.stderr).trim().to_owned()),
        Err(error) if error.kind() == ErrorKind::NotFound => Err("git is not on the PATH".to_owned()),
        Err(error) => Err(format!("cannot run git: {error}")),
    }
}
