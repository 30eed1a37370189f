//! `enum` and `const`.

use super::equality::AsJson;
use super::mismatch::TOLERATED_TYPE;
use super::suggest::WIDEST_SEARCH;
use super::{Fit, Visit, Walker, custom_example, name_of};
use crate::budget::size_in_parts;
use crate::document::{Node, ValueKind};
use crate::finding::{Finding, Rule, rules};
use crate::model::{Dialect, Type};
use crate::repair;
use crate::wording::{self, count};

rules! {
    /// A value must be one of those that its schema lists under `enum`.
    SCHEMA_ENUM = Error("schema-enum", 1, custom_example!("{type: string, enum: [Fast, Safe]}", "fast"));
}

/// Up to this many values, comparing each is quicker than hashing.
const FEW_VALUES: usize = 16;
const MOST_CHOICES_SHOWN: usize = 12;

impl<'a> Walker<'_, 'a> {
    pub(super) fn allowed_values(&mut self, visit: &Visit<'_, 'a>) {
        let Visit { node, expected, .. } = *visit;
        if expected.allowed_count() == 0 || (node.is_collection() && !self.affords(size_in_parts(node))) {
            return;
        }
        let is_of_a_crd = self.dialect == Dialect::Crd;
        // The server finds null in no enum, even one that lists it.
        if !(is_of_a_crd && node.kind() == ValueKind::Null) && is_listed(node, expected) {
            return;
        }
        if node.descendants().any(|inner| inner.kind() == ValueKind::Unknown) {
            return self.note(Fit::Unsure);
        }
        if is_of_a_crd && node.as_f64().is_some() {
            if !self.affords(expected.allowed_count() / 4) {
                return;
            }
            if expected.allowed_values().any(|listed| converts_to(node, listed)) {
                return self.warn(|| not_listed(&TOLERATED_TYPE, node, expected).at(node));
            }
        }
        let suggests = self.trial.is_none() && !node.is_secret() && self.takes_a_suggestion();
        self.reject(node, || {
            let help = suggests.then(|| wording::did_you_mean(node.text(), scalars(expected))).flatten();
            let fix = help.as_ref().and_then(|_| repair::respell_among(node, scalars(expected)));
            Finding { help, ..not_listed(&SCHEMA_ENUM, node, expected).with_fix(fix) }
        });
    }
}

fn is_listed(node: Node<'_>, expected: Type<'_>) -> bool {
    let is_equal = |listed| AsJson(listed) == AsJson(node);
    let Some(keywords) = expected.keywords().filter(|_| expected.allowed_count() > FEW_VALUES) else {
        return expected.allowed_values().any(is_equal);
    };
    let index = keywords.allowed_by_hash.get_or_init(|| {
        let mut index: Box<[_]> = expected.allowed_values().map(|listed| AsJson(listed).digest()).zip(0..).collect();
        index.sort_unstable();
        index
    });
    let wanted = AsJson(node).digest();
    let candidates = index.iter().skip(index.partition_point(|(digest, _)| *digest < wanted));
    let places = candidates.take_while(|(digest, _)| *digest == wanted).map(|&(_, place)| place);
    places.filter_map(|place| expected.allowed_value(place)).any(is_equal)
}

/// The server converts a number to the type of a listed value before it compares them: it cuts off a fraction, and
/// takes an integer for the character with that code.
fn converts_to(number: Node<'_>, listed: Node<'_>) -> bool {
    match (number.as_i64(), listed.kind()) {
        (None, ValueKind::Integer) => number.as_f64().map(f64::trunc) == listed.as_f64(),
        (Some(code), ValueKind::String) => {
            let character = code.try_into().ok().and_then(char::from_u32);
            listed.text().chars().eq([character.unwrap_or(char::REPLACEMENT_CHARACTER)])
        }
        _ => false,
    }
}

fn not_listed(rule: &'static Rule, node: Node<'_>, expected: Type<'_>) -> Finding {
    let choices = match expected.allowed_count() {
        ..=MOST_CHOICES_SHOWN if scalars(expected).next().is_some() => wording::list(scalars(expected), "or"),
        all => format!("one of the {} that its schema lists", count(all, "value")),
    };
    Finding::new(rule, format!("{} must be {choices}, not {}", name_of(node), node.shown()))
}

fn scalars(expected: Type<'_>) -> impl Iterator<Item = &str> + Clone {
    let listed = expected.allowed_values().take(WIDEST_SEARCH);
    listed.filter(|value| !value.is_collection() && value.kind() != ValueKind::Null).map(Node::text)
}
