//! The server's rules for updating each built-in kind.

mod cluster;
mod pod;
mod service;
mod storage;
mod workloads;

use super::change::{Change, FORBIDDEN_CHANGE, IMMUTABLE_FIELD};
use crate::document::Node;
use crate::finding::Finding;
use crate::stored::{ApiResource, ApplyMode, Request};

pub(super) fn check(change: Change<'_>, resource: &ApiResource<'_>) {
    for field in ["deletionTimestamp", "deletionGracePeriodSeconds"] {
        let value = change.field("metadata").field(field);
        // Only server-side apply lets a new object keep these.
        let is_stored = change.update.mode == ApplyMode::Server && !value.old.is_absent();
        value.new.only_if(!is_stored).forbidden("in an update; only deleting the object sets it", &FORBIDDEN_CHANGE);
    }
    let scope = change.new.scope();
    let of_metadata = scope.take_findings();
    rules_of(change, resource);
    let advised = |finding: Finding| match finding.help {
        Some(_) => finding,
        None => finding.with_help(remedy(resource.kind)),
    };
    scope.take_findings().into_iter().map(advised).chain(of_metadata).for_each(|finding| scope.push(finding));
}

fn rules_of(change: Change<'_>, resource: &ApiResource<'_>) {
    let fixed = |names: &[&'static str]| change.all_unchanged(names, &IMMUTABLE_FIELD);
    let fixed_in_spec = |names: &[&'static str]| change.field("spec").all_unchanged(names, &IMMUTABLE_FIELD);
    match (resource.group_version().0, resource.kind) {
        ("", "ConfigMap") => cluster::config_update(change),
        ("", "Node") => cluster::node_update(change),
        ("", "PersistentVolume") => storage::volume_update(change),
        ("", "PersistentVolumeClaim") => storage::claim_update(change),
        ("", "Pod") => pod::pod_update(change),
        ("", "ResourceQuota") => cluster::quota_update(change),
        ("", "Secret") => cluster::secret_update(change),
        ("", "Service") => service::service_update(change),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => cluster::definition_update(change),
        ("apps", "ControllerRevision") => fixed(&["data"]),
        ("apps", "DaemonSet" | "Deployment" | "ReplicaSet") => fixed_in_spec(&["selector"]),
        ("apps", "StatefulSet") => workloads::stateful_set_update(change),
        ("batch", "Job") => workloads::job_update(change),
        ("certificates.k8s.io", "ClusterTrustBundle") => fixed_in_spec(&["signerName"]),
        ("certificates.k8s.io", "PodCertificateRequest") => fixed(&["spec"]),
        ("coordination.k8s.io", "LeaseCandidate") => fixed_in_spec(&["leaseName"]),
        ("discovery.k8s.io", "EndpointSlice") => fixed(&["addressType"]),
        ("events.k8s.io", "Event") => change.unchanged_except(&["metadata", "series"], &IMMUTABLE_FIELD),
        ("networking.k8s.io", "IPAddress") => fixed_in_spec(&["parentRef"]),
        ("networking.k8s.io", "IngressClass") => fixed_in_spec(&["controller"]),
        ("networking.k8s.io", "ServiceCIDR") => service::service_cidr_update(change),
        ("node.k8s.io", "RuntimeClass") => fixed(&["handler"]),
        ("rbac.authorization.k8s.io", "ClusterRoleBinding" | "RoleBinding") => fixed(&["roleRef"]),
        ("resource.k8s.io", "ResourceClaim" | "ResourceClaimTemplate") => fixed(&["spec"]),
        ("resource.k8s.io", "ResourceSlice") => cluster::resource_slice_update(change),
        ("scheduling.k8s.io", "PriorityClass") => fixed(&["value", "preemptionPolicy"]),
        ("storage.k8s.io", "CSIDriver") => storage::csi_driver_update(change),
        ("storage.k8s.io", "CSINode") => storage::csi_node_update(change),
        ("storage.k8s.io", "CSIStorageCapacity") => fixed(&["nodeTopology", "storageClassName"]),
        ("storage.k8s.io", "StorageClass") => {
            fixed(&["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"])
        }
        ("storage.k8s.io", "VolumeAttachment") => fixed(&["spec"]),
        ("storage.k8s.io", "VolumeAttributesClass") => fixed(&["driverName", "parameters"]),
        ("storagemigration.k8s.io", "StorageVersionMigration") => fixed_in_spec(&["resource"]),
        _ => {}
    }
}

/// What people do about a change that this kind refuses.
fn remedy(kind: &str) -> &'static str {
    match kind {
        "DaemonSet" | "Deployment" | "ReplicaSet" => {
            "keep the old selector and label only the pods, or rename the workload, or delete it before this is applied"
        }
        "StatefulSet" => {
            "undo this, or first run `kubectl delete --cascade=orphan` on it, which keeps its pods and claims"
        }
        "Job" => "give the Job a new name, or have it replaced: Flux's `force`, or an Argo CD or Helm hook",
        "Pod" => "delete the pod before this is applied, or let a Deployment or a Job make it",
        "ConfigMap" | "Secret" => "give it a new name, or delete it before this is applied",
        "PersistentVolumeClaim" | "PersistentVolume" => {
            "undo this, or make a new one under another name and copy the data"
        }
        "Service" => "undo this, or delete the Service before this is applied, which gives up its addresses",
        "CustomResourceDefinition" => "undo this; deleting a CRD deletes all its objects",
        _ => "undo this, or delete the object before this is applied",
    }
}

/// The versions of these groups nest their fields differently, and only the server converts between them.
pub(super) fn is_comparable(old: Node<'_>, request: &Request<'_>) -> bool {
    old.str_at("apiVersion") == Some(request.resource.api_version)
        || !matches!(request.resource.group_version().0, "autoscaling" | "resource.k8s.io")
}
