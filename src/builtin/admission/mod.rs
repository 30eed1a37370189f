//! What extends the API server: webhooks, admission policies and aggregated APIs.

mod api_service;
mod binding;
mod matching;
mod policy;
mod webhook;

use crate::cursor::Cursor;
use crate::finding::Rule;

pub(super) static RULES: &[&[&Rule]] =
    &[super::expression::RULES, api_service::RULES, binding::RULES, matching::RULES, webhook::RULES];

pub(super) fn check_for(api_version: &str, kind: &str) -> Option<fn(Cursor<'_>)> {
    Some(match (api_version.split_once('/')?.0, kind) {
        ("apiregistration.k8s.io", "APIService") => api_service::api_service,
        ("admissionregistration.k8s.io", _) => match kind {
            "ValidatingWebhookConfiguration" | "MutatingWebhookConfiguration" => webhook::configuration,
            "ValidatingAdmissionPolicy" => policy::validating_policy,
            "MutatingAdmissionPolicy" => policy::mutating_policy,
            "ValidatingAdmissionPolicyBinding" => binding::validating_binding,
            "MutatingAdmissionPolicyBinding" => binding::mutating_binding,
            _ => return None,
        },
        _ => return None,
    })
}
