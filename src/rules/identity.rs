//! What an object is called, and where it lives.

use crate::cursor::Scope;
use crate::document::{Node, ValueKind};
use crate::model::{Type, bundled};

/// What `match` knows an object by. The caller says it, because documents differ in where they write it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Identity<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
    /// Only rules that spell out its kind apply to it, since it is unlike the objects that other rules are about.
    pub must_be_named: bool,
    pub name: Option<&'a str>,
    pub namespace: Option<&'a str>,
    pub custom: Option<CustomKind<'a>>,
}

/// What a CustomResourceDefinition says of an object's kind.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CustomKind<'a> {
    pub plural: &'a str,
    pub namespaced: bool,
    pub root: Type<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home<'a> {
    Namespace(&'a str),
    Cluster,
    /// The namespace is a placeholder, or none is written and the kind may need none.
    Unknown,
}

impl<'a> Identity<'a> {
    /// The identity of a Kubernetes object, which may have its `apiVersion` and `kind` from the list that holds it.
    pub fn of(object: Node<'a>, api_version: &'a str, kind: &'a str) -> Self {
        let metadata = |key| object.get("metadata")?.str_at(key).filter(|text| !text.is_empty());
        Self { api_version, kind, name: metadata("name"), namespace: metadata("namespace"), ..Self::default() }
    }

    pub(super) fn home(self, scope: &Scope, object: Node<'_>) -> Home<'a> {
        let resource = bundled::resource(scope.version(), self.api_version, self.kind);
        let is_placeholder =
            || object.find(&["metadata", "namespace"]).is_some_and(|node| node.kind() == ValueKind::Unknown);
        match (
            resource.map(|resource| resource.namespaced).or(self.custom.map(|custom| custom.namespaced)),
            self.namespace,
        ) {
            (Some(false), _) => Home::Cluster,
            (_, Some(namespace)) => Home::Namespace(namespace),
            (Some(true), None) if !is_placeholder() => Home::Namespace("default"),
            _ => Home::Unknown,
        }
    }
}
