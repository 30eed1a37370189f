//! Containers, init containers and sidecars.

use super::context::{PULL_POLICIES, Pod};
use super::{claims, env, mounts, ports, probes, resources, security};
use crate::cursor::{Cursor, unique_by};
use crate::finding::rules;
use crate::format::name::dns_label;
use crate::gate::Gate;
use crate::meta::{ALLOWED_VALUE, DUPLICATE_ITEM, REQUIRED, TOO_MANY, required_choice};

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
    /// `restartPolicy`, and only `Always`. A pod that never restarts cannot restart a container to resize it, and
    /// from 1.36 neither can an init container that is no sidecar.
    CONTAINER_RESTART = Error(
        "container-restart", 1,
        container!("resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]\n  restartPolicy: Never"),
    );
}

#[derive(Clone, Copy, PartialEq)]
enum ContainerRole {
    Main,
    Init,
    Sidecar,
}

pub(super) fn containers(pod: &Pod<'_>) {
    for item in pod.init_containers.items() {
        container(item, init_role(item), pod);
    }
    for item in pod.containers.items() {
        container(item, ContainerRole::Main, pod);
    }
    // The server reports a shared name at the init container.
    let names = pod.containers.items().chain(pod.init_containers.items()).map(|item| item.field("name"));
    unique_by(names.filter_map(|name| Some((name.str()?, name))), &CONTAINER_NAME, |name| {
        format!("two containers are named {}", name.shown())
    });
    ports::conflicts(pod);
}

fn init_role(container: Cursor<'_>) -> ContainerRole {
    let policy = restart_policy(container.field("restartPolicy"), ContainerRole::Init);
    if policy.is("Always") || policy.is_unknown() { ContainerRole::Sidecar } else { ContainerRole::Init }
}

fn container<'a>(container: Cursor<'a>, role: ContainerRole, pod: &Pod<'a>) {
    container.field("name").nonzero().required(&CONTAINER_NAME).conforms(dns_label, &CONTAINER_NAME);
    image(container.field("image").nonzero().required(&CONTAINER_IMAGE), pod);
    for (name, value) in container.set_fields() {
        match name {
            "lifecycle" | "livenessProbe" | "readinessProbe" | "startupProbe" if role == ContainerRole::Init => {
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
            "resizePolicy" => resize_policies(value.behind(Gate::InPlacePodVerticalScaling), pod.spec, role),
            "resources" => {
                resources::container_resources(value);
                claims::container_claims(value.field("claims").behind(Gate::DynamicResourceAllocation), &pod.claims);
            }
            "restartPolicy" if role == ContainerRole::Main => _ = restart_policy(value, role),
            "restartPolicyRules" => restart_rules(value.behind(Gate::ContainerRestartRules).nonzero(), container, role),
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

fn restart_policy(policy: Cursor<'_>, role: ContainerRole) -> Cursor<'_> {
    match role {
        _ if policy.has(Gate::ContainerRestartRules) => {
            policy.one_of(&["Always", "OnFailure", "Never"], &CONTAINER_RESTART)
        }
        // With the gate off, the server drops what earlier releases refuse.
        _ if policy.scope().features().knows(Gate::ContainerRestartRules) => policy,
        ContainerRole::Main => policy.forbidden("outside `initContainers` before Kubernetes 1.35", &CONTAINER_RESTART),
        _ => policy.one_of(&["Always"], &CONTAINER_RESTART),
    }
}

fn restart_rules(rules: Cursor<'_>, container: Cursor<'_>, role: ContainerRole) {
    let is_sidecar = role == ContainerRole::Sidecar && container.field("restartPolicy").is_present();
    if is_sidecar && !rules.has(Gate::RestartAllContainersOnContainerExits) {
        rules.forbidden("in a sidecar before Kubernetes 1.36", &CONTAINER_RESTART);
        return;
    }
    if rules.is_present() {
        container.field("restartPolicy").required(&CONTAINER_RESTART);
    }
    let actions: &[&str] = if rules.has(Gate::RestartAllContainersOnContainerExits) {
        &["Restart", "RestartAllContainers"]
    } else {
        &["Restart"]
    };
    for rule in rules.max_items(20, &TOO_MANY).items() {
        required_choice(rule, "action", actions);
        let exit_codes = rule.field("exitCodes").required(&REQUIRED);
        required_choice(exit_codes, "operator", &["In", "NotIn"]);
        exit_codes.field("values").max_items(255, &TOO_MANY);
    }
}

fn resize_policies(policies: Cursor<'_>, spec: Cursor<'_>, role: ContainerRole) {
    let pod_policy = spec.field("restartPolicy");
    for policy in policies.items() {
        required_choice(policy, "resourceName", &["cpu", "memory"]);
        let restart = required_choice(policy, "restartPolicy", &["NotRequired", "RestartContainer"]);
        if restart.is("RestartContainer") && pod_policy.is("Never") {
            restart
                .report(&CONTAINER_RESTART, "a pod that never restarts can only be resized with `NotRequired`")
                .related(pod_policy, "the pod's policy");
        } else if role == ContainerRole::Init
            && restart.behind(Gate::InitContainerResizeValidation).is("RestartContainer")
        {
            restart.report(
                &CONTAINER_RESTART,
                "an init container that is no sidecar can only be resized with `NotRequired`",
            );
        }
    }
    let resources = policies.items().map(|policy| policy.field("resourceName"));
    unique_by(resources.filter_map(|name| Some((name.str()?, name))), &DUPLICATE_ITEM, |name| {
        format!("{} has two resize policies", name.shown())
    });
}
