//! Policies that a cluster's targets deploy apply to that cluster, with no flag.

use crate::harness::Project;

const POLICY: &str = "\
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: few-replicas}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}]
  validations: [{expression: object.spec.replicas <= 3, message: at most three replicas}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: few-replicas}
spec: {policyName: few-replicas, validationActions: [Deny]}
";

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 5
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: web}]}
";

/// Two overlays of one base, of which only `prod` deploys `policy`.
fn shop(policy: &str) -> Project {
    Project::with(&[
        ("base/kustomization.yaml", "resources: [web.yaml]\n"),
        ("base/web.yaml", WEB),
        ("dev/kustomization.yaml", "resources: [../base]\n"),
        ("prod/kustomization.yaml", "resources: [../base, policy.yaml]\n"),
        ("prod/policy.yaml", policy),
    ])
}

#[test]
fn a_policy_judges_its_own_cluster_alone() {
    let project = shop(POLICY);
    assert_eq!(project.findings("."), ["./base/web.yaml:5 few-replicas spec.replicas"]);
    project.run(".").expect(1, "prod");
    project.run("-k dev").expect(0, "");
    project.run("base/web.yaml prod/policy.yaml --no-targets").expect(0, "");
}

#[test]
fn a_value_of_the_wrong_type_is_one_finding() {
    let project = shop(POLICY);
    project.write("base/web.yaml", WEB.replace("replicas: 5", "replicas: many"));
    assert_eq!(project.findings("."), ["./base/web.yaml:5 wrong-type spec.replicas"]);
}

#[test]
fn its_name_serves_as_any_rule_id_does() {
    let project = shop(POLICY);
    project.run("explain few-replicas").expect(0, "few-replicas (error, one of your own)");
    project.write(".validate.yaml", "severity: {few-replicas: warning}\n");
    project.run(".").expect(0, "warning[few-replicas]");
    project.write(".validate.yaml", "severity: {few-replica: warning}\n");
    project.run(".").expect(2, "did you mean `few-replicas`");
    project.write(".validate.yaml", "acknowledge: [{rule: few-replicas, reason: a sale}]\n");
    project.run(". --deny-warnings").expect(0, "1 acknowledged");
    project.write(".validate.yaml", "");
    project.write("base/web.yaml", WEB.replace("replicas: 5", "replicas: 5 # validate: ignore few-replicas -- a sale"));
    project.run(". --deny-warnings").expect(0, "1 acknowledged");
}

#[test]
fn one_that_is_also_a_rule_file_speaks_once() {
    assert_eq!(shop(POLICY).findings(". --rules prod/policy.yaml").len(), 1);
}

#[test]
fn one_that_cannot_be_run_is_listed_as_unchecked() {
    let policy = "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {name: teams}\nspec:\n  rules:\n  - name: a\n    \
                  match: {any: [{resources: {kinds: [Pod]}}]}\n    validate: {pattern: {metadata: {labels: {team: '?*'}}}}\n";
    shop(policy).run(". --ignore-missing-schemas -v").expect(0, "a policy that cannot be run").expect(0, "teams");
}

#[test]
fn a_mutating_webhook_makes_a_violation_a_warning() {
    let webhook = "---\napiVersion: admissionregistration.k8s.io/v1\nkind: MutatingWebhookConfiguration\n\
                   metadata: {name: scaler}\nwebhooks:\n- name: scaler.example.com\n  sideEffects: None\n  \
                   admissionReviewVersions: [v1]\n  clientConfig: {url: 'https://scaler.example.com'}\n  \
                   rules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]\n";
    shop(&format!("{POLICY}{webhook}")).run(".").expect(0, "may change the object before the policy sees it");
}
