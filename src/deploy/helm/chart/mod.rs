//! A chart in memory, with its dependencies.

mod files;
mod load;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub(crate) use load::local_dependencies;
#[cfg(feature = "network")]
pub(crate) use load::version_in_archive;
pub(super) use load::{LoadError, load};

use super::template::{Outline, Template};
use super::values;
use crate::deploy::pulled::RemoteChart;
use crate::document::{self, FileName, Origin, Position, SourceText, Value};
use crate::finding::Finding;
use crate::schema::syntax_finding;
use files::ChartFiles;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Presence {
    /// Files of the repository, which the user can mend.
    Own,
    /// From an archive or a pull.
    Foreign,
    /// A dependency that is not at hand. An empty chart stands in for it.
    Absent,
}

/// Who wrote a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Author {
    Release,
    /// The defaults of a chart in the repository.
    Chart,
    Foreign,
}

#[derive(Debug)]
pub(super) struct LoadedChart {
    /// As findings name it.
    folder: PathBuf,
    pub presence: Presence,
    /// All but `charts/`.
    pub files: ChartFiles,
    pub metadata: Value,
    pub defaults: Value,
    dependencies: Vec<Value>,
    locked: Vec<Value>,
    pub subcharts: Vec<LoadedChart>,
    /// Where an absent chart would come from.
    pub remote: Option<RemoteChart>,
    outline: OnceLock<Outline>,
    definitions: OnceLock<Vec<Result<Value, Finding>>>,
}

/// A subchart under the key that its values have. One chart can be there under several aliases.
pub(super) struct Subchart<'a> {
    pub key: &'a str,
    pub entry: Option<&'a Value>,
    pub chart: &'a LoadedChart,
}

impl LoadedChart {
    fn new(folder: PathBuf, files: ChartFiles, presence: Presence) -> Result<Self, LoadError> {
        let read = |name: &str| files.get(name).map(|bytes| values::parse(&FileName::new(folder.join(name)), bytes));
        let metadata = read("Chart.yaml").ok_or_else(|| LoadError::Unreadable("it has no `Chart.yaml`".into()))??;
        let defaults = read("values.yaml").transpose()?.unwrap_or_else(|| values::empty(metadata.origin()));
        let listed = |list: Option<Value>| Some(list?.get("dependencies")?.items().to_vec());
        let dependencies = listed(read("requirements.yaml").transpose()?).or_else(|| listed(Some(metadata.clone())));
        let locked = listed(read("Chart.lock").or_else(|| read("requirements.lock")).and_then(Result::ok));
        let (dependencies, locked) = (dependencies.unwrap_or_default(), locked.unwrap_or_default());
        Ok(Self { folder, presence, files, defaults, dependencies, locked, ..Self::empty(metadata) })
    }

    fn absent(entry: &Value, remote: RemoteChart) -> Self {
        let metadata = serde_json::json!({"apiVersion": "v2", "name": remote.name, "version": "0.0.0"});
        let files = ChartFiles::from([("Chart.yaml".to_owned(), metadata.to_string().into_bytes())]);
        Self { files, remote: Some(remote), ..Self::empty(entry.clone()) }
    }

    fn empty(metadata: Value) -> Self {
        let (folder, files, dependencies, locked, subcharts, remote, outline, definitions) = Default::default();
        let (presence, defaults) = (Presence::Absent, values::empty(metadata.origin()));
        Self {
            folder,
            presence,
            files,
            metadata,
            defaults,
            dependencies,
            locked,
            subcharts,
            remote,
            outline,
            definitions,
        }
    }

    pub fn name(&self) -> &str {
        self.metadata.get("name").map_or("", Value::text)
    }

    pub fn file_name(&self, within: &str) -> FileName {
        FileName::new(self.folder.join(within))
    }

    /// The version to get of a dependency: the lock file's, unless the entry names one exactly.
    fn version_of<'a>(&'a self, entry: &'a Value) -> &'a str {
        let written = entry.get("version").map_or("", Value::text);
        let is_same =
            |locked: &&Value| ["name", "repository"].iter().all(|key| locked.str_at(key) == entry.str_at(key));
        let is_exact = semver::Version::parse(written.trim_start_matches('v')).is_ok();
        self.locked.iter().find(is_same).and_then(|it| it.str_at("version")).filter(|_| !is_exact).unwrap_or(written)
    }

    fn subchart_for(&self, entry: &Value) -> Option<&Self> {
        self.subcharts.iter().find(|chart| Some(chart.name()) == entry.str_at("name"))
    }

    pub fn subcharts(&self) -> impl Iterator<Item = Subchart<'_>> {
        let declared = self.dependencies.iter().filter_map(|entry| {
            let chart = self.subchart_for(entry)?;
            Some(Subchart { key: entry.str_at("alias").unwrap_or(chart.name()), entry: Some(entry), chart })
        });
        let is_undeclared = |chart: &&Self| self.dependencies.iter().all(|it| it.str_at("name") != Some(chart.name()));
        let others = self.subcharts.iter().filter(is_undeclared);
        declared.chain(others.map(|chart| Subchart { key: chart.name(), entry: None, chart }))
    }

    /// This chart and all below it, each after its own dependencies.
    pub fn family(&self) -> Vec<&Self> {
        self.subcharts.iter().flat_map(Self::family).chain([self]).collect()
    }

    pub fn author_of(&self, origin: &Origin) -> Author {
        if self.defaults.pairs().first().is_some_and(|(key, _)| Arc::ptr_eq(key.origin().source(), origin.source())) {
            return if self.presence == Presence::Own { Author::Chart } else { Author::Foreign };
        }
        let mut authors = self.subcharts.iter().map(|chart| chart.author_of(origin));
        authors.find(|&author| author != Author::Release).unwrap_or(Author::Release)
    }

    pub fn files_in(&self, folder: &'static str) -> impl Iterator<Item = (&str, &[u8])> {
        let within = self.files.iter().filter(move |(name, _)| name.starts_with(folder));
        within.map(|(name, bytes)| (name.as_str(), bytes.as_slice()))
    }

    /// The templates that print objects.
    pub fn manifest_templates(&self) -> impl Iterator<Item = FileName> {
        let is_helper = |name: &str| name.rsplit('/').next().is_some_and(|name| name.starts_with('_'));
        self.files_in("templates/").filter(move |(name, _)| !is_helper(name)).map(|(name, _)| self.file_name(name))
    }

    /// Of all the family, since they share their definitions.
    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| {
            let mut outline = Outline::default();
            for chart in self.family() {
                for (name, bytes) in chart.files_in("templates/") {
                    let source = SourceText::new(chart.file_name(name), text_of(bytes), Position::START);
                    outline.add(source, chart.presence != Presence::Own);
                }
            }
            outline
        })
    }

    /// The template that helm calls `path`, as in `shop/charts/cache/templates/service.yaml`.
    pub fn template(&self, path: &str) -> Option<&Template> {
        let (mut chart, mut within) = (self, path.split_once('/')?.1);
        while let Some((key, rest)) = within.strip_prefix("charts/").and_then(|rest| rest.split_once('/')) {
            (chart, within) = (chart.subcharts().find(|subchart| subchart.key == key)?.chart, rest);
        }
        self.outline().template(&chart.file_name(within))
    }

    /// The documents in `crds/`, which helm installs as they are.
    pub fn definitions(&self) -> &[Result<Value, Finding>] {
        self.definitions.get_or_init(|| {
            let is_manifest = |name: &str| [".yaml", ".yml", ".json"].iter().any(|end| name.ends_with(end));
            let manifests = self.files_in("crds/").filter(|(name, _)| is_manifest(name));
            let trees = manifests.flat_map(|(name, bytes)| document::parse_file(&self.file_name(name), bytes));
            trees.map(|tree| tree.map(|tree| Value::of(tree.root())).map_err(|error| syntax_finding(&error))).collect()
        })
    }
}

fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
}
