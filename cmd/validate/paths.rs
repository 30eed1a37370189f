//! Where a path really leads, and which repository it lies in.

use std::path::{Path, PathBuf};

/// With links followed as far as the path exists.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = absolute
        .ancestors()
        .find_map(|above| Some(above.canonicalize().ok()?.join(absolute.strip_prefix(above).ok()?)));
    real.unwrap_or(absolute)
}

/// The top of the work tree that holds the absolute `path`.
pub(crate) fn repository_top(path: &Path) -> Option<&Path> {
    path.ancestors().find(|above| above.join(".git").exists())
}
