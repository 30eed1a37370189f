//! Argo CD: what an Application deploys, and the Applications that an ApplicationSet makes.

mod application;
mod application_set;
mod chart;
mod directory;
mod generators;
mod overlay;
mod plugin;
mod template;
#[cfg(test)]
mod tests;

pub(crate) use chart::hands_on_values;
use std::path::{Path, PathBuf};

pub(super) use application::render as render_application;
pub(super) use application_set::render as render_application_set;
pub(super) use plugin::{folders as plugin_folders, hide_placeholders as hide_plugin_placeholders};

use super::object::{items_at, scalar_at, settled, text_at};
use super::sources::Source;
use crate::document::Value;
use crate::finding::Rule;
use crate::source::{FileKind, Reader};

pub(super) const RULES: [&[&Rule]; 2] = [application_set::RULES, directory::RULES];

/// The cluster that an Application deploys to, unless it is Argo CD's own.
pub(super) fn destination(application: &Value) -> Option<&str> {
    let named = ["name", "server"].iter().find_map(|key| text_at(application, &["spec", "destination", key]));
    named.filter(|name| *name != "in-cluster" && !name.contains("kubernetes.default"))
}

/// `sources` wins over `source`.
pub(super) fn sources_of(application: &Value) -> &[Value] {
    match (items_at(application, &["spec", "sources"]), application.find(&["spec", "source"])) {
        ([], Some(source)) => std::slice::from_ref(source),
        (sources, _) => sources,
    }
}

/// Whether `text` names a variable that Argo CD fills in, such as `$ARGOCD_APP_NAME` or `${KUBE_VERSION}`.
fn has_build_variable(text: &str) -> bool {
    let mut names = text.split('$').skip(1).map(|rest| rest.strip_prefix('{').unwrap_or(rest));
    names.any(|name| ["ARGOCD_", "KUBE_VERSION", "KUBE_API_VERSIONS"].iter().any(|start| name.starts_with(start)))
}

/// `value` with each string unknown for which `is_open` holds. `None` if there is none.
fn with_unknown_strings(value: &Value, is_open: fn(&str) -> bool) -> Option<Value> {
    let hidden = |scalar: &Value| {
        let text = scalar.as_str().filter(|text| is_open(text))?;
        Some(Value::unknown(text, scalar.origin().clone()))
    };
    value.with_scalars(&|_| None, &hidden)
}

fn hide_strings(objects: &mut [Value], is_open: fn(&str) -> bool) {
    for object in objects {
        if let Some(changed) = with_unknown_strings(object, is_open) {
            *object = changed;
        }
    }
}

/// The repository of a source or of a git generator.
fn repository_of(written: &Value, revision_key: &str) -> Source {
    let url = scalar_at(written, &["repoURL"]);
    Source {
        name: url.map_or("", Value::text).to_owned(),
        url: url.and_then(settled).filter(|url| !url.starts_with("oci://")).map(str::to_owned),
        revision: text_at(written, &[revision_key]).unwrap_or_default().to_owned(),
        ..Source::default()
    }
}

/// The files and folders in `folder` and so many levels further down, by name. Links to folders are not followed.
fn entries_below(reader: &Reader<'_>, folder: &Path, levels: usize) -> Vec<(PathBuf, FileKind)> {
    let mut entries = Vec::new();
    for (name, kind) in reader.list(folder).unwrap_or_default() {
        let path = folder.join(&name);
        let is_entered = kind == FileKind::Folder && levels > 0 && name != ".git" && name != super::pulled::FOLDER;
        let below = if is_entered { entries_below(reader, &path, levels - 1) } else { Vec::new() };
        entries.push((path, kind));
        entries.extend(below);
    }
    entries
}

/// `path` from `folder`, with `/` between its parts.
fn slashed(path: &Path, folder: &Path) -> String {
    let parts: Vec<_> = path.strip_prefix(folder).unwrap_or(path).iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}
