//! What the checks of one part of a pod need to know of the rest.

use std::cell::OnceCell;

use foldhash::HashSet;

use super::volume_index::Volumes;
use crate::cursor::{Cursor, NameSet};

pub(super) const PULL_POLICIES: &[&str] = &["Always", "IfNotPresent", "Never"];

/// What a pod spec is part of.
#[derive(Clone, Copy)]
pub(in crate::builtin::workloads) enum PodOwner<'a> {
    Pod,
    /// A template gets fewer defaults than a Pod, and is spared a few checks.
    Template,
    /// A template whose controller sets the host name, and adds a volume for each claim template.
    StatefulSet {
        claim_templates: Cursor<'a>,
    },
}

pub(super) struct Pod<'a> {
    pub metadata: Cursor<'a>,
    pub spec: Cursor<'a>,
    pub owner: PodOwner<'a>,
    pub init_containers: Cursor<'a>,
    pub containers: Cursor<'a>,
    pub volumes: Volumes<'a>,
    pub claims: NameSet<'a>,
    pub label_keys: OnceCell<HashSet<&'a str>>,
}

impl<'a> Pod<'a> {
    pub fn is_template(&self) -> bool {
        !matches!(self.owner, PodOwner::Pod)
    }

    pub fn all_containers(&self) -> impl Iterator<Item = Cursor<'a>> + Clone + use<'a> {
        self.init_containers.items().chain(self.containers.items())
    }

    pub fn label_keys(&self) -> &HashSet<&'a str> {
        self.label_keys
            .get_or_init(|| self.metadata.field("labels").entries().filter_map(|(key, _)| key.str()).collect())
    }
}

/// Tells whether a container or an init container of this pod spec may have a name.
pub(in crate::builtin::workloads) fn container_names<'a>(spec: Cursor<'a>) -> impl Fn(&str) -> bool + use<'a> {
    let sets = ["containers", "initContainers"].map(|list| NameSet::of(spec.field(list), "name"));
    move |name| !sets.iter().all(|names| names.lacks(name))
}
