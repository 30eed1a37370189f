//! `validate explain`, that every rule's example does break it, and that its neighbour does not.

use crate::examples::{self, Example};
use crate::harness::{Project, Ran};

fn check(example: &Example) -> Ran {
    let version = if example.flags.contains("--kubernetes-version") { "" } else { "--kubernetes-version 1.34" };
    let (files, flags) = (example.files(), format!("-o json {version} {}", example.flags));
    if files.is_empty() {
        return Project::with(&[("example.yaml", &example.text)]).run(&format!("example.yaml {flags}"));
    }
    let project = Project::with(&files);
    project.git("init");
    project.run(&if example.flags.contains("--against") { flags } else { format!(". {flags}") })
}

/// CI has helm, and so tries these too.
fn lacks_helm(example: &Example) -> bool {
    example.text.contains("/templates/") && std::process::Command::new("helm").arg("version").output().is_err()
}

#[test]
fn every_example_breaks_its_rule() {
    let mut idle = Vec::new();
    for example in examples::all().into_iter().filter(|example| !example.needs_cluster() && !lacks_helm(example)) {
        let ran = check(&example);
        let is_broken = ran.findings().iter().any(|finding| finding.split(' ').nth(1) == Some(&example.rule));
        if !is_broken || (example.is_error && ran.code != 1) {
            idle.push(format!("{}: {:?}", example.rule, ran.findings()));
        }
    }
    assert!(idle.is_empty(), "{idle:#?}");
}

#[test]
fn every_neighbour_has_no_finding() {
    let findings = examples::neighbours().into_iter().map(|neighbour| (check(&neighbour).findings(), neighbour.rule));
    let faulty: Vec<_> = findings.filter(|(findings, _)| !findings.is_empty()).collect();
    assert!(faulty.is_empty(), "{faulty:#?}");
}

#[test]
fn an_unknown_rule_gets_a_suggestion() {
    Project::with(&[]).run("explain unknown-feild").expect(2, "did you mean `unknown-field`?");
}
