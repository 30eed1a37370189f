//! `resources` and `components`: the files and other kustomizations that one is made of.

use std::path::Path;
use std::sync::Arc;

use smol_str::SmolStr;

use super::accumulation::Accumulation;
use super::config::{self, Decoded};
use super::failure::{Failure, Result};
use super::kustomization;
use super::layer::{Inherited, Layer};
use crate::document::Value;
use crate::source::{FileKind, ReadError, Reader};
use crate::wording::quote;

const DEEPEST: usize = 100;
/// Components cannot be built once and shared, so a chain that names each twice would never end.
const MOST_COMPONENTS: usize = 1000;

impl Layer<'_> {
    /// Adds the objects of files and bases.
    pub fn add_resources<'v>(&self, entries: impl Iterator<Item = &'v Value>, into: &mut Accumulation) {
        let mut starts = Vec::new();
        for entry in entries {
            starts.push((into.end(), entry));
            if let Err(failure) = self.add_resource(entry, into) {
                into.fail_to_add(failure);
            }
        }
        let Some(&(_, first_entry)) = starts.first() else { return };
        into.refuse_repeats(|place, first, second| {
            let entry = starts.iter().take(starts.partition_point(|&(start, _)| start <= place)).next_back();
            let entry = entry.map_or(first_entry, |&(_, entry)| entry);
            let failure =
                Failure::at(entry, format!("{} adds {}, which the build already has", quote(entry.text()), second.id));
            if first.origin() == second.origin() {
                return failure.with_related(first.origin(), "this is included twice");
            }
            failure
                .with_related(first.origin(), "first written here")
                .with_related(second.origin(), "written again here")
        });
    }

    fn add_resource(&self, entry: &Value, into: &mut Accumulation) -> Result<()> {
        let Some(path) = self.locate(entry, entry.text(), into)? else {
            into.lacks_objects = true;
            return Ok(());
        };
        if self.reader.kind(&path) != Some(FileKind::Folder) {
            let manifests = self.manifests(&path, entry)?;
            manifests.failures.iter().for_each(|failure| into.fail_to_add(failure.clone()));
            into.add(manifests.resources.iter().cloned(), manifests.size, entry.origin());
            return Ok(());
        }
        let path = self.reader.without_links(&path);
        let Some(decoded) = self.enter(&path, entry, into)? else { return Ok(()) };
        if kustomization::is_component(&decoded.value) {
            into.doubt_all();
            let failure = Failure::at(entry, format!("{} is a Component", quote(entry.text())));
            return Err(failure.with_help("list it under `components`"));
        }
        let schema = into.schema.clone();
        let build = |namespace: Option<SmolStr>| {
            let inherited = Inherited { namespace, schema: schema.clone(), ..self.inherited.clone() };
            self.kustomize.bases.get(self.reader, &(path.clone(), inherited.clone()), |reader| {
                let (parent, mut base) = (Some((self, entry.origin())), Accumulation::default());
                // It is asked for again, so that the base is redone when its own kustomization changes.
                let decoded = self.decoded(reader, &path, entry);
                Layer { reader, folder: &path, inherited, parent, ..*self }.apply(&decoded, &mut base);
                base
            })
        };
        let mut base = build(None);
        if base.wants_namespace && self.inherited.namespace.is_some() {
            base = build(self.inherited.namespace.clone());
        }
        into.absorb(&base, entry.origin());
        Ok(())
    }

    pub fn apply_component(&self, entry: &Value, into: &mut Accumulation) -> Result<()> {
        let Some(path) = self.locate_edit(entry, into)? else { return Ok(()) };
        match self.reader.kind(&path) {
            Some(FileKind::Folder) => {}
            Some(_) => {
                return Err(Failure::at(
                    entry,
                    format!("a component is a folder, but {} is a file", quote(entry.text())),
                ));
            }
            None => return Err(self.unreadable(entry, &path, &ReadError::Missing)),
        }
        into.components_applied += 1;
        if into.components_applied == MOST_COMPONENTS + 1 {
            return Err(Failure::at(
                entry,
                format!("this takes the build past the limit of {MOST_COMPONENTS} components"),
            ));
        } else if into.components_applied > MOST_COMPONENTS {
            return Ok(());
        }
        let path = self.reader.without_links(&path);
        let Some(decoded) = self.enter(&path, entry, into)? else { return Ok(()) };
        if !kustomization::is_component(&decoded.value) && decoded.failures.is_empty() {
            return Err(Failure::at(entry, format!("{} is no Component", quote(entry.text())))
                .with_related(
                    decoded.value.get("kind").unwrap_or(&decoded.value).origin(),
                    "this needs `kind: Component`",
                )
                .with_help("list it under `resources`, or change its kind"));
        }
        Layer { folder: &path, parent: Some((self, entry.origin())), ..self.clone() }.apply(&decoded, into);
        into.refuse_collisions(entry);
        Ok(())
    }

    /// The kustomization of a folder that `entry` names. `None` if it closes a circle, which is then reported.
    fn enter(&self, folder: &Path, entry: &Value, into: &mut Accumulation) -> Result<Option<Arc<Decoded>>> {
        let chain = || std::iter::successors(Some(self), |layer| Some(layer.parent?.0));
        if let Some(length) = chain().position(|layer| layer.folder == folder) {
            // An edit to any of them may break the circle.
            chain().take(length + 1).for_each(|layer| _ = self.decoded(self.reader, layer.folder, entry));
            let entries = chain().take(length).filter_map(|layer| Some(layer.parent?.1));
            // Which entry closes the circle depends on where the build started, so each is reported.
            for entry in entries.chain([entry.origin()]) {
                into.fail_to_add(Failure::at_origin(
                    entry,
                    "this leads in a circle, back to the kustomization that names it",
                ));
            }
            return Ok(None);
        } else if chain().count() >= DEEPEST {
            return Err(Failure::at(
                entry,
                format!("kustomizations are nested deeper than the limit of {DEEPEST} levels"),
            ));
        }
        if kustomization::file_in(self.reader, folder).is_none() {
            return Err(Failure::at(entry, format!("the folder {} has no `kustomization.yaml`", quote(entry.text()))));
        }
        into.folders.insert(folder.into(), entry.origin().clone());
        Ok(Some(self.decoded(self.reader, folder, entry)))
    }

    fn decoded(&self, reader: &Reader<'_>, folder: &Path, entry: &Value) -> Arc<Decoded> {
        let decode = |reader: &Reader<'_>| match kustomization::read(reader, folder) {
            Ok(written) => config::decode_kustomization(&written),
            Err(finding) => {
                Decoded { value: Value::mapping(Vec::new(), entry.origin().clone()), failures: vec![finding.into()] }
            }
        };
        self.kustomize.kustomizations.get(reader, &folder.to_owned(), decode)
    }

    /// kustomize takes it for a circle if a kustomization leads to a folder that it lies in.
    pub fn refuse_enclosing_bases(&self, into: &mut Accumulation) {
        for outer in self.folder.ancestors().skip(1) {
            if let Some(entry) = into.folders.remove(outer) {
                let name = self.reader.repository().name(self.folder).to_string();
                let message =
                    format!("a base or component must not hold a folder that uses it, but this holds {}", quote(&name));
                into.fail(Failure::at_origin(&entry, message).with_help("move the base into a folder of its own"));
            }
        }
    }
}
