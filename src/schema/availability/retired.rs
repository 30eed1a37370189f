//! When APIs were deprecated and removed, and what replaces them.

use crate::model::bundled;
use crate::version::KubernetesVersion;

/// The end of one kind in one `apiVersion`. Releases are minor numbers.
pub(super) struct Retirement {
    pub deprecated: Option<u32>,
    pub removed: u32,
    /// The `apiVersion` to move to, if the kind lives on.
    pub successor: Option<&'static str>,
}

/// `apiVersion`, kinds, deprecated in, removed in, successor. This holds what the bundled models cannot tell:
/// removals before the oldest of them, and dates of deprecation.
const HISTORY: &str = "\
admissionregistration.k8s.io/v1alpha1 InitializerConfiguration 13 14 -
admissionregistration.k8s.io/v1beta1 MutatingWebhookConfiguration,ValidatingWebhookConfiguration 16 22 admissionregistration.k8s.io/v1
apiextensions.k8s.io/v1beta1 CustomResourceDefinition 16 22 apiextensions.k8s.io/v1
apiregistration.k8s.io/v1beta1 APIService 19 22 apiregistration.k8s.io/v1
apps/v1beta1 ControllerRevision,Deployment,ReplicaSet,StatefulSet 9 16 apps/v1
apps/v1beta2 ControllerRevision,DaemonSet,Deployment,ReplicaSet,StatefulSet 9 16 apps/v1
auditregistration.k8s.io/v1alpha1 AuditSink 18 19 -
authentication.k8s.io/v1beta1 TokenReview 19 22 authentication.k8s.io/v1
authorization.k8s.io/v1beta1 LocalSubjectAccessReview,SelfSubjectAccessReview,SelfSubjectRulesReview,SubjectAccessReview 19 22 authorization.k8s.io/v1
autoscaling/v2beta1 HorizontalPodAutoscaler 22 25 autoscaling/v2
autoscaling/v2beta2 HorizontalPodAutoscaler 23 26 autoscaling/v2
batch/v1beta1 CronJob 21 25 batch/v1
batch/v2alpha1 CronJob 8 21 batch/v1
certificates.k8s.io/v1beta1 CertificateSigningRequest 19 22 certificates.k8s.io/v1
coordination.k8s.io/v1beta1 Lease 19 22 coordination.k8s.io/v1
discovery.k8s.io/v1alpha1 EndpointSlice 17 21 discovery.k8s.io/v1
discovery.k8s.io/v1beta1 EndpointSlice 21 25 discovery.k8s.io/v1
events.k8s.io/v1beta1 Event 22 25 events.k8s.io/v1
extensions/v1beta1 DaemonSet,Deployment,ReplicaSet 9 16 apps/v1
extensions/v1beta1 Ingress 14 22 networking.k8s.io/v1
extensions/v1beta1 NetworkPolicy 9 16 networking.k8s.io/v1
extensions/v1beta1 PodSecurityPolicy 11 16 -
flowcontrol.apiserver.k8s.io/v1alpha1 FlowSchema,PriorityLevelConfiguration 20 21 flowcontrol.apiserver.k8s.io/v1
flowcontrol.apiserver.k8s.io/v1beta1 FlowSchema,PriorityLevelConfiguration 23 26 flowcontrol.apiserver.k8s.io/v1
flowcontrol.apiserver.k8s.io/v1beta2 FlowSchema,PriorityLevelConfiguration 26 29 flowcontrol.apiserver.k8s.io/v1
flowcontrol.apiserver.k8s.io/v1beta3 FlowSchema,PriorityLevelConfiguration 29 32 flowcontrol.apiserver.k8s.io/v1
networking.k8s.io/v1alpha1 ClusterCIDR 28 29 -
networking.k8s.io/v1beta1 Ingress,IngressClass 19 22 networking.k8s.io/v1
node.k8s.io/v1alpha1 RuntimeClass 20 24 node.k8s.io/v1
node.k8s.io/v1beta1 RuntimeClass 22 25 node.k8s.io/v1
policy/v1beta1 PodDisruptionBudget 21 25 policy/v1
policy/v1beta1 PodSecurityPolicy 21 25 -
rbac.authorization.k8s.io/v1alpha1 ClusterRole,ClusterRoleBinding,Role,RoleBinding 17 23 rbac.authorization.k8s.io/v1
rbac.authorization.k8s.io/v1beta1 ClusterRole,ClusterRoleBinding,Role,RoleBinding 17 22 rbac.authorization.k8s.io/v1
scheduling.k8s.io/v1alpha1 PriorityClass 14 23 scheduling.k8s.io/v1
scheduling.k8s.io/v1beta1 PriorityClass 14 22 scheduling.k8s.io/v1
settings.k8s.io/v1alpha1 PodPreset 19 20 -
storage.k8s.io/v1alpha1 CSIStorageCapacity,VolumeAttachment 21 24 storage.k8s.io/v1
storage.k8s.io/v1beta1 CSIDriver,CSINode,StorageClass,VolumeAttachment 19 22 storage.k8s.io/v1
storage.k8s.io/v1beta1 CSIStorageCapacity 24 27 storage.k8s.io/v1";

/// `None` for a kind that the newest release serves, or that never existed.
pub(super) fn retirement(api_version: &str, kind: &str, version: KubernetesVersion) -> Option<Retirement> {
    let recorded = history().find(|&(old, kinds, _)| old == api_version && kinds.split(',').any(|old| old == kind));
    if let Some((.., end)) = recorded {
        return Some(end);
    }
    let last = KubernetesVersion::all().rfind(|&release| bundled::resource(release, api_version, kind).is_some());
    let removed = last.filter(|&last| last != KubernetesVersion::NEWEST)?.minor() + 1;
    // Advice should work on the release that the user runs, or else on the first that has a successor.
    let mut releases = KubernetesVersion::all().filter(|&release| release >= version);
    Some(Retirement {
        deprecated: None,
        removed,
        successor: releases.find_map(|next| most_stable(next, api_version, kind)),
    })
}

/// Whether Kubernetes itself once served this group.
pub(super) fn was_built_in(group: &str) -> bool {
    history().any(|(api_version, ..)| super::group_of(api_version) == group)
}

/// The most stable version of this group and kind that is newer than `api_version`.
pub(super) fn most_stable(release: KubernetesVersion, api_version: &str, kind: &str) -> Option<&'static str> {
    let same_kind = bundled::resources(release)
        .filter(|other| other.kind == kind && super::group_of(other.api_version) == super::group_of(api_version));
    let best = same_kind.map(|other| other.api_version).max_by_key(|other| stability(other));
    best.filter(|best| stability(best) > stability(api_version))
}

pub(crate) fn stability(api_version: &str) -> (bool, bool, &str) {
    (!api_version.contains("alpha"), !api_version.contains("beta") && !api_version.contains("alpha"), api_version)
}

fn history() -> impl Iterator<Item = (&'static str, &'static str, Retirement)> {
    HISTORY.lines().filter_map(|line| {
        let mut words = line.split(' ');
        let (api_version, kinds) = (words.next()?, words.next()?);
        let (deprecated, removed) = (words.next()?.parse().ok(), words.next()?.parse().ok()?);
        Some((
            api_version,
            kinds,
            Retirement { deprecated, removed, successor: words.next().filter(|word| *word != "-") },
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn history_agrees_with_the_bundled_models() {
        assert_eq!(history().count(), HISTORY.lines().count());
        for (api_version, kinds, end) in history() {
            for (kind, version) in kinds.split(',').flat_map(|kind| KubernetesVersion::all().map(move |v| (kind, v))) {
                let serves = |api_version| bundled::resource(version, api_version, kind).is_some();
                assert_eq!(serves(api_version), version.minor() < end.removed, "{api_version} {kind} in {version}");
                assert!(end.successor.is_none_or(serves), "the successor of {api_version} {kind} in {version}");
            }
        }
    }
}
