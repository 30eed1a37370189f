use crate::builtin::cases::{self, Case};
use crate::cursor::Scope;
use crate::document::{Step, parse_all};
use crate::finding::Finding;
use crate::version::KubernetesVersion;

fn findings(version: KubernetesVersion, object: &str) -> Vec<Finding> {
    let tree = parse_all(format!("---\n{{{object}}}").as_bytes()).remove(0).unwrap();
    let (root, scope) = (tree.root(), Scope::new(version));
    crate::builtin::check(scope.cursor(root), root.str_at("apiVersion").unwrap(), root.str_at("kind").unwrap());
    scope.into_findings()
}

/// The findings as the cases state them.
fn outcome(findings: &[Finding]) -> String {
    let describe = |finding: &Finding| {
        let field = finding.path().steps().iter().rev().find_map(|step| match step {
            Step::Key(key) => Some(key),
            Step::Index(_) => None,
        });
        format!("{} at {}", finding.rule(), field.unwrap())
    };
    let mut described: Vec<_> = findings.iter().map(describe).collect();
    described.sort();
    if described.is_empty() { "valid".to_owned() } else { described.join(", ") }
}

#[test]
fn each_case_has_exactly_its_findings_on_each_version() {
    for Case { heading: frame, line, expected } in cases::read(include_str!("../../../testdata/workload-cases.txt")) {
        let outcomes: Vec<_> = expected
            .iter()
            .map(|line| line.split_once(' ').unwrap())
            .map(|(since, outcome)| (since.parse::<KubernetesVersion>().unwrap(), outcome))
            .collect();
        assert!(!outcomes.is_empty(), "{line}");
        for version in KubernetesVersion::all() {
            if let Some((_, expected)) = outcomes.iter().rfind(|(since, _)| *since <= version) {
                assert_eq!(outcome(&findings(version, &frame.replace('…', line))), *expected, "{version}: {line}");
            }
        }
    }
}

fn in_container(fields: &str) -> Vec<Finding> {
    let spec = format!("volumes: [{{name: data}}], containers: [{{name: web, image: nginx, {fields}}}]");
    findings(
        KubernetesVersion::default(),
        &format!("apiVersion: v1, kind: Pod, metadata: {{name: web}}, spec: {{{spec}}}"),
    )
}

#[test]
fn common_slips_come_with_their_fix() {
    for (fields, help) in [
        ("volumeMounts: [{name: date, mountPath: /data}]", "did you mean `data`?"),
        ("resources: {limits: {memory: 512m}}", "did you mean `512Mi`?"),
        ("resources: {limits: {memroy: 1Gi}}", "did you mean `memory`?"),
        ("readinessProbe: {tcpSocket: {port: '80'}}", "remove the quotes"),
    ] {
        assert_eq!(in_container(fields).iter().map(Finding::help).collect::<Vec<_>>(), [Some(help)], "{fields}");
    }
}

#[test]
fn a_conflict_points_at_both_sides() {
    let found = in_container("resources: {requests: {cpu: 2},\n limits: {cpu: 1}}");
    assert_eq!(found[0].path().to_string(), "spec.containers[0].resources.requests.cpu");
    assert_eq!(found[0].related.as_ref().unwrap().region.start.line(), found[0].position().line() + 1);
}
