//! The path of a field from its document's root.

use std::fmt;

use super::Node;
use crate::wording::shortened;

/// The characters of keys that a path holds in full. Every finding below a key has a copy of it.
pub(crate) const LONGEST_PATH: usize = 2000;
/// What is left of each key after that.
const SHORT_KEY: usize = 30;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Key(Box<str>),
    Index(usize),
}

/// The path of a field, shown as `spec.containers[0].image` or `metadata.labels["example.com/a"]`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FieldPath(Vec<Step>);

impl FieldPath {
    pub(super) fn of(node: Node<'_>) -> Self {
        let (lineage, mut room): (Vec<_>, _) = (node.lineage().collect(), LONGEST_PATH);
        let step = |node: Node<'_>| {
            let Some(key) = node.key() else { return node.index().map(Step::Index) };
            let text = shortened(key.text(), room.max(SHORT_KEY));
            room = room.saturating_sub(text.len());
            Some(Step::Key(text.into()))
        };
        Self(lineage.into_iter().rev().filter_map(step).collect())
    }

    pub(crate) fn from_steps(steps: Vec<Step>) -> Self {
        Self(steps)
    }

    pub(crate) fn steps(&self) -> &[Step] {
        &self.0
    }

    pub(crate) fn child(mut self, key: &str) -> Self {
        self.0.push(Step::Key(key.into()));
        self
    }

    pub(crate) fn join(mut self, below: &Self) -> Self {
        self.0.extend_from_slice(&below.0);
        self
    }

    /// Shortens this to the field that holds `other` too.
    pub(crate) fn keep_shared(&mut self, other: &Self) {
        self.0.truncate(self.0.iter().zip(&other.0).take_while(|(own, other)| own == other).count());
    }

    pub(crate) fn is_present_in(&self, root: Node<'_>) -> bool {
        let found = self.0.iter().try_fold(root, |node, step| match step {
            Step::Key(key) => node.get(key),
            Step::Index(index) => node.items().nth(*index),
        });
        found.is_some()
    }

    /// Whether this names the document itself.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }
}

fn is_plain_word(key: &str) -> bool {
    !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (depth, step) in self.0.iter().enumerate() {
            match step {
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Key(key) if is_plain_word(key) => write!(f, "{}{key}", if depth == 0 { "" } else { "." })?,
                Step::Key(key) => write!(f, "[{}]", serde_json::Value::from(&**key))?,
            }
        }
        Ok(())
    }
}
