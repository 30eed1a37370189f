//! Secrets in text that has no tree: a faulty document, a template, or a file within a string.

use std::ops::Range;

use super::names;

/// How far a `value` may stand from its `name`.
const REACH: usize = 2;

/// The values on each line that has a secret's name, is indented below one, or stands by a secret variable's `name`.
pub(super) fn hidden(text: &str) -> Vec<Range<usize>> {
    let lines: Vec<_> = text.split_inclusive('\n').map(Line::of).collect();
    let (mut hidden, mut start, mut secret_indent) = (Vec::new(), 0, None);
    for (number, line) in lines.iter().enumerate() {
        secret_indent = secret_indent.filter(|&indent| line.indent > indent || line.text.trim().is_empty());
        let mut near = lines.iter().take(number + REACH).skip(number.saturating_sub(REACH));
        let is_plain_name = line.key == "name" && !line.value().trim().contains(' ');
        let is_secret = names::is_secret_key(line.key) || line.value().split_whitespace().any(is_secret_label);
        if secret_indent.is_some() {
            hidden.push(start..start + line.text.len());
        } else if is_secret || (!is_plain_name && near.any(|line| line.names_secret_variable)) {
            hidden.push(start + line.value_start..start + line.text.len());
            secret_indent = is_secret.then_some(line.indent);
        }
        start += line.text.len();
    }
    hidden
}

/// Within a line: `password:`, `"token":` or `--token=…`.
fn is_secret_label(word: &str) -> bool {
    word.split_once([':', '=']).is_some_and(|(name, _)| names::is_secret_key(name.trim_matches(['{', '"', '\''])))
}

struct Line<'a> {
    text: &'a str,
    /// Of the key, after any dashes.
    indent: usize,
    /// Empty if the line does not start with `key:` or `key=`.
    key: &'a str,
    value_start: usize,
    names_secret_variable: bool,
}

impl<'a> Line<'a> {
    fn of(text: &'a str) -> Self {
        let content = text.trim_start_matches([' ', '\t', '-']);
        let indent = text.len() - content.len();
        let is_key = |key: &str| key.trim_end().chars().all(|c| c.is_ascii_alphanumeric() || "_.-\"".contains(c));
        let pair = content.split_once([':', '=']).filter(|(key, _)| is_key(key));
        let (key, value) = pair.unwrap_or(("", content));
        let mut words = content.split([' ', '"', '\'', ':', ',', '{', '}']).filter(|word| !word.is_empty());
        let names_secret_variable = words.any(|word| word == "name") && words.any(names::is_secret_variable);
        Self {
            text,
            indent,
            key: key.trim_matches([' ', '"']),
            value_start: text.len() - value.len(),
            names_secret_variable,
        }
    }

    fn value(&self) -> &'a str {
        &self.text[self.value_start..]
    }
}
