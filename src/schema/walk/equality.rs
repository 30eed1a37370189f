//! Equality of values, whatever their spelling and the order of their keys.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::LazyLock;

use foldhash::fast::RandomState;

use crate::document::{Node, ValueKind};

/// A node, compared as the JSON that it stands for.
#[derive(Clone, Copy)]
pub(super) struct AsJson<'a>(pub Node<'a>);

impl AsJson<'_> {
    /// A hash that holds for the whole process. Its seed is random, so that no input can aim at collisions.
    pub fn digest(self) -> u64 {
        digest(self)
    }
}

fn digest(value: impl Hash) -> u64 {
    static SEED: LazyLock<RandomState> = LazyLock::new(RandomState::default);
    SEED.hash_one(value)
}

impl PartialEq for AsJson<'_> {
    fn eq(&self, other: &Self) -> bool {
        let (Self(left), Self(right)) = (*self, *other);
        if left.kind() != right.kind() || left.len() != right.len() {
            return false;
        }
        match left.kind() {
            ValueKind::Null => true,
            ValueKind::Boolean => left.as_bool() == right.as_bool(),
            ValueKind::Integer => left.as_i64() == right.as_i64(),
            ValueKind::Number => left.as_f64().map(f64::to_bits) == right.as_f64().map(f64::to_bits),
            ValueKind::String => left.text() == right.text(),
            ValueKind::Array => left.items().map(Self).eq(right.items().map(Self)),
            ValueKind::Object => left.entries().all(|(key, value)| right.get(key).map(Self) == Some(Self(value))),
            // Nothing says that two unknown values are the same.
            ValueKind::Unknown => left.id() == right.id(),
        }
    }
}

impl Eq for AsJson<'_> {}

impl Hash for AsJson<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self(node) = *self;
        (node.kind(), node.len()).hash(state);
        match node.kind() {
            ValueKind::Null | ValueKind::Boolean => node.as_bool().hash(state),
            ValueKind::Integer => node.as_i64().hash(state),
            ValueKind::Number => node.as_f64().map(f64::to_bits).hash(state),
            ValueKind::String => node.text().hash(state),
            ValueKind::Array => node.items().for_each(|item| Self(item).hash(state)),
            ValueKind::Object => {
                let entries = node.entries().map(|(key, value)| digest((key, Self(value))));
                entries.fold(0, u64::wrapping_add).hash(state);
            }
            ValueKind::Unknown => node.id().hash(state),
        }
    }
}
