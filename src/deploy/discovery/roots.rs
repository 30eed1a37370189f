//! Where rendering starts: what nothing in the repository is known to deploy.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::survey::{Survey, written_folders};
use crate::deploy::object::Declaration;
use crate::document::Value;
use crate::source::{PathSet, Reader};

#[derive(Clone, Debug, Hash)]
pub(super) enum Start<'a> {
    /// A kustomization that no other lists, by its file.
    Overlay(PathBuf),
    /// A chart that is part of no other.
    Chart,
    /// The files of one folder that hold declarations, and that no kustomization lists.
    Files(Vec<&'a Path>),
}

#[derive(Clone, Debug, Hash)]
pub(super) struct Root<'a> {
    pub folder: &'a Path,
    pub start: Start<'a>,
    /// It may hold Kustomizations or Applications.
    pub declares: bool,
}

/// The order in which roots are tried. One that an earlier root turns out to deploy is never rendered on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Turn {
    /// It has Kustomizations or Applications, and no other is written to deploy it.
    Bootstrap,
    /// It has them, and may be deployed by others.
    Declaring,
    Manifests,
    /// Any of the above may hold a release of it.
    Chart,
}

impl Root<'_> {
    /// Drops what `is_deployed`, and tells whether anything is left.
    pub fn retain(&mut self, is_deployed: impl Fn(&Path) -> bool) -> bool {
        match &mut self.start {
            Start::Overlay(file) => !is_deployed(file),
            Start::Chart => !is_deployed(&self.folder.join("Chart.yaml")),
            Start::Files(files) => {
                files.retain(|file| !is_deployed(file));
                !files.is_empty()
            }
        }
    }
}

impl<'a> Survey<'a> {
    /// `is_listed` tells the files that are no roots.
    pub fn roots(&self, reader: &Reader<'_>, is_listed: impl Fn(&Path) -> bool) -> BTreeMap<Turn, Vec<Root<'a>>> {
        let folders_of = |object: &Value| written_folders(reader, object);
        let deployed: PathSet<_> = self.leading().flat_map(folders_of).collect();
        let turn_of = |folder: &Path, files: &[&Path]| {
            let written = files.iter().filter_map(|file| self.declaring.get(file));
            let mut own = written.flat_map(|written| &written.leading).peekable();
            if own.peek().is_none() {
                return Turn::Manifests;
            }
            let names_itself = own.flat_map(folders_of).any(|own| folder.starts_with(own));
            if deployed.covers(folder) && !names_itself { Turn::Declaring } else { Turn::Bootstrap }
        };

        let mut roots: BTreeMap<Turn, Vec<Root<'a>>> = BTreeMap::new();
        let mut add = |turn, folder, start| {
            roots.entry(turn).or_default().push(Root { folder, start, declares: turn <= Turn::Declaring })
        };
        let turn_of_overlay = |folder: &'a Path| {
            let reached: Vec<_> = self.reached_from([folder], |_| true).iter().copied().collect();
            Some((turn_of(folder, &reached), folder, Start::Overlay(self.overlays.get(folder)?.file.clone())))
        };
        for (turn, folder, start) in self.top_overlays().into_par_iter().filter_map(turn_of_overlay).collect::<Vec<_>>()
        {
            add(turn, folder, start);
        }
        let mut loose: BTreeMap<&Path, Vec<&Path>> = BTreeMap::new();
        for (file, written) in self.declaring.iter() {
            if !is_listed(file) && written.objects.iter().any(|object| Declaration::of(object).is_some()) {
                loose.entry(file.parent().unwrap_or(file)).or_default().push(file);
            }
        }
        for (folder, mut files) in loose {
            files.sort_unstable();
            add(turn_of(folder, &files), folder, Start::Files(files));
        }
        let subcharts = self.subcharts(reader);
        for (&folder, &declares) in self.charts.iter().filter(|(folder, _)| !subcharts.contains(folder)) {
            add(if declares { Turn::Declaring } else { Turn::Chart }, folder, Start::Chart);
        }
        roots.values_mut().for_each(|roots| roots.sort_by_key(|root| root.folder));
        roots
    }

    /// Those that no overlay uses, itself or through components, and one of each circle that nothing else leads to.
    fn top_overlays(&self) -> Vec<&'a Path> {
        let overlays: Vec<_> =
            self.overlays.iter().filter(|(_, it)| !it.is_component).map(|(&folder, _)| folder).collect();
        let used = self.reached_from(overlays.iter().copied(), |_| true);
        let (mut tops, mut rest): (Vec<_>, Vec<_>) = overlays.into_iter().partition(|folder| !used.contains(folder));
        let mut reached = self.reached_from(tops.iter().copied(), |_| true);
        rest.retain(|folder| !reached.contains(folder));
        rest.sort_unstable();
        for folder in rest {
            if !reached.contains(folder) {
                let more = self.reached_from([folder], |path| !reached.contains(path));
                reached.extend(more.iter().copied());
                tops.push(folder);
            }
        }
        tops
    }

    /// All that the kustomizations of `folders` list, and what that lists in turn, as far as it `is_wanted`.
    pub fn reached_from<'s>(
        &'s self,
        folders: impl IntoIterator<Item = &'s Path>,
        is_wanted: impl Fn(&Path) -> bool,
    ) -> PathSet<&'s Path> {
        let (mut reached, mut pending) = (PathSet::default(), Vec::from_iter(folders));
        while let Some(folder) = pending.pop() {
            let named = self.overlays.get(folder).into_iter().flat_map(|overlay| &overlay.named);
            pending.extend(named.map(PathBuf::as_path).filter(|path| is_wanted(path) && reached.insert(*path)));
        }
        reached
    }
}
