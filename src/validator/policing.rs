//! Applying the policies that a cluster deploys to the rest of what it deploys.

use super::Validator;
use super::arrival::Role;
use super::entry::Skip;
use super::finish::{Unit, by_cluster, site_of, typed};
use super::object::request;
use super::outcome::{ByEntry, Outcome};
use super::resolver::{Lookup, Surroundings};
use crate::crd::Definitions;
use crate::cursor::Scope;
use crate::deploy::Unchecked;
use crate::finding::Finding;
use crate::gate::Features;
use crate::rules::DeployedPolicies;
use crate::schema::Extent;

impl Validator {
    pub(super) fn apply_deployed_policies(&self, crds: &Definitions, outcome: &mut Outcome, units: &[Unit]) {
        let policed = std::mem::take(&mut outcome.policed);
        let cluster_of = |index: usize| units[outcome.entries[index].unit as usize].cluster;
        let version = self.newest_version();
        let scope = Scope::with_features(Features { version, gates: self.gates });
        let mut found: ByEntry<Finding> = Vec::new();
        for objects in by_cluster(&policed, cluster_of) {
            let sites: Vec<_> = objects.iter().map(|(index, _)| site_of(&outcome.entries[*index], units)).collect();
            let requests = objects.iter().zip(&sites).map(|((index, held), site)| {
                let surroundings = Some(Surroundings { crds, site, shelved: None });
                let lookup = Lookup { validator: self, extent: Extent::Whole, surroundings };
                request(lookup, &scope, typed(&held.object, &outcome.entries[*index]), &held.arrival)
            });
            let requests: Vec<_> = requests.collect();
            let policies = DeployedPolicies::among(&requests);
            for (number, finding) in policies.judge(&requests) {
                let (index, held) = objects[number];
                let may_be_added =
                    held.arrival.role == Role::Unfinished && !finding.path.is_present_in(held.object.tree.root());
                // One that is also among the rule files has spoken already.
                let is_given = self.rules.descriptions().any(|rule| rule.id == finding.rule);
                if !may_be_added && !is_given && outcome.entries[*index].skip != Some(Skip::Selection) {
                    found.push((*index, finding));
                }
            }
            outcome.deployed_rules.extend(policies.descriptions().iter().cloned());
            outcome.unchecked.extend(policies.left_out().iter().map(|fault| Unchecked {
                what: fault.message.clone(),
                reason: "a policy that cannot be run",
                at: fault.region.clone(),
            }));
        }
        self.add_late(found, outcome);
    }
}
