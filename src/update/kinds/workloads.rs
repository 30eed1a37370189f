//! StatefulSet and Job.

use super::pod::containers_unchanged_except;
use crate::gate::Gate;
use crate::stored::ApplyMode;
use crate::update::change::{Change, FORBIDDEN_CHANGE, IMMUTABLE_FIELD};

pub(super) fn stateful_set_update(change: Change<'_>) {
    let spec = change.field("spec");
    spec.all_unchanged(&["selector", "serviceName", "podManagementPolicy", "volumeClaimTemplates"], &IMMUTABLE_FIELD);
    spec.field("revisionHistoryLimit").unless(Gate::MutableRevisionHistoryLimit).unchanged(&IMMUTABLE_FIELD);
}

pub(super) fn job_update(change: Change<'_>) {
    let spec = change.field("spec");
    let fixed =
        ["selector", "completionMode", "podFailurePolicy", "successPolicy", "backoffLimitPerIndex", "managedBy"];
    spec.all_unchanged(&fixed, &IMMUTABLE_FIELD);
    completions(spec);
    match spec.old.field("suspend").bool_or(false) {
        Some(false) => spec.field("template").unchanged(&IMMUTABLE_FIELD),
        _ => suspended_template(spec.field("template")),
    }
    generated_selector(spec);
}

/// We do not know the selector and the labels that the server made, but no manifest can repeat them.
fn generated_selector(spec: Change<'_>) {
    if spec.old.field("manualSelector").bool() != Some(false) {
        return;
    }
    let manifests = spec.update.manifests.map(|job| job.field("spec"));
    let [had, has] = manifests.map(|spec| spec.field("selector"));
    let is_replaced = spec.update.mode == ApplyMode::Server || has.field("matchExpressions").len() > 0;
    if (had.is_present() && has.is_absent()) || (has.is_present() && is_replaced) {
        spec.new.report(&IMMUTABLE_FIELD, "this would change the `selector` that the server made for the Job");
    }
    let [had, has] = manifests.map(|spec| spec.field("template").field("metadata").field("labels"));
    if had.is_present() && has.is_absent() && !spec.new.scope().has_errors() {
        let labels = spec.new.field("template").field("metadata").field("labels");
        labels
            .report(&IMMUTABLE_FIELD, "removing all labels of a Job's pods also removes those that its selector needs");
    }
}

fn completions(spec: Change<'_>) {
    let (completions, parallelism) = (spec.field("completions"), spec.new.field("parallelism"));
    match spec.new.field("completionMode").str() {
        Some("Indexed") => completions
            .only_if(!parallelism.is_unknown() && completions.new.int() != parallelism.int())
            .refuse(&FORBIDDEN_CHANGE, "can change only to the value of `parallelism`"),
        Some(_) => completions.unchanged(&IMMUTABLE_FIELD),
        None => {}
    }
}

/// A Job that has not started can still be told where to run.
fn suspended_template(template: Change<'_>) {
    let pod = template.field("spec");
    template.field("metadata").unchanged_except(&["labels", "annotations"], &IMMUTABLE_FIELD);
    pod.field("affinity").unchanged_except(&["nodeAffinity"], &IMMUTABLE_FIELD);
    let mutable = ["affinity", "nodeSelector", "tolerations", "schedulingGates", "containers", "initContainers"];
    pod.unchanged_except(&mutable, &IMMUTABLE_FIELD);
    containers_unchanged_except(
        pod,
        if pod.new.has(Gate::MutablePodResourcesForSuspendedJobs) { &["resources"] } else { &[] },
    );
}
