//! Checking one document as it is read.

use std::borrow::Cow;
use std::sync::Arc;

use super::acknowledge::Acknowledgements;
use super::entry::{Entry, Label, Reported, Skip};
use super::excerpt::Excerpts;
use super::outcome::{Held, Outcome, Place};
use super::schemas::{DEFINITION_KIND, Stage, Typed};
use super::{Validator, foreign, secrets, selection};
use crate::document::{Node, SyntaxError, Tree};
use crate::finding::Finding;
use crate::load::files::Role;
use crate::load::{helm, kustomize, tools};
use crate::schema::{self, Object};
use crate::wording::shortened;
use crate::{relations, values};

/// An entry whose findings are yet to be settled.
pub(super) struct Draft<'a> {
    node: Node<'a>,
    pub entry: Entry,
    pub found: Vec<Reported>,
}

impl<'a> Draft<'a> {
    pub fn new(node: Node<'a>, label: Label, place: Place<'_>) -> Self {
        Self {
            node,
            entry: Entry { file: place.file, line: node.position().line, label, ..Entry::default() },
            found: Vec::new(),
        }
    }
}

impl Validator {
    pub(crate) fn check_document(&self, document: Result<Tree, SyntaxError>, place: Place<'_>, outcome: &mut Outcome) {
        let tree = match document {
            Ok(tree) => Arc::new(self.filling.apply(&tree).unwrap_or(tree)),
            Err(error) => return outcome.entries.push(self.unparsable(&error, place)),
        };
        let first = outcome.entries.len();
        let drafts = self.drafts(&tree, place, outcome);
        let mut written = Acknowledgements::read(&tree, drafts.iter().map(|draft| draft.node));
        let template = template_of(tree.source());
        for Draft { mut entry, found, .. } in drafts {
            entry.template = template.as_deref().map(Into::into);
            if !found.is_empty() {
                self.settle(&mut entry, found, place.name, written.as_mut());
            }
            outcome.entries.push(entry);
        }
        self.illustrate(&tree, outcome.entries[first..].iter_mut().flat_map(|entry| &mut entry.findings));
        if let Some(written) = written {
            outcome.acknowledgements.push((first..outcome.entries.len(), written));
        }
    }

    fn drafts<'a>(&'a self, tree: &'a Arc<Tree>, place: Place<'_>, outcome: &mut Outcome) -> Vec<Draft<'a>> {
        #[cfg(feature = "cloudformation")]
        if crate::cloudformation::is_template(tree.root()) {
            return self.draft_template(tree, place, outcome);
        }
        let mut drafts = Vec::with_capacity(1);
        for object in schema::objects(tree.root()) {
            drafts.push(self.draft(object, tree, place, outcome.entries.len() + drafts.len(), outcome));
        }
        let owner_of = |key: Node<'_>| drafts.partition_point(|draft| draft.node.id() <= key.id());
        let duplicates = schema::duplicate_keys(tree.root(), owner_of).into_iter().map(|(_, finding)| finding);
        for finding in duplicates.chain(values::oddities(tree)) {
            attribute(finding, &mut drafts, tree, place);
        }
        drafts
    }

    /// Adds what only the document can tell: the excerpt, and the flag that would have helped.
    pub(super) fn illustrate<'a>(&self, tree: &Tree, findings: impl Iterator<Item = &'a mut Reported>) {
        let mut excerpts = None;
        for reported in findings {
            self.filling.hint(tree, &mut reported.finding);
            if self.wants_excerpts {
                excerpts.get_or_insert_with(|| Excerpts::of(tree)).add_to(reported);
            }
        }
    }

    fn unparsable(&self, error: &SyntaxError, place: Place<'_>) -> Entry {
        let mut reported = Reported::from(schema::syntax_finding(error));
        if self.wants_excerpts && !secrets::may_hold_secret(&error.source) {
            Excerpts::new(error.source.as_str().into(), error.origin).add_to(&mut reported);
        }
        let template = template_of(&error.source).map(Into::into);
        Entry { file: place.file, line: error.position.line, template, findings: vec![reported], ..Entry::default() }
    }

    /// Checks `object`, and leaves in `outcome` what later stages need of it, under the entry `index`.
    fn draft<'a>(
        &self,
        object: Object<'a>,
        tree: &Arc<Tree>,
        place: Place<'_>,
        index: usize,
        outcome: &mut Outcome,
    ) -> Draft<'a> {
        let node = object.node;
        let (api_version, kind) = match &object.type_meta {
            Ok((api_version, kind)) => (Some(*api_version), Some(*kind)),
            Err(_) => (node.str_at("apiVersion"), node.str_at("kind")),
        };
        let mut draft = Draft::new(node, Label::of(node, api_version, kind), place);
        let has_unknown_type = object.has_unknown_type();
        match object.type_meta {
            _ if kustomize::is_own_object(node, api_version, kind, place.name) => {
                draft.entry.skip = Some(Skip::Kustomize);
                let generated =
                    relations::visit(node, kustomize::API_VERSION, kind.unwrap_or("Kustomization"), self.is_complete);
                outcome.facts.extend(generated.map(|facts| (index, facts)));
            }
            _ if has_unknown_type => draft.entry.skip = Some(Skip::UnknownType),
            Err(_) if matches!(place.role, Role::Patch) => draft.entry.skip = Some(Skip::Kustomize),
            _ if !matches!(place.role, Role::Manifests | Role::Patch) && foreign::is_no_manifest(node) => {
                draft.entry.skip = Some(Skip::NoManifest)
            }
            Err(finding) => draft.found = vec![(*finding).into()],
            Ok((api_version, kind))
                if !matches!(place.role, Role::Manifests) && tools::is_settings_object(node, api_version, kind) =>
            {
                draft.entry.skip = Some(Skip::NoManifest);
            }
            Ok((api_version, kind)) if self.rejected.contain(api_version, kind) => {
                draft.found = vec![selection::rejection(node, kind).into()]
            }
            Ok((api_version, kind)) => {
                self.judge(Typed { node, api_version, kind }, &mut draft, tree, place, index, outcome)
            }
        }
        draft
    }

    fn judge(
        &self,
        object: Typed<'_>,
        draft: &mut Draft<'_>,
        tree: &Arc<Tree>,
        place: Place<'_>,
        index: usize,
        outcome: &mut Outcome,
    ) {
        let Typed { node, api_version, kind } = object;
        let held = || (index, Held { tree: tree.clone(), node: node.id(), role: place.role.clone() });
        let is_patch = matches!(place.role, Role::Patch);
        if self.skipped.contain(api_version, kind) {
            draft.entry.skip = Some(Skip::Selection);
        } else if let Some(judgement) = self.check_object(object, place.role, Stage::Reading) {
            draft.entry.skip = judgement.skip;
            draft.found = outcome.record(index, judgement);
        } else {
            outcome.waiting.push(held());
        }
        let facts = relations::visit(node, api_version, kind, self.is_complete);
        outcome.facts.extend(facts.map(|facts| (index, if is_patch { facts.into_fragment() } else { facts })));
        outcome.definitions.extend((kind == DEFINITION_KIND && !is_patch).then(held));
        outcome.for_server.extend((self.server.is_some() && !is_patch).then(held));
    }
}

/// Each item of a list gets a copy, so its length is bounded.
fn template_of(source: &str) -> Option<Cow<'_, str>> {
    const LONGEST: usize = 500;
    helm::template_of(source).map(|template| shortened(template, LONGEST))
}

/// Gives a finding about the document's text to the object in which it stands.
fn attribute<'a>(finding: Finding, drafts: &mut Vec<Draft<'a>>, tree: &'a Tree, place: Place<'_>) {
    if drafts.is_empty() {
        drafts.push(Draft::new(
            tree.root(),
            Label::of(tree.root(), tree.root().str_at("apiVersion"), tree.root().str_at("kind")),
            place,
        ));
    }
    let owner = drafts.partition_point(|draft| draft.node.position() <= finding.position()).saturating_sub(1);
    if matches!(drafts[owner].entry.skip, None | Some(Skip::NoSchema)) {
        drafts[owner].found.push(finding.into());
    }
}
