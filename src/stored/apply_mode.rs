//! Who merges a manifest into the stored object.

use std::fmt;
use std::str::FromStr;

/// The way in which manifests are applied. The two differ in what they refuse, and in what they leave behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum ApplyMode {
    /// As by `kubectl apply --server-side` and Flux.
    Server,
    /// As by `kubectl apply`, and by Argo CD unless it is told otherwise.
    Client,
}

impl FromStr for ApplyMode {
    type Err = serde::de::value::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        serde::Deserialize::deserialize(serde::de::value::StrDeserializer::new(text))
    }
}

impl fmt::Display for ApplyMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        serde::Serialize::serialize(self, f)
    }
}
