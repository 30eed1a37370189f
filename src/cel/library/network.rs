//! IP addresses and ranges.

use std::net::IpAddr;

use super::{Library, not_a, ok};
use crate::cel::{Failure, Value};
use crate::format::ip::{self, Cidr};

pub(super) fn declare(library: &mut Library) {
    library.since = 31;
    library.add("isIP(string) -> bool", |a| ok(ip::address(a.string(0)?).is_ok()));
    library.add("ip(string) -> net.IP", |a| address(a.at(0)).map(Value::Ip));
    library.add("ip.isCanonical(string) -> bool", |a| ok(ip::is_canonical(a.string(0)?, address(a.at(0))?)));
    library.add("string(net.IP) -> string", |a| ok(a.ip(0)?.to_string()));
    library.add(".family(net.IP) -> int", |a| ok(if a.ip(0)?.is_ipv4() { 4_i64 } else { 6 }));
    library.add(".isUnspecified(net.IP) -> bool", |a| ok(a.ip(0)?.is_unspecified()));
    library.add(".isLoopback(net.IP) -> bool", |a| ok(a.ip(0)?.is_loopback()));
    library.add(".isLinkLocalMulticast(net.IP) -> bool", |a| ok(is_link_local_multicast(a.ip(0)?)));
    library.add(".isLinkLocalUnicast(net.IP) -> bool", |a| ok(is_link_local_unicast(a.ip(0)?)));
    library.add(".isGlobalUnicast(net.IP) -> bool", |a| ok(is_global_unicast(a.ip(0)?)));

    library.add("isCIDR(string) -> bool", |a| ok(ip::cidr(a.string(0)?).is_ok()));
    library.add("cidr(string) -> net.CIDR", |a| range(a.at(0)).map(Value::Cidr));
    library.add("string(net.CIDR) -> string", |a| ok(a.cidr(0)?.to_string()));
    library.add(".ip(net.CIDR) -> net.IP", |a| Ok(Value::Ip(a.cidr(0)?.address)));
    library.add(".masked(net.CIDR) -> net.CIDR", |a| Ok(Value::Cidr(a.cidr(0)?.masked())));
    library.add(".prefixLength(net.CIDR) -> int", |a| ok(i64::from(a.cidr(0)?.prefix)));
    library.add_each(&["string", "net.IP"], ".containsIP(net.CIDR, T) -> bool", |a| {
        ok(a.cidr(0)?.contains(address(a.at(1))?))
    });
    library.add_each(&["string", "net.CIDR"], ".containsCIDR(net.CIDR, T) -> bool", |a| {
        let (outer, inner) = (a.cidr(0)?, range(a.at(1))?);
        ok(outer.prefix <= inner.prefix && outer.contains(inner.address))
    });
}

fn address(value: &Value<'_>) -> Result<IpAddr, Failure> {
    match value {
        Value::Ip(address) => Ok(*address),
        _ => ip::address(value.text()?).map_err(|_| not_a("an IP address")),
    }
}

fn range(value: &Value<'_>) -> Result<Cidr, Failure> {
    match value {
        Value::Cidr(range) => Ok(*range),
        _ => ip::cidr(value.text()?).map_err(|_| not_a("a CIDR range")),
    }
}

fn is_link_local_multicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.octets().starts_with(&[224, 0, 0]),
        IpAddr::V6(address) => address.segments()[0] & 0xff0f == 0xff02,
    }
}

fn is_link_local_unicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

/// Private addresses count as global.
fn is_global_unicast(address: IpAddr) -> bool {
    let is_broadcast = matches!(address, IpAddr::V4(address) if address.is_broadcast());
    !(is_broadcast
        || address.is_unspecified()
        || address.is_loopback()
        || address.is_multicast()
        || is_link_local_unicast(address))
}
