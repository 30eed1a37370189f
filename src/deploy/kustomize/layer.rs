//! One kustomization, applied to what its bases have made.

use std::mem::{replace, take};
use std::path::Path;
use std::sync::Arc;

use smol_str::SmolStr;

use super::accumulation::Accumulation;
use super::config::Decoded;
use super::fields::Fields;
use super::patch::CustomSchema;
use super::{Extensions, Kustomize, vars};
use crate::document::Origin;
use crate::source::Reader;

/// What a base's objects may depend on in the kustomizations around it. Most often that is nothing.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Inherited {
    /// For a chart that names none.
    pub namespace: Option<SmolStr>,
    pub schema: Option<Arc<CustomSchema>>,
    /// `buildMetadata` asks which transformers ran.
    pub is_traced: bool,
}

#[derive(Clone)]
pub(super) struct Layer<'a> {
    pub kustomize: &'a Kustomize,
    pub reader: &'a Reader<'a>,
    pub extensions: &'a dyn Extensions,
    pub folder: &'a Path,
    pub inherited: Inherited,
    /// The kustomization that names this one, and the entry that does.
    pub parent: Option<(&'a Layer<'a>, &'a Origin)>,
}

impl Layer<'_> {
    pub fn apply(&self, decoded: &Decoded, into: &mut Accumulation) {
        let (kustomization, mut layer) = (&decoded.value, self.clone());
        if let Some(namespace) = kustomization.given("namespace") {
            layer.inherited.namespace = Some(namespace.text().into());
        }
        into.schema = into.schema.take().or(self.inherited.schema.clone());
        let lost_schema = layer.load_schema(kustomization, into).err();
        // A component works on its user's accumulation, in which these two are about other folders.
        let (wanted_namespace, folders_beside) = (take(&mut into.wants_namespace), take(&mut into.folders));

        layer.add_resources(kustomization.items_at("resources").iter().chain(kustomization.items_at("bases")), into);
        decoded.failures.iter().chain(&lost_schema).for_each(|failure| into.fail_to_add(failure.clone()));
        layer.load_field_specs(kustomization, into);
        into.field_specs.settle();
        layer.generate(kustomization, into);
        if !decoded.failures.is_empty() || lost_schema.is_some() {
            into.doubt_all();
        }
        for entry in kustomization.items_at("components") {
            if let Err(failure) = layer.apply_component(entry, into) {
                into.lacks_objects = true;
                into.fail_to_edit(failure);
            }
        }
        layer.transform(kustomization, into);
        kustomization.items_at("vars").iter().for_each(|var| vars::bind(into, var));

        into.wants_namespace = wanted_namespace || (into.wants_namespace && kustomization.given("namespace").is_none());
        self.refuse_enclosing_bases(into);
        let folders_below = replace(&mut into.folders, folders_beside);
        into.folders.extend(folders_below);
        into.drop_repeated_findings();
    }
}
