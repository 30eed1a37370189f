//! Kubernetes releases.

use std::fmt;
use std::str::FromStr;

/// A minor release of Kubernetes whose models are bundled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KubernetesVersion(u8);

impl KubernetesVersion {
    pub(crate) const OLDEST: Self = Self(29);
    pub(crate) const NEWEST: Self = Self(37);

    /// Every bundled release, oldest first.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        (Self::OLDEST.0..=Self::NEWEST.0).map(Self)
    }

    /// The 34 of 1.34.
    pub fn minor(self) -> u32 {
        self.0.into()
    }
}

impl Default for KubernetesVersion {
    /// The newest bundled release, which later versions of this crate move on.
    fn default() -> Self {
        Self::NEWEST
    }
}

impl fmt::Display for KubernetesVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.0)
    }
}

/// A version that cannot be read, or that is not bundled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("Kubernetes version `{0}` is not bundled; choose one of {list}", list = bundled_list())]
pub struct VersionError(String);

fn bundled_list() -> String {
    KubernetesVersion::all().map(|version| version.to_string()).collect::<Vec<_>>().join(", ")
}

impl FromStr for KubernetesVersion {
    type Err = VersionError;

    /// Reads `1.34`, `v1.34.2`, `1.34.2-eks-1` and `1.34+`.
    fn from_str(text: &str) -> Result<Self, VersionError> {
        if range_ends(text).is_some() {
            return Err(VersionError(text.to_owned()));
        }
        let minor = text.strip_prefix('v').unwrap_or(text).strip_prefix("1.");
        let minor = minor.and_then(|rest| rest.split(['.', '-', '+']).next()?.parse().ok());
        Self::all().find(|version| Some(version.0) == minor).ok_or_else(|| VersionError(text.to_owned()))
    }
}

/// The ends of `1.31-1.34`, `1.31..1.34` or `1.31-34`. What follows the dash in `1.31.2-eks-1` is no release.
pub(crate) fn range_ends(text: &str) -> Option<(&str, String)> {
    let (first, last) = ["..", "-", "–"].iter().find_map(|sign| text.split_once(sign))?;
    let (first, last) = (first.trim(), last.trim_start_matches('=').trim());
    let is_minor = first.matches('.').count() == 1 && last.bytes().all(|byte| byte.is_ascii_digit());
    match last.trim_start_matches('v').starts_with("1.") {
        true => Some((first, last.to_owned())),
        false => is_minor.then(|| (first, format!("1.{last}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_spellings_that_clusters_report() {
        for text in ["1.34", "v1.34.2", "1.34.2-eks-1", "1.34+"] {
            assert_eq!(text.parse::<KubernetesVersion>().unwrap().minor(), 34, "{text}");
        }
    }

    #[test]
    fn lists_the_bundled_versions_when_refusing_one() {
        for text in ["1.12", "2.34", "latest", "1.340", ""] {
            assert!(text.parse::<KubernetesVersion>().unwrap_err().to_string().contains("1.29, 1.30"), "{text}");
        }
    }
}
