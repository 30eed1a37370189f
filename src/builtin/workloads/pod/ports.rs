//! The ports of containers, and of the host.

use foldhash::HashMap;

use super::context::Pod;
use crate::cursor::{Cursor, unique, unique_by};
use crate::finding::rules;
use crate::format::name::port_name;
use crate::gate::Gate;
use crate::meta::ALLOWED_VALUE;

rules! {
    /// A port of a container, a probe or a hook is a number from 1 to 65535.
    PORT_NUMBER = Error("container-port", 1, container!("ports: [{containerPort: 80800}]"));
    /// The name of a container's port has at most 15 lower-case letters, digits and hyphens, with at least one letter,
    /// and is unique in its container. A port number in quotes counts as a name.
    PORT_NAME = Error("container-port-name", 1, container!("ports: [{name: prometheus-metrics, containerPort: 9090}]"));
    /// Containers that run together cannot take the same port of the host. With `hostNetwork`, every port is a port of
    /// the host, so `hostPort` equals `containerPort`.
    HOST_PORT = Error("host-port", 1, container!("ports: [{containerPort: 80, hostPort: 8080}]\n  hostNetwork: true"));
    /// `hostIP` says where a `hostPort` listens, and does nothing without one.
    IDLE_HOST_IP = Warning("host-ip-without-port", 1, container!("ports: [{containerPort: 80, hostIP: 127.0.0.1}]"));
    /// The containers of a pod share one network, so each port and each port name should be declared once. A Service
    /// finds only the first, and `kubectl apply` may merge the two.
    DUPLICATE_PORT = Warning(
        "duplicate-container-port", 1,
        container!("ports: [{name: http, containerPort: 80}, {name: metrics, containerPort: 80}]"),
    );
}

pub(super) fn ports(ports: Cursor<'_>, pod: &Pod<'_>) {
    let names = ports.items().map(|port| {
        number(port.field("containerPort").required(&PORT_NUMBER));
        on_host(port, pod);
        port.field("protocol").nonzero().one_of(&["TCP", "UDP", "SCTP"], &ALLOWED_VALUE);
        port.field("name").nonzero().conforms(port_name, &PORT_NAME)
    });
    unique(names, &PORT_NAME);
}

fn on_host(port: Cursor<'_>, pod: &Pod<'_>) {
    let (host_port, address) = (port.field("hostPort").nonzero(), port.field("hostIP").nonzero());
    number(host_port);
    if address.is_present() && host_port.is_absent() && pod.spec.field("hostNetwork").nonzero().is_absent() {
        address.report(&IDLE_HOST_IP, "`hostIP` does nothing without a `hostPort`");
    }
}

pub(super) fn number(port: Cursor<'_>) {
    port.within(1..=65535, &PORT_NUMBER);
}

/// The port that a probe or a hook connects to.
pub(super) fn number_or_name(port: Cursor<'_>) {
    number(port.required(&PORT_NUMBER));
    if port.str().is_some_and(|text| text.parse::<u16>().is_ok()) {
        port.report(&PORT_NAME, format!("{} is in quotes, so it is read as the name of a port", port.shown()))
            .help("remove the quotes");
    } else {
        port.conforms(port_name, &PORT_NAME);
    }
}

/// What concerns the ports of all containers together.
pub(super) fn conflicts(pod: &Pod<'_>) {
    let host_network = pod.spec.field("hostNetwork");
    if host_network.is_true() {
        pod.containers.items().flat_map(ports_of).for_each(|port| on_host_network(port, host_network));
    }
    if pod.all_containers().map(|container| container.field("ports").len()).sum::<usize>() < 2 {
        return;
    }
    let takes_all = host_network.is_true() && !pod.is_template();
    distinct_host_ports(pod.containers.items().flat_map(ports_of), takes_all);
    for container in pod.init_containers.items() {
        distinct_host_ports(ports_of(container), takes_all);
    }
    declared_once(pod.all_containers().flat_map(ports_of));
}

fn ports_of(container: Cursor<'_>) -> impl Iterator<Item = Cursor<'_>> + Clone {
    container.field("ports").items()
}

fn on_host_network(port: Cursor<'_>, host_network: Cursor<'_>) {
    let (outer, inner) = (port.field("hostPort").nonzero(), port.field("containerPort"));
    if outer.int().zip(inner.int()).is_some_and(|(outer, inner)| outer != inner) {
        outer
            .report(&HOST_PORT, format!("`hostPort` must equal `containerPort`, {}, or be left out", inner.shown()))
            .related(host_network, "the pod uses the host's network");
    }
}

fn protocol(port: Cursor<'_>) -> Option<&str> {
    port.field("protocol").nonzero().str_or("TCP")
}

/// With `takes_all`, a port without a `hostPort` takes its own number on the host.
fn distinct_host_ports<'a>(ports: impl Iterator<Item = Cursor<'a>>, takes_all: bool) {
    let taken = ports.filter_map(|port| {
        let stated = port.field("hostPort").nonzero();
        let number = if takes_all && stated.is_absent() { port.field("containerPort") } else { stated };
        Some(((number.int()?, protocol(port)?, port.field("hostIP").str_or("")?), number))
    });
    unique_by(taken, &HOST_PORT, |number| format!("port {} of the host is taken twice", number.shown()));
}

fn declared_once<'a>(ports: impl Iterator<Item = Cursor<'a>> + Clone) {
    let mut declared = HashMap::default();
    for port in ports.clone() {
        let number = port.field("containerPort");
        let Some(key) = number.int().zip(protocol(port)) else { continue };
        if let Some(earlier) = declared.insert(key, port).filter(|earlier| !differ_on_host(*earlier, port)) {
            number
                .report(&DUPLICATE_PORT, format!("port {} is declared twice in this pod", number.shown()))
                .related(earlier.field("containerPort"), "also declared here");
        }
    }
    let names = ports.map(|port| port.field("name").nonzero().behind(Gate::DuplicatePortNameWarning));
    unique_by(names.filter_map(|name| Some((name.str()?, name))), &DUPLICATE_PORT, |name| {
        format!("another container has a port named {}, and a Service finds only the first", name.shown())
    });
}

/// One port of a container can be published on several ports or addresses of the host.
fn differ_on_host(one: Cursor<'_>, other: Cursor<'_>) -> bool {
    let [numbers, addresses] = ["hostPort", "hostIP"].map(|name| [one, other].map(|port| port.field(name).nonzero()));
    match numbers.map(Cursor::int) {
        [Some(a), Some(b)] => a != b || matches!(addresses.map(Cursor::str), [Some(a), Some(b)] if a != b),
        _ => numbers.iter().any(|number| number.is_unknown()),
    }
}
