//! A label or annotation that one transformer adds in several places of an object is a single node in kustomize.
//!
//! So a later patch of a pod template's label changes the selector too, and the two go on matching.

use std::sync::Arc;

use crate::deploy::kustomize::config::{Create, FieldSpec};
use crate::deploy::kustomize::fields::put;
use crate::deploy::kustomize::resource::Resource;
use crate::document::{Value, ValueKind};

#[derive(Clone, Debug)]
pub(in super::super) struct Link {
    pub key: Value,
    pub value: Value,
    /// The mappings to which the entry was added.
    pub specs: Arc<[FieldSpec]>,
}

/// Where one of an entry's places has changed, gives the others its value. A place that is gone is passed over.
pub(in super::super) fn spread_changes(resource: &mut Resource) {
    let mut links = std::mem::take(&mut resource.links);
    for Link { key, value, specs } in &mut links {
        // A mapping that has been replaced has a key of its own, and is no longer tied to the others.
        let is_tied = |(own, _): &&(Value, Value)| own.origin() == key.origin();
        let mut changed = None;
        for spec in specs.iter() {
            _ = spec.edit(resource, Create::Nothing, &mut |mapping| {
                let own = mapping.pair(key.text()).filter(is_tied).map(|(_, own)| own);
                let own = own.filter(|own| own.kind() != ValueKind::Null && !own.is_collection());
                changed = own.filter(|own| own.text() != value.text()).cloned().or(changed.take());
                Ok(None)
            });
        }
        let Some(changed) = changed else { continue };
        for spec in specs.iter() {
            _ = spec.edit(resource, Create::Nothing, &mut |mapping| {
                let mut mapping = mapping.pair(key.text()).filter(is_tied).map(|_| mapping.clone());
                mapping.iter_mut().for_each(|mapping| put(mapping, key.text(), changed.clone()));
                Ok(mapping)
            });
        }
        *value = changed;
    }
    resource.links = links;
}
