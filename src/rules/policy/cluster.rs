//! The objects that a policy can look at besides the one under review.

use foldhash::HashMap;

use super::review::StoredObject;
use crate::document::Node;

pub(super) struct Cluster<'a> {
    /// Those that came with the policies, among which are their params.
    pub given: &'a [StoredObject],
    /// Those of the input that were kept.
    #[cfg_attr(not(feature = "rego"), expect(dead_code, reason = "only Rego reads the inventory"))]
    pub input: Vec<&'a StoredObject>,
    /// Whether the input has been read to its end.
    pub is_complete: bool,
    namespaces: HashMap<&'a str, Node<'a>>,
    #[cfg(feature = "rego")]
    pub inventory: std::cell::OnceCell<regorus::Value>,
}

impl<'a> Cluster<'a> {
    /// While the input is still being read.
    pub fn so_far(given: &'a [StoredObject]) -> Self {
        Self { is_complete: false, ..Self::new(given, Vec::new()) }
    }

    pub fn new(given: &'a [StoredObject], input: Vec<&'a StoredObject>) -> Self {
        let namespaces = input.iter().copied().filter(|object| object.attributes.is("Namespace"));
        let namespaces = namespaces.filter_map(|it| Some((it.attributes.name.as_deref()?, it.tree.root()))).collect();
        Self {
            given,
            input,
            is_complete: true,
            namespaces,
            #[cfg(feature = "rego")]
            inventory: std::cell::OnceCell::new(),
        }
    }

    /// One that came with the policies wins over one of the input.
    pub fn namespace(&self, name: &str) -> Option<Node<'a>> {
        let given = self.of_kind("v1", "Namespace").find(|object| object.attributes.name.as_deref() == Some(name));
        given.map(|object| object.tree.root()).or_else(|| self.namespaces.get(name).copied())
    }

    /// Among those that came with the policies, which are sorted by kind.
    pub fn of_kind(&self, api_version: &str, kind: &str) -> impl Iterator<Item = &'a StoredObject> {
        let from = &self.given[self.given.partition_point(|object| *object.attributes.kind < *kind)..];
        let same_kind = from.iter().take_while(move |object| object.attributes.kind == kind);
        same_kind.filter(move |object| object.attributes.api_version == api_version)
    }
}
