//! Completions and descriptions, from the same schemas that check a file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;
use serde_json::Value;

use super::definition::documents_with;
use super::{Inputs, Workspace, within};
use crate::assist::outline::Outline;
use crate::assist::spot::{Spot, Subject};
use crate::assist::{Completion, FieldDescription, KindModel};
use crate::crd::{Definition, Definitions, Site};
use crate::cursor::Scope;
use crate::document::{self, FileName, Position, SourceText, Step, Tree};
use crate::finding::FindingKind;
use crate::load::catalogue::crds_in;
use crate::model::bundled;
use crate::schema::Extent;
use crate::schema::availability::{is_built_in_group, stability};
use crate::source::{Files, KUSTOMIZATION_NAMES, Metadata, normalized};
use crate::stored::{ApiResource, Request};
use crate::validator::{Lookup, Outcome, Reading, Surroundings, Validator};

/// No field takes it.
const ODD_VALUE: &str = "?";

impl Workspace {
    /// What may be written at a place in a file, sorted. The file may be half typed, and may be a patch.
    ///
    /// The CRDs are those in the repository's files, and those that the last [`check`](Self::check) has rendered.
    pub fn complete(&mut self, file: impl AsRef<Path>, at: Position) -> Vec<Completion> {
        let (file, version) = (file.as_ref(), self.newest_version());
        let Some(spot) = self.spot(file, at) else { return Vec::new() };
        let mut all = spot.complete_type(|| self.kinds(file)).unwrap_or_else(|| {
            let with_model =
                self.with_model(file, &spot, |model, probe| spot.complete(Some(model), version, || probe.allowed()));
            with_model.unwrap_or_else(|| spot.complete(None, version, Vec::new))
        });
        all.sort_by(|one, other| one.label.cmp(&other.label));
        all.dedup_by(|later, first| later.label == first.label);
        all
    }

    /// What is known of the field at a place in a file.
    pub fn describe(&mut self, file: impl AsRef<Path>, at: Position) -> Option<FieldDescription> {
        let (spot, version) = (self.spot(file.as_ref(), at)?, self.newest_version());
        self.with_model(file.as_ref(), &spot, |model, probe| {
            spot.describe(model, version, || probe.allowed(), || probe.default())
        })?
    }

    pub(super) fn outline(&self, file: &Path, at: Position) -> Option<Outline> {
        let bytes = self.files.is_file(file).then(|| self.files.read(file))?.ok()?;
        let source = SourceText::new(FileName::default(), document::decoded(&bytes), Position::START);
        Some(Outline::around(source.text(), source.offset(at)))
    }

    fn spot(&self, file: &Path, at: Position) -> Option<Spot> {
        let file = normalized(file);
        let target_in = |folder: &Path| {
            let kustomization =
                KUSTOMIZATION_NAMES.iter().find_map(|name| self.outline(&folder.join(name), Position::START));
            kustomization?.target_of(|written| normalized(&folder.join(written)) == file)
        };
        Spot::of(&self.outline(&file, at)?, || file.ancestors().skip(1).take(3).find_map(target_in))
    }

    /// Each after its `apiVersion`.
    fn kinds(&mut self, file: &Path) -> Vec<(String, String)> {
        let built_in = bundled::resources(self.newest_version()).filter(|it| it.on_by_default && it.can_be_created);
        let written = self.written_crds(file);
        let all_crds =
            [&self.validator.given_crds, &written].into_iter().chain(self.memory.as_ref().map(|it| &it.crds));
        let custom = all_crds.flat_map(Definitions::kinds);
        let all = built_in.map(|it| (it.api_version, it.kind)).chain(custom);
        let mut all: Vec<_> = all.map(|(api_version, kind)| (api_version.to_owned(), kind.to_owned())).collect();
        all.extend(self.planner.shelves(&Inputs::new().path(file)).first().into_iter().flat_map(|shelf| shelf.kinds()));
        all
    }

    /// A check does not look for a CRD while the object that needs it cannot be parsed.
    fn written_crds(&mut self, file: &Path) -> Definitions {
        let top = self.top_around(&normalized(&file.join("..")));
        let (threads, files) = (self.threads.clone(), Arc::clone(&self.files));
        let paths = within(threads.as_deref(), || self.files_below(&top));
        let Some(&shelf) = self.planner.shelves(&Inputs::new().path(file)).first() else {
            return Definitions::default();
        };
        within(threads.as_deref(), || shelf.written_crds.among(paths, &*files))
    }

    fn with_model<T>(&mut self, file: &Path, spot: &Spot, read: impl Fn(KindModel<'_>, &Probe<'_>) -> T) -> Option<T> {
        let Subject { api_version, group, kind } = spot.subject.clone();
        let (kind, version) = (kind?, self.newest_version());
        let api_version = api_version.or_else(|| {
            let is_in_group = |own: &str| group.as_ref().is_none_or(|group| own.split('/').next() == Some(group));
            let known = self.kinds(file).into_iter().filter(|(own, other)| *other == kind && is_in_group(own));
            known.map(|(own, _)| own).max_by(|one, other| stability(one).cmp(&stability(other)))
        })?;
        let type_meta = (api_version.as_str(), kind.as_str());
        let is_checked = self.memory.as_ref().is_some_and(|it| it.crds.kinds().any(|own| own == type_meta));
        let is_at_hand = is_checked || is_built_in_group(&api_version);
        let written = if is_at_hand { Definitions::default() } else { self.written_crds(file) };
        let checked = self.memory.as_ref().map(|it| &it.crds).filter(|_| is_checked);
        let probe = Probe { validator: &self.validator, spot, type_meta, file, version };
        let object = probe.object(Value::Null)?;
        let shelves = self.planner.shelves(&Inputs::new().path(file));
        let shelved = shelves.first()?.find(object.root(), probe.type_meta);
        let surroundings = Surroundings {
            crds: checked.unwrap_or(&written),
            site: &Site::of_file(object.root().file()),
            shelved: Some((object.root().id(), &shelved)),
        };
        let lookup = Lookup { validator: &self.validator, extent: Extent::Whole, surroundings: Some(surroundings) };
        let mut result = None;
        lookup.with_model(probe.type_meta, version, &mut |model| result = Some(read(model, &probe)));
        result
    }
}

/// The CRDs that each file held when it was last read.
#[derive(Default)]
pub(super) struct WrittenCrds(Mutex<HashMap<PathBuf, FileCrds>>);

#[derive(Clone)]
struct FileCrds {
    metadata: Option<Metadata>,
    definitions: Vec<Arc<Definition>>,
}

impl WrittenCrds {
    /// Reads only those of `paths` that have changed, and forgets all other files.
    fn among(&self, paths: Vec<PathBuf>, files: &dyn Files) -> Definitions {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let current = |path: &PathBuf| {
            let metadata = files.metadata(path).ok().filter(|metadata| metadata.version.is_some());
            let unchanged = known.get(path).filter(|known| metadata.is_some() && known.metadata == metadata);
            unchanged.cloned().unwrap_or_else(|| FileCrds { metadata, definitions: read_crds(path, files) })
        };
        let all: Vec<_> = paths.par_iter().map(current).collect();
        let mut crds = Definitions::default();
        for definition in all.iter().flat_map(|file| &file.definitions) {
            crds.insert(Arc::clone(definition), Site::default());
        }
        *known = paths.into_iter().zip(all).collect();
        crds
    }
}

fn read_crds(path: &Path, files: &dyn Files) -> Vec<Arc<Definition>> {
    let mut definitions = Vec::new();
    for tree in documents_with("apiextensions.k8s.io/", path, files).into_iter().map(Arc::new) {
        definitions.extend(crds_in(&tree).filter_map(|crd| Definition::new(Arc::clone(&tree), crd.id())).map(Arc::new));
    }
    definitions
}

/// Learns of a built-in field by trying values in it, so that the editor knows just what the checks do.
struct Probe<'a> {
    validator: &'a Validator,
    spot: &'a Spot,
    type_meta: (&'a str, &'a str),
    file: &'a Path,
    version: crate::KubernetesVersion,
}

impl Probe<'_> {
    /// It stands where the document does, so that a comment above that applies.
    fn object(&self, value: Value) -> Option<Tree> {
        let text = "\n".repeat(self.spot.line as usize - 1) + &self.spot.object_with(value, self.type_meta).to_string();
        document::parse_file(&FileName::new(self.file), text.as_bytes()).pop()?.ok()
    }

    fn allowed(&self) -> Vec<String> {
        let mut outcome = Outcome::default();
        if let Some(object) = self.object(ODD_VALUE.into()) {
            self.validator.check_document(Ok(object), &Reading::default(), &mut outcome);
        }
        let keys = |path: &[Step]| path.iter().filter(|step| matches!(step, Step::Key(_))).cloned().collect::<Vec<_>>();
        let mut here = outcome
            .entries
            .iter()
            .flat_map(|it| it.findings())
            .filter(|it| keys(it.path.steps()) == keys(&self.spot.path));
        let allowed =
            here.find_map(|it| if let FindingKind::NotAllowed { allowed } = &it.kind { Some(allowed) } else { None });
        allowed.cloned().unwrap_or_default()
    }

    fn default(&self) -> Option<String> {
        let (object, scope, (api_version, kind)) = (self.object(Value::Null)?, Scope::default(), self.type_meta);
        let request = Request::new(&scope, object.root(), ApiResource::of(self.version, api_version, kind));
        let stored = self.spot.path.iter().try_fold(request.stored(), |node, step| match step {
            Step::Key(key) => node.get(key),
            Step::Index(index) => node.items().nth(*index).or_else(|| node.items().next()),
        });
        let default = stored.filter(|node| !node.is_collection() && self.spot.path.len() > 1)?.to_json();
        (!default.is_null() && default != "").then(|| default.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Overlay;

    #[test]
    fn a_file_of_crds_is_read_again_only_after_a_change() {
        let (files, written, path) = (Overlay::default(), WrittenCrds::default(), normalized(Path::new("crd.yaml")));
        let write = |kind: &str| {
            let spec =
                format!("{{group: example.com, names: {{kind: {kind}}}, versions: [{{name: v1, served: true}}]}}");
            files.insert(
                &path,
                format!("{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {spec}}}"),
            );
        };
        let id_of = |kind| {
            let crds = written.among(vec![path.clone()], &files);
            crds.nearest("example.com/v1", kind, &Site::default()).first().map(|definition| definition.id())
        };
        write("Widget");
        let first = id_of("Widget");
        assert!(first.is_some() && id_of("Widget") == first);
        write("Gadget");
        assert!(id_of("Widget").is_none() && id_of("Gadget").is_some());
    }
}
