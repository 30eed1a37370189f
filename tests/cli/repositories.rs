//! Charts and kustomize folders as they lie in a repository. `tests/tools` has the tests with the real tools.

use crate::harness::Project;
use crate::samples::{BARE, DEPLOYMENT, PATCH, misspelt, overlaid};

#[test]
fn a_base_is_not_blamed_for_what_its_overlay_adds() {
    overlaid().run(".").expect(0, "3 valid, 0 invalid, 0 skipped; 0 errors, 0 warnings");
    overlaid().run("base/web.yaml").expect(1, "`image` is required");
}

#[test]
fn a_base_is_still_blamed_for_its_own_faults() {
    let project = overlaid();
    project.write(
        "base/web.yaml",
        BARE.replace("mountPath: /data}]", "mountPath: /data}]\n        ports: [{containerPort: 99999}]"),
    );
    let findings = project.findings(".");
    assert!(findings.len() == 1 && findings[0].ends_with("ports[0].containerPort"), "{findings:?}");
}

#[test]
fn a_patch_is_checked_for_fields_and_types() {
    let project = overlaid();
    project.write("prod/web.yaml", format!("{PATCH}  paused: 1\n  pasued: true\n"));
    assert_eq!(
        project.findings("."),
        ["./prod/web.yaml:12 wrong-type spec.paused", "./prod/web.yaml:13 unknown-field spec.pasued"]
    );
}

#[test]
fn a_hook_that_names_single_files_gets_the_verdict_of_their_overlay() {
    let project = overlaid();
    project.git("init");
    project.run("--skip-non-manifests prod/web.yaml base/web.yaml prod/ops.yaml").expect(0, "3 valid, 0 invalid");
}

#[test]
fn fluxs_kustomization_is_an_ordinary_custom_resource() {
    let flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps}\nspec: {}\n";
    Project::with(&[("kustomization.yaml", flux)]).run(". --no-targets").expect(1, "missing-schema");
}

#[test]
fn a_charts_own_files_are_skipped_if_nothing_is_rendered() {
    let project = Project::with(&[
        ("chart/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n"),
        ("chart/values.yaml", "kind: DaemonSet\n"),
        ("chart/templates/deep/web.yaml", "{{- if .Values.enabled }}\nkind: {{ .Values.kind }}\n{{- end }}\n"),
        ("templates/web.yaml", DEPLOYMENT),
    ]);
    project.run(". --no-targets").expect(0, "1 valid, 0 invalid, 3 skipped");
    project.run("--no-targets --skip-non-manifests chart/templates/deep/web.yaml").expect(0, "1 skipped");
    project.run("chart/templates/deep/web.yaml").expect(1, "template");
}

#[test]
fn a_rendered_finding_names_its_template() {
    let stream = format!(
        "---\n# Source: web/templates/a.yaml\n{DEPLOYMENT}---\n# Source: web/templates/b.yaml\n{}",
        misspelt().replace("web\n", "api\n")
    );
    Project::with(&[])
        .pipe("--stdin-name chart", stream)
        .expect(1, "chart:32:11")
        .expect(1, "rendered from web/templates/b.yaml");
}

#[test]
#[cfg(unix)]
fn odd_files_in_a_folder_neither_hang_nor_loop() {
    use std::os::unix::fs::symlink;
    let project = Project::with(&[("apps/web.yaml", DEPLOYMENT)]);
    symlink(project.path(), project.path().join("apps/loop")).unwrap();
    symlink("/dev/zero", project.path().join("zero.yaml")).unwrap();
    symlink("apps/web.yaml", project.path().join("link.yaml")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(project.path().join("pipe.yaml")).status().unwrap().success());
    project.write("kustomization.yaml", "patches: [{path: pipe.yaml}]\n");
    project.run(".").expect(1, "not a regular file").expect(1, "2 valid");
    symlink("self.yaml", project.path().join("self.yaml")).unwrap();
    project.run(".").expect(2, "cannot read ./self.yaml").expect(2, "2 valid, 1 invalid");
}

#[test]
fn a_namespace_is_renamed_by_its_kustomization() {
    let namespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: _}\n";
    let project =
        Project::with(&[("namespace.yaml", namespace), ("kustomization.yaml", "resources: [namespace.yaml]\n")]);
    project.run(".").expect(1, "object-name");
    project.write("kustomization.yaml", "namespace: shop\nresources: [namespace.yaml]\n");
    project.run(".").expect(0, "1 valid");
}

#[test]
fn other_tools_settings_are_skipped_in_a_folder() {
    let project = Project::with(&[
        ("skaffold.yaml", "apiVersion: skaffold/v3\nkind: Config\nmetadata: {name: app}\n"),
        (".linter.yaml", "apiVersion: linter.example.com/v1\nkind: Config\nstrict: true\n"),
        (".vscode/settings.json", "{\n  // two spaces\n  \"editor.tabSize\": 2\n}\n"),
    ]);
    project.run(". --allow-empty").expect(0, "0 valid, 0 invalid, 3 skipped");
    project.run("skaffold.yaml .linter.yaml .vscode/settings.json").expect(1, "3 invalid");
}

#[test]
fn an_unlisted_patch_is_no_fault() {
    let project = Project::with(&[
        ("kustomization.yaml", "resources: [web.yaml]\n# patches: [{path: proxy_patch.yaml}]\n"),
        ("web.yaml", DEPLOYMENT),
        ("proxy_patch.yaml", PATCH),
    ]);
    project.run(".").expect(0, "2 valid, 0 invalid, 0 skipped");
}

#[test]
fn kustomize_ignores_the_kind_of_a_patch_that_has_a_target() {
    let project = Project::with(&[
        ("kustomization.yaml", "resources: [web.yaml]\npatches: [{path: a.yaml, target: {kind: Deployment}}]\n"),
        ("web.yaml", DEPLOYMENT),
        ("a.yaml", "apiVersion: extensions/v1beta1\nkind: Deployment\nmetadata: {name: any}\nspec: {replicas: 2}\n"),
    ]);
    project.run(".").expect(0, "1 valid");
}

#[test]
fn a_job_that_patches_something_is_no_patch() {
    let project = Project::with(&[("kustomization.yaml", "resources: []\n"), ("os-patch-job.yaml", BARE)]);
    project.run(".").expect(1, "required-field");
}
