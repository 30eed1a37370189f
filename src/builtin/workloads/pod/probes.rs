//! Probes and lifecycle hooks.

use super::ports;
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name::http_header;
use crate::gate::Gate;
use crate::meta::{ALLOWED_VALUE, NAME_FORMAT, required};

rules! {
    /// A probe or a lifecycle hook has exactly one action, such as `exec` or `httpGet`.
    HANDLER = Error("probe-handler", 1, container!("livenessProbe: {periodSeconds: 5}"));
    /// The times and thresholds of a probe are not negative. A liveness or startup probe succeeds at the first success,
    /// and only those two have a grace period.
    PROBE_TIMING = Error("probe-timing", 1, container!("livenessProbe: {tcpSocket: {port: 80}, successThreshold: 2}"));
    /// A hook sleeps no longer than the pod's `terminationGracePeriodSeconds`, which is 30 by default. Before 1.33 it
    /// sleeps at least one second.
    SLEEP = Error("hook-sleep", 1, container!("lifecycle:", "  preStop: {sleep: {seconds: 60}}"));
}

/// A liveness or startup probe, whose failure ends the container.
pub(super) fn fatal_probe(probe: Cursor<'_>) {
    any_probe(probe);
    let threshold = probe.field("successThreshold");
    threshold
        .must_be(threshold.int().is_none_or(|count| count <= 1), &PROBE_TIMING, || format!("1 in a {}", probe.name()));
    probe.field("terminationGracePeriodSeconds").at_least(1, &PROBE_TIMING);
}

pub(super) fn readiness_probe(probe: Cursor<'_>) {
    any_probe(probe);
    probe.field("terminationGracePeriodSeconds").forbidden("in a `readinessProbe`", &PROBE_TIMING);
}

fn any_probe(probe: Cursor<'_>) {
    probe.exactly_one_of(&["exec", "httpGet", "tcpSocket", "grpc"].map(|name| probe.field(name)), &HANDLER);
    for (name, value) in probe.set_fields() {
        match name {
            "initialDelaySeconds" | "timeoutSeconds" | "periodSeconds" | "successThreshold" | "failureThreshold" => {
                value.at_least(0, &PROBE_TIMING);
            }
            _ => action(name, value),
        }
    }
}

pub(super) fn lifecycle(lifecycle: Cursor<'_>, spec: Cursor<'_>) {
    for name in ["postStart", "preStop"] {
        lifecycle.field(name).if_present(|handler| hook(handler, spec));
    }
}

fn hook(hook: Cursor<'_>, spec: Cursor<'_>) {
    let actions @ [.., sleep] = [
        hook.field("exec"),
        hook.field("httpGet"),
        hook.field("tcpSocket"),
        hook.field("sleep").behind(Gate::PodLifecycleSleepAction),
    ];
    hook.exactly_one_of(if hook.has(Gate::PodLifecycleSleepAction) { &actions } else { &actions[..3] }, &HANDLER);
    hook.set_fields().for_each(|(name, value)| action(name, value));
    sleep.if_present(|sleep| sleep_action(sleep, spec.field("terminationGracePeriodSeconds")));
}

fn action(name: &str, action: Cursor<'_>) {
    match name {
        "exec" => _ = required(action, "command"),
        "grpc" => ports::number(action.field("port").required(&ports::PORT_NUMBER)),
        "httpGet" => http_get(action),
        "tcpSocket" => ports::number_or_name(action.field("port")),
        _ => {}
    }
}

fn http_get(request: Cursor<'_>) {
    ports::number_or_name(request.field("port"));
    request.field("scheme").nonzero().one_of(&["HTTP", "HTTPS"], &ALLOWED_VALUE);
    for header in request.field("httpHeaders").items() {
        required(header, "name").conforms(http_header, &NAME_FORMAT);
    }
}

fn sleep_action(sleep: Cursor<'_>, grace_period: Cursor<'_>) {
    let seconds = sleep.field("seconds");
    let seconds = if sleep.has(Gate::PodLifecycleSleepActionAllowZero) {
        seconds.at_least(0, &SLEEP)
    } else {
        seconds.required(&SLEEP).at_least(1, &SLEEP)
    };
    let Some(grace) = grace_period.int_or(30).map(|grace| if grace < 0 { 1 } else { grace }) else { return };
    if seconds.int().is_some_and(|seconds| seconds > grace) {
        seconds
            .report(&SLEEP, format!("the hook sleeps longer than the pod's grace period of {grace} s"))
            .help("sleep less, or raise `terminationGracePeriodSeconds`")
            .related(grace_period, "the grace period");
    }
}
