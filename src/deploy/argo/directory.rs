//! A source that is a folder of plain manifests.

use std::path::Path;

use globset::{Glob, GlobMatcher};
use memchr::memmem;

use super::{entries_below, slashed};
use crate::deploy::Rendering;
use crate::deploy::object::{group_of, is_true_at, objects_of, text_at};
use crate::deploy::sources::unreadable;
use crate::document::Value;
use crate::finding::{Finding, Region, rules};
use crate::schema::syntax_finding;
use crate::source::{FileKind, Reader};

rules! {
    /// An Application with `directory` options applies each file as it is, and its sync fails on a kustomization.
    ARGO_DIRECTORY = Error("argo-directory", 2, concat!(
        "//- web.yaml\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web}\nspec:\n",
        "  source: {repoURL: 'https://git.example/shop/deploy', path: web, directory: {recurse: true}}\n",
        "//- web/kustomization.yaml\napiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: []\n",
    ));
}

const SKIP_MARK: &[u8] = b"+argocd:skip-file-rendering";

pub(super) fn has_options(source: &Value) -> bool {
    is_true_at(source, &["directory", "recurse"])
        || ["include", "exclude"].iter().any(|it| pattern(source, it).is_some())
}

/// Here `*` also matches a slash.
fn pattern(source: &Value, key: &str) -> Option<GlobMatcher> {
    Some(Glob::new(text_at(source, &["directory", key])?).ok()?.compile_matcher())
}

pub(super) fn render(reader: &Reader<'_>, folder: &Path, source: &Value) -> Rendering {
    let levels = if is_true_at(source, &["directory", "recurse"]) { usize::MAX } else { 0 };
    let (include, exclude) = (pattern(source, "include"), pattern(source, "exclude"));
    let mut rendering = Rendering::default();
    for (file, _) in entries_below(reader, folder, levels).iter().filter(|(_, kind)| *kind != FileKind::Folder) {
        let name = slashed(file, folder);
        let matches = |glob: &GlobMatcher| glob.is_match(&name);
        match file.extension().and_then(|extension| extension.to_str()) {
            _ if exclude.as_ref().is_some_and(matches) || !include.as_ref().is_none_or(matches) => {}
            Some("yaml" | "yml" | "json") => add_file(reader, file, source, &mut rendering),
            Some("jsonnet") => rendering.absorb(Rendering::unchecked(name, "Jsonnet", source.origin())),
            _ => {}
        }
    }
    rendering
}

/// Argo CD passes over a file that it cannot read as objects, unless it has the three words of a manifest.
fn add_file(reader: &Reader<'_>, file: &Path, source: &Value, rendering: &mut Rendering) {
    let (bytes, documents) = match reader.bytes(file).and_then(|bytes| Ok((bytes, reader.documents(file)?))) {
        Ok(read) => read,
        Err(error) => {
            let name = slashed(file, reader.repository().root());
            return rendering.findings.push(unreadable(&name, &error, source.origin()));
        }
    };
    let has = |word: &[u8]| memmem::find(&bytes, word).is_some();
    if has(SKIP_MARK) {
        return;
    }
    let is_meant = [&b"apiVersion:"[..], b"kind:", b"metadata:"].into_iter().all(has);
    for document in documents.iter() {
        match document.as_ref().map(|document| &document.value) {
            Ok(value) if group_of(value) == "kustomize.config.k8s.io" => {
                rendering.findings.push(applied_as_it_is(value, source))
            }
            Ok(value) if value.str_at("kind").is_some() && value.get("apiVersion").is_some() => {
                rendering.objects.extend_from_slice(objects_of(value))
            }
            Ok(value) if is_meant && value.get("kind").or(value.get("apiVersion")).is_some() => {
                rendering.objects.push(value.clone())
            }
            Err(error) if is_meant => rendering.findings.push(syntax_finding(error)),
            _ => {}
        }
    }
}

fn applied_as_it_is(kustomization: &Value, source: &Value) -> Finding {
    let cause = source.pair("directory").map_or(source, |(key, _)| key);
    Finding::new(&ARGO_DIRECTORY, "Argo CD takes a kustomization in this directory for a manifest, and cannot apply it")
        .with_help("leave `directory` out to have the folder built by kustomize, or `exclude` the file")
        .with_related_region(Region::of_origin(kustomization.origin()), "this one")
        .at_origin(cause.origin())
}
