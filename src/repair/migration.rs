//! Moving an object from a retired `apiVersion` to its successor.

use super::entry::{Entry, New, new_line};
use super::rewrite::{Rewrite, as_written};
use crate::document::{Node, ValueKind};
use crate::finding::Safety::{Safe, Unsafe};
use crate::finding::{Fix, Safety};

/// Kinds whose successor reads every beta version as it was.
const UNCHANGED: &str = "APIService CSIDriver CSINode CSIStorageCapacity ClusterRole ClusterRoleBinding \
    ControllerRevision CronJob FlowSchema IPAddress IngressClass Lease NetworkPolicy PriorityClass Role RoleBinding \
    RuntimeClass ServiceCIDR StorageClass ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding VolumeAttachment \
    VolumeAttributesClass";

/// Safe only if `successor` reads the object the same way.
pub(crate) fn migrate(object: Node<'_>, successor: &str) -> Option<Fix> {
    as_written(object.get("apiVersion")?, |api_version, mut rewrite| {
        rewrite.respell(api_version, successor)?;
        let safety = restructure(&mut rewrite, api_version.parent()?, api_version.text())?;
        rewrite.finish(safety, format!("Move to `{successor}`"))
    })
}

/// `None` if the successor needs what only the writer can supply.
fn restructure(rewrite: &mut Rewrite<'_>, object: Node<'_>, old: &str) -> Option<Safety> {
    let has = |path: &[&str]| object.find(path).is_some();
    let safe_if = |holds: bool| if holds { Safe } else { Unsafe };
    Some(match object.str_at("kind")? {
        kind @ ("Deployment" | "DaemonSet" | "ReplicaSet" | "StatefulSet") => {
            // These two waited for their pods to be deleted, and now roll them.
            let now_rolls = matches!(kind, "DaemonSet" | "StatefulSet") && old.ends_with("beta1");
            let is_same = !now_rolls || has(&["spec", "updateStrategy", "type"]);
            workload(rewrite, object.get("spec")?)?.max(safe_if(is_same))
        }
        "Ingress" => ingress(rewrite, object.get("spec")?)?,
        "HorizontalPodAutoscaler" if old.ends_with("v2beta1") => {
            let metrics: Vec<_> = items(object.find(&["spec", "metrics"])).collect();
            metrics.iter().try_for_each(|&entry| metric(rewrite, entry))?;
            safe_if(metrics.is_empty())
        }
        "HorizontalPodAutoscaler" => Safe,
        // An empty selector selected no pod, and now selects all.
        "PodDisruptionBudget" => safe_if(
            object
                .find(&["spec", "selector"])
                .is_none_or(|selector| selector.entries().any(|(_, requirements)| requirements.len() > 0)),
        ),
        "PriorityLevelConfiguration" => match object.find(&["spec", "limited", "assuredConcurrencyShares"]) {
            Some(shares) => rewrite.respell(shares.key()?, "nominalConcurrencyShares").map(|()| Unsafe)?,
            None => {
                safe_if(object.find(&["spec", "limited", "nominalConcurrencyShares"]).and_then(Node::as_i64) != Some(0))
            }
        },
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => {
            let all_set = |fields: &[&str]| {
                items(object.get("webhooks")).all(|hook| fields.iter().all(|field| hook.get(field).is_some()))
            };
            all_set(&["sideEffects", "admissionReviewVersions"]).then_some(())?;
            safe_if(all_set(&["failurePolicy", "matchPolicy", "timeoutSeconds"]))
        }
        "CustomResourceDefinition" if has(&["spec", "version"]) || has(&["spec", "validation"]) => return None,
        kind => safe_if(old.contains("beta") && UNCHANGED.split_whitespace().any(|unchanged| unchanged == kind)),
    })
}

fn items(list: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    list.into_iter().flat_map(Node::items)
}

fn workload(rewrite: &mut Rewrite<'_>, spec: Node<'_>) -> Option<Safety> {
    let dropped: Vec<_> = ["rollbackTo", "templateGeneration"].iter().filter_map(|name| spec.get(name)).collect();
    dropped.iter().try_for_each(|&field| rewrite.remove(Entry::of(field)?))?;
    match spec.get("selector") {
        Some(_) => Some(if dropped.is_empty() { Safe } else { Unsafe }),
        None => selector_from_template(rewrite, spec).map(|()| Unsafe),
    }
}

/// Gives a workload the selector that the old versions defaulted to.
pub(crate) fn add_selector(spec: Node<'_>) -> Option<Fix> {
    as_written(spec.get("template")?.key()?, |template, mut rewrite| {
        selector_from_template(&mut rewrite, template.parent()?)?;
        rewrite.finish(Unsafe, "Select the template's labels")
    })
}

fn selector_from_template(rewrite: &mut Rewrite<'_>, spec: Node<'_>) -> Option<()> {
    let template = Entry::named(spec, "template").filter(|_| spec.get("selector").is_none())?;
    let labels = New::copy_of(template.value.find(&["metadata", "labels"])?)?;
    let selector = template.sibling("selector", &New::Mapping(vec![("matchLabels", labels)]));
    let separator = if template.is_flow() { ", ".to_owned() } else { new_line(template.column()) };
    let start = template.bytes().start;
    rewrite.replace(start..start, &(selector + &separator));
    Some(())
}

fn ingress(rewrite: &mut Rewrite<'_>, spec: Node<'_>) -> Option<Safety> {
    if let Some(default) = spec.get("backend") {
        rewrite.respell(default.key()?, "defaultBackend")?;
        backend(rewrite, default)?;
    }
    for path in items(spec.get("rules")).flat_map(|rule| items(rule.find(&["http", "paths"]))) {
        backend(rewrite, path.get("backend")?)?;
        if path.get("pathType").is_none() {
            path_type(rewrite, path)?;
        }
    }
    Some(Unsafe)
}

/// For an Ingress that has the new `apiVersion` and the old `serviceName` and `servicePort`, of which `key` is one.
pub(crate) fn nest_backend(key: Node<'_>) -> Option<Fix> {
    as_written(key, |key, mut rewrite| {
        backend(&mut rewrite, key.parent()?)?;
        rewrite.finish(Unsafe, "Name the backend under `service`")
    })
}

fn backend(rewrite: &mut Rewrite<'_>, backend: Node<'_>) -> Option<()> {
    let Some(name) = backend.get("serviceName") else { return Some(()) };
    let port = backend.get("servicePort")?;
    let port_field = if port.kind() == ValueKind::Integer { "number" } else { "name" };
    let port_value = New::Mapping(vec![(port_field, New::copy_of(port)?)]);
    let service = New::Mapping(vec![("name", New::copy_of(name)?), ("port", port_value)]);
    rewrite.replace_entry(Entry::of(name)?, "service", &service)?;
    rewrite.remove(Entry::of(port)?)
}

/// Gives an Ingress's path the type that the old versions defaulted to.
pub(crate) fn add_path_type(path: Node<'_>) -> Option<Fix> {
    as_written(path.get("backend")?.key()?, |backend, mut rewrite| {
        path_type(&mut rewrite, backend.parent().filter(|path| path.get("pathType").is_none())?)?;
        rewrite.finish(Unsafe, "Add `pathType: ImplementationSpecific`")
    })
}

fn path_type(rewrite: &mut Rewrite<'_>, path: Node<'_>) -> Option<()> {
    let beside = Entry::named(path, "path").or_else(|| Entry::all(path).last())?;
    rewrite.add_after(beside, &beside.sibling("pathType", &New::Word("ImplementationSpecific")));
    Some(())
}

/// An item of a HorizontalPodAutoscaler's `metrics`, whose name and target have moved into mappings of their own.
fn metric(rewrite: &mut Rewrite<'_>, metric: Node<'_>) -> Option<()> {
    const TARGETS: [(&str, &str, &str); 4] = [
        ("targetAverageUtilization", "Utilization", "averageUtilization"),
        ("targetAverageValue", "AverageValue", "averageValue"),
        ("averageValue", "AverageValue", "averageValue"),
        ("targetValue", "Value", "value"),
    ];
    let (_, source) = metric.entries().find(|(_, source)| source.kind() == ValueKind::Object)?;
    if let Some(described) = source.get("target") {
        // The new form is there already.
        if described.get("type").is_some() {
            return Some(());
        }
        rewrite.respell(described.key()?, "describedObject")?;
    }
    if let Some(name) = source.get("metricName") {
        let mut identifier = vec![("name", New::copy_of(name)?)];
        if let Some(selector) = source.get("metricSelector").or_else(|| source.get("selector")) {
            identifier.push(("selector", New::copy_of(selector)?));
            rewrite.remove(Entry::of(selector)?)?;
        }
        rewrite.replace_entry(Entry::of(name)?, "metric", &New::Mapping(identifier))?;
    }
    let mut targets = TARGETS.iter().filter_map(|(old, sort, new)| Some((source.get(old)?, *sort, *new)));
    let (amount, sort, field) = targets.next()?;
    let target = New::Mapping(vec![("type", New::Word(sort)), (field, New::copy_of(amount)?)]);
    rewrite.replace_entry(Entry::of(amount)?, "target", &target)?;
    targets.try_for_each(|(unused, ..)| rewrite.remove(Entry::of(unused)?))
}
