use crate::rules::{Models, RuleSet};
use crate::{Schema, Severity};

/// A policy on every kind of version `v1`, with these lines in its `spec`, bound with these.
fn bound(policy: &str, binding: &str) -> String {
    format!(
        "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\nmetadata: {{name: p}}\nspec:\n  \
         matchConstraints: {{resourceRules: [{{operations: ['*'], apiGroups: ['*'], apiVersions: [v1], resources: ['*']}}]}}\n  \
         {policy}\n---\napiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding\n\
         metadata: {{name: b}}\nspec:\n  policyName: p\n  validationActions: [Deny]\n  {binding}\n"
    )
}

fn findings(rules: &str, input: &str) -> Vec<(Severity, String)> {
    let findings = RuleSet::from_bytes(rules.as_bytes()).unwrap().findings(input.as_bytes());
    findings.iter().map(|finding| (finding.severity(), format!("{}: {}", finding.path(), finding.message()))).collect()
}

const REFUSE: &str = "validations: [{expression: 'false', message: refused}]";
const IN_SHOP: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}}";

fn shop(labels: &str) -> String {
    format!("{IN_SHOP}\n---\n{{apiVersion: v1, kind: Namespace, metadata: {{name: shop, labels: {{{labels}}}}}}}")
}

/// The same cases are put to a real server in `tests/server/policies.rs`.
#[test]
fn verdicts_are_the_servers() {
    let rules = include_str!("../../../testdata/policies/rules.yaml");
    for object in include_str!("../../../testdata/policies/objects.yaml").split("---\n").skip(1) {
        let label = object.lines().next().unwrap().trim_start_matches("# ");
        let (verdict, message) = label.split_once(' ').unwrap_or((label, ""));
        let found = findings(rules, object);
        let severity = found.first().map(|(severity, _)| *severity);
        let expected =
            [("deny", Severity::Error), ("warn", Severity::Warning)].into_iter().find(|(word, _)| *word == verdict);
        assert_eq!(severity, expected.map(|(_, severity)| severity), "{found:?}\n{object}");
        assert!(found.len() <= 1 && found.iter().all(|(_, said)| said.contains(message)), "{found:?}\n{object}");
    }
}

#[test]
fn a_namespace_of_the_input_counts_and_an_unknown_one_only_warns() {
    let rules = bound(
        REFUSE,
        "matchResources: {namespaceSelector: {matchLabels: {level: strict}}, excludeResourceRules: \
        [{operations: ['*'], apiGroups: [''], apiVersions: [v1], resources: [namespaces]}]}",
    );
    assert_eq!(findings(&rules, &shop("level: strict")), [(Severity::Error, ": refused".to_owned())]);
    assert_eq!(findings(&rules, &shop("level: lax")), []);
    assert_eq!(findings(&rules, IN_SHOP), [(Severity::Warning, ": refused".to_owned())]);

    let rules = bound(
        "validations: [{expression: \"namespaceObject == null || namespaceObject.metadata.labels.level == 'lax'\"}]",
        "",
    );
    assert_eq!(findings(&rules, &shop("level: lax")), []);
    assert_eq!(findings(&rules, &shop("level: strict"))[0].0, Severity::Error);
    assert!(findings(&rules, IN_SHOP)[0].1.contains("cannot be checked offline: it needs the Namespace"));
}

#[test]
fn what_needs_a_cluster_is_a_warning() {
    for policy in [
        "validations: [{expression: \"request.userInfo.username == 'admin'\"}]",
        "validations: [{expression: \"authorizer.path('/').check('get').allowed()\"}]",
        &format!("matchConditions: [{{name: user, expression: \"request.userInfo.username != 'admin'\"}}]\n  {REFUSE}"),
    ] {
        let found = findings(&bound(policy, ""), IN_SHOP);
        assert!(
            matches!(&found[..], [(Severity::Warning, said)] if said.contains("cannot be checked offline")),
            "{found:?}"
        );
    }
    let scaler = "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a}}";
    assert!(findings(&bound(REFUSE, ""), scaler)[0].1.contains("another version"));
}

#[test]
fn a_finding_stands_at_the_field_that_the_expression_reads() {
    let policy = "variables: [{name: level, expression: object.data.level}]\n  \
                  validations: [{expression: \"!has(object.data) || variables.level == 'info'\", message: refused}]";
    let list = "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, data: {level: debug}}]}";
    assert_eq!(findings(&bound(policy, ""), list), [(Severity::Error, "items[0].data.level: refused".to_owned())]);
}

#[test]
fn a_computed_message_never_shows_a_secret() {
    let policy = "validations: [{expression: 'false', messageExpression: 'string(object.data.key)', message: refused}]";
    assert_eq!(findings(&bound(policy, ""), "{apiVersion: v1, kind: Secret, data: {key: YQ==}}")[0].1, ": refused");
}

#[test]
fn faulty_and_idle_policies_are_reported() {
    for (policy, fault) in [
        ("validations: [{expression: 'object.a <'}]", "6:30: this expression does not compile"),
        ("validations: [{expression: 'params.a == 1'}]", "6:30: this expression does not compile"),
        ("validation: []", "6:3: the `spec` of a policy has no key `validation`; did you mean `validations`?"),
    ] {
        let error = RuleSet::from_bytes(bound(policy, "").as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with(fault), "{error}");
    }
    let file = format!("{}---\n{IN_SHOP}", bound(REFUSE, "").replace("policyName: p", "policyName: q"));
    let warnings =
        RuleSet::from_bytes(file.as_bytes()).unwrap().warnings(&Models { kinds: &[], root_of: &|_, _| None });
    assert_eq!(
        warnings.iter().map(|warning| &*warning.message).collect::<Vec<_>>(),
        [
            "policy `p` has no binding, so it checks nothing",
            "the rule files have no policy named `q`",
            "no policy has `ConfigMap` as its `paramKind`, so this object is not used",
        ]
    );
}
