//! One root with all that it leads to, as it stands among the others.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::family::Follower;
use super::growth::Growth;
use super::roots::{Root, Start};
use super::survey::Survey;
use crate::deploy::sources::MISSING_PATH;
use crate::deploy::{ClusterName, Target, argo, flux};
use crate::finding::{Finding, Severity};

pub(super) struct Tree<'a> {
    pub root: Root<'a>,
    pub growth: Arc<Growth>,
}

/// What the other roots tell of this one.
#[derive(Clone, Copy)]
pub(super) struct Allowances {
    /// A plugin renders it.
    pub for_plugin: bool,
    /// Objects of Flux are patched on their way to a cluster.
    pub for_patches: bool,
}

impl<'a> Tree<'a> {
    /// A chart has a tree for each of its sets of values.
    pub fn grow(follower: Follower<'_>, survey: &Survey<'_>, root: &Root<'a>, is_orphan: bool) -> Vec<Self> {
        let key = FixedState::default().hash_one((root, is_orphan, survey.digest, follower.context_hash));
        let growths = follower
            .renderings
            .growths
            .get(follower.reader, &key, |reader| Growth::of(Follower { reader, ..follower }, survey, root, is_orphan));
        growths.iter().map(|growth| Self { root: root.clone(), growth: Arc::clone(growth) }).collect()
    }

    pub fn append_to(self, targets: &mut Vec<Target>, allowances: Allowances) {
        let Growth { members, deploys_itself, is_orphan, .. } = &*self.growth;
        // The overlay that starts a cluster is replaced by the declaration that deploys it from then on.
        let skipped = usize::from(*deploys_itself && !matches!(self.root.start, Start::Files(_)));
        let (first, mut clusters) = (targets.len(), HashMap::default());
        let (root, values) = match (self.root.start, members.first()) {
            (Start::Overlay(file), _) => (file, None),
            (Start::Chart, first) => {
                (self.root.folder.join("Chart.yaml"), first.and_then(|it| it.target.name.rsplit_once(" with ")))
            }
            (Start::Files(_), _) => (self.root.folder.to_owned(), None),
        };
        let values = values.map_or("", |(_, file)| file);
        for member in members.iter().skip(skipped) {
            let mut target = member.target.clone();
            target.parent = target.parent.and_then(|parent| Some(first + parent.checked_sub(skipped)?));
            let (cluster, name) = clusters.entry(&member.destination).or_insert_with(|| {
                let variant = [values.to_owned(), member.destination.clone()];
                (targets.len(), Arc::new(ClusterName { root: root.clone(), variant }))
            });
            (target.cluster, target.cluster_name) = (*cluster, Some(Arc::clone(name)));
            if allowances.for_plugin && member.declared.is_none() {
                allow_for_plugin(&mut target);
            }
            if allowances.for_patches && (*is_orphan || !self.root.declares) {
                allow_for_patches(&mut target);
            }
            if *is_orphan {
                allow_for_missing_paths(&mut target);
            }
            targets.push(target);
        }
    }
}

/// What fails without the plugin may not fail with it.
fn allow_for_plugin(target: &mut Target) {
    let rendering = Arc::make_mut(&mut target.rendering);
    rendering.findings.iter_mut().for_each(|finding| finding.severity = Severity::Warning);
    argo::hide_plugin_placeholders(&mut rendering.objects);
}

/// The objects of Flux in what nothing deploys may lack what would be patched into them.
fn allow_for_patches(target: &mut Target) {
    if target.rendering.objects.iter().any(flux::is_own_object) {
        Arc::make_mut(&mut target.rendering).lacks_edits = true;
    }
}

/// What is switched off may name a folder that has gone since.
fn allow_for_missing_paths(target: &mut Target) {
    let is_missing_path = |finding: &Finding| finding.rule() == MISSING_PATH.id;
    if target.rendering.findings.iter().any(is_missing_path) {
        let findings = Arc::make_mut(&mut target.rendering).findings.iter_mut();
        findings.filter(|it| is_missing_path(it)).for_each(|finding| finding.severity = Severity::Warning);
    }
}
