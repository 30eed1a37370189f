//! Kinds that the user skips or rejects.

use crate::document::Node;
use crate::finding::{Finding, rules};
use crate::wording::quote;

rules! {
    /// The object's kind is one that `--reject` names.
    REJECTED = Error("rejected-kind", 1,
        "# validate --reject Secret\napiVersion: v1\nkind: Secret\nmetadata:\n  name: token\n");
}

/// Each is `Kind`, `apiVersion/Kind` or `group/Kind`. As for kubectl, the case of a kind does not matter.
#[derive(Debug, Default)]
pub(crate) struct Kinds(pub Vec<String>);

impl Kinds {
    pub(super) fn contain(&self, api_version: &str, kind: &str) -> bool {
        let is_own =
            |api: &str| api_version.strip_prefix(api).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        self.0.iter().map(|named| named.trim()).any(|named| match named.rsplit_once('/') {
            Some((api, named)) => is_own(api) && named.eq_ignore_ascii_case(kind),
            None => named.eq_ignore_ascii_case(kind),
        })
    }
}

pub(super) fn rejection(object: Node<'_>, kind: &str) -> Finding {
    Finding::new(&REJECTED, format!("objects of kind {} are not allowed here", quote(kind)))
        .at(object.get("kind").unwrap_or(object))
        .with_help("`--reject`, or `reject` in the configuration, names this kind")
}

#[cfg(test)]
mod tests {
    use super::Kinds;

    #[test]
    fn a_kind_is_named_in_any_case_with_its_group_or_version() {
        let names = |named: &str| Kinds(vec![named.to_owned()]).contain("apps/v1", "Deployment");
        assert!(["deployment", " Deployment", "apps/Deployment", "apps/v1/Deployment"].into_iter().all(names));
        assert!(!["Deploy", "app/Deployment", "v1/Deployment", "apps/v2/Deployment"].into_iter().any(names));
    }
}
