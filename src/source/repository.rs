//! The files that renderers may read: confined to one folder, parsed once, and with each look recorded.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::footprint::{Depth, Look};
use super::paths::way_to;
use super::{FileKind, Files, Footprint, MOST_BYTES, Memo, Metadata, normalized};
use crate::document::{self, FileName, SyntaxError, Tree, Value};

/// What a run keeps of the files that it has read.
const MOST_KEPT_BYTES: u64 = 16 << 20;

/// Why a file that the repository names cannot be had. It reads as the end of "cannot read X: ".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("there is no such file or folder")]
    Missing,
    #[error("it lies outside the repository")]
    Outside,
    #[error("it is not a regular file")]
    NotRegular,
    #[error("it is larger than the limit of {} MiB", MOST_BYTES >> 20)]
    TooLarge,
    #[error("{0}")]
    Other(String),
}

/// One document of a file, in both forms.
#[derive(Debug)]
pub(crate) struct Document {
    /// As parsed, with repeated keys and tags.
    pub tree: Arc<Tree>,
    pub value: Value,
}

type Documents = Vec<Result<Document, SyntaxError>>;

/// All paths are absolute and [`normalized`].
pub(crate) struct Repository {
    files: Arc<dyn Files>,
    root: PathBuf,
    /// Nothing outside this folder is read, whatever links lead there. It is given as named and as it really is.
    reach: PathBuf,
    boundary: PathBuf,
    /// One more folder that may be read, in the same two forms.
    annex: Option<(PathBuf, PathBuf)>,
    is_whole: bool,
    working_folder: PathBuf,
    run: u64,
    seen: Seen,
    documents: Memo<OsString, Result<Arc<Documents>, ReadError>>,
}

/// What one run has learnt of the files, so that it asks for each thing once.
#[derive(Default)]
struct Seen {
    metadata: Mutex<HashMap<OsString, Option<Metadata>>>,
    /// For each folder, the sorted names in it that are no links. None, if the folder lies outside.
    plain_names: Mutex<HashMap<OsString, Arc<[OsString]>>>,
    /// A file is searched for targets, parsed, and searched for comments.
    contents: Mutex<HashMap<OsString, Arc<[u8]>>>,
    kept_bytes: AtomicU64,
}

impl Repository {
    /// `is_whole` says that `root` is the top of a git work tree, so that what it lacks is missing.
    pub fn new(files: Arc<dyn Files>, root: &Path, is_whole: bool) -> Self {
        let (root, working_folder) = (normalized(root), normalized(Path::new(".")));
        let boundary = files.resolve(&root).unwrap_or_else(|_| root.clone());
        let (seen, documents) = Default::default();
        Self {
            files,
            reach: root.clone(),
            root,
            boundary,
            annex: None,
            is_whole,
            working_folder,
            run: 1,
            seen,
            documents,
        }
    }

    /// Lets paths lead anywhere within `folder`, which holds the root.
    pub fn reaching(self, folder: &Path) -> Self {
        let boundary = self.files.resolve(folder).unwrap_or_else(|_| folder.to_owned());
        Self { reach: folder.to_owned(), boundary, ..self }
    }

    /// Also lets paths lead into `folder`, wherever it lies, unless it is a link.
    pub fn with_annex(self, folder: &Path) -> Self {
        let real = folder.parent().and_then(|above| Some(self.files.resolve(above).ok()?.join(folder.file_name()?)));
        Self { annex: real.map(|real| (folder.to_owned(), real)), ..self }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// From here on, files may have changed.
    pub fn start_run(&mut self) {
        self.run += 1;
        self.seen = Seen::default();
    }

    pub(super) fn run(&self) -> u64 {
        self.run
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader { repository: self, footprint: Mutex::default() }
    }

    /// What findings call the file: the way to it from the working directory.
    pub fn name(&self, path: &Path) -> FileName {
        FileName::new(way_to(path, &self.working_folder))
    }

    /// The reverse of [`name`](Self::name).
    pub fn path_of(&self, name: &FileName) -> Option<PathBuf> {
        name.path().map(|path| normalized(&self.working_folder.join(path)))
    }

    pub(super) fn metadata(&self, path: &Path) -> Option<Metadata> {
        once(&self.seen.metadata, path, || self.files.metadata(path).ok())
    }

    fn read(&self, path: &Path, size: u64) -> Result<Vec<u8>, ReadError> {
        if let Some(known) = lock(&self.seen.contents).get(path.as_os_str()) {
            return Ok(known.to_vec());
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        let read = self.files.open(path).and_then(|file| file.take(size).read_to_end(&mut bytes));
        read.map_err(|error| ReadError::Other(error.to_string()))?;
        if self.seen.kept_bytes.fetch_add(size, Relaxed) + size <= MOST_KEPT_BYTES {
            lock(&self.seen.contents).insert(path.into(), bytes.as_slice().into());
        }
        Ok(bytes)
    }

    /// Resolving a path costs a system call for each of its parts, so one that is no link goes by its folder.
    fn is_plain_entry(&self, path: &Path) -> bool {
        let plain_names = |folder: &Path| {
            once(&self.seen.plain_names, folder, || {
                let listed = self.confine(folder).ok().and_then(|()| self.files.list(folder).ok()).unwrap_or_default();
                let mut names: Vec<_> = listed.into_iter().filter(|it| it.1 != FileKind::Link).map(|it| it.0).collect();
                names.sort_unstable();
                names.into()
            })
        };
        let entry = path.parent().filter(|it| it.starts_with(&self.root)).zip(path.file_name());
        entry.is_some_and(|(folder, name)| {
            plain_names(folder).binary_search_by(|plain| plain.as_os_str().cmp(name)).is_ok()
        })
    }

    fn confine(&self, path: &Path) -> Result<(), ReadError> {
        if self.is_plain_entry(path) {
            return Ok(());
        }
        let real = self.files.resolve(path).map_err(|error| ReadError::Other(error.to_string()))?;
        let is_in_annex = self.annex.as_ref().is_some_and(|(_, annex)| real.starts_with(annex));
        if real.starts_with(&self.boundary) || is_in_annex { Ok(()) } else { Err(ReadError::Outside) }
    }
}

/// Reads the repository for one piece of work, and records what that work depends on.
pub(crate) struct Reader<'a> {
    repository: &'a Repository,
    footprint: Mutex<Footprint>,
}

impl<'a> Reader<'a> {
    pub fn repository(&self) -> &'a Repository {
        self.repository
    }

    /// The path that `written` stands for in a file of `folder`, whether or not anything is there.
    pub fn locate(&self, folder: &Path, written: &str) -> Result<PathBuf, ReadError> {
        let path = normalized(&folder.join(written));
        let is_in_annex = self.repository.annex.as_ref().is_some_and(|(annex, _)| path.starts_with(annex));
        if path.starts_with(&self.repository.reach) || is_in_annex { Ok(path) } else { Err(ReadError::Outside) }
    }

    /// The folder that `path` leads to through links, which is where its `..` starts.
    pub fn without_links(&self, path: &Path) -> PathBuf {
        let Repository { files, root, reach, boundary, .. } = self.repository;
        if path.ancestors().take_while(|part| part != root).all(|part| self.repository.is_plain_entry(part)) {
            return path.to_owned();
        }
        let real =
            files.resolve(path).ok().and_then(|real| Some(normalized(&reach.join(real.strip_prefix(boundary).ok()?))));
        let Some(real) = real.filter(|real| real != path) else { return path.to_owned() };
        // A link that is pointed elsewhere then shows as a change.
        _ = self.look(path, Depth::Names);
        real
    }

    /// What is at `path`, once links are followed.
    pub fn kind(&self, path: &Path) -> Option<FileKind> {
        self.look(path, Depth::Kind).ok().map(|found| found.kind)
    }

    /// The names in a folder, sorted. Links are not followed.
    pub fn list(&self, folder: &Path) -> Result<Vec<(OsString, FileKind)>, ReadError> {
        self.look(folder, Depth::Names)?;
        self.repository.confine(folder)?;
        let mut names = self.repository.files.list(folder).map_err(|error| ReadError::Other(error.to_string()))?;
        names.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        Ok(names)
    }

    /// Refuses a FIFO or a device, which could block or never end.
    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let Metadata { kind, size, .. } = self.look(path, Depth::Content)?;
        self.repository.confine(path)?;
        if kind != FileKind::File {
            return Err(ReadError::NotRegular);
        } else if size > MOST_BYTES {
            return Err(ReadError::TooLarge);
        }
        self.repository.read(path, size)
    }

    /// The documents of a YAML or JSON file, parsed once however many ask.
    pub fn documents(&self, path: &Path) -> Result<Arc<Documents>, ReadError> {
        let parse = |reader: &Reader<'_>| {
            let trees = document::parse_file(&self.repository.name(path), &reader.bytes(path)?);
            let both_forms = |tree: Tree| Document { value: Value::of(tree.root()), tree: Arc::new(tree) };
            Ok(Arc::new(trees.into_iter().map(|tree| tree.map(both_forms)).collect()))
        };
        Result::clone(&self.repository.documents.get(self, &path.into(), parse))
    }

    /// Makes this work depend on a file that other work has read for it.
    pub fn depend_on(&self, path: &Path) {
        _ = self.look(path, Depth::Content);
    }

    /// Makes this work depend on all that some other work does.
    pub fn include(&self, part: Arc<Footprint>) {
        lock(&self.footprint).parts.push(part);
    }

    pub fn finish(self) -> Arc<Footprint> {
        let mut footprint = self.footprint.into_inner().unwrap_or_else(PoisonError::into_inner);
        footprint.current_in = self.repository.run.into();
        Arc::new(footprint)
    }

    fn look(&self, path: &Path, depth: Depth) -> Result<Metadata, ReadError> {
        let found = self.repository.metadata(path);
        lock(&self.footprint).looks.push(Look { path: path.to_owned(), found, depth });
        found.ok_or(ReadError::Missing)
    }
}

/// What `find` gives for `path`, or has given. No lock is held meanwhile.
fn once<T: Clone>(known: &Mutex<HashMap<OsString, T>>, path: &Path, find: impl FnOnce() -> T) -> T {
    if let Some(known) = lock(known).get(path.as_os_str()) {
        return known.clone();
    }
    let found = find();
    lock(known).entry(path.into()).or_insert(found).clone()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(any(test, fuzzing))]
impl Repository {
    /// A repository in memory. In `fixture`, a line `//- PATH` starts each file.
    pub fn of_fixture(fixture: &str) -> (Self, super::Overlay) {
        let (root, overlay) = (normalized(Path::new("/no-such-folder/repository")), super::Overlay::default());
        for (name, content) in fixture.split("//- ").skip(1).filter_map(|file| file.split_once('\n')) {
            overlay.insert(root.join(name.trim()), content);
        }
        (Self { working_folder: root.clone(), ..Self::new(Arc::new(overlay.clone()), &root, true) }, overlay)
    }
}
