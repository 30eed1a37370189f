//! How one value fits its place, in the ways that the walker cannot judge.

use std::borrow::Cow;

use super::arn;
use crate::cloudformation::catalogue::{REF_IS_AN_ID, REF_IS_NO_ARN, RESULT_TYPE};
use crate::cloudformation::function::{field_path, placed};
use crate::cloudformation::template::Template;
use crate::cloudformation::types::Shape;
use crate::cloudformation::value::{Data, Unknown, Value};
use crate::document::{Node, Step, ValueKind};
use crate::finding::Finding;
use crate::format::ip;
use crate::meta::{ALLOWED_VALUE, VALUE_FORMAT};
use crate::wording::{self, quote};

const SCALARS: [ValueKind; 4] = [ValueKind::String, ValueKind::Integer, ValueKind::Number, ValueKind::Boolean];
const MOST_LISTED: usize = 12;

/// CloudFormation hands each scalar to a provider as text, which converts it to the type that its schema names.
pub(super) fn convert<'t>(kind: ValueKind, text: &'t str, shape: &Shape<'_>) -> (ValueKind, Cow<'t, str>) {
    if shape.takes(kind) || kind == ValueKind::Null {
        (kind, text.into())
    } else if shape.takes(ValueKind::String) {
        (ValueKind::String, text.into())
    } else if let (true, Ok(truth)) = (shape.takes(ValueKind::Boolean), text.to_ascii_lowercase().parse::<bool>()) {
        (ValueKind::Boolean, truth.to_string().into())
    } else if let (true, Ok(whole)) = (shape.takes(ValueKind::Integer), text.parse::<i64>()) {
        (ValueKind::Integer, whole.to_string().into())
    } else if shape.takes(ValueKind::Number) && text.parse().is_ok_and(f64::is_finite) {
        (ValueKind::Number, text.into())
    } else if shape.is_json() && text.trim_start().starts_with('{') {
        (ValueKind::Unknown, text.into())
    } else {
        (kind, text.into())
    }
}

/// What the keywords that are AWS's own say of a scalar.
pub(super) fn literal_fault(value: &Value<'_>, shape: &Shape<'_>) -> Option<Finding> {
    let text = value.text()?;
    if let Some(choices) = shape.choices_in_any_case {
        let mut choices = choices.items().map(Node::text);
        return (!choices.clone().any(|choice| choice.eq_ignore_ascii_case(text))).then(|| {
            let help = wording::did_you_mean(text, choices.clone()).filter(|_| !value.is_secret);
            let listed = wording::list(choices.by_ref().take(MOST_LISTED), "or");
            let allowed = if choices.next().is_none() { &listed } else { "a value that the service knows" };
            let message = format!("{} must be {allowed}, not {}", name(value), value.shown());
            Finding { help, ..placed(&ALLOWED_VALUE, value.at, message) }
        });
    }
    let expected = match shape.format?.text() {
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
pub(super) fn result_fault(value: &Value<'_>, shape: &Shape<'_>) -> Option<Finding> {
    let is_list = matches!(value.data, Data::Unknown(Unknown::List));
    let fits = if is_list { shape.takes(ValueKind::Array) } else { SCALARS.iter().any(|&kind| shape.takes(kind)) };
    if fits || shape.is_untyped() || (shape.is_json() && !is_list) {
        return None;
    }
    let (wanted, help) = match (shape.takes(ValueKind::Array), shape.takes(ValueKind::Object)) {
        (true, _) => ("a list", Some("put it in a list, or make one with `Fn::Split`")),
        (_, true) => ("a mapping", None),
        _ => ("a single value", Some("`Fn::Select` picks one item, and `Fn::Join` joins them")),
    };
    let message = format!("{} takes {wanted}, but this yields {}", name(value), value.shown());
    Some(Finding { help: help.map(str::to_owned), ..placed(&RESULT_TYPE, value.at, message) })
}

/// Objects to a `Ref` that yields no ARN where one is needed.
pub(super) fn arn_fault<'a>(template: &Template<'a>, value: &Value<'a>, shape: &Shape<'_>) -> Option<Finding> {
    let Data::Unknown(Unknown::RefTo(index)) = value.data else { return None };
    let resource = template.resources.items.get(index)?;
    let result = template.schema_of(resource)?.ref_result()?;
    arn::is_demanded(shape, resource.type_name()?, result.noun).then(|| {
        let (noun, target) = (result.noun, quote(&resource.name));
        let rule = if noun == "ID" { &REF_IS_AN_ID } else { &REF_IS_NO_ARN };
        let call = quote(&format!("!GetAtt {}.{}", resource.name, result.arn_attribute));
        placed(rule, value.at, format!("{} needs an ARN, but `Ref` yields the {noun} of {target}", name(value)))
            .with_help(format!("write {call}"))
    })
}

fn name(value: &Value<'_>) -> String {
    match field_path(value.at).steps() {
        [.., Step::Key(key)] => quote(key),
        [.., Step::Key(key), Step::Index(index)] => quote(&format!("{key}[{index}]")),
        _ => "the item".to_owned(),
    }
}
