//! What every resource has, whether it is the object itself or embedded in it: `apiVersion`, `kind` and `metadata`.

use super::schema::VersionSchema;
use crate::crd::examples::{crd, widget};
use crate::crd::kind_name;
use crate::cursor::{Cursor, Scope};
use crate::document::{Node, ValueKind};
use crate::finding::rules;
use crate::format::Flaw;
use crate::meta;
use crate::model::{Type, bundled};
use crate::schema::{Extent, walk};
use crate::stored::typed_children;

rules! {
    /// A field that its CRD marks with `x-kubernetes-embedded-resource` holds a whole object, with a well-formed
    /// `apiVersion` and `kind`.
    EMBEDDED_RESOURCE = Error("embedded-resource", 1, widget!(
        crd!("{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}"),
        "{kind: ConfigMap}"
    ));
}

/// The server reads `metadata` as it does in a built-in kind, whatever the CRD says.
pub(super) fn metadata_shape(scope: &Scope, resource: Node<'_>, extent: Extent) {
    if let Some(metadata) = resource.get("metadata") {
        let of = bundled::object_meta(scope.version());
        walk(scope, metadata, of.model(), of.id(), extent);
    }
}

/// What holds for the `metadata` of every object, whatever its kind asks of its name.
pub(crate) fn check_any_metadata(scope: &Scope, resource: Node<'_>, extent: Extent) {
    metadata_shape(scope, resource, extent);
    meta::embedded_meta(scope.cursor(resource));
}

/// Checks the resources that are embedded in `node`, and returns the sound ones among the outermost.
pub(super) fn check_all<'t>(
    scope: &Scope,
    node: Node<'t>,
    schema: &VersionSchema,
    of: Type<'_>,
    extent: Extent,
) -> Vec<Node<'t>> {
    if !schema.plan(of).has_embedded || scope.is_unknown(node) {
        return Vec::new();
    }
    let inside: Vec<_> =
        typed_children(node, of).flat_map(|(child, of)| check_all(scope, child, schema, of, extent)).collect();
    if !of.is_embedded_resource() || of.id() == schema.root().id() || node.kind() != ValueKind::Object {
        return inside;
    }
    if check_one(scope, node, extent) { vec![node] } else { Vec::new() }
}

/// Returns whether the resource has a sound `apiVersion` and `kind`.
pub(super) fn check_one(scope: &Scope, node: Node<'_>, extent: Extent) -> bool {
    check_any_metadata(scope, node, extent);
    let resource = scope.cursor(node);
    let api_version = identifier(resource.field("apiVersion"), api_version, extent);
    let kind = identifier(resource.field("kind"), kind_name, extent);
    api_version.is_present() && kind.is_present()
}

fn identifier(field: Cursor<'_>, format: fn(&str) -> Result<(), Flaw>, extent: Extent) -> Cursor<'_> {
    let field =
        field.must_be(!field.is_present() || field.str().is_some(), &EMBEDDED_RESOURCE, || "a string".to_owned());
    let field = if extent == Extent::Whole { field.nonzero().required(&EMBEDDED_RESOURCE) } else { field };
    field.conforms(format, &EMBEDDED_RESOURCE)
}

fn api_version(text: &str) -> Result<(), Flaw> {
    if text.matches('/').count() <= 1 { Ok(()) } else { Err(Flaw::new("an API version", "it has more than one `/`")) }
}
