//! What a run is asked to check.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::Serialize;

/// The files, folders, streams and objects of one run, in the order in which they are reported.
///
/// An array or a `Vec` of paths converts into one.
#[must_use]
#[derive(Default)]
pub struct Inputs(pub(super) Vec<Input>);

pub(super) enum Input {
    Path(PathBuf),
    Kustomization(PathBuf),
    Stream(PathBuf, Stream),
}

/// It can be read only once.
pub(super) struct Stream(Mutex<Option<Box<dyn Read + Send>>>);

impl Stream {
    pub fn of(reader: impl Read + Send + 'static) -> Self {
        Self(Mutex::new(Some(Box::new(reader))))
    }

    pub fn take(&self) -> Box<dyn Read + Send> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_else(|| Box::new(std::io::empty()))
    }
}

impl Inputs {
    /// Nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A file or a folder. What it holds is checked through the targets that use it, or else as it lies.
    pub fn path(self, path: impl Into<PathBuf>) -> Self {
        self.with(Input::Path(path.into()))
    }

    /// The kustomization in `folder`, whether or not another uses it.
    pub fn kustomization(self, folder: impl Into<PathBuf>) -> Self {
        self.with(Input::Kustomization(folder.into()))
    }

    /// YAML or JSON, checked as it lies and piece by piece. Reports call it `name`.
    pub fn stream(self, name: impl Into<PathBuf>, reader: impl Read + Send + 'static) -> Self {
        self.with(Input::Stream(name.into(), Stream::of(reader)))
    }

    /// An object of any type, such as a struct of `k8s-openapi`. Its lines are those of its indented JSON.
    ///
    /// # Errors
    ///
    /// If it cannot be serialized.
    pub fn object(self, name: impl Into<PathBuf>, object: &impl Serialize) -> Result<Self, serde_json::Error> {
        // It goes to a server as JSON, which has no tags for enums and quotes every string.
        Ok(self.stream(name, Cursor::new(serde_json::to_vec_pretty(object)?)))
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter_map(|input| if let Input::Path(path) = input { Some(path.as_path()) } else { None })
    }

    fn with(mut self, input: Input) -> Self {
        self.0.push(input);
        self
    }
}

impl<P: Into<PathBuf>> FromIterator<P> for Inputs {
    fn from_iter<I: IntoIterator<Item = P>>(paths: I) -> Self {
        paths.into_iter().fold(Self::new(), Self::path)
    }
}

impl<P: Into<PathBuf>, const N: usize> From<[P; N]> for Inputs {
    fn from(paths: [P; N]) -> Self {
        Self::from_iter(paths)
    }
}

impl<P: Into<PathBuf>> From<Vec<P>> for Inputs {
    fn from(paths: Vec<P>) -> Self {
        Self::from_iter(paths)
    }
}

impl std::fmt::Debug for Inputs {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names = self.0.iter().map(|(Input::Path(name) | Input::Kustomization(name) | Input::Stream(name, _))| name);
        f.debug_list().entries(names).finish()
    }
}
