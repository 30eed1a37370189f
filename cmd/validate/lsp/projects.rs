//! One workspace for each configuration that applies to an open file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kube_validate::{DryRun, Finding, Format, Inputs, Options, Report, Workspace, absolute_path};

use super::documents::Documents;
use crate::paths::repository_top;

/// By absolute path.
pub(super) type Findings = BTreeMap<PathBuf, Vec<Finding>>;

/// By their configuration file.
#[derive(Default)]
pub(super) struct Projects(BTreeMap<Option<PathBuf>, Project>);

struct Project {
    workspace: Workspace,
    /// A file that no target deploys has lacked a CRD, which may lie anywhere in the repository.
    needs_all: bool,
}

impl Projects {
    /// The findings of all that the open files are part of, and what kept a check from running.
    pub fn check(&mut self, documents: &Documents) -> (Findings, Vec<String>) {
        let (mut findings, mut failures, mut groups) = (Findings::new(), Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for file in documents.paths() {
            match configuration_of(file) {
                Ok(configuration) => groups.entry(configuration).or_default().push(file),
                Err(failure) => failures.push(failure),
            }
        }
        self.0.retain(|configuration, _| groups.contains_key(configuration));
        for (configuration, files) in groups {
            match self.0.remove(&configuration).map_or_else(|| Project::new(configuration.as_deref(), documents), Ok) {
                Ok(mut project) => {
                    add(&project.check(&files), &mut findings, &mut failures);
                    self.0.insert(configuration, project);
                }
                Err(failure) => failures.push(failure),
            }
        }
        (findings, failures)
    }

    pub fn workspace_of(&mut self, file: &Path) -> Option<&mut Workspace> {
        Some(&mut self.0.get_mut(&configuration_of(file).ok()?)?.workspace)
    }

    pub fn forget_those_set_up_by(&mut self, file: &Path) {
        self.0.retain(|_, it| !it.workspace.options().setup_files().any(|own| file.starts_with(absolute_path(own))));
    }
}

impl Project {
    fn new(configuration: Option<&Path>, documents: &Documents) -> Result<Self, String> {
        let mut options =
            configuration.map(Options::read).transpose().map_err(|it| it.to_string())?.unwrap_or_default();
        // As for a hook, any YAML may be named. No keystroke is to reach a cluster, and no excerpts are shown.
        (options.skip_non_manifests, options.allow_empty, options.fail_fast) = (true, true, false);
        (options.dry_run, options.output, options.report) = (DryRun::None, Format::Json, Vec::new());
        let workspace = Workspace::builder().options(options).files(documents.overlay.clone()).build();
        Ok(Self { workspace: workspace.map_err(|error| error.to_string())?, needs_all: false })
    }

    fn check(&mut self, files: &[&Path]) -> Report {
        if !self.needs_all {
            let report = self.workspace.check(files.iter().collect::<Inputs>());
            let mut loose = report.entries().iter().filter(|entry| entry.targets().next().is_none());
            self.needs_all = loose.any(|entry| entry.findings().any(|finding| finding.rule() == "missing-schema"));
            if !self.needs_all {
                return report;
            }
        }
        let configured = self.workspace.options().file().map(|file| absolute_path(file.join("..")));
        let here = Some(absolute_path(".")).filter(|here| files.iter().any(|file| file.starts_with(here)));
        let outside_git = configured.as_deref().or(here.as_deref());
        let mut tops: Vec<_> = files.iter().filter_map(|file| repository_top(file).or(outside_git)).collect();
        tops.dedup();
        self.workspace.check(files.iter().copied().chain(tops).collect::<Inputs>())
    }
}

fn configuration_of(file: &Path) -> Result<Option<PathBuf>, String> {
    let found = Options::find(file.parent().unwrap_or(file)).map_err(|error| error.to_string())?;
    Ok(found.map(absolute_path))
}

fn add(report: &Report, findings: &mut Findings, failures: &mut Vec<String>) {
    for entry in report.entries() {
        let open = entry.findings().filter(|finding| finding.acknowledgement().is_none());
        open.for_each(|finding| findings.entry(absolute_path(entry.file())).or_default().push(finding.clone()));
    }
    failures.extend_from_slice(report.failures());
}
