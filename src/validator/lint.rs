//! Doubts about the user's rule files, which only the run's models can raise.

use super::Validator;
use crate::finding::{Finding, Region, rules};
use crate::model::bundled;
use crate::rules::Models;

rules! {
    /// A rule file names a path that the matched kind lacks, a kind that looks misspelt, or a policy that nothing
    /// binds. A check on an absent value passes, so such a rule would never fail.
    IDLE_RULE = Warning("idle-rule", 1, concat!(
        "# validate --rules example.yaml --skip-non-manifests\n",
        "rules:\n- id: few-replicas\n  match: {kind: Deployment}\n  validate: [{path: spec.replcas, le: 20}]\n"));
}

impl Validator {
    /// Each warning with the name of its file.
    pub(crate) fn doubts_about_rules(&self) -> Vec<(String, Finding)> {
        let Some(&version) = self.versions.last().filter(|_| !self.rules.is_empty()) else { return Vec::new() };
        let custom: Vec<_> = self.definitions.kinds().collect();
        let built_in = bundled::resources(version).map(|resource| (resource.api_version, resource.kind));
        let kinds: Vec<_> =
            built_in.chain(custom.iter().map(|(api_version, kind)| (api_version.as_str(), *kind))).collect();
        let root_of = |api_version: &str, kind: &str| {
            let built_in =
                bundled::resource(version, api_version, kind).map(|resource| resource.model.get(resource.root));
            built_in.or_else(|| self.definitions.get(api_version, kind)?.root())
        };
        let warnings = self.rules.warnings(&Models { kinds: &kinds, root_of: &root_of }).into_iter();
        let finding =
            |message, help, at| Finding { help, region: Region::point(at), ..Finding::new(&IDLE_RULE, message) };
        warnings.map(|doubt| (doubt.file.to_string(), finding(doubt.message, doubt.help, doubt.position))).collect()
    }
}
