//! The objects that a policy is given as `params`.

use super::review::{Review, StoredObject};
use crate::document::Node;
use crate::rules::read::{self, Read, field};
use crate::rules::{RuleError, labels};
use crate::selector::LabelSelector;
use crate::wording::{printable, quote};

/// A `paramKind` with its `paramRef`.
#[derive(Clone)]
pub(super) struct ParamRef {
    api_version: Box<str>,
    kind: Box<str>,
    name: Option<Box<str>>,
    namespace: Option<Box<str>>,
    selector: LabelSelector,
    may_be_missing: bool,
}

/// The `apiVersion` and `kind` of a `paramKind`.
pub(super) fn param_kind(node: Node<'_>) -> Read<(&str, &str)> {
    Ok((read::required_text(node, "`paramKind`", "apiVersion")?, read::required_text(node, "`paramKind`", "kind")?))
}

impl ParamRef {
    pub fn read((api_version, kind): (&str, &str), node: Node<'_>) -> Read<Self> {
        read::only_keys(node, "`paramRef`", &["name", "namespace", "selector", "parameterNotFoundAction"])?;
        let (name, selector) = (read::optional_text(node, "name")?, field(node, "selector", labels::read)?);
        if name.is_some() == selector.is_some() {
            return Err(RuleError::at(node, "`paramRef` needs either `name` or `selector`"));
        }
        let allows = |word| read::choice(word, &[("Allow", true), ("Deny", false)]);
        Ok(Self {
            api_version: api_version.into(),
            kind: kind.into(),
            name: name.map(Box::from),
            namespace: read::optional_text(node, "namespace")?.map(Box::from),
            selector: selector.unwrap_or_default(),
            may_be_missing: field(node, "parameterNotFoundAction", allows)?.unwrap_or(false),
        })
    }

    /// The policy runs once with each. Fails with what is missing, as in "ConfigMap named `limits`".
    pub fn find<'a>(&self, review: Review<'a>) -> Result<Vec<Node<'a>>, String> {
        let namespace = self.namespace.as_deref().or(review.attributes.namespace.as_deref());
        let is_meant = |StoredObject { attributes, tree, .. }: &&StoredObject| {
            // A file that names no namespace is applied to the one that it is wanted in.
            let own = attributes.namespace.as_deref();
            let is_placed = own.is_none() || own == namespace || (own == Some("default") && self.namespace.is_some());
            is_placed
                && self.name.as_deref().is_none_or(|name| attributes.name.as_deref() == Some(name))
                && self.selector.selects_object(tree.root()) == Some(true)
        };
        let found = review.cluster.of_kind(&self.api_version, &self.kind).filter(is_meant);
        let found: Vec<_> = found.map(|object| object.tree.root()).collect();
        if found.is_empty() && !self.may_be_missing {
            let which =
                self.name.as_ref().map_or("that it selects".to_owned(), |name| format!("named {}", quote(name)));
            return Err(format!("{} {which}", printable(&self.kind)));
        }
        Ok(found)
    }
}
