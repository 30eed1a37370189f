//! What a kustomization needs from beyond its files: its `helmCharts`, and the pulled copies of its remote bases.

use std::path::{Path, PathBuf};

use super::rules::HELM_CHART;
use super::{Chart, Helm, Release, RemoteChart, release, values_file};
use crate::deploy::kustomize::Extensions;
use crate::deploy::pulled::Remote;
use crate::deploy::{Rendering, Tool};
use crate::document::{Value, ValueKind};
use crate::finding::Finding;
use crate::source::Reader;
use crate::wording::quote;

impl Extensions for Helm {
    fn chart(&self, reader: &Reader<'_>, folder: &Path, chart: &Value, globals: Option<&Value>) -> Rendering {
        match (Entry { helm: self, reader, folder, chart }).release(globals) {
            Ok(release) => self.render(reader, &release),
            Err(finding) => Rendering { findings: vec![finding], ..Rendering::default() },
        }
    }

    fn remote(&self, reader: &Reader<'_>, url: &str) -> Result<PathBuf, Option<String>> {
        let (remote, within) = Remote::of_kustomize(url);
        let top = self.pulled.find(reader, &remote).ok_or_else(|| self.pulled.advice(reader, &remote))?;
        reader.locate(&top, &within).ok().filter(|path| path.starts_with(&top)).ok_or(None)
    }
}

/// One item of `helmCharts`.
struct Entry<'a> {
    helm: &'a Helm,
    reader: &'a Reader<'a>,
    folder: &'a Path,
    chart: &'a Value,
}

impl Entry<'_> {
    fn given(&self, key: &str) -> Option<&Value> {
        self.chart.get(key).filter(|it| it.kind() != ValueKind::Null && (it.is_collection() || !it.text().is_empty()))
    }

    fn text(&self, key: &str) -> Option<String> {
        self.given(key).map(|value| value.text().to_owned())
    }

    fn locate(&self, written: &str, at: &Value) -> Result<PathBuf, Finding> {
        let unreadable = |error| Finding::new(&HELM_CHART, format!("cannot read {}: {error}", quote(written)));
        self.reader.locate(self.folder, written).map_err(|error| unreadable(error).at_origin(at.origin()))
    }

    fn release(&self, globals: Option<&Value>) -> Result<Release, Finding> {
        let nameless = || Finding::new(&HELM_CHART, "a chart needs a `name`").at_origin(self.chart.origin());
        let name = self.given("name").ok_or_else(nameless)?;
        let home = globals.and_then(|it| it.str_at("chartHome")).or(self.chart.str_at("chartHome")).unwrap_or("charts");
        let (repository, version) = (self.text("repo"), self.text("version"));
        // kustomize keeps what it has downloaded in a folder for each version.
        let own_folder = version.as_ref().filter(|_| repository.is_some()).map(|it| format!("{}-{it}", name.text()));
        let folder = self.locate(&format!("{home}/{}/{}", own_folder.unwrap_or_default(), name.text()), name)?;
        let chart = match repository.filter(|_| self.reader.kind(&folder).is_none()) {
            Some(repository) => Chart::Remote(RemoteChart {
                repository,
                name: name.text().into(),
                version: version.unwrap_or_default(),
            }),
            None => Chart::Folder(folder),
        };
        let is_set = |key| self.given(key).and_then(Value::as_bool) == Some(true);
        let release_name = self.text("releaseName").unwrap_or_else(|| release::DEFAULT_NAME.to_owned());
        let api_versions = self.given("apiVersions").into_iter().flat_map(Value::items);
        let mut release = Release {
            namespace: self.text("namespace"),
            skips_crds: !is_set("includeCRDs"),
            skips_hooks: is_set("skipHooks"),
            skips_tests: is_set("skipTests"),
            api_versions: api_versions.map(|api| api.text().to_owned()).collect(),
            kube_version: self.text("kubeVersion"),
            installer: Tool::Kustomize,
            ..Release::new(&release_name, chart, name.origin().clone())
        };
        self.add_values(&mut release)?;
        Ok(release)
    }

    fn add_values(&self, release: &mut Release) -> Result<(), Finding> {
        let mut read = |written: &Value| {
            let path = match written.text() {
                url if url.contains("://") => self.helm.pulled.find(self.reader, &Remote::File { url: url.to_owned() }),
                path => Some(self.locate(path, written)?),
            };
            release.lacks_values |= path.is_none();
            path.map(|path| values_file(self.reader, &path, written.origin())).transpose()
        };
        let file = self.given("valuesFile").map(&mut read).transpose()?.flatten();
        let more = self.given("additionalValuesFiles").into_iter().flat_map(Value::items).map(read);
        let more = more.collect::<Result<Vec<_>, _>>()?;
        let inline = self.given("valuesInline").cloned();
        let first = match self.chart.str_at("valuesMerge") {
            Some("merge") if inline.is_some() && file.is_none() => {
                release.keeps_defaults = true;
                [inline, None]
            }
            Some("merge") => [inline, file],
            Some("replace") => [inline.or(file), None],
            _ => [file, inline],
        };
        release.values = first.into_iter().chain(more).flatten().collect();
        Ok(())
    }
}
