//! The formats, and that a user's text stays text in each.

use serde_json::Value;

use crate::harness::{Project, Ran};
use crate::samples::{CONFIG_MAP, misspelt};

const FORMATS: [&str; 8] = ["text", "short", "json", "sarif", "junit", "tap", "github", "gitlab"];

fn project() -> Project {
    Project::with(&[("web.yaml", &misspelt()), ("map.yaml", CONFIG_MAP), ("values.yaml", "a: b\n")])
}

#[test]
fn line_formats_have_one_record_for_each_finding() {
    let sentence = "spec.template.spec.containers[0].imagee: Container has no field `imagee`; did you mean `image`?";
    assert_eq!(project().run(". -o short").stdout, format!("./web.yaml:14:11: error[unknown-field]: {sentence}\n"));
    let command = format!("::error file=web.yaml,line=14,col=11,endColumn=17,title=unknown-field::{sentence}\n");
    assert_eq!(project().run(". -o github -q").stdout, command);
}

#[test]
fn test_formats_have_one_case_for_each_object() {
    let tap = project().run(". -o tap");
    tap.expect(1, "TAP version 13\n1..3\nok 1 - ./map.yaml:1 ConfigMap settings\n")
        .expect(1, "# SKIP no manifest\nnot ok 3");
    let junit = project().run(". -o junit");
    junit.expect(1, r#"<testsuites name="kube-validate" tests="3" failures="1" errors="0" skipped="1">"#);
    junit.expect(1, r#"<failure type="unknown-field" message="Container has no field `imagee`">./web.yaml:14:11"#);
}

#[test]
fn sarif_carries_docs_suppressions_and_fingerprints_that_survive_edits() {
    let project = project();
    let run = |manifest: String| {
        project.write("web.yaml", manifest);
        project.run("web.yaml -o sarif").json()["runs"][0].take()
    };
    let (plain, moved) = (run(misspelt()), run(format!("# validate: ignore unknown-field -- known\n{}", misspelt())));
    assert!(plain["tool"]["driver"]["rules"][0]["help"]["markdown"].as_str().unwrap().contains("```yaml"));
    assert_eq!(moved["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"], 15);
    assert_eq!(moved["results"][0]["suppressions"][0]["justification"], "known");
    assert_eq!(plain["results"][0]["partialFingerprints"], moved["results"][0]["partialFingerprints"]);
    let quality = project.run("web.yaml -o gitlab").json();
    assert_eq!(quality[0]["fingerprint"], plain["results"][0]["partialFingerprints"]["kubeValidate/v1"]);
    assert_eq!(quality[0]["location"]["lines"]["begin"], 15);
}

#[test]
fn json_names_the_helm_template() {
    let report =
        Project::with(&[]).pipe("-o json", format!("---\n# Source: web/templates/map.yaml\n{CONFIG_MAP}")).json();
    assert_eq!(report["resources"][0]["helmTemplate"], "web/templates/map.yaml");
}

#[test]
fn a_run_that_failed_does_not_look_clean() {
    let project = project();
    let run = |format| project.run(&format!("map.yaml gone.yaml -o {format}"));
    assert!(run("json").json()["failures"][0].as_str().unwrap().starts_with("cannot read gone.yaml"));
    assert!(project.run("map.yaml -o json").json().get("failures").is_none());
    run("junit")
        .expect(2, r#"tests="2" failures="0" errors="1""#)
        .expect(2, r#"<error message="cannot read gone.yaml"#);
    run("tap").expect(2, "Bail out! cannot read gone.yaml");
}

#[test]
fn report_files_are_written_beside_the_output() {
    let project = project();
    project.run("web.yaml --report json=out/a.json --report text=b.txt --color always").expect(1, "\x1b");
    let read = |name| std::fs::read_to_string(project.path().join(name)).unwrap();
    assert_eq!(read("out/a.json"), project.run("web.yaml -o json").stdout);
    assert_eq!(read("b.txt"), project.run("web.yaml").stdout);
    assert_eq!(std::fs::read_dir(project.path().join("out")).unwrap().count(), 1);
    project.run("map.yaml --report json=map.yaml/a.json").expect(2, "cannot write map.yaml/a.json");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_fails_the_run() {
    project().run("map.yaml --report json=/dev/full").expect(2, "cannot write /dev/full");
}

#[test]
fn hostile_text_forges_no_record() {
    let text = r#"x\n::error::forged\r\nok 9 # SKIP ]]></failure><a b=\"%0A\e[31m\u2028"#;
    let manifest =
        format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: \"{text}\"}}\n\"{text}\": 1 # \u{202e}\n");
    let project = Project::with(&[]);
    for format in FORMATS {
        let mut command = project.command(&["-v", "-o", format, "--stdin-name", "a\n::warning::b,c\x1b"]);
        let Ran { code, stdout, .. } = Ran::of(&mut command, manifest.as_bytes());
        assert_eq!(code, 1, "{format}");
        assert!(!stdout.contains(['\x1b', '\r']), "{format}: {stdout}");
        let is_forged =
            |line: &str| ["::error::", "::warning", "ok 9"].iter().any(|start| line.trim_start().starts_with(start));
        assert!(!stdout.lines().any(is_forged), "{format}: {stdout}");
        match format {
            "json" | "sarif" | "gitlab" => _ = serde_json::from_str::<Value>(&stdout).unwrap(),
            "junit" => assert!(!stdout.contains("]]>") && !stdout.contains("<a "), "{stdout}"),
            "tap" => assert!(!stdout.lines().nth(2).unwrap().contains(" # SKIP"), "{stdout}"),
            "github" => {
                assert!(stdout.contains("file=a%0A%3A%3Awarning%3A%3Ab%2Cc") && stdout.contains("%250A"), "{stdout}")
            }
            _ => {}
        }
    }
}

#[test]
fn no_format_shows_a_secrets_values() {
    let head = "apiVersion: v1\nkind: Secret\n";
    let secrets = [
        format!("{head}metadata: {{name: a}}\ndata:\n  key: hunter2! # was hunter2\n"),
        format!("{head}metadata: {{name: a}}\nstringData: {{pin: 2222222, key: hunter2, key: hunter2}}\n"),
        format!("{head}metadata: {{name: a}}\nstringData:\n  key: hunter2: hunter2\n"),
        format!("{head}metadata: {{name: a}}\nstringData:\n  key: *hunter2\n"),
        format!("{head}metadata: {{name: a}}\nstringdata: {{key: hunter2}}\n"),
        format!("{head}metadata: {{name: a}}\ntype: kubernetes.io/dockerconfigjson\nstringData: {{.dockerconfigjson: hunter2}}\n"),
        r#"{"apiVersion":"v1","kind":"Secrets","metadata":{"name":"a"},"data":{"key":"hunter2"}}"#.to_owned(),
        r#"{"apiVersion":"v1","kind":"SecretList","items":[{"metadata":{"name":"a"},"data":{"key":"hunter2","pin":2222222}}]}"#.to_owned(),
        r#"{"apiVersion":"v1","kind":"Secret","metadata":{"name":"A","annotations":{"kubectl.kubernetes.io/last-applied-configuration":"hunter2"}}}"#.to_owned(),
    ];
    let project = Project::with(&[]);
    for (secret, format) in secrets.iter().flat_map(|secret| FORMATS.map(|format| (secret, format))) {
        let Ran { code, stdout, .. } = project.pipe(&format!("-v -o {format}"), secret);
        assert!(code == 1 && !stdout.contains("hunter2") && !stdout.contains("2222222"), "{secret}\n{stdout}");
    }
}
