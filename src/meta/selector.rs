//! Label selectors.

use super::{ALLOWED_VALUE, LABEL_KEY, LABEL_VALUE, REQUIRED, example, labels};
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name;
use crate::selector::{self, Label, Operator};

rules! {
    /// The operator of a selector's expression decides how many values it takes: `In` and `NotIn` at least one,
    /// `Exists` and `DoesNotExist` none, and `Gt` and `Lt` exactly one.
    SELECTOR_VALUES = Error("selector-values", 1, example!(
        "networking.k8s.io/v1", "NetworkPolicy", "spec:", "  podSelector:", "    matchExpressions:",
        "      - {key: app, operator: Exists, values: [web]}"
    ));
}

pub(crate) fn label_selector(selector: Cursor<'_>) {
    labels(selector.field("matchLabels"));
    for expression in selector.field("matchExpressions").items() {
        requirement(expression, &["In", "NotIn", "Exists", "DoesNotExist"]);
        label_values(expression);
    }
}

/// The key and the operator of an expression, and the number of its values.
pub(super) fn requirement(expression: Cursor<'_>, operators: &[&str]) {
    expression.field("key").nonzero().required(&REQUIRED).conforms(name::qualified_name, &LABEL_KEY);
    expression.field("operator").nonzero().required(&REQUIRED).one_of(operators, &ALLOWED_VALUE);
    value_count(expression);
}

pub(crate) fn value_count(expression: Cursor<'_>) {
    match (expression.field("operator").str(), expression.field("values").len()) {
        (Some("In" | "NotIn"), 0) => wrong_count(expression, "at least one value"),
        (Some("Exists" | "DoesNotExist"), 1..) => wrong_count(expression, "no values"),
        (Some("Gt" | "Lt"), 0 | 2..) => wrong_count(expression, "exactly one value"),
        _ => {}
    }
}

pub(super) fn wrong_count(expression: Cursor<'_>, takes: &str) {
    let operator = expression.field("operator");
    expression
        .field("values")
        .report(&SELECTOR_VALUES, format!("the operator {} takes {takes}", operator.shown()))
        .related(operator, "the operator");
}

pub(crate) fn label_values(expression: Cursor<'_>) {
    for value in expression.field("values").items() {
        value.conforms(name::label_value, &LABEL_VALUE);
    }
}

/// Whether a selector certainly has no condition. An absent one has none.
pub(crate) fn is_empty_selector(selector: Cursor<'_>) -> bool {
    ["matchLabels", "matchExpressions"].into_iter().all(|name| selector.field(name).nonempty().is_absent())
}

/// Whether `labels` meet every condition of `selector`. `None` if that rests on an unknown or faulty value, so check
/// both first.
pub(crate) fn selects<'a>(selector: Cursor<'a>, labels: Cursor<'a>) -> Option<bool> {
    let (exact, expressions) = (selector.field("matchLabels"), selector.field("matchExpressions"));
    let is_faulty = |(key, _): (Cursor<'_>, Cursor<'_>)| key.node().is_some_and(|node| key.scope().is_unknown(node));
    if exact.is_unknown() || expressions.is_unknown() || exact.entries().chain(labels.entries()).any(is_faulty) {
        return None;
    }
    // A null value is an empty one.
    let label = |key: &'a str| match labels.node().and_then(|node| node.get(key)) {
        None if !labels.is_unknown() => Label::Absent,
        _ => labels.entry(key).str_or("").map_or(Label::Unknown, Label::Set),
    };
    let exact = exact.entries().map(|(key, value)| Operator::In.holds(label(key.str()?), [value.str_or("")?]));
    let expressions = expressions.items().map(|expression| {
        let operator = Operator::named(expression.field("operator").str()?)?;
        let values: Vec<_> = expression.field("values").items().map(|value| value.str_or("")).collect::<Option<_>>()?;
        let is_sound = operator.takes_values() != values.is_empty();
        operator.holds(label(expression.field("key").str()?), values).filter(|_| is_sound)
    });
    selector::all(exact.chain(expressions))
}
