//! One root with all that it leads to.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::family::{Family, Follower, Member, Seed};
use super::job::Job;
use super::roots::{Root, Start};
use super::survey::{Survey, written_folders};
use crate::deploy::inventory::Inventory;
use crate::deploy::object::Declaration;
use crate::deploy::sources::MISSING_PATH;
use crate::deploy::{ClusterName, Target, argo, flux, helm};
use crate::document::Value;
use crate::finding::{Finding, Severity};
use crate::source::{Footprint, Repository};
use crate::version::KubernetesVersion;

pub(super) struct Tree<'a> {
    pub root: Root<'a>,
    pub family: Family,
    /// The files that its targets read.
    pub files: HashSet<PathBuf>,
    /// Its declarations deploy the root itself, so it is all that its cluster has.
    pub deploys_itself: bool,
    /// It is switched off, so it may lack what a parent would give it.
    is_orphan: bool,
}

impl<'a> Tree<'a> {
    /// A chart has a tree for each of its sets of values.
    pub fn grow(follower: Follower<'_>, survey: &Survey<'_>, root: &Root<'a>, is_orphan: bool) -> Vec<Self> {
        let (reader, folder) = (follower.repository.reader(), root.folder.to_owned());
        let follow_only = |seed: Seed<'_>, is_wanted: &dyn Fn(&Value) -> bool| {
            Self::new(follower, survey, root.clone(), follower.follow(seed, is_wanted, is_orphan), is_orphan)
        };
        // What a bootstrap holds beside its own declaration gets its variables and patches through that one.
        let names_root = |it: &Value| written_folders(&reader, it).iter().any(|named| root.folder.starts_with(named));
        let follow = |seed: Seed<'_>| {
            let bootstrap = root.declares.then(|| follow_only(seed, &names_root)).filter(|tree| tree.deploys_itself);
            bootstrap.unwrap_or_else(|| follow_only(seed, &|_| true))
        };
        match &root.start {
            Start::Overlay(_) => vec![follow(Seed::Target(&Job::Overlay(folder)))],
            Start::Files(declaring) => vec![follow(Seed::Files { declaring, beside: survey.files_in(root.folder) })],
            Start::Chart => {
                let sets = helm::standalone(&reader, &folder, &follower.context.settings.helm_values).len();
                // The first set is the defaults. What hands those on lacks all that an installer would add to them.
                let follow = |set| {
                    let is_wanted = |object: &Value| set > 0 || !argo::hands_on_values(object);
                    follow_only(Seed::Target(&Job::Chart(folder.clone(), set)), &is_wanted)
                };
                (0..sets).into_par_iter().map(follow).collect()
            }
        }
    }

    fn new(follower: Follower<'_>, survey: &Survey<'_>, root: Root<'a>, family: Family, is_orphan: bool) -> Self {
        let files_of = |is_declared: bool| -> HashSet<PathBuf> {
            let members = family.members.iter().filter(|member| member.declared.is_some() == is_declared);
            let read = Footprint::files_of(members.map(|member| &*member.target.footprint));
            survey.deployed_among(read, follower.repository.root(), matches!(root.start, Start::Chart))
        };
        let mut files = files_of(true);
        let deploys_itself = !root.clone().retain(|file| files.contains(file));
        if !deploys_itself {
            files.extend(files_of(false));
        }
        Self { root, family, files, deploys_itself, is_orphan }
    }

    pub fn check_references(&mut self, written: &Inventory, version: KubernetesVersion) {
        let Family { members, inventory } = &mut self.family;
        let of_flux = |(index, member): (usize, &Member)| {
            let declared = member.declared.clone()?;
            let sort = Declaration::of(&declared.object)?;
            matches!(sort, Declaration::Kustomization | Declaration::HelmRelease).then_some((index, sort, declared))
        };
        let declared: Vec<_> = members.iter().enumerate().filter_map(of_flux).collect();
        let has_kustomizations = declared.iter().any(|(_, sort, _)| *sort == Declaration::Kustomization);
        let written = (!self.deploys_itself).then_some(written);
        let cluster = flux::Cluster { inventory, written, has_kustomizations, version };
        // What a failed build would have made is missing for that reason.
        let has_failed = |it: &Member| {
            let rendering = &it.target.rendering;
            rendering.is_partial || (rendering.objects.is_empty() && rendering.findings.iter().any(Finding::fails))
        };
        let is_whole = !self.is_orphan && !members.iter().any(has_failed);
        for (index, sort, it) in &declared {
            let member = &mut members[*index];
            if is_whole {
                member.report(cluster.dangling(&it.object, &it.namespace));
            }
            if *sort == Declaration::Kustomization && !self.is_orphan {
                member.report(cluster.without_namespace(&member.target.rendering.objects, &it.object));
            }
        }
        let declarations: Vec<_> = declared.iter().map(|(index, _, it)| (*index, &it.object, &*it.namespace)).collect();
        flux::Cluster::circles(&declarations).into_iter().for_each(|(index, it)| members[index].report([it]));
    }

    /// For a root that nothing deploys: its objects of Flux may lack what would be patched into them.
    pub fn allow_for_patches(&mut self) {
        let is_idle = self.is_orphan || !self.root.declares;
        for target in self.family.members.iter_mut().filter(|_| is_idle).map(|member| &mut member.target) {
            if target.rendering.objects.iter().any(flux::is_own_object) {
                Arc::make_mut(&mut target.rendering).lacks_edits = true;
            }
        }
    }

    /// For a root that a plugin renders: what fails without the plugin may not fail with it.
    pub fn allow_for_plugin(&mut self) {
        let Some(member) = self.family.members.first_mut().filter(|member| member.declared.is_none()) else { return };
        let rendering = Arc::make_mut(&mut member.target.rendering);
        rendering.findings.iter_mut().for_each(|finding| finding.severity = Severity::Warning);
        argo::hide_plugin_placeholders(&mut rendering.objects);
    }

    /// Makes each target use the files that declare it and its parents, so that naming one gives its verdict.
    pub fn add_inputs(&mut self, repository: &Repository) {
        let mut of_members: Vec<Arc<Footprint>> = Vec::new();
        for Member { target, inputs, .. } in &mut self.family.members {
            let (declaring, all) = (repository.reader(), repository.reader());
            inputs.iter().for_each(|file| declaring.depend_on(file));
            target.parent.into_iter().for_each(|parent| declaring.include(Arc::clone(&of_members[parent])));
            let declaring = declaring.finish();
            [&declaring, &target.footprint].into_iter().for_each(|part| all.include(Arc::clone(part)));
            target.footprint = all.finish();
            of_members.push(declaring);
        }
    }

    pub fn append_to(self, targets: &mut Vec<Target>) {
        // The overlay that starts a cluster is replaced by the declaration that deploys it from then on.
        let skipped = usize::from(self.deploys_itself && !matches!(self.root.start, Start::Files(_)));
        let (first, mut clusters) = (targets.len(), HashMap::default());
        let is_missing_path = |finding: &Finding| finding.rule() == MISSING_PATH.id;
        let (root, values) = match (self.root.start, self.family.members.first()) {
            (Start::Overlay(file), _) => (file, None),
            (Start::Chart, first) => {
                (self.root.folder.join("Chart.yaml"), first.and_then(|it| it.target.name.rsplit_once(" with ")))
            }
            (Start::Files(_), _) => (self.root.folder.to_owned(), None),
        };
        let values = values.map(|(_, file)| file.to_owned()).unwrap_or_default();
        for Member { mut target, destination, .. } in self.family.members.into_iter().skip(skipped) {
            target.parent = target.parent.and_then(|parent| Some(first + parent.checked_sub(skipped)?));
            let (cluster, name) = clusters.entry(destination).or_insert_with_key(|destination: &String| {
                let variant = [values.clone(), destination.clone()];
                (targets.len(), Arc::new(ClusterName { root: root.clone(), variant }))
            });
            (target.cluster, target.cluster_name) = (*cluster, Some(Arc::clone(name)));
            if self.is_orphan && target.rendering.findings.iter().any(is_missing_path) {
                let findings = Arc::make_mut(&mut target.rendering).findings.iter_mut();
                findings.filter(|it| is_missing_path(it)).for_each(|finding| finding.severity = Severity::Warning);
            }
            targets.push(target);
        }
    }
}
