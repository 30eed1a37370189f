//! `preconditions` and an exception's `conditions`, as far as they compare a field of the request with constants.

use super::autogen::Controllers;
use crate::document::{Node, ValueKind};
use crate::format::quantity::Quantity;
use crate::path_pattern::{PathPattern, Segment};
use crate::rules::RuleError;
use crate::rules::policy::matcher::{Decision, Doubt, Matcher};
use crate::rules::policy::review::Review;
use crate::rules::read::{self, Read, list};
use crate::rules::wildcard::Wildcards;
use crate::wording::quote;

#[derive(Clone)]
pub(in crate::rules::policy) struct Precondition {
    /// The keys after `request`.
    path: Vec<Box<str>>,
    /// What follows `||`.
    fallback: Option<Box<str>>,
    test: Test,
    values: Wildcards,
}

#[derive(Clone, Copy)]
enum Test {
    /// Whether all or any of the field's values are, or are not, among the constants.
    Among {
        all: bool,
        negated: bool,
    },
    Order(fn(std::cmp::Ordering) -> bool),
}

/// Reads `any` and `all`, or the list that the old form has in their place.
pub(super) fn preconditions(node: Node<'_>, controllers: Option<&Controllers>) -> Read<Matcher> {
    let read = |item| Precondition::read(item, controllers).map(Matcher::Precondition);
    if node.kind() == ValueKind::Array {
        return node.items().map(read).collect::<Read<_>>().map(Matcher::All);
    }
    read::only_keys(node, "the conditions", &["any", "all"])?;
    let (any, mut all) = (list(node, "any", read)?, list(node, "all", read)?);
    all.extend((!any.is_empty()).then_some(Matcher::Any(any)));
    Ok(Matcher::All(all))
}

impl Precondition {
    fn read(node: Node<'_>, controllers: Option<&Controllers>) -> Read<Self> {
        use std::cmp::Ordering;
        let among = |all, negated| Test::Among { all, negated };
        let operators = [
            ("Equals", among(true, false)),
            ("NotEquals", among(false, true)),
            ("In", among(true, false)),
            ("NotIn", among(false, true)),
            ("AnyIn", among(false, false)),
            ("AllIn", among(true, false)),
            ("AnyNotIn", among(false, true)),
            ("AllNotIn", among(true, true)),
            ("GreaterThan", Test::Order(Ordering::is_gt)),
            ("GreaterThanOrEquals", Test::Order(Ordering::is_ge)),
            ("LessThan", Test::Order(Ordering::is_lt)),
            ("LessThanOrEquals", Test::Order(Ordering::is_le)),
        ];
        let part = |key| read::required(node, "a condition", key);
        let (key, operator, value) = (part("key")?, part("operator")?, part("value")?);
        let unsupported =
            |node: Node<'_>| RuleError::unsupported(node, &format!("{} in a condition", quote(node.source())));
        let text = controllers.map_or_else(|| key.text().to_owned(), |controllers| controllers.rewrite(key.text()));
        let (path, fallback) = variable(&text).ok_or_else(|| unsupported(key))?;
        let values: Vec<_> = if value.kind() == ValueKind::Array { value.items().collect() } else { vec![value] };
        if values.iter().any(|value| value.is_collection() || value.text().contains("{{")) {
            return Err(unsupported(value));
        }
        let test = read::choice(operator, &operators).map_err(|_| unsupported(operator))?;
        // Kyverno also orders durations and versions, and takes `1-5` or `1!-5` for a range.
        let is_number = |text: &str| Quantity::parse(text).is_ok();
        let is_range = |text: &str| {
            text.split_once('-').is_some_and(|(from, to)| is_number(from.trim_end_matches('!')) && is_number(to))
        };
        let can_be_decided = match test {
            Test::Order(_) => is_number(value.text()),
            Test::Among { .. } => !(operator.text().ends_with("In") && value.as_str().is_some_and(is_range)),
        };
        if !can_be_decided {
            return Err(unsupported(value));
        }
        Ok(Self { path, fallback, test, values: Wildcards(values.iter().map(|value| value.text().into()).collect()) })
    }

    /// A field that is absent and has no fallback fails the condition.
    pub fn decide(&self, review: Review<'_>) -> Decision {
        let Some(found) = self.found(review)?.or_else(|| Some(vec![self.fallback.as_deref()?])) else {
            return Ok(false);
        };
        Ok(match self.test {
            Test::Among { all, negated } => {
                let holds = |text: &&str| (!self.values.0.is_empty() && self.values.admit(text)) != negated;
                if all { found.iter().all(holds) } else { found.iter().any(holds) }
            }
            Test::Order(holds) => {
                let number = |text: Option<&str>| Quantity::parse(text?).ok();
                let numbers = number(found.first().copied()).zip(number(self.values.0.first().map(Box::as_ref)));
                numbers.is_some_and(|(found, bound)| holds(found.cmp(&bound)))
            }
        })
    }

    fn found<'a>(&self, review: Review<'a>) -> Result<Option<Vec<&'a str>>, Doubt> {
        let keys: Vec<_> = self.path.iter().map(Box::as_ref).collect();
        let attributes = review.attributes;
        let node = match keys[..] {
            ["operation"] => return Ok(Some(vec![attributes.operation])),
            ["kind", "kind"] => return Ok(Some(vec![&attributes.kind])),
            ["namespace"] if attributes.has_unknown_namespace => return Err(Doubt::Namespace),
            ["namespace"] => return Ok(attributes.namespace.as_deref().map(|namespace| vec![namespace])),
            ["name"] => review.object.find(&["metadata", "name"]),
            ["object", ref keys @ ..] => field_or_unknown(review.object, keys),
            ["oldObject", ref keys @ ..] => review.old.and_then(|old| field_or_unknown(old, keys)),
            _ => return Err(Doubt::Requester),
        };
        match node {
            Some(node) if node.descendants().any(|node| node.kind() == ValueKind::Unknown) => Err(Doubt::UnknownValue),
            Some(list) if list.kind() == ValueKind::Array => Ok(Some(list.items().map(Node::text).collect())),
            // JMESPath's `||` also replaces these.
            Some(node) if self.fallback.is_some() && (node.as_str() == Some("") || node.as_bool() == Some(false)) => {
                Ok(None)
            }
            node => Ok(node.map(|node| vec![node.text()])),
        }
    }
}

/// The field at `keys`, or the unknown value that may hold it.
fn field_or_unknown<'a>(object: Node<'a>, keys: &[&str]) -> Option<Node<'a>> {
    keys.iter().try_fold(object, |node, key| if node.kind() == ValueKind::Unknown { Some(node) } else { node.get(key) })
}

type Keys = Vec<Box<str>>;

/// The keys and the fallback of `{{ request.object.metadata.labels."example.com/team" || '' }}`.
fn variable(text: &str) -> Option<(Keys, Option<Box<str>>)> {
    let inside = text.trim().strip_prefix("{{")?.strip_suffix("}}")?;
    let (path, fallback) = inside.split_once("||").map_or((inside, None), |(path, rest)| (path, Some(rest.trim())));
    let constant = |text: &str| {
        let inside = ['\'', '`'].into_iter().find_map(|mark| text.strip_prefix(mark)?.strip_suffix(mark))?;
        (!inside.contains(['\'', '`', '[', '{'])).then(|| inside.into())
    };
    // A quoted key becomes one in brackets.
    let pieces = path.trim().strip_prefix("request.")?.split('"').enumerate();
    let path: String =
        pieces.map(|(at, piece)| if at % 2 == 1 { format!("[\"{piece}\"]") } else { piece.to_owned() }).collect();
    let segments = path.parse::<PathPattern>().ok()?.segments.into_iter();
    let keys: Vec<Box<str>> =
        segments.map(|it| if let Segment::Field(key) = it { Some(key) } else { None }).collect::<Option<_>>()?;
    let is_known = matches!(&**keys.first()?, "operation" | "namespace" | "name" | "object" | "oldObject" | "userInfo")
        || keys.iter().map(Box::as_ref).eq(["kind", "kind"]);
    is_known.then_some((keys, fallback.map_or(Some(None), |text| constant(text).map(Some))?))
}
