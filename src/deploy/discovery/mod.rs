//! Finding the targets of a repository: its roots, and all that they lead to.

mod family;
mod forest;
mod growth;
mod job;
mod roots;
mod survey;
#[cfg(test)]
pub(super) mod tests;
mod tree;
mod unused;

use std::ffi::OsString;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::fast::FixedState;
pub(crate) use survey::{is_target_file, may_declare_targets};

use self::family::{Follower, Renderings};
use self::forest::{Forest, Readers};
use self::job::Job;
use self::survey::{Survey, Written};
use self::unused::Listed;
use super::context::{Context, Settings};
use super::helm::Helm;
use super::inventory::Inventory;
use super::kustomize::{self, Kustomize};
use super::sources::Identity;
use super::{Target, Unchecked, flux};
use crate::document::{FileName, Position};
use crate::finding::{Finding, Region, Rule};
use crate::source::{Memo, PathSet, Reader, Repository};
use crate::values::Filling;

pub(super) const RULES: [&[&Rule]; 2] = [family::RULES, unused::RULES];

/// Renders the targets of a repository. Asked again, it redoes only those whose files have changed.
pub(crate) struct Deployer {
    settings: Settings,
    kustomize: Kustomize,
    helm: Helm,
    written: Memo<(OsString, bool), Written>,
    renderings: Renderings,
}

/// What a repository deploys.
#[derive(Debug, Default)]
pub(crate) struct Deployment {
    /// Parents come before their children.
    pub targets: Vec<Target>,
    /// About files that no target uses.
    pub findings: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,
    /// For the files that are checked as they lie.
    pub filling: Filling,
    readers: Readers,
    /// Parts of something that no target uses.
    parts: PathSet<PathBuf>,
    fragments: PathSet<PathBuf>,
}

impl Deployment {
    /// Whether `file` is judged through its targets, or is a part of something that cannot be judged as it lies.
    pub fn is_spoken_for(&self, file: &Path) -> bool {
        self.readers.of(file) > 0 || self.parts.contains(file)
    }

    /// Whether `file`, which nothing deploys, may lack fields: it is a patch, or patches would complete it.
    pub fn is_fragment(&self, file: &Path) -> bool {
        self.fragments.contains(file)
    }

    fn add_undeployed(&mut self, survey: &Survey<'_>, listed: &Listed<'_>, forest: &Forest<'_>) {
        for file in survey.files.iter().filter(|file| !forest.deploys(file) && !forest.starts_at(file)) {
            if listed.paths.contains(file) || survey.chart_that_owns(file).is_some() || forest.is_for_plugin(file) {
                self.parts.insert(file.clone());
                continue;
            }
            let is_patch = listed.is_patch(file);
            self.findings.extend(listed.warning(file, is_patch));
            let mut of_flux = survey.declaring.get(file).into_iter().flat_map(|written| &written.objects);
            if is_patch || (forest.patches_flux_objects && of_flux.any(flux::is_own_object)) {
                self.fragments.insert(file.clone());
            }
        }
    }
}

impl Deployer {
    pub fn new(settings: Settings) -> Self {
        let helm = Helm::new(settings.version, settings.helm_cache.clone(), Arc::clone(&settings.pulled));
        let (kustomize, written, renderings) = Default::default();
        Self { settings, kustomize, helm, written, renderings }
    }

    /// `files` are the absolute paths of the repository's YAML, JSON and kustomization files.
    pub fn discover(&self, repository: &Repository, files: &[PathBuf]) -> Deployment {
        let (reader, survey) = (repository.reader(), Survey::take(repository, files, &self.written));
        let mut filling = self.settings.filling.clone();
        filling.placeholders |= survey.substitutes && filling.values.is_empty();
        filling.sops |= survey.decrypts;
        let identity = survey.identity(&reader, &self.settings.remotes);
        let follower = self.follower(&reader, &identity, &survey.inventory, &filling);

        let listed = Listed::new(&survey, &reader);
        let forest =
            Forest::grow(follower, &survey, survey.roots(&reader, |file| listed.paths.contains(file)), &listed);
        let mut deployment =
            Deployment { unchecked: unused_components(repository, &survey, &forest), ..Deployment::default() };
        deployment.add_undeployed(&survey, &listed, &forest);
        let (mut targets, readers) = forest.finish();
        kustomize::drop_warnings_of_used_patches(&mut targets);
        Deployment { targets, filling, readers, ..deployment }
    }

    /// The kustomization in `folder` alone, as `kustomize build` would have it.
    pub fn render_folder(&self, repository: &Repository, folder: &Path) -> Option<Target> {
        let (identity, written) = (Identity::new(&[], std::iter::empty()), Inventory::default());
        let reader = repository.reader();
        let follower = self.follower(&reader, &identity, &written, &self.settings.filling);
        Some(follower.render(&Job::Overlay(folder.to_owned()))?.target)
    }

    fn follower<'a>(
        &'a self,
        reader: &'a Reader<'a>,
        identity: &'a Identity,
        written: &'a Inventory,
        loose_filling: &'a Filling,
    ) -> Follower<'a> {
        let Self { settings, kustomize, helm, renderings, .. } = self;
        let context = Context { settings, kustomize, helm, identity, loose_filling, api_versions: &[] };
        let context_hash = FixedState::default().hash_one((identity, loose_filling));
        Follower { reader, context, renderings, written, context_hash }
    }
}

fn unused_components(repository: &Repository, survey: &Survey<'_>, forest: &Forest<'_>) -> Vec<Unchecked> {
    let unused = survey
        .overlays
        .iter()
        .map(|(_, overlay)| overlay)
        .filter(|overlay| overlay.is_component && !forest.deploys(&overlay.file));
    let mut files: Vec<_> = unused.map(|component| repository.name(&component.file)).collect();
    files.sort_unstable();
    let unchecked = |file: FileName| {
        let at = Region::point_in(&file, Position::START);
        Unchecked { what: file.to_string(), reason: "a component that nothing uses", at }
    };
    files.into_iter().map(unchecked).collect()
}
