//! ValidatingAdmissionPolicies give the same verdicts offline as on a server.

use std::time::Duration;

use crate::apiserver::ApiServer;
use crate::harness::{Project, Ran};

const RULES: &str = include_str!("../../testdata/policies/rules.yaml");
const OBJECTS: &str = include_str!("../../testdata/policies/objects.yaml");

fn verdict(ran: &Ran, warned: bool) -> &'static str {
    match ran.code {
        0 if warned => "warn",
        0 => "accept",
        _ => "deny",
    }
}

#[test]
#[ignore = "starts a kube-apiserver"]
fn policies_agree_with_the_server() {
    let server = ApiServer::start();
    server.kubectl("create -f -", RULES).expect(0, "created");
    let ask = |object: &str| {
        let ran = server.kubectl("create --dry-run=server -f -", object);
        assert!(ran.code == 0 || ran.stderr.contains("ValidatingAdmissionPolicy"), "{}", ran.stderr);
        verdict(&ran, ran.stderr.contains("Warning"))
    };
    let objects: Vec<_> = OBJECTS.split("---\n").skip(1).collect();
    let label = |object: &'static str| object.split_whitespace().nth(1).unwrap();

    let project = Project::with(&[("rules.yaml", RULES)]);
    // The last object is refused by the last policy, so going backwards waits until all are in force.
    for object in objects.into_iter().rev() {
        // The server takes a moment to load new policies and their params.
        let agrees = (0..30).any(|attempt| {
            std::thread::sleep(Duration::from_millis(100) * attempt);
            ask(object) == label(object)
        });
        assert!(agrees, "the server says {}:\n{object}", ask(object));
        let ran = project.pipe("--rules rules.yaml -o json -", object);
        let warned = ran.findings().iter().any(|finding| finding.contains(" test-"));
        assert_eq!(verdict(&ran, warned), label(object), "{object}{}", ran.stdout);
    }
}
