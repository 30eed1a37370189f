//! Claims that ask for a device as its administrator, which their namespace must allow.

use super::guard::Terms;
use super::neighbours::Scenario;
use crate::cursor::Cursor;
use crate::finding::{Finding, Place, rules};
use crate::gate::{Features, Gate};
use crate::meta::example;
use crate::version::KubernetesVersion;

rules! {
    /// The server accepts `adminAccess` only in a namespace with the label `resource.kubernetes.io/admin-access: "true"`.
    /// The input defines no such Namespace, though the cluster may have one.
    NEEDS_ADMIN_NAMESPACE = Warning("device-admin-access", 1, example!(
        "resource.k8s.io/v1", "ResourceClaim",
        "spec:",
        "  devices:",
        "    requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com, adminAccess: true}}]",
    ));
}

const LABEL: &str = "resource.kubernetes.io/admin-access";

/// The requests of one claim that have `adminAccess`.
pub(super) struct AdminAccess {
    places: Box<[Place]>,
    features: Features,
}

impl AdminAccess {
    pub fn read(object: Cursor<'_>, api_version: &str, kind: &str) -> Option<Self> {
        let version = api_version.strip_prefix("resource.k8s.io/")?;
        let spec = match kind {
            "ResourceClaim" => object.field("spec"),
            "ResourceClaimTemplate" => object.field("spec").field("spec"),
            _ => return None,
        };
        let requests = spec.field("devices").field("requests").items();
        let exact = requests.map(|it| if matches!(version, "v1alpha3" | "v1beta1") { it } else { it.field("exactly") });
        let wishes = exact.map(|request| request.field("adminAccess")).filter(|access| access.is_true());
        let places: Box<[_]> = wishes.filter_map(Cursor::node).map(Place::of).collect();
        (!places.is_empty()).then(|| Self { places, features: object.scope().features() })
    }

    /// Silent if the input defines the Namespace, and each definition that may apply allows it.
    pub fn judge(&self, scenarios: &[Scenario<'_>], server: KubernetesVersion) -> impl Iterator<Item = Finding> {
        let mut answers = scenarios.iter().flatten().filter_map(|guard| match &guard.terms {
            Terms::Namespace(labels) => Some(labels.allows_admin_access),
            _ => None,
        });
        let is_allowed = answers.next() == Some(true) && answers.all(|allows| allows);
        let is_dropped = !Features { version: server, ..self.features }.has(Gate::DRAAdminAccess);
        self.places.iter().filter(move |_| !is_allowed && !is_dropped).map(|place| {
            Finding::new(&NEEDS_ADMIN_NAMESPACE, "the server refuses `adminAccess` unless the namespace allows it")
                .at_place(place)
                .with_help(format!("label the namespace with `{LABEL}: \"true\"`"))
        })
    }
}

/// Whether a Namespace with these labels allows it, or may.
pub(super) fn is_allowed_by(labels: Cursor<'_>) -> bool {
    let label = labels.entry(LABEL);
    label.is("true") || label.is_unknown()
}
