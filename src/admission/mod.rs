//! Will its pods start? What a namespace admits: its Pod Security level, its LimitRanges and its quotas.
//!
//! A Namespace may come after its workloads, and their documents are gone by then. So each object leaves a few
//! [`Facts`] behind, and [`resolve`] joins them once the whole input is read.

mod admin_access;
mod amount;
mod controller_names;
mod defaulted;
mod examples;
mod guard;
mod limit_range;
mod namespace;
mod neighbours;
mod quota;
mod quota_scope;
mod resolve;
mod workload;

use std::sync::Arc;

use smol_str::SmolStr;

pub(crate) use neighbours::Locality;
pub(crate) use resolve::resolve;

use crate::cursor::Cursor;
use crate::document::ValueKind;
use crate::finding::Rule;
use admin_access::AdminAccess;
use guard::Guard;
use workload::Workload;

pub(crate) fn rules() -> impl Iterator<Item = &'static Rule> {
    let all = [controller_names::RULES, limit_range::RULES, namespace::RULES, quota::RULES, resolve::RULES];
    all.into_iter().flatten().chain(admin_access::RULES).copied()
}

/// What is remembered of an object that a namespace admits, or that decides what it admits.
pub(crate) struct Facts {
    namespace: SmolStr,
    role: Role,
}

enum Role {
    Workload(Workload),
    AdminAccess(Box<AdminAccess>),
    Guard(Box<Guard>),
}

/// Checks what needs no other object. The server's own rules come first.
pub(crate) fn check(object: Cursor<'_>, api_version: &str, kind: &str) {
    match (api_version, kind) {
        ("v1", "Namespace") => namespace::check_labels(object.field("metadata").field("labels")),
        ("apps/v1", "StatefulSet") => controller_names::stateful_set(object),
        ("batch/v1", "CronJob") => controller_names::cron_job(object),
        _ => {}
    }
}

/// The facts of a whole object that has been checked. It goes to `default_namespace` unless it names one.
pub(crate) fn visit(
    object: Cursor<'_>,
    (api_version, kind): (&str, &str),
    default_namespace: Option<&str>,
) -> Option<Arc<Facts>> {
    let role = Workload::read(object, api_version, kind)
        .map(Role::Workload)
        .or_else(|| AdminAccess::read(object, api_version, kind).map(|access| Role::AdminAccess(access.into())))
        .or_else(|| Guard::read(object, api_version, kind).map(|guard| Role::Guard(guard.into())))?;
    // A placeholder counts as the name of a namespace, the same wherever it is written alike.
    let written = object.node()?.find(&["metadata", if kind == "Namespace" { "name" } else { "namespace" }]);
    let written = written.filter(|name| name.kind() != ValueKind::Null && !name.text().is_empty());
    let namespace = written.map(|name| name.text()).or(default_namespace).unwrap_or(neighbours::DEFAULT_NAMESPACE);
    Some(Arc::new(Facts { namespace: namespace.into(), role }))
}
