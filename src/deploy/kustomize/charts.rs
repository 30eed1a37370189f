//! `helmCharts`, which another renderer inflates.

use std::sync::Arc;

use super::accumulation::Accumulation;
use super::build_metadata::Provenance;
use super::fields::Fields;
use super::generators::absorb;
use super::layer::Layer;
use super::manifests::Manifests;
use crate::document::Value;

/// The fields of `helmChartInflationGenerator`, and what `helmCharts` and `helmGlobals` call them.
const RENAMED: [(&str, &str); 8] = [
    ("chartName", "name"),
    ("chartVersion", "version"),
    ("chartRepoUrl", "repo"),
    ("values", "valuesFile"),
    ("valuesLocal", "valuesInline"),
    ("valuesMerge", "valuesMerge"),
    ("releaseName", "releaseName"),
    ("chartHome", "chartHome"),
];

impl Layer<'_> {
    pub fn inflate_charts(&self, kustomization: &Value, into: &mut Accumulation) {
        let renamed = |old: &Value| {
            let pairs = RENAMED.iter().filter_map(|(from, to)| {
                old.pair(from).map(|(key, value)| (Value::string(to, key.origin().clone()), value.clone()))
            });
            Value::mapping(pairs.collect(), old.origin().clone())
        };
        let old: Vec<_> = kustomization.items_at("helmChartInflationGenerator").iter().map(renamed).collect();
        let globals = kustomization.get("helmGlobals").or(old.iter().rfind(|chart| chart.given("chartHome").is_some()));
        for chart in kustomization.items_at("helmCharts").iter().chain(&old) {
            let mut chart = chart.clone();
            if chart.given("namespace").is_none() {
                into.wants_namespace = true;
                let inherited =
                    self.inherited.namespace.as_ref().map(|name| Value::string(name, chart.origin().clone()));
                kustomization
                    .given("namespace")
                    .cloned()
                    .or(inherited)
                    .into_iter()
                    .for_each(|name| chart.set("namespace", name));
            }
            self.inflate(&chart, globals, &self.built_in("HelmChartInflationGenerator"), into);
        }
    }

    pub fn inflate(
        &self,
        chart: &Value,
        globals: Option<&Value>,
        provenance: &Arc<Provenance>,
        into: &mut Accumulation,
    ) {
        let rendering = self.extensions.chart(self.reader, self.folder, chart, globals);
        into.lacks_objects |= !rendering.is_complete();
        into.findings.extend(rendering.findings);
        into.unchecked.extend(rendering.unchecked);
        let manifests = Manifests::of(rendering.objects.into_iter().map(Ok), Provenance::clone(provenance));
        manifests.failures.into_iter().for_each(|failure| into.fail_to_add(failure));
        manifests.resources.into_iter().for_each(|resource| absorb(Arc::unwrap_or_clone(resource), None, into));
    }
}
