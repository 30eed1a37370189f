//! The inputs of a run as they would be with the fixes so far.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::FixedFile;
use crate::source::{FileKind, Files, Overlay, normalized};
use crate::workspace::inputs::{Input, Inputs};

pub(super) struct Draft {
    inputs: Vec<Input>,
    files: Arc<dyn Files>,
    overlay: Overlay,
    /// By absolute path.
    texts: BTreeMap<PathBuf, FixedFile>,
    /// What can be read only once and not be written, such as a named pipe, or else why it cannot be read.
    pipes: BTreeMap<PathBuf, Result<Vec<u8>, String>>,
}

impl Draft {
    pub fn new(Inputs(inputs): Inputs, files: Arc<dyn Files>) -> Self {
        let (mut texts, mut pipes) = (BTreeMap::new(), BTreeMap::new());
        for input in &inputs {
            match input {
                Input::Stream(name, stream) => {
                    let mut bytes = Vec::new();
                    match stream.take().read_to_end(&mut bytes) {
                        Ok(_) => _ = texts.insert(normalized(name), FixedFile::new(name, bytes, true)),
                        Err(error) => _ = pipes.insert(name.clone(), Err(error.to_string())),
                    }
                }
                Input::Path(path) if files.metadata(path).is_ok_and(|found| found.kind == FileKind::Other) => {
                    pipes.insert(path.clone(), files.read(path));
                }
                _ => {}
            }
        }
        Self { inputs, overlay: Overlay::over_shared(Arc::clone(&files)), files, texts, pipes }
    }

    pub fn overlay(&self) -> Overlay {
        self.overlay.clone()
    }

    /// The user's, and the files `beside` them.
    pub fn inputs(&self, beside: &[PathBuf]) -> Inputs {
        let own = self.inputs.iter().fold(Inputs::new(), |all, input| {
            let (Input::Path(name) | Input::Kustomization(name) | Input::Stream(name, _)) = input;
            match (input, self.pipes.get(name).cloned()) {
                (_, Some(Ok(bytes))) => all.stream(name, Cursor::new(bytes)),
                (_, Some(Err(cause))) => all.stream(name, Unreadable(cause)),
                (Input::Path(_), None) => all.path(name),
                (Input::Kustomization(_), None) => all.kustomization(name),
                (Input::Stream(..), None) => all.stream(name, Cursor::new(self.bytes(&normalized(name)).to_vec())),
            }
        });
        beside.iter().fold(own, Inputs::path)
    }

    /// Those of these files and folders that no input holds.
    pub fn unnamed<'a>(&self, files: impl Iterator<Item = &'a Path>) -> Vec<PathBuf> {
        let named = self.inputs.iter().filter_map(|input| match input {
            Input::Path(name) | Input::Stream(name, _) => Some(normalized(name)),
            Input::Kustomization(_) => None,
        });
        let named: BTreeSet<_> = named.collect();
        let unnamed: BTreeSet<_> = files.filter(|file| !file.ancestors().any(|above| named.contains(above))).collect();
        unnamed.into_iter().map(Path::to_owned).collect()
    }

    /// Whether the file at this absolute path can be edited.
    pub fn opens(&mut self, path: &Path) -> bool {
        if !self.texts.contains_key(path)
            && self.files.is_file(path)
            && let Ok(bytes) = self.files.read(path)
        {
            let name = crate::source::way_to(path, &normalized(Path::new(".")));
            self.texts.insert(path.to_owned(), FixedFile::new(&name, bytes, false));
        }
        self.texts.contains_key(path)
    }

    pub fn bytes(&self, path: &Path) -> &[u8] {
        self.texts.get(path).map_or(&[], FixedFile::bytes)
    }

    /// Returns the content that it had.
    pub fn replace(&mut self, path: &Path, bytes: Vec<u8>) -> Vec<u8> {
        let Some(text) = self.texts.get_mut(path) else { return bytes };
        if !text.is_stream() {
            self.overlay.insert(path, &bytes);
        }
        std::mem::replace(&mut text.after, bytes)
    }

    pub fn into_files(self) -> Vec<FixedFile> {
        self.texts.into_values().filter(|text| text.is_stream() || text.is_changed()).collect()
    }
}

struct Unreadable(String);

impl Read for Unreadable {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other(self.0.clone()))
    }
}
