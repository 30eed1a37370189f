//! Lists: their items, their length, and which items must differ.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;

use super::equality::AsJson;
use super::{Extent, Fit, Visit, Walker, custom_example, name_of, wrong_type};
use crate::budget::size_in_parts;
use crate::document::{Node, ValueKind};
use crate::finding::{Finding, rules};
use crate::model::{Codec, Dialect, ListType, Type};
use crate::wording;

rules! {
    /// A list or map must have as many entries as its schema's `minItems`, `maxItems`, `minProperties` and
    /// `maxProperties` allow.
    SCHEMA_SIZE = Error("schema-size", 1, custom_example!("{type: array, minItems: 1, items: {type: string}}", "[]"));
    /// The items of a list that its schema calls a set must differ, and so must the keys of the items of a list
    /// that it calls a map.
    SCHEMA_UNIQUE = Error("schema-unique", 1,
        custom_example!("{type: array, x-kubernetes-list-type: set, items: {type: string}}", "[a, b, a]"));
}

/// Up to this many items, comparing each pair is quicker than hashing, and allocates nothing.
const FEW_ITEMS: usize = 8;
const MOST_KEYS_SHOWN: usize = 12;

impl<'a> Walker<'_, 'a> {
    pub(super) fn array(&mut self, visit: &Visit<'_, 'a>) {
        let Visit { node, expected, .. } = *visit;
        let keywords = expected.keywords();
        let prefix = keywords.and_then(|keywords| keywords.logic.as_ref()).map_or(&[][..], |logic| &logic.prefix_items);
        let mut items = node.items();
        for (&id, item) in prefix.iter().zip(&mut items) {
            self.value(&visit.child(item, expected.model().get(id)));
        }
        match expected.items() {
            Some(item_type) if item_type.codec() == Codec::Embedded && self.trial.is_none() => {
                self.embedded.extend(items)
            }
            Some(item_type) => {
                let is_patch = self.extent == Extent::Fragment;
                for item in items.filter(|item| !(is_patch && item.len() == 1 && item.get("$patch").is_some())) {
                    self.value(&visit.child(item, item_type));
                }
            }
            None => {}
        }
        if let Some(keywords) = keywords.filter(|_| self.extent == Extent::Whole) {
            self.size(node, node.len(), (keywords.min_items, keywords.max_items), "item", &SCHEMA_SIZE);
            if keywords.list_type != ListType::Atomic && node.len() > 1 {
                self.unique_items(node, expected);
            }
        }
    }

    fn unique_items(&mut self, list: Node<'a>, expected: Type<'_>) {
        let keys = if expected.list_type() == ListType::Map { expected.list_keys() } else { &[] };
        if !self.affords(size_in_parts(list).saturating_add(keys.len().saturating_mul(list.len()))) {
            return;
        }
        let mut seen = HashMap::default();
        for (index, item) in list.items().enumerate() {
            let identity = ItemKey { item, keys };
            if !self.is_known(identity) {
                self.note(Fit::Unsure);
                continue;
            }
            let first = match list.len() {
                ..=FEW_ITEMS => list.items().take(index).find(|&item| ItemKey { item, keys } == identity),
                _ => Some(*seen.entry(identity).or_insert(item)).filter(|first| first.id() != item.id()),
            };
            if let Some(first) = first {
                self.reject(item, || repeated(identity, list).with_related(first, "first used here"));
            }
        }
    }

    /// An item that lacks a required key has been reported for that.
    fn is_known(&self, ItemKey { item, keys }: ItemKey<'_>) -> bool {
        let is_known = |node: Node<'_>| node.kind() != ValueKind::Unknown && !self.scope.is_unknown(node);
        let has_known = |key: &str| item.get(key).map_or(!self.scope.is_unknown_field(item, key), is_known);
        match self.dialect {
            Dialect::Crd => is_known(item) && keys.iter().all(|key| has_known(key)),
            _ => item.descendants().all(is_known),
        }
    }

    /// A field of a CRD that holds a schema or something else. The server decodes these by hand, and not strictly.
    pub(super) fn schema_union(&mut self, visit: &Visit<'_, 'a>) {
        let Visit { node, expected, .. } = *visit;
        let Some(schema) = expected.values() else { return };
        let was_dropping = std::mem::replace(&mut self.drops_unknown_fields, true);
        match (node.kind(), expected.codec()) {
            (ValueKind::Object, _) => self.value(&Visit { expected: schema, ..*visit }),
            (ValueKind::Array, Codec::SchemaOrList) => {
                node.items().for_each(|item| self.value(&visit.child(item, schema)))
            }
            (ValueKind::Array, Codec::SchemaOrStrings) => {
                for item in node.items().filter(|item| !matches!(item.kind(), ValueKind::String | ValueKind::Null)) {
                    self.reject(item, || wrong_type(item, &[ValueKind::String]));
                }
            }
            (kind, Codec::SchemaOrBoolean) if kind != ValueKind::Boolean => {
                self.reject(node, || wrong_type(node, &[ValueKind::Boolean, ValueKind::Object]));
                self.scope.mark_unknown(node);
            }
            _ => {}
        }
        self.drops_unknown_fields = was_dropping;
    }
}

/// What must differ between items: the values of `keys`, or with none the whole item.
#[derive(Clone, Copy)]
struct ItemKey<'a> {
    item: Node<'a>,
    keys: &'a [Box<str>],
}

impl<'a> ItemKey<'a> {
    fn parts(self) -> impl Iterator<Item = Option<AsJson<'a>>> {
        let whole = self.keys.is_empty().then_some(Some(AsJson(self.item)));
        self.keys.iter().map(move |key| self.item.get(key).map(AsJson)).chain(whole)
    }
}

impl PartialEq for ItemKey<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.parts().eq(other.parts())
    }
}

impl Eq for ItemKey<'_> {}

impl Hash for ItemKey<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.parts().for_each(|part| part.hash(state));
    }
}

fn repeated(ItemKey { item, keys }: ItemKey<'_>, list: Node<'_>) -> Finding {
    let message = match keys {
        [] if item.is_collection() => format!("{} has this item twice", name_of(list)),
        [] => format!("{} has {} twice", name_of(list), item.shown()),
        _ => format!(
            "two items of {} have the same {}",
            name_of(list),
            wording::list(keys.iter().take(MOST_KEYS_SHOWN), "and")
        ),
    };
    Finding::new(&SCHEMA_UNIQUE, message)
}
