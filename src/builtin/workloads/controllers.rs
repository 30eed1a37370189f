//! The controllers that keep pods running: Deployment, ReplicaSet, DaemonSet and ReplicationController.

use super::pod;
use super::pod_counts::{self, PodCount};
use crate::cursor::Cursor;
use crate::document::ValueKind;
use crate::finding::rules;
use crate::format::name::dns_subdomain;
use crate::gate::Gate;
use crate::meta::{self, ALLOWED_VALUE, RANGE, REQUIRED, Scoped, VALUE_FORMAT, not_negative};
use crate::repair;
use crate::wording::quote;

rules! {
    /// A controller finds its pods with its selector, so the selector is not empty and matches the labels of the pod
    /// template.
    SELECTOR = Error(
        "selector-mismatch", 1,
        object!(
            "apps/v1", "Deployment", "spec:\n  selector:\n    matchLabels: {app: web}",
            "  template:\n    metadata:\n      labels: {app: website}",
            "    spec:\n      containers: [{name: web, image: nginx}]",
        ),
    );
    /// The pods of a Job end, so their `restartPolicy` is `Never` or `OnFailure`. Those of other controllers run for
    /// good: their policy is `Always`, and they have no `activeDeadlineSeconds`.
    RESTART_POLICY = Error("pod-restart-policy", 1, controller!("Deployment", "    restartPolicy: Never"));
    /// An update strategy lets a rollout make progress. `rollingUpdate` goes only with the type `RollingUpdate`, and
    /// `maxSurge` and `maxUnavailable` are not both zero. A DaemonSet uses exactly one of the two.
    STRATEGY = Error(
        "update-strategy", 1,
        controller!("Deployment", "strategy:", "  rollingUpdate: {maxSurge: 0, maxUnavailable: 0}"),
    );
}

pub(super) fn deployment(object: Cursor<'_>) {
    let (metadata, spec) = (object.field("metadata"), object.field("spec"));
    pod::workload_metadata(metadata);
    integer_annotation(metadata, "deprecated.deployment.rollback.to", 0);
    not_negative(spec, &["replicas", "minReadySeconds", "revisionHistoryLimit"]);
    selected_template(spec);
    spec.field("strategy").if_present(deployment_strategy);
    progress_deadline(spec.field("progressDeadlineSeconds"), spec.field("minReadySeconds"));
}

pub(super) fn replica_set(object: Cursor<'_>) {
    pod::workload_metadata(object.field("metadata"));
    not_negative(object.field("spec"), &["replicas", "minReadySeconds"]);
    selected_template(object.field("spec"));
}

pub(super) fn daemon_set(object: Cursor<'_>) {
    let (metadata, spec) = (object.field("metadata"), object.field("spec"));
    meta::object_meta(metadata, dns_subdomain, Scoped::Namespaced);
    integer_annotation(metadata, "deprecated.daemonset.template.generation", i64::MIN);
    not_negative(spec, &["minReadySeconds", "revisionHistoryLimit"]);
    selected_template(spec);
    spec.field("updateStrategy").if_present(daemon_set_strategy);
}

pub(super) fn replication_controller(object: Cursor<'_>) {
    pod::workload_metadata(object.field("metadata"));
    let spec = object.field("spec");
    not_negative(spec, &["replicas", "minReadySeconds"]);
    let template = spec.field("template").required(&REQUIRED);
    runs_for_good(template.field("spec"));
    pod::template(template);

    // An empty selector defaults to the template's labels.
    let (selector, labels) = (spec.field("selector").nonempty(), template.field("metadata").field("labels"));
    if selector.is_absent() && labels.nonempty().is_absent() {
        selector.report(&SELECTOR, "a ReplicationController needs a `selector`, or labels in its template");
    }
    meta::labels(selector);
    if lacks_some_label(labels, selector) {
        report_mismatch(labels, selector, selector);
    }
}

fn lacks_some_label(labels: Cursor<'_>, wanted: Cursor<'_>) -> bool {
    let (Some(labels), Some(wanted)) = (known_labels(labels), known_labels(wanted)) else { return false };
    wanted.iter().any(|(key, value)| labels.get(key) != Some(value))
}

/// A map of labels, unless some part of it is unknown.
pub(super) fn known_labels(labels: Cursor<'_>) -> Option<foldhash::HashMap<&str, &str>> {
    let entries =
        labels.entries().map(|(key, value)| Some((key.scope().cursor(key.node()?).str()?, value.str_or("")?)));
    if labels.is_unknown() { None } else { entries.collect() }
}

pub(super) fn controller_revision(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), dns_subdomain, Scoped::Namespaced);
    object.field("revision").at_least(0, &RANGE);
    let data = object.field("data").required(&REQUIRED).behind(Gate::ControllerRevisionDataValidation);
    data.must_be(data.node().is_none_or(|node| node.kind() == ValueKind::Object), &VALUE_FORMAT, || {
        "a mapping".to_owned()
    });
}

/// Fields that older APIs had live on as annotations, which the server still parses.
fn integer_annotation(metadata: Cursor<'_>, key: &'static str, least: i64) {
    let value = metadata.field("annotations").entry(key);
    let is_valid = value
        .str()
        .is_none_or(|text| text.parse::<i64>().is_ok_and(|number| number >= least) || (text.is_empty() && least == 0));
    value.must_be(is_valid, &VALUE_FORMAT, || "a revision number".to_owned());
}

fn selected_template(spec: Cursor<'_>) {
    let template = spec.field("template").required(&REQUIRED);
    runs_for_good(template.field("spec"));
    pod::template(template);
    selector(spec);
}

pub(super) fn runs_for_good(pod_spec: Cursor<'_>) {
    pod_spec.field("restartPolicy").nonzero().one_of(&["Always"], &RESTART_POLICY);
    pod_spec.field("activeDeadlineSeconds").forbidden("for pods that run for good; use a Job", &RESTART_POLICY);
}

/// Call this after checking the template, so that a faulty label is not also a mismatch.
pub(super) fn selector(spec: Cursor<'_>) {
    let selector = spec.field("selector").required_with_fix(&REQUIRED, repair::add_selector);
    meta::label_selector(selector);
    if selector.is_present() && meta::is_empty_selector(selector) {
        selector
            .report(&SELECTOR, "an empty `selector` would select every pod")
            .help("list the template's labels in `matchLabels`");
    } else {
        selects_template(selector, spec.field("template"));
    }
}

pub(super) fn selects_template(selector: Cursor<'_>, template: Cursor<'_>) {
    let labels = template.field("metadata").field("labels");
    if selector.is_present() && meta::selects(selector, labels) == Some(false) {
        report_mismatch(labels, selector, selector.field("matchLabels"));
    }
}

#[cold]
fn report_mismatch(labels: Cursor<'_>, selector: Cursor<'_>, wanted: Cursor<'_>) {
    let present = known_labels(labels).unwrap_or_default();
    let unmet = wanted.entries().find_map(|(key, value)| {
        let (name, text) = (key.str()?, value.str_or("")?);
        (present.get(name) != Some(&text)).then(|| (value, quote(&format!("{name}: {text}"))))
    });
    let (place, help) =
        unmet.map_or((selector, None), |(value, label)| (value, Some(format!("the selector needs the label {label}"))));
    labels
        .report(&SELECTOR, "the template's labels do not match the `selector`")
        .maybe_help(help)
        .related(place, "selected here");
}

fn deployment_strategy(strategy: Cursor<'_>) {
    let rolling = strategy.field("rollingUpdate");
    if strategy.field("type").nonzero().one_of(&["RollingUpdate", "Recreate"], &ALLOWED_VALUE).is("Recreate") {
        rolling.forbidden("when `type` is `Recreate`", &STRATEGY);
        return;
    }
    let (unavailable, surge) = (rolling.field("maxUnavailable"), rolling.field("maxSurge"));
    if [pod_counts::share(unavailable), pod_counts::count(surge)] == [PodCount::Zero; 2] {
        report_standstill(unavailable, surge);
    }
}

fn daemon_set_strategy(strategy: Cursor<'_>) {
    let kind = strategy.field("type").nonzero().one_of(&["RollingUpdate", "OnDelete"], &ALLOWED_VALUE);
    if kind.str_or("RollingUpdate") != Some("RollingUpdate") {
        return;
    }
    let rolling = strategy.field("rollingUpdate");
    let (unavailable, surge) = (rolling.field("maxUnavailable"), rolling.field("maxSurge"));
    match (pod_counts::share(unavailable), pod_counts::share(surge)) {
        (PodCount::Zero, PodCount::Zero | PodCount::Unset) => report_standstill(unavailable, surge),
        (PodCount::Some | PodCount::Unset, PodCount::Some) => {
            surge
                .report(&STRATEGY, "a DaemonSet can have a `maxSurge` only when `maxUnavailable` is 0")
                .help("set `maxUnavailable: 0`; its default is 1")
                .related(unavailable, "not 0");
        }
        _ => {}
    }
}

fn report_standstill(unavailable: Cursor<'_>, surge: Cursor<'_>) {
    unavailable
        .report(&STRATEGY, "`maxUnavailable` and `maxSurge` cannot both be 0, or no pod could be replaced")
        .related(surge, "also 0");
}

fn progress_deadline(deadline: Cursor<'_>, min_ready: Cursor<'_>) {
    let Some((seconds, wait)) = deadline.int_or(600).zip(min_ready.int_or(0)) else { return };
    if seconds <= wait {
        let place = if deadline.is_present() { deadline } else { min_ready };
        place.report(
            &RANGE,
            format!("`progressDeadlineSeconds`, {seconds}, must be more than `minReadySeconds`, {wait}"),
        );
    }
}
