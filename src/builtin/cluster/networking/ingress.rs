//! Ingress and IngressClass.

use crate::builtin::cluster::core::service::service_name;
use crate::builtin::cluster::deprecations::{agree, annotation, deprecated};
use crate::builtin::cluster::ports_and_addresses::port_number;
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::{Flaw, ip, name};
use crate::meta::{
    ALLOWED_VALUE, EXCLUSIVE_FIELDS, FORBIDDEN_FIELD, NAME_FORMAT, REQUIRED, Scoped, TOO_LONG, VALUE_FORMAT, dns_named,
    example, required,
};
use crate::repair;

rules! {
    /// The host of an Ingress is a lower-case DNS name with no scheme, port or path, and may start with `*.`. The
    /// host of a rule cannot be an IP address.
    INGRESS_HOST = Error("ingress-host", 1, example!(
        "networking.k8s.io/v1", "Ingress", "spec:", "  rules: [{host: \"example.com:8080\"}]"
    ));

    /// The path of an Ingress starts with `/`. An `Exact` or `Prefix` path also has no `//`, no `.` or `..` segment
    /// and no escaped `/`.
    INGRESS_PATH = Error("ingress-path", 1, example!(
        "networking.k8s.io/v1", "Ingress", "spec:", "  rules:", "    - http:", "        paths:", "          - path: api",
        "            pathType: Prefix", "            backend: {service: {name: web, port: {number: 80}}}"
    ));
}

pub(crate) fn ingress(object: Cursor<'_>) {
    dns_named(object, Scoped::Namespaced);
    let spec = object.field("spec");
    let class = spec.field("ingressClassName").conforms(name::dns_subdomain, &NAME_FORMAT);
    let annotated = annotation(object, "kubernetes.io/ingress.class");
    agree(annotated, class);
    deprecated(annotated.only_if(class.is_absent()), "use `spec.ingressClassName`");

    let (fallback, rules) = (spec.field("defaultBackend"), spec.field("rules").nonzero());
    spec.at_least_one_of(&[rules, fallback], &REQUIRED);
    fallback.if_present(backend);
    rules.items().for_each(rule);
    for tls in spec.field("tls").items() {
        for item in tls.field("hosts").items() {
            item.conforms(host, &INGRESS_HOST);
        }
        tls.field("secretName").nonzero().conforms(name::dns_subdomain, &NAME_FORMAT);
    }
}

fn rule(rule: Cursor<'_>) {
    let written = rule.field("host").nonzero();
    let is_address =
        |text: &str| text.ends_with(|last: char| last.is_ascii_digit()) && ip::legacy_address(text).is_ok();
    written
        .must_be(!written.str().is_some_and(is_address), &INGRESS_HOST, || "a DNS name".into())
        .conforms(host, &INGRESS_HOST);
    rule.field("http").if_present(|http| required(http, "paths").items().for_each(http_path));
}

fn host(text: &str) -> Result<(), Flaw> {
    if text.contains('*') { name::wildcard_subdomain(text) } else { name::dns_subdomain(text) }
}

fn http_path(entry: Cursor<'_>) {
    let path_type = entry.field("pathType").required_with_fix(&REQUIRED, repair::add_path_type);
    match path_type.one_of(&["Exact", "Prefix", "ImplementationSpecific"], &ALLOWED_VALUE).str() {
        Some("Exact" | "Prefix") => required(entry, "path").conforms(plain_path, &INGRESS_PATH),
        _ => entry.field("path").nonzero().conforms(absolute_path, &INGRESS_PATH),
    };
    backend(entry.field("backend"));
}

fn absolute_path(text: &str) -> Result<(), Flaw> {
    if text.starts_with('/') { Ok(()) } else { Err(Flaw::new("an Ingress path", "it must start with `/`")) }
}

fn plain_path(text: &str) -> Result<(), Flaw> {
    absolute_path(text)?;
    let inside = ["//", "/./", "/../", "%2f", "%2F"].into_iter().find(|piece| text.contains(piece));
    match inside.or_else(|| ["/..", "/."].into_iter().find(|piece| text.ends_with(piece))) {
        Some(piece) => Err(Flaw::new("an `Exact` or `Prefix` path", format!("it has `{piece}`"))),
        None => Ok(()),
    }
}

fn backend(backend: Cursor<'_>) {
    let (service, resource) = (backend.field("service"), backend.field("resource"));
    backend.exactly_one_of(&[service, resource], &EXCLUSIVE_FIELDS);
    service.only_if(!resource.is_present()).if_present(service_backend);
    resource.only_if(!service.is_present()).if_present(object_reference);
}

fn service_backend(service: Cursor<'_>) {
    required(service, "name").conforms(service_name(service), &NAME_FORMAT);
    let port = service.field("port");
    let (number, name) = (port.field("number").nonzero(), port.field("name").nonzero());
    port.exactly_one_of(&[number, name], &EXCLUSIVE_FIELDS);
    port_number(number.only_if(!name.is_present()));
    name.only_if(!number.is_present()).conforms(name::port_name, &NAME_FORMAT);
}

fn object_reference(reference: Cursor<'_>) {
    reference.field("apiGroup").conforms(name::dns_subdomain, &NAME_FORMAT);
    required(reference, "kind").conforms(name::path_segment, &NAME_FORMAT);
    required(reference, "name").conforms(name::path_segment, &NAME_FORMAT);
}

pub(crate) fn ingress_class(object: Cursor<'_>) {
    dns_named(object, Scoped::Cluster);
    let spec = object.field("spec");
    required(spec, "controller").max_len(250, &TOO_LONG).conforms(name::domain_prefixed_path, &VALUE_FORMAT);
    spec.field("parameters").if_present(class_parameters);
}

fn class_parameters(parameters: Cursor<'_>) {
    object_reference(parameters);
    let namespace = parameters.field("namespace");
    match parameters.field("scope").one_of(&["Cluster", "Namespace"], &ALLOWED_VALUE).str_or("Cluster") {
        Some("Cluster") => namespace.forbidden("unless `scope` is `Namespace`", &FORBIDDEN_FIELD),
        Some(_) => namespace.required(&REQUIRED).conforms(name::dns_label, &NAME_FORMAT),
        None => return,
    };
}
