//! Reading the CRDs that serve only as schemas, and checking an object against those nearest to it.

use std::sync::Arc;

use rayon::prelude::*;

use super::Validator;
use super::resolver::{Answer, Lookup, Rank};
use super::schemas::{DEFINITION_KIND, FlagCrds};
use crate::crd::{self, Definition, Definitions, Site};
use crate::document::{self, Batches, FileName, Tree};
use crate::finding::Finding;
use crate::model::SpecError;
use crate::schema;
use crate::stored::Request;

/// The CRDs among the objects in `bytes`, which may be a release bundle or a list.
///
/// `None` if there are none, unless the bytes say so in so many words, as the snapshot of a cluster without any does.
pub(crate) fn read_crds(bytes: &[u8], file: &FileName) -> Result<Option<Vec<Definition>>, SpecError> {
    let batches: Vec<_> = Batches::new(bytes).flatten().collect();
    let read = |tree: Result<Tree, document::SyntaxError>| {
        in_tree(tree.map_err(|error| SpecError(error.to_string()))?).into_iter().collect::<Result<Vec<_>, _>>()
    };
    let read: Vec<_> = batches.par_iter().flat_map_iter(|batch| batch.documents(file)).map(read).collect();
    let found: Vec<_> = read.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
    let is_empty_list =
        || matches!(&document::parse_all(bytes)[..], [Ok(tree)] if schema::objects(tree.root()).next().is_none());
    Ok((!found.is_empty() || is_empty_list()).then_some(found))
}

/// The CRDs of a cluster. Those too old to have a schema are left out, since the user did not ask for them.
pub(crate) fn read_stored_crds(bytes: &[u8]) -> Result<Definitions, SpecError> {
    let trees = document::parse_all(bytes).into_iter().collect::<Result<Vec<_>, _>>();
    let trees = trees.map_err(|error| SpecError(format!("cannot read the cluster's CRDs: {error}")))?;
    let mut definitions = Definitions::default();
    for definition in trees.into_iter().flat_map(in_tree).flatten() {
        definitions.insert(Arc::new(definition), Site::default());
    }
    Ok(definitions)
}

fn in_tree(tree: Tree) -> Vec<Result<Definition, SpecError>> {
    let tree = Arc::new(tree);
    let crds = schema::objects(tree.root()).filter(|object| matches!(object.type_meta, Ok((_, DEFINITION_KIND))));
    crds.filter_map(|crd| crd::usable(crd.node).map(|()| Definition::new(tree.clone(), crd.node.id())).transpose())
        .collect()
}

impl Validator {
    /// Returns a warning if an earlier CRD defines the same kind in another way.
    pub(crate) fn add_crd(&mut self, definition: Definition) -> Option<Finding> {
        if self.given_crds.is_empty() {
            self.resolver.add(Rank::GivenCrd, Arc::new(FlagCrds));
        }
        let site = Site::of_file(definition.file());
        self.given_crds.insert(Arc::new(definition), site)
    }
}

/// Several are equally near only if they differ. It matters only where their verdicts do.
pub(super) fn check_against_nearest(nearest: &[&Definition], request: &Request<'_>, lookup: Lookup<'_>) -> Answer {
    let Some((first, others)) = nearest.split_first() else { return Answer::NoSuchKind };
    let (object, api_version) = (request.written(), request.resource.api_version);
    let check = |definition: &Definition, request: &Request<'_>| {
        let embedded = definition.kind_in(api_version).check(request, lookup.extent);
        embedded.into_iter().for_each(|embedded| lookup.advise_on(embedded, request.scope));
    };
    let errors = |definition: &Definition| {
        let scope = request.scope.fresh();
        check(definition, &request.within(&scope));
        let errors = scope.into_findings().into_iter().filter(Finding::fails);
        errors.map(|error| (error.rule, error.path)).collect::<Vec<_>>()
    };
    match others.iter().find(|other| errors(other) != errors(first)) {
        Some(other) => request.scope.push(first.disagreement(other, object)),
        None => check(first, request),
    }
    Answer::Checked
}
