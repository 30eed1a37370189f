//! The ways in which the configuration may write a list.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use serde::de::{Deserialize, Deserializer, Error};

/// As on the command line, one item may hold several.
pub(super) fn comma_separated<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    input: D,
) -> Result<Vec<T>, D::Error> {
    let items = Vec::<String>::deserialize(input)?;
    items.iter().flat_map(|item| item.split(',')).map(|item| item.trim().parse().map_err(Error::custom)).collect()
}

/// A mapping, or items that are written `KEY=VALUE` as on the command line.
pub(super) fn assignments<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(input: D) -> Result<Vec<T>, D::Error> {
    #[derive(serde::Deserialize)]
    #[serde(untagged, expecting = "this must be a mapping of single values, or a list of `KEY=VALUE`")]
    enum Written {
        One(String),
        List(Vec<String>),
        Mapping(BTreeMap<String, String>),
    }
    let items = match Written::deserialize(input)? {
        Written::One(item) => vec![item],
        Written::List(items) => items,
        Written::Mapping(pairs) => pairs.iter().map(|(key, value)| format!("{key}={value}")).collect(),
    };
    items.iter().map(|item| item.parse().map_err(Error::custom)).collect()
}
