//! A chart with one set of values.

use std::path::{Path, PathBuf};

use super::values::{first_document, start_of, values_file};
use crate::deploy::Tool;
use crate::deploy::pulled::RemoteChart;
use crate::document::{Origin, Value};
use crate::finding::Finding;
use crate::source::Reader;

/// The name that `helm template` gives a release.
pub(super) const DEFAULT_NAME: &str = "release-name";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Chart {
    /// A folder or an archive.
    Folder(PathBuf),
    Remote(RemoteChart),
}

#[derive(Clone, Debug)]
pub(crate) struct Release {
    pub name: String,
    pub chart: Chart,
    /// Findings stand here that have no line of the repository to stand on.
    pub declared_at: Origin,
    pub namespace: Option<String>,
    /// Layers, the last on top.
    pub values: Vec<Value>,
    /// There are more layers, which we cannot see.
    pub lacks_values: bool,
    pub skips_schema: bool,
    pub skips_crds: bool,
    pub skips_hooks: bool,
    pub skips_tests: bool,
    /// What the cluster serves beyond the built-in kinds, as `group/v1` and `group/v1/Kind`.
    pub api_versions: Vec<String>,
    pub kube_version: Option<String>,
    pub installer: Tool,
    /// The chart's defaults win over the first layer, as under kustomize's `valuesMerge: merge`.
    pub(super) keeps_defaults: bool,
    /// Nothing declares it, so whoever installs the chart may give more values.
    pub(super) is_trial: bool,
    /// Why a layer could not be read.
    pub(super) fault: Option<Finding>,
}

impl Release {
    pub fn new(name: &str, chart: Chart, declared_at: Origin) -> Self {
        Self {
            name: name.to_owned(),
            chart,
            declared_at,
            namespace: None,
            values: Vec::new(),
            lacks_values: false,
            skips_schema: false,
            skips_crds: false,
            skips_hooks: false,
            skips_tests: false,
            api_versions: Vec::new(),
            kube_version: None,
            installer: Tool::Helm,
            keeps_defaults: false,
            is_trial: false,
            fault: None,
        }
    }

    pub(super) fn namespace(&self) -> &str {
        self.namespace.as_deref().filter(|namespace| !namespace.is_empty()).unwrap_or("default")
    }
}

/// The named releases to try of a chart that nothing uses: its defaults, each `ci/*-values.yaml`, and each of `extra`.
pub(crate) fn standalone(reader: &Reader<'_>, folder: &Path, extra: &[Value]) -> Vec<(String, Release)> {
    let (repository, metadata_file) = (reader.repository(), folder.join("Chart.yaml"));
    let metadata = first_document(reader, &metadata_file);
    if metadata.as_ref().is_some_and(|metadata| metadata.str_at("type") == Some("library")) {
        return Vec::new();
    }
    let name_at = metadata.as_ref().and_then(|metadata| metadata.get("name")).map(|name| name.origin().clone());
    let declared_at = name_at.unwrap_or_else(|| start_of(&repository.name(&metadata_file)));
    let defaults = Release::new(DEFAULT_NAME, Chart::Folder(folder.to_owned()), declared_at);
    let chart = match repository.name(folder).to_string() {
        here if here.is_empty() => "chart .".to_owned(),
        path => format!("chart {path}"),
    };
    let with = |file: &str, layer: Result<Value, Finding>| {
        let (fault, values) = (layer.clone().err(), layer.into_iter().collect());
        (format!("{chart} with {file}"), Release { values, fault, is_trial: true, ..defaults.clone() })
    };
    let mut releases = vec![(chart.clone(), Release { is_trial: true, ..defaults.clone() })];
    for (name, _) in reader.list(&folder.join("ci")).unwrap_or_default() {
        if let Some(name) = name.to_str().filter(|name| name.ends_with("-values.yaml")) {
            let layer = values_file(reader, &folder.join("ci").join(name), &defaults.declared_at);
            releases.push(with(&format!("ci/{name}"), layer));
        }
    }
    releases.extend(extra.iter().map(|layer| with(&layer.origin().source().file().to_string(), Ok(layer.clone()))));
    releases
}
