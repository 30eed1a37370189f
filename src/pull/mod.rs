//! Fetching what a repository names and does not hold into its pulled folder.

mod address;
mod chart;
mod fetch;
mod git;
mod report;
mod rounds;
mod store;
mod unpack;

use std::path::Path;
use std::sync::Arc;

pub use report::PullReport;

use crate::deploy::pulled::Remote;
use crate::load::catalogue::Catalogue;
use crate::load::http::Downloader;
use crate::options::{DryRun, Options, OptionsError};
use crate::wording::quote;
use crate::workspace::{Progress, Workspace};
use fetch::Fetcher;
use rounds::Rounds;
use store::Store;

/// Flux's and Datree's, in the order in which they are asked.
const CATALOGUES: [&str; 2] = [
    "https://raw.githubusercontent.com/fluxcd/flux-schema/main/catalog/latest/{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json",
    "https://raw.githubusercontent.com/datreeio/CRDs-catalog/main/{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json",
];

/// A sort of thing that is pulled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PullPart {
    /// Helm charts.
    Charts,
    /// Remote bases and files, and other git repositories.
    Sources,
    /// The schemas of the kinds that no CRD defines.
    Schemas,
}

impl PullPart {
    fn of(remote: &Remote) -> Self {
        match remote {
            Remote::Chart(_) => Self::Charts,
            Remote::Git { .. } | Remote::File { .. } => Self::Sources,
            Remote::Link { .. } | Remote::Schema { .. } => Self::Schemas,
        }
    }
}

impl std::str::FromStr for PullPart {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "charts" => Ok(Self::Charts),
            "sources" => Ok(Self::Sources),
            "schemas" => Ok(Self::Schemas),
            _ => Err(format!("expected `charts`, `sources` or `schemas`, not {}", quote(text))),
        }
    }
}

/// What `validate pull` does: it fills `.validate/`, which every later [`Workspace`] reads with no network.
#[derive(Debug)]
#[must_use]
pub struct Pull {
    options: Options,
    parts: Vec<PullPart>,
    updates: bool,
    allows_http: bool,
    progress: Arc<Progress>,
}

impl Pull {
    /// For the repository as a workspace with these options sees it.
    pub fn new(options: Options) -> Self {
        Self { options, parts: Vec::new(), updates: false, allows_http: false, progress: Arc::default() }
    }

    /// Fetches and removes only these sorts of thing. An empty list stands for all.
    pub fn only(self, parts: impl IntoIterator<Item = PullPart>) -> Self {
        Self { parts: parts.into_iter().collect(), ..self }
    }

    /// Fetches all anew, so that ranges and branches are resolved again.
    pub fn update(self, updates: bool) -> Self {
        Self { updates, ..self }
    }

    /// Allows plain http for hosts other than this machine.
    pub fn allow_http(self, allows_http: bool) -> Self {
        Self { allows_http, ..self }
    }

    /// How many items have been fetched, for another thread to show.
    pub fn progress(&self) -> Arc<Progress> {
        Arc::clone(&self.progress)
    }

    /// Pulls for the whole repository around `folder`. An item that cannot be had is among the report's failures.
    ///
    /// # Errors
    ///
    /// If the options or the pulled folder cannot be used.
    pub fn run(&self, folder: impl AsRef<Path>) -> Result<PullReport, OptionsError> {
        let (folder, own) = (folder.as_ref(), &self.options.schema_location);
        if !folder.is_dir() {
            return Err(OptionsError(format!("a pull needs a folder, and {} is none", folder.display())));
        }
        let workspace = Workspace::builder().options(self.options_of_survey()).build()?;
        let (top, pulled) = workspace.home(folder);
        let downloader = Downloader::new(self.options.offline);
        let downloader = if self.options.offline { downloader } else { downloader.without_cache() };
        let locations = if own.is_empty() { CATALOGUES.map(str::to_owned).to_vec() } else { own.clone() };
        let releases = self.options.kubernetes_version.iter().filter_map(|releases| releases.written.as_deref());
        let catalogue =
            Catalogue::new(&locations, downloader.clone()).map_err(|error| OptionsError(error.to_string()))?;
        let store = Store::open(&pulled).map_err(OptionsError)?;
        let fetcher = Fetcher {
            store: &store,
            catalogue: catalogue.with_releases(releases),
            downloader,
            version: workspace.newest_version(),
            is_offline: self.options.offline,
            allows_http: self.allows_http,
            helm: Default::default(),
        };
        Rounds::new(self, &workspace, &top, &fetcher).run().map_err(OptionsError)
    }

    fn takes(&self, part: PullPart) -> bool {
        self.parts.is_empty() || self.parts.contains(&part)
    }

    /// Those that say which objects there are and which have a schema. The others may need what is yet to be pulled.
    fn options_of_survey(&self) -> Options {
        let (severity, acknowledge, rules, schema_location, against, context) = Default::default();
        let (dry_run, cluster, fail_fast) = (DryRun::None, false, false);
        let options = self.options.clone();
        Options {
            severity,
            acknowledge,
            rules,
            schema_location,
            against,
            context,
            dry_run,
            cluster,
            fail_fast,
            ..options
        }
    }
}
