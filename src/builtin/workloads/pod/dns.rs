//! How a pod resolves names, and what it is called.

use crate::cursor::{Cursor, unique};
use crate::finding::rules;
use crate::format::Flaw;
use crate::format::name::dns_subdomain;
use crate::gate::Gate;
use crate::meta::address::ip_address;
use crate::meta::{ALLOWED_VALUE, EXCLUSIVE_FIELDS, NAME_FORMAT, TOO_LONG, required};

rules! {
    /// A pod has at most 3 name servers, and at most 32 search domains of 2,048 characters together. With
    /// `dnsPolicy: None` it needs a name server.
    DNS_CONFIG = Error("dns-config", 1, pod!("dnsPolicy: None"));
    /// Each address has one entry in `hostAliases`, with all its names. `kubectl apply` merges entries by address.
    DUPLICATE_ALIAS = Warning(
        "duplicate-host-alias", 1,
        pod!("hostAliases: [{ip: 192.0.2.1, hostnames: [a]}, {ip: 192.0.2.1, hostnames: [b]}]"),
    );
}

pub(super) fn policy(policy: Cursor<'_>, spec: Cursor<'_>) {
    policy.nonzero().one_of(&["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"], &ALLOWED_VALUE);
    let servers = spec.field("dnsConfig").field("nameservers").nonzero();
    if policy.is("None") && servers.is_absent() {
        servers
            .report(&DNS_CONFIG, "with `dnsPolicy: None`, `dnsConfig` needs at least one of `nameservers`")
            .related(policy, "set here");
    }
}

pub(super) fn config(config: Cursor<'_>) {
    config.field("nameservers").max_items(3, &DNS_CONFIG).items().for_each(|server| _ = ip_address(server));

    let searches = config.field("searches").max_items(32, &DNS_CONFIG);
    let length: usize = searches.items().filter_map(Cursor::str).map(|domain| domain.len() + 1).sum();
    searches.fail_if(length > 2049, &DNS_CONFIG, || {
        format!("the search domains have {} characters, spaces included, and the limit is 2048", length - 1)
    });
    for domain in searches.items() {
        domain.conforms(
            if domain.has(Gate::RelaxedDNSSearchValidation) { relaxed_search_domain } else { search_domain },
            &NAME_FORMAT,
        );
    }
    for option in config.field("options").items() {
        required(option, "name");
    }
}

fn search_domain(domain: &str) -> Result<(), Flaw> {
    dns_subdomain(domain.strip_suffix('.').unwrap_or(domain))
}

/// Also `.`, and labels with underscores inside them or one before them.
fn relaxed_search_domain(domain: &str) -> Result<(), Flaw> {
    let is_edge = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_label = |label: &str| {
        let label = label.strip_prefix('_').unwrap_or(label);
        label.starts_with(is_edge)
            && label.ends_with(is_edge)
            && label.chars().all(|c| is_edge(c) || matches!(c, '-' | '_'))
    };
    let name = domain.strip_suffix('.').unwrap_or(domain);
    if domain == "." || (name.len() <= 253 && name.split('.').all(is_label)) { Ok(()) } else { search_domain(domain) }
}

pub(super) fn host_aliases(aliases: Cursor<'_>) {
    for alias in aliases.items() {
        ip_address(required(alias, "ip"));
        for name in alias.field("hostnames").items() {
            name.conforms(dns_subdomain, &NAME_FORMAT);
        }
    }
    unique(aliases.items().map(|alias| alias.field("ip")), &DUPLICATE_ALIAS);
}

pub(super) fn hostname_override<'a>(name: Cursor<'a>, spec: Cursor<'a>) {
    let name = name.max_len(64, &TOO_LONG).conforms(dns_subdomain, &NAME_FORMAT);
    for rival in ["setHostnameAsFQDN", "hostNetwork"] {
        spec.at_most_one_of(&[name, spec.field(rival).nonzero()], &EXCLUSIVE_FIELDS);
    }
}
