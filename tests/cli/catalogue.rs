//! `validate explain`, and that every rule's example does break it.

use crate::examples;
use crate::harness::Project;

#[test]
fn every_example_breaks_its_rule() {
    let mut idle = Vec::new();
    for example in examples::all().into_iter().filter(|example| !example.needs_cluster()) {
        let version = if example.flags.contains("--kubernetes-version") { "" } else { "--kubernetes-version 1.34" };
        let ran = Project::with(&[("example.yaml", &example.text)])
            .run(&format!("example.yaml -o json {version} {}", example.flags));
        let is_broken = ran.findings().iter().any(|finding| finding.split(' ').nth(1) == Some(&example.rule));
        if !is_broken || (example.is_error && ran.code != 1) {
            idle.push(format!("{}: {:?}", example.rule, ran.findings()));
        }
    }
    assert!(idle.is_empty(), "{idle:#?}");
}

#[test]
fn an_unknown_rule_gets_a_suggestion() {
    Project::with(&[]).run("explain unknown-feild").expect(2, "did you mean `unknown-field`?");
}
