//! One run, from its inputs to its report.

use std::mem::take;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;

use super::against::OldSide;
use super::attribution::{Merger, Spelling, split_by_file};
use super::inputs::{Input, Inputs};
use super::loose::{LooseMemory, LooseRun};
use super::plan::{Content, Plan};
use super::planner::{Planner, Search};
use super::rendered::{self, RenderedMemory, RenderedRun};
use super::{Workspace, emptiness, excerpts};
use crate::crd::Definitions;
use crate::deploy::pulled;
use crate::document::{FileName, Node};
use crate::finding::Finding;
use crate::options::Options;
use crate::report::Report;
use crate::source::{FileKind, normalized};
use crate::update::Method;
use crate::validator::{Entry, Outcome, Skip, Status, Unit, Validator};

/// What one run keeps for the next.
#[derive(Default)]
pub(super) struct Memory {
    loose: LooseMemory,
    rendered: RenderedMemory,
    pub crds: Definitions,
}

/// What stays the same throughout a run.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub options: &'a Options,
    pub validator: &'a Validator,
    pub progress: &'a super::Progress,
    pub old: Option<&'a OldSide>,
}

impl Workspace {
    pub(super) fn run(&mut self, inputs: &Inputs) -> Report {
        let run = Run { options: &self.options, validator: &self.validator, progress: &self.progress, old: None };
        let old = match self.against.as_mut().map(|against| against.read(inputs, &self.planner, run)).transpose() {
            Ok(old) => old,
            Err(failure) => return Report { failures: vec![failure], ..run.empty_report() },
        };
        let run = Run { old: old.as_ref(), ..run };
        // The verdict on an update depends on more than the new file.
        let (mut report, plan, mut used_exemptions) =
            run.check(inputs, &mut self.planner, self.memory.as_mut().filter(|_| old.is_none()));
        if !self.options.allow_empty && report.failures.is_empty() && !self.options.fail_fast {
            report.failures.extend(emptiness::complaints(&report, &plan, &self.options, &*self.files));
        }
        if let Some(old) = &old {
            old.conclude(&mut report, self.options.only_new);
        }
        let exemptions = self.validator.exemptions.list().iter().enumerate();
        let for_remarks = exemptions.filter(|(_, it)| self.remarks.iter().any(|remark| remark.rule == it.rule));
        used_exemptions.extend(for_remarks.map(|(number, _)| number));
        let unused = self.unused_exemptions(&used_exemptions, inputs, &plan);
        self.remarks.iter().cloned().chain(unused).for_each(|finding| remark(&mut report, finding, &self.validator));
        let Plan { targets, comments, named, .. } = plan;
        rayon::spawn(move || drop((old, targets, comments, named)));
        report
    }

    fn unused_exemptions(&self, used: &[usize], inputs: &Inputs, plan: &Plan<'_>) -> Vec<Finding> {
        let (options, exemptions) = (&self.options, &self.validator.exemptions);
        if exemptions.list().is_empty() {
            return Vec::new();
        }
        // A hook or a stopped run sees a part of the repository, and an exemption may be for the rest.
        let is_partial = options.skip_non_manifests || options.fail_fast;
        let is_whole = inputs
            .paths()
            .any(|path| options.file.as_ref().is_none_or(|file| file.folder.starts_with(normalized(path))));
        let streams = plan.loose.iter().filter(|loose| loose.path().is_none()).map(|loose| loose.name.clone());
        let files = plan.named.iter().map(FileName::new).chain(streams).filter(|_| !is_partial && !is_whole);
        let with_files_seen: HashSet<_> = files.flat_map(|file| exemptions.for_file(&file)).collect();
        self.validator.unused_exemptions(used, |number| !is_partial && (is_whole || with_files_seen.contains(&number)))
    }
}

impl Run<'_> {
    pub fn empty_report(self) -> Report {
        Report {
            own_rules: self.validator.own_rules().cloned().collect(),
            versions: self.validator.versions.clone(),
            denies_warnings: self.options.deny_warnings,
            ..Report::default()
        }
    }

    /// The report, the plan that it followed, and the numbers of the exemptions that it used.
    pub fn check<'i>(
        self,
        inputs: &'i Inputs,
        planner: &mut Planner,
        mut memory: Option<&mut Memory>,
    ) -> (Report, Plan<'i>, Vec<usize>) {
        let can_be_read_twice = |input: &Input| match input {
            Input::Path(path) => planner.files.metadata(path).is_ok_and(|found| found.kind != FileKind::Other),
            _ => false,
        };
        let is_hopeful = !self.options.fail_fast && inputs.0.iter().all(can_be_read_twice);
        let mut plan = planner.plan(inputs, if is_hopeful { Search::Hopeful } else { Search::Thorough });
        let mut outcome = self.check_loose(&plan, planner, memory.as_deref_mut());
        if plan.is_guess && outcome.may_declare_targets {
            plan = planner.plan(inputs, Search::Thorough);
            outcome = self.check_loose(&plan, planner, memory.as_deref_mut());
        }
        let (loose_entries, mut scratch) = (outcome.entries.len(), RenderedMemory::default());
        let is_kept = memory.is_some();
        let rendered = memory.as_deref_mut().map_or(&mut scratch, |memory| &mut memory.rendered);
        let digests = self.check_targets(&plan, rendered, is_kept, &mut outcome);
        let loose_units = plan.loose.iter().map(|loose| Unit { file: loose.name.clone(), ..Unit::default() });
        let units: Vec<_> = loose_units.chain(rendered::units(&plan.targets)).collect();
        let shelves = if outcome.has_custom_kinds() { planner.shelves(inputs) } else { Vec::new() };
        let find = |unit: &Unit, object: Node<'_>, type_meta: (&str, &str)| {
            let file = normalized(unit.file.path().unwrap_or(Path::new(".")));
            let shelf = shelves.iter().find(|shelf| file.starts_with(shelf.repository.root())).or(shelves.last());
            shelf.map(|shelf| shelf.find(object, type_meta)).unwrap_or_default()
        };
        let crds = self.validator.finish(&mut outcome, &units, Some(&find));
        if let Some(memory) = memory {
            memory.crds = crds;
        }

        let rendered = outcome.entries.split_off(loose_entries);
        let mut report =
            Report { entries: take(&mut outcome.entries), unchecked: take(&mut plan.unchecked), ..self.empty_report() };
        report.unchecked.append(&mut outcome.unchecked);
        report.own_rules.extend(outcome.deployed_rules.iter().cloned());
        if plan.loose.iter().any(|loose| !loose.is_reported) {
            report.entries.retain(|entry| plan.loose[entry.unit as usize].is_reported);
        }
        self.add_rendered(&mut report, rendered.into_iter().zip(digests), &mut plan, &mut outcome, planner, inputs);
        report.failures = take(&mut outcome.failures).into_iter().chain(take(&mut plan.failures)).collect();
        if let Some(first) =
            report.entries.iter().position(|entry| self.options.fail_fast && entry.status() == Status::Invalid)
        {
            report.entries.truncate(first + 1);
        }
        let streams: Vec<_> =
            plan.loose.iter().filter(|it| matches!(it.content, Content::Stream(_))).map(|it| &it.name).collect();
        excerpts::add(&mut report.entries, self.validator, &*planner.files, &streams);
        let used_exemptions = take(&mut outcome.used_exemptions);
        // Freeing a fact for each object is slow, and nobody need wait for it.
        rayon::spawn(move || drop((outcome, scratch)));
        (report, plan, used_exemptions)
    }

    fn check_loose(self, plan: &Plan<'_>, planner: &Planner, memory: Option<&mut Memory>) -> Outcome {
        let Self { options, validator, progress, old } = self;
        let method = Method { mode: options.apply, ..Method::default() };
        let is_watchful = plan.is_guess || memory.is_some();
        let run = LooseRun {
            validator,
            files: &*planner.files,
            progress,
            method,
            old,
            fail_fast: options.fail_fast,
            is_watchful,
        };
        run.check(&plan.loose, memory.map(|memory| &mut memory.loose))
    }

    fn check_targets(
        self,
        plan: &Plan<'_>,
        memory: &mut RenderedMemory,
        is_kept: bool,
        outcome: &mut Outcome,
    ) -> Vec<u64> {
        let run = RenderedRun {
            validator: self.validator,
            progress: self.progress,
            mode: self.options.apply,
            old: self.old,
            is_kept,
        };
        let targets = if outcome.is_partial { &[] } else { &plan.targets[..] };
        run.check(targets, plan.loose.len() as u32, memory, outcome)
    }

    /// Adds the entries of targets, each after its digest, and the findings about the files that those use.
    fn add_rendered(
        self,
        report: &mut Report,
        entries: impl Iterator<Item = (Entry, u64)>,
        plan: &mut Plan<'_>,
        outcome: &mut Outcome,
        planner: &Planner,
        inputs: &Inputs,
    ) {
        if plan.targets.is_empty() && plan.findings.is_empty() {
            return;
        }
        let names: Vec<Arc<str>> = plan.targets.iter().map(|planned| planned.target.name.as_str().into()).collect();
        let mut merger = Merger::default();
        for (entry, digest) in entries {
            let index = entry.unit as usize - plan.loose.len();
            if plan.targets[index].is_reported {
                merger.add(entry, digest, Some(&names[index]));
            }
        }
        let deletions = self.old.map(|old| old.deletions(&plan.targets)).unwrap_or_default();
        take(&mut plan.findings)
            .into_iter()
            .chain(deletions)
            .for_each(|finding| self.validator.add_without_object(finding, 0, outcome));
        take(&mut outcome.entries).into_iter().for_each(|entry| merger.add(entry, 0, None));
        let mut entries = merger.finish();
        self.acknowledge_by_comments(&mut entries, plan, outcome);

        let mut spelling = Spelling::of(inputs.paths());
        for entry in entries {
            let is_kept = |entry: &Entry| entry.file.path().is_none_or(|path| !planner.is_excluded(path));
            report.entries.extend(split_by_file(entry).into_iter().filter(is_kept).map(|mut entry| {
                spelling.respell_entry(&mut entry);
                // The next pull would undo the edit.
                if entry.file().iter().any(|name| name == pulled::FOLDER) {
                    entry.findings.iter_mut().for_each(|reported| reported.finding.fix = None);
                }
                entry
            }));
        }
        report.entries.sort_by(|one, other| (one.file(), one.line).cmp(&(other.file(), other.line)));
        report.unchecked.iter_mut().for_each(|unchecked| spelling.respell(&mut unchecked.at.file));
        let mut seen = HashSet::default();
        report.unchecked.retain(|unchecked| seen.insert(unchecked.clone()));
        report.targets =
            plan.targets.iter().filter(|planned| planned.is_reported).map(|planned| planned.target.tool).collect();
    }

    fn acknowledge_by_comments(self, entries: &mut Vec<Entry>, plan: &mut Plan<'_>, outcome: &mut Outcome) {
        if plan.comments.is_empty() {
            return;
        }
        for entry in entries.iter_mut().filter(|entry| !entry.findings.is_empty()) {
            let files: HashSet<_> = entry.findings().map(|it| &it.region.file).chain([&entry.file]).cloned().collect();
            for file in files {
                plan.comments.get_mut(&file).into_iter().for_each(|comments| comments.offer(&file, entry));
            }
        }
        // A comment may be needed by a target that was not reported on, or that did not render.
        let named: HashSet<_> = plan.named.iter().map(|path| path.as_path()).collect();
        let is_named =
            |file: &FileName| file.path().is_some_and(|path: &Path| named.contains(normalized(path).as_path()));
        let has_failed =
            plan.targets.iter().any(|it| it.is_reported && it.target.rendering.findings.iter().any(Finding::fails));
        let deployed = take(&mut outcome.deployed_rules);
        let known = self.validator.rule_ids(&deployed);
        for (_, comments) in plan.comments.iter().filter(|(file, _)| !has_failed && is_named(file)) {
            comments
                .complaints(&known)
                .into_iter()
                .for_each(|finding| self.validator.add_without_object(finding, 0, outcome));
        }
        entries.append(&mut outcome.entries);
    }
}

/// Adds a finding about a file that is no input, such as the configuration.
fn remark(report: &mut Report, mut finding: Finding, validator: &Validator) {
    match report.entries.last_mut() {
        _ if !validator.grading.grade(&mut finding) => {}
        Some(last) if last.skip == Some(Skip::Settings) && last.file == finding.region.file => {
            last.findings.push(finding.into())
        }
        _ => {
            let entry = Entry { skip: Some(Skip::Settings), ..Entry::at(&finding.region.file, 1) };
            report.entries.push(Entry { findings: vec![finding.into()], ..entry });
        }
    }
}
