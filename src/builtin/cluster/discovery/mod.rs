//! The group `discovery.k8s.io`: EndpointSlice.

use crate::builtin::cluster::deprecations::DEPRECATED_SETTING;
use crate::builtin::cluster::ports_and_addresses::{IP_FAMILY, family, protocol, routable};
use crate::cursor::{Cursor, unique_by};
use crate::format::{Flaw, ip, name};
use crate::gate::Gate;
use crate::meta::address::{self, IP_ADDRESS};
use crate::meta::{ALLOWED_VALUE, DUPLICATE_ITEM, NAME_FORMAT, Scoped, TOO_MANY, dns_named, required};

pub(super) fn endpoint_slice(object: Cursor<'_>) {
    dns_named(object, Scoped::Namespaced);
    let address_type = required(object, "addressType").one_of(&["IPv4", "IPv6", "FQDN"], &ALLOWED_VALUE);
    if address_type.is("FQDN") {
        address_type
            .report(&DEPRECATED_SETTING, "`FQDN` endpoints are deprecated")
            .help("use an `ExternalName` Service");
    }
    for item in object.field("endpoints").max_items(1000, &TOO_MANY).items() {
        endpoint(item, address_type);
    }
    let ports = object.field("ports").max_items(20000, &TOO_MANY);
    for port in ports.items() {
        port.field("name").nonzero().conforms(name::dns_label, &NAME_FORMAT);
        protocol(port.field("protocol"));
        port.field("appProtocol").conforms(name::qualified_name, &NAME_FORMAT);
    }
    unique_names(ports);
}

fn endpoint(endpoint: Cursor<'_>, address_type: Cursor<'_>) {
    for item in required(endpoint, "addresses").max_items(100, &TOO_MANY).items() {
        endpoint_address(item, address_type);
    }
    endpoint.field("hostname").conforms(name::dns_label, &NAME_FORMAT);
    endpoint.field("nodeName").conforms(name::dns_subdomain, &NAME_FORMAT);
    hints(endpoint.field("hints").field("forZones"), name::label_value);
    hints(endpoint.field("hints").field("forNodes").behind(Gate::PreferSameTrafficDistribution), name::dns_subdomain);
}

fn endpoint_address(item: Cursor<'_>, address_type: Cursor<'_>) {
    let parsed = match address_type.str() {
        Some("IPv6") if item.has(Gate::CanonicalEndpointIpv6) => {
            address::parsed(item, ip::address).inspect(|meant| address::standard_spelling(item, meant, &IP_ADDRESS))
        }
        Some("IPv4" | "IPv6") => address::ip_address(item),
        Some(_) => {
            item.conforms(name::fully_qualified_domain, &NAME_FORMAT);
            None
        }
        None => None,
    };
    if let Some(family) = parsed.map(family).filter(|family| !address_type.is(family)) {
        item.report(&IP_FAMILY, format!("{} is {family}, but `addressType` is {}", item.shown(), address_type.shown()))
            .related(address_type, "the declared type");
    }
    routable(item, parsed);
}

fn hints(hints: Cursor<'_>, format: fn(&str) -> Result<(), Flaw>) {
    let hints = hints.max_items(8, &TOO_MANY);
    for hint in hints.items() {
        if format("").is_err() {
            required(hint, "name");
        }
        hint.field("name").conforms(format, &NAME_FORMAT);
    }
    unique_names(hints);
}

/// Having no name counts as a name.
fn unique_names(list: Cursor<'_>) {
    let keyed = list.items().map(|item| item.field("name")).filter_map(|name| Some((name.str_or("")?, name)));
    unique_by(keyed, &DUPLICATE_ITEM, |name| match name.nonzero().is_present() {
        true => format!("{} is used twice", name.shown()),
        false => format!("only one item of {} can lack a `name`", list.name()),
    });
}
