//! The lists that a strategic merge patch merges into, item by item.

use foldhash::{HashMap, HashSet};

use super::merge_keys::Layout;
use super::strategic::{DIRECTIVE, Directive, merge};
use crate::deploy::kustomize::failure::{Failure, Result, sort_of};
use crate::deploy::kustomize::fields::{Fields, is_empty};
use crate::document::{Value, ValueKind};

/// The value of an item's first merge key, and those of the others. An absent one is empty.
type Identity<'a> = (&'a str, Vec<&'a str>);

pub(super) fn identity<'a>(item: &'a Value, keys: &[&str]) -> Identity<'a> {
    let Some((first, others)) = keys.split_first() else { return (item.text(), Vec::new()) };
    let others: Vec<_> = others.iter().map(|key| item.text_at(key)).collect();
    (item.text_at(first), if others.iter().all(|other| other.is_empty()) { Vec::new() } else { others })
}

pub(super) fn merge_list(
    old: Option<&Value>,
    patch: &Value,
    keys: &[&str],
    layout: Layout<'_>,
) -> Result<Option<Value>> {
    let marker = patch.items().iter().find(|item| item.get(DIRECTIVE).is_some());
    let marker = marker.filter(|marker| marker.pairs().len() == 1 && old.is_some());
    let directive = marker.map_or(Ok(Directive::Merge), Directive::of)?;
    let list = match (old, directive) {
        (_, Directive::Delete) => return Ok(None),
        (Some(old), Directive::Merge) => old,
        _ => patch,
    };
    let is_marker = |item: &Value| marker.is_some_and(|marker| item.text_at(DIRECTIVE) == marker.text_at(DIRECTIVE));
    let [olds, changes] = [list, patch].map(|list| {
        // The patch's empty items go with its marker.
        let drops_empty = marker.is_some() && std::ptr::eq(list, patch);
        let items = list.items().iter().filter(|item| !(is_marker(item) || (drops_empty && is_empty(item))));
        items.map(|item| (identity(item, keys), item)).collect::<Vec<_>>()
    });
    check_items(&olds, keys)?;
    if keys.is_empty() {
        check_items(&changes, keys)?;
    }
    let has_second_key = olds.iter().chain(&changes).any(|((_, others), _)| !others.is_empty());
    let lists = Lists { olds: &olds, changes: &changes, keys, layout: layout.items() };
    let items = if has_second_key { lists.merge_by_several_keys() } else { lists.merge_by_one_key() }?;
    Ok(Some(Value::list(items, list.origin().clone())))
}

/// A list with merge keys holds mappings, and one without holds scalars.
fn check_items(items: &[(Identity<'_>, &Value)], keys: &[&str]) -> Result<()> {
    let fits = |item: &Value| match item.kind() {
        ValueKind::Null | ValueKind::Unknown => true,
        ValueKind::Object => !keys.is_empty() || item.pairs().is_empty(),
        ValueKind::Array => false,
        _ => keys.is_empty(),
    };
    let Some((_, item)) = items.iter().find(|(_, item)| !fits(item)) else { return Ok(()) };
    let expected = if keys.is_empty() { "text" } else { "a mapping" };
    Err(Failure::at(
        item,
        format!("to patch the object, kustomize needs {expected} here, but this is {}", sort_of(item)),
    ))
}

fn without_directive(item: &Value) -> Value {
    let mut item = item.clone();
    item.remove(DIRECTIVE);
    item
}

/// The items of an object's list and of a patch's.
struct Lists<'a> {
    olds: &'a [(Identity<'a>, &'a Value)],
    changes: &'a [(Identity<'a>, &'a Value)],
    keys: &'a [&'a str],
    layout: Layout<'a>,
}

impl Lists<'_> {
    /// The patch's items come first. Of an object's items with one key, the last stands in the place of the first.
    fn merge_by_one_key(&self) -> Result<Vec<Value>> {
        let lacks_key = |(id, _): &&(Identity<'_>, &Value)| id.0.is_empty() && !self.keys.is_empty();
        let has_null_key = |item: &Value| self.keys.iter().any(|key| item.get(key).is_some_and(is_empty));
        if let Some((_, last)) =
            self.olds.iter().rfind(lacks_key).filter(|(_, item)| !is_empty(item) && !has_null_key(item))
        {
            return Ok(vec![Value::clone(last)]);
        }
        let mut olds: HashMap<&str, (&Value, usize)> = HashMap::default();
        for ((id, _), item) in self.olds {
            let entry = olds.entry(id).or_insert((item, 0));
            *entry = (item, entry.1 + 1);
        }
        let (mut items, mut seen) = (Vec::new(), HashSet::default());
        let changes = self.changes.iter().map(|entry| (entry, Some(entry.1)));
        for (entry @ ((id, _), _), change) in changes.chain(self.olds.iter().map(|entry| (entry, None))) {
            let is_blank = |key: &&str| entry.1.get(key).is_some_and(|own| own.kind() != ValueKind::Null);
            if lacks_key(&entry) && self.keys.len() > 1 {
                // Where there are several keys, it passes for a copy of some other item.
                continue;
            } else if lacks_key(&entry) && !self.keys.iter().any(is_blank) {
                // An item without its key matches every item, and deletes those that are still to come.
                olds.clear();
            } else if seen.insert(id) {
                items.extend(match olds.get(id) {
                    Some(&(last, 2..)) if self.merge_item(Some(last), change)?.is_some() => {
                        Some(without_directive(last))
                    }
                    old => self.merge_item(old.map(|&(old, _)| old), change)?,
                });
            }
        }
        Ok(items)
    }

    /// New items come first. A port with a protocol and the same port without one never merge: the object's wins.
    fn merge_by_several_keys(&self) -> Result<Vec<Value>> {
        let all = || self.olds.iter().chain(self.changes).map(|(id, _)| id);
        let is_keyless = |id: &Identity<'_>| id.0.is_empty() && id.1.is_empty();
        if let Some(cut) = self.changes.iter().position(|(id, _)| is_keyless(id))
            && all().all(|id| is_keyless(id) || !id.1.is_empty())
        {
            return self.merge_up_to(cut);
        }
        let qualified: HashSet<_> = all().filter(|id| !id.1.is_empty()).map(|id| id.0).collect();
        let changes = self.changes.iter().filter(|(id, _)| !id.1.is_empty() || !qualified.contains(id.0));
        let change_of: HashMap<_, _> = changes.clone().rev().map(|(id, item)| (id, *item)).collect();
        let last_place: HashMap<_, _> = self.olds.iter().enumerate().map(|(place, (id, _))| (id, place)).collect();
        let last_unqualified = |id: &Identity<'_>| last_place.get(&(id.0, Vec::new())).copied();

        let (mut items, mut seen) = (Vec::new(), HashSet::default());
        for (id, change) in changes {
            if !last_place.contains_key(id) && last_unqualified(id).is_none() && !id.0.is_empty() && seen.insert(id) {
                items.extend(self.merge_item(None, Some(change))?);
            }
        }
        for (place, (id, old)) in self.olds.iter().enumerate() {
            if last_place.get(id) == Some(&place) && last_unqualified(id).is_none_or(|last| last <= place) {
                let merged = self.merge_item(Some(old), change_of.get(id).copied())?;
                // Nor can an item without a protocol be deleted.
                items.extend(merged.or_else(|| id.1.is_empty().then(|| without_directive(old))));
            }
        }
        Ok(items)
    }

    /// The patch's item at `cut` has none of the keys, and deletes the object's items that are still to come.
    fn merge_up_to(&self, cut: usize) -> Result<Vec<Value>> {
        let olds: HashMap<_, _> = self.olds.iter().map(|(id, item)| (id, *item)).collect();
        let (mut items, mut seen) = (Vec::new(), HashSet::default());
        for (place, (id, change)) in self.changes.iter().enumerate() {
            if !id.0.is_empty() && seen.insert(id) {
                items.extend(self.merge_item(olds.get(id).copied().filter(|_| place < cut), Some(change))?);
            }
        }
        Ok(items)
    }

    fn merge_item(&self, old: Option<&Value>, change: Option<&Value>) -> Result<Option<Value>> {
        let old = old.filter(|&old| change.is_none_or(|change| !std::ptr::eq(old, change)));
        let (Some(old), Some(change)) = (old, change) else { return merge(old, change, self.layout) };
        if Directive::of(change)? == Directive::Replace {
            // As for a whole object, the replacement is lost.
            return Ok(Some(old.clone()));
        }
        let mut merged = merge(Some(old), Some(change), self.layout)?;
        // A patch only repeats the keys, so a fault in one is the object's.
        for (key, value) in self.keys.iter().filter_map(|key| old.pair(key)) {
            merged.iter_mut().for_each(|merged| merged.insert(key.clone(), value.clone()));
        }
        Ok(merged)
    }
}
