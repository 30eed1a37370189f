use crate::cases::{self, outcome};
use crate::cursor::Scope;
use crate::document::parse_all;
use crate::finding::Finding;
use crate::gate::Features;
use crate::version::KubernetesVersion;

fn findings(features: impl Into<Features>, object: &str) -> Vec<Finding> {
    let tree = parse_all(format!("---\n{{{object}}}").as_bytes()).remove(0).unwrap();
    let (root, scope) = (tree.root(), Scope::with_features(features.into()));
    crate::builtin::check(scope.cursor(root), root.str_at("apiVersion").unwrap(), root.str_at("kind").unwrap());
    scope.into_findings()
}

#[test]
fn each_case_has_exactly_its_findings_on_each_version() {
    for case in cases::read(include_str!("../../../testdata/workload-cases.txt")) {
        for (version, expected) in case.by_version() {
            let found = findings(version, &case.heading.replace('…', case.line));
            assert_eq!(outcome(&found), expected, "{version}: {}", case.line);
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
    assert_eq!(found[0].related[0].region.start.line(), found[0].position().line() + 1);
}

#[test]
fn a_gate_that_is_set_decides_the_verdict() {
    for (version, gate, fields, when_off, when_on) in [
        (
            "1.35",
            "TaintTolerationComparisonOperators",
            "tolerations: [{key: a, operator: Gt, value: '5'}]",
            "allowed-value at operator",
            "valid",
        ),
        (
            "1.35",
            "TaintTolerationComparisonOperators",
            "tolerations: [{key: a, operator: Lt, value: '05'}]",
            "allowed-value at operator",
            "toleration at value",
        ),
        (
            "1.35",
            "UserNamespacesHostNetworkSupport",
            "hostUsers: false, hostNetwork: true",
            "host-namespace at hostNetwork",
            "valid",
        ),
        ("1.33", "ImageVolume", "volumes: [{name: a, image: {}}]", "valid", "required-field at reference"),
    ] {
        let pod = format!(
            "apiVersion: v1, kind: Pod, metadata: {{name: a}}, spec: {{containers: [{{name: a, image: a}}], {fields}}}"
        );
        for (is_on, expected) in [(false, when_off), (true, when_on)] {
            let features =
                Features { version: version.parse().unwrap(), gates: format!("{gate}={is_on}").parse().unwrap() };
            assert_eq!(outcome(&findings(features, &pod)), expected, "{gate}={is_on}");
        }
    }
}
