//! A field spec: a path in the objects of some kinds, at which a transformer writes.

use std::sync::Arc;

use smol_str::SmolStr;

use super::default_specs::DEFAULTS;
use crate::deploy::kustomize::failure::{Failure, Result, sort_of};
use crate::deploy::kustomize::fields::{Fields, put};
use crate::deploy::kustomize::id::Gvk;
use crate::deploy::kustomize::resource::Resource;
use crate::document::{Origin, Value, ValueKind};
use crate::wording::quote;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in super::super) enum Purpose {
    Prefix,
    Suffix,
    Namespace,
    Labels,
    CommonLabels,
    TemplateLabels,
    Annotations,
    Images,
    Replicas,
    Vars,
    /// The field names an object of this kind.
    NameReference(Gvk),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in super::super) struct FieldSpec {
    pub gvk: Gvk,
    /// Keys with `/` between them. One that ends in `[]` is a list, which is never created.
    pub path: SmolStr,
    keys: Arc<[SmolStr]>,
    pub creates: bool,
}

/// What a transformer needs at the end of a path, and the setting that it stands for.
#[derive(Clone, Copy)]
pub(in super::super) enum Create<'a> {
    Nothing,
    Scalar(&'a Origin),
    Mapping(&'a Origin),
}

/// Gives what is to stand in the place of a value, if anything.
type Change<'a> = &'a mut dyn FnMut(&Value) -> Result<Option<Value>>;

impl FieldSpec {
    pub fn new(gvk: Gvk, path: &str, creates: bool) -> Self {
        Self { gvk, path: path.into(), keys: split_path(path, '/').into(), creates }
    }

    pub fn list(written: &[Value]) -> Vec<Self> {
        written.iter().map(|spec| Self::new(Gvk::of_fields(spec), spec.text_at("path"), spec.is_on("create"))).collect()
    }

    /// Gives `change` each value at the path, if the object is of this spec's kind.
    pub fn edit(&self, resource: &mut Resource, create: Create<'_>, change: Change<'_>) -> Result<()> {
        if self.gvk.selects(&resource.id.gvk) {
            self.edit_any_kind(&mut resource.value, create, change)
        } else {
            Ok(())
        }
    }

    pub fn edit_any_kind(&self, object: &mut Value, create: Create<'_>, change: Change<'_>) -> Result<()> {
        let create = if self.creates { create } else { Create::Nothing };
        if let Some(changed) = self.edited(object, &self.keys, create, change)? {
            *object = changed;
        }
        Ok(())
    }

    fn edited(&self, value: &Value, keys: &[SmolStr], create: Create<'_>, change: Change<'_>) -> Result<Option<Value>> {
        let Some((key, rest)) = keys.split_first() else { return change(value) };
        match value.kind() {
            ValueKind::Null | ValueKind::Unknown => return Ok(None),
            ValueKind::Array => return value.with_children(|_, item| self.edited(item, keys, create, change)),
            ValueKind::Object => {}
            _ => return Err(self.obstacle(value, "a mapping or a list")),
        }
        let (name, is_list) = key.strip_suffix("[]").map_or((key.as_str(), false), |name| (name, true));
        if name.is_empty() {
            return Err(Failure::at(value, format!("the field spec {} has an empty key", quote(&self.path))));
        }
        let field = value.get(name);
        let made = match create {
            _ if field.is_some_and(|field| field.kind() != ValueKind::Null) => None,
            _ if is_list => field.map(|null| Value::list(Vec::new(), null.origin().clone())),
            Create::Nothing => None,
            Create::Scalar(origin) if rest.is_empty() => Some(Value::plain("", origin.clone())),
            Create::Scalar(origin) | Create::Mapping(origin) => Some(Value::mapping(Vec::new(), origin.clone())),
        };
        let Some(field) = made.as_ref().or(field) else { return Ok(None) };
        Ok(self.edited(field, rest, create, change)?.or(made).map(|new| {
            let mut changed = value.clone();
            put(&mut changed, name, new);
            changed
        }))
    }

    fn covers(&self, other: &Self) -> bool {
        self.path == other.path && self.gvk.selects(&other.gvk)
    }

    /// The failure for a value on the path that is not what a transformer needs.
    pub fn obstacle(&self, value: &Value, expected: &str) -> Failure {
        Failure::at(
            value,
            format!("kustomize needs {expected} here to get at {}, but this is {}", quote(&self.path), sort_of(value)),
        )
    }
}

/// The keys of a path. A backslash makes a separator part of a key.
pub(in super::super) fn split_path(path: &str, separator: char) -> Vec<SmolStr> {
    let mut keys: Vec<SmolStr> = Vec::new();
    for part in path.strip_prefix(separator).unwrap_or(path).split(separator) {
        match keys.last_mut() {
            Some(last) if last.ends_with('\\') => {
                *last = format!("{}{separator}{part}", &last[..last.len() - 1]).into()
            }
            _ => keys.push(part.into()),
        }
    }
    keys
}

/// Whether `new` adds to `known`. kustomize drops a spec for all kinds if it has one for some kind with that path.
fn is_new<'a>(mut known: impl Iterator<Item = &'a FieldSpec>, new: &FieldSpec, cause: &Origin) -> Result<bool> {
    match known.find(|known| new.covers(known)) {
        Some(known) if known.creates != new.creates => {
            Err(Failure::at_origin(cause, format!("two field specs for {} disagree on `create`", quote(&new.path))))
        }
        known => Ok(known.is_none()),
    }
}

pub(in super::super) fn add_spec(specs: &mut Vec<FieldSpec>, new: &FieldSpec, cause: &Origin) -> Result<()> {
    specs.extend(is_new(specs.iter(), new, cause)?.then(|| new.clone()));
    Ok(())
}

/// kustomize's own field specs, and those that a build has added.
#[derive(Clone, Default)]
pub(in super::super) struct FieldSpecs {
    added: Vec<(Purpose, FieldSpec)>,
    /// How many of `added` came before kustomize's own. Each of those hides any wider spec with its path.
    leading: Option<usize>,
}

impl FieldSpecs {
    /// The fields of a kind that name other objects, each after the kind that it names.
    pub fn references_in(&self, gvk: &Gvk) -> impl Iterator<Item = (&Gvk, &FieldSpec)> {
        self.all().filter_map(|(purpose, spec)| match purpose {
            Purpose::NameReference(referent) if spec.gvk.selects(gvk) => Some((referent, spec)),
            _ => None,
        })
    }

    fn all(&self) -> impl Iterator<Item = &(Purpose, FieldSpec)> {
        let leading = &self.added[..self.leading.unwrap_or(self.added.len())];
        let is_hidden = |(purpose, spec): &(Purpose, FieldSpec)| {
            leading.iter().any(|(own, narrow)| own == purpose && narrow != spec && spec.covers(narrow))
        };
        DEFAULTS.iter().chain(&self.added).filter(move |entry| !is_hidden(entry))
    }

    pub fn of(&self, purpose: &Purpose) -> Vec<FieldSpec> {
        self.all().filter(|(own, _)| own == purpose).map(|(_, spec)| spec.clone()).collect()
    }

    pub fn add(&mut self, purpose: &Purpose, spec: &FieldSpec, cause: &Origin) -> Result<()> {
        if is_new(self.all().filter(|(own, _)| own == purpose).map(|(_, spec)| spec), spec, cause)? {
            self.added.push((purpose.clone(), spec.clone()));
        }
        Ok(())
    }

    pub fn merge(&mut self, other: &Self, cause: &Origin) -> Result<()> {
        other.added.iter().try_for_each(|(purpose, spec)| self.add(purpose, spec, cause))?;
        self.settle();
        Ok(())
    }

    /// From here on, kustomize's own specs are in place.
    pub fn settle(&mut self) {
        self.leading.get_or_insert(self.added.len());
    }
}
