//! Rendering a HelmRelease: its chart, its values in Flux's order, and its post-renderers.

use std::path::Path;

use super::add_common_metadata;
use super::source::SourceRef;
use super::variables::data_of;
use crate::deploy::amendment::Amendment;
use crate::deploy::context::Context;
use crate::deploy::helm::{self, Chart, Release, RemoteChart};
use crate::deploy::inventory::{Lookups, Reference};
use crate::deploy::kustomize::Extensions;
use crate::deploy::object::{
    Shared, is_true_at, items_at, name_of, origin_of_name, parse_embedded, scalar_at, settled, text_at, title_of,
};
use crate::deploy::sources::Checkout;
use crate::deploy::{Rendering, Target, Tool, pulled};
use crate::document::{Value, ValueKind};
use crate::finding::Region;
use crate::source::Reader;

/// Helm's limit. Flux shortens a longer name.
const LONGEST_NAME: usize = 53;

/// All that a release depends on, beside files.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::deploy) struct HelmRelease {
    object: Shared,
    namespace: String,
    /// What names the chart and its version: `chart.spec`, or the `spec` of a HelmChart. An OCIRepository needs none.
    chart: Option<Shared>,
    source: SourceRef,
    /// For each item of `valuesFrom`. `None` if it is not in the repository.
    values_from: Vec<Option<Shared>>,
}

impl HelmRelease {
    /// `None` if it names no chart, as a patch does.
    pub fn new(object: &Value, namespace: &str, lookups: &mut Lookups<'_>) -> Option<Self> {
        let mut chart = object.find(&["spec", "chart", "spec"]).cloned().map(Shared);
        let written = chart.as_ref().map_or(object.find(&["spec", "chartRef"]), |chart| chart.get("sourceRef"));
        let mut source = SourceRef::find(written?, namespace, lookups)?;
        if source.reference.kind == "HelmChart"
            && let Some(spec) = source.object.as_ref().and_then(|helm_chart| helm_chart.get("spec")).cloned()
        {
            source = SourceRef::find(spec.get("sourceRef")?, &source.reference.namespace, lookups)?;
            chart = Some(Shared(spec));
        }
        let find = |written| lookups.find(&Reference::read(written, "", namespace)?);
        let values_from = items_at(object, &["spec", "valuesFrom"]).iter().map(find).collect();
        Some(Self { object: Shared(object.clone()), namespace: namespace.to_owned(), chart, source, values_from })
    }

    /// The objects that it is made from.
    pub fn inputs(&self) -> Vec<&Value> {
        let others = [&self.chart, &self.source.object].into_iter().chain(&self.values_from).flatten();
        [&self.object].into_iter().chain(others).map(|input| &**input).collect()
    }

    pub fn render(&self, context: &Context<'_>, reader: &Reader<'_>) -> Target {
        let object = &*self.object;
        let rendering = match self.release(context, reader) {
            Ok(release) => self.post_render(context, reader, context.helm.render(reader, &release)),
            Err(rendering) => rendering,
        };
        let declared_at = Region::of_origin(origin_of_name(object));
        Target {
            default_namespace: self.target_namespace(),
            prunes: true,
            forces: is_true_at(object, &["spec", "upgrade", "force"]),
            ..Target::new(title_of(object, &self.namespace), Tool::Helm, declared_at, rendering)
        }
    }

    fn target_namespace(&self) -> Option<String> {
        let namespace = text_at(&self.object, &["spec", "targetNamespace"]).unwrap_or(&self.namespace);
        (!namespace.is_empty() && !namespace.contains('$')).then(|| namespace.to_owned())
    }

    fn release(&self, context: &Context<'_>, reader: &Reader<'_>) -> Result<Release, Rendering> {
        let (chart, values) = self.find_chart(context, reader)?;
        let installs = |field| is_true_at(&self.object, &["spec", "install", field]);
        let mut release = Release::new(&self.release_name(), chart, origin_of_name(&self.object).clone());
        release.namespace = self.target_namespace();
        release.values = values;
        release.skips_schema = installs("disableSchemaValidation");
        release.skips_hooks = installs("disableHooks");
        release.skips_crds =
            installs("skipCRDs") || text_at(&self.object, &["spec", "install", "crds"]) == Some("Skip");
        release.skips_tests = !is_true_at(&self.object, &["spec", "test", "enable"]);
        release.api_versions = context.api_versions.to_vec();
        release.installer = Tool::Flux;
        self.add_values(&mut release)?;
        Ok(release)
    }

    fn release_name(&self) -> String {
        let (own, namespace) = (name_of(&self.object), text_at(&self.object, &["spec", "targetNamespace"]));
        let name = match (text_at(&self.object, &["spec", "releaseName"]), namespace) {
            (Some(name), _) => name.to_owned(),
            (None, Some(namespace)) => format!("{namespace}-{own}"),
            (None, None) => own.to_owned(),
        };
        if name.contains('$') {
            return "release".to_owned();
        }
        match name.get(..LONGEST_NAME - 13).filter(|_| name.len() > LONGEST_NAME) {
            Some(start) => format!("{start}-{:.12}", pulled::hex(&hmac_sha256::Hash::hash(name.as_bytes()))),
            None => name,
        }
    }

    /// The chart, and the values of its `valuesFiles`.
    fn find_chart(&self, context: &Context<'_>, reader: &Reader<'_>) -> Result<(Chart, Vec<Value>), Rendering> {
        let name = self.chart.as_ref().and_then(|chart| scalar_at(chart, &["chart"]));
        let remote = match (self.source.reference.kind.as_str(), name) {
            ("HelmRepository", Some(name)) => self.in_helm_repository(name),
            ("OCIRepository", None) => self.in_oci_repository(),
            (_, Some(path)) => return self.in_checkout(context, reader, path),
            (_, None) => None,
        };
        let at = name.map_or(origin_of_name(&self.object), Value::origin);
        let unknown = || Rendering::unchecked(&self.source.reference.name, "a source that is not at hand", at);
        Ok((Chart::Remote(remote.ok_or_else(unknown)?), Vec::new()))
    }

    fn in_helm_repository(&self, name: &Value) -> Option<RemoteChart> {
        let version = scalar_at(self.chart.as_ref()?, &["version"]).map_or(Some(""), settled)?;
        Some(RemoteChart {
            repository: self.source.url()?.into(),
            name: settled(name)?.into(),
            version: version.into(),
        })
    }

    fn in_oci_repository(&self) -> Option<RemoteChart> {
        let (repository, name) = self.source.url()?.trim_end_matches('/').rsplit_once('/')?;
        let pin = |field| scalar_at(self.source.object.as_ref()?, &["spec", "ref", field]);
        let version = pin("digest").or_else(|| pin("semver")).or_else(|| pin("tag")).map_or(Some(""), settled)?;
        Some(RemoteChart { repository: repository.into(), name: name.into(), version: version.into() })
    }

    fn in_checkout(
        &self,
        context: &Context<'_>,
        reader: &Reader<'_>,
        path: &Value,
    ) -> Result<(Chart, Vec<Value>), Rendering> {
        let (checkout, chart) = Checkout::with_path(context, reader, &self.source.as_source(), path)?;
        let mut values = Vec::new();
        let Some(spec) = &self.chart else { return Ok((Chart::Folder(chart), values)) };
        for written in items_at(spec, &["valuesFiles"]) {
            match checkout.find(reader, &checkout.top, written) {
                Ok(file) => values.push(helm::values_file(reader, &file, written.origin()).map_err(Rendering::failed)?),
                Err(_) if is_true_at(spec, &["ignoreMissingValuesFiles"]) => {}
                Err(rendering) => return Err(rendering),
            }
        }
        Ok((Chart::Folder(chart), values))
    }

    /// Each source in turn, then `values`. One with a `targetPath` wins over `values` too.
    fn add_values(&self, release: &mut Release) -> Result<(), Rendering> {
        let mut with_path = Vec::new();
        for (written, source) in items_at(&self.object, &["spec", "valuesFrom"]).iter().zip(&self.values_from) {
            let key = text_at(written, &["valuesKey"]).unwrap_or("values.yaml");
            let entry = source.as_ref().and_then(|source| data_of(source).filter(|(own, _)| own.text() == key).last());
            let text = entry.map_or(Value::unknown("", written.origin().clone()), |(_, text)| text);
            match text_at(written, &["targetPath"]) {
                Some(path) if is_true_at(written, &["literal"]) => with_path.push((path, text)),
                Some(path) => with_path.push((path, single_value(&text))),
                None if text.kind() == ValueKind::Unknown => release.lacks_values = true,
                None => release.values.extend(parse_embedded(&text)?),
            }
        }
        match self.object.find(&["spec", "values"]) {
            Some(values) if values.kind() == ValueKind::Object => release.values.push(values.clone()),
            other => release.lacks_values |= other.is_some_and(|values| values.kind() == ValueKind::Unknown),
        }
        with_path.into_iter().for_each(|(path, value)| helm::set_value(path, value, &mut release.values));
        Ok(())
    }

    fn post_render(&self, context: &Context<'_>, reader: &Reader<'_>, mut rendering: Rendering) -> Rendering {
        let root = reader.repository().root();
        for options in items_at(&self.object, &["spec", "postRenderers"]).iter().filter_map(|it| it.get("kustomize")) {
            if rendering.objects.is_empty() {
                break;
            }
            let mut amendment = Amendment::new(Value::mapping(Vec::new(), options.origin().clone()));
            amendment.append("helmCharts", &Value::mapping(Vec::new(), options.origin().clone()));
            amendment.add_components_and_patches(reader, root, options);
            items_at(options, &["images"]).iter().for_each(|image| amendment.merge_by_name("images", image));
            rendering = context.kustomize.build_value(reader, root, &amendment.kustomization, &Rendered(rendering));
        }
        add_common_metadata(&mut rendering.objects, &self.object);
        rendering
    }
}

/// The value for a `targetPath`. Quotes around it make it a string, and are no part of it.
fn single_value(written: &Value) -> Value {
    const QUOTES: [char; 2] = ['\'', '"'];
    match written.as_str().filter(|text| QUOTES.iter().any(|&quote| text.starts_with(quote) && text.ends_with(quote))) {
        Some(quoted) => helm::untyped(&Value::string(quoted.trim_matches(QUOTES), written.origin().clone())),
        None => helm::typed(written),
    }
}

/// Hands kustomize a chart that is already rendered.
struct Rendered(Rendering);

impl Extensions for Rendered {
    fn chart(&self, _: &Reader<'_>, _: &Path, _: &Value, _: Option<&Value>) -> Rendering {
        self.0.clone()
    }
}
