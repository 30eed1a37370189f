//! Writing the pulled folder. A name holds its content's digest, and the list is replaced whole after each item, so
//! the folder is sound wherever a pull stops.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::TempDir;

use crate::deploy::pulled::{Item, LIST_FILE, List, Remote, digest};

const SHELVES: [&str; 4] = ["charts", "files", "schemas", "sources"];
const STAGING: &str = ".partial-";
/// With these, git keeps every byte of the folder, whatever the repository's own settings.
const FOR_GIT: [(&str, &str); 2] = [(".gitattributes", "* -text -filter\n"), (".gitignore", "!*\n.partial-*\n")];

pub(super) struct Store {
    folder: PathBuf,
    list: Mutex<List>,
}

impl Store {
    /// Writes nothing yet.
    pub fn open(folder: &Path) -> Result<Self, String> {
        let own = SHELVES.iter().chain([&LIST_FILE]).map(|name| folder.join(name));
        if let Some(link) = [folder.to_owned()].into_iter().chain(own).find(|path| path.is_symlink()) {
            return Err(format!("{} is a link, and a pull does not write through one", link.display()));
        }
        let list = match fs::read(folder.join(LIST_FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(List::new(Vec::new(), Vec::new())),
            read => read.map_err(|error| error.to_string()).and_then(|bytes| List::parse(&bytes)),
        };
        let list = list.map_err(|cause| format!("cannot use {}: {cause}", folder.join(LIST_FILE).display()))?;
        Ok(Self { folder: folder.to_owned(), list: Mutex::new(list) })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn list(&self) -> List {
        self.list.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Whether it is listed, and its copy is as it was fetched.
    pub fn has(&self, remote: &Remote) -> bool {
        let item = self.list.lock().unwrap_or_else(PoisonError::into_inner).get(remote).cloned();
        item.is_some_and(|it| {
            it.path.is_empty() || digest_of(&self.folder.join(&it.path)).is_ok_and(|own| own == it.digest)
        })
    }

    pub fn add(&self, item: Item) -> Result<(), String> {
        self.change(|list| List::new(list.catalogues.clone(), [&[item], list.items()].concat()))
    }

    pub fn retain(&self, keeps: impl Fn(&&Item) -> bool) -> Result<(), String> {
        self.change(|list| List::new(list.catalogues.clone(), list.items().iter().filter(keeps).cloned().collect()))
    }

    pub fn set_catalogues(&self, catalogues: Vec<String>) -> Result<(), String> {
        self.change(|list| List::new(catalogues, list.items().to_vec()))
    }

    /// A scratch folder from which a rename is atomic.
    pub fn stage(&self) -> Result<TempDir, String> {
        let staged = fs::create_dir_all(&self.folder).and_then(|()| TempDir::with_prefix_in(STAGING, &self.folder));
        staged.map_err(|error| self.unwritable(&error))
    }

    /// Returns the path within the folder, and the digest.
    pub fn put_file(&self, shelf: &str, name: &str, bytes: &[u8]) -> Result<(String, String), String> {
        let staged = self.stage()?;
        fs::write(staged.path().join("file"), bytes).map_err(|error| self.unwritable(&error))?;
        self.put_tree(shelf, name, &staged.path().join("file"))
    }

    /// Moves in what is `staged`. Returns the path within the folder, and the digest.
    pub fn put_tree(&self, shelf: &str, name: &str, staged: &Path) -> Result<(String, String), String> {
        let put = || {
            let digest = digest_of(staged)?;
            let path = format!("{shelf}/{}", file_name(name, &digest));
            // Two remotes may have the same content, and arrive together.
            let (_alone, place) = (self.list.lock(), self.folder.join(&path));
            fs::create_dir_all(self.folder.join(shelf))?;
            if !digest_of(&place).is_ok_and(|own| own == digest) {
                remove(&place).and_then(|()| fs::rename(staged, &place))?;
            }
            Ok((path, digest))
        };
        put().map_err(|error| self.unwritable(&error))
    }

    /// Deletes what the list does not name, and what an interrupted pull has left.
    pub fn sweep(&self) -> Result<(), String> {
        let listed: BTreeSet<_> = self.list().items().iter().map(|item| self.folder.join(&item.path)).collect();
        let within = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
        let unlisted =
            SHELVES.iter().flat_map(|it| within(self.folder.join(it))).filter(|it| !listed.contains(&it.path()));
        let partial = within(self.folder.clone()).filter(|it| it.file_name().to_string_lossy().starts_with(STAGING));
        unlisted.chain(partial).try_for_each(|entry| remove(&entry.path())).map_err(|error| self.unwritable(&error))
    }

    fn change(&self, changed: impl FnOnce(&List) -> List) -> Result<(), String> {
        let mut list = self.list.lock().unwrap_or_else(PoisonError::into_inner);
        let changed = changed(&list);
        if changed != *list {
            let (text, staged) = (serde_json::to_string_pretty(&changed).unwrap_or_default() + "\n", self.stage()?);
            let missing = FOR_GIT.into_iter().filter(|(name, _)| !self.folder.join(name).exists());
            for (name, text) in missing.chain([(LIST_FILE, text.as_str())]) {
                let new = staged.path().join(name);
                let written = fs::write(&new, text).and_then(|()| fs::rename(&new, self.folder.join(name)));
                written.map_err(|error| self.unwritable(&error))?;
            }
            *list = changed;
        }
        Ok(())
    }

    fn unwritable(&self, error: &io::Error) -> String {
        format!("cannot write {}: {error}", self.folder.display())
    }
}

/// `web-1.0.0.tgz` becomes `web-1.0.0-0123456789ab.tgz`, in characters that every system takes.
fn file_name(name: &str, digest: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() || matches!(c, '.' | '-') { c } else { '_' };
    let name: String = name.chars().map(plain).take(100).collect();
    let (stem, extension) = name.rsplit_once('.').filter(|it| !it.1.is_empty()).unwrap_or((&name, ""));
    let name = format!("{}-{:.12}.{extension}", stem.trim_matches('.'), digest.trim_start_matches("sha256:"));
    name.trim_end_matches('.').to_owned()
}

/// That of a folder is that of a list of its files' digests and paths.
fn digest_of(path: &Path) -> io::Result<String> {
    let found = fs::symlink_metadata(path)?;
    if found.is_file() {
        return Ok(digest(&fs::read(path)?));
    } else if !found.is_dir() {
        return Err(ErrorKind::InvalidData.into());
    }
    let line = |file: String| Ok(format!("{} {file}\n", digest_of(&path.join(&file))?));
    Ok(digest(files_below(path)?.into_iter().map(line).collect::<io::Result<String>>()?.as_bytes()))
}

/// Sorted, and with forward slashes.
pub(super) fn files_below(folder: &Path) -> io::Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).build() {
        let entry = entry.map_err(io::Error::other)?;
        if entry.file_type().is_some_and(|kind| !kind.is_dir()) {
            let names = entry.path().strip_prefix(folder).into_iter().flatten().map(|name| name.to_string_lossy());
            files.push(names.collect::<Vec<_>>().join("/"));
        }
    }
    files.sort();
    Ok(files)
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}
