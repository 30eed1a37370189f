//! `--cluster`, `snapshot` and `--dry-run=server`.

use crate::apiserver::ApiServer;
use crate::harness::{Project, Ran};
use crate::samples::{CRD, TOO_LARGE};

fn secret(namespace: &str, password: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Secret\nmetadata: {{name: login, namespace: {namespace}}}\nimmutable: true\n\
         stringData: {{password: {password}}}\n"
    )
}

fn run(server: &ApiServer, project: &Project, line: &str) -> Ran {
    Ran::of(server.connect(&mut project.command(&line.split_whitespace().collect::<Vec<_>>())), b"")
}

#[test]
#[ignore = "starts a real API server"]
fn takes_schemas_from_a_cluster_or_its_snapshot() {
    let server = ApiServer::start();
    server.kubectl("create -f -", CRD).expect(0, "");
    server.kubectl("wait --for=condition=Established crd/widgets.example.com", "").expect(0, "");
    // The cluster's spec requires `endpoints`, and its server does not.
    let slice = "apiVersion: discovery.k8s.io/v1\nkind: EndpointSlice\nmetadata: {name: web}\naddressType: IPv4\n";
    let project = Project::with(&[("w.yaml", &format!("{TOO_LARGE}---\n{slice}"))]);
    let expected = ["w.yaml:5 validation-rule spec.size"];
    assert_eq!(run(&server, &project, "w.yaml --cluster --context local -o json").findings(), expected);
    run(&server, &project, "w.yaml --cluster --context elsewhere").expect(2, "elsewhere");

    run(&server, &project, "snapshot --out saved").expect(0, "crds.json");
    let release = std::fs::read_to_string(project.path().join("saved/version.txt")).unwrap();
    let line = format!("w.yaml --kubernetes-version {release} --schema saved/openapi.json --crd saved/crds.json");
    assert_eq!(project.findings(&line), expected);

    server.kubectl("config set-cluster local --server=https://127.0.0.1:1", "").expect(0, "");
    run(&server, &project, "w.yaml --dry-run=server").expect(2, "refused");
}

#[test]
#[ignore = "starts a real API server"]
fn a_dry_run_places_refusals_and_changes_nothing() {
    let server = ApiServer::start();
    server.kubectl("create namespace other", "").expect(0, "");
    server.kubectl("apply -f -", &secret("other", "first-password")).expect(0, "");
    let class = "apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: batch}\nvalue: 10\n";
    server.kubectl("apply -f -", class).expect(0, "");
    let project = Project::with(&[
        ("fresh.yaml", &secret("default", "second-password")),
        ("changed.yaml", &secret("other", "second-password")),
        ("class.yaml", &class.replace("10", "20")),
        ("generated.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {generateName: a-}\n"),
        ("crd.yaml", CRD),
        ("w.yaml", &TOO_LARGE.replace("11", "1")),
    ]);
    let dry_run = |files: &str| run(&server, &project, &format!("{files} --dry-run=server -o json"));
    let (changed, value) = ("changed.yaml:1 server-refusal", "class.yaml:4 server-refusal value");

    let several = dry_run("fresh.yaml changed.yaml class.yaml");
    assert_eq!(several.expect(1, "immutable").findings(), [changed, value]);
    assert!(!several.stdout.contains("-password"), "{}", several.stdout);
    // kubectl names neither file nor namespace when only one object fails.
    assert_eq!(dry_run("fresh.yaml changed.yaml").findings(), [changed]);
    assert_eq!(dry_run("crd.yaml w.yaml").expect(0, "").findings(), ["w.yaml:1 dry-run-incomplete"]);
    dry_run("generated.yaml fresh.yaml").expect(0, "\"valid\"");

    assert_eq!(server.kubectl("get crd,secret -o name", "").expect(0, "").stdout, "");
}
