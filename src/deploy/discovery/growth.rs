//! What comes of one root, whatever the others are. It is kept for as long as its files stay as they are.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::family::{Family, Follower, Member, Seed};
use super::job::Job;
use super::roots::{Root, Start};
use super::survey::{Survey, written_folders};
use crate::deploy::object::Declaration;
use crate::deploy::{argo, flux, helm};
use crate::document::Value;
use crate::finding::Finding;
use crate::source::{Footprint, Memo, PathSet, Repository};

/// By a digest of the root and of the survey.
pub(super) type Growths = Memo<u64, Vec<Arc<Growth>>>;

pub(super) struct Growth {
    /// Parents first.
    pub members: Vec<Member>,
    /// The files that its targets read.
    pub files: PathSet<PathBuf>,
    /// Its declarations deploy the root itself, so it is all that its cluster has.
    pub deploys_itself: bool,
    /// It is switched off, so it may lack what a parent would give it.
    pub is_orphan: bool,
    /// Those that Argo CD hands to a plugin.
    pub plugin_folders: Vec<PathBuf>,
    /// Its Kustomizations patch objects of Flux.
    pub patches_flux_objects: bool,
}

impl Growth {
    /// A chart has one for each of its sets of values.
    pub fn of(follower: Follower<'_>, survey: &Survey<'_>, root: &Root<'_>, is_orphan: bool) -> Vec<Arc<Self>> {
        let (reader, folder) = (follower.reader, root.folder.to_owned());
        let follow_only = |seed: Seed<'_>, is_wanted: &dyn Fn(&Value) -> bool| {
            Self::new(follower, survey, root, follower.follow(seed, is_wanted, is_orphan), is_orphan)
        };
        // What a bootstrap holds beside its own declaration gets its variables and patches through that one.
        let names_root = |it: &Value| written_folders(reader, it).iter().any(|named| root.folder.starts_with(named));
        let follow = |seed: Seed<'_>| {
            let bootstrap = root.declares.then(|| follow_only(seed, &names_root)).filter(|it| it.deploys_itself);
            bootstrap.unwrap_or_else(|| follow_only(seed, &|_| true))
        };
        match &root.start {
            Start::Overlay(_) => vec![follow(Seed::Target(&Job::Overlay(folder)))],
            Start::Files(declaring) => vec![follow(Seed::Files { declaring, beside: survey.files_in(root.folder) })],
            Start::Chart => {
                let sets = helm::standalone(reader, &folder, &follower.context.settings.helm_values).len();
                // The first set is the defaults. What hands those on lacks all that an installer would add to them.
                let follow = |set| {
                    let is_wanted = |object: &Value| set > 0 || !argo::hands_on_values(object);
                    follow_only(Seed::Target(&Job::Chart(folder.clone(), set)), &is_wanted)
                };
                (0..sets).into_par_iter().map(follow).collect()
            }
        }
    }

    fn new(
        follower: Follower<'_>,
        survey: &Survey<'_>,
        root: &Root<'_>,
        Family { members, inventory }: Family,
        is_orphan: bool,
    ) -> Arc<Self> {
        let repository = follower.reader.repository();
        let files_of = |is_declared: bool| {
            let members = members.iter().filter(|member| member.declared.is_some() == is_declared);
            let read = Footprint::files_of(members.map(|member| &*member.target.footprint));
            survey.deployed_among(read, repository.root(), matches!(root.start, Start::Chart))
        };
        let mut files: PathSet<_> = files_of(true).collect();
        let deploys_itself = !root.clone().retain(|file| files.contains(file));
        if !deploys_itself {
            files.extend(files_of(false));
        }
        let declared = || members.iter().filter_map(|member| Some(&member.declared.as_ref()?.object));
        let plugin_folders = declared().flat_map(|it| argo::plugin_folders(follower.reader, it)).collect();
        let patches_flux_objects = deploys_itself || declared().any(flux::patches_flux_objects);
        let cluster = flux::Cluster {
            inventory: &inventory,
            written: (!deploys_itself).then_some(follower.written),
            has_kustomizations: declared().any(|it| Declaration::of(it) == Some(Declaration::Kustomization)),
            version: follower.context.settings.version,
        };
        let mut growth = Self { members, files, deploys_itself, is_orphan, plugin_folders, patches_flux_objects };
        growth.check_references(&cluster);
        growth.add_inputs(repository);
        Arc::new(growth)
    }

    fn check_references(&mut self, cluster: &flux::Cluster<'_>) {
        let members = &mut self.members;
        let of_flux = |(index, member): (usize, &Member)| {
            let declared = member.declared.clone()?;
            let sort = Declaration::of(&declared.object)?;
            matches!(sort, Declaration::Kustomization | Declaration::HelmRelease).then_some((index, sort, declared))
        };
        let declared: Vec<_> = members.iter().enumerate().filter_map(of_flux).collect();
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

    /// Makes each target use the files that declare it and its parents, so that naming one gives its verdict.
    fn add_inputs(&mut self, repository: &Repository) {
        let mut of_members: Vec<Arc<Footprint>> = Vec::new();
        for Member { target, inputs, .. } in &mut self.members {
            let (declaring, all) = (repository.reader(), repository.reader());
            inputs.iter().for_each(|file| declaring.depend_on(file));
            target.parent.into_iter().for_each(|parent| declaring.include(Arc::clone(&of_members[parent])));
            let declaring = declaring.finish();
            [&declaring, &target.footprint].into_iter().for_each(|part| all.include(Arc::clone(part)));
            target.footprint = all.finish();
            of_members.push(declaring);
        }
    }
}
