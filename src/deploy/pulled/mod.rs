//! Reading the folder that `validate pull` fills.

mod kustomize_url;
mod list;
mod remote;
mod url;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub(crate) use list::{Item, LIST_FILE, List, digest, hex};
pub(crate) use remote::{Remote, RemoteChart};
#[cfg(feature = "network")]
pub(crate) use url::password_in;
pub(crate) use url::{public_url, without_secrets, without_secrets_in_urls};

use crate::source::{FileKind, Memo, ReadError, Reader, normalized};
use crate::wording::quote;

/// It stands beside the configuration.
pub(crate) const FOLDER: &str = ".validate";

/// What has been pulled, and what has been asked for. The default has no folder.
#[derive(Default)]
pub(crate) struct Pulled {
    folder: Option<PathBuf>,
    list: Memo<(), Result<Option<List>, String>>,
    intact: Memo<(PathBuf, String), bool>,
    asked: Mutex<BTreeSet<Remote>>,
}

impl Pulled {
    /// The folder need not exist.
    pub fn at(folder: impl AsRef<Path>) -> Self {
        Self { folder: Some(normalized(folder.as_ref())), ..Self::default() }
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.folder.as_ref().is_some_and(|folder| path.starts_with(folder))
    }

    /// A chart's archive, the top of a git repository, or a file. Only the very version that is asked for is found.
    pub fn find(&self, reader: &Reader<'_>, remote: &Remote) -> Option<PathBuf> {
        if remote.can_be_pulled() {
            self.asked.lock().unwrap_or_else(PoisonError::into_inner).insert(remote.clone());
        }
        let list = self.list(reader);
        let item = list.as_ref().as_ref().ok()?.as_ref()?.get(remote).filter(|item| !item.path.is_empty())?;
        let path = self.folder.as_ref()?.join(&item.path);
        let is_intact = |reader: &Reader<'_>| match remote {
            // Only a pull reads all of a repository to verify it.
            Remote::Git { .. } => reader.kind(&path) == Some(FileKind::Folder),
            _ => reader.bytes(&path).is_ok_and(|bytes| digest(&bytes) == item.digest),
        };
        self.intact.get(reader, &(path.clone(), item.digest.clone()), is_intact).then_some(path)
    }

    /// Everything that `find` was asked for.
    #[cfg(feature = "network")]
    pub fn asked(&self) -> BTreeSet<Remote> {
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// What to do about something that `find` did not find.
    pub fn advice(&self, reader: &Reader<'_>, remote: &Remote) -> Option<String> {
        let (list, public) = (self.list(reader), remote.public());
        let state = match &*list {
            _ if !remote.can_be_pulled() => return None,
            Ok(None) => return Some("`validate pull` fetches it".to_owned()),
            Err(cause) => return Some(format!("cannot use `{FOLDER}/{LIST_FILE}`: {cause}")),
            Ok(Some(list)) if list.get(remote).is_some() => "has a damaged copy".to_owned(),
            Ok(Some(list)) => match list.items().iter().find(|item| item.remote.is_same_thing(&public)) {
                Some(other) => format!("is behind the repository: it has {}", quote(other.remote.version())),
                None => "is behind the repository".to_owned(),
            },
        };
        Some(format!("`{FOLDER}/` {state}; run `validate pull`"))
    }

    /// Whether a pull looked for it, and found that there is none.
    pub fn is_absent(&self, reader: &Reader<'_>, remote: &Remote) -> bool {
        matches!(&*self.list(reader), Ok(Some(list)) if list.get(remote).is_some_and(|item| item.path.is_empty()))
    }

    /// `None` if nothing was ever pulled.
    pub fn list(&self, reader: &Reader<'_>) -> Arc<Result<Option<List>, String>> {
        self.list.get(reader, &(), |reader| match self.folder.as_ref().map(|it| reader.bytes(&it.join(LIST_FILE))) {
            None | Some(Err(ReadError::Missing)) => Ok(None),
            Some(Err(error)) => Err(error.to_string()),
            Some(Ok(bytes)) => List::parse(&bytes).map(Some),
        })
    }
}
