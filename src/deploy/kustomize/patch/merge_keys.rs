//! What kustomize knows of the built-in kinds: their scope, and which of their lists a patch merges into.
//!
//! It carries the API of Kubernetes 1.21, whatever the cluster runs. A newer kind or list is like a custom one to it, so
//! the bundled models would give the wrong answer.

use super::openapi::CustomSchema;
use crate::deploy::kustomize::fields::Fields;
use crate::deploy::kustomize::id::Gvk;
use crate::document::Value;

/// A part of a built-in kind that holds a list to merge into, or is one.
pub(super) struct Part {
    /// The fields that tell a list's items apart. There are none in a set of scalars.
    keys: Option<&'static [&'static str]>,
    /// Its fields, or those of its items.
    fields: &'static [(&'static str, &'static Part)],
}

const fn record(fields: &'static [(&'static str, &'static Part)]) -> Part {
    Part { keys: None, fields }
}

const fn keyed(keys: &'static [&'static str]) -> Part {
    Part { keys: Some(keys), fields: &[] }
}

const fn named(fields: &'static [(&'static str, &'static Part)]) -> Part {
    Part { keys: Some(&["name"]), fields }
}

const SET: &Part = &keyed(&[]);
const BY_NAME: &Part = &keyed(&["name"]);
const BY_TYPE: &Part = &keyed(&["type"]);
const BY_IP: &Part = &keyed(&["ip"]);
const METADATA: (&str, &Part) = ("metadata", &record(&[("finalizers", SET), ("ownerReferences", &keyed(&["uid"]))]));
const STATUS: (&str, &Part) = ("status", &record(&[("conditions", BY_TYPE)]));
const OBJECT: &Part = &record(&[METADATA]);

const ENV: (&str, &Part) = ("env", BY_NAME);
const MOUNTS: (&str, &Part) = ("volumeMounts", &keyed(&["mountPath"]));
const DEVICES: (&str, &Part) = ("volumeDevices", &keyed(&["devicePath"]));
const CONTAINERS: &Part = &named(&[ENV, MOUNTS, DEVICES, ("ports", &keyed(&["containerPort", "protocol"]))]);
const POD_SPEC: &Part = &record(&[
    ("containers", CONTAINERS),
    ("initContainers", CONTAINERS),
    ("ephemeralContainers", &named(&[ENV, MOUNTS, DEVICES])),
    ("volumes", &named(&[("ephemeral", &record(&[("volumeClaimTemplate", OBJECT)]))])),
    ("imagePullSecrets", BY_NAME),
    ("hostAliases", BY_IP),
    ("topologySpreadConstraints", &keyed(&["topologyKey", "whenUnsatisfiable"])),
]);
const TEMPLATE: (&str, &Part) = ("template", &record(&[METADATA, ("spec", POD_SPEC)]));
const CONTROLLER: &Part = &record(&[METADATA, ("spec", &record(&[TEMPLATE])), STATUS]);
const CRON_JOB: &Part = &record(&[METADATA, ("spec", &record(&[("jobTemplate", CONTROLLER)]))]);
const POD: &Part =
    &record(&[METADATA, ("spec", POD_SPEC), ("status", &record(&[("conditions", BY_TYPE), ("podIPs", BY_IP)]))]);
const SERVICE: &Part = &record(&[METADATA, ("spec", &record(&[("ports", &keyed(&["port", "protocol"]))])), STATUS]);
const NODE: &Part = &record(&[
    METADATA,
    ("spec", &record(&[("podCIDRs", SET)])),
    ("status", &record(&[("conditions", BY_TYPE), ("addresses", BY_TYPE)])),
]);
const POD_TEMPLATE: &Part = &record(&[METADATA, TEMPLATE]);
const SERVICE_ACCOUNT: &Part = &record(&[METADATA, ("secrets", BY_NAME)]);
const WEBHOOKS: &Part = &record(&[METADATA, ("webhooks", BY_NAME)]);
const CSI_NODE: &Part = &record(&[METADATA, ("spec", &record(&[("drivers", BY_NAME)]))]);
const WITH_CONDITIONS: &Part = &record(&[METADATA, STATUS]);

const NAMESPACED: bool = false;
const CLUSTER: bool = true;

/// A kind's lists, and whether it is cluster-scoped.
#[rustfmt::skip]
fn built_in(Gvk { group, version, kind }: &Gvk) -> Option<(&'static Part, bool)> {
    let group = group.strip_suffix(".k8s.io").unwrap_or(group);
    Some(match (group, version.as_str(), kind.as_str()) {
        ("", "v1", "Pod") => (POD, NAMESPACED),
        ("", "v1", "PodTemplate") => (POD_TEMPLATE, NAMESPACED),
        ("", "v1", "Service") => (SERVICE, NAMESPACED),
        ("", "v1", "ServiceAccount") => (SERVICE_ACCOUNT, NAMESPACED),
        ("", "v1", "ReplicationController") | ("batch", "v1", "Job")
        | ("apps", "v1", "Deployment" | "DaemonSet" | "ReplicaSet" | "StatefulSet") => (CONTROLLER, NAMESPACED),
        ("batch", "v1" | "v1beta1", "CronJob") => (CRON_JOB, NAMESPACED),
        ("", "v1", "PersistentVolumeClaim")
        | ("policy", "v1" | "v1beta1", "PodDisruptionBudget") => (WITH_CONDITIONS, NAMESPACED),
        ("", "v1", "ConfigMap" | "Secret" | "Endpoints" | "Event" | "LimitRange" | "ResourceQuota" | "Binding")
        | ("apps", "v1", "ControllerRevision")
        | ("autoscaling", "v1" | "v2beta1" | "v2beta2", "HorizontalPodAutoscaler")
        | ("extensions", "v1beta1", "Ingress") | ("networking", "v1" | "v1beta1", "Ingress")
        | ("networking", "v1", "NetworkPolicy") | ("storage", "v1beta1", "CSIStorageCapacity")
        | ("coordination", "v1" | "v1beta1", "Lease") | ("discovery", "v1" | "v1beta1", "EndpointSlice")
        | ("events", "v1" | "v1beta1", "Event")
        | ("rbac.authorization", "v1" | "v1beta1", "Role" | "RoleBinding") => (OBJECT, NAMESPACED),

        ("", "v1", "Node") => (NODE, CLUSTER),
        ("", "v1", "Namespace") | ("apiregistration", "v1" | "v1beta1", "APIService") => (WITH_CONDITIONS, CLUSTER),
        ("admissionregistration", "v1" | "v1beta1", "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration") => {
            (WEBHOOKS, CLUSTER)
        }
        ("storage", "v1" | "v1beta1", "CSINode") => (CSI_NODE, CLUSTER),
        ("", "v1", "PersistentVolume" | "ComponentStatus") | ("policy", "v1beta1", "PodSecurityPolicy")
        | ("apiextensions", "v1" | "v1beta1", "CustomResourceDefinition")
        | ("certificates", "v1" | "v1beta1", "CertificateSigningRequest")
        | ("flowcontrol.apiserver", "v1beta1", "FlowSchema" | "PriorityLevelConfiguration")
        | ("networking", "v1" | "v1beta1", "IngressClass") | ("node", "v1" | "v1beta1", "RuntimeClass")
        | ("rbac.authorization", "v1" | "v1beta1", "ClusterRole" | "ClusterRoleBinding")
        | ("scheduling", "v1" | "v1beta1", "PriorityClass")
        | ("storage", "v1" | "v1beta1", "StorageClass" | "CSIDriver" | "VolumeAttachment") => (OBJECT, CLUSTER),
        _ => return None,
    })
}

pub(in super::super) fn is_cluster_scoped(gvk: &Gvk) -> bool {
    built_in(gvk).is_some_and(|(_, is_cluster_scoped)| is_cluster_scoped)
}

/// What is known of the lists at and below some node of an object.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    custom: Option<&'a CustomSchema>,
    here: Option<Definition<'a>>,
}

#[derive(Clone, Copy)]
enum Definition<'a> {
    BuiltIn(&'static Part),
    Custom(&'a Value),
}

impl<'a> Layout<'a> {
    pub fn unknown(custom: Option<&'a CustomSchema>) -> Self {
        Self { custom, here: None }
    }

    /// A mapping of which nothing is known gets the layout of its `kind`, however deep in another object it lies.
    pub fn at(self, mapping: &Value) -> Self {
        if self.here.is_some() || mapping.given("kind").is_none() {
            return self;
        }
        let gvk = Gvk::of_object(mapping);
        let custom = self.custom.and_then(|schema| schema.definition_of(&gvk)).map(Definition::Custom);
        let known = built_in(&gvk).filter(|_| self.custom.is_none_or(CustomSchema::keeps_built_in));
        Self { here: custom.or(known.map(|(part, _)| Definition::BuiltIn(part))), ..self }
    }

    pub fn field(self, name: &str) -> Self {
        let here = self.here.and_then(|here| match here {
            Definition::BuiltIn(part) => Some(Definition::BuiltIn(part.fields.iter().find(|(own, _)| *own == name)?.1)),
            Definition::Custom(schema) => {
                let field = schema.find(&["properties", name]).or(schema.get("additionalProperties"))?;
                self.custom?.resolve(field).map(Definition::Custom)
            }
        });
        Self { here, ..self }
    }

    pub fn items(self) -> Self {
        let Some(Definition::Custom(schema)) = self.here else { return self };
        let items = schema.get("items").filter(|_| schema.text_at("type") == "array");
        Self { here: items.and_then(|items| self.custom?.resolve(items)).map(Definition::Custom), ..self }
    }

    /// `None` for a list that a patch replaces whole.
    pub fn merge_keys(self) -> Option<Vec<&'a str>> {
        match self.here? {
            Definition::BuiltIn(part) => part.keys.map(<[_]>::to_vec),
            Definition::Custom(schema) => {
                schema.text_at("x-kubernetes-patch-strategy").split(',').find(|&strategy| strategy == "merge")?;
                let keys = schema.get("x-kubernetes-list-map-keys").map(Value::items);
                let keys = keys.or(schema.get("x-kubernetes-patch-merge-key").map(std::slice::from_ref));
                Some(keys.unwrap_or_default().iter().map(Value::text).collect())
            }
        }
    }
}
