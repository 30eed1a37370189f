//! The values of options that are written as one string.

use std::path::PathBuf;
use std::str::FromStr;

use serde::de::{Deserialize, Deserializer, Error};

use super::{Color, DryRun};
use crate::model::bundled;
use crate::report::Format;
use crate::source::Glob;
use crate::version::{KubernetesVersion, VersionError, range_ends};
use crate::wording::{did_you_mean, list, quote};

/// One release, such as `1.34` or `v1.34.2`, or a range such as `1.31-1.34`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Releases {
    pub(crate) versions: Vec<KubernetesVersion>,
    /// A schema catalogue has a folder for each patch release.
    pub(crate) written: Option<String>,
}

impl From<KubernetesVersion> for Releases {
    fn from(version: KubernetesVersion) -> Self {
        Self { versions: vec![version], written: None }
    }
}

impl FromStr for Releases {
    type Err = VersionError;

    fn from_str(text: &str) -> Result<Self, VersionError> {
        let Some((one, other)) = range_ends(text) else {
            return Ok(Self { versions: vec![text.parse()?], written: Some(text.to_owned()) });
        };
        let (one, other): (KubernetesVersion, _) = (one.parse()?, other.parse()?);
        let range = one.min(other)..=one.max(other);
        Ok(Self {
            versions: KubernetesVersion::all().filter(|version| range.contains(version)).collect(),
            written: None,
        })
    }
}

/// A group and version that some bundled release has, such as `resource.k8s.io/v1beta1`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ApiVersion(pub(crate) String);

impl FromStr for ApiVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = || KubernetesVersion::all().flat_map(bundled::resources).map(|resource| resource.api_version);
        if known().any(|api_version| api_version == text) {
            return Ok(Self(text.to_owned()));
        }
        let help = did_you_mean(text, known());
        let help = help.as_deref().unwrap_or("expected GROUP/VERSION, such as resource.k8s.io/v1beta1");
        Err(format!("no bundled release has the API {}; {help}", quote(text)))
    }
}

/// The value of a placeholder or a parameter, written `KEY=VALUE`.
#[derive(Clone, PartialEq, Eq)]
pub struct Variable {
    pub(crate) name: String,
    pub(crate) value: String,
}

impl FromStr for Variable {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected KEY=VALUE")?;
        // Colons are for CloudFormation's `AWS::Region`.
        let is_allowed = |c: char| c.is_alphanumeric() || matches!(c, '_' | ':');
        if !name.chars().all(is_allowed) {
            let meant: String = name.trim().replace(['-', '.'], "_").chars().filter(|&c| is_allowed(c)).collect();
            return Err(format!(
                "no placeholder or parameter can be named {}; did you mean {}?",
                quote(name),
                quote(&meant)
            ));
        }
        Ok(Self { name: name.to_owned(), value: value.to_owned() })
    }
}

impl std::fmt::Debug for Variable {
    /// Shows nothing of the value, which may be secret.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Variable").field("name", &self.name).finish_non_exhaustive()
    }
}

/// A report and the file that it goes to, written `FORMAT=PATH`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReportFile {
    /// The report's format.
    pub format: Format,
    /// Its file.
    pub path: PathBuf,
}

impl FromStr for ReportFile {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (format, path) = text.split_once('=').filter(|(_, path)| !path.is_empty()).ok_or("expected FORMAT=PATH")?;
        if path == "-" {
            return Err("`--output FORMAT` writes to standard output".to_owned());
        }
        Ok(Self { format: format.parse()?, path: path.into() })
    }
}

impl FromStr for DryRun {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        choose(text, &[("none", Self::None), ("server", Self::Server)])
    }
}

impl FromStr for Color {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        choose(text, &[("auto", Self::Auto), ("always", Self::Always), ("never", Self::Never)])
    }
}

fn choose<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let chosen = choices.iter().find(|(name, _)| *name == text).map(|&(_, value)| value);
    chosen.ok_or_else(|| format!("expected {}", list(choices.iter().map(|(name, _)| name), "or")))
}

impl<'de> Deserialize<'de> for Glob {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        String::deserialize(input)?.parse().map_err(Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_has_every_release_between_its_ends() {
        let minors =
            |text: &str| text.parse::<Releases>().map(|it| it.versions.iter().map(|it| it.minor()).collect::<Vec<_>>());
        for text in ["1.31-1.34", "1.31..1.34", "v1.31.2 - v1.34.0", "1.31-34", "1.34-1.31", "1.31.x–1.34.x"] {
            assert_eq!(minors(text), Ok(vec![31, 32, 33, 34]), "{text}");
        }
        for text in ["1.31", "1.31.2-eks-1", "v1.31.5-gke.1.34", "1.31.2-34", "1.31+"] {
            assert_eq!(minors(text), Ok(vec![31]), "{text}");
        }
        assert!(minors("1.31-1.99").is_err() && minors("1.31-").is_err() && minors("1.31..").is_err());
    }
}
