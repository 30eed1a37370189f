//! The grammar of IAM policy documents, which resource schemas describe only as JSON.

use super::evaluated::leading_name;
use super::identifiers::Identifier;
use super::rules::{IDENTIFIER, example};
use super::template::Template;
use crate::cursor::{Cursor, unique};
use crate::document::ValueKind;
use crate::finding::{Finding, rules};
use crate::wording::{self, quote};

rules! {
    /// An IAM policy has statements, each with an `Effect`, an `Action` or `NotAction`, and the principal or resource
    /// that its sort of policy needs. An action is `*` or `service:Name`, and a resource is `*` or an ARN.
    POLICY = Error("cfn-iam-policy", 1, example!(
        "AWS::IAM::ManagedPolicy", "PolicyDocument:", "  Statement: [{Effect: Permit, Action: 's3:GetObject', Resource: '*'}]"
    ));

    /// A statement of a resource's policy names a principal: `*`, an account or an ARN. One of a bucket's policy also
    /// names the bucket's ARN. In IAM's own policies a `Sid` has only letters and digits, and is not repeated.
    STATEMENT = Error("cfn-policy-statement", 2, example!(
        "AWS::S3::BucketPolicy", "Bucket: reports",
        "PolicyDocument: {Statement: [{Effect: Allow, Action: 's3:GetObject', Resource: 'arn:aws:s3:::reports/*'}]}"
    ));
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PolicyType {
    /// Attached to a role, user or group, which is its principal.
    Identity,
    /// Says who may assume a role.
    Trust,
    /// Attached to a bucket. S3 looks at its resources more closely than other services do.
    Bucket,
    /// Attached to what it protects.
    Resource,
}

#[rustfmt::skip]
const STATEMENT_KEYS: [&str; 9] =
    ["Sid", "Effect", "Principal", "NotPrincipal", "Action", "NotAction", "Resource", "NotResource", "Condition"];

pub(super) fn check(template: &Template<'_>, type_name: &str, properties: Cursor<'_>) {
    let (name, sort) = match type_name.strip_prefix("AWS::").unwrap_or_default() {
        "IAM::Role" | "Serverless::Function" => ("AssumeRolePolicyDocument", PolicyType::Trust),
        "IAM::Policy" | "IAM::ManagedPolicy" | "IAM::RolePolicy" | "IAM::UserPolicy" | "IAM::GroupPolicy" => {
            ("PolicyDocument", PolicyType::Identity)
        }
        "SSO::PermissionSet" => ("InlinePolicy", PolicyType::Identity),
        "S3::BucketPolicy" => ("PolicyDocument", PolicyType::Bucket),
        "SNS::TopicPolicy" | "SNS::TopicInlinePolicy" | "SQS::QueuePolicy" | "SQS::QueueInlinePolicy" => {
            ("PolicyDocument", PolicyType::Resource)
        }
        "SecretsManager::ResourcePolicy" | "Kinesis::ResourcePolicy" => ("ResourcePolicy", PolicyType::Resource),
        "EFS::FileSystem" => ("FileSystemPolicy", PolicyType::Resource),
        "Backup::BackupVault" => ("AccessPolicy", PolicyType::Resource),
        "KMS::Key" => ("KeyPolicy", PolicyType::Resource),
        "ECR::Repository" => ("RepositoryPolicyText", PolicyType::Resource),
        "OpenSearchService::Domain" | "Elasticsearch::Domain" => ("AccessPolicies", PolicyType::Resource),
        "IAM::User" | "IAM::Group" => ("", PolicyType::Identity),
        _ => return,
    };
    document(template, properties.entry(name), sort);
    for policy in properties.entry("Policies").items() {
        document(template, policy.entry("PolicyDocument"), PolicyType::Identity);
    }
}

fn kind(value: Cursor<'_>) -> Option<ValueKind> {
    value.node().map(|node| node.kind())
}

/// A value that may be written as one or as a list.
pub(super) fn each(value: Cursor<'_>) -> impl Iterator<Item = Cursor<'_>> {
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

pub(super) fn document(template: &Template<'_>, policy: Cursor<'_>, sort: PolicyType) {
    // A string of JSON is a policy too, and is not read.
    if policy.str().is_some_and(|text| text.is_empty() || text.trim_start().starts_with('{')) || !policy.is_present() {
        return;
    }
    let policy = mapping(policy);
    only_keys(policy, "a policy", &["Version", "Id", "Statement"]);
    scalar(policy.entry("Id"));
    scalar(policy.entry("Version")).one_of(&["2012-10-17", "2008-10-17"], &POLICY);
    each(policy.entry("Statement").required(&POLICY)).for_each(|item| statement(template, mapping(item), sort));
    if matches!(sort, PolicyType::Identity | PolicyType::Trust) {
        let ids = policy.entry("Statement").items().map(|item| item.entry("Sid").nonzero());
        let is_plain = |id: Cursor<'_>| id.str().is_none_or(|text| text.chars().all(char::is_alphanumeric));
        unique(ids.map(|id| id.must_be(is_plain(id), &STATEMENT, || "letters and digits".to_owned())), &STATEMENT);
    }
}

fn statement(template: &Template<'_>, statement: Cursor<'_>, sort: PolicyType) {
    only_keys(statement, "a statement", &STATEMENT_KEYS);
    let either = |names: [&'static str; 2]| names.map(|name| statement.entry(name));
    let [actions, resources, principals] =
        [["Action", "NotAction"], ["Resource", "NotResource"], ["Principal", "NotPrincipal"]].map(either);
    scalar(statement.entry("Sid"));
    scalar(statement.entry("Effect").required(&POLICY)).one_of(&["Allow", "Deny"], &POLICY);
    statement.exactly_one_of(&actions, &POLICY);
    match sort {
        PolicyType::Identity => {
            statement.exactly_one_of(&resources, &POLICY);
            _ = principals.map(|principal| principal.forbidden("in the policy of a role, user or group", &POLICY));
        }
        PolicyType::Trust => {
            statement.exactly_one_of(&principals, &POLICY);
            _ = resources.map(|resource| resource.forbidden("in a trust policy", &POLICY));
        }
        PolicyType::Bucket | PolicyType::Resource => {
            statement.at_most_one_of(&resources, &POLICY);
            statement.exactly_one_of(&principals, &STATEMENT);
        }
    }
    let names = |values: [Cursor<'_>; 2], marker: &str, what: &str| {
        for name in values.into_iter().flat_map(each).map(scalar) {
            let fits = name.str().is_none_or(|text| text == "*" || text.contains(marker) || text.contains("${"));
            name.must_be(fits, &POLICY, || what.to_owned());
        }
    };
    names(actions, ":", "`*` or an action such as `s3:GetObject`");
    if sort == PolicyType::Identity {
        names(resources, "arn:", "`*` or an ARN");
    } else {
        names(resources, "", "a string");
        principals.into_iter().filter(|principal| !principal.is("*")).map(mapping).for_each(principal);
    }
    if sort == PolicyType::Bucket {
        statement.at_least_one_of(&resources, &STATEMENT);
        for name in resources.into_iter().flat_map(each) {
            name.must_be(name.str().is_none_or(|text| text.starts_with("arn:")), &STATEMENT, || "an ARN".to_owned());
        }
    }
    if matches!(sort, PolicyType::Identity | PolicyType::Bucket) {
        ["Resource", "NotResource"].into_iter().for_each(|name| references_yield_arns(template, statement, name));
    }
    principals.into_iter().for_each(|principal| references_yield_arns(template, principal, "AWS"));
    mapping(statement.entry("Condition")).entries().for_each(|(operator, tests)| condition(operator, mapping(tests)));
}

fn principal(principal: Cursor<'_>) {
    only_keys(principal, "a principal", &["AWS", "Service", "Federated", "CanonicalUser"]);
    principal.entries().flat_map(|(_, names)| each(names)).for_each(|name| _ = scalar(name));
    for name in each(principal.entry("AWS")) {
        // IAM shows a deleted role or user by its unique ID.
        let is_id = |text: &str| text.len() >= 12 && text.chars().all(|c| c.is_ascii_digit() || c.is_ascii_uppercase());
        let fits =
            name.str().is_none_or(|text| text == "*" || text.starts_with("arn:") || is_id(text) || text.contains("${"));
        name.must_be(fits, &STATEMENT, || "`*`, an account's ID or an ARN".to_owned());
    }
}

/// Objects to each value of the field that starts with a resource's name, URL or ID.
fn references_yield_arns(template: &Template<'_>, parent: Cursor<'_>, field: &str) {
    let values = parent.node().and_then(|node| node.get(field)).into_iter().flat_map(|node| node.items().chain([node]));
    for value in values.filter(|value| value.kind() == ValueKind::Unknown) {
        let identifier = leading_name(value.text()).and_then(|(dotted, _)| Identifier::of(template, dotted));
        // IAM takes the unique ID of a role or user as a principal.
        if let Some(identifier) = identifier.filter(|it| it.lacks_arn() && (field != "AWS" || it.form != "ID")) {
            let message = format!("{} needs an ARN, but {}", quote(field), identifier.described());
            let finding = Finding::new(&IDENTIFIER, message).at(value);
            parent.scope().push(Finding { help: identifier.help_for("ARN"), ..finding });
        }
    }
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
