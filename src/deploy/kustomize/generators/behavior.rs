//! How a generated object joins the build.

use std::sync::Arc;

use super::set_entries;
use crate::deploy::kustomize::accumulation::Accumulation;
use crate::deploy::kustomize::failure::Failure;
use crate::deploy::kustomize::fields::{Fields, restore, string_entries};
use crate::deploy::kustomize::resource::Resource;
use crate::deploy::kustomize::size::Size;
use crate::document::{Value, ValueKind};

/// Adds a generated object, or with a `behavior` puts it in the place of the one that has or had its id.
pub(in super::super) fn absorb(mut new: Resource, behavior: Option<&Value>, into: &mut Accumulation) {
    let (origin, behavior) = (new.origin().clone(), behavior.map_or("", Value::text));
    let overrides = matches!(behavior, "merge" | "replace");
    let places = into.with_id(&new.id);
    let failure = |message: String| Failure::at_origin(&origin, message);
    match (places.first().and_then(|&place| into.get(place)), &places[..]) {
        (None, _) if overrides => {
            let namesakes = into.named(&new.id.name, |other| other.id.gvk == new.id.gvk);
            let namesake = namesakes.first().and_then(|&place| into.get(place));
            let help = namesake.map(|other| format!("there is {}; give the generator the same `namespace`", other.id));
            into.fail_to_find(failure(format!("the build has no {} to {behavior}", new.id)).with_any_help(help));
        }
        (None, _) => {
            let size = Size::of(&new.value);
            into.add([Arc::new(new)], size, &origin);
        }
        (Some(old), &[place]) if overrides => {
            inherit(&mut new.value, &old.value, behavior == "merge");
            into.edit(place, |old, _| {
                (old.value, old.needs_hash) = (new.value, old.needs_hash && new.needs_hash);
                old.is_doubtful |= new.is_doubtful;
                if behavior == "replace" {
                    old.provenance = new.provenance;
                }
                Ok(())
            });
        }
        (Some(old), [_]) => into.fail(
            failure(format!("the build already has {}", new.id))
                .with_related(old.origin(), "first made here")
                .with_help("set `behavior` to `merge` or `replace`"),
        ),
        (Some(_), _) => into.fail(failure(format!("more than one object is or was {}", new.id))),
    }
}

/// The new object takes the old one's name, labels and annotations, and in a merge its data. All else is lost.
fn inherit(new: &mut Value, old: &Value, merges_data: bool) {
    if let (Some(new), Some(old)) = (new.get_mut("metadata"), old.get("metadata")) {
        for field in ["labels", "annotations"] {
            join(new, field, old.pairs_at(field));
        }
        ["name", "namespace"].into_iter().for_each(|key| restore(new, old, key));
    }
    for field in ["data", "binaryData"].into_iter().filter(|_| merges_data) {
        let blank_if_null = |(key, value): &(Value, Value)| match value.kind() {
            ValueKind::Null => (key.clone(), Value::string("", value.origin().clone())),
            _ => (key.clone(), value.clone()),
        };
        join(new, field, &old.pairs_at(field).iter().map(blank_if_null).collect::<Vec<_>>());
    }
}

/// Puts `earlier` entries before those of a field.
fn join(parent: &mut Value, field: &str, earlier: &[(Value, Value)]) {
    let entries = string_entries(earlier.iter().chain(parent.pairs_at(field)));
    parent.remove(field);
    set_entries(parent, field, entries);
}
