//! How kustomize reads and writes an object's YAML, where that is not kubectl's way.
//!
//! It reads YAML 1.2, so `yes` and `on` are strings. It keeps a scalar's quotes when it changes its value, so a number
//! that is patched over `"80"` becomes a string too. And it prints by way of JSON, which rewrites dates.

use foldhash::HashMap;

use super::failure::{Failure, Result};
use crate::document::{Origin, Style, Value, ValueKind, plain_kind, timestamp};
use crate::finding::Finding;
use crate::schema::DUPLICATE_KEY;
use crate::wording::quote;

/// Up to this many keys, comparing each with each is quicker than hashing them.
const FEW_KEYS: usize = 16;

/// The type of `text` without quotes.
pub(super) fn kind_of(text: &str) -> ValueKind {
    if is_old_boolean(text) { ValueKind::String } else { plain_kind(text) }
}

fn is_old_boolean(text: &str) -> bool {
    text.len() < "true".len() && plain_kind(text) == ValueKind::Boolean
}

/// A string that kustomize makes, in the quotes that it needs.
pub(super) fn string(text: &str, origin: &Origin) -> Value {
    let style = if Value::needs_quotes(text) { Style::Quoted } else { Style::Plain };
    Value::scalar(ValueKind::String, style, text, origin.clone())
}

/// What `text` is read as when kustomize writes it without quotes.
pub(super) fn untyped(text: &str, origin: &Origin) -> Value {
    Value::scalar(kind_of(text), Style::Plain, text, origin.clone())
}

/// A scalar's text as a string, or the scalar itself if it is unknown.
pub(super) fn stringified(value: &Value) -> Value {
    if value.kind() == ValueKind::Unknown { value.clone() } else { string(value.text(), value.origin()) }
}

/// `value`, which kubectl's rules have read, as kustomize reads it.
pub(super) fn read(value: &Value) -> Value {
    let plain = |text: &str, at: &Value| Value::scalar(ValueKind::String, Style::Plain, text, at.origin().clone());
    let key = |key: &Value| {
        let is_respelt = matches!(key.text(), "true" | "false") && is_old_boolean(key.origin().written());
        is_respelt.then(|| plain(key.origin().written(), key))
    };
    let scalar =
        |own: &Value| (own.kind() == ValueKind::Boolean && is_old_boolean(own.text())).then(|| plain(own.text(), own));
    value.with_scalars(&key, &scalar).unwrap_or_else(|| value.clone())
}

/// `new` in the place of `old`, whose quotes it takes on.
pub(super) fn overwriting(old: &Value, new: &Value) -> Value {
    let is_kept = new.is_collection() || new.kind() == ValueKind::Unknown || timestamp(new.text()).is_some();
    match old.style() {
        _ if is_kept => new.clone(),
        Style::Plain => Value::scalar(new.kind(), Style::Plain, new.text(), new.origin().clone()),
        style => Value::scalar(ValueKind::String, style, new.text(), new.origin().clone()),
    }
}

/// `value` as it comes back from JSON, with only the quotes that it needs.
pub(super) fn requoted(value: &Value) -> Value {
    let key = |key: &Value| is_typed_key(key).then(|| Value::string(key.text(), key.origin().clone()));
    let scalar = |own: &Value| match (own.kind(), own.style()) {
        (ValueKind::String, Style::Plain) => timestamp(own.text()).map(|_| stringified(own)),
        (ValueKind::String, _) => (!Value::needs_quotes(own.text())).then(|| stringified(own)),
        (ValueKind::Boolean, _) if is_old_boolean(own.text()) => {
            Some(Value::plain(&own.as_bool()?.to_string(), own.origin().clone()))
        }
        _ => None,
    };
    value.with_scalars(&key, &scalar).unwrap_or_else(|| value.clone())
}

fn is_typed_key(key: &Value) -> bool {
    key.style() == Style::Plain && kind_of(key.text()) != ValueKind::String
}

/// `value` as kustomize turns it into JSON.
pub(super) fn printed(value: &Value) -> Result<Value> {
    Ok(reprinted(value)?.unwrap_or_else(|| value.clone()))
}

fn reprinted(value: &Value) -> Result<Option<Value>> {
    if !value.is_collection() {
        let text = value.as_str().and_then(|text| match value.style() {
            Style::Plain => timestamp(text),
            Style::Block if value.origin().written().starts_with('>') => refolded(text),
            _ => None,
        });
        return Ok(text.map(|text| Value::string(&text, value.origin().clone())));
    }
    check_keys(value.pairs())?;
    value.with_children(|_, child| {
        // Between braces, kustomize writes a value that was left out as `''`.
        if is_left_out(child) && value.origin().written().starts_with('{') {
            return Ok(Some(Value::string("", child.origin().clone())));
        }
        reprinted(child)
    })
}

/// When kustomize writes a folded block, it adds a line break before each run of lines that are indented further.
fn refolded(text: &str) -> Option<String> {
    let is_indented = |line: &str| line.starts_with([' ', '\t']);
    if !text.contains("\n ")
        || text.contains(" \n")
        || text.contains('\t')
        || is_indented(text.trim_start_matches('\n'))
    {
        return None;
    }
    let (mut result, mut follows_text) = (String::new(), false);
    for line in text.split_inclusive('\n') {
        if line != "\n" {
            result.extend((follows_text && is_indented(line)).then_some('\n'));
            follows_text = !is_indented(line);
        }
        result += line;
    }
    Some(result)
}

/// Whether `document` ends in a block scalar with a line break, which kubectl adds to a text that lacks it.
pub(super) fn ends_in_block(document: &Value) -> bool {
    match document.items().last().or(document.pairs().last().map(|(_, value)| value)) {
        Some(last) => ends_in_block(last),
        None => document.style() == Style::Block && document.text().ends_with('\n'),
    }
}

/// Takes that line break off again if `text`, which ends with `document`, does not have it.
pub(super) fn end_as_written(document: &mut Value, text: &str) {
    let last_line = text.rsplit('\n').next().unwrap_or_default().trim();
    if last_line.is_empty() || !ends_in_block(document) {
        return;
    }
    if let Some(last) = document.items_mut().and_then(|items| items.last_mut()) {
        end_as_written(last, text);
    } else if let Some((_, last)) = document.pairs_mut().and_then(|pairs| pairs.last_mut()) {
        end_as_written(last, text);
    } else if let Some(ended) = document.text().strip_suffix('\n').filter(|own| own.trim_end().ends_with(last_line)) {
        *document = Value::scalar(ValueKind::String, Style::Block, ended, document.origin().clone());
    }
}

/// JSON as Go writes it: with sorted keys, and with the characters of HTML escaped.
pub(super) fn go_json(mut value: serde_json::Value, is_indented: bool) -> String {
    value.sort_all_objects();
    let text = if is_indented { format!("{value:#}") } else { value.to_string() };
    ['<', '>', '&', '\u{2028}', '\u{2029}']
        .into_iter()
        .fold(text, |text, c| text.replace(c, &format!("\\u{:04x}", c as u32)))
}

/// The null of a key with nothing after it.
pub(super) fn is_left_out(value: &Value) -> bool {
    value.kind() == ValueKind::Null && value.text().is_empty()
}

fn check_keys(pairs: &[(Value, Value)]) -> Result<()> {
    let mut seen = HashMap::default();
    for (place, (key, _)) in pairs.iter().enumerate() {
        if is_typed_key(key) {
            let message =
                format!("kustomize needs each key to be text, but YAML does not read {} as text", quote(key.text()));
            return Err(Failure::at(key, message).with_help("put the key in quotes"));
        }
        let first = if pairs.len() > FEW_KEYS {
            seen.insert(key.text(), key)
        } else {
            pairs[..place].iter().map(|(earlier, _)| earlier).find(|earlier| earlier.text() == key.text())
        };
        if let Some(first) = first {
            let finding = Finding::new(&DUPLICATE_KEY, format!("the key {} is used twice", quote(key.text())));
            return Err(Failure::from(finding.at_origin(key.origin()))
                .with_related(first.origin(), "first used here")
                .with_help("kustomize refuses that; remove one, or merge the two"));
        }
    }
    Ok(())
}
