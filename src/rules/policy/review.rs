//! A request as admission is asked about it, and what is known of the cluster around it.

use super::cluster::Cluster;
use crate::cel::Value;
use crate::document::{FieldPath, Node, Tree};
use crate::selector::{Label, LabelSelector};
use crate::stored::{NAMESPACE_NAME_LABEL, Request};
use crate::version::KubernetesVersion;

/// What a request is addressed to.
#[derive(Clone, Debug)]
pub(super) struct Attributes {
    pub api_version: String,
    pub kind: String,
    pub resource: String,
    pub name: Option<String>,
    /// `None` for a cluster-scoped object.
    pub namespace: Option<String>,
    /// A placeholder stands for the namespace, so `namespace` is only a guess.
    pub has_unknown_namespace: bool,
    pub operation: &'static str,
    pub release: KubernetesVersion,
}

/// A request in its stored form, which can outlive its document.
#[derive(Debug)]
pub(super) struct StoredObject {
    pub attributes: Attributes,
    pub tree: Tree,
    pub old: Option<Tree>,
    /// Of the object within its document.
    pub path: FieldPath,
}

#[derive(Clone, Copy)]
pub(super) struct Review<'a> {
    pub attributes: &'a Attributes,
    pub object: Node<'a>,
    pub old: Option<Node<'a>>,
    pub cluster: &'a Cluster<'a>,
}

impl Attributes {
    pub fn of(request: &Request<'_>) -> Self {
        Self {
            api_version: request.resource.api_version.to_owned(),
            kind: request.resource.kind.to_owned(),
            resource: request.resource.name().into_owned(),
            name: request.name().map(str::to_owned),
            namespace: request.namespace().map(str::to_owned),
            has_unknown_namespace: request.resource.namespaced != Some(false) && request.has_unknown_namespace(),
            operation: if request.written_old().is_some() { "UPDATE" } else { "CREATE" },
            release: request.scope.version(),
        }
    }

    pub fn group(&self) -> &str {
        self.api_version.rsplit_once('/').map_or("", |(group, _)| group)
    }

    pub fn version(&self) -> &str {
        self.api_version.rsplit_once('/').map_or(&self.api_version, |(_, version)| version)
    }

    pub fn is(&self, core_kind: &str) -> bool {
        self.api_version == "v1" && self.kind == core_kind
    }

    /// The namespace that lists of namespaces are asked about. For a Namespace, that is itself.
    pub fn home(&self) -> Option<&str> {
        if self.is("Namespace") { self.name.as_deref() } else { self.namespace.as_deref() }
    }

    /// CEL's `request`.
    pub fn to_cel(&self) -> Value<'_> {
        let typed = |key, name| {
            Value::record([("group", Value::from(self.group())), ("version", self.version().into()), (key, name)])
        };
        let (kind, resource) = (typed("kind", (&*self.kind).into()), typed("resource", (&*self.resource).into()));
        let fields = [
            ("kind", kind.clone()),
            ("requestKind", kind),
            ("resource", resource.clone()),
            ("requestResource", resource),
            ("name", self.name.as_deref().map_or(Value::Unknown, Value::from)),
            ("operation", self.operation.into()),
            ("dryRun", Value::Bool(false)),
            ("userInfo", Value::Unavailable("the user who sends the request")),
            ("options", Value::Unavailable("the options of the request")),
        ];
        let namespace =
            if self.has_unknown_namespace { Some(Value::Unknown) } else { self.namespace.as_deref().map(Value::from) };
        Value::record(fields.into_iter().chain(namespace.map(|namespace| ("namespace", namespace))))
    }
}

impl StoredObject {
    pub fn of(request: &Request<'_>) -> Self {
        Self {
            attributes: Attributes::of(request),
            tree: request.stored().tree().clone(),
            old: request.old().map(|old| old.tree().clone()),
            path: request.written().path(),
        }
    }

    pub fn review<'a>(&'a self, cluster: &'a Cluster<'a>) -> Review<'a> {
        Review {
            attributes: &self.attributes,
            object: self.tree.root(),
            old: self.old.as_ref().map(Tree::root),
            cluster,
        }
    }
}

impl<'a> Review<'a> {
    /// The Namespace that the object is in, if we have it.
    pub fn namespace(self) -> Option<Node<'a>> {
        self.cluster.namespace(self.attributes.namespace.as_deref().filter(|_| !self.attributes.has_unknown_namespace)?)
    }

    /// `None` if it depends on labels that we do not know. A Namespace is selected by its own labels, and any other
    /// cluster-scoped object always.
    pub fn is_in_selected_namespace(self, selector: &LabelSelector) -> Option<bool> {
        match (self.attributes.namespace.as_deref(), self.namespace()) {
            _ if self.attributes.has_unknown_namespace => selector.selects(|_| Label::Unknown),
            (None, _) if self.attributes.is("Namespace") => selector.selects_object(self.object),
            (None, _) => Some(true),
            (_, Some(namespace)) => selector.selects_object(namespace),
            (Some(name), None) => selector.selects(|key| match key {
                NAMESPACE_NAME_LABEL => Label::Set(name),
                _ if self.has_no_other_labels(name) => Label::Absent,
                _ => Label::Unknown,
            }),
        }
    }

    /// CEL's `namespaceObject`.
    pub fn namespace_to_cel(self) -> Value<'a> {
        const MISSING: Value<'static> = Value::Unavailable("the Namespace, in the input or beside the policy");
        if self.attributes.has_unknown_namespace {
            return Value::Unknown;
        }
        let Some(name) = self.attributes.namespace.as_deref() else { return Value::Null };
        let metadata = match self.namespace() {
            Some(namespace) => return Value::node(namespace),
            None if self.has_no_other_labels(name) => {
                vec![("name", name.into()), ("labels", Value::record([(NAMESPACE_NAME_LABEL, name.into())]))]
            }
            None => vec![("name", name.into()), ("labels", MISSING), ("annotations", MISSING)],
        };
        Value::record([("metadata", Value::record(metadata))])
    }

    /// Every cluster starts with these namespaces, so the input need not hold them.
    fn has_no_other_labels(self, namespace: &str) -> bool {
        self.cluster.is_complete && matches!(namespace, "default" | "kube-system" | "kube-public" | "kube-node-lease")
    }
}
