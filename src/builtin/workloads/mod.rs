//! Pods, the controllers that make them, and the kinds that scale, limit and classify them.

#[macro_use]
mod examples;

mod autoscaler;
mod classes;
mod controllers;
mod cron_job;
mod job;
mod job_policies;
mod limit_range;
mod pod;
mod pod_counts;
mod quota;
mod resource_list;
mod stateful_set;
#[cfg(test)]
mod tests;

pub(super) use self::pod::affinity::deprecated_node_label;
pub(super) use self::pod::storage_plugins::csi_driver_name;
pub(super) use self::pod::volumes::{host_path, storage_plugin};
pub(super) use self::resource_list::amount;
use crate::cursor::Cursor;
use crate::finding::Rule;

pub(super) static RULES: &[&[&Rule]] = &[
    resource_list::RULES,
    autoscaler::RULES,
    classes::RULES,
    controllers::RULES,
    cron_job::RULES,
    job::RULES,
    job_policies::RULES,
    limit_range::RULES,
    pod::RULES,
    pod::affinity::RULES,
    pod::annotations::RULES,
    pod::claims::RULES,
    pod::containers::RULES,
    pod::dns::RULES,
    pod::downward::RULES,
    pod::env::RULES,
    pod::projections::RULES,
    pod::host::RULES,
    pod::mounts::RULES,
    pod::os::RULES,
    pod::ports::RULES,
    pod::probes::RULES,
    pod::profiles::RULES,
    pod::resources::RULES,
    pod::security::RULES,
    pod::pod_level_resources::RULES,
    pod::tolerations::RULES,
    pod::volume_index::RULES,
    pod::volumes::RULES,
    pod_counts::RULES,
    quota::RULES,
    stateful_set::RULES,
];

pub(super) fn check_for(api_version: &str, kind: &str) -> Option<fn(Cursor<'_>)> {
    Some(match (api_version, kind) {
        ("v1", "Pod") => pod::pod,
        ("v1", "PodTemplate") => pod::pod_template,
        ("v1", "ReplicationController") => controllers::replication_controller,
        ("v1", "LimitRange") => limit_range::limit_range,
        ("v1", "ResourceQuota") => quota::resource_quota,
        ("apps/v1", "Deployment") => controllers::deployment,
        ("apps/v1", "ReplicaSet") => controllers::replica_set,
        ("apps/v1", "DaemonSet") => controllers::daemon_set,
        ("apps/v1", "ControllerRevision") => controllers::controller_revision,
        ("apps/v1", "StatefulSet") => stateful_set::stateful_set,
        ("batch/v1", "Job") => job::job,
        ("batch/v1", "CronJob") => cron_job::cron_job,
        ("autoscaling/v1", "HorizontalPodAutoscaler") => autoscaler::autoscaler_v1,
        ("autoscaling/v2", "HorizontalPodAutoscaler") => autoscaler::autoscaler_v2,
        ("policy/v1", "PodDisruptionBudget") => pod_counts::disruption_budget,
        ("node.k8s.io/v1", "RuntimeClass") => classes::runtime_class,
        ("scheduling.k8s.io/v1", "PriorityClass") => classes::priority_class,
        _ => return None,
    })
}
