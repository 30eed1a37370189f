//! Rendering a chart with the user's `helm`, and finding the line that each node of the output came from.

mod cache;
mod chart;
mod complaint;
mod invocation;
mod kustomize;
mod order;
mod output;
mod place;
mod program;
mod release;
mod render;
mod rules;
mod set;
mod template;
#[cfg(test)]
mod tests;
mod unknown;
mod values;
mod values_schema;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub(crate) use chart::local_dependencies;
pub(crate) use release::{Chart, Release, standalone};
pub(crate) use rules::RULES;
pub(crate) use set::{set_value, typed, untyped};
pub(crate) use values::values_file;
#[cfg(feature = "network")]
pub(crate) use {chart::version_in_archive, program::Program};

use super::Rendering;
pub(crate) use super::pulled::RemoteChart;
use super::pulled::{Pulled, Remote};
use crate::document::Origin;
use crate::finding::Finding;
use crate::source::{Memo, Reader};
use crate::version::KubernetesVersion;
use crate::wording::quote;
use cache::Cache;
use chart::{LoadError, LoadedChart};
use invocation::Invocation;
use program::{Reply, RunError};

pub(crate) struct Helm {
    version: KubernetesVersion,
    cache: Option<Cache>,
    pulled: Arc<Pulled>,
    program: OnceLock<Option<program::Program>>,
    charts: Memo<PathBuf, Result<LoadedChart, LoadError>>,
}

impl Helm {
    /// `cache` is the folder of all our caches.
    pub fn new(version: KubernetesVersion, cache: Option<PathBuf>, pulled: Arc<Pulled>) -> Self {
        let cache = cache.as_deref().map(Cache::at);
        Self { version, cache, pulled, program: OnceLock::new(), charts: Memo::default() }
    }

    /// Waits for helm, unless its reply is in the cache.
    pub fn render(&self, reader: &Reader<'_>, release: &Release) -> Rendering {
        let mut rendering = Rendering::default();
        let (path, name) = match &release.chart {
            Chart::Folder(path) => (path.clone(), reader.repository().name(path).to_string()),
            Chart::Remote(remote) => match self.pulled.find(reader, &Remote::Chart(remote.clone())) {
                Some(archive) => (archive, remote.name.clone()),
                None => {
                    self.leave_remote(reader, remote, &release.declared_at, &mut rendering);
                    return rendering;
                }
            },
        };
        match (&*self.charts.get(reader, &path, |reader| chart::load(reader, &self.pulled, &path)), &release.fault) {
            (Ok(chart), None) => return render::render(self, reader, release, chart),
            (Ok(_), Some(fault)) => rendering.findings.push(fault.clone()),
            (Err(error), _) => rendering.findings.push(error.clone().into_finding(&name, &release.declared_at)),
        }
        rendering
    }

    fn leave_remote(&self, reader: &Reader<'_>, chart: &RemoteChart, named_at: &Origin, rendering: &mut Rendering) {
        let remote = Remote::Chart(chart.clone());
        let message = format!("the chart {} is not checked, since it is not in the repository", quote(&chart.name));
        let warning = Finding::new(&rules::UNCHECKED_CHART, message).at_origin(named_at);
        let warning = Finding { help: self.pulled.advice(reader, &remote), ..warning };
        render::leave_unchecked(rendering, &remote.to_string(), "a remote chart", warning);
    }

    /// `None` if there is no helm.
    fn run(&self, invocation: &Invocation<'_>) -> Option<Result<Reply, RunError>> {
        let program = self.program.get_or_init(program::Program::on_path).as_ref()?;
        let entry = self.cache.as_ref().map(|cache| (cache, invocation.digest(&program.identity)));
        if let Some(reply) = entry.as_ref().and_then(|(cache, key)| cache.read(key)) {
            return Some(Ok(reply));
        }
        let run = || {
            let scratch = tempfile::tempdir()?;
            let private = scratch.path().join("private");
            invocation.write(&private)?;
            program.template(&private, &invocation.name, &invocation.flags)
        };
        let reply = run();
        if let (Ok(reply), Some((cache, key))) = (&reply, &entry) {
            // A cache that cannot be written only costs time.
            _ = cache.write(key, reply);
        }
        Some(reply)
    }
}
