//! What helm is given in place of what we cannot know, and which of its output is therefore unknown.

use super::chart::Author;
use crate::document::{Value, ValueKind};

/// Valid wherever a name is, and the same after `lower`.
const MARK: &str = "kvunknown";
/// The only key that a stand-in for a definition prints.
const UNKNOWN_KEYS: &str = "kvunknownkeys";

#[derive(Debug, Default)]
pub(super) struct Unknowns {
    /// The text of each unknown value, by the number in its mark.
    texts: Vec<String>,
    /// The keys of unknown values, and of absent dependencies, whose defaults are unknown.
    keys: Vec<String>,
    /// The keys that the chart leaves empty, for whoever installs it to fill in.
    blanks: Vec<String>,
    /// Some of the release's values are out of sight.
    lacks_values: bool,
}

impl Unknowns {
    pub fn new(lacks_values: bool) -> Self {
        Self { lacks_values, ..Self::default() }
    }

    /// Whether a failure of helm could come from what we made up.
    pub fn exist(&self) -> bool {
        self.lacks_values || !self.texts.is_empty() || !self.keys.is_empty()
    }

    pub fn add_key(&mut self, key: &str) {
        if !self.keys.iter().any(|known| known == key) {
            self.keys.push(key.to_owned());
        }
    }

    pub fn add_blanks(&mut self, values: &Value) {
        for (key, value) in values.pairs() {
            self.blanks.extend((value.kind() == ValueKind::Null).then(|| key.text().to_owned()));
            self.add_blanks(value);
        }
    }

    /// Whether the actions that `mentions` tells of print a value that is left to be filled in.
    pub fn prints_blank(&self, mentions: &dyn Fn(&str) -> bool) -> bool {
        self.blanks.iter().any(|key| mentions(key))
    }

    /// A word to stand for `text`.
    pub fn mark(&mut self, text: &str) -> String {
        self.texts.push(text.to_owned());
        format!("{MARK}{}x", self.texts.len() - 1)
    }

    /// `values` with a mark for each unknown scalar.
    pub fn marked(&mut self, values: &Value) -> Value {
        let origin = values.origin().clone();
        match values.kind() {
            ValueKind::Unknown => Value::string(&self.mark(values.text()), origin),
            ValueKind::Array => Value::list(values.items().iter().map(|item| self.marked(item)).collect(), origin),
            ValueKind::Object => {
                let pairs = values.pairs().iter().map(|(key, value)| {
                    if [value].into_iter().chain(value.items()).any(|value| value.kind() == ValueKind::Unknown) {
                        self.add_key(key.text());
                    }
                    (key.clone(), self.marked(value))
                });
                Value::mapping(pairs.collect(), origin)
            }
            _ => values.clone(),
        }
    }

    /// `printed` with the text of each mark put back, if it has any.
    pub fn restored(&self, printed: &str) -> Option<String> {
        if !self.exist() || !(printed.contains(MARK) || printed.contains(&MARK.to_uppercase())) {
            return None;
        }
        let mut pieces = printed.split(MARK);
        let start = pieces.next().unwrap_or_default().to_owned();
        Some(pieces.fold(start, |text, piece| {
            let known = piece.split_once('x').and_then(|(number, rest)| Some((number.parse::<usize>().ok()?, rest)));
            match known.and_then(|(number, rest)| Some((self.texts.get(number)?, rest))) {
                Some((original, rest)) => text + original + rest,
                None => text + "unknown" + piece,
            }
        }))
    }

    pub fn has_unknown_keys(&self, mapping: &Value) -> bool {
        self.exist() && mapping.get(UNKNOWN_KEYS).is_some()
    }

    /// Whether a printed scalar without a mark might differ all the same, as after `int` or `b64enc`.
    ///
    /// `author` wrote the value that it was traced to, and `mentions` tells what its actions depend on.
    pub fn could_change(&self, author: Option<Author>, mentions: &dyn Fn(&str) -> bool) -> bool {
        match author {
            Some(Author::Release) => false,
            Some(_) => self.lacks_values,
            None => self.lacks_values || self.keys.iter().any(|key| mentions(key)),
        }
    }
}

/// A definition to stand for one of an absent library chart.
pub(super) fn stand_in(name: &str, prints_lines: bool) -> String {
    let body = if prints_lines { format!("{UNKNOWN_KEYS}: {MARK}") } else { MARK.to_owned() };
    format!("{{{{- define \"{name}\" -}}}}{body}{{{{- end -}}}}\n")
}
