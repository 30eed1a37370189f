//! Which pods and claims a ResourceQuota counts.

use smol_str::SmolStr;

use super::defaulted::Defaulted;
use super::workload::{Claim, ClassName};
use crate::cursor::Cursor;

/// An item of `scopes` or of `scopeSelector`.
pub(super) struct QuotaScope {
    name: SmolStr,
    operator: SmolStr,
    values: Vec<SmolStr>,
}

impl QuotaScope {
    /// `None` if some part of them is unknown.
    pub fn read_all(spec: Cursor<'_>) -> Option<Vec<Self>> {
        let (plain, selected) = (spec.field("scopes"), spec.field("scopeSelector").field("matchExpressions"));
        let text = |value: Cursor<'_>| value.str().map(SmolStr::from);
        let plain = known(plain)?
            .items()
            .map(|name| Some(Self { name: text(name)?, operator: "Exists".into(), values: Vec::new() }));
        let selected = known(selected)?.items().map(|term| {
            let values = known(term.field("values"))?.items().map(text).collect::<Option<_>>()?;
            Some(Self { name: text(term.field("scopeName"))?, operator: text(term.field("operator"))?, values })
        });
        plain.chain(selected).collect()
    }

    /// Whether the pod is certainly in this scope.
    pub fn has_pod(&self, pod: Defaulted<'_>) -> bool {
        match self.name.as_str() {
            "Terminating" => pod.pod.has_deadline == Some(true),
            "NotTerminating" => pod.pod.has_deadline == Some(false),
            "BestEffort" => pod.is_best_effort() == Some(true),
            "NotBestEffort" => pod.is_best_effort() == Some(false),
            "CrossNamespacePodAffinity" => pod.pod.has_cross_namespace_affinity,
            "PriorityClass" => self.has_class(pod.pod.priority_class()),
            _ => false,
        }
    }

    pub fn has_claim(&self, claim: &Claim) -> bool {
        self.name == "VolumeAttributesClass" && self.has_class(&claim.attributes_class)
    }

    pub fn len(&self) -> usize {
        1 + self.values.len()
    }

    fn has_class(&self, class: &ClassName) -> bool {
        match (class, self.operator.as_str()) {
            (ClassName::Named(name), "In") => self.values.contains(name),
            (ClassName::Named(name), "NotIn") => !self.values.contains(name),
            (ClassName::Named(_), "Exists") | (ClassName::Absent, "NotIn" | "DoesNotExist") => true,
            _ => false,
        }
    }
}

fn known(list: Cursor<'_>) -> Option<Cursor<'_>> {
    (!list.is_unknown()).then_some(list)
}
