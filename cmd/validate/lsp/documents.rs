//! The files that the editor has open, and their addresses.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kube_validate::{Overlay, absolute_path};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Deserialize;

use super::text::{Encoding, Range, Text};

const ESCAPED_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Default)]
pub(super) struct Documents {
    pub encoding: Encoding,
    pub overlay: Overlay,
    open: BTreeMap<PathBuf, Document>,
}

struct Document {
    uri: String,
    version: Option<i64>,
    text: Text,
}

/// As the protocol names a document. Only one that is being opened has its text.
#[derive(Deserialize)]
pub(super) struct Named {
    pub uri: String,
    version: Option<i64>,
    #[serde(default)]
    text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Change {
    text_document: Named,
    content_changes: Vec<Replacement>,
}

#[derive(Deserialize)]
struct Replacement {
    range: Option<Range>,
    text: String,
}

impl Documents {
    pub fn open(&mut self, Named { uri, version, text }: Named) {
        self.overlay.insert(path_of(&uri), &text);
        self.open.insert(path_of(&uri), Document { uri, version, text: Text::new(text, self.encoding) });
    }

    pub fn change(&mut self, Change { text_document: Named { uri, version, .. }, content_changes }: Change) {
        let Some(document) = self.open.get_mut(&path_of(&uri)) else { return };
        content_changes.iter().for_each(|change| document.text.replace(change.range, &change.text));
        document.version = version;
        self.overlay.insert(path_of(&uri), &document.text.content);
    }

    pub fn close(&mut self, uri: &str) {
        self.overlay.remove(path_of(uri));
        self.open.remove(&path_of(uri));
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.open.keys().map(PathBuf::as_path)
    }

    pub fn is_open(&self, path: &Path) -> bool {
        self.open.contains_key(path)
    }

    pub fn version(&self, path: &Path) -> Option<i64> {
        self.open.get(path)?.version
    }

    /// As the editor has it, or would have it.
    pub fn text(&self, path: &Path) -> Cow<'_, Text> {
        let saved = || Text::new(as_shown(&std::fs::read(path).unwrap_or_default()), self.encoding);
        self.open.get(path).map_or_else(|| Cow::Owned(saved()), |document| Cow::Borrowed(&document.text))
    }

    /// Spelt as the editor spells it, if that is known.
    pub fn uri(&self, path: &Path) -> String {
        self.open.get(path).map(|document| document.uri.clone()).unwrap_or_else(|| {
            let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED_IN_A_PATH))
        })
    }
}

/// Editors hide a byte order mark.
pub(super) fn as_shown(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').to_owned()
}

/// A buffer that has no file gets a name in the working directory.
pub(super) fn path_of(uri: &str) -> PathBuf {
    let Some(rest) = uri.strip_prefix("file:") else {
        return absolute_path(utf8_percent_encode(uri, NON_ALPHANUMERIC).to_string());
    };
    let path = percent_decode_str(rest.strip_prefix("//localhost").unwrap_or(rest)).decode_utf8_lossy();
    absolute_path(Path::new(if cfg!(windows) { path.strip_prefix("///").unwrap_or(&path) } else { &path }))
}
