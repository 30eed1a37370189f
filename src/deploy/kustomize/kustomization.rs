//! Finding a folder's kustomization, and what it names, without a build.

use std::path::{Path, PathBuf};

use super::KUSTOMIZE_BUILD;
use super::config::decode_kustomization;
use super::failure::Failure;
use super::fields::Fields;
use super::manifests::{documents, is_inline};
use super::paths::is_remote;
use crate::document::{Position, Value};
use crate::finding::{Finding, Region};
use crate::source::{FileKind, KUSTOMIZATION_NAMES, Reader};

/// The keys that lead to a path. Lists on the way are gone through.
#[rustfmt::skip]
const PATH_FIELDS: &[&[&str]] = &[
    &["resources"], &["bases"], &["components"], &["crds"], &["configurations"], &["openapi", "path"],
    &["patches", "path"], &["patchesJson6902", "path"], &["patchesStrategicMerge"], &["replacements", "path"],
    &["configMapGenerator", "files"], &["configMapGenerator", "envs"], &["configMapGenerator", "env"],
    &["secretGenerator", "files"], &["secretGenerator", "envs"], &["secretGenerator", "env"],
    &["helmCharts", "valuesFile"], &["helmCharts", "additionalValuesFiles"], &["helmChartInflationGenerator", "values"],
];

fn files_in(reader: &Reader<'_>, folder: &Path) -> impl Iterator<Item = PathBuf> {
    KUSTOMIZATION_NAMES
        .iter()
        .map(move |name| folder.join(name))
        .filter(|path| reader.kind(path) == Some(FileKind::File))
}

pub(crate) fn file_in(reader: &Reader<'_>, folder: &Path) -> Option<PathBuf> {
    files_in(reader, folder).next()
}

/// The kustomization of `folder`, as it is written.
#[allow(clippy::result_large_err, reason = "the error goes straight into a list of findings")]
pub(crate) fn read(reader: &Reader<'_>, folder: &Path) -> Result<Value, Finding> {
    let fault = |path: &Path, message: &str| Finding {
        region: Region::point_in(&reader.repository().name(path), Position::START),
        ..Finding::new(&KUSTOMIZE_BUILD, message)
    };
    let mut files = files_in(reader, folder);
    let file = files.next().ok_or_else(|| fault(&folder.join(KUSTOMIZATION_NAMES[0]), "there is no such file"))?;
    if let Some(second) = files.next() {
        let first = Region::point_in(&reader.repository().name(&file), Position::START);
        return Err(fault(&second, "a folder must have only one kustomization file")
            .with_related_region(first, "the other one"));
    }
    let documents =
        documents(reader, &file).map_err(|error| fault(&file, &format!("cannot read this file: {error}")))?;
    documents
        .into_iter()
        .next()
        .ok_or_else(|| fault(&file, "the kustomization is empty"))?
        .map_err(Failure::into_finding)
}

pub(crate) fn is_component(kustomization: &Value) -> bool {
    kustomization.text_at("kind") == "Component"
}

/// The files and folders of the repository that `kustomization` names, whether or not they are there.
pub(crate) fn named_paths(reader: &Reader<'_>, folder: &Path, kustomization: &Value) -> Vec<PathBuf> {
    let kustomization = decode_kustomization(kustomization).value;
    let locate =
        |written: &str| reader.locate(folder, written).ok().filter(|path| !is_remote(written) && path != folder);
    let mut paths = Vec::new();
    for keys in PATH_FIELDS {
        let entries = entries_at(&kustomization, keys).into_iter().filter(|entry| !is_inline(entry));
        let is_keyed = keys.last() == Some(&"files");
        paths.extend(
            entries.filter_map(|entry| locate(if is_keyed { without_key(entry.text()) } else { entry.text() })),
        );
    }
    // A plugin's settings have no known shape, so any text in them that names a file counts.
    let mut settings = Vec::new();
    for entry in ["generators", "transformers", "validators"].into_iter().flat_map(|key| kustomization.items_at(key)) {
        if is_inline(entry) {
            settings.extend(entry.embedded_documents().into_iter().flatten());
        } else if let Some(path) = locate(entry.text()) {
            let documents = reader.documents(&path).unwrap_or_default();
            settings.extend(documents.iter().flatten().map(|document| document.value.clone()));
            paths.push(path);
        }
    }
    while let Some(value) = settings.pop() {
        settings.extend(value.items().iter().chain(value.pairs().iter().map(|(_, value)| value)).cloned());
        let path = value.as_str().filter(|_| !is_inline(&value)).and_then(|text| locate(without_key(text)));
        paths.extend(path.filter(|path| reader.kind(path) == Some(FileKind::File)));
    }
    paths
}

/// The path of a generator's `key=path`.
fn without_key(source: &str) -> &str {
    source.split_once('=').map_or(source, |(_, path)| path)
}

fn entries_at<'v>(value: &'v Value, keys: &[&str]) -> Vec<&'v Value> {
    keys.iter().fold(vec![value], |parents, key| {
        let fields = parents.into_iter().filter_map(|parent| parent.get(key));
        fields
            .flat_map(|field| if field.items().is_empty() { std::slice::from_ref(field) } else { field.items() })
            .collect()
    })
}
