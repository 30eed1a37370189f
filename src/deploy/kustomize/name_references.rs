//! References to objects that the build has renamed or moved.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use smol_str::SmolStr;

use super::accumulation::Accumulation;
use super::config::{Create, FieldSpec};
use super::failure::{Failure, Result, sort_of};
use super::fields::{Fields, put, restore};
use super::id::{Gvk, NO_NAMESPACE};
use super::resource::Resource;
use super::{dialect, order};
use crate::document::{Value, ValueKind};

#[derive(Default)]
struct Renamed<'a> {
    /// The objects that have had another id, by each name that they had and by the namespace that they are in.
    by_name: HashMap<&'a str, BTreeMap<&'a str, Vec<&'a Resource>>>,
    /// For each namespace in which objects were written, one of them for each namespace that they are in now.
    moved_from: HashMap<&'a str, HashMap<&'a str, &'a Resource>>,
}

impl<'a> Renamed<'a> {
    fn among(objects: &'a Accumulation) -> Self {
        let mut renamed = Self::default();
        for (_, resource) in objects.iter() {
            renamed
                .moved_from
                .entry(&resource.original_id().namespace)
                .or_default()
                .insert(resource.namespace(), resource);
            for id in &resource.former_ids {
                let namesakes = renamed.by_name.entry(&id.name).or_default().entry(&resource.id.namespace).or_default();
                if !namesakes.last().is_some_and(|last| std::ptr::eq(*last, resource)) {
                    namesakes.push(resource);
                }
            }
        }
        renamed
    }
}

pub(super) fn follow(into: &mut Accumulation) {
    let renamed = Renamed::among(into);
    let (mut references_of, mut results) = (HashMap::default(), Vec::new());
    for (place, referrer) in into.iter() {
        let gvk = &referrer.original_id().gvk;
        let references = references_of.entry(gvk).or_insert_with(|| {
            let mut references: Vec<_> = into.field_specs.references_in(gvk).collect();
            references.sort_by_key(|(referent, _)| order::rank(&referent.kind));
            references
        });
        if !references.is_empty() {
            results.push((place, updated(referrer, references, &renamed)));
        }
    }
    for (place, result) in results {
        into.edit(place, |referrer, _| result.map(|object| referrer.value = object));
    }
}

fn updated(referrer: &Resource, references: &[(&Gvk, &FieldSpec)], renamed: &Renamed<'_>) -> Result<Value> {
    let is_null = |version: &&Value| version.kind() == ValueKind::Null && !dialect::is_left_out(version);
    if let Some(version) = referrer.value.get("apiVersion").filter(is_null) {
        return Err(Failure::at(version, "kustomize needs the `apiVersion` of this kind to be text, but this is null"));
    }
    let in_sight = &namespaces_in_sight(referrer)?;
    let mut object = referrer.value.clone();
    for &(kind, spec) in references {
        let reference = Reference { referrer, in_sight, kind, spec, renamed };
        spec.edit_any_kind(&mut object, Create::Nothing, &mut |field| match field.kind() {
            ValueKind::Array => field.with_children(|_, item| reference.updated(item)),
            _ => reference.updated(field),
        })?;
    }
    Ok(object)
}

/// `None` for all. A RoleBinding also sees into the namespaces of its service accounts.
fn namespaces_in_sight(referrer: &Resource) -> Result<Option<BTreeSet<&str>>> {
    let mut namespaces = BTreeSet::from([NO_NAMESPACE, &referrer.id.namespace]);
    let subjects = referrer.value.items_at("subjects").iter().filter(|_| referrer.id.gvk.kind == "RoleBinding");
    let accounts = subjects.filter(|subject| subject.text_at("kind") == "ServiceAccount");
    for namespace in accounts.filter_map(|account| account.get("namespace")) {
        if !matches!(namespace.kind(), ValueKind::String | ValueKind::Unknown) {
            let message =
                format!("kustomize needs a subject's `namespace` to be text, but this is {}", sort_of(namespace));
            return Err(Failure::at(namespace, message));
        }
        namespaces.insert(namespace.text());
    }
    Ok((!referrer.id.is_cluster_scoped()).then_some(namespaces))
}

struct Reference<'a> {
    referrer: &'a Resource,
    in_sight: &'a Option<BTreeSet<&'a str>>,
    /// What it names.
    kind: &'a Gvk,
    spec: &'a FieldSpec,
    renamed: &'a Renamed<'a>,
}

impl<'a> Reference<'a> {
    /// A reference is a name, or a mapping with a name and perhaps a namespace.
    fn updated(&self, field: &Value) -> Result<Option<Value>> {
        let renamed = |name: &Value, to: &Resource| dialect::in_style_of(name, &to.id.name, name.origin());
        match field.kind() {
            ValueKind::Null | ValueKind::Unknown => Ok(None),
            ValueKind::Array => Err(self.spec.obstacle(field, "a name")),
            ValueKind::Object => {
                let name = field.get("name").ok_or_else(|| self.spec.obstacle(field, "a `name`"))?;
                let Some(referent) = self.referent(name, Some(field))? else { return Ok(None) };
                let mut field = field.clone();
                put(&mut field, "name", renamed(name, referent));
                if let Some(metadata) = referent.value.get("metadata").filter(|_| !referent.namespace().is_empty()) {
                    restore(&mut field, metadata, "namespace");
                }
                Ok(Some(field))
            }
            _ => Ok(self.referent(field, None)?.filter(|to| to.id.name != field.text()).map(|to| renamed(field, to))),
        }
    }

    fn referent(&self, name: &Value, mapping: Option<&Value>) -> Result<Option<&'a Resource>> {
        let Some(namesakes) = self.renamed.by_name.get(name.text()) else { return Ok(None) };
        let was = |other: &Resource, kind: &Gvk| other.former_ids.iter().any(|id| kind.selects(&id.gvk));
        let role = self.referrer.value.get("roleRef").filter(|_| self.spec.path.ends_with("roleRef/name"));
        let role = role.and_then(|role| {
            Some(Gvk { group: role.get("apiGroup")?.text().into(), ..Gvk::new("", role.get("kind")?.text()) })
        });
        let mut candidates: Vec<&Resource> = match self.in_sight {
            Some(namespaces) => {
                namespaces.iter().filter_map(|namespace| namesakes.get(namespace)).flatten().copied().collect()
            }
            None => namesakes.values().flatten().copied().collect(),
        };
        candidates.retain(|other| self.can_see(other));
        if let Some(namespace) = mapping.and_then(|mapping| mapping.get("namespace")).map(Value::text) {
            // The namespace is read as the one that was written, if any object in sight was written in it.
            let is_original = self
                .renamed
                .moved_from
                .get(namespace)
                .is_some_and(|moved| moved.values().any(|other| self.can_see(other)));
            candidates.retain(|other| if is_original { other.original_id() } else { &other.id }.namespace == namespace);
        }
        candidates.retain(|other| {
            was(other, self.kind)
                && role.as_ref().is_none_or(|role| was(other, role))
                && (other.id.gvk.kind == "ServiceAccount" || self.shares_scope(other))
        });
        // Of several copies of a base, the one that got the same prefixes and suffixes is meant.
        for none_will_do in [true, false] {
            if candidates.len() > 1 {
                let agree = |one: &[SmolStr], other: &[SmolStr]| match one.is_empty() || other.is_empty() {
                    true => none_will_do || one.len() == other.len(),
                    false => one.ends_with(other) || other.ends_with(one),
                };
                candidates.retain(|other| {
                    agree(&other.prefixes, &self.referrer.prefixes) && agree(&other.suffixes, &self.referrer.suffixes)
                });
            }
        }
        let Some(&first) = candidates.first() else { return Ok(None) };
        let differs = |other: &&&Resource| {
            other.id.name != first.id.name || (mapping.is_some() && other.namespace() != first.namespace())
        };
        let Some(other) = candidates.iter().find(differs) else { return Ok(Some(first)) };
        Err(Failure::at(name, "kustomize cannot tell which of several renamed objects this means")
            .with_related(first.origin(), format!("this is now {}", first.id))
            .with_related(other.origin(), format!("this is now {}", other.id)))
    }

    fn shares_scope(&self, other: &Resource) -> bool {
        self.referrer.id.is_cluster_scoped()
            || other.id.is_cluster_scoped()
            || other.id.namespace == self.referrer.id.namespace
    }

    fn can_see(&self, other: &Resource) -> bool {
        self.shares_scope(other)
            || self.in_sight.as_ref().is_some_and(|namespaces| namespaces.contains(other.namespace()))
    }
}
