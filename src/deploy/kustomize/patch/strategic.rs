//! Strategic merge patches, as kustomize applies them. It knows the directive `$patch`, and no other.

use foldhash::{HashMap, HashSet};

use super::keyed_list::{identity, merge_list};
use super::merge_keys::Layout;
use super::openapi::CustomSchema;
use crate::deploy::kustomize::dialect::{is_left_out, lacks_quotes, overwriting, printed, stringified};
use crate::deploy::kustomize::failure::{Failure, Result, sort_of};
use crate::document::{Value, ValueKind};
use crate::wording::did_you_mean;

pub(super) const DIRECTIVE: &str = "$patch";
/// In a mapping of more keys, each is found through an index.
const FEW_KEYS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Directive {
    Merge,
    Replace,
    Delete,
}

impl Directive {
    pub fn of(mapping: &Value) -> Result<Self> {
        let Some(written) = mapping.get(DIRECTIVE) else { return Ok(Self::Merge) };
        match written.text() {
            "merge" => Ok(Self::Merge),
            "replace" => Ok(Self::Replace),
            "delete" => Ok(Self::Delete),
            other => Err(Failure::at(written, "`$patch` must be `merge`, `replace` or `delete`")
                .with_any_help(did_you_mean(other, ["merge", "replace", "delete"]))),
        }
    }
}

/// The patched object, which is empty if the patch deletes it.
pub(super) fn merge_object(object: &Value, patch: &Value, schema: Option<&CustomSchema>) -> Result<Value> {
    let merged = match Directive::of(patch)? {
        // kustomize makes the replacement, and then goes on with the old object.
        Directive::Replace => Some(object.clone()),
        _ => merge(Some(object), Some(patch), Layout::unknown(schema))?,
    };
    Ok(merged.unwrap_or_else(|| Value::mapping(Vec::new(), patch.origin().clone())))
}

/// What `patch` says of an object that is not at hand.
pub(super) fn fragment(patch: &Value) -> Option<Value> {
    let merged = merge(None, Some(patch), Layout::unknown(None)).ok()??;
    let is_directive = |key: &Value| key.text().starts_with('$');
    let mut pending = vec![&merged];
    while let Some(value) = pending.pop() {
        if value.pairs().iter().any(|(key, _)| is_directive(key)) {
            return None;
        }
        pending.extend(value.items().iter().chain(value.pairs().iter().map(|(_, value)| value)));
    }
    printed(&merged).ok()
}

/// What stands at a place after patching. `None` if nothing does.
pub(super) fn merge(old: Option<&Value>, patch: Option<&Value>, layout: Layout<'_>) -> Result<Option<Value>> {
    let is_set = |value: &&Value| value.kind() != ValueKind::Null;
    let Some(patch) = patch else {
        return old
            .map_or(Ok(None), |old| if is_tidy(old, layout) { Ok(Some(old.clone())) } else { tidied(old, layout) });
    };
    let old = old.filter(is_set);
    match (old.map(Value::kind), patch.kind()) {
        (_, ValueKind::Null) => Ok(None),
        (Some(ValueKind::Unknown), ValueKind::Object) => Ok(old.cloned()),
        (None | Some(ValueKind::Object), ValueKind::Object) => match (old, Directive::of(patch)?) {
            (_, Directive::Delete) => Ok(None),
            (Some(old), Directive::Merge) => merge_fields(old, patch, layout).map(Some),
            // Merging a patch into itself rids it of its nulls and directives.
            _ => merge_fields(patch, patch, layout).map(Some),
        },
        (None | Some(ValueKind::Array), ValueKind::Array) => match layout.merge_keys() {
            Some(keys) => merge_list(old, patch, &keys, layout),
            None => Ok(Some(patch.clone())),
        },
        (Some(ValueKind::Unknown), _) | (_, ValueKind::Unknown) => Ok(Some(patch.clone())),
        _ => match old {
            Some(old) if old.is_collection() || patch.is_collection() => Err(Failure::at(
                patch,
                format!("the patch has {} where the object has {}", sort_of(patch), sort_of(old)),
            )
            .with_related(old.origin(), "the object's value")),
            old => Ok(Some(old.map_or(patch.clone(), |old| overwriting(old, patch)))),
        },
    }
}

/// A patch goes through the whole object. It drops keys with nothing after them and repeated items of keyed lists, and
/// puts quotes around text that needs them.
fn is_tidy(value: &Value, layout: Layout<'_>) -> bool {
    match value.kind() {
        ValueKind::Object => {
            let layout = layout.at(value);
            value.pairs().iter().all(|(key, field)| {
                let layout = if field.is_collection() { layout.field(key.text()) } else { layout };
                is_tidy(field, layout) && !lacks_quotes(field)
            })
        }
        ValueKind::Array => layout.merge_keys().is_none_or(|keys| {
            let mut seen = HashSet::default();
            let is_new = |id| !str::is_empty(id) && seen.insert(id);
            value.items().iter().map(|item| identity(item, &keys).0).all(is_new)
                && value.items().iter().all(|item| is_tidy(item, layout.items()))
        }),
        _ => !is_left_out(value) || value.is_untagged(),
    }
}

fn tidied(value: &Value, layout: Layout<'_>) -> Result<Option<Value>> {
    let origin = value.origin().clone();
    match value.kind() {
        ValueKind::Object => merge(Some(value), Some(&Value::mapping(Vec::new(), origin)), layout),
        ValueKind::Array => merge(Some(value), Some(&Value::list(Vec::new(), origin)), layout),
        _ => Ok(None),
    }
}

fn merge_fields(old: &Value, patch: &Value, layout: Layout<'_>) -> Result<Value> {
    let layout = layout.at(old).at(patch);
    let (in_old, in_patch) = (Index::of(old), Index::of(patch));
    let mut pairs = Vec::with_capacity(old.pairs().len());
    let added = patch.pairs().iter().filter(|(key, value)| {
        in_old.get(key.text()).is_none() && in_patch.get(key.text()).is_some_and(|first| std::ptr::eq(first, value))
    });
    for (key, value) in
        old.pairs().iter().map(|(key, value)| (key, Some(value))).chain(added.map(|(key, _)| (key, None)))
    {
        let change = in_patch.get(key.text());
        if key.text() != DIRECTIVE || change.is_none() {
            let is_overwritten = value.zip(change).is_some_and(|(value, change)| !std::ptr::eq(value, change));
            let quoted = |own: Value| if !is_overwritten && lacks_quotes(&own) { stringified(&own) } else { own };
            pairs.extend(merge(value, change, layout.field(key.text()))?.map(|merged| (key.clone(), quoted(merged))));
        }
    }
    Ok(Value::mapping(pairs, old.origin().clone()))
}

/// A mapping whose keys can be looked up in constant time.
struct Index<'a>(&'a Value, HashMap<&'a str, &'a Value>);

impl<'a> Index<'a> {
    fn of(mapping: &'a Value) -> Self {
        let pairs = if mapping.pairs().len() > FEW_KEYS { mapping.pairs() } else { &[] };
        Self(mapping, pairs.iter().rev().map(|(key, value)| (key.text(), value)).collect())
    }

    fn get(&self, key: &str) -> Option<&'a Value> {
        if self.1.is_empty() { self.0.get(key) } else { self.1.get(key).copied() }
    }
}
