//! How the API server reaches a webhook, for admission and for conversion.

use super::{EXCLUSIVE_FIELDS, RANGE, REQUIRED, example};
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::{Flaw, name, url};
use crate::wording::quote;

rules! {
    /// A webhook is reached over HTTPS. Its `url` has a host and no user, query or fragment, and the `path` of its
    /// `service` starts with `/` and is made of lower-case DNS names.
    WEBHOOK_ADDRESS = Error("webhook-address", 1, example!(
        "admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration",
        "webhooks:",
        "- name: inject.example.com",
        "  clientConfig: {url: 'http://example.com/inject'}",
        "  admissionReviewVersions: [v1]",
        "  sideEffects: None",
    ));
}

pub(crate) fn webhook_client_config(config: Cursor<'_>) {
    let (url, service) = (config.field("url"), config.field("service"));
    config.exactly_one_of(&[url, service], &EXCLUSIVE_FIELDS);
    url.conforms(webhook_url, &WEBHOOK_ADDRESS);
    service.if_present(service_reference);
    service.field("path").nonzero().conforms(service_path, &WEBHOOK_ADDRESS);
}

pub(crate) fn service_reference(service: Cursor<'_>) {
    service.field("name").nonzero().required(&REQUIRED);
    service.field("namespace").nonzero().required(&REQUIRED);
    service.field("port").within(1..=65535, &RANGE);
}

fn webhook_url(text: &str) -> Result<(), Flaw> {
    let url = url::parse(text)?;
    let faults = [
        (!url.scheme.eq_ignore_ascii_case("https"), "it must start with `https://`"),
        (url.host.is_empty(), "it has no host"),
        (url.user.is_some(), "it cannot hold a user name or a password"),
        (!url.query.is_empty(), "it cannot have a query"),
        (!url.fragment.is_empty(), "it cannot have a fragment"),
    ];
    faults.into_iter().find(|(applies, _)| *applies).map_or(Ok(()), |(_, why)| Err(Flaw::new("a webhook's URL", why)))
}

fn service_path(text: &str) -> Result<(), Flaw> {
    const EXPECTED: &str = "a webhook's path";
    let segments = text.strip_prefix('/').ok_or_else(|| Flaw::new(EXPECTED, "it must start with `/`"))?;
    match segments.split_terminator('/').find(|segment| name::dns_subdomain(segment).is_err()) {
        Some(segment) => Err(Flaw::new(EXPECTED, format!("{} is not a lower-case DNS name", quote(segment)))),
        None => Ok(()),
    }
}
