//! Changes that make Flux or Argo CD delete data.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::pairing::{Identity, OldSide};
use crate::deploy::pruning::{PRUNED_DATA, is_protected, loss};
use crate::finding::Finding;
use crate::workspace::plan::Planned;
use crate::workspace::rendered::label_of;

impl OldSide {
    /// A warning for each object with data that the new `targets` would delete.
    pub(in crate::workspace) fn deletions(&self, targets: &[Planned]) -> Vec<Finding> {
        let homes: Vec<_> = targets.par_iter().map(|planned| self.home_of(&planned.target)).collect();
        let by_home: HashMap<_, _> = homes.iter().zip(targets).collect();
        let by_cluster: HashMap<_, _> =
            homes.iter().zip(targets).map(|(home, it)| (&home.cluster, &targets[it.target.cluster])).collect();
        let (mut present, mut failing) = (HashSet::default(), HashSet::default());
        for (home, Planned { target, .. }) in homes.iter().zip(targets) {
            let with_data = target.rendering.objects.iter().filter(|object| loss(object).is_some());
            let identities =
                with_data.filter_map(|it| Identity::of(&label_of(it), target.default_namespace.as_deref()));
            present.extend(identities.map(|identity| (&home.cluster, identity)));
            failing.extend(target.rendering.findings.iter().any(Finding::fails).then_some(&home.cluster));
        }
        let mut findings = Vec::new();
        for (identity, old) in
            self.objects.iter().flat_map(|(identity, all)| all.iter().map(move |old| (identity, old)))
        {
            let Some(loss) = loss(&old.value).filter(|_| old.is_pruned && !is_protected(&old.value)) else { continue };
            let cluster = &old.home.cluster;
            let Some(deleter) = by_home.get(&*old.home).or_else(|| by_cluster.get(cluster)) else { continue };
            // What does not render, or not in full, may still hold it.
            let may_remain = failing.contains(cluster)
                || (by_home.contains_key(&*old.home) && !deleter.target.rendering.is_complete());
            if deleter.is_reported
                && deleter.target.prunes
                && !may_remain
                && !present.contains(&(cluster, identity.clone()))
            {
                let message = format!(
                    "this change deletes {}, and with it {loss}",
                    crate::wording::printable(&label_of(&old.value).to_string())
                );
                let finding = Finding::new(&PRUNED_DATA, message).with_help(
                    "to keep it, first annotate it with `kustomize.toolkit.fluxcd.io/prune: disabled` or `argocd.argoproj.io/sync-options: Prune=false`",
                );
                findings.push(Finding { region: deleter.target.declared_at.clone(), ..finding });
            }
        }
        findings.sort_by(|one, other| one.message.cmp(&other.message));
        findings
    }
}
