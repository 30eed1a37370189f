//! HorizontalPodAutoscaler.

use super::resource_list::{RESOURCE_NAME, container_resource};
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name::{dns_label, dns_subdomain, path_segment};
use crate::format::quantity::Quantity;
use crate::gate::Gate;
use crate::meta::{self, ALLOWED_VALUE, NAME_FORMAT, RANGE, REQUIRED, Scoped, required, required_choice};

macro_rules! autoscaler {
    ($target:literal $(, $line:literal)*) => {
        object!(
            "autoscaling/v2", "HorizontalPodAutoscaler",
            concat!("spec:\n  scaleTargetRef: {", $target, "kind: Deployment, name: web}"), "  maxReplicas: 5"
            $(, concat!("  ", $line))*
        )
    };
}

rules! {
    /// `minReplicas` is at least 1 and at most `maxReplicas`. From 1.37 it can be 0, given an `Object` or `External`
    /// metric.
    REPLICAS = Error("autoscaler-replicas", 1, autoscaler!("apiVersion: apps/v1, ", "minReplicas: 10"));
    /// From 1.34, the `apiVersion` of an autoscaler's target names its group, as in `apps/v1`. Only a
    /// ReplicationController has none.
    SCALE_TARGET = Error("autoscaler-target", 1, autoscaler!(""));
    /// A metric has the one source that its `type` names, and a target with the value that this source can use.
    METRIC = Error(
        "autoscaler-metric", 1,
        autoscaler!("apiVersion: apps/v1, ", "metrics:", "- type: Resource", "  resource: {name: cpu, target: {type: Utilization}}"),
    );
}

/// Each type of metric, and the field that holds it.
const SOURCES: [(&str, &str); 5] = [
    ("Resource", "resource"),
    ("ContainerResource", "containerResource"),
    ("Pods", "pods"),
    ("Object", "object"),
    ("External", "external"),
];

pub(super) fn autoscaler_v1(object: Cursor<'_>) {
    let spec = any_autoscaler(object);
    spec.field("targetCPUUtilizationPercentage").at_least(1, &RANGE);
    // This version keeps other metrics in an annotation.
    let other_metrics = object.field("metadata").field("annotations").entry("autoscaling.alpha.kubernetes.io/metrics");
    replicas(spec, !other_metrics.is_absent());
}

pub(super) fn autoscaler_v2(object: Cursor<'_>) {
    let spec = any_autoscaler(object);
    let metrics = spec.field("metrics");
    metrics.items().for_each(metric);
    let needs_pods =
        |metric: Cursor<'_>| matches!(metric.field("type").str(), Some("Resource" | "ContainerResource" | "Pods"));
    replicas(spec, metrics.is_unknown() || !metrics.items().all(needs_pods));
    for direction in ["scaleUp", "scaleDown"] {
        spec.field("behavior").field(direction).if_present(scaling_rules);
    }
}

/// Checks what both versions have, and returns the spec.
fn any_autoscaler(object: Cursor<'_>) -> Cursor<'_> {
    meta::object_meta(object.field("metadata"), dns_subdomain, Scoped::Namespaced);
    let spec = object.field("spec");
    let target = spec.field("scaleTargetRef").required(&REQUIRED);
    reference(target);
    let api_version = target.field("apiVersion");
    let lacks_group =
        api_version.str_or("").is_some_and(|text| text.split_once('/').is_none_or(|(group, _)| group.is_empty()));
    let needs_group = target.field("kind").str().is_some_and(|kind| kind != "ReplicationController");
    api_version.fail_if(
        lacks_group && needs_group && spec.has(Gate::ScaleTargetVersionValidation),
        &SCALE_TARGET,
        || "the target needs an `apiVersion` with a group, such as `apps/v1`".to_owned(),
    );
    spec
}

fn reference(reference: Cursor<'_>) {
    required(reference, "kind").conforms(path_segment, &NAME_FORMAT);
    required(reference, "name").conforms(path_segment, &NAME_FORMAT);
    let api_version = reference.field("apiVersion").behind(Gate::ScaleTargetVersionValidation);
    api_version.must_be(api_version.str().is_none_or(|text| text.matches('/').count() < 2), &SCALE_TARGET, || {
        "`GROUP/VERSION`".to_owned()
    });
}

fn replicas(spec: Cursor<'_>, can_measure_without_pods: bool) {
    let least = if can_measure_without_pods && spec.has(Gate::HPAScaleToZero) { 0 } else { 1 };
    let min = spec.field("minReplicas").at_least(least, &REPLICAS);
    let max = spec.field("maxReplicas").required(&REQUIRED).at_least(1, &REPLICAS);
    if min.int().zip(max.int()).is_some_and(|(min, max)| min > max) {
        max.report(&REPLICAS, format!("`maxReplicas`, {}, is below `minReplicas`, {}", max.shown(), min.shown()))
            .related(min, "the minimum");
    }
}

fn metric(metric: Cursor<'_>) {
    let kind = required_choice(metric, "type", &SOURCES.map(|(kind, _)| kind));
    let Some(&(_, field)) = SOURCES.iter().find(|(name, _)| kind.is(name)) else { return };
    let source = metric.field(field);
    if source.is_absent() {
        source.report(&METRIC, format!("a metric of type {} needs `{field}`", kind.shown()));
        return;
    }
    for other in SOURCES.iter().filter(|(_, other)| *other != field).map(|(_, other)| metric.field(other)) {
        other.fail_if(other.is_present(), &METRIC, || {
            format!("a metric of type {} cannot have {}", kind.shown(), other.name())
        });
    }

    let target = source.field("target").required(&REQUIRED);
    required_choice(target, "type", &["Utilization", "Value", "AverageValue"]);
    let [value, average] = ["value", "averageValue"].map(|name| positive(target.field(name)));
    let utilization = target.field("averageUtilization").at_least(1, &RANGE);
    match field {
        "resource" => {
            required(source, "name");
            target.exactly_one_of(&[utilization, average], &METRIC);
        }
        "containerResource" => {
            required(source, "name").conforms(container_resource, &RESOURCE_NAME);
            required(source, "container").conforms(dns_label, &NAME_FORMAT);
            target.exactly_one_of(&[utilization, average], &METRIC);
        }
        "pods" => {
            metric_name(source);
            average.required(&METRIC);
        }
        "object" => {
            metric_name(source);
            reference(source.field("describedObject"));
            target.at_least_one_of(&[value, average], &METRIC);
        }
        _ => {
            metric_name(source);
            target.exactly_one_of(&[value, average], &METRIC);
        }
    }
}

fn metric_name(source: Cursor<'_>) {
    required(source.field("metric"), "name").conforms(path_segment, &NAME_FORMAT);
}

fn positive(amount: Cursor<'_>) -> Cursor<'_> {
    amount.must_be(amount.quantity().is_none_or(|value| value > Quantity::ZERO), &RANGE, || "above 0".to_owned())
}

fn scaling_rules(rules: Cursor<'_>) {
    rules.field("stabilizationWindowSeconds").within(0..=3600, &RANGE);
    rules.field("selectPolicy").one_of(&["Max", "Min", "Disabled"], &ALLOWED_VALUE);
    let tolerance = rules.field("tolerance").behind(Gate::HPAConfigurableTolerance);
    tolerance
        .must_be(!tolerance.quantity().is_some_and(|value| value.is_negative()), &RANGE, || "0 or more".to_owned());
    // Absent policies get defaults, but an empty list does not.
    rules.field("policies").if_present(|policies| {
        for policy in policies.nonzero().required(&REQUIRED).items() {
            required_choice(policy, "type", &["Pods", "Percent"]);
            policy.field("value").required(&REQUIRED).at_least(1, &RANGE);
            policy.field("periodSeconds").required(&REQUIRED).within(1..=1800, &RANGE);
        }
    });
}
