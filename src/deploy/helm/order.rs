//! What fails because of the order in which helm installs a release's objects.

use foldhash::HashMap;

use super::rules::{HELM_CRD_ORDER, HELM_HOOK_ORDER};
use crate::document::Value;
use crate::finding::{Finding, Region};
use crate::wording::quote;

const HOOK: &str = "helm.sh/hook";
/// The path to each kind of reference within a pod's spec, and the key that has the name. `*` is each item.
const POD_NEEDS: [(&str, &str, &str); 6] = [
    ("ServiceAccount", "", "serviceAccountName"),
    ("ConfigMap", "volumes.*.configMap", "name"),
    ("Secret", "volumes.*.secret", "secretName"),
    ("PersistentVolumeClaim", "volumes.*.persistentVolumeClaim", "claimName"),
    ("ConfigMap", "volumes.*.projected.sources.*.configMap", "name"),
    ("Secret", "volumes.*.projected.sources.*.secret", "name"),
];
const CONTAINER_NEEDS: [(&str, &str, &str); 4] = [
    ("ConfigMap", "envFrom.*.configMapRef", "name"),
    ("Secret", "envFrom.*.secretRef", "name"),
    ("ConfigMap", "env.*.valueFrom.configMapKeyRef", "name"),
    ("Secret", "env.*.valueFrom.secretKeyRef", "name"),
];

/// The events on which `object` is a hook. An ordinary object has none.
pub(super) fn hook_events(object: &Value) -> Vec<&str> {
    annotation(object, HOOK).into_iter().flat_map(|events| events.split(',')).map(str::trim).collect()
}

fn annotation<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    Some(object.find(&["metadata", "annotations", key])?.text())
}

fn name_of(object: &Value) -> Option<&Value> {
    object.find(&["metadata", "name"])
}

/// When a `pre-install` hook is made: by weight, and then by name. `None` comes after all of them.
fn turn(object: &Value) -> Option<(i64, &str)> {
    let weight = annotation(object, "helm.sh/hook-weight").and_then(|weight| weight.parse().ok()).unwrap_or(0);
    hook_events(object).contains(&"pre-install").then(|| (weight, name_of(object).map_or("", Value::text)))
}

pub(super) fn hook_order(objects: &[Value], namespace: &str) -> Vec<Finding> {
    let namespace_of = |object: &Value| {
        let own = object.find(&["metadata", "namespace"]).and_then(Value::as_str);
        own.filter(|own| !own.is_empty()).unwrap_or(namespace).to_owned()
    };
    let mut findings = Vec::new();
    for (hook, own_turn, pod) in objects.iter().filter_map(|hook| Some((hook, turn(hook)?, awaited_pod(hook)?))) {
        for (kind, name) in needs(pod) {
            let is_it = |object: &&Value| {
                object.str_at("kind") == Some(kind)
                    && name_of(object).is_some_and(|own| own.text() == name.text())
                    && namespace_of(object) == namespace_of(hook)
            };
            let comes_later = |object| turn(object).is_none_or(|turn| turn > own_turn);
            let Some(made) = objects.iter().find(is_it).filter(|_| objects.iter().filter(is_it).all(comes_later))
            else {
                continue;
            };
            let message = format!("this hook needs the {kind} {}, which helm makes after it", quote(name.text()));
            let finding = Finding::new(&HELM_HOOK_ORDER, message)
                .at_origin(name.origin())
                .with_related_region(Region::of_origin(made.get("kind").unwrap_or(made).origin()), "made later")
                .with_help(format!("make the {kind} a `pre-install` hook with a lower `helm.sh/hook-weight`"));
            findings.push(finding);
        }
    }
    findings
}

/// Helm waits for these two kinds alone.
fn awaited_pod(hook: &Value) -> Option<&Value> {
    match (hook.str_at("apiVersion")?, hook.str_at("kind")?) {
        ("v1", "Pod") => hook.get("spec"),
        ("batch/v1", "Job") => hook.find(&["spec", "template", "spec"]),
        _ => None,
    }
}

/// The kind and name of each object without which the pod cannot start.
fn needs(pod: &Value) -> Vec<(&'static str, &Value)> {
    let containers = ["initContainers.*", "containers.*"].into_iter().flat_map(|path| all_at(pod, path));
    let owners = containers.map(|container| (container, &CONTAINER_NEEDS[..])).chain([(pod, &POD_NEEDS[..])]);
    let mut needs = Vec::new();
    for (owner, &(kind, path, key)) in owners.flat_map(|(owner, table)| table.iter().map(move |row| (owner, row))) {
        let required = all_at(owner, path)
            .into_iter()
            .filter(|it| it.get("optional").is_none_or(|it| it.as_bool() == Some(false)));
        let names = required.filter_map(|reference| reference.get(key)).filter(|name| name.as_str().is_some());
        needs.extend(
            names.map(|name| (kind, name)).filter(|(kind, name)| (*kind, name.text()) != ("ServiceAccount", "default")),
        );
    }
    needs
}

fn all_at<'a>(value: &'a Value, path: &str) -> Vec<&'a Value> {
    path.split_terminator('.').fold(vec![value], |reached, step| match step {
        "*" => reached.into_iter().flat_map(Value::items).collect(),
        key => reached.into_iter().filter_map(|value| value.get(key)).collect(),
    })
}

/// `installed` are the CRDs in `crds/`, and `served` the cluster's `group/version/Kind`s.
pub(super) fn crd_order(templated: &[Value], installed: &[Value], served: &[String]) -> Vec<Finding> {
    let mut late: HashMap<_, _> = templated.iter().filter_map(|object| Some((defined_by(object)?, object))).collect();
    for kind in installed.iter().filter_map(defined_by) {
        late.remove(&kind);
    }
    let too_early = |object: &Value| {
        let (api_version, kind) = (object.str_at("apiVersion")?, object.get("kind")?);
        let definition = late.get(&(api_version.split_once('/')?.0, kind.text()))?;
        let is_spared = !hook_events(object).is_empty() || served.contains(&format!("{api_version}/{}", kind.text()));
        let message =
            format!("helm cannot install this {}, since its CRD is a template of the same release", kind.text());
        let finding = Finding::new(&HELM_CRD_ORDER, message)
            .at_origin(kind.origin())
            .with_related_region(Region::of_origin(definition.get("kind")?.origin()), "the CRD")
            .with_help("move the CRD to `crds/`, or make this object a `post-install,post-upgrade` hook");
        (!is_spared).then_some(finding)
    };
    templated.iter().filter_map(too_early).collect()
}

/// The group and kind, if `object` is a CRD.
fn defined_by(object: &Value) -> Option<(&str, &str)> {
    let spec = object.get("spec").filter(|_| object.str_at("kind") == Some("CustomResourceDefinition"))?;
    Some((spec.str_at("group")?, spec.get("names")?.str_at("kind")?))
}
