//! The objects that decide what a namespace admits.

use std::mem::{Discriminant, discriminant};

use smol_str::SmolStr;

use super::limit_range::LimitRange;
use super::namespace::Labels;
use super::quota::Quota;
use crate::cursor::Cursor;

pub(super) struct Guard {
    pub name: SmolStr,
    pub terms: Terms,
    /// For a LimitRange or a quota, a digest of what it says.
    pub digest: Option<u64>,
}

pub(super) enum Terms {
    Namespace(Labels),
    /// `None` if it is not known which resources it names. It may then give any container any default.
    LimitRange(Option<LimitRange>),
    Quota(Quota),
}

/// The kind and the name. Two definitions with one identity are alternatives: a cluster has one or the other.
pub(super) type Identity<'g> = (Discriminant<Terms>, &'g str);

impl Guard {
    pub fn read(object: Cursor<'_>, api_version: &str, kind: &str) -> Option<Self> {
        let terms = match (api_version, kind) {
            ("v1", "Namespace") => Terms::Namespace(Labels::read(object.field("metadata").field("labels"))),
            ("v1", "LimitRange") => Terms::LimitRange(LimitRange::read(object.field("spec"))),
            ("v1", "ResourceQuota") => Terms::Quota(Quota::read(object.field("spec"))?),
            _ => return None,
        };
        let name = object.node()?.find(&["metadata", "name"]).map_or("", |name| name.text());
        let digest = object.field("spec").only_if(kind != "Namespace").node().map(|spec| spec.digest());
        Some(Self { name: name.into(), terms, digest })
    }

    pub fn identity(&self) -> Identity<'_> {
        (discriminant(&self.terms), &self.name)
    }

    /// How many comparisons it takes for one container.
    pub fn weight(&self) -> usize {
        1 + match &self.terms {
            Terms::Namespace(_) => 0,
            Terms::LimitRange(range) => range.as_ref().map_or(0, LimitRange::len),
            Terms::Quota(quota) => quota.len(),
        }
    }
}
