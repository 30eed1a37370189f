//! ResourceSlice.

use super::claim::named_items;
use super::{Layout, PARTITIONS, TAINTS, device, names};
use crate::cursor::Cursor;
use crate::format::name;
use crate::meta::{self, EXCLUSIVE_FIELDS, NAME_FORMAT, RANGE, REQUIRED, Scoped, TOO_MANY, VALUE_FORMAT};

pub(super) fn resource_slice(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), name::dns_subdomain, Scoped::Cluster);
    let (spec, layout) = (object.field("spec"), Layout::of(object));
    spec.field("driver").nonzero().required(&REQUIRED).conforms(names::driver, &NAME_FORMAT);
    pool(spec.field("pool").required(&REQUIRED));

    let per_device = spec.field("perDeviceNodeSelection").since(PARTITIONS);
    let [node, selector, all] = node_selection(spec, layout);
    let choices = [node, selector, all, true_if_set(per_device)];
    spec.exactly_one_of(if spec.version_at_least(PARTITIONS) { &choices } else { &choices[..3] }, &EXCLUSIVE_FIELDS);

    let (devices, counter_sets) =
        (spec.field("devices").nonzero(), spec.field("sharedCounters").nonzero().since(PARTITIONS));
    spec.at_most_one_of(&[devices, counter_sets], &EXCLUSIVE_FIELDS);
    for set in named_items(counter_sets.max_items(8, &TOO_MANY)) {
        device::counters(set.field("counters"));
    }

    let details = |device| if layout == Layout::Early { Cursor::field(device, "basic") } else { device };
    let is_elaborate = |device: Cursor<'_>| {
        device.field("taints").since(TAINTS).len() + device.field("consumesCounters").since(PARTITIONS).len() > 0
    };
    let most = if devices.items().map(details).any(is_elaborate) { 64 } else { 128 };
    for device in named_items(devices.max_items(most, &TOO_MANY)) {
        if layout == Layout::Early && !device.version_at_least(33) {
            details(device).required(&REQUIRED);
        }
        device::device(details(device), per_device, layout);
    }
}

fn pool(pool: Cursor<'_>) {
    pool.field("name").nonzero().required(&REQUIRED).conforms(names::pool, &NAME_FORMAT);
    pool.field("generation").at_least(0, &RANGE);
    pool.field("resourceSliceCount").required(&REQUIRED).at_least(1, &RANGE);
}

/// Checks the three ways in which a slice or a device names its nodes, and returns them.
pub(super) fn node_selection(owner: Cursor<'_>, layout: Layout) -> [Cursor<'_>; 3] {
    let set = |name| if layout == Layout::Early { owner.field(name).nonzero() } else { owner.field(name) };
    let selector = owner.field("nodeSelector");
    meta::node_selector(selector);
    selector.field("nodeSelectorTerms").max_items(1, &TOO_MANY);
    [set("nodeName").conforms(name::dns_subdomain, &NAME_FORMAT), selector, true_if_set(set("allNodes"))]
}

fn true_if_set(flag: Cursor<'_>) -> Cursor<'_> {
    flag.must_be(flag.bool() != Some(false), &VALUE_FORMAT, || "`true` or left out".to_owned())
}
