//! The object that results when a manifest is applied over a stored one.
//!
//! Both modes remove what the old manifest had and the new one lacks, and keep what the server added. They differ in
//! which fields they replace as a whole, and in what null means.

use foldhash::HashMap;

use super::lists::{Strategy, key_of, retains_only_written_keys};
use super::server_side::refuses_null;
use super::{CLIENT_SIDE_APPLY, SERVER_SIDE_APPLY};
use crate::cursor::Scope;
use crate::document::{Node, Origin, Value, ValueKind};
use crate::finding::Finding;
use crate::model::Type;
use crate::stored::{ApplyMode, Request, Structure, entry_type};
use crate::wording::quote;

type Merged<T> = Result<T, Box<Finding>>;

/// `live` is the stored object, and `old` the manifest that it came from.
pub(in crate::update) fn merge(request: &Request<'_>, mode: ApplyMode, live: Node<'_>, old: Node<'_>) -> Merged<Value> {
    let (merger, new) = (Merger { mode, scope: request.scope }, request.written());
    let root = match request.resource.structure {
        Structure::BuiltIn(root) => root,
        Structure::Custom(schema) => schema.root(),
        Structure::Undefined => return Ok(merger.copy(new)),
    };
    merger.value(Sides { live: Some(live), old: Some(old), new }, root, Strategy::Usual)
}

#[derive(Clone, Copy)]
struct Sides<'a> {
    live: Option<Node<'a>>,
    old: Option<Node<'a>>,
    new: Node<'a>,
}

struct Merger<'a> {
    mode: ApplyMode,
    /// Knows the values of the manifest that are already reported.
    scope: &'a Scope,
}

impl Merger<'_> {
    fn value(&self, sides: Sides<'_>, of: Type<'_>, strategy: Strategy<'_>) -> Merged<Value> {
        let is_server = self.mode == ApplyMode::Server;
        if let Some(of) = of.items().filter(|&of| !is_server && retains_only_written_keys(of)) {
            dropped_items_keep_their_fields(sides, of)?;
        }
        let live = sides.live.filter(|_| strategy != Strategy::Atomic && !self.scope.is_unknown(sides.new));
        match (live.map(|live| (live, live.kind())), sides.new.kind(), strategy) {
            (Some((live, ValueKind::Object)), ValueKind::Object, _) => self.mapping(live, sides, of),
            // To the server, a null says nothing about the fields inside.
            (Some((live, ValueKind::Object)), ValueKind::Null, _) if is_server => self.mapping(live, sides, of),
            (Some((live, ValueKind::Array)), ValueKind::Array, Strategy::Keyed(keys)) => {
                self.list(live, sides, of, &keys)
            }
            _ => Ok(self.copy(sides.new)),
        }
    }

    fn mapping(&self, live: Node<'_>, Sides { old, new, .. }: Sides<'_>, of: Type<'_>) -> Merged<Value> {
        let mut pairs = self.misspelt_fields(new);
        for (key, value) in new.pairs() {
            let name = key.text();
            let sides = Sides { live: live.get(name), old: old.and_then(|old| old.get(name)), new: value };
            let merged = match entry_type(of, name).map(|field| (field, Strategy::of(of, name, field, self.mode))) {
                Some((field, strategy)) if self.is_given_up(sides, field, &strategy) => continue,
                Some((field, strategy)) => self.value(sides, field, strategy)?,
                None => self.copy(value),
            };
            pairs.push((leaf(key), merged));
        }
        let keeps_others = self.mode == ApplyMode::Server || !retains_only_written_keys(of);
        let is_kept = |name: &str| {
            let is_mentioned = [Some(new), old].into_iter().flatten().any(|manifest| manifest.get(name).is_some());
            keeps_others && !is_mentioned && !self.scope.is_unknown_field(new, name)
        };
        let kept = live.pairs().filter(|(key, _)| is_kept(key.text()));
        pairs.extend(kept.map(|(key, value)| (leaf(key), Value::of(value))));

        // Server-side apply leaves a null where it removes the last field.
        let is_emptied = self.mode == ApplyMode::Server && pairs.is_empty() && live.len() > 0;
        if is_emptied && refuses_null(of) {
            let message = "server-side apply leaves a null where it removes the last field, and the CRD allows none";
            return Err(Finding::new(&SERVER_SIDE_APPLY, message).at(new).with_help("remove this line too").into());
        }
        Ok(if is_emptied { Value::plain("null", Origin::of(new)) } else { Value::mapping(pairs, Origin::of(new)) })
    }

    fn list(&self, live: Node<'_>, sides: Sides<'_>, of: Type<'_>, keys: &[&str]) -> Merged<Value> {
        let Sides { old, new, .. } = sides;
        let is_server = self.mode == ApplyMode::Server;
        let keys = if is_server { keys } else { keys.get(..1).unwrap_or(keys) };
        if !is_server {
            keys.iter().try_for_each(|key| has_merge_keys(sides, key))?;
        }
        let Some(of) = of.items() else { return Ok(self.copy(new)) };
        let Some((live_items, old_items)) = by_key(Some(live), of, keys).zip(by_key(old, of, keys)) else {
            return Ok(self.copy(new));
        };
        let (mut items, mut places) = (Vec::<Value>::new(), HashMap::default());
        for item in new.items() {
            let Some(key) = key_of(item, of, keys) else { return Ok(self.copy(new)) };
            let sides = Sides { live: live_items.get(&key).copied(), old: old_items.get(&key).copied(), new: item };
            let merged = self.value(sides, of, Strategy::Usual)?;
            let place = *places.entry(key).or_insert(items.len());
            match items.get_mut(place) {
                // The server merges an item of a patch into the first one that has its key.
                Some(first) => item.pairs().for_each(|(key, value)| first.insert(leaf(key), self.copy(value))),
                None => items.push(merged),
            }
        }
        // An item stays if the server changed its key, as it does for `protocol: ""`.
        let is_kept = |key: Vec<String>| !old_items.contains_key(&key) && !places.contains_key(&key);
        items.extend(
            live.items().filter(|item| is_server && key_of(*item, of, keys).is_some_and(is_kept)).map(Value::of),
        );
        Ok(Value::list(items, Origin::of(new)))
    }

    /// Server-side apply removes a field in which the old manifest owned something, and the new one owns nothing.
    fn is_given_up(&self, Sides { old, new, .. }: Sides<'_>, of: Type<'_>, strategy: &Strategy<'_>) -> bool {
        self.mode == ApplyMode::Server
            && owns_nothing(new, of, strategy)
            && old.is_some_and(|old| !owns_nothing(old, of, strategy))
    }

    /// A value of the manifest, with its mistakes unknown.
    fn copy(&self, node: Node<'_>) -> Value {
        match node.kind() {
            _ if self.scope.is_unknown(node) => Value::unknown(node.text(), Origin::of(node)),
            ValueKind::Array => Value::list(node.items().map(|item| self.copy(item)).collect(), Origin::of(node)),
            ValueKind::Object => {
                let pairs = node.pairs().map(|(key, value)| (leaf(key), self.copy(value)));
                Value::mapping(self.misspelt_fields(node).into_iter().chain(pairs).collect(), Origin::of(node))
            }
            _ => leaf(node),
        }
    }

    fn misspelt_fields(&self, mapping: Node<'_>) -> Vec<(Value, Value)> {
        let unknown = |name: &str| (Value::string(name, Origin::of(mapping)), Value::unknown("", Origin::of(mapping)));
        let names = self.scope.unknown_fields(mapping);
        names.iter().filter(|name| mapping.get(name).is_none()).map(|name| unknown(name)).collect()
    }
}

/// An empty list that is merged by item, or a struct with nothing else in it.
fn owns_nothing(value: Node<'_>, of: Type<'_>, strategy: &Strategy<'_>) -> bool {
    let is_unowned = |(name, value)| {
        of.field(name)
            .is_some_and(|field| owns_nothing(value, field, &Strategy::of(of, name, field, ApplyMode::Server)))
    };
    match (value.kind(), strategy) {
        (ValueKind::Array, Strategy::Keyed(_) | Strategy::Set) => value.len() == 0,
        (ValueKind::Object, Strategy::Usual) => value.len() > 0 && value.entries().all(is_unowned),
        _ => false,
    }
}

fn leaf(node: Node<'_>) -> Value {
    Value::scalar(node.kind(), node.style(), node.text(), Origin::of(node))
}

/// `None` if a key is unknown or repeated, so that items cannot be paired.
fn by_key<'a>(list: Option<Node<'a>>, of: Type<'_>, keys: &[&str]) -> Option<HashMap<Vec<String>, Node<'a>>> {
    let items = list.into_iter().flat_map(Node::items);
    let index: HashMap<_, _> = items.map(|item| Some((key_of(item, of, keys)?, item))).collect::<Option<_>>()?;
    (index.len() == list.map_or(0, Node::len)).then_some(index)
}

/// `kubectl apply` cannot compare two lists unless each item has the key.
fn has_merge_keys(Sides { live, new, .. }: Sides<'_>, key: &str) -> Merged<()> {
    let lacks_key = |item: &Node<'_>| item.kind() != ValueKind::Unknown && item.get(key).is_none();
    let stored = live.into_iter().flat_map(Node::items).filter(|_| new.len() > 0).find(lacks_key);
    let Some(place) = new.items().find(lacks_key).or(stored.map(|_| new)) else { return Ok(()) };
    let message = format!("`kubectl apply` cannot update this list while an item, old or new, has no {}", quote(key));
    Err(Finding::new(&CLIENT_SIDE_APPLY, message).at(place).into())
}

/// The server drops a volume whose feature gate is off, and then cannot read the patch that `kubectl apply` makes.
fn dropped_items_keep_their_fields(Sides { live, old, new }: Sides<'_>, of: Type<'_>) -> Merged<()> {
    let (Some(live), Some(old)) = (by_key(live, of, &["name"]), by_key(old, of, &["name"])) else { return Ok(()) };
    let is_refused = |item: &Node<'_>| {
        let name = key_of(*item, of, &["name"]).filter(|name| !live.contains_key(name));
        name.and_then(|name| old.get(&name)).is_some_and(|old| loses_a_field(*old, *item))
    };
    let Some(item) = new.items().find(is_refused) else { return Ok(()) };
    let message = "`kubectl apply` cannot remove a field from this item, because the server has dropped the item";
    Err(Finding::new(&CLIENT_SIDE_APPLY, message).at(item).with_help("its feature gate is off in this release").into())
}

fn loses_a_field(old: Node<'_>, new: Node<'_>) -> bool {
    old.entries().any(|(name, old)| new.get(name).is_none_or(|new| loses_a_field(old, new)))
}
