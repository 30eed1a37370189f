//! What the files of a repository say as they lie, before anything is rendered.

use std::ffi::OsString;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use foldhash::quality::FixedState;
use memchr::memmem;
use rayon::prelude::*;

use crate::deploy::inventory::Inventory;
use crate::deploy::object::{Declaration, group_of, objects_in, scalar_at, settled, text_at};
use crate::deploy::sources::{Identity, is_below};
use crate::deploy::{argo, flux, helm, kustomize};
use crate::document::{self, Value};
use crate::source::{Memo, PathMap, PathSet, Reader, Repository};

const CHART_FILE: &str = "Chart.yaml";

/// Whether a file may be or declare a target, by its name alone.
pub(crate) fn is_target_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name == CHART_FILE || crate::source::is_kustomization_name(name))
}

/// Whether discovery has any use for a file. If no file of a tree passes, the tree has no target.
pub(crate) fn may_declare_targets(path: &Path, bytes: &[u8]) -> bool {
    is_target_file(path) || mentions_controller(bytes)
}

fn mentions_controller(bytes: &[u8]) -> bool {
    if document::is_utf16(bytes) {
        return mentions_controller(document::decoded(bytes).as_bytes());
    }
    memmem::find(bytes, b".fluxcd.io/v").is_some() || memmem::find(bytes, b"argoproj.io/v").is_some()
}

/// A folder with a kustomization.
pub(super) struct Overlay {
    pub file: PathBuf,
    pub is_component: bool,
    /// The files and folders that it lists.
    pub named: Vec<PathBuf>,
}

/// What one file has that matters to discovery.
#[derive(Default)]
pub(super) struct Written {
    overlay: Option<Arc<Overlay>>,
    /// Its objects of Flux and Argo CD.
    pub objects: Vec<Value>,
    /// Those of them that may lead to further declarations. A HelmRelease leads only to a chart.
    pub leading: Vec<Value>,
    /// It is a chart's template that may render a declaration.
    is_declaring_template: bool,
    substitutes: bool,
    decrypts: bool,
}

#[derive(Default)]
pub(super) struct Survey<'a> {
    pub files: &'a [PathBuf],
    by_folder: PathMap<&'a Path, Vec<&'a Path>>,
    /// By folder.
    pub overlays: PathMap<&'a Path, Arc<Overlay>>,
    /// Each chart's folder, and whether its templates may declare targets.
    pub charts: PathMap<&'a Path, bool>,
    /// The files that have objects of Flux or Argo CD.
    pub declaring: PathMap<&'a Path, Arc<Written>>,
    /// The objects of Flux among those.
    pub inventory: Inventory,
    pub substitutes: bool,
    pub decrypts: bool,
    /// Of all that following a root learns from the survey.
    pub digest: u64,
}

impl<'a> Survey<'a> {
    pub fn take(repository: &Repository, files: &'a [PathBuf], memo: &Memo<(OsString, bool), Written>) -> Self {
        let mut survey = Self { files, ..Self::default() };
        let chart_files = files.iter().filter(|file| file.ends_with(CHART_FILE));
        chart_files.filter_map(|file| file.parent()).for_each(|chart| _ = survey.charts.insert(chart, false));
        let read = |file: &'a PathBuf| {
            let chart = survey.chart_that_owns(file);
            let key = (file.into(), chart.is_some());
            (
                &**file,
                chart,
                memo.get(&repository.reader(), &key, |reader| Written::read(reader, file, chart.is_some())),
            )
        };
        for (file, chart, written) in files.par_iter().map(read).collect::<Vec<_>>() {
            let folder = file.parent().unwrap_or(file);
            survey.by_folder.or_default(folder).push(file);
            survey.substitutes |= written.substitutes;
            survey.decrypts |= written.decrypts || file.ends_with(".sops.yaml");
            if let Some(overlay) = &written.overlay {
                survey.overlays.insert(folder, Arc::clone(overlay));
            }
            if let Some(chart) = chart.filter(|_| written.is_declaring_template) {
                survey.charts.insert(chart, true);
            }
            written.objects.iter().for_each(|object| survey.inventory.add(object, ""));
            if !written.objects.is_empty() {
                survey.declaring.insert(file, written);
            }
        }
        let names: Vec<_> = files.iter().map(|file| file.as_os_str()).collect();
        survey.digest = FixedState::default().hash_one((names, survey.inventory.digest()));
        survey
    }

    pub fn files_in(&self, folder: &Path) -> &[&'a Path] {
        self.by_folder.get(folder).map_or(&[], Vec::as_slice)
    }

    /// The chart whose description, values, template or test `file` is. Its `crds/` hold plain manifests.
    pub fn chart_that_owns<'f>(&self, file: &'f Path) -> Option<&'f Path> {
        const UNRENDERED: [&str; 5] = ["templates", "ci", "tests", "unittests", "files"];
        if self.charts.is_empty() {
            return None;
        }
        file.ancestors().find_map(|entry| {
            let (chart, name) = (entry.parent().filter(|it| self.charts.contains(it))?, entry.file_name()?.to_str()?);
            let is_own =
                if entry == file { name == CHART_FILE || name.contains("values") } else { UNRENDERED.contains(&name) };
            is_own.then_some(chart)
        })
    }

    /// Helm reads every file in a chart's folder, be it a kustomization or, at the top, all of the repository.
    pub fn deployed_among<'f>(
        &self,
        mut read: Vec<&'f Path>,
        top: &Path,
        is_by_chart: bool,
    ) -> impl Iterator<Item = PathBuf> + use<'f> {
        if self.charts.contains(top) && read.contains(&&*top.join(CHART_FILE)) {
            read.retain(|file| self.chart_that_owns(file).is_some() || file.starts_with(top.join("crds")));
        } else if is_by_chart {
            read.retain(|file| !file.file_name().is_some_and(crate::source::is_kustomization_name));
        }
        read.into_iter().map(Path::to_owned)
    }

    /// The charts that are part of another one.
    pub fn subcharts(&self, reader: &Reader<'_>) -> PathSet<PathBuf> {
        let charts = || self.charts.iter().map(|(chart, _)| *chart);
        let is_vendored = |chart: &&Path| {
            let above = chart.parent().filter(|above| above.ends_with("charts")).and_then(Path::parent);
            above.is_some_and(|above| self.charts.contains(above)) || self.chart_that_owns(chart).is_some()
        };
        let vendored = charts().filter(is_vendored).map(Path::to_owned);
        vendored.chain(charts().flat_map(|chart| helm::local_dependencies(reader, chart))).collect()
    }

    /// In no order.
    pub fn objects(&self) -> impl Iterator<Item = &Value> {
        self.declaring.iter().flat_map(|(_, written)| &written.objects)
    }

    /// In no order.
    pub fn leading(&self) -> impl Iterator<Item = &Value> {
        self.declaring.iter().flat_map(|(_, written)| &written.leading)
    }

    pub fn identity(&self, reader: &Reader<'_>, remotes: &[String]) -> Identity {
        let paths: HashSet<_> = self.leading().flat_map(written_paths).collect();
        let root = reader.repository().root();
        Identity::new(remotes, paths.into_iter().filter_map(|(name, path)| Some((name, is_below(reader, root, path)?))))
    }
}

/// The folders below the top that a declaration deploys, if its source is this repository.
pub(super) fn written_folders(reader: &Reader<'_>, object: &Value) -> Vec<PathBuf> {
    let (top, paths) = (reader.repository().root(), written_paths(object).into_iter());
    paths.filter_map(|(_, path)| reader.locate(top, path.trim_start_matches('/')).ok()).filter(|it| it != top).collect()
}

/// Each path of a Flux Kustomization or an Application, after the name of its source.
fn written_paths(object: &Value) -> Vec<(&str, &str)> {
    let (sources, name): (_, &[_]) = match Declaration::of(object) {
        Some(Declaration::Kustomization) => {
            (object.get("spec").map_or(&[][..], std::slice::from_ref), &["sourceRef", "name"])
        }
        Some(Declaration::Application) => (argo::sources_of(object), &["repoURL"]),
        _ => return Vec::new(),
    };
    let path = |source| Some((text_at(source, name).unwrap_or_default(), settled(scalar_at(source, &["path"])?)?));
    sources.iter().filter_map(path).collect()
}

impl Written {
    fn read(reader: &Reader<'_>, file: &Path, is_of_chart: bool) -> Self {
        let is_kustomization = file.file_name().is_some_and(crate::source::is_kustomization_name);
        let bytes = reader.bytes(file).unwrap_or_default();
        if is_of_chart || !(is_kustomization || mentions_controller(&bytes)) {
            return Self { is_declaring_template: is_of_chart && mentions_controller(&bytes), ..Self::default() };
        }
        let mut objects = objects_in(reader, file);
        let is_of_controller = |object: &Value| flux::is_own_object(object) || Declaration::of(object).is_some();
        let mentions =
            |word| objects.iter().any(|it| (is_kustomization || may_configure_flux(it)) && has_word(it, word));
        let (substitutes, decrypts) = (mentions("postBuild"), mentions("decryption"));
        // People also keep a Flux Kustomization in a file of this name, and other tools a template.
        let is_template = objects.is_empty() && [b"{{", b"{%"].iter().any(|it| memmem::find(&bytes, *it).is_some());
        let is_overlay = is_kustomization && !is_template && !objects.iter().any(is_of_controller);
        let overlay = file.parent().filter(|_| is_overlay).map(|folder| {
            let named = objects.first().map(|it| kustomize::named_paths(reader, folder, it)).unwrap_or_default();
            Arc::new(Overlay {
                file: file.to_owned(),
                is_component: objects.first().is_some_and(kustomize::is_component),
                named,
            })
        });
        objects.retain(is_of_controller);
        let leads_further = |it: &&Value| Declaration::of(it).is_some_and(|sort| sort != Declaration::HelmRelease);
        let leading = objects.iter().filter(leads_further).cloned().collect();
        Self { overlay, objects, leading, is_declaring_template: false, substitutes, decrypts }
    }
}

/// A Kustomization, or what the Flux Operator makes Kustomizations from.
fn may_configure_flux(object: &Value) -> bool {
    Declaration::of(object) == Some(Declaration::Kustomization) || group_of(object) == "fluxcd.controlplane.io"
}

/// In a key, or in the text of a patch.
fn has_word(value: &Value, word: &str) -> bool {
    let mut children = value.items().iter().chain(value.pairs().iter().flat_map(|(key, child)| [key, child]));
    value.text().contains(word) || children.any(|child| has_word(child, word))
}
