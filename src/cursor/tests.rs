//! A check that reads a field which its type lacks would pass in silence.
//!
//! While the recorded cases are checked, each call of `Cursor::field` notes whether the type there has that field.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::Location;
use std::path::Path;

use super::Cursor;
use crate::document::{Node, ValueKind};
use crate::model::{Codec, Type, bundled};
use crate::version::KubernetesVersion;
use crate::{Schema, Validator};

/// For each file, line and field: whether some type that was read there has the field.
type Reads = BTreeMap<(&'static str, u32, &'static str), bool>;

thread_local! {
    static READS: RefCell<Option<Reads>> = const { RefCell::new(None) };
}

/// The modules whose checks are written for the built-in types.
const CHECKS: [&str; 5] = ["builtin", "meta", "update", "admission", "crd/definition"];

#[track_caller]
pub(super) fn note_read(owner: Cursor<'_>, field: &'static str) {
    let caller = Location::caller();
    READS.with_borrow_mut(|reads| {
        let (Some(reads), Some(node)) = (reads, owner.node()) else { return };
        let read = (caller.file(), caller.line(), field);
        if reads.get(&read) != Some(&true) && node.kind() == ValueKind::Object {
            // The release does not matter: a check may read a field that is newer or older than the case.
            let mut types = KubernetesVersion::all().filter_map(|version| type_of(node, version)).peekable();
            if types.peek().is_some() {
                reads.insert(read, types.any(|owner| owner.field(field).is_some()));
            }
        }
    });
}

fn type_of(node: Node<'_>, version: KubernetesVersion) -> Option<Type<'static>> {
    let Some(parent) = node.parent() else {
        let resource = bundled::resource(version, node.str_at("apiVersion")?, node.str_at("kind")?)?;
        return Some(resource.model.get(resource.root));
    };
    let owner = type_of(parent, version)?;
    let own = match node.key() {
        Some(key) => owner.field(key.text()).or(owner.values())?,
        None => owner.items()?,
    };
    // A CRD's `items` and their like hold a schema of the type that they stand in.
    let holds_schema = matches!(own.codec(), Codec::SchemaOrList | Codec::SchemaOrBoolean | Codec::SchemaOrStrings);
    Some(if holds_schema { owner } else { own })
}

fn reads_of_the_recorded_cases() -> Reads {
    let validator = Validator::builder().kubernetes_version("1.34".parse().unwrap()).build();
    READS.set(Some(Reads::new()));
    for suite in ["builtin-rules", "builtin-crds"] {
        let packed = std::fs::read(format!("conformance/cases/{suite}.jsonl.xz")).unwrap();
        let mut lines = Vec::new();
        lzma_rs::xz_decompress(&mut packed.as_slice(), &mut lines).unwrap();
        for case in serde_json::Deserializer::from_slice(&lines).into_iter::<serde_json::Value>() {
            _ = validator.validate_bytes(case.unwrap()["object"].to_string().as_bytes());
        }
    }
    READS.take().unwrap()
}

#[test]
fn checks_read_only_fields_that_their_type_has() {
    let is_check = |file: &str| CHECKS.iter().any(|module| Path::new(file).starts_with(Path::new("src").join(module)));
    let reads: Vec<_> = reads_of_the_recorded_cases().into_iter().filter(|((file, ..), _)| is_check(file)).collect();
    let wrong: Vec<_> = reads.iter().filter(|(_, exists)| !exists).collect();
    assert!(reads.len() > 800 && wrong.is_empty(), "of {} reads: {wrong:#?}", reads.len());
}

/// This also covers the checks that no recorded case reaches, such as those of alpha APIs.
#[test]
fn checks_name_only_fields_that_some_type_has() {
    let types = KubernetesVersion::all().flat_map(|version| bundled::model(version).types());
    let known: foldhash::HashSet<_> = types.flat_map(|owner| owner.fields().map(|(name, _)| name)).collect();
    let call = regex::Regex::new(r#"\.field\("([^"]+)"\)"#).unwrap();
    let files = CHECKS.iter().flat_map(|module| ignore::Walk::new(Path::new("src").join(module)));
    let sources: String = files.flatten().filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect();
    let named: Vec<_> = call.captures_iter(&sources).map(|call| call[1].to_owned()).collect();
    assert!(named.len() > 500);
    assert_eq!(named.iter().filter(|name| !known.contains(name.as_str())).collect::<Vec<_>>(), [""; 0]);
}
