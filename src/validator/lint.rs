//! What the user's rule files would not check, as far as the run's models tell.

use super::Validator;
use super::acknowledge::Acknowledgements;
use crate::finding::Finding;
use crate::model::bundled;
use crate::rules::Models;
use crate::schema;

impl Validator {
    /// One that is neither acknowledged nor turned off, and fails, ends the run.
    pub(crate) fn faults_of_rules(&self) -> Vec<Finding> {
        let Some(&version) = self.versions.last() else { return Vec::new() };
        let built_in = bundled::resources(version).map(|resource| (resource.api_version, resource.kind));
        let kinds: Vec<_> = built_in.chain(self.given_crds.kinds()).collect();
        let root_of = |api_version: &str, kind: &str| {
            let built_in =
                bundled::resource(version, api_version, kind).map(|resource| resource.model.get(resource.root));
            built_in.or_else(|| self.given_crds.get(api_version, kind)?.root())
        };
        let mut faults = self.rules.faults(&Models { kinds: &kinds, root_of: &root_of });
        faults.retain_mut(|fault| self.grading.grade(fault));
        for tree in self.rules.documents() {
            let Some(mut written) = Acknowledgements::read(tree, schema::objects(tree.root()).map(|it| it.node)) else {
                continue;
            };
            faults
                .iter_mut()
                .filter(|fault| fault.region.file == *tree.root().file())
                .for_each(|fault| written.offer(fault));
        }
        for fault in faults.iter_mut().filter(|fault| fault.acknowledgement.is_none()) {
            let mut exemptions = self
                .exemptions
                .for_file(&fault.region.file)
                .into_iter()
                .filter_map(|it| self.exemptions.list().get(it));
            fault.acknowledgement = exemptions.find(|it| it.rule == fault.rule).map(|it| it.reason.clone());
        }
        faults
    }
}
