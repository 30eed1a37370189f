//! A pod, and the pod template that every controller embeds.

pub(super) mod affinity;
pub(super) mod annotations;
pub(super) mod claims;
pub(super) mod containers;
pub(super) mod dns;
pub(super) mod downward;
pub(super) mod env;
pub(super) mod files;
pub(super) mod host;
pub(super) mod mounts;
pub(super) mod os;
pub(super) mod ports;
pub(super) mod probes;
pub(super) mod profiles;
pub(super) mod resources;
pub(super) mod security;
pub(super) mod shared_resources;
mod storage_plugins;
pub(super) mod tolerations;
pub(super) mod volumes;

use std::cell::OnceCell;

use foldhash::HashSet;

use self::volumes::Volumes;
use super::fields::{name_and_length, required, set_fields};
use crate::cursor::{Cursor, NameSet, unique};
use crate::finding::rules;
use crate::format::name::{dns_label, dns_subdomain, qualified_name};
use crate::meta::{self, ALLOWED_VALUE, DUPLICATE_ITEM, FORBIDDEN_FIELD, NAME_FORMAT, RANGE, Scoped};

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

/// What a pod spec is part of.
#[derive(Clone, Copy)]
pub(super) enum Owner<'a> {
    Pod,
    /// A template gets fewer defaults than a Pod, and is spared a few checks.
    Template,
    /// A template whose controller sets the host name, and adds a volume for each claim template.
    StatefulSet {
        claim_templates: Cursor<'a>,
    },
}

/// What the checks of one part of a pod need to know of the rest.
pub(super) struct Pod<'a> {
    metadata: Cursor<'a>,
    spec: Cursor<'a>,
    owner: Owner<'a>,
    init_containers: Cursor<'a>,
    containers: Cursor<'a>,
    volumes: Volumes<'a>,
    claims: NameSet<'a>,
    label_keys: OnceCell<HashSet<&'a str>>,
}

impl<'a> Pod<'a> {
    fn is_template(&self) -> bool {
        !matches!(self.owner, Owner::Pod)
    }

    fn all_containers(&self) -> impl Iterator<Item = Cursor<'a>> + Clone + use<'a> {
        self.init_containers.items().chain(self.containers.items())
    }

    fn label_keys(&self) -> &HashSet<&'a str> {
        self.label_keys
            .get_or_init(|| self.metadata.field("labels").entries().filter_map(|(key, _)| key.str()).collect())
    }
}

/// Tells whether a container or an init container of this pod spec may have a name.
pub(super) fn container_names<'a>(spec: Cursor<'a>) -> impl Fn(&str) -> bool + use<'a> {
    let sets = ["containers", "initContainers"].map(|list| NameSet::of(spec.field(list), "name"));
    move |name| !sets.iter().all(|names| names.lacks(name))
}

pub(super) fn pod(object: Cursor<'_>) {
    let (metadata, spec) = (object.field("metadata"), object.field("spec"));
    workload_metadata(metadata);
    pod_spec(object, Owner::Pod);
    volumes::generated_claims(spec.field("volumes"), metadata.field("name"));
    if spec.field("schedulingGates").nonzero().is_present() {
        spec.field("nodeName").nonzero().forbidden("while the pod has `schedulingGates`", &FORBIDDEN_FIELD);
    }
    if metadata.field("annotations").entry(annotations::MIRROR_POD).is_present() {
        spec.field("resourceClaims").since(34).nonzero().forbidden("in a mirror pod", &FORBIDDEN_FIELD);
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
    pod_spec(template, Owner::Template);
}

pub(super) fn template_metadata(template: Cursor<'_>) {
    let metadata = template.field("metadata");
    meta::labels(metadata.field("labels"));
    meta::annotations(metadata.field("annotations"));
}

/// The `spec` of a Pod or of a template.
pub(super) fn pod_spec<'a>(parent: Cursor<'a>, owner: Owner<'a>) {
    let (metadata, spec) = (parent.field("metadata"), parent.field("spec"));
    let pod = Pod {
        metadata,
        spec,
        owner,
        init_containers: spec.field("initContainers"),
        containers: required(spec, "containers"),
        volumes: volumes::volumes(spec.field("volumes"), owner),
        claims: claims::pod_claims(spec.field("resourceClaims").since(34)),
        label_keys: OnceCell::new(),
    };
    containers::containers(&pod);
    for (name, value) in set_fields(spec) {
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
        "hostname" | "subdomain" if !matches!(pod.owner, Owner::StatefulSet { .. }) => {
            _ = value.nonzero().conforms(dns_label, &NAME_FORMAT)
        }
        "hostnameOverride" => dns::hostname_override(value.since(35), pod.spec),
        "hostUsers" => host::user_namespace(value.since(33), pod),
        "imagePullSecrets" => pull_secrets(value),
        "nodeName" | "priorityClassName" | "serviceAccountName" => {
            value.nonzero().conforms(dns_subdomain, &NAME_FORMAT);
        }
        "nodeSelector" => affinity::node_labels(value),
        "os" => os::os(value, pod),
        "overhead" => resources::overhead(value),
        "preemptionPolicy" => _ = value.one_of(PREEMPTION_POLICIES, &ALLOWED_VALUE),
        "readinessGates" => readiness_gates(value),
        "resources" => value.since(34).if_present(|resources| shared_resources::pod_resources(resources, pod)),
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
