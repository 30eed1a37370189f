//! Validating and mutating webhook configurations.

use super::matching;
use crate::cel::Environment;
use crate::cursor::{Cursor, unique};
use crate::finding::rules;
use crate::format::{Flaw, name};
use crate::meta::{self, ALLOWED_VALUE, DUPLICATE_ITEM, NAME_FORMAT, RANGE, REQUIRED, Scoped, example};

rules! {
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
    meta::webhook_client_config(webhook.field("clientConfig"));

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
