//! Which objects a rule is about: `match`, `exclude` and a projection's `from`.

use super::check::{Check, Reader};
use super::decide::Frame;
use super::identity::{Home, Identity};
use super::labels::LabelSelector;
use super::read::{self, Read};
use super::select::Object;
use super::truth::{Stance, Truth};
use crate::document::{Node, Position};

pub(super) const KEYS: [&str; 6] = ["kind", "apiVersion", "name", "namespace", "labels", "where"];

#[derive(Default)]
pub(super) struct Selector {
    pub kinds: Names,
    pub api_versions: Names,
    names: Names,
    namespaces: Names,
    labels: LabelSelector,
    pub condition: Option<Check>,
    pub kind_position: Option<Position>,
}

/// Names in which `*` stands for any text. None at all admit every name.
#[derive(Default)]
pub(super) struct Names(pub Vec<Box<str>>);

impl Names {
    fn read(selector: Node<'_>, key: &str) -> Read<Self> {
        let names = read::optional(selector, key, |names| read::several(names, |name| Ok(read::text(name)?.into())))?;
        Ok(Self(names.unwrap_or_default()))
    }

    pub fn admit(&self, name: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|pattern| fits(pattern, name))
    }
}

fn fits(pattern: &str, name: &str) -> bool {
    let Some((start, more)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = more.rsplit_once('*').unwrap_or(("", more));
    let inside = name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    inside.and_then(|rest| middle.split('*').try_fold(rest, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

impl Selector {
    /// Reads a mapping whose keys the caller has checked.
    pub fn read(node: Node<'_>, conditions: Reader<'_>) -> Read<Self> {
        Ok(Self {
            kinds: Names::read(node, "kind")?,
            api_versions: Names::read(node, "apiVersion")?,
            names: Names::read(node, "name")?,
            namespaces: Names::read(node, "namespace")?,
            labels: read::optional(node, "labels", LabelSelector::read_either)?.unwrap_or_default(),
            condition: read::optional(node, "where", |checks| conditions.all(checks))?,
            kind_position: node.get("kind").map(Node::position),
        })
    }

    pub fn select(&self, frame: &Frame<'_>, identity: Identity<'_>, stance: Stance) -> Truth {
        let is_named = || self.kinds.0.iter().any(|kind| **kind == *identity.kind);
        if identity.must_be_named && !is_named() {
            return Truth::Known(false);
        }
        if !self.kinds.admit(identity.kind) || !self.api_versions.admit(identity.api_version) {
            return Truth::Known(false);
        }
        let (object, if_unknown) = (frame.object, stance != Stance::Certain);
        let is_selected = (self.names.0.is_empty() || identity.name.map_or(if_unknown, |name| self.names.admit(name)))
            && self.admits_namespace(object, identity).unwrap_or(if_unknown)
            && self.labels.selects_object(object.root).unwrap_or(if_unknown);
        match &self.condition {
            Some(condition) if is_selected => frame.decide(condition, object.whole(), stance),
            _ => Truth::Known(is_selected),
        }
    }

    fn admits_namespace(&self, object: Object<'_>, identity: Identity<'_>) -> Option<bool> {
        if self.namespaces.0.is_empty() {
            return Some(true);
        }
        match identity.home(object.scope, object.root) {
            Home::Namespace(namespace) => Some(self.namespaces.admit(namespace)),
            Home::Cluster => Some(false),
            Home::Unknown => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn a_star_stands_for_any_text() {
        assert!(fits("AWS::*::Bucket", "AWS::S3::Bucket") && fits("*", "") && fits("a*b*c", "abbc") && fits("a", "a"));
        assert!(!fits("a*a", "a") && !fits("a*b*c", "ac") && !fits("a", "ab"));
    }
}
