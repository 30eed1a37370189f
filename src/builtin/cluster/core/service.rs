//! Service: traffic, load balancers and external names.

use super::service_type::{ServiceType, misfit, service_type};
use super::{service_addresses, service_ports};
use crate::builtin::cluster::deprecations::{DEPRECATED_SETTING, agree, annotation, annotation_key, deprecated};
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::{Flaw, name};
use crate::gate::Gate;
use crate::meta::{self, ALLOWED_VALUE, NAME_FORMAT, RANGE, REQUIRED, Scoped, address, example};

rules! {
    /// A field has no effect on this sort of Service, such as `sessionAffinity` on a headless one.
    IGNORED_SERVICE_FIELD = Warning("ignored-service-field", 1, example!(
        "v1", "Service", "spec:", "  clusterIP: None", "  sessionAffinity: ClientIP"
    ));
}

const SOURCE_RANGES: &str = "service.beta.kubernetes.io/load-balancer-source-ranges";

pub(crate) fn service(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), service_name(object), Scoped::Namespaced);
    let old_hints = annotation(object, "service.kubernetes.io/topology-aware-hints");
    agree(annotation(object, "service.kubernetes.io/topology-mode"), old_hints);
    deprecated(old_hints, "use `service.kubernetes.io/topology-mode`");

    let spec = object.field("spec");
    let service_type = service_type(spec);
    meta::labels(spec.field("selector"));
    service_addresses::cluster_ips(spec, service_type);
    service_addresses::external_ips(spec);
    service_ports::ports(spec, service_type);
    session_affinity(spec);
    traffic(spec, service_type);
    external_name(spec, service_type);
    load_balancer(object, service_type);
    ignored_fields(spec, service_type);
}

/// From 1.36 the name of a Service may start with a digit.
pub(crate) fn service_name(at: Cursor<'_>) -> fn(&str) -> Result<(), Flaw> {
    if at.has(Gate::RelaxedServiceNameValidation) { name::dns_label } else { name::dns_1035_label }
}

fn session_affinity(spec: Cursor<'_>) {
    if spec.field("sessionAffinity").nonzero().one_of(&["None", "ClientIP"], &ALLOWED_VALUE).is("ClientIP") {
        spec.field("sessionAffinityConfig").field("clientIP").field("timeoutSeconds").within(1..=86400, &RANGE);
    }
}

fn traffic(spec: Cursor<'_>, service_type: Option<ServiceType>) {
    let external = spec.field("externalTrafficPolicy").nonzero();
    let is_internal = match service_type {
        Some(ServiceType::ClusterIp) => spec.field("externalIPs").nonzero().is_absent(),
        other => other == Some(ServiceType::ExternalName),
    };
    misfit(external.only_if(is_internal), spec, "type `NodePort` or `LoadBalancer`, or `ClusterIP` with `externalIPs`");
    external.one_of(&["Cluster", "Local"], &ALLOWED_VALUE);
    spec.field("internalTrafficPolicy").one_of(&["Cluster", "Local"], &ALLOWED_VALUE);

    let distributions: &[&str] = match spec.has(Gate::PreferSameTrafficDistribution) {
        true => &["PreferClose", "PreferSameZone", "PreferSameNode"],
        false => &["PreferClose"],
    };
    let distribution = spec
        .field("trafficDistribution")
        .behind(Gate::ServiceTrafficDistribution)
        .one_of(distributions, &ALLOWED_VALUE);
    if distribution.behind(Gate::PreferCloseDeprecation).is("PreferClose") {
        distribution
            .report(&DEPRECATED_SETTING, "`PreferClose` is deprecated")
            .help("use `PreferSameZone`, which means the same");
    }
}

fn external_name(spec: Cursor<'_>, service_type: Option<ServiceType>) {
    if service_type == Some(ServiceType::ExternalName) {
        let host = |text: &str| name::dns_subdomain(text.strip_suffix('.').unwrap_or(text));
        spec.field("externalName").nonzero().required(&REQUIRED).conforms(host, &NAME_FORMAT);
    }
}

fn load_balancer(object: Cursor<'_>, service_type: Option<ServiceType>) {
    let spec = object.field("spec");
    let (class, ranges) = (spec.field("loadBalancerClass"), spec.field("loadBalancerSourceRanges").nonzero());
    // The annotation counts only where the field is absent.
    let annotated = annotation(object, SOURCE_RANGES).only_if(ranges.is_absent());
    if service_type.is_some_and(|service_type| service_type != ServiceType::LoadBalancer) {
        let key = annotation_key(object, SOURCE_RANGES).only_if(ranges.is_absent());
        for setting in [class, ranges, key, spec.field("allocateLoadBalancerNodePorts")] {
            misfit(setting, spec, "`type: LoadBalancer`");
        }
        return;
    }
    class.conforms(name::qualified_name, &NAME_FORMAT);
    let format = address::range_format(spec);
    for range in ranges.items() {
        if let Some(meant) = address::parsed(range, |text| format(text.trim())) {
            address::standard_spelling(range, meant.masked(), &address::IP_SPELLING);
        }
    }
    if annotated.str().is_some_and(|list| !list.trim().is_empty()) {
        address::parsed(annotated, |list| list.split(',').try_for_each(|range| format(range.trim()).map(drop)));
    }
}

fn ignored_fields(spec: Cursor<'_>, service_type: Option<ServiceType>) {
    let ignored = |value: Cursor<'_>, when: &str| {
        if value.is_present() {
            value.report(&IGNORED_SERVICE_FIELD, format!("{} has no effect {when}", value.name()));
        }
    };
    let set = |name| spec.field(name).nonzero();
    match service_type {
        Some(ServiceType::ExternalName) => ignored(set("externalIPs"), "with `type: ExternalName`"),
        Some(_) => ignored(set("externalName"), "without `type: ExternalName`"),
        None => {}
    }
    if spec.field("clusterIP").is("None") {
        let affinity = set("sessionAffinity");
        for value in [set("loadBalancerIP"), set("externalIPs"), affinity.only_if(affinity.is("ClientIP"))] {
            ignored(value, "on a headless Service");
        }
    }
}
