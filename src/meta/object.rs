//! `metadata`, and above all the object's name.

use super::{RANGE, REQUIRED, annotations, finalizers, kinds, labels, owners, size};
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::{Flaw, name};

rules! {
    /// An object's name, `generateName` and namespace must be in the format of its kind. Most kinds take a DNS name;
    /// a Namespace, a Service and a few others take a single DNS label, without dots.
    OBJECT_NAME = Error("object-name", 1, "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: Web_Settings\n");

    /// An object with `generateName` and no `name` can be created, but `kubectl apply` refuses it.
    GENERATE_NAME = Warning("apply-needs-name", 1, "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  generateName: web-\n");
}

/// Whether objects of a kind live in a namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scoped {
    Namespaced,
    Cluster,
}

type NameFormat = fn(&str) -> Result<(), Flaw>;

/// The name format of a kind that has none of its own.
pub(crate) fn any_name(_: &str) -> Result<(), Flaw> {
    Ok(())
}

/// The `metadata` of an object that is being created.
pub(crate) fn object_meta(metadata: Cursor<'_>, name_format: NameFormat, scoped: Scoped) {
    names(metadata, name_format);
    // kubectl fills in an absent namespace, and the server clears that of a cluster-scoped object.
    if scoped == Scoped::Namespaced {
        metadata.field("namespace").nonzero().conforms(name::dns_label, &OBJECT_NAME);
    }
    labels(metadata.field("labels"));
    annotations(metadata.field("annotations"));
    if let Some(object) = metadata.node().and_then(|node| node.parent()).map(|node| metadata.scope().cursor(node)) {
        let generation = metadata.field("generation");
        generation.only_if(generation.is_present() && kinds::keeps_generation(object)).at_least(0, &RANGE);
        owners::owner_references(metadata.field("ownerReferences"));
        finalizers::finalizers(metadata.field("finalizers"), object);
        size::object_size(object);
    }
}

fn names(metadata: Cursor<'_>, format: NameFormat) {
    let name = metadata.field("name").nonzero();
    let prefix = metadata.field("generateName").nonzero().conforms(|text| name_prefix(text, format), &OBJECT_NAME);
    if prefix.is_absent() {
        name.required(&REQUIRED);
    } else if name.is_absent() {
        let prefix = prefix.conforms(|text| format(&generated(text)), &OBJECT_NAME);
        // Argo CD creates a hook anew each time.
        if metadata.field("annotations").entry("argocd.argoproj.io/hook").is_absent() {
            prefix
                .report(&GENERATE_NAME, "`kubectl apply` refuses an object that has `generateName` and no `name`")
                .help("give it a `name`, or use `kubectl create`");
        }
    }
    name.conforms(|text| format(text).and_then(|()| name::path_segment(text)), &OBJECT_NAME);
}

/// A prefix may end with `-`. The server then overlooks the character before it too.
fn name_prefix(text: &str, format: NameFormat) -> Result<(), Flaw> {
    match text.strip_suffix('-').and_then(|stem| stem.get(..stem.len().checked_sub(1)?)) {
        Some(stem) => format(&format!("{stem}a"))?,
        None => format(text)?,
    }
    if text.contains(['/', '%']) { name::path_segment(text) } else { Ok(()) }
}

/// A name like the one that the server makes: it shortens the prefix, and adds five characters.
fn generated(prefix: &str) -> String {
    format!("{}xxxxx", prefix.get(..58).unwrap_or(prefix))
}

/// The field that names an object, and the length of the name. The server adds five characters to a `generateName`.
pub(crate) fn name_and_length(metadata: Cursor<'_>) -> Option<(Cursor<'_>, usize)> {
    const LONGEST_PREFIX: usize = 58;
    let name = metadata.field("name").nonzero();
    if !name.is_absent() {
        return Some((name, name.str()?.len()));
    }
    let prefix = metadata.field("generateName").nonzero();
    Some((prefix, prefix.str()?.len().min(LONGEST_PREFIX) + 5))
}

/// The metadata of a kind whose objects have DNS names, as most do.
pub(crate) fn dns_named(object: Cursor<'_>, scoped: Scoped) {
    object_meta(object.field("metadata"), name::dns_subdomain, scoped);
}
