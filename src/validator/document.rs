//! Checking one document as it is read.

use std::sync::Arc;

use super::acknowledge::Acknowledgements;
use super::arrival::{Kept, Reading, Role};
use super::entry::{Entry, Label, Reported, Skip, Status};
use super::illustrator::Illustrator;
use super::object::Typed;
use super::outcome::{Held, Outcome};
use super::schemas::DEFINITION_KIND;
use super::{Validator, selection};
use crate::crd::{self, Definition};
use crate::cursor::Scope;
use crate::document::{Node, SourceText, SyntaxError, Tree};
use crate::finding::Finding;
use crate::schema::{self, Object};
use crate::wording::{count, shortened};
use crate::{foreign, relations, repair, values};

/// So many faulty items of one list get an entry each. One more entry stands for the rest.
const MOST_FAULTY_ITEMS: usize = 10_000;

/// An entry whose findings are yet to be settled.
pub(super) struct Draft {
    pub entry: Entry,
    pub findings: Vec<Finding>,
}

impl Draft {
    pub fn new(node: Node<'_>, label: Label) -> Self {
        Self { entry: Entry { label, ..Entry::at(node.file(), node.position().line) }, findings: Vec::new() }
    }
}

/// Turns the drafts of one document into entries.
pub(super) struct Settler<'a> {
    validator: &'a Validator,
    tree: &'a Tree,
    illustrator: Illustrator<'a>,
    written: Option<Acknowledgements>,
    template: Option<Box<str>>,
    first: usize,
    faulty: usize,
    /// The entry that stands for the faulty items past the limit.
    stand_in: Option<usize>,
}

impl<'a> Settler<'a> {
    pub fn new<'n>(
        validator: &'a Validator,
        tree: &'a Tree,
        objects: impl Iterator<Item = Node<'n>>,
        outcome: &Outcome,
    ) -> Self {
        Self {
            validator,
            tree,
            illustrator: Illustrator::new(validator, tree),
            written: Acknowledgements::read(tree, objects),
            template: (!tree.is_composed()).then(|| template_of(tree.source())).flatten(),
            first: outcome.entries.len(),
            faulty: 0,
            stand_in: None,
        }
    }

    pub fn add(&mut self, Draft { mut entry, findings }: Draft, outcome: &mut Outcome) {
        entry.template.clone_from(&self.template);
        if !findings.is_empty() {
            let found = findings.into_iter().map(Reported::from).collect();
            self.validator.settle(&mut entry, found, self.written.as_mut(), &mut outcome.used_exemptions);
            self.faulty += usize::from(entry.status() == Status::Invalid);
        }
        if self.faulty > MOST_FAULTY_ITEMS && entry.status() == Status::Invalid {
            if let Some(stand_in) = self.stand_in {
                outcome.entries[stand_in].objects += 1;
                return outcome.forget_after_entries();
            }
            self.stand_in = Some(outcome.entries.len());
        }
        entry.findings.iter_mut().for_each(|reported| self.illustrator.add_to(reported));
        outcome.entries.push(entry);
    }

    pub fn finish(self, outcome: &mut Outcome) {
        let found = outcome.entries[self.first..].iter_mut().flat_map(|entry| &mut entry.findings);
        repair::withdraw_harmful(self.tree, &mut found.map(|reported| &mut reported.finding).collect::<Vec<_>>());
        if let Some(entry) = self.stand_in.map(|index| &mut outcome.entries[index])
            && let Some(Reported { finding, .. }) = entry.findings.iter_mut().find(|it| it.finding.fails())
            && entry.objects > 1
        {
            let rest = count(entry.objects as usize - 1, "more faulty item");
            finding.message += &format!(" (and {rest} of this list, past the limit of {MOST_FAULTY_ITEMS})");
        }
        outcome.acknowledgements.extend(self.written.map(|written| (self.first..outcome.entries.len(), written)));
    }
}

impl Validator {
    pub(crate) fn check_document(
        &self,
        document: Result<Tree, SyntaxError>,
        reading: &Reading<'_>,
        outcome: &mut Outcome,
    ) {
        let tree = match document {
            Ok(tree) => Arc::new(reading.filling.and_then(|filling| filling.apply(&tree)).unwrap_or(tree)),
            Err(error) => return outcome.entries.push(self.unparsable(&error, reading.arrival.role)),
        };
        #[cfg(feature = "cloudformation")]
        if !tree.is_composed() && crate::cloudformation::is_template(tree.root()) {
            return self.check_template(&tree, reading, outcome);
        }
        // The closure spares a document without acknowledgements a second look at its type.
        let nodes = [tree.root()].into_iter().flat_map(schema::objects).map(|object| object.node);
        let mut settler = Settler::new(self, &tree, nodes, outcome);
        let mut of_text = text_findings(&tree).into_iter().peekable();
        let mut objects = schema::objects(tree.root()).peekable();
        if objects.peek().is_none() && of_text.peek().is_some() {
            let root = tree.root();
            let draft = Draft::new(root, Label::of(root, root.str_at("apiVersion"), root.str_at("kind")));
            settler.add(Draft { findings: of_text.by_ref().collect(), ..draft }, outcome);
        }
        while let Some(object) = objects.next() {
            let mut draft = self.draft(object, &tree, reading, outcome);
            let is_checked = matches!(draft.entry.skip, None | Some(Skip::NoSchema));
            let mut is_own =
                |finding: &Finding| objects.peek().is_none_or(|next| finding.position() < next.node.position());
            while let Some(finding) = of_text.next_if(&mut is_own) {
                draft.findings.extend(is_checked.then_some(finding));
            }
            settler.add(draft, outcome);
            if let Some((index, definition)) = outcome.crds.last()
                && index + 1 == outcome.entries.len()
                && !serves_as_schema(&outcome.entries[*index], definition)
            {
                outcome.crds.pop();
            }
        }
        settler.finish(outcome);
    }

    fn unparsable(&self, error: &SyntaxError, role: Role) -> Entry {
        let entry = Entry { template: template_of(&error.source), ..Entry::at(&error.file, error.position.line) };
        if !is_fault(error, role) {
            return Entry { skip: Some(Skip::NoManifest), ..entry };
        }
        let mut reported = Reported::from(schema::syntax_finding(error));
        let source = SourceText::new(error.file.clone(), error.source.as_str(), error.origin);
        Illustrator::of_texts(self, &[source]).add_to(&mut reported);
        Entry { findings: vec![reported], ..entry }
    }

    /// Checks `object`, and leaves in `outcome` what later stages need of it, for the entry that comes next.
    fn draft(&self, object: Object<'_>, tree: &Arc<Tree>, reading: &Reading<'_>, outcome: &mut Outcome) -> Draft {
        let (node, role) = (object.node, reading.arrival.role);
        let (api_version, kind) = match &object.type_meta {
            Ok((api_version, kind)) => (Some(*api_version), Some(*kind)),
            Err(_) => (node.str_at("apiVersion"), node.str_at("kind")),
        };
        let mut draft = Draft::new(node, Label::of(node, api_version, kind));
        let is_rejected =
            matches!(object.type_meta, Ok(id) if selection::is_among(&self.rejected, id, &self.given_crds));
        let has_unknown_type = object.has_unknown_type();
        match object.type_meta {
            Ok((_, kind)) if is_rejected => draft.findings.push(selection::rejection(node, kind)),
            _ if foreign::is_kustomizes_own(node, api_version, kind) => draft.entry.skip = Some(Skip::Kustomize),
            _ if has_unknown_type => draft.entry.skip = Some(Skip::UnknownType),
            Err(_) if role == Role::Fragment => draft.entry.skip = Some(Skip::Kustomize),
            _ if role == Role::Mixed && foreign::is_no_manifest(node) => draft.entry.skip = Some(Skip::NoManifest),
            Err(finding) => draft.findings.push(*finding),
            Ok((api_version, kind))
                if matches!(role, Role::Mixed | Role::Fragment)
                    && foreign::is_settings_object(node, api_version, kind) =>
            {
                draft.entry.skip = Some(Skip::NoManifest);
            }
            Ok((api_version, kind)) => {
                self.judge(Typed { node, api_version, kind }, &mut draft, tree, reading, outcome)
            }
        }
        draft
    }

    fn judge(
        &self,
        object: Typed<'_>,
        draft: &mut Draft,
        tree: &Arc<Tree>,
        reading: &Reading<'_>,
        outcome: &mut Outcome,
    ) {
        let (Typed { node, api_version, kind }, index) = (object, outcome.entries.len());
        let kept = || Kept { tree: tree.clone(), node: node.id() };
        let arrival = reading.arrival_of(&draft.entry.label);
        let is_whole = arrival.role != Role::Fragment;
        let held = || Arc::new(Held { object: kept(), arrival: arrival.clone(), judgements: Default::default() });
        if selection::is_among(&self.skipped, (api_version, kind), &self.given_crds) {
            draft.entry.skip = Some(Skip::Selection);
            // A LimitRange that is not checked still gives its defaults.
            outcome.admission.extend(arrival.admission_facts(object, &Scope::default()).map(|facts| (index, facts)));
        } else if let Some(judgement) = self.check_object(object, &arrival, None) {
            draft.entry.skip = judgement.skip;
            draft.findings = outcome.record(index, judgement);
        } else {
            outcome.waiting.push((index, held()));
        }
        if !is_whole {
            return;
        }
        outcome.facts.extend(relations::visit(node, api_version, kind, self.is_complete).map(|facts| (index, facts)));
        outcome.policed.extend(arrival.is_policed.then(|| (index, held())));
        outcome.for_server.extend(self.server.is_some().then(|| (index, kept())));
        if kind == DEFINITION_KIND {
            outcome.crds.extend(Definition::new(tree.clone(), node.id()).map(|crd| (index, Arc::new(crd))));
        }
    }
}

/// Whether a syntax error counts, which it does not in the file of some other tool.
pub(crate) fn is_fault(error: &SyntaxError, role: Role) -> bool {
    role != Role::Mixed
        || error.is_limit
        || !error.file.path().is_some_and(|file| foreign::is_broken_but_no_manifest(&error.source, file))
}

pub(crate) fn is_for_a_cluster(object: &Object<'_>) -> bool {
    let Ok((api_version, kind)) = object.type_meta else { return false };
    !foreign::is_kustomizes_own(object.node, Some(api_version), Some(kind))
        && !foreign::is_no_manifest(object.node)
        && !foreign::is_settings_object(object.node, api_version, kind)
}

fn serves_as_schema(entry: &Entry, definition: &Definition) -> bool {
    let is_flawless = entry.skip.is_none() && entry.findings.is_empty();
    is_flawless || (entry.status() != Status::Invalid && crd::usable(definition.object()).is_ok())
}

/// What is wrong with the text of a document, whatever it describes, in source order.
pub(crate) fn text_findings(tree: &Tree) -> Vec<Finding> {
    let item_of = |key: Node<'_>| {
        key.lineage().find(|above| above.index().is_some() && above.lineage().count() == 3).map(Node::id)
    };
    let duplicates = schema::duplicate_keys(tree.root(), item_of);
    let mut findings: Vec<_> =
        duplicates.into_iter().map(|(_, finding)| finding).chain(values::oddities(tree)).collect();
    findings.sort_by_key(Finding::position);
    findings
}

/// The template named by the `# Source:` comment that Helm puts at the top of each document.
fn template_of(document: &str) -> Option<Box<str>> {
    // Each item of a list gets a copy.
    const LONGEST: usize = 500;
    if !document.starts_with(['#', '\n', '\r']) {
        return None;
    }
    let mut header = document.lines().take_while(|line| line.is_empty() || line.starts_with(['#', '-']));
    header.find_map(|line| line.strip_prefix("# Source: ")).map(|template| shortened(template.trim(), LONGEST).into())
}
