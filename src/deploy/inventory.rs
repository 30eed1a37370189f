//! The objects of a cluster that declarations refer to by name.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::object::{Declaration, Shared, group_of, has_unknown, items_at, kind_of, name_of, namespace_of, text_at};
use crate::document::Value;

/// Names an object. An empty namespace is one that the repository does not tell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Reference {
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

impl Reference {
    pub fn new(kind: &str, namespace: &str, name: &str) -> Self {
        Self { kind: kind.to_owned(), namespace: namespace.to_owned(), name: name.to_owned() }
    }

    /// What a mapping with `name`, and perhaps `kind` and `namespace`, refers to.
    pub fn read(written: &Value, default_kind: &str, default_namespace: &str) -> Option<Self> {
        let field = |key| text_at(written, &[key]);
        let (kind, namespace) =
            (field("kind").unwrap_or(default_kind), field("namespace").unwrap_or(default_namespace));
        Some(Self::new(kind, namespace, field("name")?))
    }
}

#[derive(Default)]
pub(super) struct Inventory {
    by_name: HashMap<String, Vec<(Reference, Shared)>>,
    /// Whether a custom kind is namespaced, by its group and kind.
    scopes: HashMap<(String, String), bool>,
    /// Those of the CRDs, as Helm's capabilities spell them.
    pub api_versions: BTreeSet<String>,
}

impl Inventory {
    /// Keeps `object` if a declaration could refer to it. It replaces an earlier one of its name.
    pub fn add(&mut self, object: &Value, default_namespace: &str) {
        let namespace = namespace_of(object).unwrap_or(default_namespace);
        match (group_of(object), kind_of(object)) {
            ("source.extensions.fluxcd.io", "ArtifactGenerator") => {
                let names = items_at(object, &["spec", "artifacts"]).iter().filter_map(|it| it.str_at("name"));
                return names.for_each(|name| self.insert(Reference::new("ExternalArtifact", namespace, name), object));
            }
            ("apiextensions.k8s.io", "CustomResourceDefinition") => return self.add_definition(object),
            ("", "ConfigMap" | "Secret") => {}
            ("apps", "Deployment") if name_of(object) == "kustomize-controller" => {}
            (group, _) if group.ends_with(".toolkit.fluxcd.io") => {}
            _ => return,
        }
        self.insert(Reference::new(kind_of(object), namespace, name_of(object)), object);
    }

    fn insert(&mut self, reference: Reference, object: &Value) {
        let namesakes = self.by_name.entry(reference.name.clone()).or_default();
        namesakes.retain(|(own, _)| *own != reference);
        namesakes.push((reference, Shared(object.clone())));
    }

    fn add_definition(&mut self, definition: &Value) {
        let field = |keys| text_at(definition, keys);
        let (Some(group), Some(kind)) = (field(&["spec", "group"]), field(&["spec", "names", "kind"])) else { return };
        self.scopes.insert((group.to_owned(), kind.to_owned()), field(&["spec", "scope"]) == Some("Namespaced"));
        for version in items_at(definition, &["spec", "versions"]).iter().filter_map(|it| it.str_at("name")) {
            self.api_versions.extend([format!("{group}/{version}"), format!("{group}/{version}/{kind}")]);
        }
    }

    /// The object in that namespace, or else one that may be in it.
    pub fn find(&self, reference: &Reference) -> Option<&Shared> {
        let may_be_it = |(namespace, _): &(&str, _)| namespace.is_empty() || reference.namespace.is_empty();
        self.find_exactly(reference).or_else(|| Some(self.namesakes(reference).find(may_be_it)?.1))
    }

    pub fn find_exactly(&self, reference: &Reference) -> Option<&Shared> {
        Some(self.namesakes(reference).find(|(namespace, _)| *namespace == reference.namespace)?.1)
    }

    /// The objects of that kind and name, each with its namespace.
    pub fn namesakes<'a>(&'a self, reference: &Reference) -> impl Iterator<Item = (&'a str, &'a Shared)> {
        let all = self.by_name.get(&reference.name).into_iter().flatten();
        all.filter(|(own, _)| own.kind == reference.kind).map(|(own, object)| (&*own.namespace, object))
    }

    pub fn names_of<'a>(&'a self, kind: &str) -> impl Iterator<Item = &'a str> {
        self.by_name.values().flatten().filter(move |(own, _)| own.kind == kind).map(|(own, _)| own.name.as_str())
    }

    /// Of all that a look-up can tell, for objects as they are written. Nothing reads more of a declaration than its name.
    pub fn digest(&self) -> u64 {
        let digest = |(reference, object): &(Reference, Shared)| {
            let origin = Declaration::of(object).is_none().then(|| object.origin());
            FixedState::default().hash_one((reference, origin.map(|it| (it.source().digest(), it.bytes().start))))
        };
        self.by_name.values().flatten().map(digest).fold(0, u64::wrapping_add)
    }

    /// `None` if no CRD here defines the kind.
    pub fn is_namespaced(&self, object: &Value) -> Option<bool> {
        self.scopes.get(&(group_of(object).to_owned(), kind_of(object).to_owned())).copied()
    }
}

/// Looks objects up while a cluster is still being rendered, and remembers each answer in case it changes.
pub(super) struct Lookups<'a> {
    pub cluster: Inventory,
    /// What the repository's files hold as they lie.
    pub written: &'a Inventory,
    answers: HashMap<Reference, Option<Shared>>,
}

impl<'a> Lookups<'a> {
    pub fn new(written: &'a Inventory) -> Self {
        Self { cluster: Inventory::default(), written, answers: HashMap::default() }
    }

    pub fn find(&mut self, reference: &Reference) -> Option<Shared> {
        let found = self.cluster.find(reference).cloned();
        self.answers.entry(reference.clone()).or_insert_with(|| found.clone());
        found
    }

    /// A source is often applied by hand, so one that only lies somewhere in the repository counts too.
    pub fn find_source(&mut self, reference: &Reference) -> Option<Shared> {
        self.find(reference).or_else(|| self.written.find(reference).cloned())
    }

    /// Whether something has been rendered that an earlier look-up should have found.
    pub fn are_outdated(&self) -> bool {
        let may_improve = |answer: &Option<Shared>| answer.as_ref().is_none_or(|object| has_unknown(object));
        self.answers.iter().any(|(name, answer)| self.cluster.find(name) != answer.as_ref() && may_improve(answer))
    }

    /// Keeps the objects. The API versions go, so that each chart gets the same ones as before and is not redone.
    pub fn start_over(&mut self) {
        self.answers.clear();
        self.cluster.api_versions.clear();
    }
}
