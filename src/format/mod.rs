//! Formats of single strings: names, quantities, times, addresses and patterns. Nothing here knows of documents.

pub(crate) mod bytes;
pub(crate) mod cron;
pub(crate) mod ip;
mod lowercase_name;
pub(crate) mod name;
pub(crate) mod openapi;
pub(crate) mod pattern;
pub(crate) mod quantity;
pub(crate) mod semver;
pub(crate) mod time;
pub(crate) mod url;
pub(crate) mod words;

use std::borrow::Cow;

/// Why a string is not in a format. It reads as "`x` is not {expected}: {reason}".
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Flaw {
    pub expected: &'static str,
    pub reason: Cow<'static, str>,
    pub help: Option<String>,
}

pub(crate) type FormatCheck = fn(&str) -> Result<(), Flaw>;

impl Flaw {
    #[cold]
    pub fn new(expected: &'static str, reason: impl Into<Cow<'static, str>>) -> Self {
        Self { expected, reason: reason.into(), help: None }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
