//! Reading a chart, and gathering its dependencies as `helm dependency build` would.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::files::{ChartFiles, Tally, read_archive, read_folder};
use super::{LoadedChart, Presence};
use crate::deploy::helm::rules::HELM_CHART;
use crate::deploy::helm::values;
use crate::deploy::pulled::{Pulled, Remote, RemoteChart};
use crate::document::{Origin, Value, ValueKind};
use crate::finding::Finding;
use crate::source::{FileKind, ReadError, Reader};
use crate::wording::quote;

const DEEPEST: usize = 20;

/// Why a chart cannot be loaded.
#[derive(Clone, Debug)]
pub(in crate::deploy::helm) enum LoadError {
    /// It stands at whatever names the chart.
    Unreadable(String),
    Faulty(Box<Finding>),
}

impl From<Finding> for LoadError {
    fn from(finding: Finding) -> Self {
        Self::Faulty(Box::new(finding))
    }
}

impl LoadError {
    pub fn into_finding(self, chart: &str, named_at: &Origin) -> Finding {
        match self {
            Self::Unreadable(cause) => fault(format!("cannot load the chart {}: {cause}", quote(chart)), named_at),
            Self::Faulty(finding) => *finding,
        }
    }
}

fn fault(message: String, at: &Origin) -> Finding {
    Finding::new(&HELM_CHART, message).at_origin(at)
}

/// `path` is a folder or an archive.
pub(in crate::deploy::helm) fn load(
    reader: &Reader<'_>,
    pulled: &Pulled,
    path: &Path,
) -> Result<LoadedChart, LoadError> {
    Loader { reader, pulled, tally: Tally::default(), users: Vec::new() }.path(path)
}

struct Loader<'a> {
    reader: &'a Reader<'a>,
    pulled: &'a Pulled,
    tally: Tally,
    /// The charts that led to the one that is being read.
    users: Vec<PathBuf>,
}

impl Loader<'_> {
    fn path(&mut self, path: &Path) -> Result<LoadedChart, LoadError> {
        if self.users.iter().any(|user| user == path) {
            return Err(LoadError::Unreadable("it depends on itself".into()));
        }
        if self.reader.kind(path) != Some(FileKind::Folder) {
            let bytes = self.reader.bytes(path).map_err(|error| LoadError::Unreadable(error.to_string()))?;
            return self.archive(path, &bytes);
        }
        if self.reader.kind(&path.join("Chart.yaml")).is_none() {
            return Err(LoadError::Unreadable("it has no `Chart.yaml`".into()));
        }
        let files = read_folder(self.reader, path, &mut self.tally).map_err(LoadError::Unreadable)?;
        self.chart(path, files, if self.pulled.holds(path) { Presence::Foreign } else { Presence::Own })
    }

    fn archive(&mut self, path: &Path, bytes: &[u8]) -> Result<LoadedChart, LoadError> {
        let files = read_archive(bytes, &mut self.tally).map_err(LoadError::Unreadable)?;
        self.chart(path, files, Presence::Foreign).map_err(|error| match error {
            LoadError::Faulty(finding) => LoadError::Unreadable(finding.message),
            unreadable => unreadable,
        })
    }

    fn chart(&mut self, path: &Path, files: ChartFiles, presence: Presence) -> Result<LoadedChart, LoadError> {
        if self.users.len() >= DEEPEST {
            return Err(LoadError::Unreadable(format!("charts are nested deeper than the limit of {DEEPEST} levels")));
        }
        let (vendored, files): (ChartFiles, _) = files.into_iter().partition(|(name, _)| name.starts_with("charts/"));
        let folder = self.reader.repository().name(path).path().map(Path::to_owned).unwrap_or_default();
        let mut chart = LoadedChart::new(folder, files, presence)?;
        self.users.push(path.to_owned());
        chart.subcharts = self.vendored(&path.join("charts"), vendored, presence).map_err(|(name, error)| {
            LoadError::from(error.into_finding(&format!("charts/{name}"), chart.metadata.origin()))
        })?;
        for dependency in chart.dependencies.clone() {
            if chart.subchart_for(&dependency).is_none() {
                let subchart = self.dependency(path, &chart, &dependency)?;
                chart.subcharts.push(subchart);
            }
        }
        self.users.pop();
        Ok(chart)
    }

    fn vendored(
        &mut self,
        folder: &Path,
        files: ChartFiles,
        presence: Presence,
    ) -> Result<Vec<LoadedChart>, (String, LoadError)> {
        let (mut charts, mut folders) = (Vec::new(), BTreeMap::<String, ChartFiles>::new());
        for (name, bytes) in files {
            let name = name.strip_prefix("charts/").unwrap_or(&name);
            match name.split_once('/') {
                _ if name.starts_with(['_', '.']) => {}
                Some((chart, within)) => _ = folders.entry(chart.into()).or_default().insert(within.into(), bytes),
                None if name.ends_with(".tgz") => {
                    charts.push(self.archive(&folder.join(name), &bytes).map_err(|error| (name.into(), error))?);
                }
                None => {}
            }
        }
        for (name, files) in folders {
            charts.push(self.chart(&folder.join(&name), files, presence).map_err(|error| (name, error))?);
        }
        Ok(charts)
    }

    fn dependency(&mut self, folder: &Path, user: &LoadedChart, entry: &Value) -> Result<LoadedChart, Finding> {
        let name = entry.str_at("name").unwrap_or_default();
        let Some(repository) =
            entry.get("repository").filter(|it| it.kind() == ValueKind::String && !it.text().is_empty())
        else {
            let message = format!("the dependency {} has no `repository`, and is not in `charts/`", quote(name));
            return Err(fault(message, entry.get("name").unwrap_or(entry).origin()));
        };
        let unloadable = |error: LoadError| error.into_finding(name, repository.origin());
        let Some(written) = repository.text().strip_prefix("file://") else {
            let (repository, version) = (repository.text().into(), user.version_of(entry).into());
            let remote = RemoteChart { repository, name: name.into(), version };
            return match self.pulled.find(self.reader, &Remote::Chart(remote.clone())) {
                Some(archive) => self.path(&archive).map_err(unloadable),
                None => Ok(LoadedChart::absent(entry, remote)),
            };
        };
        let chart = match self.reader.locate(folder, written) {
            Ok(path) => self.path(&path).map_err(unloadable)?,
            Err(ReadError::Outside) if !self.reader.repository().is_whole() => {
                let remote =
                    RemoteChart { repository: repository.text().into(), name: name.into(), version: "".into() };
                return Ok(LoadedChart::absent(entry, remote));
            }
            Err(error) => return Err(unloadable(LoadError::Unreadable(error.to_string()))),
        };
        mismatch(entry, &chart).map_or(Ok(chart), Err)
    }
}

/// Ranges are left alone, since helm's differ from Cargo's.
fn mismatch(entry: &Value, chart: &LoadedChart) -> Option<Finding> {
    let exact = |value: &Value| semver::Version::parse(value.text().trim_start_matches('v')).ok();
    let differs = |field: &str, is_same: &dyn Fn(&Value, &Value) -> bool| {
        let (wanted, found) = entry.get(field).zip(chart.metadata.get(field))?;
        let message =
            format!("the chart in that folder has the {field} {}, not {}", quote(found.text()), quote(wanted.text()));
        (!is_same(wanted, found)).then(|| fault(message, wanted.origin()))
    };
    differs("name", &|wanted, found| wanted.text() == found.text()).or_else(|| {
        differs("version", &|wanted, found| {
            exact(wanted).zip(exact(found)).is_none_or(|(a, b)| a.cmp_precedence(&b).is_eq())
        })
    })
}

/// The version of a packed chart, if the archive is sound and within the limits.
#[cfg(feature = "network")]
pub(crate) fn version_in_archive(bytes: &[u8]) -> Result<String, String> {
    let files = read_archive(bytes, &mut Tally::default())?;
    let metadata = files.get("Chart.yaml").and_then(|bytes| values::parse(&Default::default(), bytes).ok());
    metadata
        .and_then(|it| Some(it.get("version")?.text().to_owned()))
        .ok_or_else(|| "its archive holds no chart".to_owned())
}

/// The folders of the charts that the chart in `folder` names by `file://`.
pub(crate) fn local_dependencies(reader: &Reader<'_>, folder: &Path) -> Vec<PathBuf> {
    let lists = ["Chart.yaml", "requirements.yaml"].map(|name| values::first_document(reader, &folder.join(name)));
    let entries = lists.iter().flatten().filter_map(|list| list.get("dependencies")).flat_map(Value::items);
    let written = entries.filter_map(|entry| entry.str_at("repository")?.strip_prefix("file://"));
    written.filter_map(|written| reader.locate(folder, written).ok()).collect()
}
