//! Encodings, syntax errors and the parser's limits.

use crate::harness::Project;

const MISTAKEN: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ncolour: red\n";
const VALID: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}\n";

#[test]
fn every_form_of_a_manifest_gives_the_same_findings() {
    let json =
        "{\"kind\": \"ConfigMap\",\n\"apiVersion\": \"v1\",\n\"metadata\": {\"name\": \"a\"},\n\"colour\": \"red\"}";
    let marked = format!("\u{feff}{MISTAKEN}");
    let utf16 = crate::samples::in_utf_16(MISTAKEN);
    let project = Project::with(&[]);
    for form in [MISTAKEN.into(), MISTAKEN.replace('\n', "\r\n").into(), json.into(), marked.into_bytes(), utf16] {
        project.write("a.yaml", form);
        assert_eq!(project.findings("a.yaml"), ["a.yaml:4 unknown-field colour"]);
    }
}

#[test]
fn documents_after_a_faulty_one_are_still_checked() {
    let stream = format!("a: [\n---\n{}\n---\n{MISTAKEN}", "[".repeat(1000));
    let project = Project::with(&[("a.yaml", &stream)]);
    let findings = project.findings("a.yaml");
    assert_eq!((findings.len(), findings[2].as_str()), (3, "a.yaml:8 unknown-field colour"));
    project.run("a.yaml").expect(1, "limit of 200 levels");
}

#[test]
fn what_kubectl_passes_over_is_a_warning() {
    let project = Project::with(&[("ended.yaml", &format!("{VALID}...\n{MISTAKEN}"))]);
    project.write("latin.yaml", [VALID.as_bytes(), b"# caf\xe9\n"].concat());
    assert_eq!(project.findings("ended.yaml"), ["ended.yaml:5 unread-text"]);
    project.run("latin.yaml").expect(0, "invalid-encoding");
}

#[test]
fn binary_data_is_named() {
    Project::with(&[]).pipe("-", b"\x1f\x8b\x08\0\0\0\0\0\0\x03\xff\xfe").expect(1, "binary data");
}

#[test]
fn findings_past_the_limit_are_counted_and_errors_come_first() {
    let entries: String = (0..250).map(|number| format!("  key{number}: {number}\n")).collect();
    let manifest = format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{generateName: a-}}\ndata:\n{entries}");
    let ran = Project::with(&[]).pipe("", manifest);
    ran.expect(1, "151 more findings not shown").expect(1, "100 errors, 1 warning");
}

#[test]
fn a_flood_of_acknowledged_findings_hides_no_other() {
    let numbers = |count| (0..count).map(|number| format!("    key{number}: {number}\n")).collect::<String>();
    let head =
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  labels: # validate: ignore wrong-type -- known\n";
    let acknowledged = format!("{head}{}", numbers(1500));
    Project::with(&[]).pipe("", &acknowledged).expect(0, "1400 more findings not shown");
    Project::with(&[]).pipe("", format!("{acknowledged}data:\n{}", numbers(1))).expect(1, "1 error");
}

#[test]
fn a_long_key_is_shortened_in_the_paths_below_it() {
    let key = "k".repeat(100_000);
    let manifest = format!(r#"{{"apiVersion": "v1", "kind": "Namespace", "status": {{"{key}": {{"a": 1, "a": 2}}}}}}"#);
    let findings = Project::with(&[]).pipe("-o json", manifest).findings();
    assert!(findings.iter().any(|finding| finding.contains("duplicate-key") && finding.ends_with("…\"].a")));
    assert!(findings.iter().all(|finding| finding.len() < 2100));
}
