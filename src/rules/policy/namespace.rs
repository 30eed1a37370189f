//! What is known of the namespace that an object would be created in.

use super::request::Target;
use crate::cel::Value;
use crate::document::Node;
use crate::rules::labels::{Label, LabelSelector};

pub(super) const NAME_LABEL: &str = "kubernetes.io/metadata.name";

#[derive(Clone, Copy)]
pub(super) enum Namespace<'a> {
    /// The object is cluster-scoped.
    None,
    Given(Node<'a>),
    /// One that every cluster has, with no label but its name.
    Initial(&'a str),
    /// One of which we know only the name.
    Named(&'a str),
}

impl<'a> Namespace<'a> {
    pub fn not_given(name: &'a str) -> Self {
        let is_initial = matches!(name, "default" | "kube-system" | "kube-public" | "kube-node-lease");
        if is_initial { Self::Initial(name) } else { Self::Named(name) }
    }

    /// `None` if it depends on labels that we do not know. A Namespace is selected by its own labels.
    pub fn is_selected(self, selector: &LabelSelector, target: &Target, object: Node<'_>) -> Option<bool> {
        match self {
            Self::None if target.is("Namespace") => selector.selects_object(object),
            Self::None => Some(true),
            Self::Given(namespace) => selector.selects_object(namespace),
            Self::Initial(name) => {
                selector.selects(|key| if key == NAME_LABEL { Label::Set(name) } else { Label::Absent })
            }
            Self::Named(name) => {
                selector.selects(|key| if key == NAME_LABEL { Label::Set(name) } else { Label::Unknown })
            }
        }
    }

    /// The variable `namespaceObject`.
    pub fn value(self) -> Value<'a> {
        const MISSING: Value<'static> = Value::Unavailable("the Namespace, in the input or beside the policy");
        let with = |metadata: Vec<_>| Value::record([("metadata", Value::record(metadata))]);
        match self {
            Self::None => Value::Null,
            Self::Given(namespace) => Value::node(namespace),
            Self::Initial(name) => {
                with(vec![("name", name.into()), ("labels", Value::record([(NAME_LABEL, name.into())]))])
            }
            Self::Named(name) => with(vec![("name", name.into()), ("labels", MISSING), ("annotations", MISSING)]),
        }
    }
}
