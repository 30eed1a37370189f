//! Node selectors.

use super::selector::{label_values, requirement, wrong_count};
use super::{ALLOWED_VALUE, NAME_FORMAT, REQUIRED};
use crate::cursor::Cursor;
use crate::format::name;
use crate::gate::Gate;

/// A selector that nodes must meet, if it is there.
pub(crate) fn node_selector(selector: Cursor<'_>) {
    if !selector.is_present() {
        return;
    }
    for term in selector.field("nodeSelectorTerms").nonzero().required(&REQUIRED).items() {
        node_selector_term(term);
        term.field("matchExpressions").behind(Gate::NodeSelectorValueValidation).items().for_each(label_values);
    }
}

/// One term. By itself it is a preference, whose values may be any text.
pub(crate) fn node_selector_term(term: Cursor<'_>) {
    for expression in term.field("matchExpressions").items() {
        requirement(expression, &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]);
    }
    term.field("matchFields").items().for_each(field_requirement);
}

fn field_requirement(expression: Cursor<'_>) {
    let key = expression.field("key").nonzero().required(&REQUIRED).one_of(&["metadata.name"], &ALLOWED_VALUE);
    let operator = expression.field("operator").nonzero().required(&REQUIRED).one_of(&["In", "NotIn"], &ALLOWED_VALUE);
    let values = expression.field("values");
    if operator.is_present() && values.len() != 1 {
        wrong_count(expression, "exactly one value in `matchFields`");
    }
    for value in values.only_if(key.is_present()).items() {
        value.conforms(name::dns_subdomain, &NAME_FORMAT);
    }
}

/// The label that has replaced a deprecated one.
pub(crate) fn successor_of_node_label(label: &str) -> Option<&'static str> {
    Some(match label {
        "beta.kubernetes.io/arch" => "kubernetes.io/arch",
        "beta.kubernetes.io/os" => "kubernetes.io/os",
        "beta.kubernetes.io/instance-type" => "node.kubernetes.io/instance-type",
        "failure-domain.beta.kubernetes.io/region" => "topology.kubernetes.io/region",
        "failure-domain.beta.kubernetes.io/zone" => "topology.kubernetes.io/zone",
        "node-role.kubernetes.io/master" => "node-role.kubernetes.io/control-plane",
        _ => return None,
    })
}
