//! Building a Flux Kustomization: its folder, its own edits, then decryption and substitution.

use std::path::{Path, PathBuf};

use super::source::SourceRef;
use super::variables::Variables;
use super::{add_common_metadata, decryption, walk};
use crate::deploy::amendment::Amendment;
use crate::deploy::context::Context;
use crate::deploy::inventory::Lookups;
use crate::deploy::object::{Shared, is_true_at, items_at, origin_of_name, scalar_at, settled, text_at, title_of};
use crate::deploy::sources::Checkout;
use crate::deploy::{ApplyMode, Rendering, Target, Tool, kustomize};
use crate::document::{Value, ValueKind};
use crate::finding::Region;
use crate::source::Reader;

/// All that a build depends on, beside files.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::deploy) struct Kustomization {
    object: Shared,
    namespace: String,
    source: SourceRef,
    /// In the place of `spec.path`, if an ArtifactGenerator copies the folder from `source`.
    copied_from: Option<String>,
    variables: Option<Variables>,
    /// Nothing applies it, so it may lack the variables and the decryption that a parent would patch in.
    is_orphan: bool,
}

impl Kustomization {
    /// `None` if it names no source, as a patch does.
    pub fn new(object: &Value, namespace: &str, is_orphan: bool, lookups: &mut Lookups<'_>) -> Option<Self> {
        let source = SourceRef::find(object.find(&["spec", "sourceRef"])?, namespace, lookups)?;
        let copied = source.before_copying(text_at(object, &["spec", "path"]).unwrap_or_default(), lookups);
        let (source, copied_from) = copied.map_or((source, None), |(source, path)| (source, Some(path)));
        let variables = Variables::find(object, namespace, lookups);
        Some(Self {
            object: Shared(object.clone()),
            namespace: namespace.to_owned(),
            source,
            copied_from,
            variables,
            is_orphan,
        })
    }

    /// The objects that it is made from.
    pub fn inputs(&self) -> Vec<&Value> {
        let variables = self.variables.iter().flat_map(Variables::sources);
        [&*self.object].into_iter().chain(self.source.object.as_deref()).chain(variables).collect()
    }

    /// The target, and the folder that it builds.
    pub fn render(&self, context: &Context<'_>, reader: &Reader<'_>) -> (Target, Option<PathBuf>) {
        let (object, at) = (&*self.object, origin_of_name(&self.object));
        let top = Value::string("./", at.clone());
        let path = scalar_at(object, &["spec", "path"]).unwrap_or(&top);
        let path = &self.copied_from.as_ref().map_or(path.clone(), |it| Value::string(it, path.origin().clone()));
        let (rendering, folder) = match Checkout::with_folder(context, reader, &self.source.as_source(), path) {
            Ok((checkout, folder)) => (self.build(context, reader, &checkout.top, &folder, path), Some(folder)),
            Err(rendering) => (rendering, None),
        };
        let target = Target {
            apply_mode: Some(ApplyMode::Server),
            prunes: is_true_at(object, &["spec", "prune"]),
            forces: is_true_at(object, &["spec", "force"]),
            ..Target::new(title_of(object, &self.namespace), Tool::Flux, Region::of_origin(at), rendering)
        };
        (target, folder)
    }

    fn build(&self, context: &Context<'_>, reader: &Reader<'_>, top: &Path, folder: &Path, path: &Value) -> Rendering {
        let has_file = kustomize::file_in(reader, folder).is_some();
        let ignore = self.source.text_at(&["spec", "ignore"]).unwrap_or_default();
        let written = match has_file {
            true => kustomize::read(reader, folder),
            false => Ok(walk::generated(reader, top, folder, ignore, path.origin())),
        };
        let amendment = match written {
            Ok(kustomization) => self.amend(reader, folder, kustomization),
            Err(finding) => return Rendering::failed(finding),
        };
        if lists_nothing(&amendment.kustomization) {
            return Rendering::default();
        }
        let mut rendering = match has_file && !amendment.has_changed {
            true => context.build(reader, folder),
            false => context.build_with(reader, folder, &amendment.kustomization),
        };
        for unknown in items_at(&self.object, &["spec", "components"]).iter().filter(|it| settled(it).is_none()) {
            // What it would add or mend is not known, so nothing can be said of the rest.
            rendering = Rendering::unchecked(unknown.text(), "a path that is filled in later", unknown.origin());
        }
        self.post_build(context, &mut rendering, amendment.has_placeholders);
        rendering
    }

    fn amend(&self, reader: &Reader<'_>, folder: &Path, kustomization: Value) -> Amendment {
        let mut amendment = Amendment::new(kustomization);
        let Some(spec) = self.object.get("spec") else { return amendment };
        amendment.copy("namespace", spec, "targetNamespace");
        amendment.copy("namePrefix", spec, "namePrefix");
        amendment.copy("nameSuffix", spec, "nameSuffix");
        amendment.add_components_and_patches(reader, folder, spec);
        items_at(spec, &["images"]).iter().for_each(|image| amendment.merge_by_name("images", image));
        amendment
    }

    fn post_build(&self, context: &Context<'_>, rendering: &mut Rendering, has_placeholders: bool) {
        let Rendering { objects, fragments, findings, .. } = rendering;
        let mut filling = if self.is_orphan { context.loose_filling } else { &context.settings.filling }.clone();
        filling.placeholders |= has_placeholders;
        filling.sops |= self.object.find(&["spec", "decryption"]).is_some_and(|it| it.kind() != ValueKind::Null);
        if !filling.sops {
            decryption::refuse_encrypted(objects, &self.object, findings);
        }
        if let Some(variables) = self.variables.as_ref().filter(|_| !objects.is_empty()) {
            variables.add_to(&mut filling, &self.object, findings);
        }
        filling.fill(objects, findings);
        filling.fill(fragments, findings);
        add_common_metadata(objects, &self.object);
    }
}

/// kustomize refuses such a kustomization as empty, and Flux does not.
fn lists_nothing(kustomization: &Value) -> bool {
    kustomization.pairs().iter().all(|(key, value)| match key.text() {
        "apiVersion" | "kind" => true,
        "resources" => value.items().is_empty() && matches!(value.kind(), ValueKind::Array | ValueKind::Null),
        _ => false,
    })
}
