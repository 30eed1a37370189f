//! Validating and mutating webhook configurations.

use super::matching;
use crate::cel::Environment;
use crate::cursor::{Cursor, unique};
use crate::finding::rules;
use crate::format::{Flaw, name, url};
use crate::meta::{self, ALLOWED_VALUE, DUPLICATE_ITEM, EXCLUSIVE_FIELDS, NAME_FORMAT, RANGE, REQUIRED, Scoped};
use crate::meta::{VALUE_FORMAT, example};

rules! {
    /// A webhook's `url` is `https://host[:port][/path]`, with no user, query or fragment.
    WEBHOOK_URL = Error("webhook-url", 1, example!(
        "admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration",
        "webhooks:",
        "- name: check.example.com",
        "  admissionReviewVersions: [v1]",
        "  sideEffects: None",
        "  clientConfig: {url: 'http://example.com/check'}",
    ));

    /// A webhook must understand a version of AdmissionReview that the server sends: `v1` or `v1beta1`.
    REVIEW_VERSIONS = Error("admission-review-version", 1, example!(
        "admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration",
        "webhooks:",
        "- name: check.example.com",
        "  admissionReviewVersions: [v2]",
        "  sideEffects: None",
        "  clientConfig: {url: 'https://example.com/check'}",
    ));
}

pub(super) fn configuration(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), name::dns_subdomain, Scoped::Cluster);
    let webhooks = object.field("webhooks");
    webhooks.items().for_each(webhook);
    unique(webhooks.items().map(|webhook| webhook.field("name").nonzero()), &DUPLICATE_ITEM);
}

fn webhook(webhook: Cursor<'_>) {
    webhook.field("name").nonzero().required(&REQUIRED).conforms(webhook_name, &NAME_FORMAT);
    webhook.field("failurePolicy").one_of(&["Fail", "Ignore"], &ALLOWED_VALUE);
    webhook.field("sideEffects").required(&REQUIRED).one_of(&["None", "NoneOnDryRun"], &ALLOWED_VALUE);
    webhook.field("reinvocationPolicy").one_of(&["Never", "IfNeeded"], &ALLOWED_VALUE);
    webhook.field("timeoutSeconds").within(1..=30, &RANGE);
    review_versions(webhook.field("admissionReviewVersions"));
    client_config(webhook.field("clientConfig"));

    webhook.field("rules").items().for_each(|rule| matching::rule(rule, matching::OPERATIONS));
    matching::selection(webhook);
    webhook.field("matchConditions").if_present(|conditions| {
        matching::conditions(conditions, &Environment::new(webhook.scope().version()).admission().authorizer());
    });
}

fn webhook_name(text: &str) -> Result<(), Flaw> {
    name::dns_subdomain(text)?;
    if text.split('.').count() >= 3 {
        return Ok(());
    }
    Err(Flaw::new("a webhook's name", "it needs at least three parts, as in `check.example.com`"))
}

fn review_versions(versions: Cursor<'_>) {
    let versions = versions.nonzero().required(&REQUIRED);
    for version in versions.items() {
        version.conforms(name::dns_1035_label, &NAME_FORMAT);
    }
    unique(versions.items(), &DUPLICATE_ITEM);
    let may_be_known = |version: Cursor<'_>| version.is_unknown() || version.is("v1") || version.is("v1beta1");
    versions.fail_if(!versions.items().any(may_be_known), &REVIEW_VERSIONS, || {
        "`admissionReviewVersions` must include `v1` or `v1beta1`".to_owned()
    });
}

fn client_config(config: Cursor<'_>) {
    let (url, service) = (config.field("url"), config.field("service"));
    config.exactly_one_of(&[url, service], &EXCLUSIVE_FIELDS);
    if service.is_absent() {
        url.conforms(webhook_url, &WEBHOOK_URL);
    } else if url.is_absent() {
        service_reference(service);
        service.field("path").conforms(service_path, &VALUE_FORMAT);
    }
}

pub(super) fn service_reference(service: Cursor<'_>) {
    service.field("name").nonzero().required(&REQUIRED);
    service.field("namespace").nonzero().required(&REQUIRED);
    service.field("port").within(1..=65535, &RANGE);
}

fn webhook_url(text: &str) -> Result<(), Flaw> {
    let url = url::parse(text)?;
    let reason = match () {
        () if !url.scheme.eq_ignore_ascii_case("https") => "it must start with `https://`",
        () if url.host.is_empty() => "it has no host",
        () if url.user.is_some() => "it cannot name a user",
        () if !url.query.is_empty() => "it cannot have a query",
        () if !url.fragment.is_empty() => "it cannot have a fragment",
        () => return Ok(()),
    };
    Err(Flaw::new("a webhook's URL", reason))
}

fn service_path(path: &str) -> Result<(), Flaw> {
    const EXPECTED: &str = "a webhook's path";
    if matches!(path, "" | "/") {
        return Ok(());
    }
    let segments = path.strip_prefix('/').ok_or_else(|| Flaw::new(EXPECTED, "it must start with `/`"))?;
    segments.strip_suffix('/').unwrap_or(segments).split('/').try_for_each(|segment| {
        name::dns_subdomain(segment)
            .map_err(|flaw| Flaw::new(EXPECTED, format!("each part must be a DNS name, and in one, {}", flaw.reason)))
    })
}
