//! Programs around ours: catalogues, proxies, kubectl, and the CI services that read our output.

use crate::harness::{Project, Ran};
use crate::samples::{CRD, TOO_LARGE};

const MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\n";

#[test]
fn a_crd_in_a_catalogue_counts_in_full_and_only_for_its_own_group() {
    let namesake = TOO_LARGE.replace("example.com", "example.org");
    let project = Project::with(&[("c/widget.yaml", CRD), ("w.yaml", TOO_LARGE), ("namesake.yaml", &namesake)]);
    let findings = project.findings("w.yaml namesake.yaml --schema-location c/{{.ResourceKind}}.yaml");
    assert_eq!(findings, ["w.yaml:5 validation-rule spec.size", "namesake.yaml:2 missing-schema kind"]);
}

#[test]
#[cfg(feature = "network")]
fn a_download_goes_through_a_socks_proxy() {
    use std::io::{BufRead, BufReader, Read, Write};

    let proxy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = proxy.local_addr().unwrap();
    // It answers as the catalogue too, so the one server needs no second socket.
    std::thread::spawn(move || {
        let (mut stream, _) = proxy.accept().unwrap();
        for reply in [&[5, 0][..], &[5, 0, 0, 1, 127, 0, 0, 1, 0, 0]] {
            assert!(stream.read(&mut [0; 64]).unwrap() > 0);
            stream.write_all(reply).unwrap();
        }
        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).for_each(drop);
        write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{CRD}", CRD.len()).unwrap();
    });
    let project = Project::with(&[("w.yaml", TOO_LARGE)]);
    let mut command = project.command(&["w.yaml", "--crd", &format!("http://{address}/crd.yaml")]);
    for name in ["no_proxy", "NO_PROXY", "http_proxy", "HTTP_PROXY"] {
        command.env_remove(name);
    }
    Ran::of(command.env("all_proxy", format!("socks5://{address}")), b"").expect(1, "validation-rule");
}

/// A dry run through a kubectl whose `apply` runs `script`, with the folder of objects in `$objects`.
#[cfg(unix)]
fn dry_run(manifests: &str, script: &str) -> Ran {
    use std::os::unix::fs::PermissionsExt;

    let kubectl = format!(
        "#!/bin/sh\necho 'Warning: your token is old' >&2\nfor objects; do :; done\ncase $1 in\n\
         version) echo '{{\"serverVersion\": {{\"gitVersion\": \"v1.34.3\"}}}}';;\napply) {script};;\nesac\n"
    );
    let project = Project::with(&[("bin/kubectl", &kubectl), ("a.yaml", manifests)]);
    let bin = project.path().join("bin");
    std::fs::set_permissions(bin.join("kubectl"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
    Ran::of(project.command(&["a.yaml", "--dry-run=server", "-o", "json"]).env("PATH", path), b"")
}

#[test]
#[cfg(unix)]
fn an_outage_is_not_the_manifests_fault() {
    let ran = dry_run(MAP, "echo 'Error from server (ServiceUnavailable): try later' >&2; exit 1");
    assert!(ran.expect(2, "try later").findings().is_empty());
}

#[test]
#[cfg(unix)]
fn a_servers_warning_stands_at_its_object() {
    let manifests = ["a", "odd", "c"].map(|name| MAP.replace("web", name)).join("---\n");
    let ran = dry_run(&manifests, "! grep -rq odd $objects || echo 'Warning: metadata.name: is odd' >&2");
    assert_eq!(ran.expect(0, "is odd").findings(), ["a.yaml:7 server-warning metadata.name"]);
}

#[test]
#[cfg(unix)]
fn no_format_hands_a_ci_service_a_command() {
    let (file, name) = ("::error::a.yaml", "##[error]##vso[task.complete]");
    let project = Project::with(&[(file, &format!("{}a: 1\n", MAP.replace("web", &format!("'{name}'"))))]);
    for format in ["text", "short", "json", "sarif", "junit", "tap", "github", "gitlab"] {
        let ran = project.run(&format!("{file} ##[error]absent.yaml -v -o {format}"));
        let said = format!("{}{}", ran.stdout, ran.stderr);
        assert!(said.contains("task.complete") && !said.contains("##[") && !said.contains("##vso["), "{said}");
        assert!(!said.lines().any(|line| line.trim_start().starts_with(file)), "{said}");
    }
    assert_eq!(project.run(&format!("{file} -o json")).json()["resources"][0]["name"], name);
}

#[test]
fn sarif_says_what_github_reads() {
    let project = Project::with(&[
        ("rules.yaml", "rules:\n- {id: owned, match: {kind: ConfigMap}, validate: [{path: metadata.name, in: [x]}]}\n"),
        ("a.yaml", &format!("{MAP}a: 1 # validate: ignore unknown-field -- fine\n")),
    ]);
    let ran = project.run("a.yaml --rules rules.yaml -o sarif");
    let run = &ran.expect(1, "owned").json()["runs"][0];
    let levels: Vec<_> = run["results"].as_array().unwrap().iter().map(|result| &result["level"]).collect();
    assert_eq!(levels, ["error", "none"]);
    for rule in run["tool"]["driver"]["rules"].as_array().unwrap() {
        assert!(rule["fullDescription"]["text"].is_string() && rule["help"]["text"].is_string(), "{rule}");
    }
}
