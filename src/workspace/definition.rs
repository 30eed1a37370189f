//! Going from a name to what it names.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{Workspace, within};
use crate::assist::Location;
use crate::assist::reference::{Reference, definition_in};
use crate::document::{self, FileName, Position, Tree};
use crate::schema;
use crate::source::{Files, Found, KUSTOMIZATION_NAMES, git, is_kustomization_name, normalized};

impl Workspace {
    /// Where the file, folder or object is that the value at this place names. Of several objects, the nearest.
    pub fn definitions(&self, file: impl AsRef<Path>, at: Position) -> Vec<Location> {
        let file = normalized(file.as_ref());
        let (folder, is_kustomization) =
            (normalized(&file.join("..")), file.file_name().is_some_and(is_kustomization_name));
        let top = &self.top_around(&folder);
        within(self.threads.as_deref(), || {
            match self.outline(&file, at).and_then(|outline| Reference::at_cursor(&outline, is_kustomization)) {
                Some(Reference::Path { written, base }) => {
                    let written = written.trim_start_matches('/');
                    let starts = [top.join(base.unwrap_or_default()), top.to_owned(), folder.clone()];
                    let starts = starts.iter().skip(if is_kustomization { 2 } else { 0 });
                    let found = starts.filter_map(|start| self.file_for(normalized(&start.join(written)))).take(1);
                    found.map(|file| Location { file, position: Position::START }).collect()
                }
                Some(Reference::Object { kind, name, is_own }) => {
                    let mut found = self.objects_named(top, &kind, &name);
                    let nearness =
                        |it: &Location| it.file.iter().zip(&file).take_while(|(one, other)| one == other).count();
                    let own = found.iter().rposition(|it| it.file == file && it.position <= at);
                    // An object's own name leads to its namesakes: the base that it patches, or its patches.
                    if let Some(own) = own.filter(|_| is_own) {
                        found.remove(own);
                        return found;
                    }
                    let nearest = found.iter().map(nearness).max();
                    found.into_iter().filter(|it| Some(nearness(it)) == nearest).collect()
                }
                None => Vec::new(),
            }
        })
    }

    /// The file itself, or the one that stands for a folder.
    fn file_for(&self, path: PathBuf) -> Option<PathBuf> {
        if !self.files.is_folder(&path) {
            return self.files.is_file(&path).then_some(path);
        }
        let mut heads = KUSTOMIZATION_NAMES.iter().chain(&["Chart.yaml"]).map(|name| path.join(name));
        heads.find(|head| self.files.is_file(head)).or_else(|| self.files_below(&path).into_iter().next())
    }

    pub(super) fn files_below(&self, folder: &Path) -> Vec<PathBuf> {
        let found = self.planner.walk(folder).into_iter();
        found.filter_map(Found::into_file).collect()
    }

    fn objects_named(&self, top: &Path, kind: &str, name: &str) -> Vec<Location> {
        let in_file = |file: PathBuf| documents_with(name, &file, &*self.files);
        let trees: Vec<_> = self.files_below(top).into_par_iter().flat_map_iter(in_file).collect();
        let objects = trees.iter().flat_map(|tree| schema::objects(tree.root()));
        let found = objects.filter_map(|object| definition_in(object.node, kind, name));
        found
            .filter_map(|node| Some(Location { file: node.file().path()?.into(), position: node.position() }))
            .collect()
    }

    /// The top of the work tree, or else the working directory, if the absolute `folder` lies within one.
    pub(super) fn top_around(&self, folder: &Path) -> PathBuf {
        let here = Some(normalized(Path::new("."))).filter(|here| folder.starts_with(here));
        git::top_of(folder, &*self.files).or(here.as_deref()).unwrap_or(folder).to_owned()
    }
}

/// None, unless the file holds `word`. Searching for that is much quicker than parsing.
pub(super) fn documents_with(word: &str, file: &Path, files: &dyn Files) -> Vec<Tree> {
    let bytes = files.read(file).unwrap_or_default();
    if !document::decoded(&bytes).contains(word) {
        return Vec::new();
    }
    document::parse_file(&FileName::new(file), &bytes).into_iter().flatten().collect()
}
