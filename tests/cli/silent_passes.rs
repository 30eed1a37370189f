//! A name that matches nothing, and input that was not checked, never make a run pass.

use crate::harness::Project;
use crate::samples::{CONFIG_MAP, CRD, DEPLOYMENT, TOO_LARGE, misspelt};

const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata: {name: token}\n";

#[test]
fn a_kind_works_as_it_is_meant_or_is_refused() {
    let project = Project::with(&[("secret.yaml", SECRET), ("web.yaml", &misspelt())]);
    for name in ["secrets", "SECRET", "v1/Secret"] {
        project.run(&format!("secret.yaml --reject {name}")).expect(1, "rejected-kind");
    }
    project.run("web.yaml --skip deploy").expect(0, "1 skipped");
    project.run("secret.yaml --reject Secert").expect(2, "did you mean `Secret`?");
    project.run("secret.yaml --reject SealedSecret").expect(0, "1 valid");
}

#[test]
fn local_config_is_still_rejected() {
    let local = SECRET.replace("token", "token, annotations: {config.kubernetes.io/local-config: 'true'}");
    Project::with(&[("secret.yaml", &local)]).run(". --reject Secret").expect(1, "rejected-kind");
}

#[test]
fn other_names_work_or_are_refused() {
    let beta = "apiVersion: flowcontrol.apiserver.k8s.io/v1beta3\nkind: FlowSchema\nmetadata: {name: low}\n\
        spec: {priorityLevelConfiguration: {name: low}}\n";
    let project = Project::with(&[("beta.yaml", beta), ("secret.yaml", SECRET)]);
    project.run("beta.yaml --kubernetes-version 1.31-1.33").expect(1, "(applies to 1.32, 1.33)");
    project.run("secret.yaml --set PORT-A=1").expect(2, "did you mean `PORT_A`?");
    project.run("secret.yaml --enable-api resource.k8s.io/v1bta1").expect(2, "did you mean");
    project.run("secret.yaml --feature-gates ImageVolumes=true").expect(2, "`ImageVolume`");
    project.write(".validate.yml", "reject: [Secret]\n");
    project.run("secret.yaml").expect(1, "rejected-kind");
    project.write(".validate.yaml", "");
    project.run("secret.yaml").expect(2, "keep one");
}

#[test]
fn a_near_miss_of_a_built_in_group_is_no_custom_kind() {
    let verdict = |api_version: &str, kind: &str| {
        let object = format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a}}\n");
        Project::with(&[]).pipe("--ignore-missing-schemas", object).code
    };
    assert_eq!(verdict("apps.k8s.io/v1", "Deployment"), 1);
    assert_eq!(verdict("apps.k8s.io/v1", "Deploymnet"), 1);
    assert_eq!(verdict("rbac.k8s.io/v1", "Role"), 1);
    assert_eq!(verdict("core.k8s.io/v1", "Service"), 1);
    assert_eq!(verdict("networking.kubernetes.io/v1", "Ingress"), 1);
    assert_eq!(verdict("apps.kruise.io/v1beta1", "StatefulSet"), 0);
    assert_eq!(verdict("serving.knative.dev/v1", "Service"), 0);
    assert_eq!(verdict("autoscaling.k8s.io/v1", "VerticalPodAutoscaler"), 0);
}

#[test]
fn an_empty_input_fails_the_run_beside_others_too() {
    let project = Project::with(&[("map.yaml", CONFIG_MAP), ("rendered.yaml", "")]);
    project.run("map.yaml rendered.yaml").expect(2, "rendered.yaml, which is empty").expect(2, "1 valid");
    for line in ["map.yaml rendered.yaml --allow-empty", "rendered.yaml --skip-non-manifests", "."] {
        project.run(line).expect(0, "0 errors");
    }
}

#[test]
fn a_folder_with_only_other_files_has_no_object() {
    Project::with(&[(".validate.yaml", "sops: true\n"), ("values.yaml", "a: 1\n")])
        .run(".")
        .expect(2, "no object was found");
}

#[test]
fn the_nearer_of_two_crds_decides() {
    let generous = CRD.replace("default: 10", "default: 20");
    let project = Project::with(&[("a/crd.yaml", CRD), ("b/crd.yaml", &generous), ("b/widget.yaml", TOO_LARGE)]);
    project.run(".").expect(0, "crd-conflict");
    project.write("a/widget.yaml", TOO_LARGE);
    project.run(".").expect(1, "3 valid, 1 invalid");
    project.write("c/widget.yaml", TOO_LARGE);
    project.run("c a/crd.yaml b/crd.yaml").expect(1, "the CRDs at a/crd.yaml:1 and b/crd.yaml:1 disagree");
    project.run("c --crd b --crd a").expect(1, "ambiguous-crd");
    project.write("c/widget.yaml", TOO_LARGE.replace("11", "9"));
    project.run("c a/crd.yaml b/crd.yaml").expect(0, "3 valid");
}

#[test]
fn a_report_replaces_no_input_and_no_other_report() {
    let project = Project::with(&[("apps/web.yaml", DEPLOYMENT)]);
    project.run("apps/web.yaml --report json=apps/../apps/web.yaml").expect(2, "would overwrite");
    project.run("apps --report json=apps/web.yaml").expect(2, "would overwrite");
    project.run("apps --report json=out --report sarif=./out").expect(2, "two reports");
    assert_eq!(std::fs::read_to_string(project.path().join("apps/web.yaml")).unwrap(), DEPLOYMENT);
    for _ in 0..2 {
        project.run(". --report json=report.json").expect(0, "1 valid");
    }
}

#[test]
fn faulty_items_past_the_limit_are_counted() {
    let list = format!("{{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": [{}1]}}", "1,".repeat(10_099));
    let report = Project::with(&[]).pipe("-o json", list).expect(1, "and 99 more faulty items").json();
    assert_eq!(
        (report["resources"].as_array().unwrap().len(), report["summary"]["invalid"].as_u64()),
        (10_001, Some(10_100))
    );
}
