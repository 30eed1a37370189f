//! The contract: inputs, exit codes and the JSON report.

use std::process::Stdio;

use serde_json::json;

use crate::harness::Project;
use crate::samples::{CONFIG_MAP, DEPLOYMENT, WIDGET, misspelt};

#[test]
fn a_valid_file_passes_with_a_summary() {
    let ran = Project::with(&[("web.yaml", DEPLOYMENT)]).run("-f web.yaml");
    assert_eq!(
        (ran.code, ran.stdout.as_str()),
        (0, "1 valid, 0 invalid, 0 skipped; 0 errors, 0 warnings (Kubernetes 1.37)\n")
    );
}

#[test]
fn a_mistake_is_shown_with_its_line_and_its_fix() {
    let ran = Project::with(&[("web.yaml", &misspelt())]).run("web.yaml");
    let expected = "\
error[unknown-field]: Container has no field `imagee`
  --> web.yaml:14:11
   |
14 |           imagee: nginx
   |           ^^^^^^ spec.template.spec.containers[0].imagee
   |
   = note: in Deployment web
   = help: did you mean `image`?

fixable: 1 with --fix --unsafe-fixes
0 valid, 1 invalid, 0 skipped; 1 error, 0 warnings (Kubernetes 1.37)
";
    assert_eq!((ran.code, ran.stdout.as_str()), (1, expected));
}

#[test]
fn the_json_report_has_the_promised_shape() {
    let report = Project::with(&[("web.yaml", &misspelt())]).run("web.yaml -o json").json();
    let expected = json!({
        "version": 1,
        "resources": [{
            "file": "web.yaml", "line": 1, "apiVersion": "apps/v1", "kind": "Deployment", "name": "web",
            "namespace": null, "status": "invalid",
            "findings": [{
                "rule": "unknown-field", "severity": "error", "path": "spec.template.spec.containers[0].imagee",
                "line": 14, "column": 11, "message": "Container has no field `imagee`", "help": "did you mean `image`?",
                "fix": {"title": "Write `image`", "safety": "unsafe", "edits": [
                    {"line": 14, "column": 11, "endLine": 14, "endColumn": 17, "text": "image"},
                ]},
            }],
        }],
        "summary": {"valid": 0, "invalid": 1, "skipped": 0, "errors": 1, "warnings": 0, "acknowledged": 0},
    });
    assert_eq!(report, expected);
}

#[test]
fn each_item_of_a_list_has_its_entry_and_its_whole_path() {
    let list = "apiVersion: v1\nkind: List\nitems:\n\
        - {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n\
        - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, name: c}, data: {a.b: 1}}\n";
    let ran = Project::with(&[]).pipe("-o json", list);
    assert_eq!(ran.json()["resources"][0]["status"], "valid");
    assert_eq!(ran.findings(), ["-:5 duplicate-key items[1].metadata.name", "-:5 wrong-type items[1].data[\"a.b\"]"]);
}

#[test]
fn a_syntax_error_leaves_the_other_documents_checked() {
    let project = Project::with(&[("a.yaml", &format!("a:\n\tb: c\n---\n{}", misspelt())), ("b.yaml", CONFIG_MAP)]);
    let report = project.run("a.yaml b.yaml -o json").expect(1, "syntax").json();
    let kinds: Vec<_> = report["resources"].as_array().unwrap().iter().map(|entry| entry["kind"].as_str()).collect();
    assert_eq!(kinds, [None, Some("Deployment"), Some("ConfigMap")]);
}

#[test]
fn an_unreadable_path_fails_the_run_but_not_the_rest() {
    let project = Project::with(&[("web.yaml", &misspelt())]);
    project.run("gone.yaml web.yaml").expect(2, "cannot read gone.yaml").expect(2, "imagee");
}

#[test]
fn checking_nothing_is_a_failure_unless_allowed() {
    let project = Project::with(&[("empty.yaml", "# nothing\n"), ("web.yaml", DEPLOYMENT)]);
    project.run("empty.yaml").expect(2, "--allow-empty");
    project.run("empty.yaml --allow-empty").expect(0, "0 valid");
    project.pipe("", "").expect(2, "standard input");
    project.pipe("web.yaml -", "---\n").expect(2, "standard input");
}

#[test]
fn a_folder_skips_what_is_no_manifest_and_a_named_file_does_not() {
    let project = Project::with(&[
        ("values.yaml", "replicas: 3\n"),
        (".github/workflows/ci.yml", "on: push\n"),
        ("notes.txt", "kind: x\n"),
        (".gitignore", "build/\n"),
        ("build/broken.yaml", "a: [\n"),
        ("web.yaml", DEPLOYMENT),
    ]);
    project.run(".").expect(0, "1 valid, 0 invalid, 2 skipped");
    project.run("values.yaml").expect(1, "`apiVersion` is required");
    project.run("values.yaml --skip-non-manifests").expect(0, "0 valid, 0 invalid, 1 skipped");
    project.write("typo.yaml", "apiversion: v1\nmetadata: {name: a}\n");
    project.run(".").expect(1, "did you mean `apiVersion`?");
}

#[test]
fn three_ways_to_lack_a_schema_are_three_findings() {
    let typo = DEPLOYMENT.replace("kind: Deployment", "kind: Deploymnet");
    let old = DEPLOYMENT.replace("apps/v1", "extensions/v1beta1");
    let project = Project::with(&[("a.yaml", &typo), ("b.yaml", &old), ("c.yaml", WIDGET)]);
    let rules =
        |flags| project.findings(flags).iter().map(|row| row.split(' ').nth(1).unwrap().to_owned()).collect::<Vec<_>>();
    assert_eq!(rules("."), ["unknown-kind", "removed-api", "missing-schema"]);
    assert_eq!(rules(". --ignore-missing-schemas"), ["unknown-kind", "removed-api"]);
}

#[test]
fn a_kind_without_a_schema_is_reported_once_with_a_count() {
    let ran = Project::with(&[("a.yaml", WIDGET), ("b.yaml", WIDGET), ("c.yaml", WIDGET)]).run(".");
    ran.expect(1, "(3 objects)").expect(1, "--crd");
    assert_eq!(ran.stdout.matches("error[missing-schema]").count(), 1);
}

#[test]
fn one_run_says_which_versions_a_finding_holds_for() {
    let level = "apiVersion: flowcontrol.apiserver.k8s.io/v1beta3\nkind: PriorityLevelConfiguration\n\
        metadata: {name: low}\nspec: {type: Limited, limited: {limitResponse: {type: Reject}}}\n";
    let project = Project::with(&[("a.yaml", level), ("b.yaml", &misspelt())]);
    let ran = project.run(". -o json --kubernetes-version v1.31.4 --kubernetes-version 1.32,1.33");
    let resources = &ran.expect(1, "flowcontrol.apiserver.k8s.io/v1`").json()["resources"];
    let versions = |rule: &str| {
        let mut findings = resources.as_array().unwrap().iter().flat_map(|entry| entry["findings"].as_array().unwrap());
        findings.find(|finding| finding["rule"] == rule).unwrap()["kubernetesVersions"].clone()
    };
    assert_eq!(versions("deprecated-api"), json!(["1.31"]));
    assert_eq!(versions("removed-api"), json!(["1.32", "1.33"]));
    assert_eq!(versions("unknown-field"), json!(null));
    project.run(". --kubernetes-version 1.12").expect(2, "1.29, 1.30");
}

#[test]
fn kinds_and_files_can_be_selected() {
    let project =
        Project::with(&[("web.yaml", &misspelt()), ("old/deep/web.yaml", &misspelt()), ("map.yaml", CONFIG_MAP)]);
    project.run(". --skip Deployment").expect(0, "1 valid, 0 invalid, 2 skipped");
    project.run(". --skip apps/v1/Deployment,ConfigMap").expect(0, "3 skipped");
    project.run(". --skip example.com/v1/Deployment").expect(1, "2 invalid");
    project.run(". --exclude old").expect(1, "1 invalid");
    project.run("map.yaml old/deep/web.yaml --exclude old/**/*.yaml").expect(0, "1 valid");
    assert_eq!(project.findings("map.yaml --reject v1/ConfigMap"), ["map.yaml:2 rejected-kind kind"]);
}

#[test]
fn the_report_is_in_input_order_at_any_number_of_threads() {
    let document = |number: usize| {
        if number % 7 == 3 { misspelt() } else { DEPLOYMENT.to_owned() }
            .replace("  name: web\n", &format!("  name: web-{number}\n"))
    };
    let project = Project::with(&[("stream.yaml", &(0..1500).map(document).collect::<Vec<_>>().join("---\n"))]);
    (0..40).for_each(|number| project.write(&format!("many/{number:02}.yaml"), document(number)));
    for flags in ["stream.yaml many", "-f many stream.yaml --fail-fast"] {
        let alone = project.run(&format!("{flags} -v --jobs 1"));
        assert_eq!(alone.stdout, project.run(&format!("{flags} -v --jobs 8")).stdout);
    }
    project.run("stream.yaml many").expect(1, "1320 valid, 220 invalid");
    project.run("-f many stream.yaml --fail-fast").expect(1, "many/03.yaml").expect(1, "3 valid, 1 invalid");
}

#[test]
fn quiet_shows_errors_alone_and_verbose_every_object() {
    let project = Project::with(&[("web.yaml", DEPLOYMENT), ("values.yaml", "a: b\n")]);
    assert_eq!(project.run(". -q").stdout, "");
    project.run(". -v").expect(0, "valid   ./web.yaml:1 Deployment web").expect(0, "(no manifest)");
}

#[test]
fn colour_needs_a_terminal_or_a_flag() {
    let project = Project::with(&[("web.yaml", &misspelt())]);
    assert!(!project.run("web.yaml").stdout.contains('\x1b'));
    assert!(project.run("web.yaml --color always").stdout.contains('\x1b'));
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let project = Project::with(&[("web.yaml", &vec![misspelt(); 2000].join("---\n"))]);
    let mut child = project.command(&["web.yaml"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
fn kubeconforms_flags_get_an_answer() {
    let project = Project::with(&[]);
    project.run("-strict -kubernetes-version 1.33.0 .").expect(2, "leave it out").expect(2, "`--kubernetes-version`");
    project.run("-n 4 .").expect(2, "--jobs");
    project.run("-output=json .").expect(2, "`--output`");
}

#[test]
fn help_completions_and_the_man_page_name_the_flags() {
    let project = Project::with(&[]);
    for line in ["--help", "completions bash", "completions zsh", "completions fish", "completions powershell"] {
        project.run(line).expect(0, "kubernetes-version");
    }
    project.run("man").expect(0, ".TH validate");
    assert!(project.run("--help").stdout.lines().count() <= 95);
}

#[test]
fn a_terse_run_still_says_why_it_fails_or_that_it_checked_nothing() {
    let project = Project::with(&[("a.yaml", &CONFIG_MAP.replace("name: settings", "generateName: a-"))]);
    assert_eq!(project.run("a.yaml -q").stdout, "");
    project.run("a.yaml -q --deny-warnings").expect(1, "apply-needs-name");
    project.run("a.yaml -o short --skip configmap").expect(0, "0 valid, 0 invalid, 1 skipped");
}

#[test]
fn kubectl_habits_get_an_answer() {
    let project = Project::with(&[]);
    project.run("-R -f .").expect(2, "always walked to any depth");
    project.run("-f https://example.invalid/a.yaml").expect(2, "pipe them in");
}
