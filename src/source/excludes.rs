//! Files that the user leaves out.

use std::path::{Path, PathBuf};

use globset::GlobSet;

use super::glob::{Glob, itself_and_above};
use super::relative_to;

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
            globs.push(within_base.unwrap_or(pattern).parse::<Glob>()?.parsed);
            if !pattern.trim_end_matches('/').contains('/') {
                globs.push(format!("**/{pattern}").parse::<Glob>()?.parsed);
            }
        }
        Ok(Self { globs: GlobSet::new(globs).map_err(|error| error.to_string())?, base })
    }

    /// Whether a glob matches the file or a folder above it.
    pub fn cover(&self, path: &Path) -> bool {
        !self.globs.is_empty() && itself_and_above(&relative_to(path, &self.base)).any(|path| self.globs.is_match(path))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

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
