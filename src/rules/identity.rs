//! What an object is called, and where it lives.

use crate::document::Node;
use crate::stored::{ApiResource, Request};

/// What `match` knows an object by. The caller says it, because documents differ in where they write it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Identity<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
    /// Only rules that spell out its kind apply to it, since it is unlike the objects that other rules are about.
    pub must_be_named: bool,
    pub name: Option<&'a str>,
    pub namespace: Option<&'a str>,
    /// `None` for what is no Kubernetes object.
    pub request: Option<&'a Request<'a>>,
    /// `None` for what is no resource of a CloudFormation template.
    pub links: Option<&'a dyn Links>,
}

/// The references between the resources of a template, which `target()` and `referrers()` follow.
pub(crate) trait Links {
    /// The resource whose identifier or attribute this unknown value is.
    fn target(&self, reference: Node<'_>) -> Option<Node<'_>>;

    /// The resources that refer to the one with this logical id, in `property` or anywhere.
    fn referrers(&self, name: &str, property: Option<&str>) -> Vec<Node<'_>>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home<'a> {
    Namespace(&'a str),
    Cluster,
    /// The namespace is a placeholder, or none is written and the kind may need none.
    Unknown,
}

impl<'a> Identity<'a> {
    pub(super) fn of(request: &'a Request<'a>) -> Self {
        let ApiResource { api_version, kind, .. } = request.resource;
        let namespace = request.written().get("metadata").and_then(|metadata| metadata.str_at("namespace"));
        Self { api_version, kind, name: request.name(), namespace, request: Some(request), ..Self::default() }
    }

    /// The plural and the short names that a CRD gives the kind.
    pub(super) fn aliases(self) -> &'a [Box<str>] {
        self.request.map_or(&[], |request| request.resource.aliases)
    }

    pub(super) fn home(self) -> Home<'a> {
        match self.request {
            Some(request) if request.resource.namespaced == Some(false) => Home::Cluster,
            Some(request) if !request.has_unknown_namespace() => {
                request.namespace().map_or(Home::Unknown, Home::Namespace)
            }
            _ => Home::Unknown,
        }
    }
}
