//! APIService.

use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name;
use crate::meta::{self, FORBIDDEN_FIELD, NAME_FORMAT, RANGE, REQUIRED, Scoped, example};
use crate::wording::quote;

rules! {
    /// An APIService is named after what it serves: its version, a dot, and its group.
    API_SERVICE_NAME = Error("api-service-name", 1, example!(
        "apiregistration.k8s.io/v1", "APIService",
        "spec: {group: example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 10}",
    ));
}

pub(super) fn api_service(object: Cursor<'_>) {
    let (metadata, spec) = (object.field("metadata"), object.field("spec"));
    meta::object_meta(metadata, name::path_segment, Scoped::Cluster);

    let version = spec.field("version").nonzero().required(&REQUIRED).conforms(name::dns_1035_label, &NAME_FORMAT);
    let group = spec.field("group").nonzero().conforms(name::dns_subdomain, &NAME_FORMAT);
    let group = if version.str().is_some_and(|version| version != "v1") { group.required(&REQUIRED) } else { group };
    if let (Some(version), Some(group)) = (version.str(), group.str_or("")) {
        own_name(metadata, &format!("{version}.{group}"));
    }
    spec.field("groupPriorityMinimum").required(&REQUIRED).within(1..=20_000, &RANGE);
    spec.field("versionPriority").required(&REQUIRED).within(1..=1000, &RANGE);

    let service = spec.field("service");
    service.if_present(meta::service_reference);
    let (authority, insecure) = (spec.field("caBundle").nonzero(), spec.field("insecureSkipTLSVerify").nonzero());
    if service.is_absent() {
        authority.forbidden("without `service`", &FORBIDDEN_FIELD);
        insecure.forbidden("without `service`", &FORBIDDEN_FIELD);
    } else if authority.is_present() {
        insecure.forbidden("together with `caBundle`", &FORBIDDEN_FIELD);
    }
}

fn own_name(metadata: Cursor<'_>, expected: &str) {
    let name = metadata.field("name").nonzero();
    if name.str_or("").is_some_and(|name| name != expected) {
        name.report(&API_SERVICE_NAME, format!("the name must be {}, after the version and group", quote(expected)));
    }
    let prefix = metadata.field("generateName").nonzero();
    prefix.must_be(prefix.str().is_none_or(|prefix| prefix == expected), &API_SERVICE_NAME, || quote(expected));
}
