//! `--fix`, `--unsafe-fixes` and `--diff`.

use kube_validate::{Safety, Workspace};

use crate::harness::Project;
use crate::samples::{CONFIG_MAP, DEPLOYMENT, misspelt};

const INGRESS: &str = "apiVersion: extensions/v1beta1\nkind: Ingress\nmetadata: {name: web}\nspec:\n  rules:\n  \
    - http:\n      paths:\n      - path: /\n        backend:\n          serviceName: web\n          servicePort: 80\n";

fn numbered() -> String {
    CONFIG_MAP.replace("green", "1.10 # é")
}

/// What `text` becomes with these flags, and the exit code.
fn fixed(flags: &str, text: &str) -> (String, i32) {
    let project = Project::with(&[("a.yaml", text)]);
    let code = project.run(&format!("a.yaml --fix {flags}")).code;
    (project.read("a.yaml"), code)
}

#[test]
fn safe_fixes_give_the_one_thing_that_can_be_meant() {
    let counted = DEPLOYMENT.replace("  selector", "  replicas: 3\n  selector");
    let pulling = format!("{DEPLOYMENT}          imagePullPolicy: Always\n");
    let job = "apiVersion: batch/v1\nkind: CronJob\nmetadata: {name: a}\nspec:\n  schedule: '@daily'\n  jobTemplate:\n    \
               spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}\n";
    for (right, written, meant) in [
        (CONFIG_MAP.replace("green", "\"1.10\" # kept"), "1.10", "\"1.10\""),
        (CONFIG_MAP.replace("green", "\"yes\""), "yes", "\"yes\""),
        (counted, "'3'", "3"),
        (DEPLOYMENT.to_owned(), "matchlabels", "matchLabels"),
        (DEPLOYMENT.to_owned(), "deployment", "Deployment"),
        (pulling, "always", "Always"),
        (job.to_owned(), "batch/v1beta1", "batch/v1"),
        (CONFIG_MAP.to_owned(), "  colour: green\n  colour: green\n", "  colour: green\n"),
    ] {
        assert_eq!(fixed("", &right.replace(meant, written)), (right, 0));
    }
}

#[test]
fn guesses_need_their_flag() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata: {key: b3BlbiBzZXNhbWU=}\n";
    let limited = format!("{DEPLOYMENT}          resources: {{limits: {{memory: 512Mi}}}}\n");
    let counted = format!("{DEPLOYMENT}  replicas: 3\n");
    for (wrong, right) in [
        (misspelt(), DEPLOYMENT),
        (DEPLOYMENT.replace("spec:\n  selector", "replicas: 3\nspec:\n  selector"), &counted),
        (limited.replace("Mi", "MB"), &limited),
        (secret.replace("b3BlbiBzZXNhbWU=", "open sesame"), secret),
        (CONFIG_MAP.replace("green", "green # validate: ignore wrong-type -- once"), CONFIG_MAP),
    ] {
        assert_eq!(fixed("", &wrong).0, wrong);
        assert_eq!(fixed("--unsafe-fixes", &wrong), (right.to_owned(), 0));
    }
    Project::with(&[]).run("--unsafe-fixes").expect(2, "--fix");
}

#[test]
fn a_migration_goes_on_until_the_object_is_valid() {
    let unselected = DEPLOYMENT.replace("  selector:\n    matchLabels: {app: web}\n", "");
    let scaler = "apiVersion: autoscaling/v2beta1\nkind: HorizontalPodAutoscaler\nmetadata: {name: a}\nspec:\n  maxReplicas: 3\n  \
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}\n  metrics:\n  - type: Resource\n    resource:\n      \
        name: cpu\n      targetAverageUtilization: 50\n";
    for (old, new) in [
        (INGRESS, "pathType: ImplementationSpecific"),
        (&unselected.replace("apps/v1", "extensions/v1beta1"), "matchLabels"),
        (scaler, "averageUtilization: 50"),
    ] {
        assert_eq!(fixed("", old), (old.to_owned(), 1));
        let (text, code) = fixed("--unsafe-fixes", old);
        assert!(code == 0 && text.contains(new), "{text}");
    }
}

#[test]
fn only_the_bytes_of_the_edit_change() {
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    type Save<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let savings: [Save<'_>; 5] = [
        &|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        &|text| text.trim_end().into(),
        &|text| text.chars().map(|c| c as u8).collect(),
        &|text| utf16(text, u16::to_le_bytes),
        &|text| utf16(text, u16::to_be_bytes),
    ];
    let wrong = numbered().replace("  colour", "  {a: é🙂, colour").replace(" #", "} #");
    for save in savings {
        let project = Project::with(&[]);
        project.write("a.yaml", save(&wrong));
        project.run("a.yaml --fix");
        assert_eq!(std::fs::read(project.path().join("a.yaml")).unwrap(), save(&wrong.replace("1.10", "\"1.10\"")));
    }
}

#[test]
#[cfg(unix)]
fn a_mode_and_a_link_stay_and_a_read_only_file_is_refused() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::with(&[("real/a.yaml", &numbered()), ("b.yaml", &numbered())]);
    let (real, link) = (project.path().join("real/a.yaml"), project.path().join("a.yaml"));
    symlink(&real, &link).unwrap();
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    project.run("a.yaml --fix").expect(0, "fixed 1 finding in 1 file");
    assert!(link.is_symlink() && real.metadata().unwrap().permissions().mode() & 0o777 == 0o640);
    std::fs::set_permissions(project.path().join("b.yaml"), PermissionsExt::from_mode(0o444)).unwrap();
    project.run("b.yaml --fix").expect(2, "cannot fix b.yaml: it is read-only").expect(2, "1 invalid");
}

#[test]
fn a_file_that_has_changed_meanwhile_is_not_written() {
    let project = Project::with(&[("a.yaml", &numbered())]);
    let fixed = Workspace::builder().build().unwrap().fix([project.path()], Safety::Safe);
    assert!(fixed.report.has_passed() && project.read("a.yaml") == numbered());
    project.write("a.yaml", "saved meanwhile");
    assert_eq!(fixed.files[0].write().unwrap_err().to_string(), "it has changed since it was read");
    assert_eq!(project.read("a.yaml"), "saved meanwhile");
}

#[test]
fn an_edit_lands_where_the_value_was_written() {
    let inline = "resources: [../base]\npatches:\n- path: patch.yaml\n- target: {kind: ConfigMap}\n  patch: |\n    \
                  - {op: add, path: /data/size, value: 3}\n";
    let project = Project::with(&[
        ("base/kustomization.yaml", "resources: [map.yaml]\n"),
        ("base/map.yaml", &format!("{CONFIG_MAP}  open: true\n")),
        ("prod/kustomization.yaml", inline),
        ("prod/patch.yaml", &numbered()),
    ]);
    project.run("-k prod --fix").expect(0, "fixed 3 findings in 3 files");
    assert_eq!(project.read("prod/kustomization.yaml"), inline.replace("3}", "\"3\"}"));
    assert_eq!(project.read("prod/patch.yaml"), numbered().replace("1.10", "\"1.10\""));
    assert_eq!(project.read("base/map.yaml"), format!("{CONFIG_MAP}  open: \"true\"\n"));
}

#[test]
fn a_shared_value_is_fixed_only_if_that_is_right_for_all() {
    let aliased = DEPLOYMENT.replace("spec:\n  selector", "spec:\n  replicas: &n 3\n  selector");
    let aliased = format!("{aliased}          args: [*n]\n");
    assert_eq!(fixed("", &aliased), (aliased, 1));

    // One overlay takes the value for a number, and the other for a string.
    let copying = |field: &str| {
        let target = format!("{{select: {{kind: Deployment}}, fieldPaths: [{field}], options: {{create: true}}}}");
        format!(
            "resources: [../base]\nreplacements: [{{source: {{kind: Settings, fieldPath: size}}, targets: [{target}]}}]\n"
        )
    };
    let settings = "apiVersion: example.com/v1\nkind: Settings\nsize: '3'\n\
                    metadata: {name: a, annotations: {config.kubernetes.io/local-config: 'true'}}\n";
    let project = Project::with(&[
        ("base/kustomization.yaml", "resources: [web.yaml, settings.yaml]\n"),
        ("base/web.yaml", DEPLOYMENT),
        ("base/settings.yaml", settings),
        ("a/kustomization.yaml", &copying("spec.replicas")),
        ("b/kustomization.yaml", &copying("spec.template.spec.hostname")),
    ]);
    project.git("init");
    for named in ["a", "."] {
        project.run(&format!("{named} --fix"));
        assert_eq!(project.read("base/settings.yaml"), settings);
    }
}

#[test]
fn a_fix_that_would_part_a_patch_from_its_object_is_left_out() {
    let budget = "apiVersion: scheduling.k8s.io/v1beta1\nkind: PriorityClass\nmetadata: {name: a}\nvalue: 1\n";
    let project = Project::with(&[
        ("base/kustomization.yaml", "resources: [class.yaml, map.yaml]\n"),
        ("base/class.yaml", budget),
        ("base/map.yaml", &numbered()),
        ("a/kustomization.yaml", "resources: [../base]\n"),
        (
            "b/kustomization.yaml",
            "resources: [../base]\npatches: [{patch: '- {op: add, path: /value, value: 2}', target: {version: v1beta1}}]\n",
        ),
    ]);
    project.git("init");
    let ran = project.run("-k a --fix");
    assert!(!ran.expect(1, "fixed 1 finding").stdout.contains("fixable"));
    assert_eq!(project.read("base/class.yaml"), budget);
}

#[test]
fn encrypted_and_acknowledged_values_stay() {
    let encrypted = format!(
        "{}  key: ENC[AES256_GCM,data:YQ==,type:str]\nsops: {{mac: 'ENC[AES256_GCM,data:YQ==]'}}\n",
        numbered()
    );
    assert_eq!(fixed("--sops --unsafe-fixes", &encrypted).0, encrypted);
    let accepted = CONFIG_MAP.replace("green", "1 # validate: ignore wrong-type -- a test needs it");
    assert_eq!(fixed("--unsafe-fixes", &accepted), (accepted, 0));
}

#[test]
fn a_stream_goes_to_the_output_and_its_report_beside_it() {
    let project = Project::with(&[]);
    let ran = project.pipe("--fix -", format!("{}---\n{}", numbered(), misspelt()));
    assert_eq!(ran.stdout, format!("{}---\n{}", numbered().replace("1.10", "\"1.10\""), misspelt()));
    assert!(ran.code == 1 && ran.stderr.contains("fixable: 1 with --fix --unsafe-fixes"), "{}", ran.stderr);
    assert_eq!(project.pipe("--fix", "a: [").stdout, "a: [");
}

#[test]
fn a_diff_writes_nothing_and_git_applies_it() {
    let wrong = format!("\u{feff}{}", numbered().replace('\n', "\r\n").trim_end());
    let project = Project::with(&[("my app/a.yaml", &wrong), ("b.yaml", DEPLOYMENT)]);
    let ran = project.run(". --diff");
    assert_eq!((ran.code, project.read("my app/a.yaml")), (1, wrong.clone()));
    project.write("fixes.diff", ran.stdout);
    project.git("apply fixes.diff");
    assert_eq!(project.read("my app/a.yaml"), wrong.replace("1.10", "\"1.10\""));
    assert_eq!(project.run(". --diff").expect(0, "would fix 0").stdout, "");
}

#[test]
fn reports_carry_the_edits_but_no_secret() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  pin: 9753\n  word: sesame\n";
    let project = Project::with(&[("a.yaml", &numbered()), ("b.yaml", &misspelt()), ("s.yaml", secret)]);
    project.run(".").expect(1, "fixable: 2 with --fix, and 1 more with --unsafe-fixes");
    let edit = serde_json::json!({"line": 6, "column": 11, "endLine": 6, "endColumn": 15, "text": "\"1.10\""});
    let json = project.run(". -o json").json();
    let fix = &json["resources"][0]["findings"][0]["fix"];
    assert_eq!((&fix["safety"], &fix["edits"][0]), (&"safe".into(), &edit));
    let sarif = project.run(". -o sarif").json();
    let replacement = &sarif["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0]["replacements"][0];
    assert_eq!(
        (&replacement["deletedRegion"]["endColumn"], &replacement["insertedContent"]["text"]),
        (&edit["endColumn"], &edit["text"])
    );
    for shown in
        [json.to_string(), sarif.to_string(), project.run("s.yaml --diff").expect(1, "+  pin: ").stdout.clone()]
    {
        assert!(!shown.contains("9753") && !shown.contains("sesame"), "{shown}");
    }
}

#[test]
fn quotes_come_off_a_number_in_a_patch() {
    let patch = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  replicas: \"1\"\n";
    let project = Project::with(&[
        ("kustomization.yaml", "resources: [web.yaml]\npatches: [{path: patch.yaml}]\n"),
        ("web.yaml", &DEPLOYMENT.replace("  selector", "  replicas: 3\n  selector")),
        ("patch.yaml", patch),
    ]);
    project.run(". --fix").expect(0, "1 valid");
    assert_eq!(project.read("patch.yaml"), patch.replace('"', ""));
}
