//! Labels and annotations.

use foldhash::{HashMap, HashSet};

use super::linked::{self, Link};
use crate::deploy::kustomize::accumulation::Accumulation;
use crate::deploy::kustomize::config::{Create, FieldSpec, FieldSpecs, Purpose, add_spec};
use crate::deploy::kustomize::dialect;
use crate::deploy::kustomize::failure::Result;
use crate::deploy::kustomize::fields::Fields;
use crate::deploy::kustomize::id::Gvk;
use crate::deploy::kustomize::size::Size;
use crate::document::{Value, ValueKind};

/// Where an item of `labels` writes.
pub(super) fn label_specs(entry: &Value, known: &FieldSpecs) -> Result<Vec<FieldSpec>> {
    let mut others = known.of(&Purpose::Labels);
    if entry.is_on("includeSelectors") {
        others.extend(known.of(&Purpose::CommonLabels));
    } else {
        others.extend(if entry.is_on("includeTemplates") { known.of(&Purpose::TemplateLabels) } else { Vec::new() });
        others.push(FieldSpec::new(Gvk::default(), "metadata/labels", true));
    }
    let mut specs = FieldSpec::list(entry.items_at("fields"));
    others.iter().try_for_each(|spec| add_spec(&mut specs, spec, entry.origin()))?;
    Ok(specs)
}

pub(in super::super) fn add(pairs: &[(Value, Value)], specs: &[FieldSpec], into: &mut Accumulation) {
    let Some(origin) = pairs.first().map(|(key, _)| key.origin()) else { return };
    let entry = |(key, value): &(Value, Value)| (dialect::key(key), dialect::stringified(value));
    let added = Value::mapping(pairs.iter().map(entry).collect(), origin.clone());
    let (added_size, keys) = (Size::of(&added), pairs.iter().map(|(key, _)| key.text()).collect::<HashSet<_>>());
    into.edit_all(|resource, size| {
        // For each entry, the specs at which it is new.
        let mut new_at = vec![Vec::new(); pairs.len()];
        for spec in specs {
            spec.edit(resource, Create::Mapping(origin), &mut |old| match old.kind() {
                ValueKind::Null | ValueKind::Unknown => Ok(None),
                ValueKind::Object => {
                    size.grow(added_size, origin)?;
                    let had: HashMap<_, _> = old.pairs().iter().map(|pair| (pair.0.text(), pair)).collect();
                    for ((key, _), places) in pairs.iter().zip(&mut new_at) {
                        places.extend((!had.contains_key(key.text())).then_some(spec));
                    }
                    let kept = old.pairs().iter().filter(|(key, _)| !keys.contains(key.text()));
                    let set = added.pairs().iter().map(|(key, value)| match had.get(key.text()) {
                        Some((own, old)) => (own.clone(), dialect::overwriting(old, value)),
                        None => (key.clone(), value.clone()),
                    });
                    Ok(Some(Value::mapping(kept.cloned().chain(set).collect(), old.origin().clone())))
                }
                _ => Err(spec.obstacle(old, "a mapping")),
            })?;
        }
        linked::spread_changes(resource);
        for ((key, value), places) in added.pairs().iter().zip(new_at).filter(|(_, places)| places.len() > 1) {
            resource.links.push(Link {
                key: key.clone(),
                value: value.clone(),
                specs: places.into_iter().cloned().collect(),
            });
        }
        Ok(())
    });
}
