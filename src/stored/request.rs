//! What a check is handed: an object, the one that it replaces, and its namespace.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::{CustomSchema, Written, decode};
use crate::cursor::Scope;
use crate::document::{Node, Tree, ValueKind};
use crate::finding::Finding;
use crate::kind_name::{KindName, usual_plural};
use crate::model::{Type, bundled};
use crate::version::KubernetesVersion;

/// What the server knows of a kind, as `kubectl api-resources` lists it.
#[derive(Clone, Copy)]
pub(crate) struct ApiResource<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
    pub structure: Structure<'a>,
    /// This and the next are `None` without a definition.
    pub plural: Option<&'a str>,
    pub namespaced: Option<bool>,
    /// The other names that a CRD gives its kind.
    pub aliases: &'a [Box<str>],
}

/// What decides how an object is pruned and defaulted.
#[derive(Clone, Copy)]
pub(crate) enum Structure<'a> {
    BuiltIn(Type<'a>),
    Custom(&'a CustomSchema),
    /// Only its metadata is known.
    Undefined,
}

impl<'a> ApiResource<'a> {
    /// A built-in kind, or one whose definition we lack.
    pub fn of(version: KubernetesVersion, api_version: &'a str, kind: &'a str) -> Self {
        let built_in = bundled::resource(version, api_version, kind);
        Self {
            api_version,
            kind,
            structure: built_in.map_or(Structure::Undefined, |it| Structure::BuiltIn(it.model.get(it.root))),
            plural: built_in.map(|it| it.plural),
            namespaced: built_in.map(|it| it.namespaced),
            aliases: &[],
        }
    }

    /// The group, which is empty for the core, and the version.
    pub fn group_version(&self) -> (&'a str, &'a str) {
        self.api_version.rsplit_once('/').unwrap_or(("", self.api_version))
    }

    /// Its name in URLs and in the rules of RBAC and admission.
    pub fn name(&self) -> Cow<'a, str> {
        self.plural.map_or_else(|| usual_plural(self.kind).into(), Cow::from)
    }

    pub fn is_named(&self, name: &KindName) -> bool {
        let mut names = [self.kind].into_iter().chain(self.aliases.iter().map(Box::as_ref));
        names.any(|own| name.matches(self.api_version, own))
    }
}

/// The creation or the update of one object. Stored forms are made when they are first asked for.
pub(crate) struct Request<'a> {
    /// Takes the findings. What it has marked as unknown by then is unknown in the stored form too.
    pub scope: &'a Scope,
    pub resource: ApiResource<'a>,
    written: Node<'a>,
    written_old: Option<Node<'a>>,
    default_namespace: Option<&'a str>,
    stored: OnceCell<Tree>,
    old: OnceCell<Tree>,
    index: Written<'a>,
}

impl<'a> Request<'a> {
    pub fn new(scope: &'a Scope, object: Node<'a>, resource: ApiResource<'a>) -> Self {
        let (written_old, default_namespace, stored, old) = Default::default();
        let index = Written::new(object);
        Self { scope, resource, written: object, written_old, default_namespace, stored, old, index }
    }

    /// Makes this an update of the object that was created from `old`.
    pub fn with_old(self, old: Node<'a>) -> Self {
        Self { written_old: Some(old), ..self }
    }

    /// Where the object goes if it names no namespace, in place of `default`.
    pub fn in_namespace(self, namespace: &'a str) -> Self {
        Self { default_namespace: Some(namespace), ..self }
    }

    /// The same request, in which only what `scope` marks is unknown.
    pub fn within<'s>(&self, scope: &'s Scope) -> Request<'s>
    where
        'a: 's,
    {
        let Self { written_old, default_namespace, .. } = *self;
        Request { written_old, default_namespace, ..Request::new(scope, self.written, self.resource) }
    }

    pub fn written(&self) -> Node<'a> {
        self.written
    }

    pub fn written_old(&self) -> Option<Node<'a>> {
        self.written_old
    }

    /// The object as validating admission sees it. What the server picks, such as `uid` or a node port, is unknown.
    pub fn stored(&self) -> Node<'_> {
        self.stored.get_or_init(|| self.store(self.scope, self.written)).root()
    }

    /// The stored object that an update replaces.
    pub fn old(&self) -> Option<Node<'_>> {
        let written = self.written_old?;
        Some(self.old.get_or_init(|| self.store(&self.scope.fresh(), written)).root())
    }

    /// `None` if the server makes it up, or it is a placeholder.
    pub fn name(&self) -> Option<&'a str> {
        self.metadata("name")?.as_str()
    }

    /// `None` for a cluster-scoped object, and for a kind without a definition that names no namespace.
    pub fn namespace(&self) -> Option<&'a str> {
        let written = self.metadata("namespace").and_then(Node::as_str);
        match self.resource.namespaced {
            Some(true) => written.or(self.default_namespace).or(Some("default")),
            Some(false) => None,
            None => written,
        }
    }

    /// Whether a placeholder stands for the namespace, so that [`namespace`](Self::namespace) is only a guess.
    pub fn has_unknown_namespace(&self) -> bool {
        self.metadata("namespace").is_some_and(|node| node.kind() == ValueKind::Unknown)
    }

    /// What is stored for a written value, unless that is pruned.
    pub fn stored_at(&self, written: Node<'_>) -> Option<Node<'_>> {
        let (path, depth) = (written.path(), self.written.lineage().count() - 1);
        self.index.follow(self.stored(), path.steps().get(depth..)?).ok()
    }

    /// Reports a finding that was placed in the stored form. That has the places, and lacks the path to the object.
    pub fn report(&self, mut finding: Finding) {
        finding.path = self.written.path().join(&finding.path);
        self.scope.push(finding);
    }

    fn metadata(&self, key: &str) -> Option<Node<'a>> {
        self.written
            .find(&["metadata", key])
            .filter(|node| node.kind() == ValueKind::Unknown || !node.text().is_empty())
    }

    fn store(&self, scope: &Scope, object: Node<'_>) -> Tree {
        decode::stored_form(scope, object, &self.resource, self.namespace())
    }
}
