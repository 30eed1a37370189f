//! `namespace`.

use crate::deploy::kustomize::accumulation::Accumulation;
use crate::deploy::kustomize::config::{Create, FieldSpec};
use crate::deploy::kustomize::dialect;
use crate::deploy::kustomize::failure::Result;
use crate::deploy::kustomize::fields::{Fields, put};
use crate::deploy::kustomize::id::Gvk;
use crate::deploy::kustomize::resource::Resource;
use crate::document::{Value, ValueKind};

/// The subjects of a role binding that are moved along.
#[derive(Clone, Copy)]
pub(in super::super) enum Subjects {
    NamedDefault,
    ServiceAccounts,
    None,
}

pub(in super::super) struct Namespace {
    name: Value,
    specs: Vec<FieldSpec>,
    own: FieldSpec,
    pub subjects: Subjects,
    /// A namespace that is already there stays.
    pub is_default_only: bool,
}

impl Namespace {
    pub fn new(name: &Value, mut specs: Vec<FieldSpec>) -> Self {
        let own = FieldSpec::new(Gvk::default(), "metadata/namespace", true);
        specs.retain(|spec| spec.path != own.path && !(is_binding(&spec.gvk) && spec.path == "subjects/namespace"));
        Self { name: dialect::stringified(name), specs, own, subjects: Subjects::NamedDefault, is_default_only: false }
    }

    pub fn apply(&self, into: &mut Accumulation) {
        let schema = into.schema.clone();
        into.edit_all(|resource, _| {
            // A chart has been given the namespace, and has put it where it wants it.
            if resource.provenance.is_chart() {
                return Ok(());
            }
            resource.remember_id();
            self.set(resource, schema.as_ref().is_some_and(|schema| schema.is_cluster_scoped(&resource.id.gvk)))
        });
        into.refuse_collisions(&self.name);
    }

    pub fn set(&self, resource: &mut Resource, is_known_as_cluster_scoped: bool) -> Result<()> {
        let own = (!resource.id.is_cluster_scoped() && !is_known_as_cluster_scoped).then_some(&self.own);
        let is_core = resource.value.text_at("apiVersion") == "v1";
        for spec in own.into_iter().chain(&self.specs).filter(|spec| is_core || spec.path != "metadata/name") {
            spec.edit(resource, Create::Scalar(self.name.origin()), &mut |old| {
                if old.is_collection() { Err(spec.obstacle(old, "text")) } else { Ok(self.replacing(Some(old))) }
            })?;
        }
        if is_binding(&resource.id.gvk) { self.set_subjects(resource) } else { Ok(()) }
    }

    fn set_subjects(&self, binding: &mut Resource) -> Result<()> {
        let (key, wanted) = match self.subjects {
            Subjects::NamedDefault => ("name", "default"),
            Subjects::ServiceAccounts => ("kind", "ServiceAccount"),
            Subjects::None => return Ok(()),
        };
        let spec = FieldSpec::new(Gvk::default(), "subjects", false);
        spec.edit(binding, Create::Nothing, &mut |subjects| match subjects.kind() {
            ValueKind::Array | ValueKind::Null | ValueKind::Unknown => subjects.with_children(|_, subject| {
                let namespace = self.replacing(subject.get("namespace")).filter(|_| subject.text_at(key) == wanted);
                Ok(namespace.map(|namespace| {
                    let mut subject = subject.clone();
                    put(&mut subject, "namespace", namespace);
                    subject
                }))
            }),
            _ => Err(spec.obstacle(subjects, "a list")),
        })
    }

    fn replacing(&self, old: Option<&Value>) -> Option<Value> {
        let is_set = old.is_some_and(|old| old.kind() != ValueKind::Null && !old.text().is_empty());
        let blank = Value::plain("", self.name.origin().clone());
        (!is_set || !self.is_default_only).then(|| dialect::overwriting(old.unwrap_or(&blank), &self.name))
    }
}

fn is_binding(gvk: &Gvk) -> bool {
    gvk.kind == "RoleBinding" || gvk.kind == "ClusterRoleBinding"
}
