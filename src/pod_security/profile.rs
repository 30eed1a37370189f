//! Levels and their versions.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::format::Flaw;
use crate::version::KubernetesVersion;
use crate::wording::{did_you_mean, quote};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Level {
    #[default]
    Privileged,
    Baseline,
    Restricted,
}

impl Level {
    const ALL: [Self; 3] = [Self::Privileged, Self::Baseline, Self::Restricted];

    pub fn name(self) -> &'static str {
        match self {
            Self::Privileged => "privileged",
            Self::Baseline => "baseline",
            Self::Restricted => "restricted",
        }
    }

    pub fn parse(text: &str) -> Result<Self, Flaw> {
        Self::ALL.into_iter().find(|level| level.name() == text).ok_or_else(|| Flaw {
            help: did_you_mean(text, Self::ALL.map(Self::name)),
            ..Flaw::new("a Pod Security level", "it must be `privileged`, `baseline` or `restricted`")
        })
    }
}

/// The minor release in `v1.30`, or `None` for `latest`.
pub(crate) fn policy_version(text: &str) -> Result<Option<u32>, Flaw> {
    let minor =
        text.strip_prefix("v1.").and_then(|digits| digits.parse::<u64>().ok().filter(|it| it.to_string() == digits));
    match minor {
        Some(minor) => Ok(Some(minor.try_into().unwrap_or(u32::MAX))),
        None if text == "latest" => Ok(None),
        None => Err(Flaw::new("a Pod Security version", "it must be `latest`, or a release such as `v1.30`")),
    }
}

/// A level of the Pod Security Standards, perhaps as of one release: `restricted`, or `baseline:v1.30`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct PodSecurity {
    pub(crate) level: Level,
    /// `None` is the latest.
    pub(crate) version: Option<u32>,
}

/// Text that names no Pod Security level.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PodSecurityError(String);

impl FromStr for PodSecurity {
    type Err = PodSecurityError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (level, version) = text.split_once(':').unwrap_or((text, "latest"));
        let refusal = |part, flaw: Flaw| {
            let help = flaw.help.map(|help| format!("; {help}")).unwrap_or_default();
            PodSecurityError(format!("{} is not {}: {}{help}", quote(part), flaw.expected, flaw.reason))
        };
        Ok(Self {
            level: Level::parse(level).map_err(|flaw| refusal(level, flaw))?,
            version: policy_version(version).map_err(|flaw| refusal(version, flaw))?,
        })
    }
}

impl fmt::Display for PodSecurity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.level.name())?;
        self.version.map_or(Ok(()), |minor| write!(f, ":v1.{minor}"))
    }
}

impl TryFrom<String> for PodSecurity {
    type Error = PodSecurityError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<PodSecurity> for String {
    fn from(profile: PodSecurity) -> Self {
        profile.to_string()
    }
}

/// The levels and versions at which something is a violation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reach {
    level: Level,
    since: u8,
    until: u8,
}

impl Reach {
    pub(super) const BASELINE: Self = Self { level: Level::Baseline, since: 0, until: u8::MAX };
    pub(super) const RESTRICTED: Self = Self { level: Level::Restricted, ..Self::BASELINE };

    pub(super) fn since(self, since: u8) -> Self {
        Self { since, ..self }
    }

    pub(super) fn until(self, until: u8) -> Self {
        Self { until, ..self }
    }

    /// A server takes a version that is newer than itself for its own.
    pub fn covers(self, profile: PodSecurity, server: KubernetesVersion) -> bool {
        let version = profile.version.unwrap_or(u32::MAX).min(server.minor());
        profile.level >= self.level && (self.since.into()..self.until.into()).contains(&version)
    }
}
