//! The server refuses the example of every error rule, and accepts the neighbours.

use crate::apiserver::{ApiServer, VERSION};
use crate::examples::{self, Example};

/// Errors that the contract adds to the server's verdict.
const OUR_OWN: [&str; 4] = ["ambiguous-crd", "duplicate-key", "rejected-kind", "substitution-syntax"];

/// It takes admission plugins or a controller to refuse these. The suites of `conformance` have such verdicts.
const OF_ADMISSION: [&str; 5] =
    ["limit-range-violation", "pod-security", "pod-security-label", "quota-violation", "unusable-name"];

fn is_the_servers(example: &Example) -> bool {
    let is_template = example.rule.starts_with("cfn-");
    let version = example.flags.split_once("--kubernetes-version").map(|(_, rest)| rest.trim_start_matches([' ', '=']));
    !is_template
        && example.files().is_empty()
        && !example.needs_cluster()
        && !example.flags.contains("--rules")
        && !OF_ADMISSION.contains(&example.rule.as_str())
        && !OUR_OWN.contains(&example.rule.as_str())
        && version.is_none_or(|version| version.get(..4) == VERSION.get(..4))
}

#[test]
#[ignore = "starts kube-apiserver"]
fn the_server_refuses_every_error_example() {
    let server = ApiServer::start();
    let judged: Vec<_> = examples::all().into_iter().filter(|it| it.is_error && is_the_servers(it)).collect();
    let accepted: Vec<_> = judged
        .iter()
        .filter(|example| accepts(&server, &example.flags, &example.text))
        .map(|example| &example.rule)
        .collect();
    assert!(accepted.is_empty(), "the server accepts the examples of {accepted:?}");
    assert!(accepts(&server, "", "{apiVersion: v1, kind: ConfigMap, metadata: {name: control}}"));
    println!("the server refused {} examples", judged.len());
}

#[test]
#[ignore = "starts kube-apiserver"]
fn the_server_accepts_every_neighbour() {
    let server = ApiServer::start();
    let judged: Vec<_> = examples::neighbours().into_iter().filter(is_the_servers).collect();
    let refused: Vec<_> =
        judged.iter().filter(|it| !accepts(&server, &it.flags, &it.text)).map(|it| &it.rule).collect();
    assert!(refused.is_empty() && judged.len() > 50, "the server refuses the neighbours of {refused:?}");
    println!("the server accepted {} neighbours", judged.len());
}

/// A CRD that precedes a custom resource is really created, or the resource would be refused for the wrong reason.
fn accepts(server: &ApiServer, flags: &str, text: &str) -> bool {
    let verb = match flags.split_once("--apply ") {
        Some((_, mode)) if mode.starts_with("server") => "apply --server-side",
        Some(_) => "apply",
        None => "create",
    };
    let create = |text| server.kubectl(&format!("{verb} --dry-run=server --validate=strict -f -"), text);
    let is_crd = |text: &str| text.contains("CustomResourceDefinition");
    let Some((crd, resource)) = text.split_once("---\n").filter(|(first, second)| is_crd(first) && !is_crd(second))
    else {
        return create(text).code == 0;
    };
    server.kubectl("create -f -", crd).expect(0, "created");
    server.kubectl("wait --for=condition=Established --timeout=60s -f -", crd).expect(0, "condition met");
    let is_accepted = create(resource).code == 0;
    server.kubectl("delete -f -", crd).expect(0, "deleted");
    is_accepted
}
