//! The facts of pods: their labels and named ports, what they mount and read, and who selects them.

use std::borrow::Cow;
use std::sync::Arc;

use super::facts::{Digest, Members, Namespace, PODS, Pods, Reference, Wanted, digest, is_unknown, target, text};
use super::gather::{LONGEST_NAME, Notes, items};
use crate::document::{Node, ValueKind};
use crate::finding::Place;

impl Notes {
    pub(super) fn workload(&mut self, spec: Node<'_>) {
        let template = spec.get("template").or_else(|| spec.find(&["jobTemplate", "spec", "template"]));
        template.into_iter().for_each(|template| self.pod(template));
        if self.complete {
            self.refer("Service", spec.get("serviceName"), None, None);
            // Others may mount the claims that a StatefulSet makes.
            self.claims_of_replicas(spec);
        }
    }

    fn claims_of_replicas(&mut self, spec: Node<'_>) -> Option<()> {
        const MOST_REPLICAS: i64 = 100;
        let owner = spec.parent()?.get("metadata")?.str_at("name").filter(|name| name.len() <= LONGEST_NAME)?;
        let replicas = spec.get("replicas").and_then(Node::as_i64).unwrap_or(1).clamp(1, MOST_REPLICAS);
        for claim in items(spec, "volumeClaimTemplates").filter_map(|claim| claim.get("metadata")?.str_at("name")) {
            let name = |ordinal| format!("{claim}-{owner}-{ordinal}");
            self.implied.extend((0..replicas).map(|ordinal| target("PersistentVolumeClaim", Some(&name(ordinal)))));
        }
        None
    }

    /// A pod, or a template of one.
    pub(super) fn pod(&mut self, pod: Node<'_>) {
        let metadata = pod.get("metadata");
        let labels =
            metadata.and_then(|metadata| if is_unknown(metadata) { Some(metadata) } else { metadata.get("labels") });
        self.pods = labels.map(|labels| digests(labels, |_| true).map_or(Pods::Unknown, Pods::Labelled));
        let Some(spec) = pod.get("spec") else { return };

        let lists = [spec.get("containers"), spec.get("initContainers")].into_iter().flatten();
        let containers = lists.clone().flat_map(Node::items);
        let is_open =
            is_unknown(spec) || lists.chain(containers.clone()).any(is_unknown) || metadata.is_some_and(gets_sidecar);
        let ports = containers.clone().filter_map(|container| container.get("ports"));
        let names =
            ports.flat_map(|ports| ports.items().chain(is_unknown(ports).then_some(ports))).filter_map(|port| {
                if is_unknown(port) { Some(None) } else { port.get("name").map(|name| named_port(name, port)) }
            });
        self.members = if is_open { Members::Unknown } else { Members::of(names) };

        containers.for_each(|container| self.environment(container));
        items(spec, "volumes").for_each(|volume| self.volume(volume));
        if self.complete {
            self.refer("ServiceAccount", spec.get("serviceAccountName").or(spec.get("serviceAccount")), None, None);
            items(spec, "imagePullSecrets").for_each(|secret| self.refer("Secret", secret.get("name"), None, None));
        }
    }

    fn environment(&mut self, container: Node<'_>) {
        for source in items(container, "env").filter_map(|variable| variable.get("valueFrom")) {
            self.keys_of("ConfigMap", source.get("configMapKeyRef"));
            self.keys_of("Secret", source.get("secretKeyRef"));
        }
        if self.complete {
            for source in items(container, "envFrom") {
                self.keys_of("ConfigMap", source.get("configMapRef"));
                self.keys_of("Secret", source.get("secretRef"));
            }
        }
    }

    fn volume(&mut self, volume: Node<'_>) {
        let projected = volume.get("projected").into_iter().flat_map(|projected| items(projected, "sources"));
        for source in projected.chain([volume]) {
            self.keys_of("ConfigMap", source.get("configMap"));
            self.keys_of("Secret", source.get("secret"));
        }
        if self.complete {
            let claim = volume.find(&["persistentVolumeClaim", "claimName"]).filter(|_| !is_replaced(volume));
            self.refer("PersistentVolumeClaim", claim, None, None);
        }
    }

    /// A reference to a ConfigMap or Secret, with its `key` or `items`, unless it is optional.
    fn keys_of(&mut self, kind: &'static str, source: Option<Node<'_>>) {
        let is_required = |flag: Node<'_>| flag.as_bool() == Some(false) || flag.kind() == ValueKind::Null;
        if let Some(source) = source.filter(|source| source.get("optional").is_none_or(is_required)) {
            let keys = items(source, "items").chain([source]).filter_map(|item| item.get("key"));
            self.refer(kind, source.get("name").or(source.get("secretName")), None, keys);
        }
    }

    /// In a complete input, some pod must have these labels.
    pub(super) fn selector(&mut self, labels: Option<Node<'_>>) {
        // The cluster's own pods are part of no release.
        if let Some(labels) = labels.filter(|_| self.complete && self.namespace != Namespace::named("kube-system")) {
            self.select(labels, [(None, labels)]);
        }
    }

    /// The pods that a Service selects must have the ports that it names.
    pub(super) fn target_ports<'a>(&mut self, ports: impl Iterator<Item = Node<'a>>, selector: Option<Node<'_>>) {
        let is_name = |name: &Node<'_>| name.as_str().is_some_and(|text| text.parse::<u32>().is_err());
        let named = |port: Node<'a>| {
            let name = port.get("targetPort").filter(is_name)?;
            Some((Some(named_port(name, port)?.into()), name))
        };
        let mut names = ports.filter_map(named).peekable();
        if let Some(selector) = selector.filter(|_| names.peek().is_some()) {
            self.select(selector, names);
        }
    }

    /// `needs` are the members that the selected pods must have, each with the place that asks for it.
    fn select<'a>(&mut self, labels: Node<'_>, needs: impl IntoIterator<Item = (Option<Box<str>>, Node<'a>)>) {
        let selector = digests(labels, |key| !is_set_by_controller(key)).filter(|labels| !labels.is_empty());
        let Some(selector) = selector.map(Arc::<[Digest]>::from) else { return };
        let (target, namespace) = (digest((PODS, &selector)), self.namespace);
        self.references.extend(needs.into_iter().map(|(member, at)| Reference {
            target,
            namespace,
            is_foreign: false,
            wanted: Wanted::Pods { selector: selector.clone() },
            member,
            place: Place::of(at),
        }));
    }
}

/// A StatefulSet's claim template takes the place of the volume of the same name.
fn is_replaced(volume: Node<'_>) -> bool {
    const MOST_SEARCHED: usize = 100;
    let workload = volume.lineage().nth(4);
    let claims = workload.into_iter().flat_map(|spec| items(spec, "volumeClaimTemplates")).take(MOST_SEARCHED);
    claims.filter_map(|claim| claim.get("metadata")?.str_at("name")).any(|name| Some(name) == volume.str_at("name"))
}

/// A port is found by name and protocol together: `http`, or `dns/UDP`.
fn named_port<'a>(name: Node<'a>, port: Node<'_>) -> Option<Cow<'a, str>> {
    match port.get("protocol") {
        Some(protocol) if is_unknown(protocol) => None,
        protocol => Some(match protocol.and_then(text) {
            None | Some("TCP") => text(name)?.into(),
            Some(protocol) => format!("{}/{protocol}", text(name)?).into(),
        }),
    }
}

/// The labels with a wanted key, sorted; `None` if one is unknown.
fn digests(labels: Node<'_>, is_wanted: impl Fn(&str) -> bool) -> Option<Box<[Digest]>> {
    if labels.descendants().any(is_unknown) {
        return None;
    }
    let mut digests = Vec::with_capacity(labels.len());
    digests.extend(labels.entries().filter(|(key, _)| is_wanted(key)).map(|(key, value)| digest((key, text(value)))));
    digests.sort_unstable();
    Some(digests.into())
}

fn is_set_by_controller(key: &str) -> bool {
    matches!(
        key.rsplit_once('/').unwrap_or(("", key)),
        ("statefulset.kubernetes.io" | "batch.kubernetes.io" | "apps.kubernetes.io", _)
            | ("", "job-name" | "controller-uid" | "controller-revision-hash" | "pod-template-hash")
            | ("", "rollouts-pod-template-hash")
    )
}

/// Whether the pod asks a webhook for one more container, whose ports we cannot know.
fn gets_sidecar(metadata: Node<'_>) -> bool {
    let maps = [metadata.get("annotations"), metadata.get("labels")].into_iter().flatten();
    maps.flat_map(Node::entries).any(|(key, value)| {
        (key.ends_with("inject") || key == "dapr.io/enabled") && !matches!(value.text(), "false" | "disabled")
    })
}
