//! The old side of a change: what was applied before, rendered like the new one.

mod earlier_findings;
mod pairing;
mod pruning;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) use pairing::OldSide;

use super::inputs::{Input, Inputs};
use super::planner::Planner;
use super::run::Run;
use crate::options::{Options, OptionsError};
use crate::source::{Files, Revision, git, normalized};
use crate::wording::quote;

/// What the option `against` names.
pub(super) enum Against {
    Path(PathBuf),
    Revision {
        name: String,
        /// The commit that was last read, and the planner over its files.
        read: Option<(String, Box<Planner>)>,
    },
}

impl Against {
    pub fn new(options: &Options, files: &Arc<dyn Files>) -> Result<Option<Self>, OptionsError> {
        Ok(match &options.against {
            None if options.only_new => return Err(OptionsError("--only-new needs --against".to_owned())),
            None => None,
            Some(path) if files.metadata(path).is_ok() => Some(Self::Path(path.clone())),
            Some(name) => Some(Self::Revision { name: name.to_string_lossy().into_owned(), read: None }),
        })
    }

    /// The old side of `inputs`, which `planner` is about to plan.
    pub fn read(&mut self, inputs: &Inputs, planner: &Planner, run: Run<'_>) -> Result<OldSide, String> {
        let named = || {
            inputs.0.iter().filter_map(|input| match input {
                Input::Path(path) | Input::Kustomization(path) => Some(path),
                Input::Stream(..) => None,
            })
        };
        match self {
            Self::Path(old) => {
                let is_kustomization =
                    matches!(inputs.0[..], [Input::Kustomization(_)]) && planner.files.is_folder(old);
                let old_inputs =
                    if is_kustomization { Inputs::new().kustomization(&*old) } else { Inputs::new().path(&*old) };
                let new_root = named().map(|path| normalized(path)).reduce(|all, path| {
                    all.ancestors().find(|above| path.starts_with(above)).unwrap_or(&all).to_owned()
                });
                let roots = [normalized(old), new_root.unwrap_or_default()];
                OldSide::read(&old_inputs, &mut planner.over(Arc::clone(&planner.files)), planner, roots, None, run)
            }
            Self::Revision { name, read } => {
                let start = normalized(named().next().map_or(Path::new("."), PathBuf::as_path));
                let top = git::top_of(&start, &*planner.files);
                let top =
                    top.ok_or_else(|| format!("{} is no file or folder, and this is no git repository", quote(name)))?;
                let commit = Revision::merge_base(top, name)?;
                let (_, old_planner) = match read.take().filter(|(known, _)| *known == commit) {
                    Some(known) => read.insert(known),
                    None => {
                        let mut old_planner = planner.over(Arc::new(Revision::open(top, &commit)?));
                        old_planner.reads_gitignore = false;
                        read.insert((commit, Box::new(old_planner)))
                    }
                };
                // An object may have come from anywhere in the repository.
                let overlays = inputs
                    .0
                    .iter()
                    .filter_map(|input| if let Input::Kustomization(folder) = input { Some(folder) } else { None });
                let all = if inputs.0.iter().all(|it| matches!(it, Input::Kustomization(_))) {
                    Inputs::new()
                } else {
                    Inputs::new().path(top)
                };
                let old_inputs =
                    overlays.filter(|folder| old_planner.files.is_folder(folder)).fold(all, Inputs::kustomization);
                OldSide::read(&old_inputs, old_planner, planner, [top.to_owned(), top.to_owned()], Some(name), run)
            }
        }
    }
}
