//! What is remembered of an object. Names are kept as 64-bit hashes, unless a message needs them.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use crate::document::{Node, ValueKind};
use crate::finding::{Place, Region};

pub(super) type Digest = u64;

pub(super) fn digest(value: impl Hash) -> Digest {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// The object of this kind and name, or with no name any object of the kind.
pub(super) fn target(kind: &str, name: Option<&str>) -> Digest {
    digest((kind, name))
}

/// The kind of the targets that stand for pods, whatever makes them.
pub(super) const PODS: &str = "pods";

/// The text of a scalar that is known and not empty.
pub(super) fn text(node: Node<'_>) -> Option<&str> {
    Some(node.text()).filter(|text| !text.is_empty() && !matches!(node.kind(), ValueKind::Unknown | ValueKind::Null))
}

pub(super) fn is_unknown(node: Node<'_>) -> bool {
    node.kind() == ValueKind::Unknown
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Namespace(Digest);

impl Namespace {
    /// Left to whoever applies the object, so it may be any.
    pub const UNWRITTEN: Self = Self(0);

    pub fn named(name: &str) -> Self {
        Self(digest(name))
    }

    /// A placeholder counts as the name of a namespace, the same wherever it is written alike.
    pub fn of(node: Option<Node<'_>>) -> Option<Self> {
        node.filter(|node| node.kind() != ValueKind::Null && !node.text().is_empty())
            .map(|node| Self::named(node.text()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Whole,
    /// A whole object that may share its name with another: it has none yet, or lives only for a while.
    Transient,
}

/// What the checks across objects need of one object.
#[derive(Clone, Debug)]
pub(crate) struct Facts {
    pub(super) target: Digest,
    pub(super) namespace: Namespace,
    pub(super) name: Region,
    pub(super) group: u32,
    pub(super) role: Role,
    pub(super) offer: Option<Box<Offer>>,
    /// Apart from the offer, so that a pass over all references touches few objects.
    pub(super) links: Option<Box<Links>>,
}

/// What others can ask of an object.
#[derive(Clone, Debug)]
pub(super) struct Offer {
    /// The object's own keys or ports, or those of its pods.
    pub members: Members,
    pub pods: Option<Pods>,
}

/// What few objects have.
#[derive(Clone, Debug)]
pub(super) struct Links {
    pub references: Box<[Reference]>,
    /// Objects that come to exist, or gain members, through this one.
    pub implied: Box<[Digest]>,
    /// The place of the name, if the object is an item of a list.
    pub name: Option<Box<Place>>,
}

/// The labels of the pods that an object makes.
#[derive(Clone, Debug)]
pub(super) enum Pods {
    /// A digest of each key with its value, sorted.
    Labelled(Box<[Digest]>),
    Unknown,
}

/// Keys or ports.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Members {
    /// The object says nothing of them. It may then get any.
    #[default]
    Unstated,
    /// One a line.
    Listed(Box<str>),
    Unknown,
}

impl Members {
    /// Unknown if some name is.
    pub fn of(mut names: impl Iterator<Item = Option<impl AsRef<str>>>) -> Self {
        let lines = names.try_fold(String::new(), |mut lines, name| {
            lines.extend([name?.as_ref(), "\n"]);
            Some(lines)
        });
        lines.map_or(Self::Unknown, |lines| Self::Listed(lines.into()))
    }
}

/// One object's need of another, or of a key or port of it.
#[derive(Clone, Debug)]
pub(super) struct Reference {
    pub target: Digest,
    pub namespace: Namespace,
    /// The reference names a namespace, and another than its object's.
    pub is_foreign: bool,
    pub wanted: Wanted,
    /// With none, the target only has to exist.
    pub member: Option<Box<str>>,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub(super) enum Wanted {
    Object { kind: Cow<'static, str>, name: Box<str> },
    Pods { selector: Arc<[Digest]> },
}

impl Wanted {
    pub fn kind(&self) -> &str {
        match self {
            Self::Object { kind, .. } => kind,
            Self::Pods { .. } => PODS,
        }
    }
}

impl Facts {
    /// What no other object of the same file should have.
    pub(super) fn identity(&self) -> Option<Digest> {
        (self.role == Role::Whole).then(|| digest((self.target, self.namespace, self.group)))
    }

    pub(super) fn references(&self) -> &[Reference] {
        self.links.as_ref().map_or(&[], |links| &links.references)
    }

    pub(super) fn members(&self) -> &Members {
        self.offer.as_ref().map_or(&Members::Unstated, |offer| &offer.members)
    }

    pub(super) fn pods(&self) -> Option<&Pods> {
        self.offer.as_ref()?.pods.as_ref()
    }

    pub(super) fn implied(&self) -> &[Digest] {
        self.links.as_ref().map_or(&[], |links| &links.implied)
    }
}
