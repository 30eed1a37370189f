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
    let policy = policy.replace("string(object.data.key)", "object.data.password + \" is weak\"");
    let map = "{apiVersion: v1, kind: ConfigMap, data: {password: hunter}}";
    assert_eq!(findings(&bound(&policy, ""), map)[0].1, ": *** is weak");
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
    let warnings = RuleSet::from_bytes(file.as_bytes()).unwrap().faults(&Models { kinds: &[], root_of: &|_, _| None });
    assert_eq!(
        warnings.iter().map(|warning| &*warning.message).collect::<Vec<_>>(),
        [
            "policy `p` has no binding, so it checks nothing",
            "the rule files have no policy named `q`",
            "no policy has `ConfigMap` as its `paramKind`, so this object is not used",
        ]
    );
}

fn rules_and_findings(rules: &str, input: &str) -> Vec<String> {
    let findings = RuleSet::from_bytes(rules.as_bytes()).unwrap().findings(input.as_bytes());
    findings.iter().map(|it| format!("{} {} {}: {}", it.severity(), it.rule(), it.path(), it.message())).collect()
}

fn map(metadata: &str) -> String {
    format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{{metadata}}}, data: {{size: '5'}}}}")
}

/// A template with this target, and a constraint with this `spec`.
fn gatekeeper(target: &str, spec: &str) -> String {
    format!(
        "apiVersion: templates.gatekeeper.sh/v1\nkind: ConstraintTemplate\nmetadata: {{name: small}}\nspec:\n  crd:\n    spec:\n      \
         names: {{kind: Small}}\n      validation: {{openAPIV3Schema: {{type: object, properties: {{most: {{type: integer, default: 3}}}}}}}}\n  \
         targets:\n  - {target}\n---\n{{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: Small, metadata: {{name: c}}, spec: {{{spec}}}}}"
    )
}

const SMALL_IN_CEL: &str = "code: [{engine: Rego, source: {rego: broken}}, {engine: K8sNativeValidation, source: {validations: \
    [{expression: 'int(variables.anyObject.data.size) <= variables.params.most', message: large}]}}]";

#[test]
fn a_constraint_has_its_parameters_action_and_match() {
    let found = |spec, metadata| rules_and_findings(&gatekeeper(SMALL_IN_CEL, spec), &map(metadata));
    assert_eq!(found("", "name: a"), ["error c data.size: large"]);
    assert_eq!(found("parameters: {most: 5}", "name: a"), [""; 0]);
    for spec in [
        "enforcementAction: dryrun",
        "enforcementAction: scoped, scopedEnforcementActions: [{action: deny, enforcementPoints: [{name: audit.gatekeeper.sh}]}]",
        "match: {namespaceSelector: {matchLabels: {a: b}}}",
    ] {
        assert_eq!(found(spec, "name: a, namespace: shop"), ["warning c data.size: large"], "{spec}");
    }
    for (matched, is_matched) in [
        ("kinds: [{apiGroups: [''], kinds: [Pod, ConfigMap]}], scope: Namespaced, name: 'we*'", true),
        ("namespaces: ['*op'], excludedNamespaces: [kube-*], labelSelector: {matchLabels: {a: b}}", true),
        ("kinds: [{apiGroups: [apps]}]", false),
        ("scope: Cluster", false),
        ("excludedNamespaces: [sh*]", false),
        ("source: Generated", false),
    ] {
        let rules = gatekeeper(SMALL_IN_CEL, &format!("match: {{{matched}}}"));
        let found = rules_and_findings(&rules, &map("name: web, namespace: shop, labels: {a: b}"));
        assert_eq!(!found.is_empty(), is_matched, "{matched}");
    }
    let error = RuleSet::from_bytes(gatekeeper(SMALL_IN_CEL, "parameters: {mots: 5}").as_bytes()).unwrap_err();
    assert_eq!(error.help(), Some("did you mean `most`?"));
}

#[cfg(feature = "rego")]
#[test]
fn a_templates_rego_has_its_libs_and_the_other_objects() {
    let target = "libs: ['package lib.maps  all(ns) = data.inventory.namespace[ns].v1.ConfigMap']\n    rego: |\n      package small\n      \
        import data.lib.maps\n      violation[{\"msg\": name}] {\n        maps.all(input.review.namespace)[name].data == input.review.object.data\n      }";
    let input = ["name: a", "name: b", "name: c, namespace: other"].map(map).join("\n---\n");
    assert_eq!(rules_and_findings(&gatekeeper(target, ""), &input), ["error c data: b", "error c data: a"]);
    let error = RuleSet::from_bytes(gatekeeper(&target.replace("maps.all", "maps.al"), "").as_bytes()).unwrap_err();
    assert!(error.to_string().starts_with("15:9: there is no function `maps.al`"), "{error}");
}

/// A ClusterPolicy about Pods, with these further keys in its one rule.
fn kyverno(rule: &str) -> String {
    format!(
        "{{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {{name: p}}, spec: {{validationFailureAction: Enforce, rules: \
         [{{name: r, match: {{any: [{{resources: {{kinds: [Pod]}}}}]}}, {rule}}}]}}}}"
    )
}

const NO_HOST_PID: &str =
    "validate: {message: refused, cel: {expressions: [{expression: '!has(object.spec.hostPID)'}]}}";
const POD: &str =
    "{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: shop, labels: {tier: web}}, spec: {hostPID: true}}";
const CRON_JOB: &str = "{apiVersion: batch/v1, kind: CronJob, metadata: {name: a}, spec: {jobTemplate: {spec: {template: {spec: {hostPID: true}}}}}}";

#[test]
fn a_rule_about_pods_is_derived_for_their_controllers() {
    let in_template = ["error p spec.jobTemplate.spec.template.spec.hostPID: refused"];
    assert_eq!(rules_and_findings(&kyverno(NO_HOST_PID), CRON_JOB), in_template);
    let only = "name: p, annotations: {pod-policies.kyverno.io/autogen-controllers: 'Deployment,Job'}";
    for rules in [
        kyverno(NO_HOST_PID).replace("name: p", only),
        kyverno(&format!("exclude: {{resources: {{names: [b]}}}}, {NO_HOST_PID}")),
    ] {
        assert_eq!(
            (rules_and_findings(&rules, CRON_JOB).len(), rules_and_findings(&rules, POD).len()),
            (0, 1),
            "{rules}"
        );
    }
    let policy = "{apiVersion: policies.kyverno.io/v1, kind: ValidatingPolicy, metadata: {name: p}, spec: {matchConstraints: \
        {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}, \
        validations: [{expression: '!has(object.spec.hostPID)', message: refused}]}}";
    assert_eq!(rules_and_findings(policy, CRON_JOB), in_template);
    let exception = "{apiVersion: policies.kyverno.io/v1, kind: PolicyException, metadata: {name: e}, spec: {policyRefs: \
        [{name: p, kind: ValidatingPolicy}], matchConditions: [{name: c, expression: \"object.kind == 'Pod'\"}]}}";
    assert_eq!(
        rules_and_findings(&format!("{policy}\n---\n{exception}"), &format!("{POD}\n---\n{CRON_JOB}")),
        in_template
    );
}

#[test]
fn exclusions_preconditions_exceptions_and_mutations_spare_an_object() {
    let severity = |rules: String| findings(&rules, POD).first().map(|(severity, _)| *severity);
    let with = |keys: &str| severity(kyverno(&format!("{keys}, {NO_HOST_PID}")));
    let condition = |key, test| format!("preconditions: {{all: [{{key: \"{{{{ {key} }}}}\", {test}}}]}}");
    assert_eq!(
        with("exclude: {any: [{resources: {namespaces: ['sh?p'], selector: {matchLabels: {tier: 'w*'}}}}]}"),
        None
    );
    assert_eq!(with("exclude: {clusterRoles: [admin]}"), Some(Severity::Warning));
    assert_eq!(with("celPreconditions: [{name: c, expression: \"object.metadata.name == 'b'\"}]"), None);
    assert_eq!(
        with(&condition("request.operation || 'BACKGROUND'", "operator: NotEquals, value: DELETE")),
        Some(Severity::Error)
    );
    assert_eq!(with(&condition("request.object.metadata.labels.tier", "operator: AnyIn, value: [db]")), None);

    let beside = |other: &str| severity(format!("{}\n---\n{other}", kyverno(NO_HOST_PID)));
    let exception = "{apiVersion: kyverno.io/v2, kind: PolicyException, metadata: {name: e}, spec: {exceptions: \
        [{policyName: p, ruleNames: [r]}], match: {any: [{resources: {names: [a]}}]}}}";
    assert_eq!((beside(exception), beside(&exception.replace("[r]", "[autogen-r]"))), (None, Some(Severity::Error)));
    let webhook = "{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: w}, webhooks: \
        [{name: w.example.com, rules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}]}";
    assert_eq!(
        (beside(webhook), beside(&webhook.replace("pods", "services"))),
        (Some(Severity::Warning), Some(Severity::Error))
    );
    let audited =
        NO_HOST_PID.replace("message: refused", "failureActionOverrides: [{action: Audit, namespaces: [shop]}]");
    assert_eq!(severity(kyverno(&audited)), Some(Severity::Warning));
}

#[test]
fn a_policy_that_cannot_be_run_says_what_it_uses() {
    let condition = |operator: &str, value: &str| {
        format!(
            "preconditions: [{{key: '{{{{ request.object.a }}}}', operator: {operator}, value: {value}}}], {NO_HOST_PID}"
        )
    };
    for (rule, used) in [
        ("validate: {pattern: {a: b}}", "`validate.pattern`"),
        ("mutate: {patchesJson6902: x}", "`mutate`"),
        ("verifyImages: [{}]", "`verifyImages`"),
        (&format!("context: [{{name: a}}], {NO_HOST_PID}"), "`context`"),
        (
            &format!("preconditions: [{{key: '{{{{ length(a) }}}}', operator: Equals, value: 1}}], {NO_HOST_PID}"),
            "`'{{ length",
        ),
        (&condition("GreaterThan", "1h"), "`1h` in a condition"),
        (&condition("AnyIn", "1-5"), "`1-5` in a condition"),
        (
            "validate: {cel: {expressions: [{expression: \"resource.List('v1', 'pods', '') == 1\"}]}}",
            "`resource`, which needs a cluster",
        ),
    ] {
        let error = RuleSet::from_bytes(kyverno(rule).as_bytes()).unwrap_err();
        assert!(error.message().starts_with(&format!("the policy `p` cannot be run: it uses {used}")), "{error}");
    }
}

#[test]
fn a_pod_security_standard_spares_only_what_is_excluded() {
    let rules = |exclude: &str| {
        format!(
            "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {{name: safe}}\nspec: {{rules: [{{name: a, \
             match: {{any: [{{resources: {{kinds: [Pod]}}}}]}}, validate: {{podSecurity: {{level: baseline, exclude: [{exclude}]}}}}}}]}}"
        )
    };
    let job = "apiVersion: batch/v1\nkind: Job\nmetadata: {name: a}\nspec: {template: {spec: {restartPolicy: Never, hostPID: true, \
               containers: [{name: a, image: vpn, securityContext: {capabilities: {add: [NET_ADMIN, SYS_TIME]}}}]}}}";
    let added = "controlName: Capabilities, restrictedField: 'spec.containers[*].securityContext.capabilities.add'";
    for (exclude, left) in [
        (String::new(), 3),
        ("{controlName: Host Namespaces}".to_owned(), 2),
        ("{controlName: Capabilities}, {controlName: Capabilities, images: [web]}".to_owned(), 3),
        ("{controlName: Capabilities, images: ['v*']}".to_owned(), 1),
        (format!("{{{added}, images: ['*'], values: ['NET_*']}}"), 2),
        (format!("{{{}, images: ['*'], values: ['*']}}", added.replace(".add", ".drop")), 3),
    ] {
        assert_eq!(findings(&rules(&exclude), job).len(), left, "{exclude}");
    }
    assert!(crate::rules::RuleSet::from_bytes(rules("{controlName: Capabilites}").as_bytes()).is_err());
}
