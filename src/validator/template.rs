//! Checking a CloudFormation template as part of a run.

use super::document::Draft;
use super::entry::{Label, Skip};
use super::outcome::{Outcome, Place};
use super::{Validator, selection};
use crate::cloudformation::{self, TEMPLATE_KIND};
use crate::document::Tree;
use crate::finding::{Finding, FindingKind};

impl Validator {
    /// A draft for each resource, after one for the other sections if they have findings.
    pub(super) fn draft_template<'a>(
        &'a self,
        tree: &'a Tree,
        place: Place<'_>,
        outcome: &mut Outcome,
    ) -> Vec<Draft<'a>> {
        let entries = cloudformation::check(tree.root(), &self.resource_types, &self.filling.values, &self.rules);
        let lacks_schema = |finding: &Finding| matches!(finding.kind, FindingKind::TypeNotFound { .. });
        let mut drafts = Vec::new();
        for mut entry in entries {
            let kind = entry.kind.unwrap_or_default();
            let mut draft = Draft::new(entry.node, Label::new([None, entry.kind, entry.name.as_deref(), None]), place);
            if self.rejected.contain("", kind) && kind != TEMPLATE_KIND {
                entry.findings = vec![selection::rejection(entry.node, kind)];
            } else if self.skipped.contain("", kind) {
                entry.findings.clear();
                draft.entry.skip = Some(Skip::Selection);
            } else if self.ignores_missing_schemas && entry.findings.iter().any(lacks_schema) {
                entry.findings.retain(|finding| !lacks_schema(finding));
                draft.entry.skip = Some(Skip::NoSchema);
            } else if entry.is_skipped {
                draft.entry.skip = Some(Skip::Transform);
            }
            draft.found = entry.findings.into_iter().map(Into::into).collect();
            outcome.deferred.extend(entry.deferred.map(|deferred| (outcome.entries.len() + drafts.len(), deferred)));
            drafts.push(draft);
        }
        drafts
    }
}
