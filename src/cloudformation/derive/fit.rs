//! How one value fits its place, in the ways that the walker cannot judge.

use std::borrow::Cow;

use crate::cloudformation::evaluated::{Data, Evaluated, Unknown};
use crate::cloudformation::function::{field_name, placed};
use crate::cloudformation::rules::RESULT_TYPE;
use crate::cloudformation::types::Expectation;
use crate::document::{Node, ValueKind};
use crate::finding::Finding;
use crate::format::ip;
use crate::meta::{ALLOWED_VALUE, VALUE_FORMAT};
use crate::wording;

const SCALARS: [ValueKind; 4] = [ValueKind::String, ValueKind::Integer, ValueKind::Number, ValueKind::Boolean];
const MOST_LISTED: usize = 12;

/// CloudFormation hands each scalar to a provider as text, which converts it to the type that its schema names.
pub(super) fn convert<'t>(kind: ValueKind, text: &'t str, expected: &Expectation<'_>) -> (ValueKind, Cow<'t, str>) {
    if expected.takes(kind) || kind == ValueKind::Null {
        (kind, text.into())
    } else if expected.takes(ValueKind::String) {
        (ValueKind::String, text.into())
    } else if let (true, Ok(truth)) = (expected.takes(ValueKind::Boolean), text.to_ascii_lowercase().parse::<bool>()) {
        (ValueKind::Boolean, truth.to_string().into())
    } else if let (true, Ok(whole)) = (expected.takes(ValueKind::Integer), text.parse::<i64>()) {
        (ValueKind::Integer, whole.to_string().into())
    } else if expected.takes(ValueKind::Number) && text.parse().is_ok_and(f64::is_finite) {
        (ValueKind::Number, text.into())
    } else if expected.is_json() && text.trim_start().starts_with('{') {
        (ValueKind::Unknown, text.into())
    } else {
        (kind, text.into())
    }
}

/// What the keywords that are AWS's own say of a scalar.
pub(super) fn literal_fault(value: &Evaluated<'_>, expected: &Expectation<'_>) -> Option<Finding> {
    let text = value.text()?;
    if let Some(choices) = expected.choices_in_any_case {
        let mut choices = choices.items().map(Node::text);
        return (!choices.clone().any(|choice| choice.eq_ignore_ascii_case(text))).then(|| {
            let help = wording::did_you_mean(text, choices.clone()).filter(|_| !value.is_secret);
            let listed = wording::list(choices.by_ref().take(MOST_LISTED), "or");
            let allowed = if choices.next().is_none() { &listed } else { "a value that the service knows" };
            let message = format!("{} must be {allowed}, not {}", field_name(value.at), value.shown());
            Finding { help, ..placed(&ALLOWED_VALUE, value.at, message) }
        });
    }
    let expected = match expected.format?.text() {
        _ if text.is_empty() => return None,
        "AWS::EC2::VPC.Id" if !text.starts_with("vpc-") => "a VPC's ID, which starts with `vpc-`",
        "AWS::EC2::Subnet.Id" if !text.starts_with("subnet-") => "a subnet's ID, which starts with `subnet-`",
        "AWS::EC2::Image.Id" if text.starts_with("resolve:") => return None,
        "AWS::EC2::Image.Id" if !text.starts_with("ami-") => "an image's ID, which starts with `ami-`",
        "ipv4-network" | "ipv6-network" if ip::legacy_cidr(text).is_err() => "an address block such as `10.0.0.0/16`",
        _ => return None,
    };
    Some(placed(&VALUE_FORMAT, value.at, format!("{} is not {expected}", value.shown())))
}

/// Objects to an unknown list where a scalar belongs, and the other way round.
pub(super) fn result_fault(value: &Evaluated<'_>, expected: &Expectation<'_>) -> Option<Finding> {
    let is_list = matches!(value.data, Data::Unknown(Unknown::List));
    let fits =
        if is_list { expected.takes(ValueKind::Array) } else { SCALARS.iter().any(|&kind| expected.takes(kind)) };
    if fits || expected.is_untyped() || (expected.is_json() && !is_list) {
        return None;
    }
    let (wanted, help) = match (expected.takes(ValueKind::Array), expected.takes(ValueKind::Object)) {
        (true, _) => ("a list", Some("put it in a list, or make one with `Fn::Split`")),
        (_, true) => ("a mapping", None),
        _ => ("a single value", Some("`Fn::Select` picks one item, and `Fn::Join` joins them")),
    };
    let message = format!("{} takes {wanted}, but this yields {}", field_name(value.at), value.shown());
    Some(Finding { help: help.map(str::to_owned), ..placed(&RESULT_TYPE, value.at, message) })
}
