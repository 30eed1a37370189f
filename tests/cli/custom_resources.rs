//! CRDs from the input and from `--crd`, and catalogues of JSON Schemas.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::harness::{Project, Ran};
use crate::samples::{CONFIG_MAP, CRD, TOO_LARGE};

const SCHEMA: &str = r#"{"properties": {"spec": {"properties": {"size": {"maximum": 10}}}}}"#;

/// The address of a server on loopback that answers everything alike. It also acts as a proxy to itself.
fn serve(status: &'static str, body: &'static str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let mut lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let mut head = || lines.by_ref().take_while(|line| !line.is_empty()).collect::<String>();
            if head().starts_with("CONNECT") {
                _ = write!(&stream, "HTTP/1.1 200 OK\r\n\r\n");
                head();
            }
            _ = write!(
                &stream,
                "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
                body.len()
            );
        }
    });
    url
}

#[test]
fn a_crd_in_the_input_applies_before_and_after_it() {
    let project = Project::with(&[("a.yaml", TOO_LARGE), ("m.yaml", CRD), ("z.yaml", TOO_LARGE)]);
    assert_eq!(project.findings("."), ["./a.yaml:5 validation-rule spec.size", "./z.yaml:5 validation-rule spec.size"]);
    assert_eq!(project.pipe("-o json", format!("{TOO_LARGE}---\n{CRD}")).findings().len(), 1);
}

#[test]
fn takes_crds_from_bundles_lists_folders_and_urls() {
    let bundle = format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: Not_Judged}}\n---\n{CRD}");
    let list = format!("apiVersion: v1\nkind: List\nitems:\n- {}", CRD.replace('\n', "\n  "));
    let project = Project::with(&[("w.yaml", TOO_LARGE), ("crds/bundle.yaml", &bundle), ("list.yaml", &list)]);
    for source in ["crds/bundle.yaml", "crds", "list.yaml", &serve("200 OK", CRD), "crds --crd list.yaml"] {
        assert_eq!(project.findings(&format!("w.yaml --crd {source}")), ["w.yaml:5 validation-rule spec.size"]);
    }
    project.run(&format!("w.yaml --crd {}", serve("404 Not Found", ""))).expect(2, "127.0.0.1");
}

#[test]
fn a_source_without_crds_is_a_mistake_unless_it_is_an_empty_list() {
    let project = Project::with(&[
        ("w.yaml", TOO_LARGE),
        ("other/settings.yaml", CONFIG_MAP),
        ("other/empty.yaml", ""),
        ("mixed/settings.yaml", CONFIG_MAP),
        ("mixed/crd.yaml", CRD),
        ("none.json", r#"{"apiVersion": "v1", "kind": "List", "items": []}"#),
    ]);
    let run = |source| project.run(&format!("w.yaml --ignore-missing-schemas --crd {source}"));
    for source in ["other", "other/settings.yaml", "other/empty.yaml"] {
        run(source).expect(2, &format!("{source} holds no CustomResourceDefinition"));
    }
    run("mixed").expect(1, "validation-rule");
    run("none.json").expect(0, "skipped");
}

#[test]
fn a_finding_in_a_list_item_has_its_whole_path() {
    let list = format!("apiVersion: v1\nkind: List\nitems:\n- {}", TOO_LARGE.replace('\n', "\n  "));
    let project = Project::with(&[("crd.yaml", CRD), ("list.yaml", &list)]);
    assert_eq!(project.findings("list.yaml --crd crd.yaml"), ["list.yaml:8 validation-rule items[0].spec.size"]);
}

#[test]
fn a_faulty_crd_is_a_finding_as_input_and_a_failure_as_a_source() {
    let project = Project::with(&[("crd.yaml", &CRD.replace("<= self.limit", "<=")), ("w.yaml", TOO_LARGE)]);
    let findings = project.findings("crd.yaml w.yaml");
    assert!(findings[0].starts_with("crd.yaml:18 crd-expression"), "{findings:?}");
    assert!(findings[1].starts_with("w.yaml:") && !findings[1].contains("validation-rule"), "{findings:?}");
    project.run("w.yaml --crd crd.yaml").expect(2, "crd.yaml").expect(2, "line 18");
}

#[test]
fn a_rule_that_cannot_be_evaluated_is_a_warning() {
    for operand in ["novel(1)", "self.limt", "oldSelf.limt", "true"] {
        let project = Project::with(&[("crd.yaml", &CRD.replace("self.limit", operand)), ("w.yaml", TOO_LARGE)]);
        project.run("w.yaml --crd crd.yaml").expect(0, "validation-rule-skipped");
    }
}

#[test]
fn says_which_of_two_definitions_is_used() {
    let looser = CRD.replace("default: 10", "default: 20");
    let project = Project::with(&[("a.yaml", &looser), ("b.yaml", CRD), ("w.yaml", TOO_LARGE)]);
    project.run("b.yaml w.yaml --crd a.yaml").expect(0, "another definition at a.yaml:1, and that one is used");
}

#[test]
fn an_embedded_objects_own_faults_are_warnings() {
    let widget =
        TOO_LARGE.replace("11", "1\n  template: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, dta: {}}");
    let project = Project::with(&[("crd.yaml", CRD), ("w.yaml", &widget)]);
    let ran = project.run("w.yaml --crd crd.yaml -o json");
    assert_eq!((ran.code, ran.findings()), (0, vec!["w.yaml:6 unknown-field spec.template.dta".to_owned()]));
}

#[test]
fn names_the_versions_that_are_served() {
    let project = Project::with(&[("crd.yaml", CRD), ("w.yaml", &TOO_LARGE.replace("/v1", "/v2"))]);
    project.run("w.yaml --crd crd.yaml").expect(1, "use `example.com/v1`");
}

#[test]
fn finds_a_schema_by_a_template_or_in_a_folder() {
    let project = Project::with(&[
        ("w.yaml", TOO_LARGE),
        ("c/example.com/widget_v1.json", SCHEMA),
        ("c/master-standalone-strict/widget-example-v1.json", SCHEMA),
    ]);
    for location in ["c/{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json", "default --schema-location c"] {
        let findings = project.findings(&format!("w.yaml --schema-location {location}"));
        assert_eq!(findings, ["w.yaml:5 schema-range spec.size"]);
    }
}

#[test]
#[cfg(feature = "network")]
fn a_failed_download_is_not_a_missing_schema() {
    let project =
        Project::with(&[("w.yaml", TOO_LARGE), ("ns.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: a}")]);
    let run = |file, url: &str| project.run(&format!("{file} --ignore-missing-schemas --schema-location {url}/w.json"));
    run("w.yaml", &serve("404 Not Found", "")).expect(0, "skipped");
    let refusing = serve("403 Forbidden", "");
    run("w.yaml", &refusing).expect(2, "403");
    run("ns.yaml", &refusing).expect(0, "");
}

#[test]
#[cfg(feature = "network")]
fn offline_answers_from_an_earlier_run() {
    let project = Project::with(&[("w.yaml", TOO_LARGE)]);
    let line = format!("w.yaml --schema-location {}/w.json", serve("200 OK", SCHEMA));
    project.run(&format!("{line} --offline")).expect(2, "not in the cache");
    project.run(&line).expect(1, "schema-range");
    project.run(&format!("{line} --offline")).expect(1, "schema-range");
}

#[test]
#[cfg(feature = "network")]
fn downloads_go_through_the_proxy_of_their_scheme() {
    let project = Project::with(&[("w.yaml", TOO_LARGE)]);
    let (location, proxy) = (format!("{}/w.json", serve("403 Forbidden", "")), serve("200 OK", SCHEMA));
    let run = |variables: &[(&str, &str)]| {
        let mut command = project.command(&["w.yaml", "--schema-location", &location]);
        command.env_clear().env("XDG_CACHE_HOME", project.path()).envs(variables.iter().copied());
        Ran::of(&mut command, b"")
    };
    run(&[("HTTPS_PROXY", &proxy)]).expect(2, "403");
    run(&[("HTTP_PROXY", &proxy), ("NO_PROXY", "127.0.0.1")]).expect(2, "403");
    run(&[("HTTP_PROXY", &proxy)]).expect(1, "schema-range");
}

#[test]
fn a_cluster_needs_kubectl() {
    let project = Project::with(&[("w.yaml", TOO_LARGE)]);
    for flag in ["--cluster", "--dry-run=server"] {
        Ran::of(project.command(&["w.yaml", flag]).env("PATH", project.path()), b"").expect(2, "kubectl");
    }
}

#[test]
#[cfg(unix)]
fn a_cluster_decides_which_apis_are_served() {
    const KUBECTL: &str = r#"#!/bin/sh
case "$*" in
  version*) echo '{"serverVersion": {"gitVersion": "v1.33.2-eks-1"}}' ;;
  api-versions*) printf 'v1\nexample.com/v1\n' ;;
  *customresourcedefinitions*) echo '{"apiVersion": "v1", "kind": "List", "items": [
    {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": {"group": "no-schema"}}]}' ;;
  *openapi*) echo '{"swagger": "2.0", "definitions": {"Widget": {
    "x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Widget"}],
    "properties": {"apiVersion": {}, "kind": {}, "metadata": {}, "spec": {"type": "string"}}}}}' ;;
esac
"#;
    let lease = "apiVersion: coordination.k8s.io/v1\nkind: Lease\nmetadata: {name: leader}\n";
    let project = Project::with(&[("kubectl", KUBECTL), ("w.yaml", TOO_LARGE), ("lease.yaml", lease)]);
    let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(project.path().join("kubectl"), executable).unwrap();
    let mut command = project.command(&["w.yaml", "lease.yaml", "--cluster", "-o", "json"]);
    let findings = Ran::of(command.env("PATH", project.path()), b"").findings();
    assert_eq!(findings, ["w.yaml:4 wrong-type spec", "lease.yaml:1 unserved-version apiVersion"]);
}

#[test]
fn a_catalogue_has_a_folder_for_each_patch_release_and_no_say_in_metadata() {
    let widget = TOO_LARGE.replace("name: gear", "name: gear, lables: {}");
    let project = Project::with(&[("w.yaml", &widget), ("c/v1.33.4-standalone/widget-example-v1.json", SCHEMA)]);
    let findings = project.findings("w.yaml --schema-location c --kubernetes-version 1.33.4");
    assert_eq!(findings, ["w.yaml:3 unknown-field metadata.lables", "w.yaml:5 schema-range spec.size"]);
}

#[test]
fn a_crd_is_usable_with_whatever_the_server_takes() {
    for keywords in ["x-kubernetes-preserve-unknown-fields: true, items: true", r"type: string, pattern: '\p{Letter}'"]
    {
        let crd = CRD.replace(
            "size: {type: integer}",
            &format!("size: {{type: integer}}\n                note: {{{keywords}}}"),
        );
        let project = Project::with(&[("crd.yaml", &crd), ("w.yaml", TOO_LARGE)]);
        project.run("w.yaml --crd crd.yaml").expect(1, "validation-rule");
        let older = if keywords.contains("Letter") { 1 } else { 0 };
        project.run("crd.yaml --kubernetes-version 1.33").expect(older, "valid");
        project.run("crd.yaml --kubernetes-version 1.34").expect(0, "1 valid");
    }
}
