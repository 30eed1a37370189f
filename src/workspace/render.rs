//! The objects and targets themselves, for those who want to see them.

use std::io::{self, Read, Write};
use std::path::Path;

use super::attribution::{Merger, Spelling, split_by_file};
use super::inputs::Inputs;
use super::plan::{Loose, Planned};
use super::planner::Search;
use super::{Workspace, excerpts, loose};
use crate::document::{self, SyntaxError, Tree, Value};
use crate::finding::{Finding, Region};
use crate::report::Report;
use crate::schema;
use crate::source::Files;
use crate::validator::{Outcome, is_fault, is_for_a_cluster};
use crate::values::Filling;

/// What some inputs deploy.
#[derive(Debug)]
pub struct Rendered {
    /// Of each target or loose file, after its name.
    objects: Vec<(String, Vec<Value>)>,
    targets: Vec<TargetSummary>,
    report: Report,
}

/// One thing that is applied as a unit.
#[derive(Clone, Debug)]
pub struct TargetSummary {
    name: String,
    tool: &'static str,
    declared_at: Region,
    parent: Option<usize>,
    objects: usize,
    has_failed: bool,
    unchecked: usize,
}

impl Rendered {
    /// The errors of the builds that failed, and what could not be rendered. No object is checked.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Parents come before their children.
    pub fn targets(&self) -> &[TargetSummary] {
        &self.targets
    }

    /// Writes the objects as a stream of YAML documents. Secrets are masked unless `shows_secrets`.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write(&self, shows_secrets: bool, out: &mut dyn Write) -> io::Result<()> {
        let mut separator = "";
        for (name, objects) in &self.objects {
            for object in objects {
                out.write_all(std::mem::replace(&mut separator, "---\n").as_bytes())?;
                if self.objects.len() > 1 {
                    writeln!(out, "# From: {}", crate::wording::printable(name))?;
                }
                out.write_all(
                    if shows_secrets { object.to_yaml() } else { without_secrets(object).to_yaml() }.as_bytes(),
                )?;
            }
        }
        Ok(())
    }
}

impl TargetSummary {
    /// As reports call it, such as `overlays/prod` or `Kustomization flux-system/apps`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What renders it: `kustomize`, `Flux`, `Argo CD` or `Helm`.
    pub fn tool(&self) -> &str {
        self.tool
    }

    /// The file that declares it.
    pub fn file(&self) -> &Path {
        self.declared_at.file.path().unwrap_or(Path::new(""))
    }

    /// The line of its declaration.
    pub fn line(&self) -> usize {
        self.declared_at.start.line()
    }

    /// The index of the target that deploys its declaration, if that is among the targets.
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }

    /// The number of objects that it renders.
    pub fn objects(&self) -> usize {
        self.objects
    }

    /// Whether its tool would fail to render it.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// The number of its parts that could not be rendered here.
    pub fn unchecked(&self) -> usize {
        self.unchecked
    }
}

impl Workspace {
    pub(super) fn render_inputs(&mut self, inputs: &Inputs) -> Rendered {
        let (plan, validator) = (self.planner.plan(inputs, Search::Thorough), &self.validator);
        let (mut outcome, mut objects) = (Outcome::default(), Vec::new());
        for loose in plan.loose.iter().filter(|loose| loose.is_reported) {
            let trees = documents(loose, &*self.files, &validator.filling).unwrap_or_else(|failure| {
                outcome.failures.push(failure);
                Vec::new()
            });
            let errors =
                trees.iter().filter_map(|tree| tree.as_ref().err()).filter(|error| is_fault(error, loose.role));
            errors.for_each(|error| validator.add_without_object(schema::syntax_finding(error), 0, &mut outcome));
            let all = trees.iter().flatten().flat_map(|tree| schema::objects(tree.root()));
            objects.push((loose.name.to_string(), all.filter(is_for_a_cluster).map(|it| Value::of(it.node)).collect()));
        }
        let (mut targets, mut places) = (Vec::new(), Vec::new());
        let mut spelling = Spelling::of(inputs.paths());
        for Planned { target, is_reported } in &plan.targets {
            places.push(is_reported.then_some(targets.len()));
            if !is_reported {
                continue;
            }
            let (rendering, mut declared_at) = (&target.rendering, target.declared_at.clone());
            spelling.respell(&mut declared_at.file);
            let errors = || rendering.findings.iter().filter(|finding| finding.fails());
            errors().for_each(|error| validator.add_without_object(Finding::clone(error), 0, &mut outcome));
            targets.push(TargetSummary {
                name: target.name.clone(),
                tool: target.tool.name(),
                declared_at,
                parent: target.parent.and_then(|parent| *places.get(parent)?),
                objects: rendering.objects.len(),
                has_failed: errors().next().is_some(),
                unchecked: rendering.unchecked.len(),
            });
            objects.extend((!rendering.is_partial).then(|| (target.name.clone(), rendering.objects.clone())));
        }
        objects.retain(|(_, objects)| !objects.is_empty());

        let mut merger = Merger::default();
        outcome.entries.into_iter().for_each(|entry| merger.add(entry, 0, None));
        let mut entries: Vec<_> = merger.finish().into_iter().flat_map(split_by_file).collect();
        entries.iter_mut().for_each(|entry| spelling.respell_entry(entry));
        excerpts::add(&mut entries, validator, &*self.files, &[]);
        let failures = outcome.failures.into_iter().chain(plan.failures).collect();
        Rendered {
            objects,
            targets,
            report: Report { entries, failures, unchecked: plan.unchecked, ..Report::default() },
        }
    }
}

/// The documents of a loose file, with its placeholders filled in.
pub(super) fn documents(
    loose: &Loose<'_>,
    files: &dyn Files,
    filling: &Filling,
) -> Result<Vec<Result<Tree, SyntaxError>>, String> {
    let mut bytes = Vec::new();
    let read = loose::open(loose, files).and_then(|mut reader| reader.read_to_end(&mut bytes));
    read.map_err(|error| format!("cannot read {}: {error}", loose.name))?;
    let filling = loose.filling.as_deref().unwrap_or(filling);
    let fill = |tree: Tree| filling.apply(&tree).unwrap_or(tree);
    Ok(document::parse_file(&loose.name, &bytes).into_iter().map(|tree| tree.map(fill)).collect())
}

fn without_secrets(object: &Value) -> Value {
    let mask = |value: &Value| Value::string("***", value.origin().clone());
    let mut masked = object
        .with_scalars(&|_| None, &|value| value.is_secret().then(|| mask(value)))
        .unwrap_or_else(|| object.clone());
    // A renderer may fill a Secret from text that looks like nothing special.
    for field in ["data", "stringData"].into_iter().filter(|_| object.str_at("kind") == Some("Secret")) {
        if let Some(data) = masked.get_mut(field) {
            *data = data.with_scalars(&|_| None, &|value| Some(mask(value))).unwrap_or_else(|| data.clone());
        }
    }
    masked
}
