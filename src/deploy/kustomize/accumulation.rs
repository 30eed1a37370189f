//! All that a kustomization and its bases have made so far.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use smol_str::SmolStr;

use super::UNCHECKED_RESOURCE;
use super::config::FieldSpecs;
use super::failure::{Failure, Result};
use super::id::Id;
use super::patch::CustomSchema;
use super::resource::Resource;
use super::size::{STEPS_PER_LOOK, Size};
use crate::deploy::Unchecked;
use crate::document::{Origin, Value};
use crate::finding::{Finding, Region};
use crate::wording::quote;

const MOST_OBJECTS: usize = 50_000;

/// A name, in one namespace or in any.
type NameKey = (SmolStr, Option<SmolStr>);

#[derive(Default)]
pub(super) struct Accumulation {
    /// A deleted object leaves a gap, so that the others keep their places.
    resources: Vec<Option<Arc<Resource>>>,
    /// The places of the objects that have or had each name. It is made when first asked for.
    by_name: Option<HashMap<NameKey, Vec<usize>>>,
    /// The objects before this place are known to be doubtful.
    doubted: usize,
    pub size: Size,
    pub field_specs: FieldSpecs,
    pub schema: Option<Arc<CustomSchema>>,
    pub vars: BTreeMap<String, Value>,
    pub findings: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,
    /// Patches of objects that are not at hand.
    pub fragments: Vec<Value>,
    /// The targets that have selected an object.
    pub matched_targets: Vec<Origin>,
    /// Each folder below this one in the build, and an entry that names it.
    pub folders: HashMap<Arc<Path>, Origin>,
    pub components_applied: usize,
    /// Objects are missing, so that it is no fault to name one that is not here.
    pub lacks_objects: bool,
    /// A plugin or a remote component may have changed the objects.
    pub lacks_edits: bool,
    /// A chart would have taken the namespace of an outer kustomization.
    pub wants_namespace: bool,
}

impl Accumulation {
    pub fn get(&self, place: usize) -> Option<&Resource> {
        self.resources.get(place)?.as_deref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &Resource)> {
        self.resources.iter().enumerate().filter_map(|(place, resource)| Some((place, resource.as_deref()?)))
    }

    /// The place that the next object gets.
    pub fn end(&self) -> usize {
        self.resources.len()
    }

    /// The places, in order, of the objects that have or had `name` and pass `test`.
    pub fn named(&mut self, name: &str, test: impl Fn(&Resource) -> bool) -> Vec<usize> {
        self.indexed(&(name.into(), None), test)
    }

    pub fn with_id(&mut self, id: &Id) -> Vec<usize> {
        self.indexed(&(id.name.clone(), Some(id.namespace.clone())), |resource| resource.ids().any(|own| own == id))
    }

    fn indexed(&mut self, key: &NameKey, test: impl Fn(&Resource) -> bool) -> Vec<usize> {
        if self.by_name.is_none() {
            self.by_name = Some(HashMap::default());
            (0..self.end()).for_each(|place| self.index(place));
        }
        let places = self.by_name.as_ref().and_then(|by_name| by_name.get(key)).into_iter().flatten();
        places.copied().filter(|&place| self.get(place).is_some_and(&test)).collect()
    }

    fn index(&mut self, place: usize) {
        let (Some(by_name), Some(Some(resource))) = (&mut self.by_name, self.resources.get(place)) else { return };
        for key in
            resource.ids().flat_map(|id| [None, Some(id.namespace.clone())].map(|within| (id.name.clone(), within)))
        {
            let places = by_name.entry(key).or_default();
            if let Err(at) = places.binary_search(&place) {
                places.insert(at, place);
            }
        }
    }

    pub fn add(&mut self, resources: impl IntoIterator<Item = Arc<Resource>>, size: Size, cause: &Origin) {
        if self.size.is_past_limit() {
            return;
        }
        let start = self.end();
        self.resources.extend(resources.into_iter().map(Some));
        (start..self.end()).for_each(|place| self.index(place));
        let mut grown = self.size.grow(size, cause);
        if self.end() > MOST_OBJECTS {
            self.size = Size::PAST_LIMIT;
            grown = Err(Failure::at_origin(
                cause,
                format!("this takes the build past the limit of {MOST_OBJECTS} objects"),
            ));
        }
        if let Err(failure) = grown {
            self.abandon(failure);
        }
    }

    /// All objects, for a search that `cause` asks for. None, if the build cannot afford it.
    pub fn search(&mut self, cause: &Origin) -> impl Iterator<Item = (usize, &Resource)> {
        if self.end() > 0
            && let Err(failure) = self.size.spend(STEPS_PER_LOOK * self.end(), cause)
        {
            self.abandon(failure);
        }
        self.iter()
    }

    /// Drops all objects, so that nothing more is spent on them.
    fn abandon(&mut self, failure: Failure) {
        (self.resources, self.by_name, self.doubted) = Default::default();
        self.fail_to_add(failure);
    }

    /// Takes over all that a base has made.
    pub fn absorb(&mut self, base: &Self, entry: &Origin) {
        self.absorb_findings(base);
        self.lacks_objects |= base.lacks_objects;
        self.lacks_edits |= base.lacks_edits;
        self.wants_namespace |= base.wants_namespace;
        if let (None, Some(schema)) = (&self.schema, &base.schema) {
            self.adopt_schema(schema);
        }
        if let Err(failure) = self.field_specs.merge(&base.field_specs, entry) {
            self.fail(failure);
        }
        base.vars.values().for_each(|var| super::vars::declare(self, var));
        if base.size.is_past_limit() {
            self.size = base.size;
        }
        self.add(base.resources.iter().flatten().cloned(), base.size, entry);
    }

    pub fn absorb_findings(&mut self, other: &Self) {
        self.findings.extend_from_slice(&other.findings);
        self.unchecked.extend_from_slice(&other.unchecked);
        self.fragments.extend_from_slice(&other.fragments);
        self.matched_targets.extend_from_slice(&other.matched_targets);
        self.folders.extend(other.folders.iter().map(|(folder, entry)| (Arc::clone(folder), entry.clone())));
    }

    /// kustomize forgets the built-in kinds for a custom schema, unless it has already had to look at them.
    pub fn adopt_schema(&mut self, schema: &Arc<CustomSchema>) {
        self.schema = Some(if self.resources.is_empty() { Arc::clone(schema) } else { schema.beside_built_in() });
    }

    /// Changes one object. It is deleted if nothing is left of it.
    pub fn edit(&mut self, place: usize, change: impl FnOnce(&mut Resource, &mut Size) -> Result<()>) {
        let Some(Some(shared)) = self.resources.get_mut(place) else { return };
        let resource = Arc::make_mut(shared);
        let id = resource.id.clone();
        match change(resource, &mut self.size) {
            Err(failure) if self.size.is_past_limit() => return self.abandon(failure),
            Err(failure) if !resource.is_doubtful => {
                resource.is_doubtful = true;
                self.findings.push(failure.into_finding());
            }
            _ => {}
        }
        resource.refresh_id();
        if resource.value.pairs().is_empty() {
            self.remove(place);
        } else if resource.id != id {
            self.index(place);
        }
    }

    /// Changes what is remembered about one object.
    pub fn note(&mut self, place: usize, change: impl FnOnce(&mut Resource)) {
        if let Some(Some(shared)) = self.resources.get_mut(place) {
            change(Arc::make_mut(shared));
        }
    }

    pub fn edit_all(&mut self, mut change: impl FnMut(&mut Resource, &mut Size) -> Result<()>) {
        (0..self.end()).for_each(|place| self.edit(place, &mut change));
    }

    pub fn remove(&mut self, place: usize) {
        self.resources.get_mut(place).map(Option::take);
    }

    /// Removes each object whose id an earlier one has, and reports what `failure` makes of its place and the two.
    pub fn refuse_repeats(&mut self, failure: impl Fn(usize, &Resource, &Resource) -> Failure) {
        let mut first_with = HashMap::with_capacity_and_hasher(self.end(), Default::default());
        let mut repeats = Vec::new();
        for (place, resource) in self.iter() {
            let &mut (first_place, first) = first_with.entry(&resource.id).or_insert((place, resource));
            if first_place != place {
                repeats.push((first_place, place, failure(place, first, resource)));
            }
        }
        for (first_place, place, failure) in repeats {
            // One of the two is often a patch that was listed as a resource.
            self.note(first_place, |first| first.is_doubtful = true);
            self.remove(place);
            self.fail(failure);
        }
    }

    /// Like `refuse_repeats`, after a step that has changed ids.
    pub fn refuse_collisions(&mut self, step: &Value) {
        self.refuse_repeats(|_, first, second| {
            Failure::at(step, format!("this makes two objects the same {}", second.id))
                .with_related(first.origin(), "the one")
                .with_related(second.origin(), "the other")
        });
    }

    pub fn fail(&mut self, failure: Failure) {
        self.findings.push(failure.into_finding());
    }

    /// A failure of a step that would have added objects.
    pub fn fail_to_add(&mut self, failure: Failure) {
        self.lacks_objects = true;
        self.fail(failure);
    }

    /// Runs a step that could change any object.
    pub fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(failure) = step(self) {
            self.fail_to_edit(failure);
        }
    }

    /// A failure of a step that could have changed any object.
    pub fn fail_to_edit(&mut self, failure: Failure) {
        self.doubt_all();
        self.fail(failure);
    }

    /// A failure to find an object, which counts only if all are here.
    pub fn fail_to_find(&mut self, failure: Failure) {
        if !self.lacks_objects {
            self.fail(failure);
        }
    }

    /// Notes a step that we cannot run, and that may add or change anything.
    pub fn miss_edits(&mut self) {
        (self.lacks_objects, self.lacks_edits) = (true, true);
        self.doubt_all();
    }

    pub fn doubt_all(&mut self) {
        (self.doubted..self.end()).for_each(|place| self.note(place, |resource| resource.is_doubtful = true));
        self.doubted = self.end();
    }

    pub fn leave_unchecked(&mut self, what: &str, reason: &'static str, at: &Origin, help: Option<String>) {
        let message = format!("{} is {reason}, so what comes of it is not checked", quote(what));
        self.findings.push(Finding { help, ..Finding::new(&UNCHECKED_RESOURCE, message).at_origin(at) });
        self.unchecked.push(Unchecked { what: what.to_owned(), reason, at: Region::of_origin(at) });
    }

    /// A base that is used twice brings its findings twice, which a chain of such bases would double each time.
    pub fn drop_repeated_findings(&mut self) {
        let place = |origin: &Origin| (Arc::as_ptr(origin.source()), origin.bytes());
        keep_first(&mut self.findings, |finding| (finding.region.clone(), finding.message.clone()));
        keep_first(&mut self.unchecked, Unchecked::clone);
        keep_first(&mut self.fragments, |fragment| place(fragment.origin()));
        keep_first(&mut self.matched_targets, place);
    }
}

fn keep_first<T, K: Eq + Hash>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    let mut seen = HashSet::default();
    items.retain(|item| seen.insert(key(item)));
}
