//! Finding the schemas that a repository holds: in its pulled folder, and where its comments point.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::assist::WrittenCrds;
use super::schema_links::{Naming, SchemaLinks, naming};
use crate::deploy::pulled::{FOLDER, List, Pulled, Remote, digest, without_secrets};
use crate::document::Node;
use crate::load::catalogue::KindSchema;
use crate::load::http::is_url;
use crate::schema::availability::is_built_in_group;
use crate::source::{Memo, Reader, Repository};
use crate::validator::{Shelved, ShelvedSchema};
use crate::wording::quote;

pub(super) struct Shelf {
    pub repository: Repository,
    pub pulled: Pulled,
    pub written_crds: WrittenCrds,
    /// The user's own schema locations.
    locations: Vec<String>,
    links: Memo<PathBuf, SchemaLinks>,
    schemas: Memo<PathBuf, Result<Arc<ShelvedSchema>, String>>,
}

impl Shelf {
    pub fn new(repository: Repository, pulled: Pulled, locations: Vec<String>) -> Self {
        let (written_crds, links, schemas) = Default::default();
        Self { repository, pulled, written_crds, locations, links, schemas }
    }

    pub fn find(&self, object: Node<'_>, (api_version, kind): (&str, &str)) -> Shelved {
        let reader = &self.repository.reader();
        let found = |schema| Shelved { schema: Some(schema), ..Shelved::default() };
        let list = self.pulled.list(reader);
        if is_built_in_group(api_version) || matches!(&*list, Ok(Some(list)) if !list.answers_for(&self.locations)) {
            return Shelved::default();
        }
        let linked = match self.linked(reader, object, (api_version, kind)) {
            Ok(Some(schema)) => return found(schema),
            other => other,
        };
        let remote = Remote::Schema { api_version: api_version.to_owned(), kind: kind.to_owned() };
        let cause = match self.pulled.find(reader, &remote).map(|path| self.schema(reader, &path)) {
            Some(Ok(schema)) => return found(schema),
            Some(Err(cause)) => Some(format!("cannot use its schema in `{FOLDER}/`: {cause}")),
            None => linked.err(),
        };
        let is_absent = cause.is_none() && self.pulled.is_absent(reader, &remote);
        let advice = cause.or_else(|| self.pulled.advice(reader, &remote).filter(|_| *list != Ok(None)));
        let siblings = pulled_kinds(&list, |own, other| own == api_version && other != kind);
        Shelved { schema: None, is_absent, advice, siblings }
    }

    /// The kinds whose schemas were pulled, each after its `apiVersion`.
    pub fn kinds(&self) -> Vec<(String, String)> {
        pulled_kinds(&self.pulled.list(&self.repository.reader()), |_, _| true)
    }

    /// The schema that the comment above `object` names. The error says why a local one is of no use.
    fn linked(
        &self,
        reader: &Reader<'_>,
        object: Node<'_>,
        type_meta: (&str, &str),
    ) -> Result<Option<Arc<ShelvedSchema>>, String> {
        let Some(file) = self.repository.path_of(object.file()) else { return Ok(None) };
        let read = |reader: &Reader<'_>| SchemaLinks::of(&reader.bytes(&file).unwrap_or_default());
        let links = self.links.get(reader, &file, read);
        let Some(link) = links.above(object.position()).filter(|it| naming(it, type_meta) != Naming::Another) else {
            return Ok(None);
        };
        let schema = if is_url(link) {
            let copy = self.pulled.find(reader, &Remote::Link { url: link.to_owned() });
            copy.and_then(|path| self.schema(reader, &path).ok())
        } else {
            let path = reader.locate(file.parent().unwrap_or(&file), link.strip_prefix("file://").unwrap_or(link));
            let schema = path.map_err(|error| error.to_string()).and_then(|path| self.schema(reader, &path));
            let shown = || quote(&without_secrets(link));
            Some(schema.map_err(|cause| format!("cannot use {}, which its comment names: {cause}", shown()))?)
        };
        Ok(schema.filter(|it| it.schema.suits(object, type_meta)))
    }

    fn schema(&self, reader: &Reader<'_>, path: &Path) -> Result<Arc<ShelvedSchema>, String> {
        let read = |reader: &Reader<'_>| {
            let bytes = reader.bytes(path).map_err(|error| error.to_string())?;
            let schema = KindSchema::read(&bytes, &self.repository.name(path).to_string())?;
            Ok(Arc::new(ShelvedSchema { schema, digest: digest(&bytes), is_pulled: self.pulled.holds(path) }))
        };
        Result::clone(&self.schemas.get(reader, &path.to_owned(), read))
    }
}

fn pulled_kinds(list: &Result<Option<List>, String>, is_wanted: impl Fn(&str, &str) -> bool) -> Vec<(String, String)> {
    let items = list.iter().flatten().flat_map(List::items).filter(|item| !item.path.is_empty());
    let kinds = items.filter_map(|item| match &item.remote {
        Remote::Schema { api_version, kind } if is_wanted(api_version, kind) => {
            Some((api_version.clone(), kind.clone()))
        }
        _ => None,
    });
    kinds.collect()
}
