//! Files that the user leaves out, and the globs that name them.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobBuilder, GlobSet};

use super::files::relative_to;
use crate::wording::quote;

/// Globs that start at one folder.
#[derive(Clone, Debug, Default)]
pub(crate) struct Excludes {
    globs: GlobSet,
    base: PathBuf,
}

impl Excludes {
    /// As in `.gitignore`, a pattern with no `/` before its end matches at any depth. `base` is absolute.
    pub fn new(patterns: &[String], base: PathBuf) -> Result<Self, String> {
        let mut globs = Vec::new();
        for pattern in patterns {
            let within_base = Path::new(pattern).strip_prefix(&base).ok().and_then(Path::to_str);
            globs.push(glob(within_base.unwrap_or(pattern))?);
            if !pattern.trim_end_matches('/').contains('/') {
                globs.push(glob(&format!("**/{pattern}"))?);
            }
        }
        Ok(Self { globs: GlobSet::new(globs).map_err(|error| error.to_string())?, base })
    }

    /// Whether a glob matches the file or a folder above it.
    pub fn cover(&self, path: &Path) -> bool {
        !self.globs.is_empty() && is_at_or_below(path, &self.base, |path| self.globs.is_match(path))
    }
}

/// Whether `path` or a folder above it `matches`, as seen from `base`, or from the root if it lies elsewhere.
pub(crate) fn is_at_or_below(path: &Path, base: &Path, matches: impl Fn(&Path) -> bool) -> bool {
    let relative = relative_to(path, base);
    let relative = relative.strip_prefix("/").unwrap_or(&relative);
    relative.ancestors().filter(|path| !path.as_os_str().is_empty()).any(matches)
}

/// One glob, as a set: a lone matcher panics on a pattern that is too large.
pub(crate) fn matcher(pattern: &str) -> Result<GlobSet, String> {
    GlobSet::new([glob(pattern)?]).map_err(|error| no_glob(pattern, &error))
}

/// `*` stays within one folder, and `**` crosses folders. A leading `/` or `./` is the folder that it starts at.
fn glob(pattern: &str) -> Result<Glob, String> {
    let trimmed = pattern.trim_start_matches("./").trim_matches('/');
    GlobBuilder::new(trimmed).literal_separator(true).build().map_err(|error| no_glob(pattern, &error))
}

fn no_glob(pattern: &str, error: &globset::Error) -> String {
    format!("{} is no glob: {}", quote(pattern), error.kind())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_glob_that_cannot_be_compiled_is_refused() {
        for pattern in ["?".repeat(200_000), format!("{}a{}", "{a,".repeat(900), "}".repeat(900))] {
            assert!(matcher(&pattern).unwrap_err().contains("no glob"));
        }
    }

    #[test]
    fn a_slash_ties_a_pattern_to_its_folder() {
        let covered = |pattern: &str| {
            let excludes = Excludes::new(&[pattern.to_owned()], "/repo".into()).unwrap();
            ["/repo/vendor/a.yaml", "/repo/sub/vendor/a.yaml", "/other/vendor/a.yaml"]
                .map(|path| excludes.cover(path.as_ref()))
        };
        for pattern in ["vendor", "vendor/", "*.yaml"] {
            assert_eq!(covered(pattern), [true; 3], "{pattern}");
        }
        for pattern in ["/vendor", "./vendor", "/repo/vendor", "vendor/*"] {
            assert_eq!(covered(pattern), [true, false, false], "{pattern}");
        }
        assert_eq!(covered("/other/vendor"), [false, false, true]);
    }
}
