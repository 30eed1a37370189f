//! The checks of built-in kinds that an update is spared, so that an object stored under laxer rules can still change.

use crate::document::{Node, Step};
use crate::finding::Finding;
use crate::format::{cron, ip};
use crate::stored::{Request, Written, is_unchanged, ratcheted};

enum Spared {
    /// Only a create is checked.
    Always,
    /// If the old object breaks the rule in a field of the same name.
    IfBroken,
    /// If the old object makes the very same mistake.
    IfRepeated,
    /// The same, for an address that only strict parsing refuses.
    IfLegacyAddress,
    /// If the old schedule names a time zone too, and the new one has no other fault.
    IfZoneIsNamed,
    /// If the old object breaks any rule below `spec.template.spec`.
    IfPodIsBroken,
    /// The server drops a field that the old type of Service needed and the new one does not, unless it changes.
    IfDropped,
}

fn spared(kind: &str, error: &Finding) -> Option<Spared> {
    let is_webhook = kind.ends_with("WebhookConfiguration");
    Some(match (kind, error.rule(), field_name(error)) {
        ("Ingress", "annotation-conflict", _) => Spared::Always,
        ("Service", "service-type", "nodePort" | "healthCheckNodePort" | "externalTrafficPolicy")
        | ("Service", "service-type", "allocateLoadBalancerNodePorts" | "loadBalancerClass")
        | ("Service", "service-type", "clusterIP" | "clusterIPs" | "ipFamilies" | "ipFamilyPolicy") => {
            Spared::IfDropped
        }
        ("StatefulSet", ..) if is_in_pod_spec(error) => Spared::IfPodIsBroken,
        ("StatefulSet", ..) if has_step(error, "volumeClaimTemplates") => Spared::IfRepeated,
        (_, "ip-address", _) => Spared::IfLegacyAddress,

        ("StatefulSet" | "Service", "object-name", "name")
        | ("StatefulSet", "name-format", "serviceName")
        | ("CronJob", "job-name" | "cron-time-zone", _)
        | ("HorizontalPodAutoscaler", "autoscaler-target", _)
        | ("HorizontalPodAutoscaler", "autoscaler-replicas", "minReplicas")
        | ("ControllerRevision", "value-format", "data")
        | ("PersistentVolumeClaim", "name-format", "apiGroup")
        | ("CustomResourceDefinition", "crd-approval" | "crd-expression" | "crd-cost", _)
        | ("CustomResourceDefinition", "crd-structure" | "crd-list-type" | "crd-list-keys", _)
        | (_, "cel-expression" | "match-label-keys", _)
        | (_, "name-format", "searches")
        | (_, "env-name", _) => Spared::IfRepeated,
        ("CronJob", "cron-schedule", _) => Spared::IfZoneIsNamed,

        ("Ingress", "name-format", "secretName")
        | (_, "label-value", "values")
        | (_, "pod-annotation", "controller.kubernetes.io/pod-deletion-cost")
        | (_, "host-namespace", "volumeDevices")
        | (_, "required-field", "reference") => Spared::IfBroken,
        (_, "resource-amount", resource) if resource.starts_with("hugepages-") => Spared::IfBroken,
        (_, "container-restart", _) if has_step(error, "resizePolicy") && has_step(error, "initContainers") => {
            Spared::IfBroken
        }
        (_, "volume-path", _) if has_step(error, "serviceAccountToken") => Spared::IfBroken,
        (_, "allowed-value", "sideEffects") | (_, "admission-review-version", _) | (_, "duplicate-item", "name")
            if is_webhook =>
        {
            Spared::IfBroken
        }
        _ => return None,
    })
}

/// Turns each error that an update is spared into a warning. `old_errors` are those of the old manifest.
pub(super) fn relax(request: &Request<'_>, findings: Vec<Finding>, old_errors: &[Finding]) -> Vec<Finding> {
    let (kind, new) = (request.resource.kind, Written::new(request.written()));
    let Some(old) = request.written_old().map(Written::new) else { return findings };
    let depth = new.object().path().steps().len();
    let is_spared = |error: &Finding| {
        let alike = || old_errors.iter().filter(|old| old.rule == error.rule && field_name(old) == field_name(error));
        let is_repeated = || alike().any(|old| old.message == error.message);
        let steps = error.path.steps().get(depth..).unwrap_or_default();
        spared(kind, error).is_some_and(|spared| match spared {
            Spared::Always => true,
            Spared::IfBroken => alike().next().is_some(),
            Spared::IfRepeated => is_repeated(),
            Spared::IfLegacyAddress => is_repeated() && new.at(steps).is_some_and(is_legacy_address),
            Spared::IfZoneIsNamed => [&old, &new].iter().all(|side| side.at(steps).is_some_and(is_zoned_schedule)),
            Spared::IfPodIsBroken => old_errors.iter().any(is_in_pod_spec),
            Spared::IfDropped => alike().next().is_none() && is_kept(steps, &old, &new),
        })
    };
    let relaxed = |finding: Finding| if finding.fails() && is_spared(&finding) { ratcheted(finding) } else { finding };
    findings.into_iter().map(relaxed).collect()
}

/// Whether the server would not look for this error of a merged object, whatever the old one is like.
pub(super) fn is_left_out_of_updates(kind: &str, error: &Finding, live: Node<'_>, applied: Node<'_>) -> bool {
    match spared(kind, error) {
        Some(Spared::Always) => true,
        Some(Spared::IfDropped) => is_kept(error.path.steps(), &Written::new(live), &Written::new(applied)),
        // Selectors are made only on create.
        _ => kind == "Job" && error.rule == "job-selector",
    }
}

fn is_kept(steps: &[Step], old: &Written<'_>, new: &Written<'_>) -> bool {
    old.at(steps).zip(new.at(steps)).is_some_and(|(old, new)| is_unchanged(old, new, None))
}

fn is_legacy_address(value: Node<'_>) -> bool {
    ip::legacy_address(value.text()).is_ok() || ip::legacy_cidr(value.text().trim()).is_ok()
}

fn is_zoned_schedule(schedule: Node<'_>) -> bool {
    schedule.text().split_once(' ').is_some_and(|(zone, rest)| zone.contains("TZ=") && cron::schedule(rest).is_ok())
}

fn keys(error: &Finding) -> impl DoubleEndedIterator<Item = &str> {
    error.path.steps().iter().filter_map(|step| if let Step::Key(key) = step { Some(&**key) } else { None })
}

fn field_name(error: &Finding) -> &str {
    keys(error).next_back().unwrap_or_default()
}

fn has_step(error: &Finding, name: &str) -> bool {
    keys(error).any(|key| key == name)
}

/// What the decoder refuses never reaches the pod's checks.
fn is_in_pod_spec(error: &Finding) -> bool {
    let is_decoded = !["wrong-type", "unknown-field", "quantity-format", "integer-overflow", "pod-restart-policy"]
        .contains(&error.rule());
    is_decoded && keys(error).skip_while(|key| *key != "template").nth(1) == Some("spec")
}
