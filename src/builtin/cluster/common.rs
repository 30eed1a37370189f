//! Fields that kinds of several groups have.

use std::net::IpAddr;

pub(super) use crate::builtin::workloads::required;
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name;
use crate::meta::{self, ALLOWED_VALUE, FORBIDDEN_FIELD, NAME_FORMAT, RANGE, REQUIRED, Scoped, TOO_LONG, example};

rules! {
    /// An endpoint or external IP must be reachable from other machines, so it cannot be a loopback, link-local or
    /// unspecified address.
    UNROUTABLE_ADDRESS = Error("unroutable-address", 1, example!(
        "v1", "Service", "spec:", "  externalIPs: [127.0.0.1]", "  ports: [{port: 80}]"
    ));

    /// A pair of addresses or ranges is for a dual-stack cluster: one is IPv4 and the other IPv6, and each agrees
    /// with the families that the object declares.
    IP_FAMILY = Error("ip-family", 1, example!("v1", "Node", "spec:", "  podCIDRs: [10.1.0.0/24, 10.2.0.0/24]"));

    /// A field, value or annotation is deprecated. The server accepts it, but it may have no effect or go away.
    DEPRECATED_SETTING = Warning("deprecated-setting", 1, example!(
        "networking.k8s.io/v1", "Ingress", "  annotations:", "    kubernetes.io/ingress.class: nginx", "spec:",
        "  rules: [{host: example.com}]"
    ));

    /// An annotation and the field or annotation that replaces it are both set, to different values.
    ANNOTATION_CONFLICT = Error("annotation-conflict", 1, example!(
        "networking.k8s.io/v1", "Ingress", "  annotations:", "    kubernetes.io/ingress.class: nginx", "spec:",
        "  ingressClassName: traefik", "  rules: [{host: example.com}]"
    ));
}

/// The metadata of a kind whose objects have DNS names, as most do.
pub(super) fn named(object: Cursor<'_>, scoped: Scoped) {
    meta::object_meta(object.field("metadata"), name::dns_subdomain, scoped);
}

pub(super) fn annotation<'a>(object: Cursor<'a>, key: &'static str) -> Cursor<'a> {
    object.field("metadata").field("annotations").entry(key)
}

/// Whether a map has this key, be its value null or unknown.
pub(super) fn has_key(map: Cursor<'_>, key: &str) -> bool {
    map.node().is_some_and(|map| map.get(key).is_some())
}

/// The key of an annotation that counts whatever its value, null included.
pub(super) fn annotation_key<'a>(object: Cursor<'a>, key: &'static str) -> Cursor<'a> {
    let annotations = object.field("metadata").field("annotations");
    annotations.entries().map(|(name, _)| name).find(|name| name.is(key)).unwrap_or(annotations.entry(key))
}

/// Warns of `value` if it is set.
pub(super) fn deprecated(value: Cursor<'_>, advice: &str) {
    if value.is_present() {
        value.report(&DEPRECATED_SETTING, format!("{} is deprecated", value.name())).help(advice);
    }
}

/// Two ways to say one thing agree, if both are set.
pub(super) fn agree(one: Cursor<'_>, other: Cursor<'_>) {
    if one.str().zip(other.str()).is_some_and(|(one, other)| one != other) {
        let message = format!("{} is {}, but {} is {}", one.name(), one.shown(), other.name(), other.shown());
        one.report(&ANNOTATION_CONFLICT, message).related(other, "the other setting").help("keep only one of them");
    }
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

pub(crate) fn csi_driver_name(driver: Cursor<'_>) -> Cursor<'_> {
    let driver = driver.nonzero().required(&REQUIRED).max_len(63, &TOO_LONG);
    driver.conforms(|text| name::in_any_case(text, name::dns_subdomain), &NAME_FORMAT)
}

/// The `metadata` of a template for claims on volumes or on devices.
pub(crate) fn claim_template_metadata(metadata: Cursor<'_>) {
    meta::labels(metadata.field("labels"));
    meta::annotations(metadata.field("annotations"));
    for (key, value) in metadata.entries().filter(|(key, _)| !key.is("labels") && !key.is("annotations")) {
        // Unlike the other fields, these count even when they are zero or empty.
        let is_kept = matches!(
            key.str(),
            Some("deletionGracePeriodSeconds" | "finalizers" | "ownerReferences" | "managedFields")
        );
        let value = if is_kept { value } else { value.nonzero() };
        value.forbidden("in a template, which takes only labels and annotations", &FORBIDDEN_FIELD);
    }
}
