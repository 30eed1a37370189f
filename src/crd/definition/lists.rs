//! `x-kubernetes-list-type`, its keys, and `x-kubernetes-map-type`.

use foldhash::{HashMap, HashSet};

use super::structure::{needs_type, subschema};
use crate::crd::examples::crd;
use crate::cursor::{Cursor, unique};
use crate::finding::rules;
use crate::meta::{ALLOWED_VALUE, DUPLICATE_ITEM};

rules! {
    /// `x-kubernetes-list-type` belongs on an array, and `x-kubernetes-map-type` on an object. The items of a `set` are
    /// scalars or atomic, those of a `map` are objects, and neither can be nullable.
    CRD_LIST_TYPE = Error("crd-list-type", 1, crd!(
        "{type: array, x-kubernetes-list-type: set, items: {type: object}}"
    ));
    /// A list of type `map`, and no other, names its keys in `x-kubernetes-list-map-keys`. Each is a scalar property of
    /// the items that is not nullable, and is required or has a default.
    CRD_LIST_KEYS = Error("crd-list-keys", 1, crd!(
        "{type: array, x-kubernetes-list-type: map, items: {type: object}}"
    ));
}

pub(super) fn check(schema: Cursor<'_>) {
    let map_type = schema.field("x-kubernetes-map-type").one_of(&["granular", "atomic"], &ALLOWED_VALUE);
    if map_type.is_present() {
        needs_type(schema, "object", "where `x-kubernetes-map-type` is set", &CRD_LIST_TYPE);
    }
    let list_type = schema.field("x-kubernetes-list-type").one_of(&["atomic", "set", "map"], &ALLOWED_VALUE);
    let keys = schema.field("x-kubernetes-list-map-keys").nonzero();
    if list_type.str_or("atomic").is_some_and(|list_type| list_type != "map") {
        keys.forbidden("unless `x-kubernetes-list-type` is `map`", &CRD_LIST_KEYS);
    }
    let Some(list_type) = list_type.str() else { return };
    let items = subschema(schema, "items");
    if !needs_type(schema, "array", "where `x-kubernetes-list-type` is set", &CRD_LIST_TYPE) || !items.is_present() {
        return;
    }
    match list_type {
        "set" => set_items(items),
        "map" => map_items(items, keys.required(&CRD_LIST_KEYS)),
        _ => return,
    }
    items.field("nullable").nonzero().forbidden("on the items of a `set` or a `map`", &CRD_LIST_TYPE);
}

fn set_items(items: Cursor<'_>) {
    let (topology, default) = match items.field("type").str() {
        Some("array") => (items.field("x-kubernetes-list-type"), "atomic"),
        Some("object") => (items.field("x-kubernetes-map-type"), "granular"),
        _ => return,
    };
    topology.fail_if(topology.str_or(default) != Some("atomic"), &CRD_LIST_TYPE, || {
        format!("{} must be `atomic` on the items of a `set`", topology.name())
    });
}

fn map_items(items: Cursor<'_>, keys: Cursor<'_>) {
    let (properties, required) = (items.field("properties"), items.field("required"));
    if !needs_type(items, "object", "on the items of a `map`", &CRD_LIST_TYPE) || properties.is_unknown() {
        return;
    }
    unique(keys.items(), &DUPLICATE_ITEM);
    let by_name: HashMap<_, _> = properties.entries().map(|(name, property)| (name.str(), property)).collect();
    let is_open = required.is_unknown() || required.items().any(Cursor::is_unknown);
    let required: HashSet<_> = required.items().map(Cursor::str).collect();
    for key in keys.items() {
        let Some(property) = by_name.get(&key.str()) else {
            key.report(&CRD_LIST_KEYS, format!("the key {} is not a property of the items", key.shown()));
            continue;
        };
        let kind = property.field("type");
        kind.must_be(!kind.is("array") && !kind.is("object"), &CRD_LIST_KEYS, || {
            "a scalar for a list's key".to_owned()
        });
        property.field("nullable").nonzero().forbidden("on a list's key", &CRD_LIST_KEYS);
        if !is_open && !required.contains(&key.str()) && property.field("default").is_absent() {
            property
                .report(
                    &CRD_LIST_KEYS,
                    format!("{} is a list's key, so it must be required or have a default", key.shown()),
                )
                .related(key, "named as a key here");
        }
    }
}
