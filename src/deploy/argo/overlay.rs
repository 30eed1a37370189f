//! A source that kustomize builds, with the edits of its `kustomize` options.

use std::path::Path;

use super::{has_build_variable, hide_strings, slashed, with_unknown_strings};
use crate::deploy::amendment::Amendment;
use crate::deploy::context::Context;
use crate::deploy::object::{has_unknown, is_true_at, items_at, pairs_at};
use crate::deploy::{Rendering, kustomize};
use crate::document::Value;
use crate::source::Reader;

pub(super) fn render(
    context: &Context<'_>,
    reader: &Reader<'_>,
    folder: &Path,
    source: &Value,
) -> Result<Rendering, Rendering> {
    let Some(options) = source.get("kustomize") else { return Ok(context.build(reader, folder)) };
    if has_unknown(options) {
        let name = slashed(folder, reader.repository().root());
        return Err(Rendering::unchecked(name, "options that are filled in later", options.origin()));
    }
    let mut amendment = Amendment::new(kustomize::read(reader, folder).map_err(Rendering::failed)?);
    for key in ["namePrefix", "nameSuffix", "namespace"] {
        amendment.copy(key, options, key);
    }
    items_at(options, &["images"]).iter().for_each(|written| amendment.merge_by_name("images", &image(written)));
    for written in items_at(options, &["replicas"]) {
        let mut replicas = written.clone();
        // The count may be in quotes here, and not in a kustomization.
        written.get("count").inspect(|count| replicas.set("count", Value::plain(count.text(), count.origin().clone())));
        amendment.merge_by_name("replicas", &replicas);
    }
    add_labels(&mut amendment, options);
    pairs_at(options, &["commonAnnotations"]).iter().for_each(|pair| amendment.insert("commonAnnotations", pair));
    amendment.add_components_and_patches(reader, folder, options);
    let mut rendering = context.build_with(reader, folder, &amendment.kustomization);
    // Argo CD fills its own variables, such as `${ARGOCD_APP_NAME}`, into labels and images.
    if with_unknown_strings(options, has_build_variable).is_some() {
        hide_strings(&mut rendering.objects, has_build_variable);
    }
    Ok(rendering)
}

fn add_labels(amendment: &mut Amendment, options: &Value) {
    let Some(labels) = options.get("commonLabels").filter(|labels| !labels.pairs().is_empty()) else { return };
    if !is_true_at(options, &["labelWithoutSelector"]) {
        return labels.pairs().iter().for_each(|pair| amendment.insert("commonLabels", pair));
    }
    let mut item = Value::mapping(Vec::new(), labels.origin().clone());
    item.set("pairs", labels.clone());
    options.get("labelIncludeTemplates").inspect(|&includes| item.set("includeTemplates", includes.clone()));
    amendment.append("labels", &item);
}

/// The item of `images` that `[old=]new[:tag][@digest]` stands for.
fn image(written: &Value) -> Value {
    let (old, new) = written.text().split_once('=').map_or((None, written.text()), |(old, new)| (Some(old), new));
    let (new, digest) = new.split_once('@').map_or((new, None), |(new, digest)| (new, Some(digest)));
    let tagged = new.rsplit_once(':').filter(|(_, tag)| !tag.contains('/'));
    let (new, tag) = tagged.map_or((new, None), |(new, tag)| (new, Some(tag)));
    let mut item = Value::mapping(Vec::new(), written.origin().clone());
    for (key, part) in
        [("name", old.or(Some(new))), ("newName", old.and(Some(new))), ("newTag", tag), ("digest", digest)]
    {
        // A star keeps what the kustomization has.
        if let Some(text) = part.filter(|&text| text != "*") {
            item.set(key, Value::string(text, written.origin().clone()));
        }
    }
    item
}
