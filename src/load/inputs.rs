//! Turning the paths on a command line into sources, each with its role.

use std::path::{Path, PathBuf};

use super::excludes::Excludes;
use super::files::{self, Origin, Role, Source};
use super::helm::Charts;
use super::kustomize::{self, Kustomizations};
use super::tools;
use super::walk::Walk;

#[derive(Clone, Debug, Default)]
pub(crate) struct Inputs {
    pub paths: Vec<PathBuf>,
    pub kustomizations: Vec<PathBuf>,
    pub stdin_name: Option<String>,
    pub excludes: Vec<Excludes>,
    pub reads_gitignore: bool,
    /// Treats named files like those that a walk finds.
    pub skip_non_manifests: bool,
}

impl Inputs {
    /// The sources in order, and the folders that could not be read.
    pub fn sources(&self) -> (Vec<Source>, Vec<String>) {
        let (mut sources, mut failures) = (Vec::new(), Vec::new());
        let named = if self.skip_non_manifests { Role::Mixed } else { Role::Manifests };
        for path in &self.paths {
            if path == Path::new("-") {
                let name = self.stdin_name.clone().unwrap_or_else(|| "-".to_owned());
                sources.push(Source { name, origin: Origin::Stdin, role: named.clone() });
            } else if path.is_dir() {
                for found in self.walk(&self.excludes).files(path) {
                    match found {
                        Ok(file) => sources.push(Source::file(file, Role::Mixed)),
                        Err(failure) => failures.push(failure),
                    }
                }
            } else if !self.excludes.iter().any(|excludes| excludes.cover(path)) {
                sources.push(Source::file(path.clone(), named.clone()));
            }
        }
        if self.paths.len() > 1 {
            let mut seen = foldhash::HashSet::default();
            sources.retain(|source| seen.insert(source.path().map(files::normalized)));
        }
        self.assign_roles(&mut sources);
        sources.extend(self.kustomizations.iter().map(|folder| Source {
            name: format!("{} (rendered)", folder.display()),
            origin: Origin::Kustomization(folder.clone()),
            role: Role::Manifests,
        }));
        (sources, failures)
    }

    fn walk<'a>(&self, excludes: &'a [Excludes]) -> Walk<'a> {
        Walk { excludes, reads_gitignore: self.reads_gitignore }
    }

    fn assign_roles(&self, sources: &mut [Source]) {
        let is_mixed = |source: &Source| matches!(source.role, Role::Mixed) && source.path().is_some();
        if !sources.iter().any(is_mixed) {
            return;
        }
        let mut listed: Vec<_> = sources
            .iter()
            .filter_map(Source::path)
            .filter(|path| kustomize::is_kustomization(path))
            .map(Path::to_owned)
            .collect();
        // A hook names only the files that changed, so the kustomizations that use them must be looked for.
        if self.skip_non_manifests && self.paths.iter().any(|path| kustomize::lies_below_one(path)) {
            listed.extend(
                self.walk(&[])
                    .files(Path::new("."))
                    .into_iter()
                    .flatten()
                    .filter(|path| kustomize::is_kustomization(path)),
            );
        }
        let kustomizations = Kustomizations::read(&listed);
        let mut charts = Charts::default();
        for source in sources.iter_mut().filter(|source| is_mixed(source)) {
            let Some(path) = source.path() else { continue };
            source.role = match kustomizations.role_of(path) {
                Some(role) => role,
                None if charts.own(path) => Role::Chart,
                None if tools::is_editor_settings(path) => Role::EditorSettings,
                None => Role::Mixed,
            };
        }
    }
}
