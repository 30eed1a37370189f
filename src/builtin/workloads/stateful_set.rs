//! StatefulSet.

use super::controllers::{self, STRATEGY};
use super::pod::profiles::RETIRED_ANNOTATION;
use super::pod::{self, PodOwner};
use super::pod_counts::{self, PodCount};
use crate::builtin::volume_claim::claim_spec;
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name::dns_label;
use crate::gate::Gate;
use crate::meta::{self, ALLOWED_VALUE, NAME_FORMAT, RANGE, REQUIRED, Scoped, not_negative};

rules! {
    /// Before 1.34 the server accepts a StatefulSet without checking its pod spec or its claim templates. A mistake
    /// there shows only later, when no pod is created. From 1.34 it is an error.
    UNCHECKED_TEMPLATE = Warning(
        "stateful-set-template", 1,
        concat!("# validate --kubernetes-version 1.33\n", controller!("StatefulSet", "    dnsPolicy: Cluster")),
    );
    /// With a negative `revisionHistoryLimit`, a StatefulSet keeps every revision for good.
    ENDLESS_HISTORY = Warning("endless-revision-history", 1, controller!("StatefulSet", "revisionHistoryLimit: -1"));
}

pub(super) fn stateful_set(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), dns_label, Scoped::Namespaced);
    let spec = object.field("spec");
    not_negative(spec, &["replicas", "minReadySeconds"]);
    let history = spec.field("revisionHistoryLimit");
    history.fail_if(history.int().is_some_and(i64::is_negative), &ENDLESS_HISTORY, || {
        "with a negative `revisionHistoryLimit`, no old revision is ever deleted".to_owned()
    });
    spec.field("ordinals").field("start").at_least(0, &RANGE);
    spec.field("serviceName")
        .behind(Gate::StatefulSetServiceNameValidation)
        .nonzero()
        .conforms(dns_label, &NAME_FORMAT);
    spec.field("podManagementPolicy").nonzero().one_of(&["OrderedReady", "Parallel"], &ALLOWED_VALUE);
    spec.field("updateStrategy").if_present(update_strategy);
    spec.field("persistentVolumeClaimRetentionPolicy").if_present(retention_policy);

    let template = spec.field("template").required(&REQUIRED);
    controllers::runs_for_good(template.field("spec"));
    pod::template_metadata(template);
    controllers::selector(spec);
    if spec.has(Gate::StatefulSetPodValidation) {
        pods_and_claims(spec);
    } else {
        pod::annotations::annotations(template.field("metadata").field("annotations"), template.field("spec"));
        as_warnings(spec, pods_and_claims);
    }
}

fn pods_and_claims(spec: Cursor<'_>) {
    let claim_templates = spec.field("volumeClaimTemplates");
    pod::pod_spec(spec.field("template"), PodOwner::StatefulSet { claim_templates });
    claim_templates.items().for_each(|claim| claim_spec(claim.field("spec")));
}

/// Runs a check that this version's server leaves until the controller creates a pod.
fn as_warnings(spec: Cursor<'_>, check: fn(Cursor<'_>)) {
    // A scope of its own would not know which values are already reported.
    let Some(node) = spec.node().filter(|_| !spec.scope().has_errors()) else { return };
    let later = spec.scope().fresh();
    check(later.cursor(node));
    // The annotations are already checked.
    for mut finding in later.into_findings().into_iter().filter(|finding| finding.rule != RETIRED_ANNOTATION.id) {
        if finding.fails() {
            finding.rule = UNCHECKED_TEMPLATE.id.into();
            finding.severity = UNCHECKED_TEMPLATE.severity;
            finding.message.insert_str(0, "this StatefulSet could not create its pods: ");
        }
        spec.scope().push(finding);
    }
}

fn update_strategy(strategy: Cursor<'_>) {
    let rolling = strategy.field("rollingUpdate");
    let types = ["RollingUpdate", "OnDelete", "Recreate"];
    let types = if strategy.has(Gate::StatefulSetRecreateStrategy) { &types } else { &types[..2] };
    if let Some(other @ ("OnDelete" | "Recreate")) =
        strategy.field("type").nonzero().one_of(types, &ALLOWED_VALUE).str()
    {
        rolling.forbidden(&format!("when `type` is `{other}`"), &STRATEGY);
        return;
    }
    rolling.field("partition").at_least(0, &RANGE);
    let unavailable = rolling.field("maxUnavailable").behind(Gate::MaxUnavailableStatefulSet);
    unavailable.fail_if(pod_counts::share(unavailable) == PodCount::Zero, &STRATEGY, || {
        "`maxUnavailable` cannot be 0, or no pod could be replaced".to_owned()
    });
}

fn retention_policy(policy: Cursor<'_>) {
    for event in ["whenDeleted", "whenScaled"] {
        policy.field(event).nonzero().one_of(&["Retain", "Delete"], &ALLOWED_VALUE);
    }
}
