//! What a repository names and does not hold. It is whatever a run looks for in the pulled folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::checkout::Extent;
use super::planner::Search;
use super::run::Run;
use super::{Inputs, Workspace, within};
use crate::deploy::pulled::Remote;
use crate::source::{normalized, way_to};

impl Workspace {
    /// The top of the repository around `folder`, or the part of it that the configuration is for, and its pulled folder.
    pub(crate) fn home(&self, folder: &Path) -> (PathBuf, PathBuf) {
        let extent = Extent::of_folder(&normalized(folder), &*self.files);
        let configured = self.options.file.as_ref().map(|file| &file.folder);
        let top = configured.filter(|folder| folder.starts_with(&extent.root)).unwrap_or(&extent.root);
        (top.clone(), self.planner.pulled_folder(&extent))
    }

    /// Finding the schemas takes a whole check.
    pub(crate) fn wanted(&self, top: &Path, with_schemas: bool) -> BTreeSet<Remote> {
        let inputs = Inputs::new().path(Path::new(".").join(way_to(top, &normalized(Path::new(".")))));
        let mut planner = self.planner.over(Arc::clone(&self.files));
        let run = Run { options: &self.options, validator: &self.validator, progress: &self.progress, old: None };
        within(self.threads.as_deref(), || match with_schemas {
            true => _ = run.check(&inputs, &mut planner, None),
            false => _ = planner.plan(&inputs, Search::Thorough),
        });
        planner.asked()
    }
}
