//! Checking a CloudFormation template as part of a run.

use std::sync::Arc;

use foldhash::HashSet;

use super::arrival::{Kept, Reading};
use super::document::{Draft, Settler};
use super::entry::{Label, Skip, Status};
use super::outcome::Outcome;
use super::{Validator, selection};
use crate::cloudformation::{self, TEMPLATE_KIND};
use crate::document::Tree;
use crate::finding::{Finding, FindingKind};
use crate::load::{change_set, nested_templates};
use crate::source::assembly::ConstructPaths;

impl Validator {
    /// An entry for each resource, after one for the other sections if they have findings or may get some.
    pub(super) fn check_template(&self, tree: &Arc<Tree>, reading: &Reading<'_>, outcome: &mut Outcome) {
        let root = tree.root();
        if reading.is_unreported {
            outcome.rests_on_other_files = true;
            return;
        }
        let on_disk = root.file().path().zip(reading.files);
        let (nested, unread) =
            on_disk.map(|(path, files)| nested_templates::read(root, path, files)).unwrap_or_default();
        let constructs = on_disk.and_then(|(path, files)| ConstructPaths::of(root, path, files));
        outcome.rests_on_other_files |= constructs.is_some() || !nested.is_empty() || !unread.is_empty();

        let mut entries = cloudformation::check(root, &self.resource_types, &self.filling.values, &nested, &self.rules);
        for warning in unread {
            let owner = entries.iter_mut().find(|entry| entry.name.as_deref() == cloudformation::resource_of(&warning));
            owner.into_iter().for_each(|owner| owner.findings.push(warning.clone()));
        }
        // A loop makes many resources of one declaration.
        let mut seen = HashSet::default();
        let declarations = entries.iter().map(|entry| entry.declaration).filter(|node| seen.insert(node.id()));
        let mut settler = Settler::new(self, tree, declarations, outcome);
        if let [own, _, ..] = &entries[..]
            && own.findings.is_empty()
            && own.deferred.is_none()
            && self.server.is_none()
        {
            entries.remove(0);
        }
        let lacks_schema = |finding: &Finding| matches!(finding.kind, FindingKind::TypeNotFound { .. });
        for mut entry in entries {
            let kind = entry.kind.unwrap_or_default();
            let is_among = |names| selection::is_among(names, ("", kind), &self.given_crds);
            let listed = || constructs.as_ref()?.get(entry.name.as_deref()?);
            let construct =
                entry.declaration.find(&["Metadata", "aws:cdk:path"]).map(|path| path.text()).or_else(listed);
            let label = Label::new([None, entry.kind, entry.name.as_deref(), None]);
            let mut draft = Draft::new(entry.node, label.with_construct(construct.unwrap_or_default()));
            if is_among(&self.rejected) && kind != TEMPLATE_KIND {
                entry.findings = vec![selection::rejection(entry.node, kind)];
            } else if is_among(&self.skipped) {
                entry.findings.clear();
                draft.entry.skip = Some(Skip::Selection);
            } else if self.ignores_missing_schemas && entry.findings.iter().any(lacks_schema) {
                entry.findings.retain(|finding| !lacks_schema(finding));
                draft.entry.skip = Some(Skip::NoSchema);
            } else if entry.is_skipped {
                draft.entry.skip = Some(Skip::Transform);
            }
            outcome.deferred.extend(entry.deferred.map(|deferred| (outcome.entries.len(), deferred.into())));
            let kept = || (outcome.entries.len(), Kept { tree: Arc::clone(tree), node: root.id() });
            outcome.for_server.extend(self.server.is_some().then(kept));
            settler.add(Draft { findings: entry.findings, ..draft }, outcome);
        }
        settler.finish(outcome);
    }

    /// Takes the templates out of what waits for the server, and has each judged that has no error yet.
    pub(super) fn ask_cloudformation(&self, outcome: &mut Outcome) {
        let is_template = |(_, kept): &mut (usize, Kept)| cloudformation::is_template(kept.node());
        let parts: Vec<_> = outcome.for_server.extract_if(.., is_template).collect();
        for parts in parts.chunk_by(|(_, one), (_, next)| Arc::ptr_eq(&one.tree, &next.tree)) {
            let [(own, template), ..] = parts else { continue };
            if parts.iter().any(|(index, _)| outcome.entries[*index].status() == Status::Invalid) {
                continue;
            }
            let findings = match change_set::dry_run(template.node(), &self.filling.values) {
                Ok(findings) => findings,
                Err(failure) => return outcome.failures.push(failure),
            };
            for finding in findings {
                let name = cloudformation::resource_of(&finding);
                let owner = parts.iter().map(|(index, _)| *index).find(|&index| outcome.entries[index].name() == name);
                self.add(owner.unwrap_or(*own), Some(finding), Some(&template.tree), outcome);
            }
        }
    }
}
