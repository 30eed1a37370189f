//! A source that Helm renders, with the values of its `helm` options.

use std::path::{Path, PathBuf};

use super::application::Application;
use super::{has_build_variable, repository_of, sources_of};
use crate::deploy::helm::{self, Chart, Release, RemoteChart};
use crate::deploy::object::{
    is_true_at, items_at, name_of, origin_of_name, parse_embedded, scalar_at, settled, text_at,
};
use crate::deploy::sources::Checkout;
use crate::deploy::{Rendering, Tool};
use crate::document::{Value, ValueKind};

/// The files that hold a chart, and its folder among them.
type Home<'a> = Option<(&'a Checkout, &'a Path)>;

/// The chart of a source that names a Helm repository or a registry.
pub(super) fn in_repository(source: &Value) -> Result<Option<Chart>, Rendering> {
    let Some(chart) = scalar_at(source, &["chart"]) else { return Ok(None) };
    let field = |key| scalar_at(source, &[key]).map_or(Some(""), settled);
    let (Some(url), Some(name), Some(version)) = (field("repoURL"), field("chart"), field("targetRevision")) else {
        return Err(Rendering::unchecked(chart.text(), "a source that is not at hand", chart.origin()));
    };
    // A registry is written without its scheme.
    let repository = if url.contains("://") { url.to_owned() } else { format!("oci://{url}") };
    Ok(Some(Chart::Remote(RemoteChart { repository, name: name.into(), version: version.into() })))
}

impl Application<'_> {
    pub(super) fn chart(&self, source: &Value, chart: Chart, home: Home<'_>) -> Result<Rendering, Rendering> {
        let option = |key| scalar_at(source, &["helm", key]).and_then(settled);
        let own_name = Some(name_of(self.object)).filter(|name| !name.contains(['$', '{'])).unwrap_or("release");
        let mut release =
            Release::new(option("releaseName").unwrap_or(own_name), chart, origin_of_name(self.object).clone());
        release.namespace = option("namespace").or(self.namespace()).map(str::to_owned);
        release.kube_version = option("kubeVersion").map(str::to_owned);
        release.skips_crds = is_true_at(source, &["helm", "skipCrds"]);
        release.skips_tests = is_true_at(source, &["helm", "skipTests"]);
        release.skips_schema = is_true_at(source, &["helm", "skipSchemaValidation"]);
        release.api_versions = match items_at(source, &["helm", "apiVersions"]) {
            [] => self.context.api_versions.to_vec(),
            own => own.iter().map(|api_version| api_version.text().to_owned()).collect(),
        };
        release.installer = Tool::ArgoCd;
        if let Some(options) = source.get("helm") {
            self.add_value_files(options, home, &mut release)?;
            add_inline_values(options, &mut release)?;
            self.add_parameters(options, home, &mut release);
        }
        Ok(self.context.helm.render(self.reader, &release))
    }

    fn add_value_files(&self, options: &Value, home: Home<'_>, release: &mut Release) -> Result<(), Rendering> {
        for written in items_at(options, &["valueFiles"]) {
            match self.find_file(written, home) {
                Ok(Some(file)) => release
                    .values
                    .push(helm::values_file(self.reader, &file, written.origin()).map_err(Rendering::failed)?),
                Err(missing) if missing.findings.is_empty() => release.lacks_values = true,
                Err(_) if is_true_at(options, &["ignoreMissingValueFiles"]) => {}
                Err(missing) => return Err(missing),
                Ok(None) => release.lacks_values = true,
            }
        }
        Ok(())
    }

    /// A file beside the chart, or `$name/path` in the source with that `ref`. `None` if we cannot tell which.
    fn find_file(&self, written: &Value, home: Home<'_>) -> Result<Option<PathBuf>, Rendering> {
        let text = written.text();
        let lent = text.strip_prefix('$').and_then(|rest| rest.split_once('/')).and_then(|(name, path)| {
            Some((sources_of(self.object).iter().find(|other| other.str_at("ref") == Some(name))?, path))
        });
        match (lent, home) {
            _ if text.contains("://") || text.contains(['*', '?', '[']) || has_build_variable(text) => Ok(None),
            (Some((other, path)), _) => {
                let path = Value::scalar(written.kind(), written.style(), path, written.origin().clone());
                let repository = repository_of(other, "targetRevision");
                Ok(Some(Checkout::with_path(self.context, self.reader, &repository, &path)?.1))
            }
            (None, Some((checkout, folder))) => checkout.find(self.reader, folder, written).map(Some),
            (None, None) => Ok(None),
        }
    }

    fn add_parameters(&self, options: &Value, home: Home<'_>, release: &mut Release) {
        let mut set = |parameter: &Value, value| {
            text_at(parameter, &["name"]).inspect(|path| helm::set_value(path, value, &mut release.values));
        };
        for parameter in items_at(options, &["parameters"]) {
            let empty = Value::string("", parameter.origin().clone());
            let value = parameter.get("value").unwrap_or(&empty);
            set(
                parameter,
                match is_true_at(parameter, &["forceString"]) {
                    _ if has_build_variable(value.text()) => Value::unknown(value.text(), value.origin().clone()),
                    true => helm::untyped(value),
                    false => helm::typed(value),
                },
            );
        }
        for parameter in items_at(options, &["fileParameters"]) {
            let Some(path) = parameter.get("path") else { continue };
            let bytes = self.find_file(path, home).ok().flatten().and_then(|file| self.reader.bytes(&file).ok());
            let text = bytes.map(|bytes| Value::string(&String::from_utf8_lossy(&bytes), path.origin().clone()));
            set(parameter, text.unwrap_or_else(|| Value::unknown("", path.origin().clone())));
        }
    }
}

/// `valuesObject` takes the place of `values`.
fn add_inline_values(options: &Value, release: &mut Release) -> Result<(), Rendering> {
    let mut written = ["valuesObject", "values"].into_iter().filter_map(|key| options.get(key));
    match written.find(|values| values.kind() != ValueKind::Null).map(|values| (values.kind(), values)) {
        Some((ValueKind::Object, values)) => release.values.push(values.clone()),
        Some((ValueKind::String, text)) => release.values.extend(parse_embedded(text)?),
        Some(_) => release.lacks_values = true,
        None => {}
    }
    Ok(())
}

/// Whether the template of this Application prints all of `.Values` as the values of its chart.
pub(crate) fn hands_on_values(application: &Value) -> bool {
    let spec = application.get("spec");
    let several = spec.and_then(|spec| spec.get("sources")).into_iter().flat_map(Value::items);
    let sources = several.chain(spec.and_then(|spec| spec.get("source")));
    sources.filter_map(|source| Some(source.get("helm")?.get("values")?.origin())).any(|origin| {
        let written = origin.source().text().get(origin.bytes()).unwrap_or_default();
        written.split(".Values").skip(1).any(|after| !after.starts_with('.'))
    })
}
