//! The fields that the server drops while their feature gate is off.

use foldhash::HashSet;
use serde_json::Value;

use super::Fields;
use crate::document::Node;
use crate::gate::{Features, Gate};

/// Whether `value` is dropped from the type `owner`, in an object of `kind`.
pub(super) fn is_dropped(features: Features, kind: &str, owner: &str, field: &str, value: Node<'_>) -> bool {
    match (owner, field) {
        ("Container", "restartPolicy") => {
            let list = value.lineage().nth(2).and_then(Node::key).map(Node::text);
            let makes_a_sidecar =
                list == Some("initContainers") && value.as_str().is_none_or(|policy| policy == "Always");
            features.knows(Gate::ContainerRestartRules)
                && !features.has(Gate::ContainerRestartRules)
                && !makes_a_sidecar
        }
        ("Container", "lifecycle") if value.len() == 1 && value.get("stopSignal").is_some() => {
            !features.has(Gate::ContainerStopSignals)
        }
        ("PersistentVolumeSpec", _) if !features.has(Gate::DisabledVolumeFieldsDropped) => false,
        _ => gate_of(kind, owner, field).is_some_and(|gate| !features.has(gate)),
    }
}

/// Such a volume is dropped whole, with its mounts.
pub(super) fn drop_image_volumes(pod_spec: &mut Fields) {
    let Some(Value::Array(volumes)) = pod_spec.get_mut("volumes") else { return };
    let dropped: HashSet<_> = volumes
        .extract_if(.., |volume| volume.get("image").is_some())
        .filter_map(|it| it.get("name").cloned())
        .collect();
    let containers = pod_spec.iter_mut().filter(|(list, _)| matches!(list.as_str(), "containers" | "initContainers"));
    for container in containers.filter_map(|(_, list)| list.as_array_mut()).flatten().filter_map(Value::as_object_mut) {
        retain(container, "volumeMounts", |mount| mount.get("name").is_none_or(|name| !dropped.contains(name)));
    }
    retain(pod_spec, "volumes", |_| true);
}

/// A list that is left empty is as good as absent.
fn retain(owner: &mut Fields, list: &str, is_kept: impl Fn(&Value) -> bool) {
    let Some(Value::Array(items)) = owner.get_mut(list) else { return };
    items.retain(is_kept);
    if items.is_empty() {
        owner.remove(list);
    }
}

/// The templates for Jobs and claims in other kinds keep all fields.
fn gate_of(kind: &str, owner: &str, field: &str) -> Option<Gate> {
    Some(match (owner, field) {
        ("PodSpec", "hostUsers") => Gate::UserNamespacesSupport,
        ("PodSpec", "hostnameOverride") => Gate::HostnameOverride,
        ("PodSpec", "resources") => Gate::PodLevelResources,
        ("PodSpec", "resourceClaims") | ("ResourceRequirements", "claims") => Gate::DynamicResourceAllocation,
        ("PodSecurityContext", "seLinuxChangePolicy") => Gate::SELinuxChangePolicy,
        ("PodSecurityContext", "supplementalGroupsPolicy") => Gate::SupplementalGroupsPolicy,
        ("PodAffinityTerm", "matchLabelKeys" | "mismatchLabelKeys") => Gate::MatchLabelKeysInPodAffinity,
        ("Container", "resizePolicy") => Gate::InPlacePodVerticalScaling,
        ("Container", "restartPolicyRules") => Gate::ContainerRestartRules,
        ("Lifecycle", "stopSignal") => Gate::ContainerStopSignals,
        ("LifecycleHandler", "sleep") => Gate::PodLifecycleSleepAction,
        ("EnvVarSource", "fileKeyRef") => Gate::EnvFiles,
        ("SecurityContext", "procMount") => Gate::ProcMountType,
        ("VolumeMount", "recursiveReadOnly") => Gate::RecursiveReadOnlyMounts,
        ("VolumeProjection", "clusterTrustBundle") => Gate::ClusterTrustBundleProjection,
        ("VolumeProjection", "podCertificate") => Gate::PodCertificateRequest,
        ("JobSpec", "managedBy") if kind == "Job" => Gate::JobManagedBy,
        ("JobSpec", "successPolicy") if kind == "Job" => Gate::JobSuccessPolicy,
        (_, "volumeAttributesClassName") if kind.starts_with("PersistentVolume") => Gate::VolumeAttributesClass,
        ("ServiceSpec", "trafficDistribution") => Gate::ServiceTrafficDistribution,
        ("RollingUpdateStatefulSetStrategy", "maxUnavailable") => Gate::MaxUnavailableStatefulSet,
        ("HPAScalingRules", "tolerance") => Gate::HPAConfigurableTolerance,
        ("DeviceRequest", "firstAvailable") => Gate::DRAPrioritizedList,
        ("DeviceRequest" | "ExactDeviceRequest", "adminAccess") => Gate::DRAAdminAccess,
        ("DeviceRequest" | "DeviceSubRequest" | "ExactDeviceRequest", "capacity") => Gate::DRAConsumableCapacity,
        _ => return None,
    })
}
