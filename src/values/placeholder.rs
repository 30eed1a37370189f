//! `${VAR}` and its relatives, as Flux substitutes them.

use std::cell::Cell;

use super::Values;
use crate::document::Tree;

/// Placeholders within placeholders.
pub(super) const DEEPEST: usize = 16;
/// The text that may be filled into one document.
pub(super) const MOST_MIB: usize = 32;
/// Longer ones come first.
const OPERATORS: [&str; 19] =
    [":=", ":-", ":?", ":+", "=", "-", ":", "^^", "^", ",,", ",", "##", "#", "%%", "%", "//", "/#", "/%", "/"];

/// Whether `text` has a placeholder that is not escaped.
pub(super) fn occurs_in(text: &str) -> bool {
    Substitution { values: &Values::default(), takes_defaults: false, room: &Room::default() }.apply(text).is_none()
}

/// The bytes that may still be filled into a document. `None` once it has passed a limit.
pub(super) struct Room(Cell<Option<usize>>);

impl Default for Room {
    fn default() -> Self {
        Self(Cell::new(Some(MOST_MIB << 20)))
    }
}

impl Room {
    pub fn is_exceeded(&self) -> bool {
        self.0.get().is_none()
    }

    /// Takes what `tree` holds beyond the `text` that it was read from, which aliases can make any amount.
    pub fn take_for(&self, tree: &Tree, text: &str) -> Option<()> {
        const BYTES_PER_VALUE: usize = 32;
        let size: usize = tree.root().descendants().map(|node| BYTES_PER_VALUE + node.text().len()).sum();
        self.take(size.saturating_sub(text.len()))
    }

    fn take(&self, bytes: usize) -> Option<()> {
        self.0.set(self.0.get().and_then(|left| left.checked_sub(bytes)));
        self.0.get().map(drop)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Substitution<'v> {
    pub values: &'v Values,
    /// Whether a variable without a value is known to have none, so that its default holds.
    pub takes_defaults: bool,
    pub room: &'v Room,
}

impl Substitution<'_> {
    /// `text` with each placeholder replaced. `None` if the result is not known.
    pub fn apply(self, mut text: &str) -> Option<String> {
        self.expand(&mut text, &[], 0)
    }

    /// Consumes `rest` up to one of `stops`, even if the result is not known.
    fn expand(self, rest: &mut &str, stops: &[char], depth: usize) -> Option<String> {
        let (mut result, mut is_known) = (String::new(), true);
        loop {
            let end = rest.find(|c| c == '$' || stops.contains(&c)).unwrap_or(rest.len());
            result.push_str(&rest[..end]);
            *rest = &rest[end..];
            if let Some(head) = Head::take(rest) {
                match self.placeholder(head, rest, depth) {
                    Some(value) => result.push_str(&value),
                    None => is_known = false,
                }
            } else if let Some(after) = rest.strip_prefix("$$").or_else(|| rest.strip_prefix('$')) {
                result.push('$');
                *rest = after;
            } else {
                return is_known.then_some(result);
            }
        }
    }

    fn placeholder(self, head: Head<'_>, rest: &mut &str, depth: usize) -> Option<String> {
        if depth == DEEPEST {
            *rest = "";
            self.room.0.set(None);
            return None;
        }
        let divider = match head.operator {
            ":" => ':',
            operator if operator.starts_with('/') => '/',
            _ => '}',
        };
        let first = self.expand(rest, &[divider, '}'], depth + 1);
        let mut second = Some(String::new());
        if divider != '}' && take(rest, divider) {
            second = self.expand(rest, &['}'], depth + 1);
        }
        take(rest, '}').then_some(())?;
        // Flux removes the line breaks from every value.
        let value = self.values.get(head.name);
        self.room.take(value.map_or(0, str::len))?;
        let value = value.map(|value| value.replace('\n', ""));
        match (head.operator, value) {
            (":=" | ":-" | "=" | "-", None) => first.filter(|_| self.takes_defaults),
            (":=" | ":-" | "=", Some(value)) if value.is_empty() => first,
            ("", value) if head.is_length => Some(value?.len().to_string()),
            ("" | ":=" | ":-" | "=" | "-", value) => value,
            (operator, value) => {
                let (value, first, second) = (value?, first?, second?);
                let copies = if operator == "//" { value.matches(&first).count() } else { 1 };
                self.room.take(copies.saturating_mul(second.len()))?;
                transform(&value, operator, &first, &second)
            }
        }
    }
}

/// The start of a placeholder, up to its operands.
#[derive(Clone, Copy)]
struct Head<'t> {
    is_length: bool,
    name: &'t str,
    operator: &'static str,
}

impl<'t> Head<'t> {
    fn take(text: &mut &'t str) -> Option<Self> {
        let mut rest = text.strip_prefix("${")?;
        let is_length = take(&mut rest, '#');
        let (name, rest) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && c != '_').filter(|&end| end > 0)?);
        let operator =
            if rest.starts_with('}') { "" } else { OPERATORS.into_iter().find(|it| rest.starts_with(it))? };
        *text = &rest[operator.len()..];
        Some(Self { is_length, name, operator })
    }
}

fn take(rest: &mut &str, expected: char) -> bool {
    rest.strip_prefix(expected).map(|after| *rest = after).is_some()
}

/// `None` for what we do not work out, such as a pattern with wildcards.
fn transform(value: &str, operator: &str, first: &str, second: &str) -> Option<String> {
    if first.contains(['*', '?', '[', '\\']) {
        return None;
    }
    let (initial, tail) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
    Some(match operator {
        "^^" => value.to_uppercase(),
        ",," => value.to_lowercase(),
        "^" => initial.to_uppercase() + tail,
        "," => initial.to_lowercase() + tail,
        ":" => {
            let length = if second.is_empty() { usize::MAX } else { second.parse().ok()? };
            value.chars().skip(first.parse().ok()?).take(length).collect()
        }
        "#" | "##" | "/#" => value.strip_prefix(first).map_or(value.to_owned(), |rest| [second, rest].concat()),
        "%" | "%%" | "/%" => value.strip_suffix(first).map_or(value.to_owned(), |rest| [rest, second].concat()),
        "/" => value.replacen(first, second, 1),
        "//" => value.replace(first, second),
        _ => return None,
    })
}
