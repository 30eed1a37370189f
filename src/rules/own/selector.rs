//! Which objects a rule is about: `match`, `exclude` and a projection's `from`.

use super::check::{Check, Reader};
use super::decide::Frame;
use super::truth::{Stance, Truth};
use crate::document::{Node, Position};
use crate::kind_name::{KindName, is_of_api};
use crate::rules::RuleError;
use crate::rules::identity::{Home, Identity};
use crate::rules::labels;
use crate::rules::read::{self, Read};
use crate::rules::wildcard::Wildcards;
use crate::selector::LabelSelector;

pub(super) const KEYS: [&str; 6] = ["kind", "apiVersion", "name", "namespace", "labels", "where"];

#[derive(Default)]
pub(super) struct Selector {
    pub kinds: Vec<(KindPattern, Position)>,
    /// Each may also be a group alone.
    pub api_versions: Vec<(Box<str>, Position)>,
    names: Wildcards,
    namespaces: Wildcards,
    labels: LabelSelector,
    pub condition: Option<Check>,
}

pub(super) enum KindPattern {
    Name(KindName),
    Wildcard(Box<str>),
}

impl KindPattern {
    fn read(node: Node<'_>) -> Read<Self> {
        match read::text(node)? {
            text if text.contains('*') && !text.contains('/') => Ok(Self::Wildcard(text.into())),
            text => text.parse().map(Self::Name).map_err(|it| RuleError::at(node, it.message).with_help(it.help)),
        }
    }

    pub fn matches(&self, api_version: &str, kind: &str) -> bool {
        match self {
            Self::Name(name) => name.matches(api_version, kind),
            Self::Wildcard(pattern) => Wildcards::fits(pattern, kind),
        }
    }
}

pub(super) fn is_api(pattern: &str, api_version: &str) -> bool {
    is_of_api(api_version, pattern) || Wildcards::fits(pattern, api_version)
}

impl Selector {
    /// Reads a mapping whose keys the caller has checked.
    pub fn read(node: Node<'_>, conditions: Reader<'_>) -> Read<Self> {
        let several =
            |key| Ok(read::optional(node, key, |all| read::several(all, Ok))?.unwrap_or_default().into_iter());
        let wildcards =
            |key| several(key)?.map(|name| Ok(read::text(name)?.into())).collect::<Read<_>>().map(Wildcards);
        Ok(Self {
            kinds: several("kind")?.map(|it| Ok((KindPattern::read(it)?, it.position()))).collect::<Read<_>>()?,
            api_versions: several("apiVersion")?
                .map(|it| Ok((read::text(it)?.into(), it.position())))
                .collect::<Read<_>>()?,
            names: wildcards("name")?,
            namespaces: wildcards("namespace")?,
            labels: read::optional(node, "labels", labels::read_either)?.unwrap_or_default(),
            condition: read::optional(node, "where", |checks| conditions.all(checks))?,
        })
    }

    /// Those of the kinds that it names. `None` if it may be about any kind.
    pub fn lookup_keys(&self) -> Option<Vec<String>> {
        let mut keys = Vec::new();
        for (pattern, _) in &self.kinds {
            let KindPattern::Name(name) = pattern else { return None };
            keys.extend(name.lookup_keys());
        }
        (!keys.is_empty()).then_some(keys)
    }

    pub fn admits_kind(&self, api_version: &str, kind: &str) -> bool {
        (self.kinds.is_empty() || self.kinds.iter().any(|(pattern, _)| pattern.matches(api_version, kind)))
            && (self.api_versions.is_empty() || self.api_versions.iter().any(|(api, _)| is_api(api, api_version)))
    }

    pub fn select(&self, frame: &Frame<'_>, identity: Identity<'_>, stance: Stance) -> Truth {
        let is_name =
            |(pattern, _): &(KindPattern, _)| matches!(pattern, KindPattern::Name(it) if it.matches("", identity.kind));
        let mut kinds = [identity.kind].into_iter().chain(identity.aliases().iter().map(Box::as_ref));
        if (identity.must_be_named && !self.kinds.iter().any(is_name))
            || !kinds.any(|kind| self.admits_kind(identity.api_version, kind))
        {
            return Truth::Known(false);
        }
        let (object, if_unknown) = (frame.object, stance != Stance::Certain);
        let is_selected = (self.names.0.is_empty() || identity.name.map_or(if_unknown, |name| self.names.admit(name)))
            && self.admits_namespace(identity).unwrap_or(if_unknown)
            && self.labels.selects_object(object.root).unwrap_or(if_unknown);
        match &self.condition {
            Some(condition) if is_selected => frame.decide(condition, object.whole(), stance),
            _ => Truth::Known(is_selected),
        }
    }

    fn admits_namespace(&self, identity: Identity<'_>) -> Option<bool> {
        if self.namespaces.0.is_empty() {
            return Some(true);
        }
        match identity.home() {
            Home::Namespace(namespace) => Some(self.namespaces.admit(namespace)),
            Home::Cluster => Some(false),
            Home::Unknown => None,
        }
    }
}
