//! Where a pod may run: node selectors, affinity and topology spread.

use foldhash::{HashMap, HashSet};

use super::context::Pod;
use crate::cursor::{Cursor, unique_by};
use crate::finding::rules;
use crate::format::name::{dns_label, label_value, qualified_name};
use crate::gate::Gate;
use crate::meta::{self, ALLOWED_VALUE, NAME_FORMAT, RANGE, REQUIRED, required, required_choice};

rules! {
    /// `matchLabelKeys` and `mismatchLabelKeys` add to a `labelSelector`, so they need one. A key is in only one of
    /// the three.
    LABEL_KEYS = Error(
        "match-label-keys", 1,
        pod!(
            "topologySpreadConstraints:",
            "- {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, matchLabelKeys: [app]}",
        ),
    );
    /// A pod has one spread constraint for each pair of `topologyKey` and `whenUnsatisfiable`. `minDomains` goes only
    /// with `DoNotSchedule`.
    SPREAD = Error(
        "topology-spread", 1,
        pod!(
            "topologySpreadConstraints:",
            "- {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, minDomains: 2, labelSelector: {}}",
        ),
    );
    /// An affinity term or a spread constraint without a `labelSelector` matches no pod. To match all, write `{}`.
    NO_SELECTOR = Warning(
        "missing-label-selector", 1,
        pod!("topologySpreadConstraints:", "- {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}"),
    );
    /// A node affinity prefers a value that no label can have, so the preference never applies.
    UNMATCHABLE = Warning(
        "unmatchable-preference", 1,
        pod!(
            "affinity:", "  nodeAffinity:", "    preferredDuringSchedulingIgnoredDuringExecution:", "    - weight: 1",
            "      preference: {matchExpressions: [{key: zone, operator: In, values: [\"a,b\"]}]}",
        ),
    );
    /// This label of nodes is deprecated, and a node may not have it. Select by the label that replaced it.
    RETIRED_LABEL = Warning("retired-node-label", 1, pod!("nodeSelector: {beta.kubernetes.io/os: linux}"));
}

const REQUIRED_TERMS: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED_TERMS: &str = "preferredDuringSchedulingIgnoredDuringExecution";

pub(in crate::builtin::workloads) fn node_labels(selector: Cursor<'_>) {
    meta::labels(selector);
    selector.entries().for_each(|(key, _)| deprecated_node_label(key));
}

pub(in crate::builtin) fn deprecated_node_label(key: Cursor<'_>) {
    let Some(successor) = key.str().and_then(meta::successor_of_node_label) else { return };
    key.report(&RETIRED_LABEL, format!("the node label {} is deprecated", key.shown()))
        .help(format!("use `{successor}`"));
}

pub(super) fn affinity(affinity: Cursor<'_>, pod: &Pod<'_>) {
    affinity.field("nodeAffinity").if_present(node_affinity);
    for peers in [affinity.field("podAffinity"), affinity.field("podAntiAffinity")] {
        for term in peers.field(REQUIRED_TERMS).items() {
            pod_term(term, pod);
        }
        for preference in peers.field(PREFERRED_TERMS).items() {
            weight(preference);
            pod_term(preference.field("podAffinityTerm"), pod);
        }
    }
}

fn weight(preference: Cursor<'_>) {
    preference.field("weight").required(&REQUIRED).within(1..=100, &RANGE);
}

fn node_affinity(affinity: Cursor<'_>) {
    let (selector, preferences) = (affinity.field(REQUIRED_TERMS), affinity.field(PREFERRED_TERMS));
    selector.if_present(meta::node_selector);
    for preference in preferences.items() {
        weight(preference);
        node_preference(preference.field("preference"));
    }
    let preferred = preferences.items().map(|preference| preference.field("preference"));
    for term in selector.field("nodeSelectorTerms").items().chain(preferred) {
        term.field("matchExpressions").items().for_each(|expression| deprecated_node_label(expression.field("key")));
    }
}

fn node_preference(term: Cursor<'_>) {
    meta::node_selector_term(term);
    for value in term.field("matchExpressions").items().flat_map(|expression| expression.field("values").items()) {
        value.conforms(label_value, &UNMATCHABLE);
    }
}

fn pod_term(term: Cursor<'_>, pod: &Pod<'_>) {
    let topology_key = required(term, "topologyKey").conforms(qualified_name, &NAME_FORMAT);
    term.field("namespaceSelector").if_present(meta::label_selector);
    for namespace in term.field("namespaces").items() {
        namespace.conforms(dns_label, &NAME_FORMAT);
    }
    let lists @ [matching, mismatching] = ["matchLabelKeys", "mismatchLabelKeys"]
        .map(|name| term.field(name).behind(Gate::MatchLabelKeysInPodAffinity).nonzero());
    let selector = peer_selector(term, topology_key, &lists);
    if matching.is_present() && selector.is_present() {
        let excluded: HashSet<_> = mismatching.items().filter_map(Cursor::str).collect();
        for key in matching.items().filter(|key| key.str().is_some_and(|key| excluded.contains(key))) {
            key.report(&LABEL_KEYS, format!("{} is in both `matchLabelKeys` and `mismatchLabelKeys`", key.shown()));
        }
        keys_outside_selector(matching, selector, Merging::Into(pod));
    }
}

pub(super) fn spread_constraints(constraints: Cursor<'_>, pod: &Pod<'_>) {
    let pairs = constraints.items().filter_map(|constraint| {
        spread_constraint(constraint, pod);
        let key = constraint.field("topologyKey");
        Some(((key.str()?, constraint.field("whenUnsatisfiable").str()?), key))
    });
    unique_by(pairs, &SPREAD, |key| format!("two constraints on {} have the same `whenUnsatisfiable`", key.shown()));
}

fn spread_constraint(constraint: Cursor<'_>, pod: &Pod<'_>) {
    constraint.field("maxSkew").required(&REQUIRED).at_least(1, &RANGE);
    let topology_key = required(constraint, "topologyKey");
    deprecated_node_label(topology_key);
    let action = required_choice(constraint, "whenUnsatisfiable", &["DoNotSchedule", "ScheduleAnyway"]);
    let min_domains = constraint.field("minDomains").at_least(1, &RANGE);
    if action.is("ScheduleAnyway") {
        min_domains.forbidden("unless `whenUnsatisfiable` is `DoNotSchedule`", &SPREAD);
    }
    for policy in ["nodeAffinityPolicy", "nodeTaintsPolicy"] {
        constraint.field(policy).one_of(&["Honor", "Ignore"], &ALLOWED_VALUE);
    }
    let keys = constraint.field("matchLabelKeys").nonzero();
    let selector = peer_selector(constraint, topology_key, &[keys]);
    if keys.is_present() {
        keys_outside_selector(
            keys,
            selector,
            if keys.has(Gate::MatchLabelKeysInPodTopologySpreadSelectorMerge) {
                Merging::Into(pod)
            } else {
                Merging::Never
            },
        );
    }
}

/// Checks the `labelSelector` of a term or a constraint and the lists of keys that add to it, and returns it.
fn peer_selector<'a>(owner: Cursor<'a>, topology_key: Cursor<'_>, key_lists: &[Cursor<'a>]) -> Cursor<'a> {
    let selector = owner.field("labelSelector");
    selector.if_present(meta::label_selector);
    for key in key_lists.iter().flat_map(|keys| keys.items()) {
        key.conforms(qualified_name, &NAME_FORMAT);
    }
    if selector.is_absent() {
        if let Some(keys) = key_lists.iter().find(|keys| keys.is_present()) {
            keys.forbidden("without a `labelSelector`", &LABEL_KEYS);
        } else if topology_key.is_present() {
            selector.report(&NO_SELECTOR, "without a `labelSelector` this matches no pod");
        }
    }
    selector
}

enum Merging<'a, 'b> {
    /// A key may not be in the selector at all.
    Never,
    /// A Pod first adds an expression for each key that is among its labels. Then no expression may repeat a key.
    Into(&'b Pod<'a>),
}

fn keys_outside_selector(keys: Cursor<'_>, selector: Cursor<'_>, merging: Merging<'_, '_>) {
    let labels = selector.field("matchLabels").entries().map(|(key, _)| key);
    let expressions = selector.field("matchExpressions").items().map(|expression| expression.field("key"));
    let mut uses = HashMap::default();
    for key in labels.chain(expressions).filter_map(Cursor::str) {
        *uses.entry(key).or_insert(0_usize) += 1;
    }
    for key in keys.items() {
        let Some(text) = key.str() else { continue };
        let count = uses.entry(text).or_insert(0);
        *count += usize::from(match merging {
            Merging::Never => *count > 0,
            Merging::Into(pod) => !pod.is_template() && pod.label_keys().contains(text),
        });
        key.fail_if(*count > 1, &LABEL_KEYS, || format!("the `labelSelector` already selects by {}", key.shown()));
    }
}
