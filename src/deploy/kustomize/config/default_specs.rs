//! Where kustomize's transformers write unless they are told more.

use std::sync::LazyLock;

use super::{FieldSpec, Purpose};
use crate::deploy::kustomize::id::Gvk;

pub(super) static DEFAULTS: LazyLock<Vec<(Purpose, FieldSpec)>> = LazyLock::new(|| {
    let mut table = Table(Vec::new());
    table.of(Purpose::Prefix).at(ANY, "metadata/name");
    table.of(Purpose::Suffix).at(ANY, "metadata/name");
    table.of(Purpose::Replicas).creating("Deployment ReplicationController ReplicaSet StatefulSet", "spec/replicas");
    table
        .of(Purpose::Namespace)
        .creating("Namespace", "metadata/name")
        .creating("apiregistration.k8s.io//APIService", "spec/service/namespace")
        .at("apiextensions.k8s.io//CustomResourceDefinition", "spec/conversion/webhook/clientConfig/service/namespace");
    for pod in ["spec", "spec/template/spec"] {
        for image in ["containers[]/image", "initContainers[]/image", "volumes[]/image/reference"] {
            table.of(Purpose::Images).creating(ANY, &format!("{pod}/{image}"));
        }
    }
    metadata(&mut table.of(Purpose::Annotations), "annotations", "StatefulSet");
    for purpose in [Purpose::CommonLabels, Purpose::TemplateLabels] {
        metadata(&mut table.of(purpose.clone()), "labels", "apps//StatefulSet");
        table.of(purpose).creating("apps//StatefulSet", "spec/volumeClaimTemplates[]/metadata/labels");
    }
    selectors(&mut table.of(Purpose::CommonLabels));
    vars(&mut table.of(Purpose::Vars));
    references_of_pods(&mut table);
    other_references(&mut table);
    table.0
});

const ANY: &str = "";
const ROLES: &str = "Role ClusterRole";
const BINDINGS: &str = "rbac.authorization.k8s.io//RoleBinding rbac.authorization.k8s.io//ClusterRoleBinding";
const CONTAINERS: [&str; 2] = ["containers", "initContainers"];

struct Table(Vec<(Purpose, FieldSpec)>);

/// Adds specs for one purpose. A kind is `Kind` or `group/version/Kind`, with any part empty.
struct Rows<'a>(&'a mut Table, Purpose);

impl Table {
    fn of(&mut self, purpose: Purpose) -> Rows<'_> {
        Rows(self, purpose)
    }

    fn naming(&mut self, kind: &str) -> Rows<'_> {
        self.of(Purpose::NameReference(gvk(kind)))
    }
}

impl Rows<'_> {
    fn at(&mut self, kinds: &str, path: &str) -> &mut Self {
        self.add(kinds, path, false)
    }

    fn creating(&mut self, kinds: &str, path: &str) -> &mut Self {
        self.add(kinds, path, true)
    }

    /// `path` within the pod spec of each of `kinds`.
    fn in_pods(&mut self, kinds: &str, path: &str) -> &mut Self {
        for kind in kinds.split(' ') {
            let pod = match gvk(kind).kind.as_str() {
                "Pod" => "spec",
                "PodTemplate" => "template/spec",
                "CronJob" => "spec/jobTemplate/spec/template/spec",
                _ => "spec/template/spec",
            };
            self.at(kind, &format!("{pod}/{path}"));
        }
        self
    }

    fn add(&mut self, kinds: &str, path: &str, creates: bool) -> &mut Self {
        self.0.0.extend(kinds.split(' ').map(|kind| (self.1.clone(), FieldSpec::new(gvk(kind), path, creates))));
        self
    }
}

fn gvk(written: &str) -> Gvk {
    let (api_version, kind) = written.rsplit_once('/').unwrap_or(("", written));
    Gvk::new(api_version, kind)
}

fn metadata(rows: &mut Rows<'_>, field: &str, stateful_set: &str) {
    let controllers = format!("v1/ReplicationController Deployment ReplicaSet DaemonSet batch//Job {stateful_set}");
    rows.creating(ANY, &format!("metadata/{field}"))
        .creating(&controllers, &format!("spec/template/metadata/{field}"))
        .creating("batch//CronJob", &format!("spec/jobTemplate/metadata/{field}"))
        .creating("batch//CronJob", &format!("spec/jobTemplate/spec/template/metadata/{field}"));
}

fn selectors(rows: &mut Rows<'_>) {
    rows.creating("v1/Service v1/ReplicationController", "spec/selector")
        .creating("Deployment ReplicaSet DaemonSet apps//StatefulSet", "spec/selector/matchLabels")
        .at("batch//Job policy//PodDisruptionBudget", "spec/selector/matchLabels")
        .at("batch//CronJob", "spec/jobTemplate/spec/selector/matchLabels");
    for peer in ["spec", "spec/ingress/from", "spec/egress/to"] {
        rows.at("networking.k8s.io//NetworkPolicy", &format!("{peer}/podSelector/matchLabels"));
    }
    let terms = ["podAffinity", "podAntiAffinity"].into_iter().flat_map(|affinity| {
        [
            format!("affinity/{affinity}/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm"),
            format!("affinity/{affinity}/requiredDuringSchedulingIgnoredDuringExecution"),
        ]
    });
    for term in terms.chain(["topologySpreadConstraints".to_owned()]) {
        rows.in_pods("apps//Deployment apps//StatefulSet", &format!("{term}/labelSelector/matchLabels"));
    }
}

fn vars(rows: &mut Rows<'_>) {
    for containers in CONTAINERS {
        for field in ["args", "command", "env/value", "volumeMounts/mountPath"] {
            rows.in_pods(
                "Pod Deployment ReplicaSet DaemonSet StatefulSet Job CronJob",
                &format!("{containers}/{field}"),
            );
        }
    }
    rows.in_pods("Pod Deployment ReplicaSet DaemonSet Job", "volumes/nfs/server")
        .at("CronJob", "spec/jobTemplate/spec/template/volumes/nfs/server")
        .at("StatefulSet", "spec/volumeClaimTemplates/spec/nfs/server")
        .at("PersistentVolume", "spec/nfs/server")
        .at("Deployment", "spec/template/metadata/annotations")
        .at("Ingress", "spec/rules/host")
        .at("Ingress", "spec/tls/hosts")
        .at("Ingress", "spec/tls/secretName")
        .at("Service", "spec/ports/port")
        .at("Service", "spec/ports/targetPort")
        .at(ANY, "metadata/labels")
        .at(ANY, "metadata/annotations");
}

fn references_of_pods(table: &mut Table) {
    let kinds = "v1/Pod PodTemplate Deployment ReplicaSet DaemonSet StatefulSet Job CronJob";
    for (referent, source) in [("v1/ConfigMap", "configMap"), ("v1/Secret", "secret")] {
        let mut rows = table.naming(referent);
        rows.in_pods(kinds, &format!("volumes/projected/sources/{source}/name"));
        for containers in CONTAINERS {
            rows.in_pods(kinds, &format!("{containers}/env/valueFrom/{source}KeyRef/name"))
                .in_pods(kinds, &format!("{containers}/envFrom/{source}Ref/name"));
        }
    }
    table.naming("v1/ConfigMap").in_pods(kinds, "volumes/configMap/name");
    table.naming("v1/Secret").in_pods(kinds, "volumes/secret/secretName").in_pods(kinds, "imagePullSecrets/name");

    let kinds = "Pod Deployment ReplicationController DaemonSet StatefulSet Job CronJob";
    table.naming("v1/ServiceAccount").in_pods(kinds, "serviceAccountName");
    table.naming("v1/PersistentVolumeClaim").in_pods(kinds, "volumes/persistentVolumeClaim/claimName");
    table.naming("scheduling.k8s.io/v1/PriorityClass").in_pods(kinds, "priorityClassName");
}

fn other_references(table: &mut Table) {
    for scaled in ["Deployment", "ReplicationController", "ReplicaSet", "StatefulSet"] {
        table.naming(scaled).at("HorizontalPodAutoscaler", "spec/scaleTargetRef/name");
    }
    table
        .naming("v1/ConfigMap")
        .at("Node", "spec/configSource/configMap")
        .at(ROLES, "rules/resourceNames")
        .at("Ingress", r"metadata/annotations/nginx.ingress.kubernetes.io\/fastcgi-params-configmap");
    table
        .naming("v1/Secret")
        .at("Ingress", "spec/tls/secretName")
        .at("Ingress", r"metadata/annotations/ingress.kubernetes.io\/auth-secret")
        .at("Ingress", r"metadata/annotations/nginx.ingress.kubernetes.io\/auth-secret")
        .at("Ingress", r"metadata/annotations/nginx.ingress.kubernetes.io\/auth-tls-secret")
        .at("ServiceAccount", "imagePullSecrets/name")
        .at("StorageClass", "parameters/secretName")
        .at("StorageClass", "parameters/adminSecretName")
        .at("StorageClass", "parameters/userSecretName")
        .at("StorageClass", "parameters/secretRef")
        .at(ROLES, "rules/resourceNames")
        .at("PersistentVolume", "spec/azureFile/secretName")
        .in_pods("serving.knative.dev/v1/Service", "containers/env/valueFrom/secretKeyRef/name");
    table
        .naming("v1/Service")
        .at("apps//StatefulSet", "spec/serviceName")
        .at("Ingress", "spec/backend/serviceName")
        .at("Ingress", "spec/defaultBackend/service/name")
        .at("Ingress", "spec/rules/http/paths/backend/serviceName")
        .at("Ingress", "spec/rules/http/paths/backend/service/name")
        .at("apiregistration.k8s.io//APIService", "spec/service/name")
        .at("admissionregistration.k8s.io//ValidatingWebhookConfiguration", "webhooks/clientConfig/service")
        .at("admissionregistration.k8s.io//MutatingWebhookConfiguration", "webhooks/clientConfig/service");
    table.naming("rbac.authorization.k8s.io//Role").at("rbac.authorization.k8s.io//RoleBinding", "roleRef/name");
    table.naming("rbac.authorization.k8s.io//ClusterRole").at(BINDINGS, "roleRef/name");
    table.naming("v1/ServiceAccount").at(BINDINGS, "subjects");
    table
        .naming("v1/PersistentVolume")
        .at("PersistentVolumeClaim", "spec/volumeName")
        .at("ClusterRole", "rules/resourceNames");
    table
        .naming("storage.k8s.io/v1/StorageClass")
        .at("PersistentVolume PersistentVolumeClaim", "spec/storageClassName")
        .at("StatefulSet", "spec/volumeClaimTemplates/spec/storageClassName");
    table
        .naming("admissionregistration.k8s.io//ValidatingAdmissionPolicy")
        .at("admissionregistration.k8s.io//ValidatingAdmissionPolicyBinding", "spec/policyName");
}
