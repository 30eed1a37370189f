//! Small manifests that many tests start from.

use crate::harness::Project;

pub const DEPLOYMENT: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: server
          image: nginx
";

pub const CONFIG_MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  colour: green\n";

pub const WIDGET: &str = "apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: small\n";

/// Defines `Widget`, whose `spec.size` may not pass `spec.limit`.
pub const CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-validations: [{rule: self.size <= self.limit, fieldPath: .size}]
              properties:
                size: {type: integer}
                limit: {type: integer, default: 10}
                template:
                  type: object
                  x-kubernetes-embedded-resource: true
                  x-kubernetes-preserve-unknown-fields: true
";

/// A widget that breaks the rule of its CRD on line 5.
pub const TOO_LARGE: &str = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: gear}\nspec:\n  size: 11\n";

/// The Deployment, with `imagee` on line 14.
pub fn misspelt() -> String {
    DEPLOYMENT.replace("image:", "imagee:")
}

/// A Deployment that leaves its labels, image and volume to kustomize.
pub const BARE: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  template:\n    spec:\n      \
    containers:\n      - name: server\n        volumeMounts: [{name: data, mountPath: /data}]\n";
pub const PATCH: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  template:\n    spec:\n      \
    containers:\n      - {name: server, image: nginx}\n      - {name: old, $patch: delete}\n      \
    volumes: [{name: data, emptyDir: {}}]\n";

/// A base, and an overlay that completes it.
pub fn overlaid() -> Project {
    Project::with(&[
        ("base/kustomization.yaml", "resources: [web.yaml, binding.yaml]\ncommonLabels: {app: web}\n"),
        ("base/web.yaml", BARE),
        (
            "base/binding.yaml",
            "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRoleBinding\nmetadata: {name: web}\n\
            roleRef: {kind: ClusterRole, name: view}\nsubjects: [{kind: ServiceAccount, name: default}]\n",
        ),
        (
            "prod/kustomization.yaml",
            "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n\
            namespace: prod\nresources: [../base]\npatches:\n- path: web.yaml\n\
            - {path: ops.yaml, target: {kind: Deployment}}\n\
            configMapGenerator: [{name: scheduler, files: [config=scheduler.yaml]}]\n",
        ),
        ("prod/web.yaml", PATCH),
        ("prod/ops.yaml", "- {op: add, path: /spec/replicas, value: 3}\n"),
        ("prod/scheduler.yaml", "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"),
    ])
}

/// As Windows PowerShell saves it.
pub fn in_utf_16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}
