//! What a run makes of rendered objects: where findings stand, how often, and for which named paths.

use serde_json::json;

use crate::harness::Project;
use crate::samples::{CRD, DEPLOYMENT, TOO_LARGE, misspelt};

/// A base with `web`, and two overlays in namespaces of their own. Only `prod` has a patch.
fn overlays(web: &str, patch: &str) -> Project {
    let patch = format!("apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web}}\nspec:\n  {patch}\n");
    let project = Project::with(&[
        ("base/kustomization.yaml", "resources: [web.yaml]\n"),
        ("base/web.yaml", web),
        ("dev/kustomization.yaml", "namespace: dev\nresources: [../base]\n"),
        ("prod/kustomization.yaml", "namespace: prod\nresources: [../base]\npatches: [{path: patch.yaml}]\n"),
        ("prod/patch.yaml", &patch),
    ]);
    project.git("init");
    project
}

#[test]
fn a_mistake_in_a_base_is_reported_once_with_its_targets() {
    let report = overlays(&misspelt(), "replicas: 2").run(". -o json").json();
    let [entry] = &report["resources"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!((&entry["file"], &entry["targets"]), (&json!("./base/web.yaml"), &json!(["dev", "prod"])));
    assert_eq!((&report["summary"]["errors"], &report["summary"]["invalid"]), (&json!(1), &json!(1)));
}

#[test]
fn an_object_with_findings_in_two_files_has_two_entries_and_counts_once() {
    let ran = overlays(&misspelt(), "replicas: -1").run("prod -o json");
    let (findings, report) = (ran.findings(), ran.json());
    assert!(findings[0].starts_with("base/web.yaml:14 unknown-field"), "{findings:?}");
    assert!(findings[1].starts_with("prod/patch.yaml:5 ") && findings.len() == 2, "{findings:?}");
    assert_eq!((report["resources"].as_array().unwrap().len(), &report["summary"]["invalid"]), (2, &json!(1)));
}

#[test]
fn naming_a_file_gives_the_verdict_of_the_targets_that_use_it() {
    let project = overlays(DEPLOYMENT, "replicas: -1");
    project.run("base/web.yaml").expect(1, "prod/patch.yaml:5:13").expect(1, "deployed by prod");
    project.run("dev/kustomization.yaml").expect(0, "rendered: 1 target (1 kustomize)");
    project.run("base/web.yaml --no-targets").expect(0, "1 valid");
    project.run("-k prod").expect(1, "prod/patch.yaml:5:13");
}

#[test]
fn a_comment_in_a_patch_acknowledges_its_finding() {
    let project = overlays(DEPLOYMENT, "pasued: true # validate: ignore unknown-field -- our fork reads it");
    project.run(".").expect(0, "0 errors, 0 warnings, 1 acknowledged");
    let project = overlays(DEPLOYMENT, "paused: true # validate: ignore unknown-field -- our fork reads it");
    assert_eq!(project.findings("."), ["./prod/patch.yaml:5 unused-acknowledgement"]);
}

#[test]
fn the_crds_of_the_whole_repository_apply_to_a_named_overlay() {
    let project = Project::with(&[
        ("crds/widget.yaml", CRD),
        ("app/kustomization.yaml", "resources: [widget.yaml]\n"),
        ("app/widget.yaml", TOO_LARGE),
        ("other.yaml", &misspelt()),
    ]);
    project.git("init");
    assert_eq!(project.findings("app/widget.yaml"), ["app/widget.yaml:5 validation-rule spec.size"]);
}

#[test]
fn a_plain_folder_that_flux_deploys_is_found_by_its_content() {
    let flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: web, namespace: flux-system}\n\
        spec: {path: ./web, sourceRef: {kind: GitRepository, name: flux-system}}\n";
    let project = Project::with(&[("cluster/web.yaml", flux), ("web/web.yaml", DEPLOYMENT)]);
    project.git("init");
    for named in [".", "web/web.yaml"] {
        project
            .run(&format!("{named} --ignore-missing-schemas"))
            .expect(1, "deployed by Kustomization flux-system/web");
    }
}

#[test]
fn render_prints_what_is_applied_and_masks_secrets() {
    let kustomization = "namePrefix: a-\nsecretGenerator: [{name: db, literals: [password=hunter2]}]\n";
    let project = Project::with(&[("app/kustomization.yaml", kustomization)]);
    assert!(!project.run("render").expect(0, "name: a-db-").stdout.contains("aHVudGVyMg"));
    project.run("render -k app --show-secrets").expect(0, "password: aHVudGVyMg==");
    project.write("app/kustomization.yaml", "resources: [absent.yaml]\n");
    assert_eq!(project.run("render").expect(1, "app/kustomization.yaml:1:13").stdout, "");
}

#[test]
fn targets_lists_them_and_debug_says_why() {
    let project = overlays(DEPLOYMENT, "replicas: 2");
    project.run("targets").expect(0, "dev  (kustomize, 1 object; ./dev/kustomization.yaml:1)\nprod  (");
    let ran = project.run(". --debug");
    ran.expect(0, "base/web.yaml: checked through the targets").expect(0, "apps/v1 Deployment: the bundled model");
}

#[test]
fn what_is_left_out_is_named() {
    let project = Project::with(&[("kustomization.yaml", "resources: ['https://git.invalid/base.git']\n")]);
    project.run(".").expect(0, "not checked: 1 × a remote");
    assert_eq!(project.run(". -o json").json()["unchecked"][0]["what"], "https://git.invalid/base.git");
}
