//! When a Job has failed, and when it has succeeded.

use super::controllers::RESTART_POLICY;
use super::pod;
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::Flaw;
use crate::format::name::qualified_name;
use crate::gate::Gate;
use crate::meta::{ALLOWED_VALUE, NAME_FORMAT, TOO_LONG, TOO_MANY, required, required_choice};
use crate::wording::quote;

rules! {
    /// Each rule of a `podFailurePolicy` matches either exit codes or pod conditions. Exit codes are listed in rising
    /// order, without 0 for `In`. The Job replaces only pods that have `Failed`.
    FAILURE_POLICY = Error(
        "pod-failure-policy", 1,
        job!("podFailurePolicy:", "  rules:", "  - action: FailJob", "    onExitCodes: {operator: In, values: [42, 1]}"),
    );
    /// Each rule of a `successPolicy` has `succeededIndexes`, a `succeededCount` or both, and can be met by the Job's
    /// indexes. Indexes are listed in rising order, as in `0,2-4`.
    SUCCESS_POLICY = Error(
        "job-success-policy", 1,
        job!("completionMode: Indexed", "completions: 3", "successPolicy:", "  rules: [{succeededIndexes: 0-3}]"),
    );
}

/// The server fills in defaults and drops gated fields in a Job, but not in a CronJob's template.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum JobOwner {
    Job,
    CronJob,
}

const MOST_RULES: usize = 20;

pub(super) fn failure_policy(spec: Cursor<'_>, owner: JobOwner) {
    let policy = spec.field("podFailurePolicy");
    let replacement = spec.field("podReplacementPolicy").one_of(&["Failed", "TerminatingOrFailed"], &ALLOWED_VALUE);
    if !policy.is_present() {
        return;
    }
    let pod_spec = spec.field("template").field("spec");
    for (field, refused, needed, rule) in [
        (replacement, "TerminatingOrFailed", "Failed", &FAILURE_POLICY),
        (pod_spec.field("restartPolicy"), "OnFailure", "Never", &RESTART_POLICY),
    ] {
        if field.is(refused) {
            field
                .report(rule, format!("{} must be `{needed}` with a `podFailurePolicy`", field.name()))
                .related(policy, "set here");
        }
    }

    let is_container = pod::container_names(pod_spec);
    for rule in policy.field("rules").max_items(MOST_RULES, &TOO_MANY).items() {
        let action = required_choice(rule, "action", &["FailJob", "FailIndex", "Ignore", "Count"]);
        action.fail_if(
            action.is("FailIndex") && spec.field("backoffLimitPerIndex").is_absent(),
            &FAILURE_POLICY,
            || "`FailIndex` needs `backoffLimitPerIndex`".to_owned(),
        );
        let matchers @ [codes, conditions] = [rule.field("onExitCodes"), rule.field("onPodConditions").nonzero()];
        rule.exactly_one_of(&matchers, &FAILURE_POLICY);
        codes.if_present(|codes| exit_codes(codes, &is_container));
        conditions.max_items(MOST_RULES, &TOO_MANY).items().for_each(|pattern| condition_pattern(pattern, owner));
    }
}

fn exit_codes(matcher: Cursor<'_>, is_container: impl Fn(&str) -> bool) {
    let operator = required_choice(matcher, "operator", &["In", "NotIn"]);
    let container = matcher.field("containerName");
    container.fail_if(!container.str().is_none_or(is_container), &FAILURE_POLICY, || {
        format!("the pod has no container named {}", container.shown())
    });
    let mut previous = None;
    for code in required(matcher, "values").max_items(255, &TOO_MANY).items() {
        let Some(number) = code.int_or(0) else { continue };
        if number == 0 && operator.is("In") {
            code.report(&FAILURE_POLICY, "exit code 0 means success, so `In` cannot list it");
        } else if let Some(before) = previous.replace(number).filter(|before| *before >= number) {
            code.report(&FAILURE_POLICY, format!("exit codes must rise, and {number} comes after {before}"));
        }
    }
}

fn condition_pattern(pattern: Cursor<'_>, owner: JobOwner) {
    const STATUSES: &[&str] = &["True", "False", "Unknown"];
    required(pattern, "type").conforms(qualified_name, &NAME_FORMAT);
    if owner == JobOwner::Job || pattern.has(Gate::CronJobConditionStatusDefault) {
        pattern.field("status").nonzero().one_of(STATUSES, &ALLOWED_VALUE);
    } else {
        required_choice(pattern, "status", STATUSES);
    }
}

pub(super) fn success_policy(policy: Cursor<'_>, completions: Option<i64>) {
    let completions = completions.unwrap_or(i64::MAX);
    for rule in required(policy, "rules").max_items(MOST_RULES, &TOO_MANY).items() {
        let criteria @ [indexes, count] = [rule.field("succeededIndexes"), rule.field("succeededCount")];
        rule.at_least_one_of(&criteria, &SUCCESS_POLICY);
        let mut available = completions;
        let indexes = indexes
            .max_len(64 * 1024, &TOO_LONG)
            .conforms(|text| count_indexes(text, completions).map(|listed| available = listed), &SUCCESS_POLICY);
        count.at_least(0, &SUCCESS_POLICY).only_if(!indexes.is_unknown()).at_most(available, &SUCCESS_POLICY);
    }
}

/// How many indexes a list such as `0,2-4` names.
fn count_indexes(list: &str, completions: i64) -> Result<i64, Flaw> {
    let flaw = |reason: String| Flaw::new("a list of this Job's indexes", reason);
    let index = |text: &str| match text.parse::<i64>() {
        Ok(index) if index < completions && !text.starts_with('-') => Ok(index),
        Ok(index) if index >= completions => Err(flaw(format!("{index} is not below `completions`, {completions}"))),
        _ => Err(flaw(format!("{} is not a number", quote(text)))),
    };
    let (mut total, mut previous) = (0, -1);
    for range in list.split(',').filter(|_| !list.is_empty()) {
        let (first, last) = match range.split_once('-') {
            Some((first, last)) => (index(first)?, Some(index(last)?)),
            None => (index(range)?, None),
        };
        if first <= previous || last.is_some_and(|last| last <= first) {
            return Err(flaw(format!("the numbers must rise, and at {} they do not", quote(range))));
        }
        previous = last.unwrap_or(first);
        total += previous - first + 1;
    }
    Ok(total)
}
