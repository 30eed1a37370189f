//! What `validate snapshot` has saved.

use crate::harness::Project;

/// What users stored must open in every later release. These files are never edited.
#[test]
fn a_snapshot_of_the_first_release_opens() {
    let object =
        |api_version, kind, rest| format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a}}\n{rest}");
    let project = Project::with(&[
        ("openapi.json", include_str!("../../testdata/snapshot/openapi.json")),
        ("crds.json", include_str!("../../testdata/snapshot/crds.json")),
        ("in/gauge.yaml", &object("metrics.example.com/v1", "Gauge", "reading: high")),
        ("in/map.yaml", &object("v1", "ConfigMap", "")),
        ("in/widget.yaml", &object("example.com/v1", "Widget", "size: 10")),
    ]);
    let release = include_str!("../../testdata/snapshot/version.txt");
    assert_eq!(
        project.findings(&format!("in --kubernetes-version {release} --schema openapi.json --crd crds.json")),
        ["in/gauge.yaml:4 wrong-type reading", "in/widget.yaml:4 schema-range size"]
    );
}
