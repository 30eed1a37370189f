//! PriorityLevelConfiguration.

use serde_json::json;

use super::mandatory::{MANDATORY_OBJECT, fixed_spec};
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::gate::Gate;
use crate::meta::{ALLOWED_VALUE, FORBIDDEN_FIELD, RANGE, REQUIRED, Scoped, dns_named, example, required};

rules! {
    /// Each flow is dealt `handSize` of a priority level's `queues` (8 of 64 by default). A hand cannot be larger
    /// than the number of queues, and choosing one can take at most 60 bits of a hash.
    HAND_SIZE = Error("hand-size", 1, example!(
        "flowcontrol.apiserver.k8s.io/v1", "PriorityLevelConfiguration", "spec:", "  type: Limited", "  limited:",
        "    limitResponse: {type: Queue, queuing: {queues: 4}}"
    ));
}

pub(crate) fn priority_level(object: Cursor<'_>) {
    dns_named(object, Scoped::Cluster);
    let (name, spec) = (object.field("metadata").field("name"), object.field("spec"));
    let level = required(spec, "type").one_of(&["Limited", "Exempt"], &ALLOWED_VALUE);
    let is_misnamed =
        level.is_present() && name.str_or("").is_some_and(|name| (name == "exempt") != level.is("Exempt"));
    let level = level.fail_if(is_misnamed, &MANDATORY_OBJECT, || {
        "the type is `Exempt` for the priority level named `exempt`, and `Limited` for every other".into()
    });
    if level.is("Exempt") {
        spec.field("limited").forbidden("when `type` is `Exempt`", &FORBIDDEN_FIELD);
        shares(spec.field("exempt"));
    } else if level.is("Limited") {
        spec.field("exempt").forbidden("when `type` is `Limited`", &FORBIDDEN_FIELD);
        spec.field("limited").required(&REQUIRED).if_present(limited);
        // On 1.29 only `v1` can tell no shares from the default, and refuses them.
        if !spec.has(Gate::ZeroLimitedNominalConcurrencyShares)
            && object.field("apiVersion").str().is_some_and(|text| text.ends_with("/v1"))
        {
            spec.field("limited").field("nominalConcurrencyShares").at_least(1, &RANGE);
        }
    }
    if name.is("catch-all") {
        let limited = json!({"nominalConcurrencyShares": 5, "limitResponse": {"type": "Reject"}});
        fixed_spec(object, &json!({"type": "Limited", "limited": limited}));
    }
}

fn shares(level: Cursor<'_>) {
    level.field("nominalConcurrencyShares").at_least(0, &RANGE);
    level.field("lendablePercent").within(0..=100, &RANGE);
}

fn limited(limited: Cursor<'_>) {
    shares(limited);
    limited.field("borrowingLimitPercent").at_least(0, &RANGE);
    let response = limited.field("limitResponse");
    let response_type = required(response, "type").one_of(&["Queue", "Reject"], &ALLOWED_VALUE);
    if response_type.is("Queue") {
        response.field("queuing").required(&REQUIRED).if_present(queuing);
    } else if response_type.is("Reject") {
        response.field("queuing").forbidden("when `type` is `Reject`", &FORBIDDEN_FIELD);
    }
}

fn queuing(queuing: Cursor<'_>) {
    queuing.field("queueLengthLimit").nonzero().at_least(1, &RANGE);
    let queues = queuing.field("queues").nonzero().within(1..=10_000_000, &RANGE);
    let hand = queuing.field("handSize").nonzero().at_least(1, &RANGE);
    let (Some(count), Some(size)) = (queues.int_or(64), hand.int_or(8)) else { return };
    // A hand is dealt from 60 bits of a hash.
    let most = (1_i64 << 60).checked_ilog(count).map_or(count, |cards| count.min(cards.into()));
    if size > most {
        hand.report(&HAND_SIZE, format!("with {count} queues `handSize` must be {most} or less, not {size}"))
            .related(queues, "the number of queues")
            .maybe_help(hand.is_absent().then(|| "`handSize` is 8 by default".to_owned()));
    }
}
