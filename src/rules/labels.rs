//! Label selectors, compiled.

use super::read::{self, Read};
use crate::document::{Node, ValueKind};

#[derive(Default)]
pub(super) struct LabelSelector(Vec<Requirement>);

struct Requirement {
    key: Box<str>,
    /// With none, any value will do.
    values: Vec<Box<str>>,
    negated: bool,
}

impl LabelSelector {
    /// Kubernetes' form, with `matchLabels` and `matchExpressions`.
    pub fn read(node: Node<'_>) -> Read<Self> {
        read::only_keys(node, "a label selector", &["matchLabels", "matchExpressions"])?;
        let labels = node.get("matchLabels").filter(|labels| labels.kind() != ValueKind::Null);
        let Self(mut requirements) = labels.map(Self::read_map).transpose()?.unwrap_or_default();
        if let Some(expressions) = node.get("matchExpressions").filter(|list| !is_blank(*list)) {
            requirements.extend(read::several(expressions, Requirement::read)?);
        }
        Ok(Self(requirements))
    }

    /// Kubernetes' form, or a plain map from a key to its value or values.
    pub fn read_either(node: Node<'_>) -> Read<Self> {
        let is_full = node.get("matchLabels").or(node.get("matchExpressions")).is_some();
        if is_full { Self::read(node) } else { Self::read_map(node) }
    }

    fn read_map(node: Node<'_>) -> Read<Self> {
        let requirement =
            |(key, values): (&str, _)| Ok(Requirement { key: key.into(), values: texts(values)?, negated: false });
        Ok(Self(read::entries(node)?.map(requirement).collect::<Read<_>>()?))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `None` if an unknown value decides it.
    pub fn selects_object(&self, object: Node<'_>) -> Option<bool> {
        self.selects(|key| Label::of(object, key))
    }

    pub fn selects<'a>(&self, label: impl Fn(&str) -> Label<'a>) -> Option<bool> {
        let mut is_certain = true;
        for Requirement { key, values, negated } in &self.0 {
            match label(key) {
                Label::Unknown => is_certain = false,
                Label::Absent if *negated => {}
                Label::Set(text) if (values.is_empty() || values.iter().any(|value| **value == *text)) != *negated => {}
                _ => return Some(false),
            }
        }
        is_certain.then_some(true)
    }
}

pub(super) enum Label<'a> {
    Set(&'a str),
    Absent,
    Unknown,
}

impl<'a> Label<'a> {
    pub fn of(object: Node<'a>, key: &str) -> Self {
        let step = |node: Node<'a>, key| if node.kind() == ValueKind::Unknown { Some(node) } else { node.get(key) };
        match ["metadata", "labels", key].into_iter().try_fold(object, step) {
            Some(label) if label.kind() == ValueKind::Unknown => Self::Unknown,
            Some(label) => Self::Set(label.text()),
            None => Self::Absent,
        }
    }
}

impl Requirement {
    fn read(node: Node<'_>) -> Read<Self> {
        const WHAT: &str = "a label requirement";
        read::only_keys(node, WHAT, &["key", "operator", "values"])?;
        let operators = [
            ("In", (true, false)),
            ("NotIn", (true, true)),
            ("Exists", (false, false)),
            ("DoesNotExist", (false, true)),
        ];
        let (has_values, negated) = read::choice(read::required(node, WHAT, "operator")?, &operators)?;
        let values = if has_values { texts(read::required(node, WHAT, "values")?)? } else { Vec::new() };
        Ok(Self { key: read::text(read::required(node, WHAT, "key")?)?.into(), values, negated })
    }
}

fn texts(node: Node<'_>) -> Read<Vec<Box<str>>> {
    read::several(node, |value| Ok(read::text(value)?.into()))
}

fn is_blank(node: Node<'_>) -> bool {
    node.kind() == ValueKind::Null || node.kind() == ValueKind::Array && node.len() == 0
}
