//! The `target` of a patch, and the other selectors that are written like it.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use smol_str::SmolStr;

use super::accumulation::Accumulation;
use super::failure::{Failure, Result};
use super::fields::Fields;
use super::id::Id;
use super::resource::Resource;
use crate::document::{Origin, Value, ValueKind};
use crate::format::pattern::{self, Pattern};
use crate::selector::{Label, LabelSelector};

/// A regular expression that must match the whole of a name.
pub(super) enum NamePattern {
    Any,
    Literal(SmolStr),
    /// Its only special character is the dot, as in most groups and images.
    Dotted(SmolStr),
    General(Arc<Pattern>),
}

impl NamePattern {
    pub fn matches(&self, name: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Literal(text) => text == name,
            Self::Dotted(text) => {
                let mut rest = name.chars();
                text.chars().all(|wanted| rest.next().is_some_and(|c| c == wanted || wanted == '.'))
                    && rest.next().is_none()
            }
            Self::General(pattern) => pattern.is_match(name),
        }
    }
}

/// The regular expressions that have been compiled.
#[derive(Default)]
pub(super) struct Patterns(Mutex<HashMap<String, Arc<Pattern>>>);

impl Patterns {
    pub fn whole(&self, written: Option<&Value>) -> Result<NamePattern> {
        let Some(written) = written else { return Ok(NamePattern::Any) };
        Ok(match written.text() {
            text if text.contains(|c| r"\+*?()|[]{}^$".contains(c)) => {
                NamePattern::General(self.compile(format!("^(?:{text})$"), written)?)
            }
            text if text.contains('.') => NamePattern::Dotted(text.into()),
            text => NamePattern::Literal(text.into()),
        })
    }

    pub fn compile(&self, expression: String, written: &Value) -> Result<Arc<Pattern>> {
        let mut compiled = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = compiled.get(&expression) {
            return Ok(Arc::clone(known));
        }
        let pattern = pattern::compile(&expression).map_err(|flaw| {
            Failure::at(written, format!("kustomize needs {} here: {}", flaw.expected, flaw.reason))
                .with_any_help(written.text().starts_with('*').then(|| "write `.*` for any text".to_owned()))
        })?;
        Ok(Arc::clone(compiled.entry(expression).or_insert(Arc::new(pattern))))
    }
}

pub(super) struct Selector {
    group: NamePattern,
    version: NamePattern,
    kind: NamePattern,
    name: NamePattern,
    namespace: NamePattern,
    /// By the field of `metadata` that each looks at.
    entries: Vec<(&'static str, LabelSelector)>,
    origin: Origin,
}

impl Selector {
    pub fn new(written: &Value, patterns: &Patterns) -> Result<Self> {
        let pattern = |key| patterns.whole(written.given(key));
        let mut entries = Vec::new();
        for (key, field) in [("labelSelector", "labels"), ("annotationSelector", "annotations")] {
            if let Some(text) = written.given(key) {
                let invalid = |error| Failure::at(text, format!("this is no valid selector: {error}"));
                entries.push((field, text.text().parse().map_err(invalid)?));
            }
        }
        let (group, version, kind) = (pattern("group")?, pattern("version")?, pattern("kind")?);
        let (name, namespace) = (pattern("name")?, pattern("namespace")?);
        Ok(Self { group, version, kind, name, namespace, entries, origin: written.origin().clone() })
    }

    /// The places of the objects that a patch with this target applies to.
    pub fn select(&self, among: &mut Accumulation) -> Vec<usize> {
        self.filter(among, |resource| {
            let ids = [resource.original_id(), &resource.id];
            self.has_type(&resource.id)
                && ids.iter().any(|id| self.name.matches(&id.name))
                && ids.iter().any(|id| self.namespace.matches(&id.namespace))
                && self.has_entries(resource)
        })
    }

    /// The places of the objects that pass `test`, which implies that this selects one of their names.
    pub fn filter(&self, among: &mut Accumulation, test: impl Fn(&Resource) -> bool) -> Vec<usize> {
        match &self.name {
            NamePattern::Literal(name) => among.named(name, test),
            _ => among.search(&self.origin).filter(|(_, resource)| test(resource)).map(|(place, _)| place).collect(),
        }
    }

    /// As a replacement matches: by any one id, and by the namespace as it is written.
    pub fn has_any_id(&self, resource: &Resource) -> bool {
        let namespaces =
            [resource.namespace()].into_iter().chain(resource.former_ids.iter().map(|id| id.namespace.as_str()));
        let mut ids = resource.ids().zip(namespaces);
        ids.any(|(id, namespace)| self.has_type(id) && self.name.matches(&id.name) && self.namespace.matches(namespace))
    }

    pub fn has_entries(&self, resource: &Resource) -> bool {
        self.entries.iter().all(|(field, selector)| {
            let entry = |key: &str| match resource.metadata(field).and_then(|entries| entries.get(key)) {
                Some(value) if value.kind() == ValueKind::Unknown => Label::Unknown,
                value => value.map_or(Label::Absent, |value| Label::Set(value.text())),
            };
            selector.selects(entry) == Some(true)
        })
    }

    /// Whether an object is left out when this stands under `reject`, where either half suffices.
    pub fn rejects(&self, resource: &Resource) -> bool {
        let parts = [&self.group, &self.version, &self.kind, &self.name, &self.namespace];
        let names_an_id = parts.iter().any(|part| !matches!(part, NamePattern::Any));
        (names_an_id && self.has_any_id(resource)) || (!self.entries.is_empty() && self.has_entries(resource))
    }

    fn has_type(&self, Id { gvk, .. }: &Id) -> bool {
        self.kind.matches(&gvk.kind) && self.group.matches(&gvk.group) && self.version.matches(&gvk.version)
    }
}
