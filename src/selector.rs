//! Matching labels against a selector, in any of its spellings.

use std::str::FromStr;

use crate::document::{Node, ValueKind};
use crate::format::name;
use crate::wording::quote;

/// Requirements that must all hold. With none, it selects everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct LabelSelector(pub Vec<Requirement>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Requirement {
    pub key: Box<str>,
    pub operator: Operator,
    pub values: Vec<Box<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    /// This and the next are only in the string form.
    GreaterThan,
    LessThan,
}

/// What an object has under one key.
#[derive(Clone, Copy)]
pub(crate) enum Label<'a> {
    Set(&'a str),
    Absent,
    Unknown,
}

impl<'a> Label<'a> {
    /// The entry of the map `metadata.labels` or `metadata.annotations`.
    pub fn of(object: Node<'a>, map: &str, key: &str) -> Self {
        let step = |node: Node<'a>, key| if node.kind() == ValueKind::Unknown { Some(node) } else { node.get(key) };
        match ["metadata", map, key].into_iter().try_fold(object, step) {
            Some(label) if label.kind() == ValueKind::Unknown => Self::Unknown,
            Some(label) => Self::Set(label.text()),
            None => Self::Absent,
        }
    }
}

impl Operator {
    /// The operator of one of `matchExpressions`.
    pub fn named(word: &str) -> Option<Self> {
        match word {
            "In" => Some(Self::In),
            "NotIn" => Some(Self::NotIn),
            "Exists" => Some(Self::Exists),
            "DoesNotExist" => Some(Self::DoesNotExist),
            _ => None,
        }
    }

    pub fn takes_values(self) -> bool {
        !matches!(self, Self::Exists | Self::DoesNotExist)
    }

    /// `None` if the label is unknown.
    pub fn holds<'v>(self, label: Label<'_>, values: impl IntoIterator<Item = &'v str>) -> Option<bool> {
        let text = match label {
            Label::Set(text) => text,
            Label::Absent => return Some(matches!(self, Self::NotIn | Self::DoesNotExist)),
            Label::Unknown => return None,
        };
        let mut values = values.into_iter();
        let order = |bound: &str| Some(text.parse::<i64>().ok()?.cmp(&bound.parse().ok()?));
        Some(match self {
            Self::In => values.any(|value| value == text),
            Self::NotIn => values.all(|value| value != text),
            Self::Exists => true,
            Self::DoesNotExist => false,
            Self::GreaterThan => values.next().and_then(order).is_some_and(|order| order.is_gt()),
            Self::LessThan => values.next().and_then(order).is_some_and(|order| order.is_lt()),
        })
    }
}

/// Whether all hold. One that is false outweighs any that are undecided.
pub(crate) fn all(verdicts: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut is_certain = true;
    for verdict in verdicts {
        match verdict {
            Some(false) => return Some(false),
            verdict => is_certain &= verdict.is_some(),
        }
    }
    is_certain.then_some(true)
}

impl LabelSelector {
    /// Kubernetes' form, with `matchLabels` and `matchExpressions`. `None` if a part of it is unknown or malformed.
    pub fn from_node(selector: Node<'_>) -> Option<Self> {
        let inside = |key| selector.get(key).into_iter();
        let exact = inside("matchLabels").flat_map(Node::entries).map(|(key, value)| {
            Some(Requirement { key: key.into(), operator: Operator::In, values: vec![value.text().into()] })
        });
        let expressions = inside("matchExpressions").flat_map(Node::items).map(|expression| {
            let values = expression.get("values").into_iter().flat_map(Node::items);
            Some(Requirement {
                key: expression.str_at("key")?.into(),
                operator: Operator::named(expression.str_at("operator")?)?,
                values: values.map(|value| value.text().into()).collect(),
            })
        });
        let is_known = selector.descendants().all(|node| node.kind() != ValueKind::Unknown);
        exact.chain(expressions).collect::<Option<_>>().filter(|_| is_known).map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it selects `metadata.labels`. `None` if an unknown value decides that.
    pub fn selects_object(&self, object: Node<'_>) -> Option<bool> {
        self.selects(|key| Label::of(object, "labels", key))
    }

    pub fn selects<'a>(&self, label: impl Fn(&str) -> Label<'a>) -> Option<bool> {
        all(self.0.iter().map(|it| it.operator.holds(label(&it.key), it.values.iter().map(Box::as_ref))))
    }
}

/// The form of `kubectl --selector`, such as `app=web,tier in (front,back),!canary`.
impl FromStr for LabelSelector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut in_list = false;
        let terms = text.split(|c| {
            in_list = c == '(' || (in_list && c != ')');
            c == ',' && !in_list
        });
        let requirements = terms.filter(|_| !text.trim().is_empty()).map(|term| term.trim().parse());
        let requirements = requirements.collect::<Result<_, _>>();
        requirements.map(Self).map_err(|reason| format!("{} is not a label selector: {reason}", quote(text)))
    }
}

impl FromStr for Requirement {
    type Err = String;

    fn from_str(term: &str) -> Result<Self, String> {
        let (key, operator, values) = match term.strip_prefix('!') {
            Some(key) => (key.trim(), Operator::DoesNotExist, Vec::new()),
            None => {
                let (key, rest) = term.split_at(term.find(['=', '!', '<', '>', ' ', '\t']).unwrap_or(term.len()));
                let (operator, values) = operation(rest.trim()).ok_or_else(|| {
                    format!("{} must be followed by `=`, `!=`, `in (…)`, `notin (…)`, `>` or `<`", quote(key))
                })?;
                (key, operator, values)
            }
        };
        let flawed = |text, flaw: crate::format::Flaw| format!("{} is not {}", quote(text), flaw.expected);
        name::qualified_name(key).map_err(|flaw| flawed(key, flaw))?;
        values.iter().try_for_each(|value| name::label_value(value).map_err(|flaw| flawed(value, flaw)))?;
        Ok(Self { key: key.into(), operator, values: values.into_iter().map(Box::from).collect() })
    }
}

/// What follows a key.
fn operation(text: &str) -> Option<(Operator, Vec<&str>)> {
    use Operator::{Exists, GreaterThan, In, LessThan, NotIn};
    let signs =
        [("==", In), ("=", In), ("!=", NotIn), (">", GreaterThan), ("<", LessThan), ("in", In), ("notin", NotIn)];
    let Some((sign, operator)) = signs.into_iter().find(|(sign, _)| text.starts_with(sign)) else {
        return text.is_empty().then_some((Exists, Vec::new()));
    };
    let operand = text.strip_prefix(sign)?.trim();
    match sign {
        "in" | "notin" => {
            Some((operator, operand.strip_prefix('(')?.strip_suffix(')')?.split(',').map(str::trim).collect()))
        }
        ">" | "<" => operand.parse::<i64>().ok().map(|_| (operator, vec![operand])),
        _ => Some((operator, vec![operand])),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::parse_json;

    #[test]
    fn the_string_form_selects_as_kubectl_does() {
        let object =
            parse_json(r#"{"metadata": {"labels": {"app": "web", "example.com/size": "5", "no": ""}}}"#).unwrap();
        let selects = |text: &str| text.parse::<LabelSelector>().unwrap().selects_object(object.root()).unwrap();
        for text in
            ["", "app", "app == web", "!tier,tier!=a", "app in (db, web),tier notin(a)", "example.com/size>4", "no="]
        {
            assert!(selects(text), "{text}");
        }
        for text in ["tier", "!app", "app=web,tier=a", "app notin (web)", "example.com/size<5", "app>1", "tier="] {
            assert!(!selects(text), "{text}");
        }
        for text in ["a,", "a b", "a in b", "a in (b", "=b", "a=b c", "a>b", "!a=b", "a===b"] {
            assert!(text.parse::<LabelSelector>().is_err(), "{text}");
        }
    }

    #[test]
    fn both_forms_give_the_same_requirements() {
        let written = r#"{"matchLabels": {"a": "b"}, "matchExpressions": [{"key": "c", "operator": "DoesNotExist"}]}"#;
        assert_eq!(LabelSelector::from_node(parse_json(written).unwrap().root()), "a=b,!c".parse().ok());
    }
}
