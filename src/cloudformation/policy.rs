//! The grammar of IAM policy documents, which resource schemas describe only as JSON.

use super::catalogue::example;
use crate::cursor::Cursor;
use crate::document::ValueKind;
use crate::finding::rules;
use crate::wording::{self, quote};

rules! {
    /// An IAM policy has statements, each with an `Effect`, an `Action` or `NotAction`, and the principal or resource
    /// that its sort of policy needs. An action is `*` or `service:Name`, and a resource is `*` or an ARN.
    POLICY = Error("cfn-iam-policy", 1, example!(
        "AWS::IAM::ManagedPolicy", "PolicyDocument:", "  Statement: [{Effect: Permit, Action: 's3:GetObject', Resource: '*'}]"
    ));
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    /// Attached to a role, user or group, which is its principal.
    Identity,
    /// Says who may assume a role.
    Trust,
    /// Attached to what it protects.
    Resource,
}

#[rustfmt::skip]
const STATEMENT_KEYS: [&str; 9] =
    ["Sid", "Effect", "Principal", "NotPrincipal", "Action", "NotAction", "Resource", "NotResource", "Condition"];

pub(super) fn check(type_name: &str, properties: Cursor<'_>) {
    let (name, sort) = match type_name.strip_prefix("AWS::").unwrap_or_default() {
        "IAM::Role" => ("AssumeRolePolicyDocument", Sort::Trust),
        "IAM::Policy" | "IAM::ManagedPolicy" | "IAM::RolePolicy" | "IAM::UserPolicy" | "IAM::GroupPolicy" => {
            ("PolicyDocument", Sort::Identity)
        }
        "SSO::PermissionSet" => ("InlinePolicy", Sort::Identity),
        "S3::BucketPolicy" | "SNS::TopicPolicy" | "SQS::QueuePolicy" => ("PolicyDocument", Sort::Resource),
        "KMS::Key" => ("KeyPolicy", Sort::Resource),
        "ECR::Repository" => ("RepositoryPolicyText", Sort::Resource),
        "OpenSearchService::Domain" | "Elasticsearch::Domain" => ("AccessPolicies", Sort::Resource),
        "IAM::User" | "IAM::Group" => ("", Sort::Identity),
        _ => return,
    };
    document(properties.entry(name), sort);
    for policy in properties.entry("Policies").items() {
        document(policy.entry("PolicyDocument"), Sort::Identity);
    }
}

fn kind(value: Cursor<'_>) -> Option<ValueKind> {
    value.node().map(|node| node.kind())
}

/// A value that may be written as one or as a list.
fn each(value: Cursor<'_>) -> impl Iterator<Item = Cursor<'_>> {
    value.items().chain(Some(value).filter(|value| kind(*value).is_some_and(|kind| kind != ValueKind::Array)))
}

fn mapping(value: Cursor<'_>) -> Cursor<'_> {
    value.must_be(kind(value).is_none_or(|kind| kind == ValueKind::Object), &POLICY, || "a mapping".to_owned())
}

fn scalar(value: Cursor<'_>) -> Cursor<'_> {
    value.must_be(value.node().is_none_or(|node| !node.is_collection()), &POLICY, || "a string".to_owned())
}

fn only_keys(value: Cursor<'_>, what: &str, known: &[&str]) {
    for (key, _) in value.entries() {
        let Some(written) = key.str().filter(|written| !known.contains(written)) else { continue };
        let meant = wording::closest(written, known.iter().copied());
        let help = meant.map_or_else(
            || format!("it takes {}", wording::list(known, "and")),
            |meant| format!("did you mean {}?", quote(meant)),
        );
        key.report(&POLICY, format!("{what} has no element {}", key.shown())).help(help);
        if let Some((parent, meant)) = value.node().zip(meant) {
            value.scope().mark_unknown_field(parent, meant);
        }
    }
}

fn document(policy: Cursor<'_>, sort: Sort) {
    // A string of JSON is a policy too, and is not read.
    if policy.str().is_some_and(|text| text.is_empty() || text.trim_start().starts_with('{')) || !policy.is_present() {
        return;
    }
    let policy = mapping(policy);
    only_keys(policy, "a policy", &["Version", "Id", "Statement"]);
    scalar(policy.entry("Id"));
    scalar(policy.entry("Version")).one_of(&["2012-10-17", "2008-10-17"], &POLICY);
    each(policy.entry("Statement").required(&POLICY)).for_each(|item| statement(mapping(item), sort));
}

fn statement(statement: Cursor<'_>, sort: Sort) {
    only_keys(statement, "a statement", &STATEMENT_KEYS);
    let either = |names: [&'static str; 2]| names.map(|name| statement.entry(name));
    let [actions, resources, principals] =
        [["Action", "NotAction"], ["Resource", "NotResource"], ["Principal", "NotPrincipal"]].map(either);
    scalar(statement.entry("Sid"));
    scalar(statement.entry("Effect").required(&POLICY)).one_of(&["Allow", "Deny"], &POLICY);
    statement.exactly_one_of(&actions, &POLICY);
    match sort {
        Sort::Identity => {
            statement.exactly_one_of(&resources, &POLICY);
            _ = principals.map(|principal| principal.forbidden("in the policy of a role, user or group", &POLICY));
        }
        Sort::Trust => {
            statement.exactly_one_of(&principals, &POLICY);
            _ = resources.map(|resource| resource.forbidden("in a trust policy", &POLICY));
        }
        Sort::Resource => statement.at_most_one_of(&resources, &POLICY),
    }
    let names = |values: [Cursor<'_>; 2], marker: &str, what: &str| {
        for name in values.into_iter().flat_map(each).map(scalar) {
            let fits = name.str().is_none_or(|text| text == "*" || text.contains(marker) || text.contains("${"));
            name.must_be(fits, &POLICY, || what.to_owned());
        }
    };
    names(actions, ":", "`*` or an action such as `s3:GetObject`");
    if sort == Sort::Identity {
        names(resources, "arn:", "`*` or an ARN");
    } else {
        names(resources, "", "a string");
        principals.into_iter().filter(|principal| !principal.is("*")).map(mapping).for_each(principal);
    }
    mapping(statement.entry("Condition")).entries().for_each(|(operator, tests)| condition(operator, mapping(tests)));
}

fn principal(principal: Cursor<'_>) {
    only_keys(principal, "a principal", &["AWS", "Service", "Federated", "CanonicalUser"]);
    principal.entries().flat_map(|(_, names)| each(names)).for_each(|name| _ = scalar(name));
}

fn condition(operator: Cursor<'_>, tests: Cursor<'_>) {
    const FAMILIES: [&str; 9] =
        ["string", "numeric", "date", "bool", "binary", "ipaddress", "notipaddress", "arn", "null"];
    let name = operator.str().unwrap_or_default().rsplit(':').next().unwrap_or_default().trim().to_ascii_lowercase();
    let is_known = FAMILIES.iter().any(|family| name.starts_with(family));
    operator.fail_if(!is_known, &POLICY, || {
        format!("{} is no condition operator, such as `StringEquals`", operator.shown())
    });
    tests.entries().flat_map(|(_, values)| each(values)).for_each(|value| _ = scalar(value));
}
