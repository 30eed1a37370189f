//! A pod, and the pod template that every controller embeds.

pub(super) mod affinity;
pub(super) mod annotations;
pub(super) mod claims;
pub(super) mod containers;
mod context;
pub(super) mod dns;
pub(super) mod downward;
pub(super) mod env;
pub(super) mod host;
pub(super) mod mounts;
pub(super) mod os;
pub(super) mod pod_level_resources;
pub(super) mod ports;
pub(super) mod probes;
pub(super) mod profiles;
pub(super) mod projections;
pub(super) mod resources;
pub(super) mod security;
pub(super) mod storage_plugins;
pub(super) mod tolerations;
pub(super) mod volume_index;
pub(super) mod volumes;

use std::cell::OnceCell;

use self::context::Pod;
pub(super) use self::context::{PodOwner, container_names};
use crate::cursor::{Cursor, unique};
use crate::finding::rules;
use crate::format::name::{dns_label, dns_subdomain, qualified_name};
use crate::gate::Gate;
use crate::meta::{
    self, ALLOWED_VALUE, DUPLICATE_ITEM, FORBIDDEN_FIELD, NAME_FORMAT, RANGE, Scoped, name_and_length, required,
};

rules! {
    /// Ephemeral containers are added to a running pod, with `kubectl debug`. A new pod or a template cannot have any.
    EPHEMERAL_CONTAINERS = Error("ephemeral-containers", 1, pod!("ephemeralContainers: [{name: debug, image: busybox}]"));
    /// An image pull secret has a name, and is listed once. Other entries do nothing, and confuse `kubectl apply`.
    PULL_SECRET = Warning("image-pull-secret", 1, pod!("imagePullSecrets: [{name: registry}, {name: registry}]"));
    /// A negative `terminationGracePeriodSeconds` counts as 1.
    NEGATIVE_GRACE = Warning("negative-grace-period", 1, controller!("Deployment", "    terminationGracePeriodSeconds: -1"));
    /// The name of a workload is used in the host names of its pods, so it is best a DNS label: no dots, and at most 63
    /// characters.
    NAME_AS_HOSTNAME = Warning(
        "name-as-hostname", 1,
        "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web.v2\nspec:\n  containers: [{name: web, image: nginx}]\n",
    );
}

pub(super) const PREEMPTION_POLICIES: &[&str] = &["PreemptLowerPriority", "Never"];

pub(super) fn pod(object: Cursor<'_>) {
    let (metadata, spec) = (object.field("metadata"), object.field("spec"));
    workload_metadata(metadata);
    pod_spec(object, PodOwner::Pod);
    volumes::generated_claims(spec.field("volumes"), metadata.field("name"));
    if spec.field("schedulingGates").nonzero().is_present() {
        spec.field("nodeName").nonzero().forbidden("while the pod has `schedulingGates`", &FORBIDDEN_FIELD);
    }
    if metadata.field("annotations").entry(annotations::MIRROR_POD).is_present() {
        spec.field("resourceClaims")
            .behind(Gate::DynamicResourceAllocation)
            .nonzero()
            .forbidden("in a mirror pod", &FORBIDDEN_FIELD);
    }
}

pub(super) fn pod_template(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), dns_subdomain, Scoped::Namespaced);
    template(object.field("template"));
}

/// The metadata of an object whose name ends up in host names.
pub(super) fn workload_metadata(metadata: Cursor<'_>) {
    meta::object_meta(metadata, dns_subdomain, Scoped::Namespaced);
    if let Some((name, length)) = name_and_length(metadata) {
        name.fail_if(length > 63 || name.str().is_some_and(|name| name.contains('.')), &NAME_AS_HOSTNAME, || {
            format!("{} is used in host names, so it should have no dots and at most 63 characters", name.shown())
        });
    }
}

pub(super) fn template(template: Cursor<'_>) {
    template_metadata(template);
    pod_spec(template, PodOwner::Template);
}

pub(super) fn template_metadata(template: Cursor<'_>) {
    let metadata = template.field("metadata");
    meta::labels(metadata.field("labels"));
    meta::annotations(metadata.field("annotations"));
}

/// The `spec` of a Pod or of a template.
pub(super) fn pod_spec<'a>(parent: Cursor<'a>, owner: PodOwner<'a>) {
    let (metadata, spec) = (parent.field("metadata"), parent.field("spec"));
    let pod = Pod {
        metadata,
        spec,
        owner,
        init_containers: spec.field("initContainers"),
        containers: required(spec, "containers"),
        volumes: volumes::volumes(spec.field("volumes"), owner),
        claims: claims::pod_claims(spec.field("resourceClaims").behind(Gate::DynamicResourceAllocation)),
        label_keys: OnceCell::new(),
    };
    containers::containers(&pod);
    for (name, value) in spec.set_fields() {
        spec_field(&pod, name, value);
    }
    os::host_processes(&pod);
    metadata.field("annotations").if_present(|annotations| {
        annotations::annotations(annotations, spec);
        profiles::annotations_agree(annotations, &pod);
    });
}

fn spec_field<'a>(pod: &Pod<'a>, name: &str, value: Cursor<'a>) {
    match name {
        "activeDeadlineSeconds" => _ = value.within(1..=i32::MAX.into(), &RANGE),
        "affinity" => affinity::affinity(value, pod),
        "dnsConfig" => dns::config(value),
        "dnsPolicy" => dns::policy(value, pod.spec),
        "ephemeralContainers" => _ = value.nonzero().forbidden("before a pod runs", &EPHEMERAL_CONTAINERS),
        "hostAliases" => dns::host_aliases(value),
        "hostname" | "subdomain" if !matches!(pod.owner, PodOwner::StatefulSet { .. }) => {
            _ = value.nonzero().conforms(dns_label, &NAME_FORMAT)
        }
        "hostnameOverride" => dns::hostname_override(value.behind(Gate::HostnameOverride), pod.spec),
        "hostUsers" => host::user_namespace(value.behind(Gate::UserNamespacesSupport), pod),
        "imagePullSecrets" => pull_secrets(value),
        "nodeName" | "priorityClassName" | "serviceAccountName" => {
            value.nonzero().conforms(dns_subdomain, &NAME_FORMAT);
        }
        "nodeSelector" => affinity::node_labels(value),
        "os" => os::os(value, pod),
        "overhead" => resources::overhead(value),
        "preemptionPolicy" => _ = value.one_of(PREEMPTION_POLICIES, &ALLOWED_VALUE),
        "readinessGates" => readiness_gates(value),
        "resources" => value
            .behind(Gate::PodLevelResources)
            .if_present(|resources| pod_level_resources::pod_resources(resources, pod)),
        "restartPolicy" => _ = value.nonzero().one_of(&["Always", "OnFailure", "Never"], &ALLOWED_VALUE),
        "runtimeClassName" => _ = value.conforms(dns_subdomain, &NAME_FORMAT),
        "schedulingGates" => scheduling_gates(value),
        "securityContext" => security::pod_security(value, pod.spec),
        // The old spelling counts only where the new one is absent.
        "serviceAccount" if pod.spec.field("serviceAccountName").nonzero().is_absent() => {
            value.nonzero().conforms(dns_subdomain, &NAME_FORMAT);
        }
        "shareProcessNamespace" => host::shared_processes(value, pod.spec),

        "terminationGracePeriodSeconds" if pod.is_template() && value.int().is_some_and(i64::is_negative) => {
            value.report(&NEGATIVE_GRACE, "a negative grace period counts as 1 second");
        }
        "tolerations" => tolerations::tolerations(value),
        "topologySpreadConstraints" => affinity::spread_constraints(value, pod),
        _ => {}
    }
}

fn pull_secrets(secrets: Cursor<'_>) {
    unique(secrets.items().map(|secret| secret.field("name").nonzero().required(&PULL_SECRET)), &PULL_SECRET);
}

fn readiness_gates(gates: Cursor<'_>) {
    for gate in gates.items() {
        required(gate, "conditionType").conforms(qualified_name, &NAME_FORMAT);
    }
}

fn scheduling_gates(gates: Cursor<'_>) {
    unique(gates.items().map(|gate| required(gate, "name").conforms(qualified_name, &NAME_FORMAT)), &DUPLICATE_ITEM);
}
