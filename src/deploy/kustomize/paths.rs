//! The paths and URLs that a kustomization's entries stand for.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::accumulation::Accumulation;
use super::failure::{Failure, Result};
use super::layer::Layer;
use crate::document::Value;
use crate::source::ReadError;
use crate::wording::{closest, did_you_mean, quote};

impl Layer<'_> {
    /// The path that `written` stands for. `None` if it is remote and not at hand, which is then reported.
    pub fn locate(&self, entry: &Value, written: &str, into: &mut Accumulation) -> Result<Option<PathBuf>> {
        if written.is_empty() {
            return Err(Failure::at(entry, "this entry names no file"));
        } else if !is_remote(written) {
            let outside = |error| Failure::at(entry, format!("cannot read {}: {error}", quote(written)));
            return self.reader.locate(self.folder, written).map(Some).map_err(outside);
        }
        let copy = self.extensions.remote(self.reader, written);
        if let Err(advice) = copy.clone() {
            into.leave_unchecked(&without_credentials(written), "a remote base or file", entry.origin(), advice);
        }
        Ok(copy.ok())
    }

    /// Like `locate`, for a file that changes objects.
    pub fn locate_edit(&self, entry: &Value, into: &mut Accumulation) -> Result<Option<PathBuf>> {
        let path = self.locate(entry, entry.text(), into)?;
        if path.is_none() {
            into.miss_edits();
        }
        Ok(path)
    }

    pub fn unreadable(&self, entry: &Value, path: &Path, error: &ReadError) -> Failure {
        let failure = Failure::at(entry, format!("cannot read {}: {error}", quote(&without_credentials(entry.text()))));
        let missing = path.ancestors().take_while(|part| self.reader.kind(part).is_none()).last();
        let similar = missing.filter(|_| *error == ReadError::Missing).and_then(|missing| {
            let names = self.reader.list(missing.parent()?).ok()?;
            let (name, stem) = (missing.file_name()?.to_str()?, missing.file_stem()?.to_str()?);
            // A shared `.yaml` makes no two names alike.
            let has_similar_stem = |other: &&str| {
                let other = Path::new(other).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
                other == stem || closest(stem, [other]).is_some()
            };
            did_you_mean(name, names.iter().filter_map(|(name, _)| name.to_str()).filter(has_similar_stem))
        });
        failure.with_any_help(similar)
    }
}

/// Whether kustomize would fetch `entry`: a URL, git's `user@host:path`, or a path on GitHub.
pub(super) fn is_remote(entry: &str) -> bool {
    let entry = entry.strip_prefix("git::").unwrap_or(entry);
    let starts_with = |start: &str| entry.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
    let is_user = |user: &str| {
        user.starts_with(|c: char| c.is_ascii_alphabetic())
            && user.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    ["https://", "http://", "ssh://", "file://", "github.com/", "github.com:"].into_iter().any(starts_with)
        || entry.split_once('@').is_some_and(|(user, rest)| is_user(user) && (rest.contains(':') || user == "git"))
}

/// A URL without its user and password.
fn without_credentials(url: &str) -> Cow<'_, str> {
    let parts = url.split_once("://").filter(|(scheme, _)| scheme.to_lowercase().contains("http"));
    let bare = parts
        .and_then(|(scheme, rest)| Some(format!("{scheme}://{}", &rest[rest.split('/').next()?.rfind('@')? + 1..])));
    bare.map_or(url.into(), Cow::from)
}
