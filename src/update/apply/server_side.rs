//! What server-side apply refuses in a manifest that could be created.

use super::SERVER_SIDE_APPLY;
use super::lists::{Strategy, key_of, scalar};
use crate::cursor::{Cursor, Scope, unique_by};
use crate::document::{Node, ValueKind};
use crate::gate::Gate;
use crate::model::{Codec, Dialect, Shape, Type, bundled};
use crate::stored::{ApplyMode, CustomSchema, Structure, entry_type, typed_children};
use crate::wording;

pub(super) fn check(object: Cursor<'_>, structure: Structure<'_>) {
    let metadata = object.field("metadata");
    metadata.field("managedFields").if_present(|fields| {
        fields
            .report(&SERVER_SIDE_APPLY, "server-side apply refuses an object that has `managedFields`")
            .help("remove them; the server keeps this record itself");
    });
    match structure {
        Structure::BuiltIn(root) => return lists(object, root),
        Structure::Custom(schema) => {
            object.node().into_iter().for_each(|node| nulls(object.scope(), node, schema.root(), schema))
        }
        Structure::Undefined => {}
    }
    lists(metadata, bundled::object_meta(object.scope().version()));
}

/// On any other way in, the server drops the nulls that a CRD does not allow.
fn nulls(scope: &Scope, node: Node<'_>, of: Type<'_>, schema: &CustomSchema) {
    let has_own_status = schema.has_status_subresource && of.id() == schema.root().id();
    for (child, child_type) in typed_children(node, of) {
        match child.key().map(Node::text) {
            Some("metadata") if of.is_resource() => {}
            Some("status") if has_own_status => {}
            Some(_) if child.kind() == ValueKind::Null && refuses_null(child_type) => {
                let field = scope.cursor(child);
                field
                    .report(
                        &SERVER_SIDE_APPLY,
                        format!("server-side apply keeps the null in {}, and the CRD allows none", field.name()),
                    )
                    .help("remove the field, or give it a value");
            }
            _ => nulls(scope, child, child_type, schema),
        }
    }
}

pub(super) fn refuses_null(of: Type<'_>) -> bool {
    of.model().dialect() == Dialect::Crd && of.shape() != Shape::Any && !of.is_nullable() && of.default().is_none()
}

fn lists(value: Cursor<'_>, of: Type<'_>) {
    // The server does not look inside the unions of a CRD's schema.
    if !value.node().is_some_and(Node::is_collection) || of.codec() != Codec::Plain {
        return;
    }
    of.items().into_iter().for_each(|of| value.items().for_each(|item| lists(item, of)));
    for (name, field) in value.set_fields().filter(|(_, field)| field.len() > 0) {
        let Some(field_type) = entry_type(of, name) else { continue };
        match Strategy::of(of, name, field_type, ApplyMode::Server) {
            Strategy::Keyed(keys) => keyed_list(field, field_type, &keys, lacks_default_key(value, of, name)),
            Strategy::Set => set(field),
            Strategy::Usual | Strategy::Atomic => {}
        }
        lists(field, field_type);
    }
}

fn lacks_default_key(owner: Cursor<'_>, of: Type<'_>, list: &str) -> bool {
    of.name() == Some("ServiceAccount") || (list == "imagePullSecrets" && !owner.has(Gate::ListKeyDefaults))
}

fn keyed_list(list: Cursor<'_>, of: Type<'_>, keys: &[&str], needs_key: bool) {
    let (Some(&first), Some(of)) = (keys.first(), of.items()) else { return };
    no_null_items(list);
    for item in list.items().filter(|item| needs_key && item.is_present() && !item.has_key(first)) {
        item.report(&SERVER_SIDE_APPLY, format!("server-side apply needs a `{first}` in each item of {}", list.name()));
    }
    if list.len() > 1 {
        let keyed = list.items().filter_map(|item| Some((key_of(item.node()?, of, keys)?, item.entry(first))));
        unique_by(keyed, &SERVER_SIDE_APPLY, |_| {
            format!(
                "server-side apply refuses two items of {} with the same {}",
                list.name(),
                wording::list(keys, "and")
            )
        });
    }
}

fn set(list: Cursor<'_>) {
    no_null_items(list);
    let keyed = list.items().filter_map(|item| Some((scalar(item.node()?)?, item)));
    unique_by(keyed, &SERVER_SIDE_APPLY, |item| {
        format!("server-side apply refuses {} twice in this list", item.shown())
    });
}

fn no_null_items(list: Cursor<'_>) {
    for item in list.items().filter(|item| item.is_absent()) {
        item.report(&SERVER_SIDE_APPLY, format!("server-side apply refuses a null in {}", list.name()));
    }
}
