//! `.validate.yaml`.

use crate::harness::{Project, Ran};
use crate::samples::{CONFIG_MAP, DEPLOYMENT, WIDGET, misspelt};

#[test]
fn is_found_from_a_folder_below_and_its_paths_start_at_its_own() {
    let project = Project::with(&[
        (".validate.yaml", "rules: team/rules.yaml\nexclude: [apps/old]\n"),
        ("team/rules.yaml", "rules: [{id: has-replicas, validate: [{path: spec.replicas, exists: true}]}]\n"),
        ("apps/web.yaml", DEPLOYMENT),
        ("apps/old/web.yaml", &misspelt()),
    ]);
    let below = Ran::of(project.command(&["."]).current_dir(project.path().join("apps")), b"");
    below.expect(1, "error[has-replicas]").expect(1, "0 valid, 1 invalid");
    project.run("apps/web.yaml --no-config").expect(0, "1 valid");
}

#[test]
fn flags_win_over_the_file() {
    let settings = "ignore-missing-schemas: true\noutput: short\nkubernetes-version: 1.30\n";
    let old = "apiVersion: flowcontrol.apiserver.k8s.io/v1beta3\nkind: FlowSchema\nmetadata: {name: a}\n\
        spec: {priorityLevelConfiguration: {name: low}}\n";
    let project = Project::with(&[("team.yaml", settings), ("widget.yaml", WIDGET), ("old.yaml", old)]);
    project.run("--config team.yaml widget.yaml old.yaml").expect(0, "old.yaml:1:13: warning[deprecated-api]");
    project.run("--config team.yaml old.yaml --deny-warnings").expect(1, "warning[deprecated-api]");
    project.run("--config team.yaml old.yaml --kubernetes-version 1.33 -o text").expect(1, "error[removed-api]: ");
    project.run("--config team.yaml widget.yaml --ignore-missing-schemas=false").expect(1, "missing-schema");
}

#[test]
fn severities_can_be_changed() {
    let project = Project::with(&[("web.yaml", &misspelt())]);
    project.write(".validate.yaml", "ruleset: 1\nseverity: {unknown-field: warning}\n");
    project.run("web.yaml").expect(0, "warning[unknown-field]");
    project.write(".validate.yaml", "severity:\n  unknown-field: off\n");
    project.run("web.yaml").expect(0, "0 errors, 0 warnings");
}

#[test]
fn a_fault_is_refused_with_its_line() {
    let faults = [
        (
            "sops: true\ndeny-warning: true\n",
            ".validate.yaml:2:1: unknown key `deny-warning`; did you mean `deny-warnings`?",
        ),
        ("sops: maybe\n", "`sops` must be true or false"),
        ("output: xml\n", "1:1: `xml` is not one of `text`, `short`"),
        ("kubernetes-version: [1.3]\n", "not bundled"),
        ("severity: {unknown-feild: warning}\n", "did you mean `unknown-field`?"),
        ("acknowledge: [{rule: unknown-field}]\n", "needs a `reason`"),
        ("ruleset: 99\n", "the newest is 2"),
        ("version: 2\n", "reads version 1"),
        ("exclude: ['a[']\n", "is no glob"),
        ("sops: [\n", ".validate.yaml:1:8"),
    ];
    for (text, complaint) in faults {
        Project::with(&[(".validate.yaml", text), ("web.yaml", DEPLOYMENT)]).run("web.yaml").expect(2, complaint);
    }
}

/// What users stored must open in every later release. This file is never edited.
#[test]
fn a_file_of_version_1_opens_whole() {
    let project = Project::with(&[
        (".validate.yaml", include_str!("../../testdata/config/version-1.yaml")),
        ("legacy/web.yaml", &misspelt().replace("name: web", "name: web\n  namespace: ${SPACE}")),
        ("vendor/broken.yaml", "a: [\n"),
    ]);
    project.run("legacy vendor").expect(0, "1 valid, 0 invalid, 0 skipped; 0 errors, 0 warnings, 1 acknowledged");
    assert!(project.path().join("out/validate.sarif").is_file());
}

#[test]
fn the_file_cannot_send_a_report_out_of_its_folder() {
    let project = Project::with(&[("repo/map.yaml", CONFIG_MAP)]);
    let outside = project.path().join("out.json");
    for (path, code) in [("build/out.json", 0), ("../out.json", 2), (".git/config", 2), (outside.to_str().unwrap(), 2)]
    {
        project.write("repo/.validate.yaml", format!("report: {{json: '{path}'}}\n"));
        assert_eq!(project.run("repo/map.yaml --config repo/.validate.yaml").code, code, "{path}");
    }
    assert!(project.path().join("repo/build/out.json").exists() && !outside.exists());
}

#[test]
fn a_context_in_the_file_waits_for_a_run_that_needs_it() {
    let project = Project::with(&[(".validate.yaml", "context: staging\n"), ("map.yaml", CONFIG_MAP)]);
    project.run("map.yaml").expect(0, "1 valid");
    project.run("map.yaml --context staging").expect(2, "--context needs");
}
