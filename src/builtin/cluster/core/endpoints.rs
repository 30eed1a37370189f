//! Endpoints.

use crate::builtin::cluster::ports_and_addresses::{port_name, port_number, protocol, routable};
use crate::cursor::Cursor;
use crate::format::name;
use crate::meta::{NAME_FORMAT, REQUIRED, Scoped, address, dns_named, required};

pub(crate) fn endpoints(object: Cursor<'_>) {
    dns_named(object, Scoped::Namespaced);
    object.field("subsets").items().for_each(subset);
}

fn subset(subset: Cursor<'_>) {
    let lists = ["addresses", "notReadyAddresses"].map(|name| subset.field(name).nonzero());
    subset.at_least_one_of(&lists, &REQUIRED);
    lists.into_iter().flat_map(Cursor::items).for_each(endpoint_address);

    let ports = subset.field("ports");
    for port in ports.items() {
        port_name(port, ports);
        port_number(required(port, "port"));
        protocol(port.field("protocol").nonzero());
        port.field("appProtocol").conforms(name::qualified_name, &NAME_FORMAT);
    }
}

fn endpoint_address(endpoint: Cursor<'_>) {
    let ip = required(endpoint, "ip");
    routable(ip, address::ip_address(ip));
    endpoint.field("hostname").nonzero().conforms(name::dns_label, &NAME_FORMAT);
    endpoint.field("nodeName").conforms(name::dns_subdomain, &NAME_FORMAT);
}
