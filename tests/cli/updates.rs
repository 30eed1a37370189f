//! The rules of updates and the ways of applying, as they reach a user. `src/update/tests.rs` has the cases.

use crate::harness::Project;
use crate::samples::DEPLOYMENT;

const CRD: &str = include_str!("../../conformance/update-crd.yaml");

fn change(old: &str, new: &str) -> Project {
    Project::with(&[("old/a.yaml", old), ("new/a.yaml", new)])
}

#[test]
fn a_default_that_stays_behind_fails_only_server_side_apply() {
    let project = change(DEPLOYMENT, &format!("{DEPLOYMENT}  strategy: {{type: Recreate}}\n"));
    project.run("new --against old --apply server").expect(1, "error[leftover-field]");
    project.run("new --against old --apply client").expect(0, "0 errors, 0 warnings");
    project.run("new --against old").expect(0, "warning[leftover-field]");
    project.run("new --apply server").expect(0, "0 errors, 0 warnings");
}

#[test]
fn a_large_object_fails_only_client_side_apply() {
    let text =
        format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata: {{a: {}}}\n", "x".repeat(300_000));
    let project = Project::with(&[("a.yaml", &text)]);
    assert_eq!(project.findings("a.yaml"), ["a.yaml:1 too-large-to-apply"]);
    assert_eq!(project.findings("a.yaml --apply client"), ["a.yaml:1 client-side-apply"]);
    assert_eq!(project.findings("a.yaml --apply server"), [""; 0]);
}

#[test]
fn a_crd_of_the_input_sees_the_old_value() {
    let project = change(CRD, &CRD.replace("size: 10", "size: 9"));
    project.run("new").expect(0, "3 valid");
    project.run("new --against old").expect(1, "can only grow: it was `10`, and is now `9`");
}

#[test]
fn a_policy_sees_the_old_object() {
    let policy = "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\nmetadata: {name: owner}\nspec:\n  \
        matchConstraints: {resourceRules: [{operations: [UPDATE], apiGroups: [''], apiVersions: [v1], resources: [configmaps]}]}\n  \
        validations: [{expression: object.data.owner == oldObject.data.owner}]\n---\n\
        apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding\nmetadata: {name: owner}\n\
        spec: {policyName: owner, validationActions: [Deny]}\n";
    let owned = |owner| format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata: {{owner: {owner}}}\n");
    let project = change(&owned("shop"), &owned("ops"));
    project.write("policy.yaml", policy);
    project.run("new --rules policy.yaml").expect(0, "1 valid");
    project.run("new --rules policy.yaml --against old").expect(1, "error[owner]");
}

#[test]
fn neither_value_of_a_password_is_shown() {
    let job = |password| {
        let container = format!("{{name: a, image: a, env: [{{name: DB_PASSWORD, value: {password}}}]}}");
        let spec = format!("{{template: {{spec: {{restartPolicy: Never, containers: [{container}]}}}}}}");
        format!("apiVersion: batch/v1\nkind: Job\nmetadata: {{name: a}}\nspec: {spec}\n")
    };
    let ran = change(&job("hunter2"), &job("hunter3")).run("new --against old");
    assert!(!ran.expect(1, "has another value").stdout.contains("hunter"), "{}", ran.stdout);
}
