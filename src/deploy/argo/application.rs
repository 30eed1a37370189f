//! Rendering each source of an Application with the tool that Argo CD would pick.

use std::path::Path;

use foldhash::HashSet;

use super::{chart, directory, overlay, plugin, repository_of, sources_of};
use crate::deploy::context::Context;
use crate::deploy::helm::Chart;
use crate::deploy::object::{
    group_of, is_true_at, items_at, kind_of, merge_into, name_of, namespace_of, objects_in, origin_of_name, scalar_at,
    settled, text_at, title_of,
};
use crate::deploy::sources::Checkout;
use crate::deploy::{ApplyMode, Rendering, Target, Tool, kustomize};
use crate::document::{Value, ValueKind};
use crate::finding::Region;
use crate::source::Reader;

/// An Application that is being rendered.
pub(super) struct Application<'a> {
    pub object: &'a Value,
    pub context: &'a Context<'a>,
    pub reader: &'a Reader<'a>,
}

pub(in crate::deploy) fn render(object: &Value, namespace: &str, context: &Context<'_>, reader: &Reader<'_>) -> Target {
    let application = Application { object, context, reader };
    let mut rendering = Rendering::default();
    for source in sources_of(object) {
        let part = application.source(source).unwrap_or_else(|failure| failure);
        // Of an object that two sources give, the later one counts.
        let replaced: HashSet<_> = part.objects.iter().filter(|it| !name_of(it).is_empty()).map(identity).collect();
        rendering.objects.retain(|earlier| !replaced.contains(&identity(earlier)));
        rendering.absorb(part);
    }
    let options = items_at(object, &["spec", "syncPolicy", "syncOptions"]);
    let has = |option| options.iter().any(|written| written.text() == option);
    let declared_at = Region::of_origin(origin_of_name(object));
    Target {
        default_namespace: application.namespace().map(str::to_owned),
        apply_mode: match has("ServerSideApply=true") {
            _ if has("Replace=true") => None,
            true => Some(ApplyMode::Server),
            false => Some(ApplyMode::Client),
        },
        prunes: is_true_at(object, &["spec", "syncPolicy", "automated", "prune"]),
        forces: has("Force=true"),
        ..Target::new(title_of(object, namespace), Tool::ArgoCd, declared_at, rendering)
    }
}

fn identity(object: &Value) -> (&str, &str, Option<&str>, &str) {
    (group_of(object), kind_of(object), namespace_of(object), name_of(object))
}

/// Argo CD drops options that are all empty, so they choose no tool.
fn says_something(options: &Value) -> bool {
    match options.kind() {
        ValueKind::Null => false,
        ValueKind::Unknown => true,
        ValueKind::Array => !options.items().is_empty(),
        ValueKind::Object => options.pairs().iter().any(|(_, option)| says_something(option)),
        _ => !options.text().is_empty() && options.as_bool() != Some(false),
    }
}

impl Application<'_> {
    pub fn namespace(&self) -> Option<&str> {
        scalar_at(self.object, &["spec", "destination", "namespace"]).and_then(settled)
    }

    fn source(&self, source: &Value) -> Result<Rendering, Rendering> {
        if let Some((key, plugin)) = plugin::of(source) {
            let name = text_at(plugin, &["name"]).unwrap_or(name_of(self.object));
            return Err(Rendering::unchecked(name, "an Argo CD plugin", key.origin()));
        }
        if let Some(remote) = chart::in_repository(source)? {
            return self.chart(source, remote, None);
        }
        // One with only a `ref` lends its files to the others.
        let Some(path) = scalar_at(source, &["path"]) else { return Ok(Rendering::default()) };
        let repository = repository_of(source, "targetRevision");
        let (checkout, folder) = Checkout::with_folder(self.context, self.reader, &repository, path)?;
        let source = &self.with_overrides(source, &folder);
        let is_chart = self.reader.kind(&folder.join("Chart.yaml")).is_some();
        let is_overlay = kustomize::file_in(self.reader, &folder).is_some();
        // A folder that is both is an overlay, unless the source has options for Helm.
        let prefers_helm = !is_overlay || source.get("helm").is_some_and(says_something);
        if directory::has_options(source) || !(is_chart || is_overlay) {
            Ok(directory::render(self.reader, &folder, source))
        } else if is_chart && prefers_helm {
            self.chart(source, Chart::Folder(folder.clone()), Some((&checkout, &folder)))
        } else {
            overlay::render(self.context, self.reader, &folder, source)
        }
    }

    /// A folder may hold options for every Application that deploys it, and for one by its name.
    fn with_overrides(&self, source: &Value, folder: &Path) -> Value {
        let mut source = source.clone();
        for name in [".argocd-source.yaml".to_owned(), format!(".argocd-source-{}.yaml", name_of(self.object))] {
            let Ok(file) = self.reader.locate(folder, &name) else { continue };
            let overrides = objects_in(self.reader, &file).into_iter().find(|it| it.kind() == ValueKind::Object);
            overrides.inspect(|overrides| merge_into(&mut source, overrides));
        }
        source
    }
}
