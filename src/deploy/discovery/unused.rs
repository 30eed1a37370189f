//! Files that lie among kustomizations, and that none of them lists.

use std::path::Path;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::survey::Survey;
use crate::deploy::object::{kind_of, name_of, objects_in, origin_of_name, pairs_at};
use crate::document::{self, Value};
use crate::finding::{Finding, rules};
use crate::foreign;
use crate::source::{PathSet, Reader};

rules! {
    /// A manifest beside a kustomization is listed by some kustomization. Otherwise it is never deployed, and nothing
    /// says so. A patch that nothing lists gets this warning too.
    UNLISTED_MANIFEST = Warning("unlisted-manifest", 2, concat!(
        "//- kustomization.yaml\nresources: [shop.yaml]\n",
        "//- shop.yaml\napiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n",
        "//- blog.yaml\napiVersion: v1\nkind: Namespace\nmetadata: {name: blog}\n",
    ));
}

/// What the kustomizations of a repository list.
pub(super) struct Listed<'a> {
    survey: &'a Survey<'a>,
    reader: &'a Reader<'a>,
    pub paths: PathSet<&'a Path>,
    /// Those that hold a kustomization or a listed file.
    folders: PathSet<&'a Path>,
    /// The listed objects by name.
    objects: OnceLock<HashMap<String, Vec<Value>>>,
    /// The names of the HelmReleases that name a chart.
    whole_releases: OnceLock<HashSet<&'a str>>,
}

impl<'a> Listed<'a> {
    pub fn new(survey: &'a Survey<'a>, reader: &'a Reader<'a>) -> Self {
        let named = survey.overlays.iter().flat_map(|(_, overlay)| overlay.named.iter().chain([&overlay.file]));
        let paths: PathSet<_> = named.map(|path| path.as_path()).collect();
        let folders =
            paths.iter().filter(|path| !survey.overlays.contains(path)).filter_map(|it| it.parent()).collect();
        Self { survey, reader, paths, folders, objects: OnceLock::new(), whole_releases: OnceLock::new() }
    }

    /// Whether an unlisted file holds only a part of each object, so that it cannot be judged as it lies.
    pub fn is_patch(&self, file: &Path) -> bool {
        let of_flux = self.survey.declaring.get(file).map(|written| &written.objects);
        if of_flux.is_some_and(|objects| objects.iter().all(|object| self.is_part_of_release(object))) {
            return true;
        }
        let near = if file.parent().is_some_and(is_named_patch) { 3 } else { 1 };
        let objects = match file.ancestors().skip(1).take(near).any(|folder| self.folders.contains(folder)) {
            true => objects_in(self.reader, file),
            false => Vec::new(),
        };
        let is_part = |object: &Value| file.ancestors().take(2).any(is_named_patch) || self.is_part_of_listed(object);
        !objects.is_empty() && objects.iter().all(is_part)
    }

    /// A HelmRelease that leaves the chart to another of its name.
    fn is_part_of_release(&self, object: &Value) -> bool {
        let has_chart = |release: &Value| {
            release.find(&["spec", "chart", "spec", "sourceRef"]).or(release.find(&["spec", "chartRef"])).is_some()
        };
        let with_charts = || self.survey.objects().filter(|other| has_chart(other)).map(name_of).collect();
        kind_of(object) == "HelmRelease"
            && !has_chart(object)
            && !self.paths.is_empty()
            && self.whole_releases.get_or_init(with_charts).contains(name_of(object))
    }

    /// A listed object of its kind and name has a field of `spec` that it lacks.
    fn is_part_of_listed(&self, object: &Value) -> bool {
        let by_name = self.objects.get_or_init(|| {
            let mut by_name = HashMap::<_, Vec<_>>::default();
            let files = self.survey.files.iter().filter(|file| self.paths.contains(file.as_path()));
            for listed in files.flat_map(|file| objects_in(self.reader, file)) {
                by_name.entry(name_of(&listed).to_owned()).or_default().push(listed);
            }
            by_name
        });
        let has_more = |whole: &Value| {
            pairs_at(whole, &["spec"]).iter().any(|(key, _)| object.find(&["spec", key.text()]).is_none())
        };
        let mut namesakes = by_name.get(name_of(object)).into_iter().flatten();
        !name_of(object).is_empty() && namesakes.any(|whole| kind_of(whole) == kind_of(object) && has_more(whole))
    }

    /// The warning for a file that no target uses, if it deserves one.
    pub fn warning(&self, file: &Path, is_patch: bool) -> Option<Finding> {
        let overlay = self.survey.overlays.get(file.parent()?);
        if overlay.is_none() && !is_patch {
            return None;
        }
        // One that is commented out was left out on purpose.
        let text = overlay.and_then(|overlay| self.reader.bytes(&overlay.file).ok()).unwrap_or_default();
        let name = file.file_name()?.to_str()?;
        if document::decoded(&text).split([' ', '/', '\n', '\r', '"', '\'', '#']).any(|word| word == name) {
            return None;
        }
        let objects = objects_in(self.reader, file);
        let object = objects.iter().find(|object| is_manifest(object))?;
        let (message, help) = match is_patch {
            true => {
                ("no kustomization lists this patch, so it is not applied", "list it under `patches`, or delete it")
            }
            false => {
                ("no kustomization lists this file, so it is not deployed", "list it under `resources`, or delete it")
            }
        };
        Some(Finding::new(&UNLISTED_MANIFEST, message).with_help(help).at_origin(origin_of_name(object)))
    }
}

fn is_named_patch(path: &Path) -> bool {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut words = name.split(['-', '_', '.']);
    [words.next(), words.next_back()].iter().any(|word| matches!(word, Some("patch" | "patches")))
}

fn is_manifest(object: &Value) -> bool {
    let (Some(api_version), Some(kind)) = (object.str_at("apiVersion"), object.str_at("kind")) else { return false };
    !name_of(object).is_empty()
        && api_version != "builtin"
        && !foreign::is_settings_object(object.to_tree().root(), api_version, kind)
}
