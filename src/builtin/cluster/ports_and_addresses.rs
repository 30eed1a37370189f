//! The ports and IP addresses of Services, endpoints, Ingresses and nodes.

use std::net::IpAddr;

use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name;
use crate::meta::{self, ALLOWED_VALUE, NAME_FORMAT, RANGE, REQUIRED, example};

rules! {
    /// An endpoint or external IP must be reachable from other machines, so it cannot be a loopback, link-local or
    /// unspecified address.
    UNROUTABLE_ADDRESS = Error("unroutable-address", 1, example!(
        "v1", "Service", "spec:", "  externalIPs: [127.0.0.1]", "  ports: [{port: 80}]"
    ));

    /// A pair of addresses or ranges is for a dual-stack cluster: one is IPv4 and the other IPv6, and each agrees
    /// with the families that the object declares.
    IP_FAMILY = Error("ip-family", 1, example!("v1", "Node", "spec:", "  podCIDRs: [10.1.0.0/24, 10.2.0.0/24]"));
}

pub(super) fn port_number(port: Cursor<'_>) -> Cursor<'_> {
    port.within(1..=65535, &RANGE)
}

pub(super) fn protocol(protocol: Cursor<'_>) -> Cursor<'_> {
    protocol.one_of(&["TCP", "UDP", "SCTP"], &ALLOWED_VALUE)
}

/// A port of a Service or its endpoints needs a name when it has company.
pub(super) fn port_name(port: Cursor<'_>, ports: Cursor<'_>) {
    let name = port.field("name").nonzero().conforms(name::dns_label, &NAME_FORMAT);
    name.fail_if(name.is_absent() && ports.len() > 1, &REQUIRED, || {
        "each port needs a `name` when there are several".into()
    });
}

pub(super) fn routable(value: Cursor<'_>, address: Option<IpAddr>) {
    let sort = match address {
        Some(address) if address.is_unspecified() => "the unspecified address",
        Some(address) if address.is_loopback() => "a loopback address",
        Some(address) if is_link_local(address) => "a link-local address",
        _ => return,
    };
    value.report(&UNROUTABLE_ADDRESS, format!("{} is {sort}, which other machines cannot reach", value.shown()));
}

/// For one receiver or many.
fn is_link_local(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => matches!(v4.octets(), [169, 254, ..] | [224, 0, 0, _]),
        IpAddr::V6(v6) => v6.is_unicast_link_local() || v6.segments()[0] & 0xff0f == 0xff02,
    }
}

/// A list with at most one item of each IP family. `address` checks an item.
pub(super) fn one_of_each_family<'a>(list: Cursor<'a>, address: impl Fn(Cursor<'a>) -> Option<IpAddr>) {
    let mut first = None;
    for item in list.max_items(2, &meta::TOO_MANY).items() {
        let Some(family) = address(item).map(family) else { continue };
        match first.replace((item, family)) {
            Some((other, earlier)) if earlier == family => {
                item.report(&IP_FAMILY, format!("{} takes only one {family} item", list.name()))
                    .related(other, format!("this is {family} too"));
            }
            _ => {}
        }
    }
}

pub(super) fn family(address: IpAddr) -> &'static str {
    if address.is_ipv4() { "IPv4" } else { "IPv6" }
}
