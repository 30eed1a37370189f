//! Following each root in its turn, and keeping those that no other deploys.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::family::Follower;
use super::growth::Growth;
use super::roots::{Root, Start, Turn};
use super::survey::Survey;
use super::tree::{Allowances, Tree};
use super::unused::Listed;
use crate::deploy::Target;
use crate::source::{PathMap, PathSet};

/// What people call a folder of things that they no longer deploy.
const RETIRED: [&str; 5] = ["archive", "archived", "archives", "deprecated", "disabled"];

#[derive(Default)]
pub(super) struct Forest<'a> {
    trees: Vec<Tree<'a>>,
    readers: Readers,
    starts: PathSet<&'a Path>,
    /// Those that Argo CD hands to a plugin.
    plugin_folders: PathSet<PathBuf>,
    /// An object of Flux gets to a cluster through Kustomizations here, which may complete it.
    pub patches_flux_objects: bool,
}

/// How many trees read each file.
#[derive(Debug, Default)]
pub(super) struct Readers(PathMap<PathBuf, usize>);

impl Readers {
    pub fn of(&self, file: &Path) -> usize {
        self.0.get(file).copied().unwrap_or(0)
    }

    pub fn add(&mut self, file: &Path) {
        match self.0.get_mut(file) {
            Some(count) => *count += 1,
            None => _ = self.0.insert(file.to_owned(), 1),
        }
    }

    fn remove(&mut self, file: &Path) {
        self.0.get_mut(file).into_iter().for_each(|count| *count -= 1);
    }
}

impl<'a> Forest<'a> {
    pub fn grow(
        follower: Follower<'_>,
        survey: &Survey<'a>,
        roots: BTreeMap<Turn, Vec<Root<'a>>>,
        listed: &Listed<'_>,
    ) -> Self {
        let (mut forest, top) = (Self::default(), follower.reader.repository().root());
        for (turn, roots) in roots {
            let is_patch =
                |file: &Path| turn == Turn::Manifests && !listed.paths.contains(file) && listed.is_patch(file);
            let is_left =
                |mut root: Root<'a>| root.retain(|file| forest.deploys(file) || is_patch(file)).then_some(root);
            // A root in the folder of a Flux Kustomization was left out by it.
            let members = forest.growths().flat_map(|growth| &growth.members);
            let flux_folders: PathSet<_> = members.filter_map(|member| member.folder.as_deref()).collect();
            let is_off = |folder: &Path| flux_folders.covers(folder) || is_retired(folder, top);
            let grow = |root: Root<'a>| Tree::grow(follower, survey, &root, is_off(root.folder));
            let trees: Vec<_> = roots.into_par_iter().filter_map(is_left).flat_map(grow).collect();
            for tree in trees {
                let has_started = turn == Turn::Bootstrap && !tree.growth.members.is_empty();
                if has_started && let Start::Files(files) = &tree.root.start {
                    forest.starts.extend(files.iter().copied());
                }
                tree.growth.files.iter().for_each(|file| forest.readers.add(file));
                forest.trees.push(tree);
            }
        }
        forest.drop_deployed_roots();
        forest.plugin_folders = forest.growths().flat_map(|growth| growth.plugin_folders.iter().cloned()).collect();
        forest.patches_flux_objects = forest.trees.iter().any(|tree| tree.growth.patches_flux_objects);
        forest
    }

    fn growths(&self) -> impl Iterator<Item = &Growth> {
        self.trees.iter().map(|tree| Arc::as_ref(&tree.growth))
    }

    /// Roots of one turn are followed side by side, and one may turn out to deploy another.
    fn drop_deployed_roots(&mut self) {
        let mut sets_of_chart = HashMap::<_, usize>::default();
        let charts = self.trees.iter().filter(|tree| matches!(tree.root.start, Start::Chart));
        charts.for_each(|tree| *sets_of_chart.entry(tree.root.folder).or_default() += 1);
        let readers = &mut self.readers;
        self.trees.retain_mut(|tree| {
            let mut sets = sets_of_chart.get_mut(tree.root.folder).filter(|_| matches!(tree.root.start, Start::Chart));
            let own = |file: &Path| sets.as_deref().copied().unwrap_or(tree.growth.files.contains(file).into());
            let is_root = tree.root.retain(|file| readers.of(file) > own(file));
            if !is_root {
                tree.growth.files.iter().for_each(|file| readers.remove(file));
                sets.iter_mut().for_each(|sets| **sets -= 1);
            }
            is_root
        });
    }

    pub fn deploys(&self, file: &Path) -> bool {
        self.readers.of(file) > 0
    }

    /// Whether `file` is applied by hand, to start what the rest of a cluster follows from.
    pub fn starts_at(&self, file: &Path) -> bool {
        self.starts.contains(file)
    }

    pub fn is_for_plugin(&self, path: &Path) -> bool {
        self.plugin_folders.covers(path)
    }

    /// The targets, and the files that they read.
    pub fn finish(mut self) -> (Vec<Target>, Readers) {
        let mut targets = Vec::with_capacity(self.growths().map(|growth| growth.members.len()).sum());
        for tree in std::mem::take(&mut self.trees) {
            let for_plugin = self.is_for_plugin(tree.root.folder);
            tree.append_to(&mut targets, Allowances { for_plugin, for_patches: self.patches_flux_objects });
        }
        (targets, self.readers)
    }
}

fn is_retired(folder: &Path, top: &Path) -> bool {
    let mut names = folder.strip_prefix(top).into_iter().flatten();
    names.any(|name| RETIRED.contains(&name.to_string_lossy().trim_matches(['.', '_'])))
}
