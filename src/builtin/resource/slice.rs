//! ResourceSlice.

use super::claim::named_items;
use super::device::{node_selection, true_if_set};
use super::layout::ApiLayout;
use super::{device, names};
use crate::cursor::Cursor;
use crate::format::name;
use crate::gate::Gate;
use crate::meta::{self, EXCLUSIVE_FIELDS, NAME_FORMAT, RANGE, REQUIRED, Scoped, TOO_MANY};

pub(super) fn resource_slice(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), name::dns_subdomain, Scoped::Cluster);
    let (spec, layout) = (object.field("spec"), ApiLayout::of(object));
    spec.field("driver").nonzero().required(&REQUIRED).conforms(names::driver, &NAME_FORMAT);
    pool(spec.field("pool").required(&REQUIRED));

    let per_device = spec.field("perDeviceNodeSelection").behind(Gate::DRAPartitionableDevices);
    let [node, selector, all] = node_selection(spec, layout);
    let choices = [node, selector, all, true_if_set(per_device)];
    spec.exactly_one_of(
        if spec.has(Gate::DRAPartitionableDevices) { &choices } else { &choices[..3] },
        &EXCLUSIVE_FIELDS,
    );

    let (devices, counter_sets) =
        (spec.field("devices").nonzero(), spec.field("sharedCounters").nonzero().behind(Gate::DRAPartitionableDevices));
    spec.at_most_one_of(&[devices, counter_sets], &EXCLUSIVE_FIELDS);
    for set in named_items(counter_sets.max_items(8, &TOO_MANY)) {
        device::counters(set.field("counters"));
    }

    let details = |device| if layout == ApiLayout::Early { Cursor::field(device, "basic") } else { device };
    let is_elaborate = |device: Cursor<'_>| {
        device.field("taints").behind(Gate::DRADeviceTaints).len()
            + device.field("consumesCounters").behind(Gate::DRAPartitionableDevices).len()
            > 0
    };
    let most = if devices.items().map(details).any(is_elaborate) { 64 } else { 128 };
    for device in named_items(devices.max_items(most, &TOO_MANY)) {
        if layout == ApiLayout::Early && !device.has(Gate::OptionalBasicDevice) {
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
