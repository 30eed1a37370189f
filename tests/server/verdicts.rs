//! The server refuses the example of every error rule.

use crate::apiserver::{ApiServer, VERSION};
use crate::examples::{self, Example};

/// Errors that the contract adds to the server's verdict.
const OUR_OWN: [&str; 3] = ["duplicate-key", "rejected-kind", "substitution-syntax"];

fn is_the_servers(example: &Example) -> bool {
    let is_template = example.rule.starts_with("cfn-");
    let version = example.flags.split_once("--kubernetes-version").map(|(_, rest)| rest.trim_start_matches([' ', '=']));
    example.is_error
        && !is_template
        && !example.needs_cluster()
        && !example.flags.contains("--rules")
        && !OUR_OWN.contains(&example.rule.as_str())
        && version.is_none_or(|version| version.get(..4) == VERSION.get(..4))
}

#[test]
#[ignore = "starts kube-apiserver"]
fn the_server_refuses_every_error_example() {
    let server = ApiServer::start();
    let judged: Vec<_> = examples::all().into_iter().filter(is_the_servers).collect();
    let accepted: Vec<_> =
        judged.iter().filter(|example| accepts(&server, &example.text)).map(|example| &example.rule).collect();
    assert!(accepted.is_empty(), "the server accepts the examples of {accepted:?}");
    assert!(accepts(&server, "{apiVersion: v1, kind: ConfigMap, metadata: {name: control}}"));
    println!("the server refused {} examples", judged.len());
}

/// A CRD that precedes a custom resource is really created, or the resource would be refused for the wrong reason.
fn accepts(server: &ApiServer, text: &str) -> bool {
    let create = |text| server.kubectl("create --dry-run=server --validate=strict -f -", text);
    let Some((crd, resource)) =
        text.split_once("---\n").filter(|(first, _)| first.contains("CustomResourceDefinition"))
    else {
        return create(text).code == 0;
    };
    server.kubectl("create -f -", crd).expect(0, "created");
    server.kubectl("wait --for=condition=Established --timeout=60s -f -", crd).expect(0, "condition met");
    let is_accepted = create(resource).code == 0;
    server.kubectl("delete -f -", crd).expect(0, "deleted");
    is_accepted
}
