//! The schema that a kustomization's `openapi` puts in the place of the built-in one.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use foldhash::HashMap;

use crate::deploy::kustomize::accumulation::Accumulation;
use crate::deploy::kustomize::failure::{Failure, Result};
use crate::deploy::kustomize::fields::Fields;
use crate::deploy::kustomize::id::Gvk;
use crate::deploy::kustomize::layer::Layer;
use crate::document::{Value, ValueKind};

const BUILT_IN_VERSION: &str = "v1.21.2";
const KINDS: &str = "x-kubernetes-group-version-kind";
/// References may go round in a circle.
const MOST_REFERENCES: usize = 32;

#[derive(Clone)]
pub(in super::super) struct CustomSchema {
    document: Value,
    by_name: HashMap<String, Value>,
    by_kind: HashMap<Gvk, Value>,
    is_namespaced: HashMap<Gvk, bool>,
    keeps_built_in: bool,
}

impl CustomSchema {
    fn new(document: Value) -> Self {
        let (mut by_name, mut by_kind, mut is_namespaced) =
            (HashMap::default(), HashMap::default(), HashMap::default());
        for (name, definition) in document.pairs_at("definitions") {
            by_name.insert(format!("#/definitions/{}", name.text()), definition.clone());
            by_kind.extend(definition.items_at(KINDS).iter().map(|kind| (Gvk::of_fields(kind), definition.clone())));
        }
        for (path, operations) in document.pairs_at("paths") {
            if let Some(kind) = operations.find(&["get", KINDS]) {
                *is_namespaced.entry(Gvk::of_fields(kind)).or_default() |=
                    path.text().contains("namespaces/{namespace}");
            }
        }
        Self { document, by_name, by_kind, is_namespaced, keeps_built_in: false }
    }

    pub fn beside_built_in(&self) -> Arc<Self> {
        Arc::new(Self { keeps_built_in: true, ..self.clone() })
    }

    pub fn keeps_built_in(&self) -> bool {
        self.keeps_built_in
    }

    pub fn is_cluster_scoped(&self, gvk: &Gvk) -> bool {
        self.is_namespaced.get(gvk) == Some(&false)
    }

    pub fn definition_of(&self, gvk: &Gvk) -> Option<&Value> {
        self.by_kind.get(gvk)
    }

    /// `schema`, or what it refers to.
    pub fn resolve<'a>(&'a self, schema: &'a Value) -> Option<&'a Value> {
        let chain = std::iter::successors(Some(schema), |schema| self.by_name.get(schema.str_at("$ref")?));
        chain.take(MOST_REFERENCES).find(|schema| schema.get("$ref").is_none())
    }
}

/// Two are the same if they come of the same reading of a file.
impl PartialEq for CustomSchema {
    fn eq(&self, other: &Self) -> bool {
        self.document.origin() == other.document.origin() && self.keeps_built_in == other.keeps_built_in
    }
}

impl Eq for CustomSchema {}

impl Hash for CustomSchema {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.document.origin().bytes().hash(state);
    }
}

impl Layer<'_> {
    /// The first schema that a build meets holds for all the rest of it.
    pub(in super::super) fn load_schema(&self, kustomization: &Value, into: &mut Accumulation) -> Result<()> {
        let Some(setting) = kustomization.get("openapi") else { return Ok(()) };
        match (setting.given("path"), setting.given("version")) {
            (Some(_), Some(version)) => {
                Err(Failure::at(version, "`openapi` has either a `path` or a `version`, not both"))
            }
            (None, Some(version)) if version.text() != BUILT_IN_VERSION && into.schema.is_none() => Err(Failure::at(
                version,
                format!("the only schema that is built into kustomize is `{BUILT_IN_VERSION}`"),
            )),
            (Some(path), None) => match self.first_document(path, into)? {
                Some(other) if other.kind() != ValueKind::Object => {
                    Err(Failure::at(&other, "this is no OpenAPI document"))
                }
                Some(document) if into.schema.is_none() => {
                    into.adopt_schema(&Arc::new(CustomSchema::new(document)));
                    Ok(())
                }
                _ => Ok(()),
            },
            (None, _) => Ok(()),
        }
    }
}
