//! The files below a folder that may hold manifests.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;

use super::{Excludes, FileKind, Files, assembly, git, normalized};

pub(crate) const KUSTOMIZATION_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const IGNORE_FILE: &str = ".gitignore";
/// git's own, and the one for pulled files.
const PRIVATE_FOLDERS: [&str; 2] = [".git", ".validate"];

/// What a walk comes upon. Each path starts with the folder as it was named.
#[derive(Debug)]
pub(crate) enum Found {
    File(PathBuf),
    /// A file or folder that `.gitignore` hides.
    Ignored(PathBuf),
    /// A link to a folder that is not followed, since it leaves the repository.
    LinkedFolder(PathBuf),
    Failure(String),
}

impl Found {
    pub fn into_file(self) -> Option<PathBuf> {
        if let Self::File(file) = self { Some(file) } else { None }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Walk<'a> {
    pub files: &'a dyn Files,
    pub excludes: &'a [Excludes],
    pub reads_gitignore: bool,
    /// Which files to take, by their names.
    pub takes: fn(&OsStr) -> bool,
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

/// What `.gitignore` may hide.
#[derive(Clone, Copy, PartialEq)]
enum Hides {
    Anything,
    /// The files of a folder that the user named are meant to be checked, unlike a `node_modules` within it.
    Folders,
    Nothing,
}

/// One folder on the way down.
#[derive(Clone, Copy)]
struct Stop<'a> {
    named: &'a Path,
    absolute: &'a Path,
    ignores: Option<&'a Ignores<'a>>,
    hides: Hides,
    /// The real paths of the folders that have been walked already.
    done: &'a [PathBuf],
}

pub(crate) fn is_kustomization_name(name: &OsStr) -> bool {
    KUSTOMIZATION_NAMES.iter().any(|known| name == *known)
}

pub(crate) fn may_hold_manifests(file: &OsStr) -> bool {
    let name = file.as_encoded_bytes();
    let extension = name.iter().rposition(|&byte| byte == b'.').filter(|&dot| dot > 0).map(|dot| &name[dot + 1..]);
    let is_known = |extension: &[u8]| {
        ["yaml", "yml", "json", "template"].iter().any(|known| extension.eq_ignore_ascii_case(known.as_bytes()))
    };
    extension.is_some_and(is_known) || is_kustomization_name(file)
}

impl Walk<'_> {
    /// In the order of their names, and then those in linked folders.
    pub fn below(self, folder: &Path) -> Vec<Found> {
        let absolute = normalized(folder);
        let top = git::top_of(&absolute, self.files);
        // As for git, a `.gitignore` above the repository does not count.
        let above: Vec<_> =
            absolute.ancestors().skip(1).take_while(|above| top.is_some_and(|top| above.starts_with(top))).collect();
        let hides = match above.is_empty() {
            _ if !self.reads_gitignore => Hides::Nothing,
            true => Hides::Anything,
            false => Hides::Folders,
        };
        let start = Stop { named: folder, absolute: &absolute, ignores: None, hides, done: &[] };
        let found = self.with_tracked(self.descend(&above, start), folder);
        self.with_linked(found, &absolute, top)
    }

    /// Gathers the ignore files of the folders `above`, which come nearest first.
    fn descend(self, above: &[&Path], stop: Stop<'_>) -> Vec<Found> {
        let [nearer @ .., top] = above else {
            let own = self.read_ignores(stop);
            let ignores = own.as_ref().or(stop.ignores).filter(|_| stop.hides == Hides::Folders);
            let hides_all = ignores.is_some_and(|ignores| ignores.cover(&stop.absolute.join("\u{1}"), true));
            return self.within(Stop { hides: if hides_all { Hides::Nothing } else { stop.hides }, ..stop });
        };
        let own = self.read_ignores(Stop { absolute: top, ..stop });
        let ignores = own.as_ref().or(stop.ignores);
        let is_hidden = ignores.is_some_and(|ignores| ignores.cover(nearer.last().unwrap_or(&stop.absolute), true));
        self.descend(nearer, Stop { ignores, hides: if is_hidden { Hides::Nothing } else { stop.hides }, ..stop })
    }

    fn read_ignores<'a>(self, Stop { absolute, ignores, hides, .. }: Stop<'a>) -> Option<Ignores<'a>> {
        let file = absolute.join(IGNORE_FILE);
        let bytes = (hides != Hides::Nothing && self.files.is_file(&file)).then(|| self.files.read(&file))?.ok()?;
        let mut builder = GitignoreBuilder::new(absolute);
        // Like git, it passes over lines that it cannot read.
        String::from_utf8_lossy(&bytes)
            .trim_start_matches('\u{feff}')
            .lines()
            .for_each(|line| _ = builder.add_line(None, line));
        Some(Ignores { own: builder.build().ok()?, above: ignores })
    }

    fn within(self, stop: Stop<'_>) -> Vec<Found> {
        let Stop { named, absolute, hides, done, .. } = stop;
        let mut entries = match self.files.list(named) {
            Ok(entries) => entries,
            Err(error) => return vec![Found::Failure(format!("cannot read {}: {error}", named.display()))],
        };
        let has_file = |wanted| entries.iter().any(|(name, kind)| name == wanted && *kind == FileKind::File);
        if has_file(assembly::MARKER) && has_file(assembly::MANIFEST) {
            return self.assembly(named);
        }
        entries.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        let own = entries.iter().any(|(name, _)| name == IGNORE_FILE).then(|| self.read_ignores(stop)).flatten();
        let ignores = own.as_ref().or(stop.ignores).filter(|_| hides != Hides::Nothing);
        entries.retain(|(name, kind)| {
            let is_wanted = match kind {
                FileKind::Folder => {
                    !PRIVATE_FOLDERS.iter().any(|it| name == it) && !done.iter().any(|it| *it == absolute.join(name))
                }
                FileKind::File => (self.takes)(name),
                FileKind::Link => (self.takes)(name) || self.files.is_folder(&named.join(name)),
                FileKind::Other => false,
            };
            is_wanted && !self.is_excluded(&named.join(name))
        });
        let is_ignored = |(name, kind): &(OsString, FileKind)| {
            let is_folder = *kind == FileKind::Folder;
            (is_folder || hides == Hides::Anything)
                && ignores.is_some_and(|it| it.cover(&absolute.join(name), is_folder))
        };
        let entries: Vec<_> = entries.into_iter().map(|entry| (is_ignored(&entry), entry)).collect();
        let folders: Vec<_> =
            entries.iter().filter(|(is_ignored, (_, kind))| !is_ignored && *kind == FileKind::Folder).collect();
        let below = folders.into_par_iter().map(|(_, (name, _))| {
            self.within(Stop { named: &named.join(name), absolute: &absolute.join(name), ignores, ..stop })
        });
        let mut below = below.collect::<Vec<_>>().into_iter();
        let mut found = Vec::with_capacity(entries.len());
        for (is_ignored, (name, kind)) in &entries {
            match kind {
                _ if *is_ignored => found.push(Found::Ignored(named.join(name))),
                FileKind::Folder => found.extend(below.next().into_iter().flatten()),
                FileKind::Link => found.extend(self.link(named.join(name))),
                _ => found.push(Found::File(named.join(name))),
            }
        }
        found
    }

    fn assembly(self, folder: &Path) -> Vec<Found> {
        log::debug!("{}: a CDK assembly, of which only the templates are taken", folder.display());
        match assembly::templates(folder, self.files) {
            Ok(templates) => {
                templates.into_iter().filter(|it| !self.is_excluded(it)).filter_map(|it| self.link(it)).collect()
            }
            Err(failure) => vec![Found::Failure(failure)],
        }
    }

    fn is_excluded(self, path: &Path) -> bool {
        let is_excluded = self.excludes.iter().any(|excludes| excludes.cover(path));
        if is_excluded {
            log::debug!("{}: left out, since it is excluded", path.display());
        }
        is_excluded
    }

    /// A link from a pull request must not get a line of a private key into a report, or open a FIFO, which blocks.
    fn link(self, link: PathBuf) -> Option<Found> {
        // One that leads nowhere is reported when it cannot be opened.
        let Ok(target) = self.files.resolve(&link) else { return Some(Found::File(link)) };
        let is_near = || self.files.resolve(Path::new(".")).is_ok_and(|here| target.starts_with(here));
        Some(match self.files.metadata(&target).ok()?.kind {
            FileKind::Folder => Found::LinkedFolder(link),
            FileKind::File if target.file_name().is_some_and(self.takes) || is_near() => Found::File(link),
            FileKind::File => Found::Failure(format!(
                "{} links to a file outside the working directory that is not named as YAML or JSON; name the link itself \
                 to check it, or leave it out with --exclude",
                link.display()
            )),
            _ => return None,
        })
    }

    /// `.gitignore` does not apply to what git tracks.
    fn with_tracked(self, found: Vec<Found>, folder: &Path) -> Vec<Found> {
        if !found.iter().any(|found| matches!(found, Found::Ignored(_))) {
            return found;
        }
        let mut tracked: Vec<_> = git::tracked_but_ignored(folder).into_iter().map(|file| folder.join(file)).collect();
        tracked.retain(|file| {
            file.file_name().is_some_and(self.takes) && self.files.is_file(file) && !self.is_excluded(file)
        });
        tracked.sort();
        let restore = |found| {
            let Found::Ignored(hidden) = found else { return vec![found] };
            let within = tracked[tracked.partition_point(|file| *file < hidden)..]
                .iter()
                .take_while(|file| file.starts_with(&hidden));
            let files: Vec<_> = within.filter_map(|file| self.link(file.clone())).collect();
            if files.is_empty() { vec![Found::Ignored(hidden)] } else { files }
        };
        found.into_iter().flat_map(restore).collect()
    }

    /// Follows each link to a folder of the repository that has not been walked yet.
    fn with_linked(self, mut found: Vec<Found>, folder: &Path, top: Option<&Path>) -> Vec<Found> {
        let is_link = |found: &Found| matches!(found, Found::LinkedFolder(_));
        if !found.iter().any(is_link) {
            return found;
        }
        let real = |path: &Path| self.files.resolve(path).unwrap_or_else(|_| path.to_owned());
        let (bounds, mut done) = ([real(top.unwrap_or(Path::new("."))), real(folder)], vec![real(folder)]);
        let mut pending: std::collections::VecDeque<_> = found.extract_if(.., |found| is_link(found)).collect();
        while let Some(next) = pending.pop_front() {
            let Found::LinkedFolder(link) = &next else {
                found.push(next);
                continue;
            };
            let target = real(link);
            let leads_up = link.parent().is_some_and(|home| real(home).starts_with(&target));
            if !bounds.iter().any(|bound| target.starts_with(bound)) {
                found.push(next);
            } else if !leads_up && !done.iter().any(|walked| target.starts_with(walked)) {
                pending.extend(self.within(Stop {
                    named: link,
                    absolute: &target,
                    ignores: None,
                    hides: Hides::Nothing,
                    done: &done,
                }));
                done.push(target);
            }
        }
        found
    }

    /// The files that `path` stands for: itself, or those in the folder that are not hidden.
    pub fn expand(files: &dyn Files, path: &Path, takes: fn(&OsStr) -> bool) -> Result<Vec<PathBuf>, String> {
        if !files.is_folder(path) {
            return Ok(vec![path.to_owned()]);
        }
        // A mounted ConfigMap has each file a second time in a hidden folder.
        let is_hidden = |file: &Path| {
            file.strip_prefix(path).is_ok_and(|it| it.iter().any(|name| name.as_encoded_bytes().starts_with(b".")))
        };
        let mut paths = Vec::new();
        // Downloaded schemas are often ignored by git, so `.gitignore` does not count here.
        for found in (Walk { files, excludes: &[], reads_gitignore: false, takes }).below(path) {
            match found {
                Found::File(file) if !is_hidden(&file) => paths.push(file),
                Found::Failure(failure) => return Err(failure),
                _ => {}
            }
        }
        if paths.is_empty() { Err(format!("{} holds no YAML or JSON file", path.display())) } else { Ok(paths) }
    }
}
