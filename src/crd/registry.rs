//! The CRDs that a run knows, by group and kind.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::examples::crd;
use super::resource::{CustomKind, VersionSchema};
use crate::document::{Node, NodeId, Tree};
use crate::finding::{Finding, rules};
use crate::wording::{printable, quote};

rules! {
    /// Two CRDs define the same kind in different ways. Custom resources are checked against only one of them, which
    /// the message names; in a cluster, whichever is applied last wins.
    CRD_CONFLICT = Warning("crd-conflict", 1, concat!(crd!("{type: object}"), "---\n", crd!("{type: string}")));
}

/// How many versions of a kind, and how many kinds of a group, count for a suggestion.
const MOST_SUGGESTED: usize = 32;
const MOST_SIBLINGS: usize = 300;

/// Adding a CRD reads only its names. Each version is compiled when a custom resource first needs it.
#[derive(Default)]
pub(crate) struct Definitions {
    by_group: HashMap<Box<str>, Group>,
}

#[derive(Default)]
struct Group {
    /// In the order in which they were added.
    definitions: Vec<Definition>,
    by_kind: HashMap<Box<str>, usize>,
}

pub(super) struct Definition {
    tree: Arc<Tree>,
    spec: NodeId,
    kind: Box<str>,
    origin: Box<str>,
    /// Each item of `spec.versions`.
    versions: Box<[(NodeId, OnceLock<Option<VersionSchema>>)]>,
    /// The place of each among them, by its name.
    places: HashMap<Box<str>, usize>,
    served: Box<[String]>,
    essence: OnceLock<Essence>,
}

/// What bears on a verdict, since a cluster adds defaults to the CRDs that it returns: the scope and the versions.
type Essence = (bool, Vec<[Option<serde_json::Value>; 4]>);

impl Definitions {
    /// Adds the CRD at node `id`, which comes from the file or URL `origin`.
    ///
    /// The first definition of a kind stays. A later one that differs gets a warning, placed in that later CRD.
    pub fn add(&mut self, tree: Arc<Tree>, id: NodeId, origin: &str) -> Option<Finding> {
        let spec = tree.node(id).get("spec")?;
        let (group, kind) = (spec.str_at("group")?, spec.find(&["names", "kind"])?);
        let siblings = self.by_group.entry(group.into()).or_default();
        if let Some(winner) = siblings.get(kind.text()) {
            let agrees = *winner.essence.get_or_init(|| essence(winner.spec())) == essence(spec);
            return (!agrees).then(|| winner.conflict(kind));
        }
        let mut places = HashMap::default();
        for (place, name) in versions(spec).enumerate().filter_map(|(place, it)| Some((place, it.str_at("name")?))) {
            places.entry(name.into()).or_insert(place);
        }
        let served = versions(spec).filter(|version| is_set(*version, "served")).take(MOST_SUGGESTED);
        siblings.by_kind.insert(kind.text().into(), siblings.definitions.len());
        siblings.definitions.push(Definition {
            tree: tree.clone(),
            spec: spec.id(),
            kind: kind.text().into(),
            origin: origin.into(),
            versions: versions(spec).map(|version| (version.id(), OnceLock::new())).collect(),
            places,
            served: served.filter_map(|version| Some(format!("{group}/{}", version.str_at("name")?))).collect(),
            essence: OnceLock::new(),
        });
        None
    }

    /// The kind, if a CRD defines it in this group. That CRD may still not serve this version.
    pub fn get<'d>(&'d self, api_version: &str, kind: &str) -> Option<CustomKind<'d>> {
        let (group, version) = api_version.split_once('/')?;
        let definition = self.by_group.get(group)?.get(kind)?;
        Some(CustomKind::new(definition, definition.places.get(version).copied()))
    }

    /// Each served `apiVersion` and `kind`, in no useful order.
    pub fn kinds(&self) -> impl Iterator<Item = (String, &str)> {
        let definitions = self.by_group.values().flat_map(|group| &group.definitions);
        definitions.flat_map(Definition::kinds).map(|(api_version, kind)| (api_version.to_owned(), kind))
    }

    /// The served `apiVersion`s and `kind`s of the same group, as candidates for what an object meant.
    pub fn kinds_beside<'d>(&'d self, api_version: &str) -> impl Iterator<Item = (&'d str, &'d str)> + use<'d> {
        let group = self.by_group.get(api_version.split('/').next().unwrap_or(api_version));
        group.into_iter().flat_map(|group| group.definitions.iter().take(MOST_SIBLINGS)).flat_map(Definition::kinds)
    }
}

impl Group {
    fn get(&self, kind: &str) -> Option<&Definition> {
        self.definitions.get(*self.by_kind.get(kind)?)
    }
}

impl Definition {
    pub fn spec(&self) -> Node<'_> {
        self.tree.node(self.spec)
    }

    pub fn version(&self, index: usize) -> Option<Node<'_>> {
        Some(self.tree.node(self.versions.get(index)?.0))
    }

    /// The first `apiVersion`s in which the kind can be used, for messages.
    pub fn served(&self) -> &[String] {
        &self.served
    }

    fn kinds(&self) -> impl Iterator<Item = (&str, &str)> {
        self.served.iter().map(|api_version| (api_version.as_str(), &*self.kind))
    }

    pub fn schema(&self, index: usize) -> Option<&VersionSchema> {
        let (version, schema) = self.versions.get(index)?;
        schema.get_or_init(|| VersionSchema::compile(self.tree.node(*version))).as_ref()
    }

    fn conflict(&self, kind: Node<'_>) -> Finding {
        let crd = self.spec().parent().unwrap_or(self.spec());
        let winner = format!("{}:{}", printable(&self.origin), crd.position().line());
        let message = format!("{} has another definition at {winner}, and that one is used", quote(kind.text()));
        Finding::new(&CRD_CONFLICT, message).at(kind)
    }
}

fn essence(spec: Node<'_>) -> Essence {
    let parts =
        |version: Node<'_>| ["name", "served", "schema", "subresources"].map(|key| version.get(key).map(Node::to_json));
    (spec.str_at("scope") == Some("Cluster"), versions(spec).map(parts).collect())
}

fn versions(spec: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    spec.get("versions").into_iter().flat_map(Node::items)
}

pub(super) fn is_set(version: Node<'_>, flag: &str) -> bool {
    version.get(flag).and_then(Node::as_bool) == Some(true)
}
