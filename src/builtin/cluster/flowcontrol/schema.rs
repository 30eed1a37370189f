//! FlowSchema.

use serde_json::{Value, json};

use super::mandatory::{MANDATORY_OBJECT, fixed_spec};
use crate::cursor::Cursor;
use crate::format::{Flaw, name};
use crate::meta::{
    ALLOWED_VALUE, EXCLUSIVE_FIELDS, FORBIDDEN_FIELD, NAME_FORMAT, RANGE, REQUIRED, Scoped, VALUE_FORMAT, dns_named,
    required,
};

const VERBS: &[&str] =
    &["*", "get", "list", "watch", "create", "update", "patch", "delete", "deletecollection", "proxy"];

pub(crate) fn flow_schema(object: Cursor<'_>) {
    dns_named(object, Scoped::Cluster);
    let (name, spec) = (object.field("metadata").field("name"), object.field("spec"));
    let precedence = spec.field("matchingPrecedence").nonzero().within(1..=10000, &RANGE);
    let is_reserved = precedence.int() == Some(1) && name.str_or("").is_some_and(|name| name != "exempt");
    precedence
        .fail_if(is_reserved, &MANDATORY_OBJECT, || "the precedence 1 is reserved for the schema `exempt`".into());
    spec.field("distinguisherMethod").if_present(|method| {
        required(method, "type").one_of(&["ByUser", "ByNamespace"], &ALLOWED_VALUE);
    });
    required(spec.field("priorityLevelConfiguration"), "name").conforms(name::dns_subdomain, &NAME_FORMAT);
    spec.field("rules").items().for_each(policy_rule);
    if let Some(fixed) = name.str().and_then(mandatory_spec) {
        fixed_spec(object, &fixed);
    }
}

fn policy_rule(rule: Cursor<'_>) {
    required(rule, "subjects").items().for_each(subject);
    let (resources, others) = (rule.field("resourceRules").nonzero(), rule.field("nonResourceRules").nonzero());
    rule.at_least_one_of(&[resources, others], &REQUIRED);
    resources.items().for_each(resource_rule);
    others.items().for_each(non_resource_rule);
}

fn subject(subject: Cursor<'_>) {
    let kinds = [("ServiceAccount", "serviceAccount"), ("User", "user"), ("Group", "group")];
    let kind = required(subject, "kind").one_of(&kinds.map(|(kind, _)| kind), &ALLOWED_VALUE);
    let Some((_, chosen)) = kinds.into_iter().find(|(name, _)| kind.is(name)) else { return };
    let mut others = kinds.into_iter().filter(|&(_, field)| field != chosen).map(|(_, field)| subject.field(field));
    if let Some(other) = others.find(|other| other.is_present()) {
        other
            .report(
                &FORBIDDEN_FIELD,
                format!("a subject of kind {} takes `{chosen}`, not {}", kind.shown(), other.name()),
            )
            .related(kind, "the subject's kind");
        return;
    }
    subject.field(chosen).required(&REQUIRED).if_present(|details| {
        let name = required(details, "name");
        if kind.is("ServiceAccount") {
            name.only_if(!name.is("*")).conforms(name::dns_subdomain, &NAME_FORMAT);
            required(details, "namespace").conforms(name::dns_label, &NAME_FORMAT);
        }
    });
}

fn resource_rule(rule: Cursor<'_>) {
    verbs(rule);
    wildcard_alone(required(rule, "apiGroups"));
    wildcard_alone(required(rule, "resources"));
    let namespaces = rule.field("namespaces").nonzero();
    if namespaces.is_absent() && rule.field("clusterScope").nonzero().is_absent() {
        namespaces.report_missing(&REQUIRED).help("list namespaces or `*`, or set `clusterScope: true`");
    }
    for namespace in wildcard_alone(namespaces).items().filter(|item| !item.is("*")) {
        namespace.conforms(name::dns_label, &NAME_FORMAT);
    }
}

fn non_resource_rule(rule: Cursor<'_>) {
    verbs(rule);
    for url in wildcard_alone(required(rule, "nonResourceURLs")).items().filter(|item| !item.is("*")) {
        url.conforms(url_pattern, &VALUE_FORMAT);
    }
}

fn verbs(rule: Cursor<'_>) {
    for verb in wildcard_alone(required(rule, "verbs")).items() {
        verb.one_of(VERBS, &ALLOWED_VALUE);
    }
}

fn wildcard_alone(list: Cursor<'_>) -> Cursor<'_> {
    list.fail_if(list.len() > 1 && list.items().any(|item| item.is("*")), &EXCLUSIVE_FIELDS, || {
        format!("`*` matches everything, so it must be the only item of {}", list.name())
    })
}

fn url_pattern(text: &str) -> Result<(), Flaw> {
    let reason = if !text.starts_with('/') {
        "it must start with `/`"
    } else if text.contains(' ') || text.contains("//") {
        "it cannot contain a space or `//`"
    } else if text.strip_suffix("/*").unwrap_or(text).contains('*') {
        "`*` can only be its whole last segment"
    } else {
        return Ok(());
    };
    Err(Flaw::new("a URL pattern", reason))
}

fn mandatory_spec(name: &str) -> Option<Value> {
    let (precedence, groups): (_, &[&str]) = match name {
        "exempt" => (1, &["system:masters"]),
        "catch-all" => (10000, &["system:unauthenticated", "system:authenticated"]),
        _ => return None,
    };
    let subjects: Vec<_> = groups.iter().map(|group| json!({"kind": "Group", "group": {"name": group}})).collect();
    let all = json!(["*"]);
    Some(json!({
        "priorityLevelConfiguration": {"name": name},
        "matchingPrecedence": precedence,
        "distinguisherMethod": {"type": (name == "catch-all").then_some("ByUser")},
        "rules": [{
            "subjects": subjects,
            "resourceRules": [{"verbs": all, "apiGroups": all, "resources": all, "clusterScope": true, "namespaces": all}],
            "nonResourceRules": [{"verbs": all, "nonResourceURLs": all}],
        }],
    }))
}
