//! StorageClass and VolumeAttributesClass.

use std::collections::{BTreeMap, BTreeSet};

use crate::builtin::workloads::deprecated_node_label;
use crate::cursor::{Cursor, unique, unique_by};
use crate::format::name;
use crate::meta::{
    ALLOWED_VALUE, DUPLICATE_ITEM, LABEL_KEY, NAME_FORMAT, REQUIRED, Scoped, TOO_LONG, TOO_MANY, dns_named, required,
    text_size,
};

/// The most bytes that the keys and values of parameters hold together.
const PARAMETERS_LIMIT: usize = 256 * 1024;

pub(crate) fn storage_class(object: Cursor<'_>) {
    dns_named(object, Scoped::Cluster);
    provisioner(required(object, "provisioner"));
    parameters(object.field("parameters"));
    object.field("reclaimPolicy").nonzero().one_of(&["Delete", "Retain"], &ALLOWED_VALUE);
    object.field("volumeBindingMode").one_of(&["Immediate", "WaitForFirstConsumer"], &ALLOWED_VALUE);

    let topologies = object.field("allowedTopologies");
    topologies.items().for_each(topology_term);
    let terms = topologies.items().filter_map(|term| Some((meaning(term)?, term)));
    unique_by(terms, &DUPLICATE_ITEM, |_| "this topology is listed twice".into());
}

pub(crate) fn volume_attributes_class(object: Cursor<'_>) {
    dns_named(object, Scoped::Cluster);
    provisioner(required(object, "driverName"));
    parameters(object.field("parameters").nonempty().required(&REQUIRED));
}

fn provisioner(driver: Cursor<'_>) {
    driver.conforms(|text| name::in_any_case(text, name::qualified_name), &NAME_FORMAT);
}

fn parameters(parameters: Cursor<'_>) {
    let size = text_size(parameters);
    let parameters = parameters.max_items(512, &TOO_MANY).fail_if(size > PARAMETERS_LIMIT, &TOO_LONG, || {
        format!("the parameters hold {size} bytes, and the limit is {PARAMETERS_LIMIT}")
    });
    for (key, _) in parameters.entries() {
        key.fail_if(key.is(""), &NAME_FORMAT, || "the name of a parameter cannot be empty".into());
    }
}

fn topology_term(term: Cursor<'_>) {
    let expressions = required(term, "matchLabelExpressions");
    for expression in expressions.items() {
        deprecated_node_label(required(expression, "key").conforms(name::qualified_name, &LABEL_KEY));
        let values = required(expression, "values").items().filter_map(|value| Some((value.str_or("")?, value)));
        unique_by(values, &DUPLICATE_ITEM, |value| format!("{} is used twice", value.shown()));
    }
    unique(expressions.items().map(|expression| expression.field("key")), &DUPLICATE_ITEM);
}

/// What a term selects, whatever its order. `None` if part of it is unknown or faulty.
fn meaning<'a>(term: Cursor<'a>) -> Option<BTreeMap<&'a str, BTreeSet<&'a str>>> {
    let known = |list: Cursor<'a>| list.is_present().then(|| list.items());
    let values = |expression: Cursor<'a>| {
        known(expression.field("values"))?.map(|value| value.str_or("")).collect::<Option<_>>()
    };
    known(term.field("matchLabelExpressions"))?
        .map(|expression| Some((expression.field("key").str()?, values(expression)?)))
        .collect()
}
