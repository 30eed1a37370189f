//! The group `rbac.authorization.k8s.io`: roles and their bindings.

use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name;
use crate::meta::{self, ALLOWED_VALUE, NAME_FORMAT, REQUIRED, Scoped, example, required};

rules! {
    /// A rule of a role is either for resources, with `apiGroups` and `resources`, or for `nonResourceURLs`. Only a
    /// ClusterRole can have the second sort.
    POLICY_RULE = Error("rbac-rule", 1, example!(
        "rbac.authorization.k8s.io/v1", "Role", "rules:", "  - {resources: [pods], verbs: [get]}"
    ));

    /// A ServiceAccount subject has no `apiGroup`, and in a ClusterRoleBinding it needs a `namespace`.
    SUBJECT = Error("rbac-subject", 1, example!(
        "rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "roleRef: {kind: ClusterRole, name: view}", "subjects:",
        "  - {kind: ServiceAccount, name: web}"
    ));
}

const GROUP: &str = "rbac.authorization.k8s.io";

pub(super) fn role(object: Cursor<'_>, scoped: Scoped) {
    meta::object_meta(object.field("metadata"), name::path_segment, scoped);
    for rule in object.field("rules").items() {
        policy_rule(rule, scoped);
    }
}

pub(super) fn cluster_role(object: Cursor<'_>) {
    role(object, Scoped::Cluster);
    let aggregation = object.field("aggregationRule");
    aggregation.if_present(|rule| required(rule, "clusterRoleSelectors").items().for_each(meta::label_selector));
}

fn policy_rule(rule: Cursor<'_>, scoped: Scoped) {
    let set = |name| rule.field(name).nonzero();
    set("verbs").required(&REQUIRED);
    let (urls, groups, resources) = (set("nonResourceURLs"), set("apiGroups"), set("resources"));
    if urls.is_absent() {
        if groups.is_absent() {
            groups.report_missing(&POLICY_RULE).help("for the core group, write `apiGroups: [\"\"]`");
        }
        resources.required(&POLICY_RULE);
    } else if scoped == Scoped::Namespaced {
        urls.forbidden("in a Role, only in a ClusterRole", &POLICY_RULE);
    } else if let Some(other) = [resources, groups, set("resourceNames")].into_iter().find(|field| field.is_present()) {
        urls.report(&POLICY_RULE, format!("`nonResourceURLs` and {} cannot be in the same rule", other.name()))
            .related(other, "this is for resources")
            .help("split the rule in two");
    }
}

pub(super) fn binding(object: Cursor<'_>, scoped: Scoped) {
    meta::object_meta(object.field("metadata"), name::path_segment, scoped);
    object.field("roleRef").required(&REQUIRED).if_present(|reference| role_ref(reference, scoped));
    for item in object.field("subjects").items() {
        subject(item, scoped);
    }
}

fn role_ref(reference: Cursor<'_>, scoped: Scoped) {
    let kinds: &[&str] = if scoped == Scoped::Cluster { &["ClusterRole"] } else { &["Role", "ClusterRole"] };
    reference.field("apiGroup").nonzero().one_of(&[GROUP], &ALLOWED_VALUE);
    required(reference, "kind").one_of(kinds, &ALLOWED_VALUE);
    required(reference, "name").conforms(name::path_segment, &NAME_FORMAT);
}

fn subject(subject: Cursor<'_>, scoped: Scoped) {
    let (name, group) = (required(subject, "name"), subject.field("apiGroup").nonzero());
    let kind = required(subject, "kind").one_of(&["ServiceAccount", "User", "Group"], &ALLOWED_VALUE);
    if kind.is("ServiceAccount") {
        name.conforms(name::dns_subdomain, &NAME_FORMAT);
        group.forbidden("for a ServiceAccount, which is in the core group", &SUBJECT);
        let namespace = subject.field("namespace").nonzero();
        namespace.fail_if(scoped == Scoped::Cluster && namespace.is_absent(), &SUBJECT, || {
            "a ServiceAccount needs a `namespace` in a ClusterRoleBinding".into()
        });
    } else if kind.is_present() {
        group.one_of(&[GROUP], &ALLOWED_VALUE);
    }
}
