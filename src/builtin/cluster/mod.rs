//! Kinds that make up a cluster around its workloads: networking, configuration, storage and access.

mod authorization;
mod certificates;
mod coordination;
mod core;
mod deprecations;
mod discovery;
mod events;
mod flowcontrol;
mod networking;
mod ports_and_addresses;
mod rbac;
mod storage;
mod storage_version;
#[cfg(test)]
mod tests;

use self::core::{binding, claim, config, endpoints, namespace, node, service, volume};
use crate::cursor::Cursor;
use crate::finding::Rule;
use crate::meta::{self, Scoped};

pub(super) static RULES: &[&[&Rule]] = &[
    deprecations::RULES,
    ports_and_addresses::RULES,
    service::RULES,
    self::core::service_type::RULES,
    self::core::service_addresses::RULES,
    self::core::service_ports::RULES,
    config::RULES,
    self::core::volume_sources::RULES,
    events::RULES,
    networking::ingress::RULES,
    networking::policy::RULES,
    rbac::RULES,
    flowcontrol::mandatory::RULES,
    flowcontrol::priority_level::RULES,
    certificates::RULES,
];

/// Every version of a group has the same rules.
pub(super) fn check_for(api_version: &str, kind: &str) -> Option<fn(Cursor<'_>)> {
    let group = api_version.split_once('/').map_or("", |(group, _)| group);
    Some(match (group, kind) {
        ("", "Binding") => binding::binding,
        ("", "ConfigMap") => config::config_map,
        ("", "Endpoints") => endpoints::endpoints,
        ("", "Event") => events::core_event,
        ("", "Namespace") => namespace::namespace,
        ("", "Node") => node::node,
        ("", "PersistentVolume") => volume::persistent_volume,
        ("", "PersistentVolumeClaim") => claim::persistent_volume_claim,
        ("", "Secret") => config::secret,
        ("", "Service") => service::service,
        ("", "ServiceAccount") => namespace::service_account,
        ("authentication.k8s.io", "TokenReview") => authorization::token_review,
        ("authorization.k8s.io", "LocalSubjectAccessReview") => authorization::local_subject_access_review,
        ("authorization.k8s.io", "SelfSubjectAccessReview") => authorization::self_subject_access_review,
        ("authorization.k8s.io", "SelfSubjectRulesReview") => authorization::self_subject_rules_review,
        ("authorization.k8s.io", "SubjectAccessReview") => authorization::subject_access_review,
        ("certificates.k8s.io", "CertificateSigningRequest") => certificates::signing_request,
        ("certificates.k8s.io", "ClusterTrustBundle") => certificates::trust_bundle,
        ("certificates.k8s.io", "PodCertificateRequest") => certificates::pod_request::pod_certificate_request,
        ("coordination.k8s.io", "Lease") => coordination::lease,
        ("coordination.k8s.io", "LeaseCandidate") => coordination::lease_candidate,
        ("discovery.k8s.io", "EndpointSlice") => discovery::endpoint_slice,
        ("events.k8s.io", "Event") => events::event,
        ("flowcontrol.apiserver.k8s.io", "FlowSchema") => flowcontrol::schema::flow_schema,
        ("flowcontrol.apiserver.k8s.io", "PriorityLevelConfiguration") => flowcontrol::priority_level::priority_level,
        ("networking.k8s.io", "IPAddress") => networking::allocation::ip_address,
        ("networking.k8s.io", "Ingress") => networking::ingress::ingress,
        ("networking.k8s.io", "IngressClass") => networking::ingress::ingress_class,
        ("networking.k8s.io", "NetworkPolicy") => networking::policy::network_policy,
        ("networking.k8s.io", "ServiceCIDR") => networking::allocation::service_cidr,
        ("rbac.authorization.k8s.io", "ClusterRole") => rbac::cluster_role,
        ("rbac.authorization.k8s.io", "ClusterRoleBinding") => |object| rbac::binding(object, Scoped::Cluster),
        ("rbac.authorization.k8s.io", "Role") => |object| rbac::role(object, Scoped::Namespaced),
        ("rbac.authorization.k8s.io", "RoleBinding") => |object| rbac::binding(object, Scoped::Namespaced),
        ("storage.k8s.io", "CSIDriver") => storage::csi::driver,
        ("storage.k8s.io", "CSINode") => storage::csi::node,
        ("storage.k8s.io", "CSIStorageCapacity") => storage::csi::storage_capacity,
        ("storage.k8s.io", "StorageClass") => storage::class::storage_class,
        ("storage.k8s.io", "VolumeAttachment") => storage::csi::volume_attachment,
        ("storage.k8s.io", "VolumeAttributesClass") => storage::class::volume_attributes_class,
        ("storagemigration.k8s.io", "StorageVersionMigration") => storage_version::migration,
        ("internal.apiserver.k8s.io", "StorageVersion") => storage_version::storage_version,
        // Of these kinds, only the metadata is checked.
        ("lifecycle.k8s.io", _) | ("scheduling.k8s.io", "Workload" | "PodGroup" | "CompositePodGroup") => {
            |object| meta::dns_named(object, Scoped::Namespaced)
        }
        _ => return None,
    })
}
