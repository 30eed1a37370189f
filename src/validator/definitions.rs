//! Reading the CRDs that serve only as schemas.

use std::sync::Arc;

use rayon::prelude::*;

use super::schemas::DEFINITION_KIND;
use crate::document::{self, Batches, Node, NodeId, Tree};
use crate::finding::Finding;
use crate::model::SpecError;
use crate::{crd, schema};

/// A CRD that can be compiled, with the file or URL that it comes from.
#[derive(Clone)]
pub(crate) struct GivenDefinition {
    pub tree: Arc<Tree>,
    pub node: NodeId,
    pub origin: Arc<str>,
}

impl GivenDefinition {
    /// The CRDs among the objects in `bytes`, which may be a release bundle or a list.
    pub fn read_all(bytes: &[u8], origin: &str) -> Result<Vec<Self>, SpecError> {
        let origin: Arc<str> = origin.into();
        let batches: Vec<_> = Batches::new(bytes).flatten().collect();
        let documents = batches.par_iter().flat_map_iter(|batch| batch.documents());
        let read: Vec<_> = documents
            .map(|tree| {
                Self::in_tree(tree.map_err(|error| SpecError(error.to_string()))?, &origin)
                    .into_iter()
                    .collect::<Result<Vec<_>, _>>()
            })
            .collect();
        Ok(read.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// Whether `bytes` say in so many words that there are no CRDs, as the snapshot of a cluster without any does.
    pub fn is_empty_list(bytes: &[u8]) -> bool {
        matches!(&document::parse_all(bytes)[..], [Ok(tree)] if schema::objects(tree.root()).next().is_none())
    }

    /// The CRDs of a cluster. Those too old to have a schema are left out, since the user did not ask for them.
    pub fn read_stored(bytes: &[u8]) -> Result<Vec<Self>, SpecError> {
        let origin = "the cluster".into();
        let trees = document::parse_all(bytes).into_iter().collect::<Result<Vec<_>, _>>();
        let trees = trees.map_err(|error| SpecError(format!("cannot read the cluster's CRDs: {error}")))?;
        Ok(trees.into_iter().flat_map(|tree| Self::in_tree(tree, &origin)).flatten().collect())
    }

    fn in_tree(tree: Tree, origin: &Arc<str>) -> Vec<Result<Self, SpecError>> {
        let tree = Arc::new(tree);
        let definitions =
            schema::objects(tree.root()).filter(|object| matches!(object.type_meta, Ok((_, DEFINITION_KIND))));
        let given = |node: Node<'_>| Self { tree: tree.clone(), node: node.id(), origin: origin.clone() };
        definitions.map(|object| crd::usable(object.node).map(|()| given(object.node))).collect()
    }

    pub fn add_to(&self, definitions: &mut crd::Definitions) -> Option<Finding> {
        definitions.add(self.tree.clone(), self.node, &self.origin)
    }
}

impl super::Validator {
    /// Returns a warning if an earlier CRD defines the same kind in another way.
    pub(crate) fn add_definition(&mut self, given: GivenDefinition) -> Option<Finding> {
        let conflict = given.add_to(&mut self.definitions);
        self.given_definitions.push(given);
        conflict
    }
}
