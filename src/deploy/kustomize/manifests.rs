//! The objects of a file, or of a string in a kustomization.

use std::path::Path;
use std::sync::Arc;

use super::accumulation::Accumulation;
use super::build_metadata::Provenance;
use super::dialect;
use super::failure::{Failure, Result, sort_of};
use super::fields::{Fields, is_empty};
use super::layer::Layer;
use super::resource::Resource;
use super::size::Size;
use crate::document::{SyntaxError, Value, ValueKind};
use crate::schema::syntax_finding;
use crate::source::{Document, ReadError, Reader};

#[derive(Default)]
pub(super) struct Manifests {
    pub resources: Vec<Arc<Resource>>,
    pub size: Size,
    pub failures: Vec<Failure>,
    unreadable: Option<ReadError>,
}

impl Manifests {
    pub fn of(documents: impl IntoIterator<Item = Result<Value>>, provenance: Provenance) -> Self {
        let (mut manifests, provenance) = (Self::default(), Arc::new(provenance));
        let mut pending: std::collections::VecDeque<_> = documents.into_iter().collect();
        while let Some(document) = pending.pop_front() {
            match document.and_then(|document| Ok((items_of(&document)?.map(<[_]>::to_vec), document))) {
                Ok((Some(items), _)) => pending.extend(items.into_iter().map(Ok)),
                Ok((None, object)) => {
                    // The size of a whole build is checked when the file is added to it.
                    _ = manifests.size.grow(Size::of(&object), object.origin());
                    manifests.resources.push(Arc::new(Resource::new(dialect::read(&object), Arc::clone(&provenance))));
                }
                Err(failure) => manifests.failures.push(failure),
            }
        }
        manifests
    }

    pub fn inline(text: &Value, provenance: Provenance) -> Self {
        Self::of(inline_documents(text, text.text()), provenance)
    }
}

type Documents = Vec<Result<Value>>;

/// The documents in a string, of which kustomize reads the part `text`.
pub(super) fn inline_documents(string: &Value, text: &str) -> Documents {
    let mut documents: Documents =
        string.embedded_documents().into_iter().map(|one| one.map_err(|error| unparsable(&error))).collect();
    if let Some(Ok(last)) = documents.last_mut() {
        dialect::end_as_written(last, text);
    }
    documents
}

/// The documents of a file. Objects keep their repeated keys, which kustomize minds in them alone.
pub(super) fn documents(reader: &Reader<'_>, path: &Path) -> std::result::Result<Documents, ReadError> {
    let value = |Document { tree, value }: &Document| {
        let is_object =
            value.get("metadata").is_some() && !value.text_at("apiVersion").starts_with("kustomize.config.k8s.io/");
        if tree.duplicate_keys().next().is_some() && is_object {
            Value::with_repeated_keys(tree.root())
        } else {
            Value::with_own_keys_first(tree).filter(|_| is_object).unwrap_or_else(|| value.clone())
        }
    };
    let mut documents: Documents =
        reader.documents(path)?.iter().map(|one| one.as_ref().map(value).map_err(unparsable)).collect();
    if let Some(Ok(last)) = documents.last_mut()
        && dialect::ends_in_block(last)
    {
        dialect::end_as_written(last, &String::from_utf8_lossy(&reader.bytes(path)?));
    }
    Ok(documents)
}

/// What stands in the place of `document`: a list's items, or nothing if it is empty. `None` for an object.
fn items_of(document: &Value) -> Result<Option<&[Value]>> {
    if is_empty(document) {
        return Ok(Some(&[]));
    }
    check_identity(document)?;
    match document.get("items").filter(|_| document.text_at("kind").ends_with("List")) {
        Some(items) if matches!(items.kind(), ValueKind::Array | ValueKind::Null) => Ok(Some(items.items())),
        Some(items) => Err(Failure::at(items, format!("`items` must be a list, but this is {}", sort_of(items)))),
        None => Ok(None),
    }
}

pub(super) fn check_identity(object: &Value) -> Result<()> {
    let metadata = object.pair("metadata");
    if object.kind() != ValueKind::Object {
        Err(Failure::at(object, format!("kustomize needs an object here, but this is {}", sort_of(object))))
    } else if object.given("kind").is_none() {
        Err(Failure::at(object, "kustomize needs a `kind` in each object and patch"))
    } else if metadata.and_then(|(_, fields)| fields.given("name")).is_none()
        && !object.text_at("kind").ends_with("List")
    {
        Err(Failure::at(
            metadata.map_or(object, |(key, _)| key),
            "kustomize needs a `metadata.name` in each object and patch",
        ))
    } else {
        Ok(())
    }
}

fn unparsable(error: &SyntaxError) -> Failure {
    syntax_finding(error).into()
}

/// Whether an entry that may be a path holds objects instead.
pub(super) fn is_inline(entry: &Value) -> bool {
    let text = entry.text().trim();
    text.is_empty() || text.contains('\n') || text.starts_with('{')
}

impl Layer<'_> {
    pub fn manifests(&self, path: &Path, entry: &Value) -> Result<Arc<Manifests>> {
        let load = |reader: &Reader<'_>| match documents(reader, path) {
            Ok(documents) => Manifests::of(documents, Provenance::File(path.to_owned())),
            Err(error) => Manifests { unreadable: Some(error), ..Manifests::default() },
        };
        let manifests = self.kustomize.manifests.get(self.reader, &path.to_owned(), load);
        match &manifests.unreadable {
            Some(error) => Err(self.unreadable(entry, path, error)),
            None => Ok(manifests),
        }
    }

    /// The first document of the file that `entry` names, as kubectl would read it. `None` if it is empty or remote.
    pub fn first_document(&self, entry: &Value, into: &mut Accumulation) -> Result<Option<Value>> {
        let Some(path) = self.locate_edit(entry, into)? else { return Ok(None) };
        documents(self.reader, &path)
            .map_err(|error| self.unreadable(entry, &path, &error))?
            .into_iter()
            .next()
            .transpose()
    }
}
