//! What can be wrong with a chart or a release.

use crate::finding::rules;

macro_rules! chart_example {
    ($($files:expr),+) => {
        concat!("//- chart/Chart.yaml\napiVersion: v2\nname: shop\nversion: 1.0.0\n", $($files),+)
    };
}

rules! {
    /// Helm must be able to load a chart: its `Chart.yaml`, its values, and the dependencies that it names by path.
    HELM_CHART = Error("helm-chart", 2, chart_example!(
        "dependencies:\n- {name: common, version: 1.0.0, repository: file://../common}\n"));
    /// A chart's templates must parse, run with the release's values, end within the limits, and print YAML.
    HELM_TEMPLATE = Error("helm-template", 2, chart_example!(
        "//- chart/templates/service.yaml\nport: {{ itn .Values.port }}\n"));
    /// A release's values must meet the chart's `values.schema.json`, unless the release turns that check off.
    HELM_VALUES = Error("helm-values", 2, chart_example!(
        "//- chart/values.schema.json\n{\"properties\": {\"port\": {\"type\": \"integer\"}}}\n",
        "//- chart/values.yaml\nport: http\n"));
    /// The pod of a `pre-install` hook must not need a ServiceAccount, ConfigMap, Secret or claim that the release
    /// makes later. Helm waits for the hook first, so the install times out.
    HELM_HOOK_ORDER = Error("helm-hook-order", 2, chart_example!(
        "//- chart/templates/all.yaml\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: worker}\n---\n",
        "apiVersion: v1\nkind: Pod\nmetadata:\n  name: prepare\n  annotations: {helm.sh/hook: pre-install}\n",
        "spec:\n  serviceAccountName: worker\n  containers: [{name: main, image: prepare}]\n"));
    /// An object's CRD must not be among the same release's templates. Helm looks up every kind before it creates
    /// anything, so the first install fails.
    HELM_CRD_ORDER = Error("helm-crd-order", 2, chart_example!(
        "//- chart/templates/all.yaml\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n",
        "metadata: {name: widgets.example.com}\nspec:\n  group: example.com\n  scope: Namespaced\n",
        "  names: {kind: Widget, plural: widgets}\n  versions:\n",
        "  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}\n---\n",
        "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: small}\n"));
    /// A chart, or a part of one, was not rendered: it is not at hand, it needs values that we cannot see, or there
    /// is no `helm` on the `PATH`.
    UNCHECKED_CHART = Warning("unchecked-chart", 2, chart_example!(
        "dependencies:\n- {name: cache, version: 2.0.0, repository: https://charts.example.com}\n"));
}
