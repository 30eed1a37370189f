//! How kustomize reads and writes an object's YAML, where that is not kubectl's way.
//!
//! It reads YAML 1.2, so `yes` and `on` are strings. It keeps a scalar's quotes when it changes its value, so a number
//! that is patched over `"80"` becomes a string too. And it prints by way of JSON, which rewrites dates.
//!
//! Most of what it writes itself is untagged, so that the text decides the type: a generator's key `80` is a number.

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
    Value::scalar(kind_of(text), Style::Plain, text, origin.clone()).untagged()
}

/// `text` in the quotes of `old`. If that has none, the text decides the type.
pub(super) fn in_style_of(old: &Value, text: &str, origin: &Origin) -> Value {
    match old.style() {
        Style::Plain => untyped(text, origin),
        style => Value::scalar(ValueKind::String, style, text, origin.clone()).untagged(),
    }
}

/// A key that kustomize sets, and never puts in quotes.
pub(super) fn key(written: &Value) -> Value {
    let style = if looks_typed(written.text()) { Style::Plain } else { Style::Quoted };
    Value::scalar(ValueKind::String, style, written.text(), written.origin().clone()).untagged()
}

pub(super) fn looks_typed(text: &str) -> bool {
    kind_of(text) != ValueKind::String || timestamp(text).is_some()
}

/// A date is a type of its own to kustomize, and a string without quotes to us.
pub(super) fn is_date(value: &Value) -> bool {
    value.style() == Style::Plain && !value.is_untagged() && value.as_str().and_then(timestamp).is_some()
}

/// Whether kustomize takes `value` for text, whatever it would be printed as.
pub(super) fn is_text(value: &Value) -> bool {
    value.is_untagged() || (value.kind() == ValueKind::String && !is_date(value))
}

/// Whether `value` is text that kubectl would read as something else.
pub(super) fn lacks_quotes(value: &Value) -> bool {
    value.style() == Style::Plain
        && !value.text().is_empty()
        && plain_kind(value.text()) != ValueKind::String
        && is_text(value)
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
    match old.style() {
        _ if new.is_collection() || new.kind() == ValueKind::Unknown => new.clone(),
        _ if new.is_untagged() => in_style_of(old, new.text(), new.origin()),
        Style::Plain if timestamp(new.text()).is_some() => new.clone(),
        Style::Plain => Value::scalar(new.kind(), Style::Plain, new.text(), new.origin().clone()),
        style => Value::scalar(ValueKind::String, style, new.text(), new.origin().clone()),
    }
}

/// `value` as it comes back from JSON, with only the quotes that it needs and one spelling for each value.
pub(super) fn requoted(value: &Value) -> Value {
    let key = |key: &Value| is_typed_key(key).then(|| Value::string(key.text(), key.origin().clone()));
    let scalar = |own: &Value| match (own.kind(), own.style()) {
        (ValueKind::Unknown, _) => None,
        (ValueKind::String, style) => {
            let is_settled = !own.is_untagged() && (style != Style::Plain) == Value::needs_quotes(own.text());
            (!is_settled).then(|| stringified(own))
        }
        _ => {
            let text = float_of(own).map_or_else(|| own.to_yaml().trim_end().to_owned(), go_float);
            (own.is_untagged() || text != own.text()).then(|| Value::plain(&text, own.origin().clone()))
        }
    };
    value.with_scalars(&key, &scalar).unwrap_or_else(|| value.clone())
}

pub(super) fn float_of(value: &Value) -> Option<f64> {
    matches!(value.kind(), ValueKind::Integer | ValueKind::Number).then(|| value.to_yaml().trim_end().parse().ok())?
}

/// Every number is a float in JSON, and Go gives it an exponent from a million on.
pub(super) fn go_float(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
        Some((digits, power)) if !(-4..6).contains(&power) => format!("{digits}e{power:+03}"),
        _ => number.to_string(),
    }
}

fn is_typed_key(key: &Value) -> bool {
    key.style() == Style::Plain && looks_typed(key.text())
}

/// `value` as kustomize turns it into JSON.
pub(super) fn printed(value: &Value) -> Result<Value> {
    Ok(reprinted(value, false)?.unwrap_or_else(|| value.clone()))
}

fn reprinted(value: &Value, is_in_flow: bool) -> Result<Option<Value>> {
    if let Some(written) = as_written(value) {
        return Ok(Some(written));
    } else if value.kind() == ValueKind::Number && value.text().contains('e') {
        let whole = float_of(value).filter(|number| number.fract() == 0.0 && number.abs() < u64::MAX as f64);
        return Ok(whole.map(|number| Value::plain(&number.to_string(), value.origin().clone())));
    } else if !value.is_collection() {
        let text = value.as_str().and_then(|text| match value.style() {
            Style::Plain => timestamp(text),
            Style::Block if value.origin().written().starts_with('>') => refolded(text),
            _ => None,
        });
        return Ok(text.map(|text| Value::string(&text, value.origin().clone())));
    }
    check_keys(value.pairs())?;
    // What a chart's template made starts with two braces.
    let written = value.origin().written();
    let is_in_flow = is_in_flow || (written.starts_with(['{', '[']) && !written.starts_with("{{"));
    value.with_children(|_, child| {
        // At any depth between braces, kustomize writes a value that was left out as `''`.
        if is_left_out(child) && is_in_flow {
            return Ok(Some(Value::string("", child.origin().clone())));
        }
        reprinted(child, is_in_flow)
    })
}

/// A number or boolean in the spelling that JSON took from it, which a finding and its fix must show.
fn as_written(value: &Value) -> Option<Value> {
    let is_typed = |kind| matches!(kind, ValueKind::Integer | ValueKind::Number | ValueKind::Boolean);
    let text = is_typed(value.kind()).then(|| value.origin().written())?;
    let written =
        (text != value.text() && is_typed(kind_of(text))).then(|| Value::plain(text, value.origin().clone()))?;
    (written.to_yaml() == value.to_yaml()).then_some(written)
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
            let help = match key.is_untagged() {
                true => "kustomize writes this key without quotes; use one that is no number, date, boolean or null",
                false => "put the key in quotes",
            };
            return Err(Failure::at(key, message).with_help(help));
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
