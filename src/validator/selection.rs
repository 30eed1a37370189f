//! Kinds that the user skips or rejects.

use crate::crd::Definitions;
use crate::document::Node;
use crate::finding::{Finding, rules};
use crate::kind_name::KindName;
use crate::wording::quote;

rules! {
    /// The object's kind is one that `--reject` names.
    REJECTED = Error("rejected-kind", 1,
        "# validate --reject Secret\napiVersion: v1\nkind: Secret\nmetadata:\n  name: token\n");
}

/// A kind from `crds` also goes by the short names that its CRD gives it.
pub(super) fn is_among(names: &[KindName], (api_version, kind): (&str, &str), crds: &Definitions) -> bool {
    names.iter().any(|name| match crds.get(api_version, kind) {
        Some(custom) => custom.resource(api_version, kind).is_named(name),
        None => name.matches(api_version, kind),
    })
}

pub(super) fn rejection(object: Node<'_>, kind: &str) -> Finding {
    Finding::new(&REJECTED, format!("objects of kind {} are not allowed here", quote(kind)))
        .at(object.get("kind").unwrap_or(object))
        .with_help("`--reject`, or `reject` in the configuration, names this kind")
}
