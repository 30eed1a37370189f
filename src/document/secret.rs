//! Telling what a Secret holds, which no report may show.

use super::Node;
use crate::wording::closest;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// No object has more fields. Searching a larger mapping for each finding in it would take quadratic time.
const MOST_FIELDS: usize = 256;

impl Node<'_> {
    /// Whether this value is part of what a Secret holds.
    pub(crate) fn is_secret(self) -> bool {
        let is_named = |node: Node<'_>, names: &[&str]| node.key().is_some_and(|key| names.contains(&key.text()));
        let is_private =
            |field| !is_named(field, &["apiVersion", "kind", "metadata", "type"]) || is_named(self, &[LAST_APPLIED]);
        !self.is_key()
            && self.lineage().any(|field| is_private(field) && field.parent().is_some_and(Node::is_secret_object))
    }

    /// Generous, since a Secret whose kind is misspelt, missing or left to its list is still one.
    pub(crate) fn is_secret_object(self) -> bool {
        let list = || self.parent()?.parent().filter(|list| list.len() <= MOST_FIELDS)?.str_at("kind");
        if self.len() > MOST_FIELDS {
            return self.parent().is_none();
        }
        let has = |field| self.get(field).is_some();
        match self.str_at("kind") {
            _ if has("stringData") => true,
            // A reference to a Secret has its name beside its kind.
            Some(kind) => (kind == "Secret" || closest(kind, ["Secret"]).is_some()) && (has("data") || !has("name")),
            None => has("data") && (self.parent().is_none() || list() == Some("SecretList")),
        }
    }
}
