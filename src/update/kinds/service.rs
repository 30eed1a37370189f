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
    if has_address(spec.old) && has_address(spec.new) {
        if !both_have("clusterIP", "None") {
            cluster_ips(spec);
        }
        second_family(spec);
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
        let items = ["clusterIPs", "ipFamilies"].into_iter().flat_map(|list| spec.field(list).items());
        items.for_each(|item| item.unchanged(&IMMUTABLE_FIELD));
    }
}

/// The number of families must fit `ipFamilyPolicy`. A manifest that leaves the policy out keeps the stored one.
fn second_family(spec: Change<'_>) {
    let [old, new] = spec.update.manifests.map(|it| it.field("spec"));
    let (old_policy, policy) = (old.field("ipFamilyPolicy"), new.field("ipFamilyPolicy"));
    let keeps_two = policy.is_absent() || policy.is("PreferDualStack") || policy.is("RequireDualStack");
    if keeps_two && is_dual_stack(old) {
        // A headless Service has one `clusterIPs` item, however many families it has.
        let is_cut = |list: &Cursor<'_>| list.len() == 1 && list.items().all(|it| it.is_present() && !it.is("None"));
        if let Some(list) = ["ipFamilies", "clusterIPs"].map(|name| spec.new.field(name)).into_iter().find(is_cut) {
            let message = format!("the Service has two IP families, and {} lists only one", list.name());
            list.report(&FORBIDDEN_CHANGE, message).help("list both, or set `ipFamilyPolicy: SingleStack`");
        }
    } else if policy.is_absent() && old_policy.is("SingleStack") {
        let families = spec.new.field("ipFamilies");
        if families.len() == 2 {
            families
                .report(&FORBIDDEN_CHANGE, "the Service keeps `ipFamilyPolicy: SingleStack`, so it has one IP family")
                .help("set `ipFamilyPolicy` to `PreferDualStack` or `RequireDualStack`");
        }
    }
}

/// Whether the manifest's `spec` gets two families in any cluster that accepts it.
fn is_dual_stack(spec: Cursor<'_>) -> bool {
    let policy = spec.field("ipFamilyPolicy");
    // Such a Service takes no address, so the cluster's own families do not limit it.
    let is_unbound = spec.field("clusterIP").is("None") && spec.field("selector").nonempty().is_absent();
    policy.is("RequireDualStack")
        || ["ipFamilies", "clusterIPs"].iter().any(|list| spec.field(list).len() == 2)
        || (is_unbound && (policy.is_absent() || policy.is("PreferDualStack")))
}

/// A range of the other family can be added.
pub(super) fn service_cidr_update(change: Change<'_>) {
    let ranges = change.field("spec").field("cidrs");
    let only_grows = ranges.new.len() > ranges.old.len() && !ranges.items().any(Change::is_changed);
    ranges.only_if(!only_grows).unchanged(&IMMUTABLE_FIELD);
}
