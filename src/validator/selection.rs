//! Kinds that the user skips or rejects.

use crate::document::Node;
use crate::finding::{Finding, rules};
use crate::wording::quote;

rules! {
    /// The object's kind is one that `--reject` names.
    REJECTED = Error("rejected-kind", 1,
        "# validate --reject Secret\napiVersion: v1\nkind: Secret\nmetadata:\n  name: token\n");
}

/// Each is `Kind` or `apiVersion/Kind`.
#[derive(Debug, Default)]
pub(crate) struct Kinds(pub Vec<String>);

impl Kinds {
    pub(super) fn contain(&self, api_version: &str, kind: &str) -> bool {
        self.0.iter().any(|named| named.rsplit_once('/').map_or(named == kind, |pair| pair == (api_version, kind)))
    }
}

pub(super) fn rejection(object: Node<'_>, kind: &str) -> Finding {
    Finding::new(&REJECTED, format!("objects of kind {} are not allowed here", quote(kind)))
        .at(object.get("kind").unwrap_or(object))
        .with_help("`--reject`, or `reject` in the configuration, names this kind")
}
