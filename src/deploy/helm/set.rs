//! Single values, as helm's `--set` and `--set-string` read and place them.

use super::values::{empty, merged};
use crate::document::{Value, ValueKind};

/// Helm's own limits on the path of a `--set`.
const HIGHEST_INDEX: usize = 65_536;
const MOST_STEPS: usize = 60;

/// What `--set` makes of a string: a boolean, null, an integer or a list in braces if it looks like one.
pub(crate) fn typed(written: &Value) -> Value {
    scalar_or_list(written, |text| {
        let (lower, origin) = (text.to_ascii_lowercase(), written.origin().clone());
        match text.parse::<i64>() {
            Ok(number) if text == "0" || !text.starts_with('0') => Value::plain(&number.to_string(), origin),
            _ if matches!(&*lower, "true" | "false" | "null") => Value::plain(&lower, origin),
            _ => Value::string(text, origin),
        }
    })
}

/// What `--set-string` makes of a string.
pub(crate) fn untyped(written: &Value) -> Value {
    scalar_or_list(written, |text| Value::string(text, written.origin().clone()))
}

fn scalar_or_list(written: &Value, scalar: impl Fn(&str) -> Value) -> Value {
    let Some(text) = written.as_str() else { return written.clone() };
    match text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
        Some(items) => {
            Value::list(unescaped(items).iter().map(|item| scalar(item)).collect(), written.origin().clone())
        }
        None => scalar(&unescaped(text).join(",")),
    }
}

/// The pieces between commas. A backslash takes the next character as it is.
fn unescaped(text: &str) -> Vec<String> {
    let (mut pieces, mut piece, mut characters) = (Vec::new(), String::new(), text.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => piece.extend(characters.next()),
            ',' => pieces.push(std::mem::take(&mut piece)),
            other => piece.push(other),
        }
    }
    pieces.push(piece);
    pieces
}

/// Sets a path such as `a.b[0].c`, as `--set` does: on top of all the layers so far, within their lists.
pub(crate) fn set_value(path: &str, value: Value, layers: &mut Vec<Value>) {
    let all = with_value(merged(layers), &steps(path), value);
    *layers = vec![all];
}

enum Step {
    Key(String),
    Index(usize),
}

fn steps(path: &str) -> Vec<Step> {
    let (mut steps, mut key, mut characters) = (Vec::new(), String::new(), path.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => key.extend(characters.next()),
            '.' | '[' if !key.is_empty() => steps.push(Step::Key(std::mem::take(&mut key))),
            '.' | '[' => {}
            ']' => {
                steps.extend(std::mem::take(&mut key).parse().ok().filter(|&at| at <= HIGHEST_INDEX).map(Step::Index))
            }
            other => key.push(other),
        }
    }
    steps.extend(Some(key).filter(|key| !key.is_empty()).map(Step::Key));
    steps.truncate(MOST_STEPS);
    steps
}

fn with_value(earlier: Option<Value>, steps: &[Step], value: Value) -> Value {
    let origin = value.origin().clone();
    match steps.split_first() {
        None => value,
        Some((Step::Key(key), rest)) => {
            let mut mapping = earlier.filter(|it| it.kind() == ValueKind::Object).unwrap_or_else(|| empty(&origin));
            let inner = with_value(mapping.get(key).cloned(), rest, value);
            mapping.set(key, inner);
            mapping
        }
        Some((&Step::Index(at), rest)) => {
            let mut items = earlier.map_or_else(Vec::new, |list| list.items().to_vec());
            items.resize(items.len().max(at + 1), Value::plain("null", origin.clone()));
            items[at] = with_value(Some(items[at].clone()), rest, value);
            Value::list(items, origin)
        }
    }
}
