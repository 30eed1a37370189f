//! The recorded verdicts of a real API server, replayed. `conformance/score.py --show` says more about a fault.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use crate::harness::Project;

pub fn cases(suite: &str) -> Vec<Value> {
    let path = format!("{}/conformance/cases/{suite}.jsonl.xz", env!("CARGO_MANIFEST_DIR"));
    let mut lines = Vec::new();
    lzma_rs::xz_decompress(&mut std::fs::read(path).unwrap().as_slice(), &mut lines).unwrap();
    serde_json::Deserializer::from_slice(&lines).into_iter().map(Result::unwrap).collect()
}

/// The ids of the cases on which our verdict is not the server's.
fn disagreements(suite: &str) -> Vec<String> {
    let (cases, project) = (cases(suite), Project::with(&[]));
    let id = |case: &Value| case["id"].as_str().unwrap().to_owned();
    for case in &cases {
        // A folder for each, since each was judged without the others' namespaces, limits and quotas.
        match case["text"].as_str() {
            Some(text) => project.write(&format!("new/{0}/{0}.yaml", id(case)), text),
            None => project.write(&format!("new/{0}/{0}.json", id(case)), case["object"].to_string()),
        }
        if let Some(old) = case.get("old") {
            project.write(&format!("old/{0}/{0}.json", id(case)), old.to_string());
        }
    }
    let update = cases[0]["apply"].as_str().map(|mode| format!("--against old --apply {mode}")).unwrap_or_default();
    let report = project.run(&format!("new -o json --kubernetes-version 1.34 {update}")).json();
    let mut is_valid = HashMap::new();
    for resource in report["resources"].as_array().unwrap().iter().filter(|resource| resource["status"] != "skipped") {
        let case = Path::new(resource["file"].as_str().unwrap()).file_stem().unwrap().to_str().unwrap();
        *is_valid.entry(case).or_insert(true) &=
            resource["findings"].as_array().unwrap().iter().all(|finding| finding["severity"] != "error");
    }
    assert!(cases.len() > 300);
    cases.iter().filter(|case| is_valid.get(id(case).as_str()).copied() != case["valid"].as_bool()).map(id).collect()
}

#[test]
fn types_fields_and_formats() {
    assert_eq!(disagreements("builtin-shape"), [""; 0]);
}

/// The one miss is `adminAccess`, which depends on a label of the namespace and gets a warning.
#[test]
fn the_servers_own_rules() {
    assert_eq!(disagreements("builtin-rules"), ["s1-00827"]);
}

#[test]
fn custom_resource_definitions() {
    assert_eq!(disagreements("builtin-crds"), [""; 0]);
}

#[test]
fn the_cost_of_crd_rules() {
    assert_eq!(disagreements("crd-costs"), [""; 0]);
}

#[test]
fn updates_in_each_mode() {
    for suite in ["update-server", "update-client", "update-common-server", "update-common-client"] {
        assert_eq!(disagreements(suite), [""; 0], "{suite}");
    }
}

#[test]
fn what_a_namespace_admits() {
    assert_eq!(disagreements("admission"), [""; 0]);
    assert_eq!(disagreements("admission-rare"), [""; 0]);
}
