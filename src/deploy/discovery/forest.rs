//! Following each root in its turn, and keeping those that no other deploys.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::family::{Follower, Member};
use super::roots::{Root, Start, Turn};
use super::survey::Survey;
use super::tree::Tree;
use super::unused::Listed;
use crate::deploy::{Target, argo, flux};
use crate::document::Value;

/// What people call a folder of things that they no longer deploy.
const RETIRED: [&str; 5] = ["archive", "archived", "archives", "deprecated", "disabled"];

#[derive(Default)]
pub(super) struct Forest<'a> {
    trees: Vec<Tree<'a>>,
    /// How many trees read each file. A `Path` is slow to hash.
    readers: HashMap<OsString, usize>,
    starts: HashSet<&'a Path>,
    /// Those that Argo CD hands to a plugin.
    plugin_folders: HashSet<PathBuf>,
    /// An object of Flux gets to a cluster through Kustomizations here, which may complete it.
    pub patches_flux_objects: bool,
}

impl<'a> Forest<'a> {
    pub fn grow(
        follower: Follower<'_>,
        survey: &Survey<'a>,
        roots: BTreeMap<Turn, Vec<Root<'a>>>,
        listed: &Listed<'_>,
    ) -> Self {
        let (mut forest, reader) = (Self::default(), follower.repository.reader());
        for (turn, mut roots) in roots {
            let is_patch =
                |file: &Path| turn == Turn::Manifests && !listed.paths.contains(file) && listed.is_patch(file);
            roots.retain_mut(|root| root.retain(|file| forest.deploys(file) || is_patch(file)));
            // A root in the folder of a Flux Kustomization was left out by it.
            let flux_folders: HashSet<_> = forest.members().filter_map(|member| member.folder.as_deref()).collect();
            let is_off =
                |folder: &Path| flux_folders.contains(folder) || is_retired(folder, follower.repository.root());
            let grow = |root: &Root<'a>| Tree::grow(follower, survey, root, root.folder.ancestors().any(is_off));
            let trees: Vec<_> = roots.par_iter().flat_map(grow).collect();
            for tree in trees {
                let has_started = turn == Turn::Bootstrap && !tree.family.members.is_empty();
                if has_started && let Start::Files(files) = &tree.root.start {
                    forest.starts.extend(files);
                }
                forest.add(tree);
            }
        }
        forest.drop_deployed_roots();
        forest.plugin_folders = forest.declared().flat_map(|it| argo::plugin_folders(&reader, it)).collect();
        forest.patches_flux_objects =
            forest.trees.iter().any(|tree| tree.deploys_itself) || forest.declared().any(flux::patches_flux_objects);
        forest
    }

    fn declared(&self) -> impl Iterator<Item = &Value> {
        self.members().filter_map(|member| Some(&member.declared.as_ref()?.object))
    }

    fn members(&self) -> impl Iterator<Item = &Member> {
        self.trees.iter().flat_map(|tree| &tree.family.members)
    }

    fn add(&mut self, tree: Tree<'a>) {
        for file in &tree.files {
            match self.readers.get_mut(file.as_os_str()) {
                Some(count) => *count += 1,
                None => _ = self.readers.insert(file.into(), 1),
            }
        }
        self.trees.push(tree);
    }

    /// Roots of one turn are followed side by side, and one may turn out to deploy another.
    fn drop_deployed_roots(&mut self) {
        let mut sets_of_chart = HashMap::<_, usize>::default();
        let charts = self.trees.iter().filter(|tree| matches!(tree.root.start, Start::Chart));
        charts.for_each(|tree| *sets_of_chart.entry(tree.root.folder).or_default() += 1);
        let readers = &mut self.readers;
        self.trees.retain_mut(|tree| {
            let mut sets = sets_of_chart.get_mut(tree.root.folder).filter(|_| matches!(tree.root.start, Start::Chart));
            let own = |file: &Path| sets.as_deref().copied().unwrap_or(tree.files.contains(file).into());
            let is_root =
                tree.root.retain(|file| readers.get(file.as_os_str()).is_some_and(|&count| count > own(file)));
            if !is_root {
                tree.files.iter().for_each(|file| _ = readers.get_mut(file.as_os_str()).map(|count| *count -= 1));
                sets.iter_mut().for_each(|sets| **sets -= 1);
            }
            is_root
        });
        readers.retain(|_, count| *count > 0);
    }

    pub fn deploys(&self, file: &Path) -> bool {
        self.readers.contains_key(file.as_os_str())
    }

    /// Whether `file` is applied by hand, to start what the rest of a cluster follows from.
    pub fn starts_at(&self, file: &Path) -> bool {
        self.starts.contains(file)
    }

    pub fn is_for_plugin(&self, path: &Path) -> bool {
        !self.plugin_folders.is_empty() && path.ancestors().any(|folder| self.plugin_folders.contains(folder))
    }

    /// The targets, and the files that they read.
    pub fn finish(mut self, follower: Follower<'_>) -> (Vec<Target>, Vec<PathBuf>) {
        let (mut trees, mut targets) = (std::mem::take(&mut self.trees), Vec::new());
        trees
            .par_iter_mut()
            .for_each(|tree| tree.check_references(follower.written, follower.context.settings.version));
        trees.iter_mut().filter(|tree| self.is_for_plugin(tree.root.folder)).for_each(Tree::allow_for_plugin);
        trees.iter_mut().filter(|_| self.patches_flux_objects).for_each(Tree::allow_for_patches);
        trees.par_iter_mut().for_each(|tree| tree.add_inputs(follower.repository));
        trees.into_iter().for_each(|tree| tree.append_to(&mut targets));
        (targets, self.readers.into_keys().map(PathBuf::from).collect())
    }
}

fn is_retired(folder: &Path, top: &Path) -> bool {
    let name = folder.file_name().filter(|_| !top.starts_with(folder)).unwrap_or_default().to_string_lossy();
    RETIRED.contains(&name.trim_matches(['.', '_']))
}
