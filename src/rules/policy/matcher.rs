//! Which requests a policy is about. Each language's way of saying so is read into this one form.

use super::expressions::Conditions;
use super::kyverno::Precondition;
use super::resource_rule::ResourceRule;
use super::review::{Attributes, Review};
use crate::rules::wildcard::Wildcards;
use crate::selector::{Label, LabelSelector};

#[derive(Clone)]
pub(super) enum Matcher {
    All(Vec<Matcher>),
    Any(Vec<Matcher>),
    Not(Box<Matcher>),
    Resource(ResourceRule),
    Attribute(Attribute, Wildcards),
    Namespaced,
    Labels(LabelSelector),
    NamespaceLabels(LabelSelector),
    /// Some entry of `metadata.labels` or `metadata.annotations` has such a key and such a value.
    Entry {
        map: &'static str,
        key: Wildcards,
        value: Wildcards,
    },
    /// It names users, groups or roles.
    Requester,
    Conditions(Conditions),
    Precondition(Precondition),
}

#[derive(Clone, Copy)]
pub(super) enum Attribute {
    Group,
    Version,
    Kind,
    Name,
    /// A Namespace counts as being in itself. Other cluster-scoped objects have none.
    Namespace,
    Operation,
}

/// Why we cannot tell whether a policy applies. Of several doubts, the first kind counts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt {
    /// A value is filled in later.
    UnknownValue,
    /// The server would convert the object to another version of its kind, and then apply the policy.
    Conversion,
    /// A condition needs what only a cluster has.
    Unsupported(String),
    Requester,
    /// The namespace is filled in later. Most policies leave out only a few, so this is worth a warning.
    Namespace,
    NamespaceLabels,
}

pub(super) type Decision = Result<bool, Doubt>;

impl Matcher {
    pub const ALWAYS: Self = Self::All(Vec::new());

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// With no patterns, anything matches.
    pub fn attribute(attribute: Attribute, patterns: impl IntoIterator<Item = impl Into<Box<str>>>) -> Self {
        let patterns = Wildcards(patterns.into_iter().map(Into::into).collect());
        if patterns.0.is_empty() { Self::ALWAYS } else { Self::Attribute(attribute, patterns) }
    }

    /// Whether the address alone does not rule the request out, so that its object is worth storing.
    pub fn may_match(&self, attributes: &Attributes) -> bool {
        self.decide_with(attributes, None) != Ok(false)
    }

    pub fn decide(&self, review: Review<'_>) -> Decision {
        self.decide_with(review.attributes, Some(review))
    }

    pub fn reads_namespace(&self) -> bool {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().any(Self::reads_namespace),
            Self::Not(part) => part.reads_namespace(),
            Self::NamespaceLabels(selector) => !selector.is_empty(),
            Self::Conditions(conditions) => conditions.reads_namespace(),
            _ => false,
        }
    }

    fn decide_with(&self, attributes: &Attributes, review: Option<Review<'_>>) -> Decision {
        let decide = |part: &Self| part.decide_with(attributes, review);
        let review = || review.ok_or(Doubt::UnknownValue);
        match self {
            Self::All(parts) => join(parts.iter().map(decide), false),
            Self::Any(parts) => join(parts.iter().map(decide), true),
            Self::Not(part) => decide(part).map(|matches| !matches),
            Self::Resource(rule) => rule.decide(attributes),
            Self::Attribute(attribute, patterns) => Ok(attribute.of(attributes)?.is_some_and(|it| patterns.admit(it))),
            Self::Namespaced => Ok(attributes.namespace.is_some()),
            // An update must not escape a policy by dropping the label that selects it.
            Self::Labels(selector) => {
                let objects = [review()?.object].into_iter().chain(review()?.old);
                join(objects.map(|object| selector.selects_object(object).ok_or(Doubt::UnknownValue)), true)
            }
            Self::NamespaceLabels(selector) => {
                let doubt = if attributes.has_unknown_namespace { Doubt::Namespace } else { Doubt::NamespaceLabels };
                review()?.is_in_selected_namespace(selector).ok_or(doubt)
            }
            Self::Entry { map, key, value } => {
                let object = review()?.object;
                let entries = object.find(&["metadata", map]).into_iter().flat_map(|map| map.entries());
                let fits = |(name, _)| match Label::of(object, map, name) {
                    Label::Set(text) => Ok(value.admit(text)),
                    _ => Err(Doubt::UnknownValue),
                };
                join(entries.filter(|(name, _)| key.admit(name)).map(fits), true)
            }
            Self::Requester => Err(Doubt::Requester),
            Self::Conditions(conditions) => conditions.decide(review()?),
            Self::Precondition(precondition) => precondition.decide(review()?),
        }
    }
}

impl Attribute {
    fn of(self, attributes: &Attributes) -> Result<Option<&str>, Doubt> {
        Ok(Some(match self {
            Self::Group => attributes.group(),
            Self::Version => attributes.version(),
            Self::Kind => &attributes.kind,
            Self::Name => attributes.name.as_deref().ok_or(Doubt::UnknownValue)?,
            Self::Namespace if attributes.has_unknown_namespace => return Err(Doubt::Namespace),
            Self::Namespace => return Ok(attributes.home()),
            Self::Operation => attributes.operation,
        }))
    }
}

/// One part that is `decisive` settles the whole, whatever doubts the others have.
pub(super) fn join(parts: impl Iterator<Item = Decision>, decisive: bool) -> Decision {
    let mut doubts = Vec::new();
    for part in parts {
        match part {
            Ok(value) if value == decisive => return Ok(decisive),
            part => doubts.extend(part.err()),
        }
    }
    doubts.into_iter().min().map_or(Ok(!decisive), Err)
}
