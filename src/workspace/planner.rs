//! Making the plan of a run from its inputs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::checkout::{Checkout, Extent};
use super::inputs::{Input, Inputs};
use super::plan::{Content, Loose, Plan};
use super::shelf::Shelf;
use crate::deploy::pulled::{FOLDER, Pulled};
use crate::deploy::{self, Settings};
use crate::document::{self, FileName, Value};
use crate::load;
use crate::options::{Options, OptionsError};
use crate::source::{Excludes, Files, Found, PathSet, Walk, git, may_hold_manifests, normalized};
use crate::validator::{Role, Skip, Validator};

/// Whether the named files are read to see if they declare targets. Checking them shows that too, without reading twice.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Search {
    Thorough,
    Hopeful,
}

/// Makes the plans for one source of files, and keeps what was rendered from one to the next.
pub(super) struct Planner {
    pub files: Arc<dyn Files>,
    excludes: Vec<Excludes>,
    pub reads_gitignore: bool,
    finds_targets: bool,
    named_role: Role,
    settings: Settings,
    /// Where pulled files lie, if a configuration says so.
    config_folder: Option<PathBuf>,
    schema_locations: Vec<String>,
    checkouts: HashMap<Extent, Checkout>,
    shelves: HashMap<Extent, Shelf>,
}

impl Planner {
    pub fn new(options: &Options, validator: &Validator, files: Arc<dyn Files>) -> Result<Self, OptionsError> {
        let own = (!options.exclude.is_empty()).then(|| (&options.exclude, normalized(Path::new("."))));
        let of_file = options.file.as_ref().map(|file| (&file.excludes, file.folder.clone()));
        let excludes = own.into_iter().chain(of_file).map(|(patterns, folder)| Excludes::new(patterns, folder));
        let helm_values = options.helm_values.iter().map(|path| read_helm_values(path, &*files));
        let settings = Settings {
            version: validator.newest_version(),
            helm_values: helm_values.filter_map(Result::transpose).collect::<Result<_, _>>().map_err(OptionsError)?,
            filling: validator.filling.clone(),
            ..Settings::default()
        };
        Ok(Self {
            excludes: excludes.collect::<Result<_, _>>().map_err(OptionsError)?,
            reads_gitignore: !options.no_gitignore,
            finds_targets: !options.no_targets,
            named_role: if options.skip_non_manifests { Role::Mixed } else { Role::Manifest },
            config_folder: options.file.as_ref().map(|file| file.folder.clone()),
            files,
            settings,
            schema_locations: options.schema_location.clone(),
            checkouts: HashMap::default(),
            shelves: HashMap::default(),
        })
    }

    /// The same for other files.
    pub fn over(&self, files: Arc<dyn Files>) -> Self {
        let (excludes, settings, config_folder) =
            (self.excludes.clone(), self.settings.clone(), self.config_folder.clone());
        let (schema_locations, (checkouts, shelves)) = (self.schema_locations.clone(), Default::default());
        Self { files, excludes, settings, config_folder, schema_locations, checkouts, shelves, ..*self }
    }

    pub fn plan<'a>(&mut self, inputs: &'a Inputs, search: Search) -> Plan<'a> {
        self.checkouts.values_mut().for_each(Checkout::start_run);
        self.shelves.values_mut().for_each(|shelf| shelf.repository.start_run());
        let mut plan = self.list(inputs);
        if self.finds_targets {
            for (extent, named) in self.extents(inputs) {
                self.add_targets(&mut plan, extent, &named, search);
            }
        } else {
            self.leave_out_charts(&mut plan);
        }
        plan.leave_out_other_tools();
        for input in &inputs.0 {
            if let Input::Kustomization(folder) = input {
                self.add_kustomization(&mut plan, folder);
            }
        }
        plan
    }

    pub fn is_excluded(&self, path: &Path) -> bool {
        self.excludes.iter().any(|excludes| excludes.cover(path))
    }

    pub fn walk(&self, folder: &Path) -> Vec<Found> {
        let (files, excludes) = (&*self.files, self.excludes.as_slice());
        Walk { files, excludes, reads_gitignore: self.reads_gitignore, takes: may_hold_manifests }.below(folder)
    }

    /// All that the inputs hold, as loose files.
    fn list<'a>(&self, inputs: &'a Inputs) -> Plan<'a> {
        let mut plan = Plan::default();
        for input in &inputs.0 {
            match input {
                Input::Stream(name, stream) => {
                    plan.loose.push(Loose::new(name, Content::Stream(stream), self.named_role))
                }
                Input::Path(path) if self.files.is_folder(path) => {
                    self.walk(path).into_iter().for_each(|found| plan.add(found))
                }
                Input::Path(path) if self.is_excluded(path) => {
                    log::debug!("{}: left out, since it is excluded", path.display())
                }
                Input::Path(path) => plan.loose.push(Loose::new(path, Content::File, self.named_role)),
                Input::Kustomization(_) => {}
            }
        }
        if inputs.paths().count() > 1 {
            let mut seen = HashSet::default();
            plan.loose.retain(|loose| loose.path().is_none_or(|path| seen.insert(normalized(path))));
        }
        let here = normalized(Path::new("."));
        plan.named = plan.loose.iter().filter_map(Loose::path).map(|path| normalized(&here.join(path))).collect();
        plan
    }

    /// The repositories in which the inputs lie, each with the absolute paths that are named in it.
    fn extents(&self, inputs: &Inputs) -> BTreeMap<Extent, Vec<PathBuf>> {
        let (mut extents, mut homeless, mut tops) = (BTreeMap::<_, Vec<_>>::new(), Vec::new(), HashMap::default());
        for path in inputs.paths().map(normalized) {
            let is_folder = self.files.is_folder(&path);
            let folder = if is_folder { &path } else { path.parent().unwrap_or(&path) };
            match tops
                .entry(folder.to_owned())
                .or_insert_with(|| git::top_of(folder, &*self.files).map(Extent::work_tree))
            {
                Some(extent) => extents.entry(extent.clone()).or_default().push(path),
                None => homeless.push((path, is_folder)),
            }
        }
        // Outside git there is only what is named, and files alone make no repository.
        let folders = homeless.iter().filter(|(_, is_folder)| *is_folder).map(|(folder, _)| folder.as_path());
        if let Some(extent) = Extent::around(folders) {
            extents.insert(extent, homeless.into_iter().map(|(path, _)| path).collect());
        }
        extents
    }

    fn add_targets(&mut self, plan: &mut Plan<'_>, extent: Extent, named: &[PathBuf], search: Search) {
        let is_all = named.contains(&extent.root);
        let mut files: Vec<_> = plan.named.iter().filter(|file| file.starts_with(&extent.root)).cloned().collect();
        let own = files.len();
        if extent.is_whole && !is_all {
            let seen: PathSet<_> = plan.named.iter().collect();
            files.extend(
                self.walk(&extent.root).into_iter().filter_map(Found::into_file).filter(|it| !seen.contains(it)),
            );
        }
        let declares = |file: &PathBuf| {
            self.files.is_file(file)
                && self.files.read(file).is_ok_and(|bytes| deploy::may_declare_targets(file, &bytes))
        };
        let to_read = if search == Search::Hopeful { &files[own..] } else { &files[..] };
        if !self.checkouts.contains_key(&extent)
            && !files.iter().any(|file| deploy::is_target_file(file))
            && !to_read.par_iter().any(declares)
        {
            plan.is_guess |= search == Search::Hopeful;
            return;
        }
        files.sort();
        self.checkout(extent).add_targets(plan, &files, named);
    }

    fn add_kustomization(&mut self, plan: &mut Plan<'_>, folder: &Path) {
        if !self.files.is_folder(folder) {
            return plan.failures.push(format!("-k needs a folder, and {} is none", folder.display()));
        }
        let absolute = normalized(folder);
        let extent =
            git::top_of(&absolute, &*self.files).map_or_else(|| Extent::unbounded(&absolute), Extent::work_tree);
        let checkout = self.checkout(extent);
        let Some(target) = checkout.render_folder(&absolute) else { return };
        // Only the real program reaches a network or runs a plugin, and the user has asked for this very folder.
        let output = (!target.rendering.unchecked.is_empty()).then(|| load::kustomize::render(folder)).flatten();
        match output {
            Some(Ok(output)) => plan.loose.push(Loose::new(
                format!("{} (rendered)", folder.display()),
                Content::Output(output),
                Role::Manifest,
            )),
            Some(Err(failure)) => plan.failures.push(failure),
            None => checkout.add_alone(plan, target),
        }
    }

    fn checkout(&mut self, extent: Extent) -> &mut Checkout {
        let pulled = self.pulled_folder(&extent);
        self.checkouts.entry(extent).or_insert_with_key(|extent| {
            let settings = Settings {
                remotes: if extent.is_whole { git::remotes(&extent.root) } else { Vec::new() },
                helm_cache: load::cache_folder(),
                pulled: Arc::new(Pulled::at(&pulled)),
                ..self.settings.clone()
            };
            Checkout::new(extent.repository(Arc::clone(&self.files), &pulled), settings)
        })
    }

    pub fn pulled_folder(&self, extent: &Extent) -> PathBuf {
        self.config_folder.as_ref().map_or_else(|| extent.pulled_folder(&*self.files), |folder| folder.join(FOLDER))
    }

    /// Those of the repositories in which the inputs lie, the innermost first. The last is for all else.
    pub fn shelves(&mut self, inputs: &Inputs) -> Vec<&Shelf> {
        let here = Extent::of_folder(&normalized(Path::new(".")), &*self.files);
        let extents: Vec<_> = self.extents(inputs).into_keys().rev().chain([here]).collect();
        for extent in &extents {
            let pulled = self.pulled_folder(extent);
            self.shelves.entry(extent.clone()).or_insert_with(|| {
                let repository = extent.repository(Arc::clone(&self.files), &pulled);
                Shelf::new(repository, Pulled::at(&pulled), self.schema_locations.clone())
            });
        }
        extents.iter().filter_map(|extent| self.shelves.get(extent)).collect()
    }

    /// All that was looked for in pulled folders.
    #[cfg(feature = "network")]
    pub fn asked(&self) -> std::collections::BTreeSet<crate::deploy::pulled::Remote> {
        let of_targets = self.checkouts.values().map(|checkout| &*checkout.pulled);
        of_targets.chain(self.shelves.values().map(|shelf| &shelf.pulled)).flat_map(Pulled::asked).collect()
    }

    /// A chart's own files are no manifests until they are rendered. Its `crds/` are.
    fn leave_out_charts(&self, plan: &mut Plan<'_>) {
        let is_of_chart = |entry: &Path| {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            (["Chart.yaml", "templates", "ci", "tests", "files"].contains(&&*name) || name.contains("values"))
                && self.files.is_file(&entry.with_file_name("Chart.yaml"))
        };
        for loose in plan.loose.iter_mut().filter(|loose| loose.role == Role::Mixed) {
            if loose.path().is_some_and(|path| path.ancestors().any(is_of_chart)) {
                loose.content = Content::Unread(Skip::Chart);
            }
        }
    }
}

fn read_helm_values(path: &Path, files: &dyn Files) -> Result<Option<Value>, String> {
    let first = document::parse_file(&FileName::new(path), &files.read(path)?).into_iter().next().transpose();
    Ok(first.map_err(|error| format!("{}:{error}", path.display()))?.map(|tree| Value::of(tree.root())))
}
