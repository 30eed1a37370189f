//! Service: ports and node ports.

use foldhash::HashMap;

use super::service_type::{ServiceType, misfit};
use crate::builtin::cluster::ports_and_addresses::{port_name, port_number, protocol};
use crate::cursor::{Cursor, unique, unique_by};
use crate::finding::rules;
use crate::format::name;
use crate::gate::Gate;
use crate::meta::address::DEFAULT_NODE_PORTS;
use crate::meta::{DUPLICATE_ITEM, NAME_FORMAT, RANGE, REQUIRED, example, required};

rules! {
    /// Two ports of a Service have the same number and protocol, or ask for the same node port. Only entries with
    /// the same `port` and different protocols can share a node port.
    DUPLICATE_SERVICE_PORT = Error("duplicate-service-port", 1, example!(
        "v1", "Service", "spec:", "  ports:", "    - {name: http, port: 80}", "    - {name: web, port: 80}"
    ));

    /// A node port is outside 30000 to 32767. Only a cluster with another `--service-node-port-range` can give it.
    NODE_PORT_RANGE = Warning("node-port-range", 1, example!(
        "v1", "Service", "spec:", "  type: NodePort", "  ports: [{port: 80, nodePort: 8080}]"
    ));
}

pub(super) fn ports(spec: Cursor<'_>, service_type: Option<ServiceType>) {
    let ports = spec.field("ports").nonzero();
    let needs_ports = service_type.is_some_and(|service_type| service_type != ServiceType::ExternalName)
        && spec.field("clusterIP").str_or("").is_some_and(|address| address != "None")
        && !spec.field("clusterIPs").items().any(|address| address.is("None"));
    if needs_ports && ports.is_absent() {
        ports.report_missing(&REQUIRED).help("only a headless or `ExternalName` Service can do without ports");
    }
    for port in ports.items() {
        port_name(port, ports);
        service_port(port);
        if service_type == Some(ServiceType::LoadBalancer) && !spec.has(Gate::LoadBalancerOnKubeletPort) {
            not_the_kubelets(port.field("port"));
        }
    }
    if ports.len() > 1 {
        unique(ports.items().map(|port| port.field("name").nonzero()), &DUPLICATE_ITEM);
        unique_with_protocol(ports, "port");
    }
    node_ports(spec, service_type);
}

fn service_port(port: Cursor<'_>) {
    port_number(required(port, "port"));
    protocol(port.field("protocol").nonzero());
    port_number(port.field("targetPort").nonzero()).conforms(name::port_name, &NAME_FORMAT);
    port.field("appProtocol").conforms(name::qualified_name, &NAME_FORMAT);
}

fn not_the_kubelets(number: Cursor<'_>) {
    number.fail_if(number.int() == Some(10250), &RANGE, || {
        "before Kubernetes 1.33 a load balancer cannot expose port 10250, which is the kubelet's".into()
    });
}

fn unique_with_protocol(ports: Cursor<'_>, name: &'static str) {
    let keyed = ports.items().filter_map(|port| {
        let number = port.field(name).nonzero();
        Some(((number.int()?, port.field("protocol").nonzero().str_or("TCP")?), number))
    });
    unique_by(keyed, &DUPLICATE_SERVICE_PORT, |number| {
        format!("{} {} is used twice with the same protocol", number.name(), number.shown())
    });
}

fn node_ports(spec: Cursor<'_>, service_type: Option<ServiceType>) {
    let ports = spec.field("ports");
    let health = spec.field("healthCheckNodePort").nonzero();
    let is_unbalanced = service_type.is_some_and(|service_type| service_type != ServiceType::LoadBalancer);
    if is_unbalanced || spec.field("externalTrafficPolicy").nonzero().str_or("Cluster") == Some("Cluster") {
        misfit(health, spec, "`type: LoadBalancer` and `externalTrafficPolicy: Local`");
    }
    port_number(health);
    match service_type {
        Some(ServiceType::ClusterIp) => {
            for port in ports.items() {
                misfit(port.field("nodePort").nonzero(), spec, "type `NodePort` or `LoadBalancer`");
            }
        }
        Some(ServiceType::NodePort | ServiceType::LoadBalancer) => allocation(ports, spec.field("healthCheckNodePort")),
        Some(ServiceType::ExternalName) | None => unique_with_protocol(ports, "nodePort"),
    }
}

/// The server hands out each node port once, whatever the protocol, except to entries with the same `port`.
fn allocation<'a>(ports: Cursor<'a>, health: Cursor<'a>) {
    let mut taken = HashMap::default();
    let entries = ports.items().filter_map(|port| Some((port.field("nodePort"), Some(port.field("port").int()?))));
    for (node_port, port) in entries.chain([(health, None)]) {
        let Some(number) = node_port.nonzero().int() else { continue };
        let (first, owner) = *taken.entry(number).or_insert((node_port, port));
        if owner == port {
            in_default_range(node_port);
        } else {
            node_port
                .report(&DUPLICATE_SERVICE_PORT, format!("node port {number} is used twice"))
                .related(first, "first used here");
        }
    }
}

fn in_default_range(node_port: Cursor<'_>) {
    if node_port.int().is_some_and(|number| !DEFAULT_NODE_PORTS.contains(&number)) {
        let (first, last) = DEFAULT_NODE_PORTS.into_inner();
        node_port
            .report(&NODE_PORT_RANGE, format!("{} is outside the default range, {first} to {last}", node_port.shown()));
    }
}
