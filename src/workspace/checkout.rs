//! One repository: its targets, and which of them the named paths stand for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::plan::{Content, Loose, Plan, Planned};
use crate::deploy::pulled::{FOLDER, Pulled};
use crate::deploy::{Deployer, Settings, Target};
use crate::document::{self, FileName};
use crate::finding::Finding;
use crate::source::{FileKind, Files, Footprint, Memo, PathSet, Reader, Repository, git, normalized};
use crate::validator::{Comments, Role, Skip, text_findings};

/// How far a repository reaches.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Extent {
    /// Where the paths of Flux and Argo CD start.
    pub root: PathBuf,
    /// Nothing outside this folder is read.
    boundary: PathBuf,
    /// It is a git work tree, so what it lacks is missing.
    pub is_whole: bool,
}

impl Extent {
    pub fn work_tree(top: &Path) -> Self {
        Self { root: top.to_owned(), boundary: top.to_owned(), is_whole: true }
    }

    /// For folders outside git. An overlay among them may still reach a base below the working directory.
    pub fn around<'a>(folders: impl Iterator<Item = &'a Path>) -> Option<Self> {
        let root =
            folders.reduce(|all, folder| all.ancestors().find(|above| folder.starts_with(above)).unwrap_or(all))?;
        let here = Some(normalized(Path::new("."))).filter(|here| root.starts_with(here));
        Some(Self { root: root.to_owned(), boundary: here.unwrap_or_else(|| root.to_owned()), is_whole: false })
    }

    /// The repository that a stream or a file outside git belongs to.
    pub fn of_folder(folder: &Path, files: &dyn Files) -> Self {
        let alone = || Self { root: folder.to_owned(), boundary: folder.to_owned(), is_whole: false };
        git::top_of(folder, files).map_or_else(alone, Self::work_tree)
    }

    /// The folder that holds what was pulled for it, where no configuration stands.
    pub fn pulled_folder(&self, files: &dyn Files) -> PathBuf {
        let within = self.root.ancestors().take_while(|above| above.starts_with(&self.boundary));
        let is_ours = |above: &&Path| *above == self.root || above.starts_with(normalized(Path::new(".")));
        let mut folders = within.filter(is_ours).map(|above| above.join(FOLDER));
        folders.find(|folder| files.is_folder(folder)).unwrap_or_else(|| self.root.join(FOLDER))
    }

    pub fn repository(&self, files: Arc<dyn Files>, pulled: &Path) -> Repository {
        Repository::new(files, &self.root, self.is_whole).reaching(&self.boundary).with_annex(pulled)
    }

    /// For `-k` outside git, where nothing says how far up its bases may lie.
    pub fn unbounded(folder: &Path) -> Self {
        Self {
            root: folder.to_owned(),
            boundary: folder.ancestors().last().unwrap_or(folder).to_owned(),
            is_whole: false,
        }
    }
}

pub(super) struct Checkout {
    repository: Repository,
    #[cfg_attr(not(feature = "network"), expect(dead_code, reason = "only a pull asks it"))]
    pub pulled: Arc<Pulled>,
    deployer: Deployer,
    comments: Memo<PathBuf, Comments>,
}

impl Checkout {
    pub fn new(repository: Repository, settings: Settings) -> Self {
        Self {
            repository,
            pulled: Arc::clone(&settings.pulled),
            deployer: Deployer::new(settings),
            comments: Memo::default(),
        }
    }

    pub fn start_run(&mut self) {
        self.repository.start_run();
    }

    pub fn render_folder(&self, folder: &Path) -> Option<Target> {
        self.deployer.render_folder(&self.repository, folder)
    }

    pub fn add_alone(&self, plan: &mut Plan<'_>, target: Target) {
        self.add(plan, vec![Planned { target, is_reported: true }]);
    }

    /// Adds the targets among `files`, and takes the files that they speak for from the loose ones.
    pub fn add_targets(&self, plan: &mut Plan<'_>, files: &[PathBuf], named: &[PathBuf]) {
        let (repository, mut deployment) = (&self.repository, self.deployer.discover(&self.repository, files));
        let is_all = named.iter().any(|path| path == repository.root());
        let reader = repository.reader();
        let folders: PathSet<_> = named.iter().filter(|path| reader.kind(path) == Some(FileKind::Folder)).collect();
        let named: PathSet<_> = named.iter().collect();
        let is_named = |file: &Path| is_all || named.contains(file) || folders.covers(file);
        let names = |file: &FileName| repository.path_of(file).is_some_and(|path| is_named(&path));
        let targets = std::mem::take(&mut deployment.targets);
        let reads_named = Footprint::which_read(targets.iter().map(|target| &*target.footprint), &is_named);
        let planned = |(target, reads_named): (Target, bool)| Planned {
            is_reported: is_all || reads_named || names(&target.declared_at.file),
            target,
        };
        let targets: Vec<_> = targets.into_par_iter().zip(reads_named).map(planned).collect();
        let reported = || targets.iter().filter(|planned| planned.is_reported).map(|planned| &planned.target);

        let used: PathSet<_> = Footprint::files_of(reported().map(|it| &*it.footprint)).into_iter().collect();
        let declaring: PathSet<_> =
            reported().filter_map(|target| repository.path_of(&target.declared_at.file)).collect();
        let filling = Arc::new(deployment.filling.clone());
        plan.loose.retain_mut(|loose| {
            let path = loose.path().and_then(|_| repository.path_of(&loose.name));
            let Some(path) = path.filter(|path| path.starts_with(repository.root())) else { return true };
            loose.filling = Some(Arc::clone(&filling));
            if loose.role == Role::Mixed && deployment.is_fragment(&path) {
                loose.role = Role::Fragment;
            }
            if !deployment.is_spoken_for(&path) {
                return true;
            } else if used.contains(&path) || declaring.contains(&path) {
                log::debug!("{}: checked through the targets that use it", loose.name);
                return false;
            } else if loose.role == Role::Mixed {
                loose.content = Content::Unread(Skip::NotDeployed);
            }
            true
        });
        // The CRDs of the whole repository apply, so that a hook agrees with a run on all of it.
        if reported().next().is_some() {
            let others = files.iter().filter(|file| !is_named(file) && !deployment.is_spoken_for(file));
            let others =
                others.filter_map(|file| Some(Loose::new(repository.name(file).path()?, Content::File, Role::Mixed)));
            plan.loose.extend(others.map(|loose| Loose {
                is_reported: false,
                filling: Some(Arc::clone(&filling)),
                ..loose
            }));
        }
        plan.findings.extend(deployment.findings.into_iter().filter(|finding| names(&finding.region.file)));
        plan.unchecked.extend(deployment.unchecked.into_iter().filter(|unchecked| names(&unchecked.at.file)));
        if reported().next().is_some() {
            self.add(plan, targets);
        }
    }

    fn add(&self, plan: &mut Plan<'_>, targets: Vec<Planned>) {
        let reader = self.repository.reader();
        let reported: Vec<_> =
            targets.iter().filter(|planned| planned.is_reported).map(|planned| &planned.target).collect();
        plan.findings.extend(self.faults_of_text(&reported, &reader));
        plan.unchecked.extend(reported.iter().flat_map(|target| target.rendering.unchecked.iter().cloned()));

        let mut used = Footprint::files_of(reported.iter().map(|target| &*target.footprint));
        used.sort_unstable_by_key(|file| file.as_os_str());
        used.dedup();
        let comments_of = |file: &Path| {
            let name = self.repository.name(file);
            let read = |reader: &Reader<'_>| {
                Comments::read(&name, &document::decoded(&reader.bytes(file).unwrap_or_default()))
            };
            let comments = self.comments.get(&reader, &file.to_owned(), read);
            (!comments.is_empty()).then(|| (name, Comments::clone(&comments)))
        };
        plan.comments.extend(used.into_par_iter().filter_map(comments_of).collect::<Vec<_>>());

        let first = plan.targets.len();
        plan.targets.extend(targets.into_iter().map(|mut planned| {
            planned.target.cluster += first;
            planned.target.parent = planned.target.parent.map(|parent| parent + first);
            planned
        }));
    }

    /// Repeated keys and the like, which are gone from an object once it is rendered.
    fn faults_of_text(&self, targets: &[&Target], reader: &Reader<'_>) -> Vec<Finding> {
        let sources =
            targets.iter().flat_map(|target| &target.rendering.objects).map(|object| object.origin().source());
        let (mut texts, mut files) = (HashSet::default(), std::collections::BTreeSet::new());
        files.extend(sources.filter(|source| texts.insert(source.text().as_ptr())).map(|source| source.file()));
        let documents = files.into_iter().filter_map(|file| reader.documents(&self.repository.path_of(file)?).ok());
        let mut findings = Vec::new();
        for documents in documents {
            // A template's own text is not what was rendered.
            let rendered =
                documents.iter().flatten().filter(|document| texts.contains(&document.tree.source().as_ptr()));
            findings.extend(rendered.flat_map(|document| text_findings(&document.tree)));
        }
        findings
    }
}
