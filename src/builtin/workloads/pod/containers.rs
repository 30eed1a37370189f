//! Containers, init containers and sidecars.

use super::{Pod, claims, env, mounts, ports, probes, resources, security};
use crate::builtin::workloads::fields::{required_choice, set_fields};
use crate::cursor::{Cursor, unique_by};
use crate::finding::rules;
use crate::format::name::dns_label;
use crate::meta::{ALLOWED_VALUE, DUPLICATE_ITEM, REQUIRED, TOO_MANY};

rules! {
    /// A container's name is a DNS label that no other container or init container of the pod has.
    CONTAINER_NAME = Error("container-name", 1, pod!("- name: web", "  image: envoy"));
    /// Every container names an image. In a Pod the name has no space around it.
    CONTAINER_IMAGE = Error("container-image", 1, pod!("- name: proxy"));
    /// An init container runs to its end before the others start, so it has no probes and no lifecycle hooks. With
    /// `restartPolicy: Always` it is a sidecar, and can have them.
    INIT_CONTAINER = Error(
        "init-container-field", 1,
        pod!("initContainers:", "- name: setup", "  image: busybox", "  readinessProbe: {tcpSocket: {port: 80}}"),
    );
    /// A container's restart settings fit its role and its pod. Before 1.35 only an init container has a
    /// `restartPolicy`, and only `Always`. A pod that never restarts cannot restart a container to resize it.
    CONTAINER_RESTART = Error(
        "container-restart", 1,
        container!("resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]\n  restartPolicy: Never"),
    );
}

pub(super) const PULL_POLICIES: &[&str] = &["Always", "IfNotPresent", "Never"];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Main,
    Init,
    Sidecar,
}

pub(super) fn containers(pod: &Pod<'_>) {
    for item in pod.init_containers.items() {
        container(item, init_role(item), pod);
    }
    for item in pod.containers.items() {
        container(item, Role::Main, pod);
    }
    // The server reports a shared name at the init container.
    let names = pod.containers.items().chain(pod.init_containers.items()).map(|item| item.field("name"));
    unique_by(names.filter_map(|name| Some((name.str()?, name))), &CONTAINER_NAME, |name| {
        format!("two containers are named {}", name.shown())
    });
    ports::conflicts(pod);
}

fn init_role(container: Cursor<'_>) -> Role {
    let policy = restart_policy(container.field("restartPolicy"), Role::Init);
    if policy.is("Always") || policy.is_unknown() { Role::Sidecar } else { Role::Init }
}

fn container<'a>(container: Cursor<'a>, role: Role, pod: &Pod<'a>) {
    container.field("name").nonzero().required(&CONTAINER_NAME).conforms(dns_label, &CONTAINER_NAME);
    image(container.field("image").nonzero().required(&CONTAINER_IMAGE), pod);
    for (name, value) in set_fields(container) {
        match name {
            "lifecycle" | "livenessProbe" | "readinessProbe" | "startupProbe" if role == Role::Init => {
                value
                    .report(&INIT_CONTAINER, format!("an init container cannot have {}", value.name()))
                    .help("set `restartPolicy: Always` to make it a sidecar");
            }
            "env" => env::variables(value, pod),
            "envFrom" => env::sources(value),
            "imagePullPolicy" => _ = value.nonzero().one_of(PULL_POLICIES, &ALLOWED_VALUE),
            "lifecycle" => probes::lifecycle(value, pod.spec),
            "livenessProbe" | "startupProbe" => probes::fatal_probe(value),
            "ports" => ports::ports(value, pod),
            "readinessProbe" => probes::readiness_probe(value),
            "resizePolicy" => resize_policies(value.since(33), pod.spec),
            "resources" => {
                resources::container_resources(value);
                claims::container_claims(value.field("claims").since(34), &pod.claims);
            }
            "restartPolicy" if role == Role::Main => _ = restart_policy(value, role),
            // An init container without a policy of its own has its rules ignored.
            "restartPolicyRules" if role == Role::Main || !container.field("restartPolicy").is_absent() => {
                restart_rules(value.since(35).nonzero(), container)
            }
            "securityContext" => security::container_security(value, pod.spec),
            "terminationMessagePolicy" => {
                value.nonzero().one_of(&["File", "FallbackToLogsOnError"], &ALLOWED_VALUE);
            }
            "volumeDevices" => mounts::devices(value, container, &pod.volumes),
            "volumeMounts" => mounts::mounts(value, container, &pod.volumes),
            _ => {}
        }
    }
}

fn image(image: Cursor<'_>, pod: &Pod<'_>) {
    let is_padded = !pod.is_template() && image.str().is_some_and(|name| name.trim() != name);
    image.fail_if(is_padded, &CONTAINER_IMAGE, || format!("{} has space before or after it", image.shown()));
}

fn restart_policy(policy: Cursor<'_>, role: Role) -> Cursor<'_> {
    match (policy.scope().version().minor(), role) {
        (35.., _) => policy.one_of(&["Always", "OnFailure", "Never"], &CONTAINER_RESTART),
        // This version drops what the others before it refuse.
        (34, _) => policy,
        (_, Role::Main) => policy.forbidden("outside `initContainers` before Kubernetes 1.35", &CONTAINER_RESTART),
        _ => policy.one_of(&["Always"], &CONTAINER_RESTART),
    }
}

fn restart_rules(rules: Cursor<'_>, container: Cursor<'_>) {
    if rules.is_present() {
        container.field("restartPolicy").required(&CONTAINER_RESTART);
    }
    let actions: &[&str] = if rules.version_at_least(36) { &["Restart", "RestartAllContainers"] } else { &["Restart"] };
    for rule in rules.max_items(20, &TOO_MANY).items() {
        required_choice(rule, "action", actions);
        let exit_codes = rule.field("exitCodes").required(&REQUIRED);
        required_choice(exit_codes, "operator", &["In", "NotIn"]);
        exit_codes.field("values").max_items(255, &TOO_MANY);
    }
}

fn resize_policies(policies: Cursor<'_>, spec: Cursor<'_>) {
    let pod_policy = spec.field("restartPolicy");
    for policy in policies.items() {
        required_choice(policy, "resourceName", &["cpu", "memory"]);
        let restart = required_choice(policy, "restartPolicy", &["NotRequired", "RestartContainer"]);
        if restart.is("RestartContainer") && pod_policy.is("Never") {
            restart
                .report(&CONTAINER_RESTART, "a pod that never restarts can only be resized with `NotRequired`")
                .related(pod_policy, "the pod's policy");
        }
    }
    let resources = policies.items().map(|policy| policy.field("resourceName"));
    unique_by(resources.filter_map(|name| Some((name.str()?, name))), &DUPLICATE_ITEM, |name| {
        format!("{} has two resize policies", name.shown())
    });
}
