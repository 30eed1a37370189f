//! One device of a ResourceSlice.

use super::layout::ApiLayout;
use super::{names, taint};
use crate::cursor::{Cursor, unique};
use crate::format::{name, semver};
use crate::gate::Gate;
use crate::meta::{
    self, DUPLICATE_ITEM, EXCLUSIVE_FIELDS, FORBIDDEN_FIELD, NAME_FORMAT, RANGE, REQUIRED, TOO_LONG, TOO_MANY,
    VALUE_FORMAT,
};

pub(super) fn device(device: Cursor<'_>, per_device_nodes: Cursor<'_>, layout: ApiLayout) {
    let (attributes, capacities) = (device.field("attributes"), device.field("capacity"));
    let count = attributes.len() + capacities.len();
    device.fail_if(count > 32, &TOO_MANY, || {
        format!("the device has {count} attributes and capacities, and the limit is 32")
    });
    for (name, _) in attributes.entries().chain(capacities.entries()) {
        name.conforms(names::attribute, &NAME_FORMAT);
    }
    attributes.entries().for_each(|(_, value)| attribute(value));
    for (_, capacity) in capacities.behind(Gate::DRAConsumableCapacity).entries() {
        request_policy(capacity, device.field("allowMultipleAllocations"));
    }

    device.field("taints").behind(Gate::DRADeviceTaints).max_items(16, &TOO_MANY).items().for_each(taint::taint);
    counter_consumption(device.field("consumesCounters").behind(Gate::DRAPartitionableDevices));
    device.behind(Gate::DRADeviceBindingConditions).if_present(binding_conditions);

    if per_device_nodes.is_true() {
        device.exactly_one_of(&node_selection(device, layout), &EXCLUSIVE_FIELDS);
    } else if per_device_nodes.is_absent() {
        for field in ["nodeName", "nodeSelector", "allNodes"] {
            device
                .field(field)
                .behind(Gate::DRAPartitionableDevices)
                .forbidden("without `perDeviceNodeSelection`", &FORBIDDEN_FIELD);
        }
    }
}

fn attribute(attribute: Cursor<'_>) {
    let values =
        ["int", "bool", "string", "version", "ints", "bools", "strings", "versions"].map(|of| attribute.field(of));
    attribute.exactly_one_of(
        if attribute.has(Gate::DeviceListAttributes) { &values } else { &values[..4] },
        &EXCLUSIVE_FIELDS,
    );
    attribute.field("string").max_len(64, &TOO_LONG);
    attribute.field("version").max_len(64, &TOO_LONG).conforms(semver::check_syntax, &VALUE_FORMAT);
}

fn request_policy(capacity: Cursor<'_>, is_shared: Cursor<'_>) {
    let policy = capacity.field("requestPolicy");
    if is_shared.nonzero().is_absent() {
        policy.forbidden("unless `allowMultipleAllocations` is true", &FORBIDDEN_FIELD);
        return;
    }
    let (values, range) = (policy.field("validValues").nonzero(), policy.field("validRange"));
    policy.at_most_one_of(&[values, range], &EXCLUSIVE_FIELDS);
    if !values.is_present() && !range.is_present() {
        return;
    }
    let default = policy.field("default").required(&REQUIRED);

    let values = values.max_items(10, &TOO_MANY);
    for (value, next) in values.items().zip(values.items().skip(1).chain([capacity.field("value")])) {
        not_above(value, next);
    }
    let may_be_default = |value: Cursor<'_>| value.quantity().is_none() || value.quantity() == default.quantity();
    if values.is_present() && default.quantity().is_some() {
        default.must_be(values.items().any(may_be_default), &RANGE, || "one of `validValues`".to_owned());
    }

    range.if_present(|range| {
        let (least, most) = (range.field("min").required(&REQUIRED), range.field("max"));
        for (low, high) in
            [(least, capacity.field("value")), (most, capacity.field("value")), (least, default), (default, most)]
        {
            not_above(low, high);
        }
    });
}

fn not_above(low: Cursor<'_>, high: Cursor<'_>) {
    if low.quantity().zip(high.quantity()).is_some_and(|(low, high)| low > high) {
        low.report(&RANGE, format!("{} cannot be more than {}", low.name(), high.name())).related(high, "the bound");
    }
}

fn counter_consumption(consumption: Cursor<'_>) {
    let sets = consumption.max_items(2, &TOO_MANY).items().map(|consumed| {
        counters(consumed.field("counters"));
        consumed.field("counterSet").nonzero().required(&REQUIRED).conforms(name::dns_label, &NAME_FORMAT)
    });
    unique(sets, &DUPLICATE_ITEM);
}

pub(super) fn counters(counters: Cursor<'_>) {
    for (name, _) in counters.nonempty().required(&REQUIRED).max_items(32, &TOO_MANY).entries() {
        name.conforms(name::dns_label, &NAME_FORMAT);
    }
}

/// A device has both lists or neither, and no condition twice.
fn binding_conditions(device: Cursor<'_>) {
    let lists = ["bindingConditions", "bindingFailureConditions"].map(|list| device.field(list).nonzero());
    if lists.iter().any(|list| list.is_present()) {
        let conditions = lists.into_iter().flat_map(|list| list.required(&REQUIRED).max_items(4, &TOO_MANY).items());
        unique(conditions.map(|condition| condition.conforms(name::qualified_name, &NAME_FORMAT)), &DUPLICATE_ITEM);
    }
}

/// Checks the three ways in which a slice or a device names its nodes, and returns them.
pub(super) fn node_selection(owner: Cursor<'_>, layout: ApiLayout) -> [Cursor<'_>; 3] {
    let set = |name| if layout == ApiLayout::Early { owner.field(name).nonzero() } else { owner.field(name) };
    let selector = owner.field("nodeSelector");
    meta::node_selector(selector);
    selector.field("nodeSelectorTerms").max_items(1, &TOO_MANY);
    [set("nodeName").conforms(name::dns_subdomain, &NAME_FORMAT), selector, true_if_set(set("allNodes"))]
}

pub(super) fn true_if_set(flag: Cursor<'_>) -> Cursor<'_> {
    flag.must_be(flag.bool() != Some(false), &VALUE_FORMAT, || "`true` or left out".to_owned())
}
