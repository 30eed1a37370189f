//! NetworkPolicy.

use crate::builtin::cluster::ports_and_addresses::{port_number, protocol};
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name;
use crate::meta::{
    self, ALLOWED_VALUE, EXCLUSIVE_FIELDS, NAME_FORMAT, Scoped, TOO_MANY, address, dns_named, example, required,
};

rules! {
    /// `endPort` closes a range of ports, so it needs a `port` that is a number and no greater.
    POLICY_PORT_RANGE = Error("policy-end-port", 1, example!(
        "networking.k8s.io/v1", "NetworkPolicy", "spec:", "  podSelector: {}", "  ingress:",
        "    - ports: [{port: 9000, endPort: 8000}]"
    ));

    /// Each range under `except` lies inside the block's `cidr`, and is smaller.
    IP_BLOCK_EXCEPT = Error("ip-block-except", 1, example!(
        "networking.k8s.io/v1", "NetworkPolicy", "spec:", "  podSelector: {}", "  egress:",
        "    - to: [{ipBlock: {cidr: 10.0.0.0/8, except: [192.168.0.0/16]}}]"
    ));
}

pub(crate) fn network_policy(object: Cursor<'_>) {
    dns_named(object, Scoped::Namespaced);
    let spec = object.field("spec");
    meta::label_selector(spec.field("podSelector"));
    for (direction, peers) in [("ingress", "from"), ("egress", "to")] {
        for rule in spec.field(direction).items() {
            rule.field("ports").items().for_each(policy_port);
            rule.field(peers).items().for_each(peer);
        }
    }
    for policy_type in spec.field("policyTypes").max_items(2, &TOO_MANY).items() {
        policy_type.one_of(&["Ingress", "Egress"], &ALLOWED_VALUE);
    }
}

fn policy_port(entry: Cursor<'_>) {
    protocol(entry.field("protocol"));
    let start = port_number(entry.field("port")).conforms(name::port_name, &NAME_FORMAT);
    let end = port_number(entry.field("endPort"));
    let fault = match (start.int(), end.int()) {
        (Some(start), Some(end)) if end < start => "`endPort` cannot be less than `port`",
        (None, Some(_)) if !start.is_unknown() => "`endPort` needs a `port` that is a number",
        _ => return,
    };
    end.report(&POLICY_PORT_RANGE, fault).related(start, "the start of the range");
}

fn peer(peer: Cursor<'_>) {
    let [pods, namespaces, block] = ["podSelector", "namespaceSelector", "ipBlock"].map(|name| peer.field(name));
    peer.at_least_one_of(&[pods, namespaces, block], &EXCLUSIVE_FIELDS);
    peer.at_most_one_of(&[if pods.is_present() { pods } else { namespaces }, block], &EXCLUSIVE_FIELDS);
    meta::label_selector(pods);
    meta::label_selector(namespaces);
    block.if_present(ip_block);
}

fn ip_block(block: Cursor<'_>) {
    let cidr = required(block, "cidr");
    let whole = address::ip_range(cidr);
    for item in block.field("except").items() {
        let (Some(part), Some(whole)) = (address::ip_range(item), whole) else { continue };
        if !whole.contains(part.address) || part.prefix <= whole.prefix {
            item.report(&IP_BLOCK_EXCEPT, format!("{} is not a smaller range inside {}", item.shown(), cidr.shown()))
                .related(cidr, "the whole block");
        }
    }
}
