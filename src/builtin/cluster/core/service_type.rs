//! Service: its type, on which the other fields depend.

use crate::cursor::Cursor;
use crate::finding::rules;
use crate::meta::{ALLOWED_VALUE, example};

rules! {
    /// A field of a Service does not fit its `type`. Node ports need `NodePort` or `LoadBalancer`, load balancer
    /// settings need `LoadBalancer`, and an `ExternalName` Service has no cluster IP.
    SERVICE_TYPE = Error("service-type", 1, example!("v1", "Service", "spec:", "  ports: [{port: 80, nodePort: 30080}]"));
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ServiceType {
    ClusterIp,
    NodePort,
    LoadBalancer,
    ExternalName,
}

/// `None` if it is unknown or faulty.
pub(super) fn service_type(spec: Cursor<'_>) -> Option<ServiceType> {
    let written = spec.field("type").nonzero();
    match written.one_of(&["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"], &ALLOWED_VALUE).str_or("")? {
        "NodePort" => Some(ServiceType::NodePort),
        "LoadBalancer" => Some(ServiceType::LoadBalancer),
        "ExternalName" => Some(ServiceType::ExternalName),
        _ => Some(ServiceType::ClusterIp),
    }
}

/// Reports that `value`, if set, does not fit the type. `needs` completes "`x` needs …".
pub(super) fn misfit(value: Cursor<'_>, spec: Cursor<'_>, needs: &str) {
    let Some(node) = spec.node().filter(|&node| value.is_present() && !spec.scope().is_unknown_field(node, "type"))
    else {
        return;
    };
    let written = spec.field("type").nonzero();
    let finding = value.report(&SERVICE_TYPE, format!("{} needs {needs}", value.name()));
    if written.is_absent() {
        finding.help("without `type`, a Service is `ClusterIP`");
        // A missing type is one mistake, however many fields show it.
        spec.scope().mark_unknown_field(node, "type");
    } else {
        finding.related(written, "the Service's type");
    }
}
