//! IPAddress and ServiceCIDR, which record the addresses of Services.

use crate::builtin::cluster::ports_and_addresses::one_of_each_family;
use crate::cursor::Cursor;
use crate::format::{ip, name};
use crate::meta::address::{self, IP_ADDRESS};
use crate::meta::{self, NAME_FORMAT, REQUIRED, Scoped, dns_named, required};

pub(crate) fn ip_address(object: Cursor<'_>) {
    let metadata = object.field("metadata");
    // For this kind the server adds nothing to `generateName`.
    for name in [metadata.field("name").nonzero(), metadata.field("generateName").nonzero()] {
        if let Some(meant) = address::parsed(name, ip::address) {
            address::standard_spelling(name, meant, &IP_ADDRESS);
        }
    }
    meta::object_meta(metadata, meta::any_name, Scoped::Cluster);
    object.field("spec").field("parentRef").required(&REQUIRED).if_present(parent_reference);
}

fn parent_reference(parent: Cursor<'_>) {
    parent.field("group").nonzero().conforms(name::dns_subdomain, &NAME_FORMAT);
    for part in [required(parent, "resource"), required(parent, "name"), parent.field("namespace")] {
        part.conforms(name::path_segment, &NAME_FORMAT);
    }
}

pub(crate) fn service_cidr(object: Cursor<'_>) {
    dns_named(object, Scoped::Cluster);
    one_of_each_family(required(object.field("spec"), "cidrs"), |item| {
        let range = address::parsed(item, ip::subnet)?;
        address::standard_spelling(item, range, &IP_ADDRESS);
        Some(range.address)
    });
}
