//! StatefulSet.

use super::controllers::{self, STRATEGY};
use super::fields::not_negative;
use super::pod;
use super::pod_counts::{self, Count};
use crate::builtin::cluster::claim_spec;
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name::dns_label;
use crate::meta::{self, ALLOWED_VALUE, NAME_FORMAT, RANGE, REQUIRED, Scoped};

rules! {
    /// With a negative `revisionHistoryLimit`, a StatefulSet keeps every revision for good.
    ENDLESS_HISTORY = Warning("endless-revision-history", 1, controller!("StatefulSet", "revisionHistoryLimit: -1"));
}

pub(super) fn stateful_set(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), dns_label, Scoped::Namespaced);
    let spec = object.field("spec");
    not_negative(spec, &["replicas", "minReadySeconds"]);
    spec.field("revisionHistoryLimit").at_least(0, &ENDLESS_HISTORY);
    spec.field("ordinals").field("start").at_least(0, &RANGE);
    spec.field("serviceName").since(33).nonzero().conforms(dns_label, &NAME_FORMAT);
    spec.field("podManagementPolicy").nonzero().one_of(&["OrderedReady", "Parallel"], &ALLOWED_VALUE);
    spec.field("updateStrategy").if_present(update_strategy);
    spec.field("persistentVolumeClaimRetentionPolicy").if_present(retention_policy);

    let (template, claims) = (spec.field("template").required(&REQUIRED), spec.field("volumeClaimTemplates"));
    controllers::runs_for_good(template.field("spec"));
    if spec.version_at_least(34) {
        pod::template(template, Some(claims));
        claims.items().for_each(|claim| claim_spec(claim.field("spec")));
    } else {
        pod::template_without_spec(template);
    }
    controllers::selector(spec);
}

fn update_strategy(strategy: Cursor<'_>) {
    let rolling = strategy.field("rollingUpdate");
    if strategy.field("type").nonzero().one_of(&["RollingUpdate", "OnDelete"], &ALLOWED_VALUE).is("OnDelete") {
        rolling.forbidden("when `type` is `OnDelete`", &STRATEGY);
        return;
    }
    rolling.field("partition").at_least(0, &RANGE);
    let unavailable = rolling.field("maxUnavailable").since(37);
    unavailable.fail_if(pod_counts::share(unavailable) == Count::Zero, &STRATEGY, || {
        "`maxUnavailable` cannot be 0, or no pod could be replaced".to_owned()
    });
}

fn retention_policy(policy: Cursor<'_>) {
    for event in ["whenDeleted", "whenScaled"] {
        policy.field(event).nonzero().one_of(&["Retain", "Delete"], &ALLOWED_VALUE);
    }
}
