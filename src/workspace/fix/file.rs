//! A file with its fixes: writing it, and showing the difference.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// A file or a stream, with its fixes applied in memory.
#[derive(Clone)]
pub struct FixedFile {
    path: PathBuf,
    before: Vec<u8>,
    pub(super) after: Vec<u8>,
    is_stream: bool,
}

impl FixedFile {
    pub(super) fn new(path: &Path, bytes: Vec<u8>, is_stream: bool) -> Self {
        Self { path: path.to_owned(), before: bytes.clone(), after: bytes, is_stream }
    }

    /// The way to it from the working directory, or a stream's name.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The new content, in the encoding of the old.
    pub fn bytes(&self) -> &[u8] {
        &self.after
    }

    /// Whether it came as a stream, and so has no file to be written to.
    pub fn is_stream(&self) -> bool {
        self.is_stream
    }

    /// Whether any fix was applied to it.
    pub fn is_changed(&self) -> bool {
        self.before != self.after
    }

    /// Replaces the file on the disk, whole or not at all. Its mode stays, and so does a link to it.
    ///
    /// # Errors
    ///
    /// If it has changed since it was read, is read-only or a stream, or cannot be written.
    pub fn write(&self) -> io::Result<()> {
        if self.is_stream {
            return Err(io::Error::other("it is a stream"));
        }
        let real = self.path.canonicalize()?;
        let old = real.metadata()?;
        if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let mut draft = tempfile::NamedTempFile::new_in(real.parent().unwrap_or(&real))?;
        draft.write_all(&self.after)?;
        keep_owner(draft.as_file(), &old);
        draft.as_file().set_permissions(old.permissions())?;
        draft.as_file().sync_all()?;
        match fs::read(&real)? {
            now if now == self.before => draft.persist(&real).map(drop).map_err(|failure| failure.error),
            // It was reached by two names.
            now if now == self.after => Ok(()),
            _ => Err(io::Error::other("it has changed since it was read")),
        }
    }

    /// The change as `git diff` would show it. Secrets are masked as in reports, so a diff near one does not apply.
    #[cfg(feature = "diff")]
    pub fn unified_diff(&self) -> String {
        const CONTEXT_LINES: usize = 3;
        let texts = [&self.before, &self.after].map(|bytes| match std::str::from_utf8(bytes) {
            Ok(with_any_mark) => with_any_mark.to_owned(),
            Err(_) => crate::document::decoded(bytes),
        });
        let masked = texts.each_ref().map(|text| crate::document::without_secrets(text));
        let [old, new, old_shown, new_shown] =
            [&texts[0], &texts[1], &masked[0], &masked[1]].map(|text| Vec::from_iter(text.split_inclusive('\n')));
        let name = crate::for_log(&self.path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
        let mut diff = format!("--- a/{name}\n+++ b/{name}\n");
        let changes = similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new);
        for hunk in similar::group_diff_ops(changes, CONTEXT_LINES) {
            diff += &format!("{}\n", similar::udiff::UnifiedHunkHeader::new(&hunk));
            for change in hunk.iter().flat_map(|changes| changes.iter_changes(&old_shown, &new_shown)) {
                diff += &crate::report::line_for_log(&format!("{}{}", change.tag(), change.value()));
                if !diff.ends_with('\n') {
                    diff += "\n\\ No newline at end of file\n";
                }
            }
        }
        if self.is_changed() { diff } else { String::new() }
    }
}

/// Only root may give a file away, and only root needs to.
#[cfg(unix)]
fn keep_owner(file: &File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    _ = fchown(file, Some(old.uid()), Some(old.gid()));
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &fs::Metadata) {}

impl std::fmt::Debug for FixedFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FixedFile").field("path", &self.path).finish_non_exhaustive()
    }
}
