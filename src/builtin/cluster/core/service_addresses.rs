//! Service: cluster IPs, IP families and external IPs.

use super::service_type::{SERVICE_TYPE, ServiceType, misfit};
use crate::builtin::cluster::deprecations::deprecated;
use crate::builtin::cluster::ports_and_addresses::{IP_FAMILY, family, one_of_each_family, routable};
use crate::cursor::{Cursor, unique};
use crate::finding::rules;
use crate::format::ip;
use crate::gate::Gate;
use crate::meta::{ALLOWED_VALUE, DUPLICATE_ITEM, address, example};

rules! {
    /// `clusterIPs` extends `clusterIP`: it needs that field, and starts with the same value. `None` stands alone.
    CLUSTER_IPS = Error("cluster-ips", 1, example!(
        "v1", "Service", "spec:", "  clusterIPs: [10.96.0.10]", "  ports: [{port: 80}]"
    ));
}

pub(super) fn cluster_ips(spec: Cursor<'_>, service_type: Option<ServiceType>) {
    let [primary, all, families] = ["clusterIP", "clusterIPs", "ipFamilies"].map(|name| spec.field(name).nonzero());
    let policy = spec.field("ipFamilyPolicy");
    if service_type == Some(ServiceType::ExternalName) {
        for value in [primary, all.only_if(primary.is_absent()), families, policy] {
            misfit(value, spec, "a type other than `ExternalName`");
        }
        return;
    }
    for family in families.items() {
        family.one_of(&["IPv4", "IPv6"], &ALLOWED_VALUE);
    }
    unique(families.items(), &DUPLICATE_ITEM);
    let policy = policy.one_of(&["SingleStack", "PreferDualStack", "RequireDualStack"], &ALLOWED_VALUE);

    if primary.is("None") {
        headless(spec, service_type);
    } else {
        let address = address::ip_address(primary);
        in_family(primary, address.map(family), families.items().next());
    }
    further_ips(spec.field("clusterIP").nonzero(), all, families);

    // A headless Service without a selector is dual-stack by default.
    let may_be_dual = primary.is_unknown() || (primary.is("None") && !spec.field("selector").nonempty().is_present());
    if policy.is("SingleStack") || (policy.is_absent() && !may_be_dual) {
        let is_sound_pair = |list: &Cursor<'_>| list.len() == 2 && list.items().all(Cursor::is_present);
        if let Some(pair) = [families, all.only_if(primary.is_present())].into_iter().find(is_sound_pair) {
            policy
                .report(
                    &IP_FAMILY,
                    "`ipFamilyPolicy` must be `PreferDualStack` or `RequireDualStack` for two IP families",
                )
                .related(pair, "two are listed here");
        }
    }
}

fn headless(spec: Cursor<'_>, service_type: Option<ServiceType>) {
    if matches!(service_type, Some(ServiceType::NodePort | ServiceType::LoadBalancer)) {
        let written = spec.field("type");
        spec.field("clusterIP")
            .report(&SERVICE_TYPE, format!("a {} Service cannot be headless", written.shown()))
            .related(written, "the Service's type")
            .help("remove `clusterIP: None`, or use `type: ClusterIP`");
    }
}

fn further_ips<'a>(primary: Cursor<'a>, all: Cursor<'a>, families: Cursor<'a>) {
    let Some(first) = all.items().next() else { return };
    if primary.is_absent() {
        all.report(&CLUSTER_IPS, "`clusterIPs` needs `clusterIP`").help("set `clusterIP` to the first item");
    } else if primary.str().zip(first.str_or("")).is_some_and(|(primary, first)| primary != first) {
        first
            .report(&CLUSTER_IPS, format!("the first item must equal `clusterIP`, which is {}", primary.shown()))
            .related(primary, "`clusterIP`");
    } else if let Some(second) = all.items().nth(1) {
        if first.is("None") || second.is("None") {
            second.report(&CLUSTER_IPS, "`None` must be the only item of `clusterIPs`");
            return;
        }
        let address = address::ip_address(second);
        let family_of = |item: Cursor<'_>| ip::legacy_address(item.str()?).ok();
        one_of_each_family(all, family_of);
        in_family(second, address.map(family), families.items().nth(1));
    }
}

fn in_family(address: Cursor<'_>, actual: Option<&str>, declared: Option<Cursor<'_>>) {
    let (Some(actual), Some(declared)) = (actual, declared) else { return };
    if declared.is_present() && !declared.is(actual) {
        address
            .report(
                &IP_FAMILY,
                format!("{} is {actual}, but {} is {}", address.shown(), declared.name(), declared.shown()),
            )
            .related(declared, "the declared family");
    }
}

pub(super) fn external_ips(spec: Cursor<'_>) {
    let external = spec.field("externalIPs").nonzero();
    for item in external.items() {
        routable(item, address::ip_address(item));
    }
    deprecated(
        external.behind(Gate::ExternalIpsDeprecation),
        "use a `LoadBalancer` or `NodePort` Service, or a Gateway",
    );

    // The server takes any text here.
    let requested = spec.field("loadBalancerIP").nonzero();
    match requested.str().map(ip::legacy_address) {
        Some(Ok(meant)) => address::standard_spelling(requested, meant, &address::IP_SPELLING),
        Some(Err(_)) => {
            _ = requested.report(&address::IP_SPELLING, format!("{} is not an IP address", requested.shown()))
        }
        None => {}
    }
}
