//! `replicas`.

use crate::deploy::kustomize::accumulation::Accumulation;
use crate::deploy::kustomize::config::{Create, FieldSpec};
use crate::deploy::kustomize::dialect;
use crate::deploy::kustomize::failure::Failure;
use crate::deploy::kustomize::fields::Fields;
use crate::document::Value;
use crate::wording::{list, quote};

pub(in super::super) fn set(entry: &Value, specs: &[FieldSpec], into: &mut Accumulation) {
    let name = entry.text_at("name");
    let count = entry.get("count").cloned().unwrap_or_else(|| Value::plain("0", entry.origin().clone()));
    let mut is_found = false;
    for spec in specs {
        for place in into.named(name, |resource| resource.ids().any(|id| id.name == name && spec.gvk.selects(&id.gvk)))
        {
            is_found = true;
            into.edit(place, |resource, _| {
                spec.edit(resource, Create::Scalar(count.origin()), &mut |old| {
                    if old.is_collection() {
                        Err(spec.obstacle(old, "a number"))
                    } else {
                        Ok(Some(dialect::overwriting(old, &count)))
                    }
                })
            });
        }
    }
    if !is_found {
        let kinds = list(specs.iter().map(|spec| &spec.gvk.kind).take(8), "or");
        into.fail_to_find(Failure::at(
            entry.get("name").unwrap_or(entry),
            format!("the build has no {kinds} named {}", quote(name)),
        ));
    }
}
