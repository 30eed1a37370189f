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

/// Adding a CRD reads only its names. Each version is compiled when a custom resource first needs it.
#[derive(Default)]
pub(crate) struct Definitions {
    /// Several groups may have a kind of the same name.
    by_kind: HashMap<Box<str>, HashMap<Box<str>, Definition>>,
}

pub(super) struct Definition {
    tree: Arc<Tree>,
    spec: NodeId,
    origin: Box<str>,
    /// One for each item of `spec.versions`.
    schemas: Box<[OnceLock<Option<VersionSchema>>]>,
}

impl Definitions {
    /// Adds the CRD at node `id`, which comes from the file or URL `origin`.
    ///
    /// The first definition of a kind stays. A later one that differs gets a warning, placed in that later CRD.
    pub fn add(&mut self, tree: Arc<Tree>, id: NodeId, origin: &str) -> Option<Finding> {
        let spec = tree.node(id).get("spec")?;
        let (group, kind) = (spec.str_at("group")?, spec.find(&["names", "kind"])?);
        let by_group = self.by_kind.entry(kind.text().into()).or_default();
        if let Some(winner) = by_group.get(group) {
            return (!winner.agrees_with(spec)).then(|| winner.conflict(kind));
        }
        let schemas = versions(spec).map(|_| OnceLock::new()).collect();
        by_group
            .insert(group.into(), Definition { spec: spec.id(), origin: origin.into(), schemas, tree: tree.clone() });
        None
    }

    /// The kind, if a CRD defines it in this group. That CRD may still not serve this version.
    pub fn get<'d>(&'d self, api_version: &str, kind: &str) -> Option<CustomKind<'d>> {
        let (group, version) = api_version.split_once('/')?;
        let definition = self.by_kind.get(kind)?.get(group)?;
        let index = definition.versions().position(|candidate| candidate.str_at("name") == Some(version));
        Some(CustomKind::new(definition, index))
    }

    /// Each served `apiVersion` and `kind`, in no useful order.
    pub fn kinds(&self) -> impl Iterator<Item = (String, &str)> {
        self.by_kind.iter().flat_map(|(kind, by_group)| {
            by_group.values().flat_map(Definition::served).map(move |api_version| (api_version, &**kind))
        })
    }
}

impl Definition {
    pub fn spec(&self) -> Node<'_> {
        self.tree.node(self.spec)
    }

    pub fn versions(&self) -> impl Iterator<Item = Node<'_>> {
        versions(self.spec())
    }

    /// Each `apiVersion` in which the kind can be used.
    pub fn served(&self) -> impl Iterator<Item = String> {
        let group = self.spec().str_at("group").unwrap_or_default();
        let served = self.versions().filter(|version| is_set(*version, "served"));
        served.filter_map(move |version| Some(format!("{group}/{}", version.str_at("name")?)))
    }

    pub fn schema(&self, index: usize) -> Option<&VersionSchema> {
        self.schemas.get(index)?.get_or_init(|| VersionSchema::compile(self.versions().nth(index)?)).as_ref()
    }

    /// Compares only what bears on a verdict, since a cluster adds defaults to the CRDs that it returns.
    fn agrees_with(&self, other: Node<'_>) -> bool {
        let essence = |spec: Node<'_>| {
            let parts = |version: Node<'_>| {
                ["name", "served", "schema", "subresources"].map(|key| version.get(key).map(Node::to_json))
            };
            (spec.str_at("scope") == Some("Cluster"), versions(spec).map(parts).collect::<Vec<_>>())
        };
        essence(self.spec()) == essence(other)
    }

    fn conflict(&self, kind: Node<'_>) -> Finding {
        let crd = self.spec().parent().unwrap_or(self.spec());
        let winner = format!("{}:{}", printable(&self.origin), crd.position().line());
        let message = format!("{} has another definition at {winner}, and that one is used", quote(kind.text()));
        Finding::new(&CRD_CONFLICT, message).at(kind)
    }
}

fn versions(spec: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    spec.get("versions").into_iter().flat_map(Node::items)
}

pub(super) fn is_set(version: Node<'_>, flag: &str) -> bool {
    version.get(flag).and_then(Node::as_bool) == Some(true)
}
