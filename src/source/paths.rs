//! Paths, by their text alone.

use std::path::{Component, Path, PathBuf};

/// `path` made absolute, with `.` and `..` resolved.
pub(crate) fn normalized(path: &Path) -> PathBuf {
    // Most are so already, and an editor's every keystroke asks for thousands.
    let is_name = |name: &[u8]| !matches!(name, b"" | b"." | b"..");
    if cfg!(unix)
        && path
            .as_os_str()
            .as_encoded_bytes()
            .strip_prefix(b"/")
            .is_some_and(|it| it.split(|&byte| byte == b'/').all(is_name))
    {
        return path.to_owned();
    }
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut result = PathBuf::with_capacity(absolute.as_os_str().len());
    for component in absolute.components() {
        match component {
            Component::ParentDir => _ = result.pop(),
            other => result.push(other),
        }
    }
    result
}

/// `path` from the absolute folder `base`, if it lies within.
pub(crate) fn relative_to(path: &Path, base: &Path) -> PathBuf {
    let path = normalized(path);
    path.strip_prefix(base).map(Path::to_owned).unwrap_or(path)
}

/// The way from `folder` to `path`, both normalized, through `..` if need be.
pub(crate) fn way_to(path: &Path, folder: &Path) -> PathBuf {
    let shared = folder.ancestors().enumerate().find_map(|(up, above)| Some((up, path.strip_prefix(above).ok()?)));
    shared.map_or(path.to_owned(), |(up, down)| std::iter::repeat_n("..".as_ref(), up).chain(down).collect())
}
