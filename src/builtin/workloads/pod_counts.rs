//! Numbers of pods that can be written as percentages, and the PodDisruptionBudget that is made of them.

use crate::cursor::Cursor;
use crate::document::ValueKind;
use crate::finding::rules;
use crate::meta::{self, ALLOWED_VALUE, EXCLUSIVE_FIELDS, Scoped};
use crate::repair;

rules! {
    /// A number of pods is an integer that is not negative, or a percentage such as `25%`. Only a Deployment's
    /// `maxSurge` can be above 100%.
    POD_COUNT = Error("pod-count", 1, object!("policy/v1", "PodDisruptionBudget", "spec:\n  minAvailable: \"2\""));
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PodCount {
    Unset,
    Zero,
    Some,
    Unknown,
}

pub(super) fn count(value: Cursor<'_>) -> PodCount {
    read(value, u64::MAX)
}

/// A count that cannot be more than all pods.
pub(super) fn share(value: Cursor<'_>) -> PodCount {
    read(value, 100)
}

fn read(value: Cursor<'_>, most_percent: u64) -> PodCount {
    let number = match value.str() {
        Some(text) => percentage(value, text, most_percent),
        None if value.is_absent() => return PodCount::Unset,
        None => value.at_least(0, &POD_COUNT).int().map(i64::unsigned_abs),
    };
    number.map_or(PodCount::Unknown, |number| if number == 0 { PodCount::Zero } else { PodCount::Some })
}

fn percentage(value: Cursor<'_>, text: &str, most: u64) -> Option<u64> {
    let is_number = |digits: &&str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    let Some(digits) = text.strip_suffix('%').filter(is_number) else {
        value
            .report(
                &POD_COUNT,
                format!("{} must be a number or a percentage such as `25%`, not {}", value.name(), value.shown()),
            )
            .maybe_help(is_number(&text).then(|| "remove the quotes".to_owned()))
            .fix(|node| repair::retype(node, &[ValueKind::Integer]));
        return None;
    };
    let percent = digits.parse().unwrap_or(u64::MAX);
    value.must_be(percent <= most, &POD_COUNT, || format!("at most {most}%")).is_present().then_some(percent)
}

pub(super) fn disruption_budget(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), meta::any_name, Scoped::Namespaced);
    let spec = object.field("spec");
    let bounds = ["minAvailable", "maxUnavailable"];
    for bound in bounds {
        share(spec.field(bound));
    }
    spec.at_most_one_of(&bounds.map(|bound| spec.field(bound)), &EXCLUSIVE_FIELDS);
    meta::label_selector(spec.field("selector"));
    spec.field("unhealthyPodEvictionPolicy").one_of(&["IfHealthyBudget", "AlwaysAllow"], &ALLOWED_VALUE);
}
