//! The server's defaults for built-in kinds.

use std::sync::LazyLock;

use base64::Engine;
use serde_json::{Value, json};

use super::custom::entry_type;
use super::{Fields, NAMESPACE_NAME_LABEL, UNKNOWN};
use crate::document;
use crate::model::Type;

static TABLE: LazyLock<Value> = LazyLock::new(|| {
    let table = document::parse_all(include_bytes!("defaults.yaml")).into_iter().flatten().next();
    table.map_or(Value::Null, |table| super::decode::untyped(table.root(), &|node| node.text() == "?"))
});

/// Fills in a struct, and then those inside it.
pub(super) fn fill_all(fields: &mut Fields, of: Type<'_>) {
    fill(fields, of);
    fields.iter_mut().for_each(|(name, value)| fill_inside(value, entry_type(of, name)));
}

fn fill_inside(value: &mut Value, of: Option<Type<'_>>) {
    match (value, of) {
        (Value::Array(items), Some(of)) => items.iter_mut().for_each(|item| fill_inside(item, of.items())),
        (Value::Object(fields), Some(of)) => fill_all(fields, of),
        _ => {}
    }
}

fn fill(fields: &mut Fields, of: Type<'_>) {
    let Some(name) = of.name() else { return };
    if name == "StatefulSetUpdateStrategy" && !fields.contains_key("type") {
        set(fields, "rollingUpdate", json!({}));
    }
    for (field, value) in TABLE[name].as_object().into_iter().flatten().filter(|(field, _)| of.field(field).is_some()) {
        set(fields, field, value.clone());
    }
    match name {
        "Pod" => pod(fields),
        "PodSpec" => {
            copy(fields, "serviceAccount", "serviceAccountName");
            fields.extend(fields.get("serviceAccountName").map(|name| ("serviceAccount".to_owned(), name.clone())));
        }
        "Container" => pull_policy(fields),
        "Volume" if fields.len() == 1 => set(fields, "emptyDir", json!({})),
        "DeploymentStrategy" | "DaemonSetUpdateStrategy" if is(fields, "type", "RollingUpdate") => {
            set(fields, "rollingUpdate", json!({}));
        }
        "Job" => job(fields),
        "ReplicationController" => controller(fields),
        "HorizontalPodAutoscalerBehavior" => scaling(fields),
        "ServiceSpec" => service(fields),
        "ServicePort" => copy(fields, "port", "targetPort"),
        "NetworkPolicySpec" => {
            let types = if fields.contains_key("egress") { json!(["Ingress", "Egress"]) } else { json!(["Ingress"]) };
            set(fields, "policyTypes", types);
        }
        "NodeSpec" => node(fields),
        "CustomResourceDefinitionNames" => {
            let kind = fields.get("kind").and_then(Value::as_str).unwrap_or_default().to_owned();
            set(fields, "listKind", json!(format!("{kind}List")));
            set(fields, "singular", json!(kind.to_lowercase()));
        }
        "PersistentVolumeClaim" => claim(fields),
        "Secret" => secret(fields),
        "Namespace" => namespace(fields),
        "LimitRangeItem" if is(fields, "type", "Container") => {
            for (from, to) in [("max", "default"), ("default", "defaultRequest"), ("min", "defaultRequest")] {
                merge(fields, from, to);
            }
        }
        "Subject" if of.field("apiGroup").is_some() && !is(fields, "kind", "ServiceAccount") => {
            set(fields, "apiGroup", json!("rbac.authorization.k8s.io"));
        }
        "ExactDeviceRequest" | "DeviceSubRequest" if is(fields, "allocationMode", "ExactCount") => {
            set(fields, "count", json!(1))
        }
        _ => {}
    }
}

pub(super) fn set(fields: &mut Fields, name: &str, value: Value) {
    fields.entry(name).or_insert(value);
}

fn is(fields: &Fields, name: &str, text: &str) -> bool {
    fields.get(name).is_some_and(|value| value == text)
}

fn copy(fields: &mut Fields, from: &str, to: &str) {
    if let Some(value) = fields.get(from).cloned() {
        set(fields, to, value);
    }
}

/// Gives the map `to` each entry of the map `from` that it lacks.
fn merge(fields: &mut Fields, from: &str, to: &str) {
    copy(fields, from, to);
    let entries = fields.get(from).and_then(Value::as_object).cloned().unwrap_or_default();
    if let Some(to) = fields.get_mut(to).and_then(Value::as_object_mut) {
        entries.into_iter().for_each(|(name, value)| set(to, &name, value));
    }
}

/// The struct or map at `path`, made if need be. `None` if it is unknown.
pub(super) fn inner<'a>(fields: &'a mut Fields, path: &[&str]) -> Option<&'a mut Fields> {
    path.iter().try_fold(fields, |fields, name| fields.entry(*name).or_insert_with(|| json!({})).as_object_mut())
}

fn each<'a>(fields: &'a mut Fields, list: &str) -> impl Iterator<Item = &'a mut Fields> {
    fields.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}

/// What a pod gets, and a template does not.
fn pod(pod: &mut Fields) {
    let Some(spec) = inner(pod, &["spec"]) else { return };
    set(spec, "enableServiceLinks", json!(true));
    if let Some(grace) =
        spec.get_mut("terminationGracePeriodSeconds").filter(|it| it.as_i64().is_some_and(i64::is_negative))
    {
        *grace = json!(1);
    }
    let on_host_network = spec.get("hostNetwork") == Some(&json!(true));
    for list in ["containers", "initContainers"] {
        for container in each(spec, list) {
            inner(container, &["resources"]).into_iter().for_each(|resources| merge(resources, "limits", "requests"));
            each(container, "ports")
                .filter(|_| on_host_network)
                .for_each(|port| copy(port, "containerPort", "hostPort"));
        }
    }
}

fn pull_policy(container: &mut Fields) {
    let image = container.get("image").and_then(Value::as_str).unwrap_or_default();
    let (name, digest) = image.split_once('@').map_or((image, None), |(name, digest)| (name, Some(digest)));
    let tag = name.rsplit_once(':').map(|(_, tag)| tag).filter(|tag| !tag.contains('/'));
    let policy = match (tag, digest) {
        _ if image == UNKNOWN => UNKNOWN,
        (Some("latest"), _) | (None, None) => "Always",
        _ => "IfNotPresent",
    };
    set(container, "imagePullPolicy", json!(policy));
}

/// What a Job gets, and a CronJob's template does not.
fn job(job: &mut Fields) {
    let name = job.get("metadata").and_then(|metadata| metadata.get("name")).cloned().unwrap_or(json!(UNKNOWN));
    let Some(spec) = inner(job, &["spec"]) else { return };
    if !spec.contains_key("parallelism") {
        set(spec, "completions", json!(1));
    }
    let retries = if spec.contains_key("backoffLimitPerIndex") { i32::MAX } else { 6 };
    let replacement = if spec.contains_key("podFailurePolicy") { "Failed" } else { "TerminatingOrFailed" };
    let defaults = [
        ("parallelism", json!(1)),
        ("backoffLimit", json!(retries)),
        ("completionMode", json!("NonIndexed")),
        ("suspend", json!(false)),
        ("manualSelector", json!(false)),
        ("podReplacementPolicy", json!(replacement)),
    ];
    defaults.into_iter().for_each(|(name, value)| set(spec, name, value));
    if spec.get("manualSelector") == Some(&json!(false)) {
        spec.insert("selector".to_owned(), json!(UNKNOWN));
        let Some(labels) = inner(spec, &["template", "metadata", "labels"]) else { return };
        for prefix in ["", "batch.kubernetes.io/"] {
            set(labels, &format!("{prefix}job-name"), name.clone());
            set(labels, &format!("{prefix}controller-uid"), json!(UNKNOWN));
        }
    }
    inherit_labels(job);
}

/// An object without labels gets those of its pods.
fn inherit_labels(object: &mut Fields) -> Option<Value> {
    let labels = object.get("spec")?.pointer("/template/metadata/labels")?.clone();
    set(inner(object, &["metadata"])?, "labels", labels.clone());
    Some(labels)
}

fn controller(controller: &mut Fields) {
    if let Some((labels, spec)) = inherit_labels(controller).zip(inner(controller, &["spec"])) {
        set(spec, "selector", labels);
    }
}

fn scaling(behavior: &mut Fields) {
    let policy = |kind, value| json!({"type": kind, "value": value, "periodSeconds": 15});
    if let Some(up) = inner(behavior, &["scaleUp"]) {
        set(up, "stabilizationWindowSeconds", json!(0));
        set(up, "policies", json!([policy("Pods", 4), policy("Percent", 100)]));
    }
    if let Some(down) = inner(behavior, &["scaleDown"]) {
        set(down, "policies", json!([policy("Percent", 100)]));
    }
}

fn service(spec: &mut Fields) {
    if is(spec, "sessionAffinity", "ClientIP") {
        set(spec, "sessionAffinityConfig", json!({}));
    } else {
        spec.remove("sessionAffinityConfig");
    }
    if is(spec, "type", "ExternalName") {
        return;
    }
    set(spec, "internalTrafficPolicy", json!("Cluster"));
    ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"].iter().for_each(|name| set(spec, name, json!(UNKNOWN)));
    if is(spec, "type", "LoadBalancer") {
        set(spec, "allocateLoadBalancerNodePorts", json!(true));
        if is(spec, "externalTrafficPolicy", "Local") {
            set(spec, "healthCheckNodePort", json!(UNKNOWN));
        }
    }
    if !is(spec, "type", "ClusterIP") || spec.contains_key("externalIPs") {
        set(spec, "externalTrafficPolicy", json!("Cluster"));
    }
    if !is(spec, "type", "ClusterIP") && spec.get("allocateLoadBalancerNodePorts") != Some(&json!(false)) {
        each(spec, "ports").for_each(|port| set(port, "nodePort", json!(UNKNOWN)));
    }
}

fn node(spec: &mut Fields) {
    // Admission adds a taint of its own.
    spec.insert("taints".to_owned(), json!(UNKNOWN));
    let first = spec.get("podCIDRs").and_then(|ranges| ranges.get(0)).cloned();
    // Where the two fields disagree, the older one wins.
    match spec.get("podCIDR").cloned() {
        Some(range) if Some(&range) != first.as_ref() => drop(spec.insert("podCIDRs".to_owned(), json!([range]))),
        _ => first.into_iter().for_each(|range| set(spec, "podCIDR", range)),
    }
}

/// A claim has its source in both fields, or in neither. One in a template, whose status is known, is left as it is.
fn claim(claim: &mut Fields) {
    claim.extend([("apiVersion".to_owned(), json!("v1")), ("kind".to_owned(), json!("PersistentVolumeClaim"))]);
    let is_template = !is(claim, "status", UNKNOWN);
    let Some(spec) = inner(claim, &["spec"]).filter(|_| !is_template) else { return };
    // The server drops a source in another namespace, and an old-style one that is neither a claim nor a snapshot.
    if spec.get("dataSourceRef").and_then(|source| source.get("namespace")).is_some_and(|name| name != "") {
        spec.remove("dataSourceRef");
    }
    let is_supported = |source: &Value| {
        let part = |name| source.get(name).and_then(Value::as_str).unwrap_or_default();
        matches!(
            (part("apiGroup"), part("kind")),
            ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot") | (UNKNOWN, _) | (_, UNKNOWN)
        )
    };
    if !spec.contains_key("dataSourceRef") && !spec.get("dataSource").is_some_and(is_supported) {
        spec.remove("dataSource");
    }
    copy(spec, "dataSource", "dataSourceRef");
    copy(spec, "dataSourceRef", "dataSource");
}

fn secret(secret: &mut Fields) {
    match secret.remove("stringData") {
        Some(Value::Object(texts)) => {
            let encode = |text: &str| {
                if text == UNKNOWN { text.to_owned() } else { base64::prelude::BASE64_STANDARD.encode(text) }
            };
            let encoded = texts.into_iter().map(|(key, text)| (key, json!(encode(text.as_str().unwrap_or_default()))));
            if let Some(data) = inner(secret, &["data"]) {
                data.extend(encoded);
            }
        }
        Some(unknown) => drop(secret.insert("data".to_owned(), unknown)),
        None => {}
    }
}

fn namespace(namespace: &mut Fields) {
    let name = namespace.get("metadata").and_then(|metadata| metadata.get("name")).cloned();
    if let Some((name, labels)) = name.zip(inner(namespace, &["metadata", "labels"])) {
        labels.insert(NAMESPACE_NAME_LABEL.to_owned(), name);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::bundled;

    #[test]
    fn every_default_names_a_field_of_its_type() {
        let model = bundled::model("1.34".parse().unwrap());
        let table = TABLE.as_object().unwrap();
        assert!(table.len() > 50);
        for (name, defaults) in table {
            for field in defaults.as_object().unwrap().keys() {
                assert!(model.types().any(|of| of.name() == Some(name) && of.field(field).is_some()), "{name}.{field}");
            }
        }
    }
}
