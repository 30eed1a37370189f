//! Something that a repository names and does not hold.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::public_url;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub(crate) enum Remote {
    Chart(RemoteChart),
    /// `reference` is a branch, a tag, a commit or `semver:RANGE`. If it is empty, it is the default branch.
    Git {
        url: String,
        reference: String,
    },
    File {
        url: String,
    },
    /// The schema that a `yaml-language-server` comment names.
    Link {
        url: String,
    },
    /// The schema of a kind, from wherever it is found.
    Schema {
        api_version: String,
        kind: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct RemoteChart {
    /// `https://host/path` or `oci://host/path`, without the chart's name.
    pub repository: String,
    pub name: String,
    /// A version or a range, as written. If it is empty, it is the newest.
    pub version: String,
}

impl Remote {
    /// The form that is stored and shown: without what could be a password or token.
    pub fn public(&self) -> Self {
        match self {
            Self::Chart(chart) => {
                Self::Chart(RemoteChart { repository: public_url(&chart.repository), ..chart.clone() })
            }
            Self::Git { url, reference } => Self::Git { url: public_url(url), reference: reference.clone() },
            Self::File { url } => Self::File { url: public_url(url) },
            Self::Link { url } => Self::Link { url: public_url(url) },
            Self::Schema { .. } => self.clone(),
        }
    }

    pub fn url(&self) -> Option<&str> {
        match self {
            Self::Chart(chart) => Some(&chart.repository),
            Self::Git { url, .. } | Self::File { url } | Self::Link { url } => Some(url),
            Self::Schema { .. } => None,
        }
    }

    /// The version, range or git reference that is asked for.
    pub fn version(&self) -> &str {
        match self {
            Self::Chart(RemoteChart { version, .. }) | Self::Git { reference: version, .. } => version,
            Self::File { .. } | Self::Link { .. } | Self::Schema { .. } => "",
        }
    }

    /// Whether the two differ at most in their versions.
    pub(super) fn is_same_thing(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Chart(one), Self::Chart(other)) => one.repository == other.repository && one.name == other.name,
            (Self::Git { url, .. }, Self::Git { url: other, .. }) => url == other,
            _ => self == other,
        }
    }

    /// Whether its address is whole: no variable is left in it, and it is no path or nickname of a repository.
    pub fn can_be_pulled(&self) -> bool {
        let name = if let Self::Chart(chart) = self { &chart.name } else { "" };
        let has_gap = |text: &&str| text.contains("${") || text.contains("{{");
        let is_address = |url: &str| url.contains(':') && !url.starts_with("file:") && !url.starts_with("alias:");
        let is_artifact = matches!(self, Self::Git { url, .. } if url.starts_with("oci://"));
        !is_artifact && self.url().is_none_or(|url| is_address(url) && ![url, name, self.version()].iter().any(has_gap))
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.public() {
            Self::Chart(RemoteChart { repository, name, .. }) => write!(f, "{repository}/{name}")?,
            Self::Git { url, .. } | Self::File { url } | Self::Link { url } => f.write_str(&url)?,
            Self::Schema { api_version, kind } => write!(f, "{api_version} {kind}")?,
        }
        if self.version().is_empty() { Ok(()) } else { write!(f, " {}", self.version()) }
    }
}
