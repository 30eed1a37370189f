//! Service and ServiceCIDR.

use crate::cursor::Cursor;
use crate::meta::address::DEFAULT_NODE_PORTS;
use crate::update::change::{Change, FORBIDDEN_CHANGE, IMMUTABLE_FIELD};

pub(super) fn service_update(change: Change<'_>) {
    let spec = change.field("spec");
    let both_have = |field, value| [spec.old, spec.new].iter().all(|side| side.field(field).is(value));
    let is_balanced = both_have("type", "LoadBalancer");
    spec.field("loadBalancerClass").only_if(is_balanced).unchanged(&IMMUTABLE_FIELD);
    let checks_health = is_balanced && both_have("externalTrafficPolicy", "Local");
    if checks_health {
        health_check_port(spec.field("healthCheckNodePort"));
    }

    let has_address = |side: Cursor<'_>| side.field("type").str().is_some_and(|name| name != "ExternalName");
    if has_address(spec.old) && has_address(spec.new) && !both_have("clusterIP", "None") {
        cluster_ips(spec);
    }
}

/// A port that the server chose is unknown, but it is one of the node ports.
fn health_check_port(port: Change<'_>) {
    let was_chosen = port.update.manifests[0].field("spec").field("healthCheckNodePort").nonzero().is_absent();
    let is_another = was_chosen && port.new.int().is_some_and(|number| !DEFAULT_NODE_PORTS.contains(&number));
    port.new.fail_if(is_another, &IMMUTABLE_FIELD, || {
        format!(
            "`spec.healthCheckNodePort` cannot change: the server chose a node port, and it is now {}",
            port.new.shown()
        )
    });
    port.unchanged(&IMMUTABLE_FIELD);
}

/// An address that a manifest leaves out stays as it is.
fn cluster_ips(spec: Change<'_>) {
    let (address, service_type) = (spec.field("clusterIP"), spec.new.field("type"));
    let [had, has] = spec.update.manifests.map(|it| it.field("spec").field("clusterIP").nonzero());
    if had.is_absent() && address.new.is("None") {
        address.new.report(
            &IMMUTABLE_FIELD,
            "`spec.clusterIP` cannot change: the Service has an address, and cannot become headless",
        );
    } else if address.old.is("None") && has.is_absent() {
        service_type.fail_if(!service_type.is("ClusterIP"), &FORBIDDEN_CHANGE, || {
            format!(
                "the Service stays headless, as `clusterIP: None` made it, so it cannot become {}",
                service_type.shown()
            )
        });
    } else if address.is_changed() {
        address.unchanged(&IMMUTABLE_FIELD);
    } else {
        dual_stack(spec.field("clusterIPs"), spec.new);
        dual_stack(spec.field("ipFamilies"), spec.new);
    }
}

/// A second family can be added, and removed again.
fn dual_stack(list: Change<'_>, spec: Cursor<'_>) {
    list.items().for_each(|item| item.unchanged(&IMMUTABLE_FIELD));
    let stays_dual = spec.field("ipFamilyPolicy").str().is_some_and(|policy| policy != "SingleStack");
    list.only_if(stays_dual && list.new.len() < list.old.len())
        .refuse(&FORBIDDEN_CHANGE, "can lose its second item only with `ipFamilyPolicy: SingleStack`");
}

/// A range of the other family can be added.
pub(super) fn service_cidr_update(change: Change<'_>) {
    let ranges = change.field("spec").field("cidrs");
    let only_grows = ranges.new.len() > ranges.old.len() && !ranges.items().any(Change::is_changed);
    ranges.only_if(!only_grows).unchanged(&IMMUTABLE_FIELD);
}
