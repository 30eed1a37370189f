//! The YAML and JSON files below a folder.

use std::ffi::{OsStr, OsString};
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
        let mut entries = match sorted_entries(folder) {
            Ok(entries) => entries,
            Err(error) => return vec![Err(format!("cannot read {}: {error}", folder.display()))],
        };
        let own = entries.iter().any(|(name, _)| name == IGNORE_FILE).then(|| self.read(absolute, ignores)).flatten();
        let ignores = own.as_ref().or(ignores);
        let is_left_out = |name: &OsStr, kind: FileType| {
            ignores.is_some_and(|ignores| ignores.cover(&absolute.join(name), kind.is_dir()))
                || self.excludes.iter().any(|excludes| excludes.cover(&folder.join(name)))
        };
        entries.retain(|(name, kind)| {
            (if kind.is_dir() { name != ".git" } else { is_yaml_or_json(name) }) && !is_left_out(name, *kind)
        });
        let folders: Vec<_> = entries.iter().filter(|(_, kind)| kind.is_dir()).collect();
        let within = |(name, _): &(OsString, _)| self.within(&folder.join(name), &absolute.join(name), ignores);
        let mut below = folders.into_par_iter().map(within).collect::<Vec<_>>().into_iter();
        let mut found = Vec::with_capacity(entries.len());
        for (name, kind) in &entries {
            if kind.is_dir() {
                found.extend(below.next().into_iter().flatten());
            } else if kind.is_symlink() {
                found.extend(linked_file(folder.join(name)));
            } else if kind.is_file() {
                found.push(Ok(folder.join(name)));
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

/// A link from a pull request must not get a line of a private key into a report, or open a FIFO, which blocks.
fn linked_file(link: PathBuf) -> Option<Found> {
    // One that leads nowhere is reported when it cannot be opened.
    let Ok(target) = link.canonicalize() else { return Some(Ok(link)) };
    let is_near = || Path::new(".").canonicalize().is_ok_and(|here| target.starts_with(here));
    target.is_file().then(|| match target.file_name().is_some_and(is_yaml_or_json) || is_near() {
        true => Ok(link),
        false => Err(format!(
            "{} links to a file outside the working directory that is not named as YAML or JSON; name the link itself \
             to check it, or leave it out with --exclude",
            link.display()
        )),
    })
}
