//! An object during a build, with what kustomize remembers about it.

use std::sync::Arc;

use smol_str::SmolStr;

use super::build_metadata::Provenance;
use super::dialect;
use super::fields::{Fields, mapping_or_empty, put};
use super::id::{Gvk, Id};
use super::transform::linked::Link;
use crate::document::{Origin, Value};

#[derive(Clone, Debug)]
pub(super) struct Resource {
    pub value: Value,
    pub id: Id,
    /// The ids by which patches and references still find it, oldest first.
    pub former_ids: Vec<Arc<Id>>,
    pub prefixes: Vec<SmolStr>,
    pub suffixes: Vec<SmolStr>,
    /// The vars that take their value from it.
    pub vars: Vec<SmolStr>,
    pub links: Vec<Link>,
    pub provenance: Arc<Provenance>,
    /// The transformers that have run over it, if the build is traced.
    pub transformers: Vec<Arc<Provenance>>,
    pub needs_hash: bool,
    /// A step that could have changed it has failed or was left out, so a later step may fail for that alone.
    pub is_doubtful: bool,
}

impl Resource {
    pub fn new(value: Value, provenance: Arc<Provenance>) -> Self {
        let hash = value.find(&["metadata", "annotations", "internal.config.kubernetes.io/needsHashSuffix"]);
        let needs_hash = hash.is_some_and(|hash| hash.text() == "enabled");
        let (former_ids, prefixes, suffixes, vars, links, transformers) = Default::default();
        let id = Id::of(&value);
        Self {
            value,
            id,
            former_ids,
            prefixes,
            suffixes,
            vars,
            links,
            provenance,
            transformers,
            needs_hash,
            is_doubtful: false,
        }
    }

    /// The current id, then the former ones.
    pub fn ids(&self) -> impl Iterator<Item = &Id> {
        std::iter::once(&self.id).chain(self.former_ids.iter().map(Arc::as_ref))
    }

    pub fn original_id(&self) -> &Id {
        self.former_ids.first().map_or(&self.id, Arc::as_ref)
    }

    pub fn remember_id(&mut self) {
        if !self.former_ids.iter().any(|former| **former == self.id) {
            self.former_ids.push(self.id.clone().into());
        }
    }

    /// kustomize keeps its notes about an object in the annotations, so they go when a patch clears those.
    pub fn lose_notes(&mut self) {
        (self.former_ids, self.prefixes, self.suffixes, self.transformers) = Default::default();
        (self.provenance, self.needs_hash) = (Arc::new(Provenance::Inline), false);
    }

    /// Takes the id from the value, which may have changed.
    pub fn refresh_id(&mut self) {
        self.id = Id::of(&self.value);
        let Gvk { group, version, .. } = &self.id.gvk;
        let is_outdated = |former: &&mut Arc<Id>| former.gvk.group != *group || former.gvk.version != *version;
        for former in self.former_ids.iter_mut().filter(is_outdated).map(Arc::make_mut) {
            (former.gvk.group, former.gvk.version) = (group.clone(), version.clone());
        }
    }

    pub fn metadata(&self, key: &str) -> Option<&Value> {
        self.value.get("metadata")?.get(key)
    }

    /// As written, so it may be empty.
    pub fn namespace(&self) -> &str {
        self.value.get("metadata").map_or("", |metadata| metadata.text_at("namespace"))
    }

    /// The place that stands for the whole object.
    pub fn origin(&self) -> &Origin {
        self.metadata("name").unwrap_or(&self.value).origin()
    }

    pub fn set_metadata(&mut self, key: &str, value: Value) {
        if let Some(metadata) = self.value.get_mut("metadata") {
            put(metadata, key, value);
        }
    }

    /// Adds to `labels` or `annotations`.
    pub fn add_metadata(&mut self, field: &str, key: &str, text: &str) {
        let origin = self.value.origin().clone();
        let mut entries = mapping_or_empty(self.metadata(field), &origin);
        entries.set(key, dialect::string(text, &origin));
        self.set_metadata(field, entries);
    }
}
