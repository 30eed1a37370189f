//! The public entry: files, buffers and repositories in, a report out.

mod against;
mod assist;
mod attribution;
mod checkout;
mod definition;
mod emptiness;
mod excerpts;
mod fix;
mod inputs;
mod loose;
mod ordered;
mod own_rules;
mod plan;
mod planner;
mod progress;
mod render;
mod rendered;
mod run;
pub(crate) mod schema_links;
mod setup;
mod shelf;
#[cfg(feature = "network")]
mod wanted;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use fix::{Fixed, FixedFile};
pub use inputs::Inputs;
pub use own_rules::OwnRule;
pub use progress::Progress;
use rayon::{ThreadPool, ThreadPoolBuilder};
pub use render::{Rendered, TargetSummary};

use self::against::Against;
use self::planner::Planner;
use self::run::Memory;
use crate::finding::Finding;
use crate::kind_name::KindName;
use crate::options::{Options, OptionsError};
use crate::report::Report;
use crate::rules::RuleSet;
use crate::schema::{Schema, SwaggerSchema};
use crate::source::{Disk, Files};
use crate::validator::{Validator, ValidatorBuilder};

const MOST_THREADS: usize = 256;

/// All that the `validate` command does: it finds what files and repositories deploy, checks it, and reports.
///
/// Keep one to check again. It then redoes only what depends on the files that have changed. The schemas, rules and
/// values that its options name are read once, when it is built.
///
/// ```
#[doc = include_str!("../../examples/workspace.rs")]
/// ```
pub struct Workspace {
    options: Options,
    files: Arc<dyn Files>,
    validator: Validator,
    /// Warnings about the files that set it up.
    remarks: Vec<Finding>,
    planner: Planner,
    against: Option<Against>,
    /// `None` for the last run, which need keep nothing.
    memory: Option<Memory>,
    progress: Arc<Progress>,
    threads: Option<Arc<ThreadPool>>,
}

/// Sets up a [`Workspace`].
#[must_use]
pub struct WorkspaceBuilder {
    options: Options,
    files: Arc<dyn Files>,
    validator: ValidatorBuilder,
}

impl WorkspaceBuilder {
    /// The options, in place of the defaults. No configuration file is read unless you [read it](Options::read).
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Where files come from, in place of the disk.
    pub fn files(self, files: impl Files + 'static) -> Self {
        Self { files: Arc::new(files), ..self }
    }

    /// Has `schema` check the objects of `kind`, in place of any other schema for it.
    pub fn schema(self, kind: KindName, schema: impl Schema + 'static) -> Self {
        Self { validator: self.validator.schema(kind, schema), ..self }
    }

    /// Adds a spec, like those that the option `schema` names.
    pub fn spec(self, spec: SwaggerSchema) -> Self {
        Self { validator: self.validator.spec(spec), ..self }
    }

    /// Rules of your own, to which the option `rules` adds.
    pub fn rules(self, rules: RuleSet) -> Self {
        Self { validator: self.validator.rules(rules), ..self }
    }

    /// Reads the schemas, rules and values that the options name.
    ///
    /// The workspace has threads of its own, unless it is built within a rayon pool, which it then uses. That pool's
    /// threads need a stack of [`Workspace::STACK_BYTES`].
    ///
    /// # Errors
    ///
    /// If an option names something that is not there, or that cannot be used.
    pub fn build(self) -> Result<Workspace, OptionsError> {
        let Self { options, files, validator } = self;
        let pool = ThreadPoolBuilder::new().stack_size(Workspace::STACK_BYTES);
        let pool = pool.num_threads(options.jobs.map_or(0, |jobs| jobs.get().min(MOST_THREADS)));
        let threads = rayon::current_thread_index().is_none().then(|| pool.build().map(Arc::new)).transpose();
        let threads = threads.map_err(|error| OptionsError(format!("cannot start threads: {error}")))?;
        let (validator, remarks) =
            within(threads.as_deref(), || setup::validator(validator.build(), &options, &*files))?;
        let planner = Planner::new(&options, &validator, Arc::clone(&files))?;
        let against = Against::new(&options, &files)?;
        let (memory, progress) = (Some(Memory::default()), Arc::default());
        let mut workspace =
            Workspace { options, files, validator, remarks, planner, against, memory, progress, threads };
        workspace.resolve_rule_names()?;
        Ok(workspace)
    }
}

impl Workspace {
    /// Enough for the deepest document and the deepest expression together.
    pub const STACK_BYTES: usize = 8 << 20;

    /// Starts with the default options and the files of the disk.
    pub fn builder() -> WorkspaceBuilder {
        WorkspaceBuilder { options: Options::default(), files: Arc::new(Disk), validator: Validator::builder() }
    }

    /// Checks `inputs`, and the targets that use them. The report does not depend on the number of threads, or on
    /// earlier runs.
    pub fn check(&mut self, inputs: impl Into<Inputs>) -> Report {
        let inputs = inputs.into();
        within(self.threads.clone().as_deref(), || self.run(&inputs))
    }

    /// Like [`check`](Self::check), and a little quicker and smaller, since nothing is kept for another run.
    pub fn check_once(mut self, inputs: impl Into<Inputs>) -> Report {
        self.memory = None;
        let report = self.check(inputs);
        // Freeing all that was rendered is slow, and the process may be about to end.
        rayon::spawn(move || drop(self));
        report
    }

    /// The objects that `inputs` deploy, as they would be applied, valid or not.
    pub fn render(&mut self, inputs: impl Into<Inputs>) -> Rendered {
        let inputs = inputs.into();
        within(self.threads.clone().as_deref(), || self.render_inputs(&inputs))
    }

    /// The options that it was built with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// How far the current run has come, for another thread to show.
    pub fn progress(&self) -> Arc<Progress> {
        Arc::clone(&self.progress)
    }

    pub(crate) fn newest_version(&self) -> crate::KubernetesVersion {
        self.validator.newest_version()
    }
}

impl std::fmt::Debug for Workspace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Workspace").field("options", &self.options).finish_non_exhaustive()
    }
}

impl std::fmt::Debug for WorkspaceBuilder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("WorkspaceBuilder").field("options", &self.options).finish_non_exhaustive()
    }
}

fn within<T: Send>(threads: Option<&ThreadPool>, work: impl FnOnce() -> T + Send) -> T {
    match threads {
        Some(threads) => threads.install(work),
        None => work(),
    }
}

/// What [`snapshot`] has saved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Snapshot {
    /// The bundled release that is nearest to the cluster's.
    pub version: crate::KubernetesVersion,
    /// The file for the option `schema`.
    pub schema: PathBuf,
    /// The file for the option `crd`.
    pub crds: PathBuf,
}

/// Saves the schemas and CRDs of kubectl's cluster, or of that of `context`, in `folder`.
///
/// # Errors
///
/// If the cluster cannot be asked, or the folder cannot be written.
pub fn snapshot(context: Option<&str>, folder: &Path) -> Result<Snapshot, OptionsError> {
    let failure = |error: crate::load::kubectl::ClusterError| OptionsError(error.to_string());
    let cluster = crate::load::cluster::Cluster::connect(context).map_err(failure)?;
    let saved = cluster.snapshot(folder).map_err(failure)?;
    Ok(Snapshot { version: cluster.version(), schema: saved.schema, crds: saved.crds })
}
