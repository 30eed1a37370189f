//! The YAML and JSON files below a folder.

use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use rayon::prelude::*;

use super::excludes::Excludes;
use super::files::{is_yaml_or_json, normalized};

const IGNORE_FILE: &str = ".gitignore";

/// A file, or what kept a folder from being listed.
type Found = Result<PathBuf, String>;

/// Links to files are followed. Links to folders are not, so they can neither loop nor leave the repository.
#[derive(Clone, Copy)]
pub(super) struct Walk<'a> {
    pub excludes: &'a [Excludes],
    pub reads_gitignore: bool,
}

/// One folder's `.gitignore`, and the nearest one above it.
struct Ignores<'a> {
    own: Gitignore,
    above: Option<&'a Ignores<'a>>,
}

impl Ignores<'_> {
    fn cover(&self, absolute: &Path, is_folder: bool) -> bool {
        let nearest_first = std::iter::successors(Some(self), |ignores| ignores.above);
        let mut verdicts = nearest_first.map(|ignores| ignores.own.matched(absolute, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

impl Walk<'_> {
    /// In the order of their names.
    pub fn files(self, folder: &Path) -> Vec<Found> {
        let absolute = normalized(folder);
        // As for git, a `.gitignore` above the repository does not count.
        let top = absolute.ancestors().position(|folder| folder.join(".git").exists());
        let above: Vec<_> = absolute.ancestors().skip(1).take(top.unwrap_or(0)).collect();
        self.descend(&above, folder, &absolute, None)
    }

    /// Gathers the ignore files of the folders `above`, which come nearest first.
    fn descend(self, above: &[&Path], folder: &Path, absolute: &Path, ignores: Option<&Ignores<'_>>) -> Vec<Found> {
        match above {
            [] => self.within(folder, absolute, ignores),
            [nearer @ .., top] => self.descend(nearer, folder, absolute, self.read(top, ignores).as_ref().or(ignores)),
        }
    }

    fn read<'a>(self, folder: &Path, above: Option<&'a Ignores<'a>>) -> Option<Ignores<'a>> {
        let file = folder.join(IGNORE_FILE);
        // Like git, it takes no link, which might lead to a FIFO, and passes over lines that it cannot read.
        (self.reads_gitignore && file.symlink_metadata().is_ok_and(|file| file.is_file()))
            .then(|| Ignores { own: Gitignore::new(file).0, above })
    }

    fn within(self, folder: &Path, absolute: &Path, ignores: Option<&Ignores<'_>>) -> Vec<Found> {
        let entries = match sorted_entries(folder) {
            Ok(entries) => entries,
            Err(error) => return vec![Err(format!("cannot read {}: {error}", folder.display()))],
        };
        let own = entries.iter().any(|(name, _)| name == IGNORE_FILE).then(|| self.read(absolute, ignores)).flatten();
        let ignores = own.as_ref().or(ignores);
        let wanted = entries.iter().filter_map(|(name, kind)| {
            let path = folder.join(name);
            let is_wanted = if kind.is_dir() { name != ".git" } else { is_yaml_or_json(name) && is_file(&path, *kind) };
            let is_left_out = || {
                ignores.is_some_and(|ignores| ignores.cover(&absolute.join(name), kind.is_dir()))
                    || self.excludes.iter().any(|excludes| excludes.cover(&path))
            };
            (is_wanted && !is_left_out()).then(|| (path, kind.is_dir().then_some(name)))
        });
        let wanted: Vec<_> = wanted.collect();
        let folders: Vec<_> = wanted.iter().filter_map(|(path, name)| Some((path, (*name)?))).collect();
        let below: Vec<_> =
            folders.par_iter().map(|(path, name)| self.within(path, &absolute.join(name), ignores)).collect();
        let (mut below, mut found) = (below.into_iter(), Vec::with_capacity(wanted.len()));
        for (path, folder_name) in wanted {
            match folder_name {
                Some(_) => found.extend(below.next().into_iter().flatten()),
                None => found.push(Ok(path)),
            }
        }
        found
    }
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
    let entries =
        fs::read_dir(folder)?.map(|entry| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?))));
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    entries.sort_unstable_by(|one, other| one.0.cmp(&other.0));
    Ok(entries)
}

/// Opening a FIFO or a device could block for ever. A dangling link is kept, to be reported as unreadable.
fn is_file(path: &Path, kind: FileType) -> bool {
    kind.is_file() || (kind.is_symlink() && path.metadata().map_or(true, |target| target.is_file()))
}
