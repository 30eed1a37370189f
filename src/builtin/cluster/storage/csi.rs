//! The kinds through which CSI drivers work.

use crate::builtin::cluster::core::volume::inline_volume_spec;
use crate::builtin::workloads::csi_driver_name;
use crate::builtin::workloads::deprecated_node_label;
use crate::cursor::{Cursor, unique, unique_by};
use crate::format::name;
use crate::format::quantity::Quantity;
use crate::gate::Gate;
use crate::meta::{
    self, ALLOWED_VALUE, DUPLICATE_ITEM, EXCLUSIVE_FIELDS, FORBIDDEN_FIELD, LABEL_KEY, NAME_FORMAT, RANGE, Scoped,
    TOO_LONG, dns_named, required,
};

pub(crate) fn driver(object: Cursor<'_>) {
    dns_named(object, Scoped::Cluster);
    let spec = object.field("spec");
    spec.field("fsGroupPolicy").one_of(&["ReadWriteOnceWithFSType", "File", "None"], &ALLOWED_VALUE);
    for mode in spec.field("volumeLifecycleModes").items() {
        mode.one_of(&["Persistent", "Ephemeral"], &ALLOWED_VALUE);
    }
    spec.field("nodeAllocatableUpdatePeriodSeconds").behind(Gate::MutableCSINodeAllocatableCount).at_least(10, &RANGE);

    let requests = spec.field("tokenRequests").nonzero();
    for request in requests.items() {
        request.field("expirationSeconds").within(600..=1 << 32, &RANGE);
    }
    let audiences = requests.items().map(|request| request.field("audience"));
    let keyed = audiences.filter_map(|audience| Some((audience.str_or("")?, audience)));
    unique_by(keyed, &DUPLICATE_ITEM, |_| "two token requests are for the same audience".into());
    let in_secrets = spec.field("serviceAccountTokenInSecrets").behind(Gate::CSIServiceAccountTokenSecrets);
    in_secrets.only_if(requests.is_absent()).forbidden("without `tokenRequests`", &FORBIDDEN_FIELD);
}

pub(crate) fn node(object: Cursor<'_>) {
    dns_named(object, Scoped::Cluster);
    let drivers = object.field("spec").field("drivers");
    drivers.items().for_each(node_driver);
    unique(drivers.items().map(|driver| driver.field("name")), &DUPLICATE_ITEM);
}

fn node_driver(driver: Cursor<'_>) {
    csi_driver_name(driver.field("name"));
    required(driver, "nodeID").max_len(256, &TOO_LONG);
    driver.field("allocatable").field("count").at_least(0, &RANGE);
    let keys = driver.field("topologyKeys");
    for key in keys.items() {
        key.conforms(name::qualified_name, &LABEL_KEY);
    }
    unique(keys.items(), &DUPLICATE_ITEM);
}

pub(crate) fn storage_capacity(object: Cursor<'_>) {
    dns_named(object, Scoped::Namespaced);
    required(object, "storageClassName").conforms(name::dns_subdomain, &NAME_FORMAT);
    let capacity = object.field("capacity");
    capacity.must_be(!capacity.quantity().is_some_and(Quantity::is_negative), &RANGE, || "0 or more".into());

    let topology = object.field("nodeTopology");
    meta::label_selector(topology);
    topology.field("matchLabels").entries().for_each(|(key, _)| deprecated_node_label(key));
    topology.field("matchExpressions").items().for_each(|expression| deprecated_node_label(expression.field("key")));
}

pub(crate) fn volume_attachment(object: Cursor<'_>) {
    dns_named(object, Scoped::Cluster);
    let spec = object.field("spec");
    csi_driver_name(spec.field("attacher"));
    required(spec, "nodeName").conforms(name::dns_subdomain, &NAME_FORMAT);

    let source = spec.field("source");
    let (volume, inline) = (source.field("persistentVolumeName"), source.field("inlineVolumeSpec"));
    source.exactly_one_of(&[volume, inline], &EXCLUSIVE_FIELDS);
    volume.conforms(name::dns_subdomain, &NAME_FORMAT);
    inline.only_if(!volume.is_present()).if_present(inline_volume_spec);
}
