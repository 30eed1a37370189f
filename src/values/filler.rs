//! The walk that fills in one document.

use super::Filling;
use super::faults::Mishap;
use super::files::is_ciphertext;
use super::placeholder::{Expansion, Substitution};
use super::quoting::Quoting;
use crate::document::{self, Origin, Value, ValueKind};

/// The label or annotation with which an object opts out of Flux's substitution.
const SUBSTITUTE_SWITCH: &str = "kustomize.toolkit.fluxcd.io/substitute";
/// What a node counts for against the limit, beside its text.
const BYTES_PER_NODE: usize = 32;
/// In one scalar. Finding the line of each takes a pass over it.
const MOST_FAULTS: usize = 20;

/// Each method gives the node after filling, or `None` if it stays as it is.
pub(super) struct Filler<'f> {
    filling: &'f Filling,
    substitution: Substitution<'f>,
    /// For the object at hand, which may have opted out.
    substitutes: bool,
    pub mishaps: Vec<(Mishap, Origin)>,
}

impl<'f> Filler<'f> {
    pub fn new(filling: &'f Filling) -> Self {
        let substitution = Substitution::new(&filling.values, filling.unset());
        Self { filling, substitution, substitutes: filling.substitutes(), mishaps: Vec::new() }
    }

    /// An object, or a list of objects.
    pub fn document(&mut self, root: &Value) -> Option<Value> {
        self.object(root, true)
    }

    /// Like `document`, within the room that is `left` for several.
    pub fn one_of_several(&mut self, root: &Value, left: &mut usize) -> Option<Value> {
        self.substitution.limit_to(*left);
        let before = self.substitution.room();
        let filled = self.document(root);
        *left -= before - self.substitution.room();
        filled
    }

    fn object(&mut self, object: &Value, may_be_list: bool) -> Option<Value> {
        if object.kind() != ValueKind::Object {
            return self.node(object);
        }
        let substituted = self.substitutes;
        self.substitutes &= !opts_out(object);
        let pairs = changed(object.pairs(), |(key, value)| match key.text() {
            "items" if may_be_list && value.kind() == ValueKind::Array => {
                let items = changed(value.items(), |item| self.object(item, false))?;
                Some((key.clone(), Value::list(items, value.origin().clone())))
            }
            "sops" if self.filling.sops => Some((Value::unknown("sops", key.origin().clone()), value.clone())),
            _ => self.pair(key, value),
        });
        self.substitutes = substituted;
        let mut pairs = pairs?;
        pairs.retain(|(key, _)| key.kind() != ValueKind::Unknown);
        Some(Value::mapping(pairs, object.origin().clone()))
    }

    fn node(&mut self, node: &Value) -> Option<Value> {
        let origin = || node.origin().clone();
        match node.kind() {
            ValueKind::Array => Some(Value::list(changed(node.items(), |item| self.node(item))?, origin())),
            ValueKind::Object => {
                let pairs = changed(node.pairs(), |(key, value)| self.pair(key, value))?;
                // An unknown key could be any key, so nothing can be said about its mapping.
                let is_known = pairs.iter().all(|(key, _)| key.kind() != ValueKind::Unknown);
                Some(if is_known { Value::mapping(pairs, origin()) } else { Value::unknown("", origin()) })
            }
            ValueKind::String if self.filling.sops && is_ciphertext(node.text()) => {
                Some(Value::unknown(node.text(), origin()))
            }
            ValueKind::String if self.has_dollar(node) => self.string(node),
            _ => None,
        }
    }

    fn pair(&mut self, key: &Value, value: &Value) -> Option<(Value, Value)> {
        let filled_key = self.has_dollar(key).then(|| self.expand(key, key.text())).map(|name| {
            let kind = if name.is_known { ValueKind::String } else { ValueKind::Unknown };
            Value::scalar(kind, key.style(), &name.text, self.origin_of_filled(key))
        });
        match (filled_key, self.node(value)) {
            (None, None) => None,
            (new_key, new_value) => Some((new_key.unwrap_or(key.clone()), new_value.unwrap_or(value.clone()))),
        }
    }

    fn has_dollar(&self, scalar: &Value) -> bool {
        self.substitutes && scalar.text().contains('$')
    }

    /// Flux writes the object out, substitutes in that text, and parses it again.
    fn string(&mut self, string: &Value) -> Option<Value> {
        let quoting = Quoting::of(string.text());
        let written = quoting.escape(string.text());
        let Expansion { text, is_known } = self.expand(string, &written);
        let origin = self.origin_of_filled(string);
        if !is_known {
            return Some(Value::unknown(quoting.literal(&text).unwrap_or(string.text()), origin));
        } else if text == written {
            return None;
        }
        Some(match quoting.literal(&text) {
            Some(text) if quoting == Quoting::Plain => Value::plain(text, origin),
            Some(text) => Value::string(text, origin),
            None => self
                .parse(&quoting.enclose(&text), string)
                .map(|it| it.relocated(&mut |_| origin.clone()))
                .unwrap_or(Value::unknown(string.text(), origin)),
        })
    }

    /// What YAML makes of `text` in the place of `node`.
    fn parse(&mut self, text: &str, node: &Value) -> Option<Value> {
        let Some(Ok(tree)) = document::parse_all(format!("value: {text}").as_bytes()).into_iter().next() else {
            self.mishaps.push((Mishap::BrokenByValue, node.origin().clone()));
            return None;
        };
        // Aliases can make it any size.
        let size: usize = tree.root().descendants().map(|node| BYTES_PER_NODE + node.text().len()).sum();
        let fits = self.substitution.take_room(size.saturating_sub(text.len()));
        self.note_limit(node);
        let (_, parsed) = fits.and(tree.root().pairs().next())?;
        Some(Value::of(parsed))
    }

    fn expand(&mut self, scalar: &Value, text: &str) -> Expansion {
        let expansion = self.substitution.apply(text);
        let mut faults = Vec::new();
        for fault in self.substitution.faults.drain(..) {
            if faults.len() < MOST_FAULTS && !faults.contains(&fault) {
                faults.push(fault);
            }
        }
        self.mishaps.extend(faults.into_iter().map(|fault| (Mishap::InPlaceholder(fault), scalar.origin().clone())));
        self.note_limit(scalar);
        expansion
    }

    fn origin_of_filled(&self, scalar: &Value) -> Origin {
        if self.substitution.has_used_secret { scalar.origin().secret() } else { scalar.origin().clone() }
    }

    fn note_limit(&mut self, node: &Value) {
        if self.substitution.is_past_limit() && !self.mishaps.iter().rev().any(|(it, _)| *it == Mishap::PastLimit) {
            self.mishaps.push((Mishap::PastLimit, node.origin().clone()));
        }
    }
}

/// `items` with the replacements that `replace` gives, or `None` if it gives none.
fn changed<T: Clone>(items: &[T], mut replace: impl FnMut(&T) -> Option<T>) -> Option<Vec<T>> {
    let mut result = None;
    for (index, item) in items.iter().enumerate() {
        if let Some(replacement) = replace(item) {
            result.get_or_insert_with(|| items.to_vec())[index] = replacement;
        }
    }
    result
}

fn opts_out(object: &Value) -> bool {
    let switch = |field| object.find(&["metadata", field, SUBSTITUTE_SWITCH]).and_then(Value::as_str);
    [switch("labels"), switch("annotations")].contains(&Some("disabled"))
}
