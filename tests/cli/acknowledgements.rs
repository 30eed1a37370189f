//! Accepting a finding by comment, annotation and configuration.

use crate::harness::Project;
use crate::samples::{DEPLOYMENT, misspelt};

const IGNORE: &str = "# validate: ignore unknown-field -- our fork reads it";

fn run(manifest: &str) -> crate::harness::Ran {
    Project::with(&[("web.yaml", manifest)]).run("web.yaml")
}

#[test]
fn a_comment_covers_its_line_and_what_is_below() {
    let placed = [
        misspelt().replace("imagee: nginx", &format!("imagee: nginx {IGNORE}")),
        misspelt().replace("          imagee", &format!("          {IGNORE}\n          imagee")),
        misspelt().replace("        - name", &format!("        {IGNORE}\n        # more words\n        - name")),
        misspelt().replace("  template:", &format!("  template: {IGNORE}")),
        format!("{IGNORE}\n{}", misspelt()),
    ];
    for manifest in placed.iter().flat_map(|text| [text.clone(), text.replace('\n', "\r\n")]) {
        run(&manifest).expect(0, "1 valid, 0 invalid, 0 skipped; 0 errors, 0 warnings, 1 acknowledged");
    }
}

#[test]
fn a_comment_covers_nothing_else() {
    for line in ["  selector:", "apiVersion: apps/v1", "      labels: {app: web}"] {
        run(&misspelt().replace(line, &format!("{line} {IGNORE}"))).expect(1, "1 error, 1 warning");
    }
    let in_a_string = misspelt().replace("nginx", &format!("'nginx {IGNORE}'"));
    run(&in_a_string).expect(1, "1 error, 0 warnings");
}

#[test]
fn an_annotation_covers_its_object() {
    let annotation = "  annotations:\n    kube-validate/ignore: unknown-field -- our fork reads it\nspec:\n  selector";
    let annotated = misspelt().replace("spec:\n  selector", annotation);
    run(&format!("{annotated}---\n{}", misspelt().replace("name: web", "name: other")))
        .expect(1, "1 error, 0 warnings, 1 acknowledged");
    let report = Project::with(&[]).pipe("-o json", annotated).json();
    assert_eq!(report["resources"][0]["findings"][0]["acknowledged"], "our fork reads it");
}

#[test]
fn an_acknowledgement_needs_a_reason_a_rule_and_a_finding() {
    run(&format!("# validate: ignore unknown-field\n{}", misspelt())).expect(1, "needs a rule and a reason");
    run(&format!("# validate: ignore unknwon-field -- x\n{}", misspelt())).expect(1, "did you mean `unknown-field`?");
    run(&format!("{IGNORE}\n{DEPLOYMENT}")).expect(0, "warning[unused-acknowledgement]");
}

#[test]
fn unparsable_input_cannot_be_acknowledged() {
    run("# validate: ignore syntax -- please\na: [\n").expect(1, "error[syntax]");
    let project = Project::with(&[(".validate.yaml", "acknowledge: [{rule: syntax, reason: please}]\n")]);
    project.run(".").expect(2, "always an error");
}

#[test]
fn the_configuration_acknowledges_by_file_kind_name_and_path() {
    let project = Project::with(&[("old/web.yaml", &misspelt())]);
    let with = |scope: &str| {
        project.write(".validate.yaml", format!("acknowledge:\n- {{rule: unknown-field, reason: legacy, {scope}}}\n"));
        project.run(".")
    };
    for scope in [
        "files: old",
        "files: '**/w*.yaml'",
        "kind: Deployment, name: 'w*'",
        "path: 'spec.template.spec.containers[*]'",
    ] {
        with(scope).expect(0, "0 warnings, 1 acknowledged");
    }
    for scope in ["files: new", "kind: Service", "name: api", "namespace: shop", "path: spec.selector"] {
        with(scope).expect(1, ".validate.yaml:2:3").expect(1, "1 error, 1 warning");
    }
}

#[test]
fn findings_across_objects_can_be_acknowledged() {
    let twice = |comment: &str| run(&format!("{DEPLOYMENT}---\n{comment}\n{DEPLOYMENT}"));
    twice("").expect(0, "1 warning");
    twice("# validate: ignore duplicate-object -- applied in two steps").expect(0, "0 warnings, 1 acknowledged");
}

#[test]
fn a_comment_covers_the_aliases_of_its_field() {
    let first = format!("- &first\n          name: server\n          imagee: nginx {IGNORE}\n");
    let manifest = misspelt().replace("- name: server\n          imagee: nginx\n", &first);
    run(&format!("{manifest}        - {{<<: *first, name: second}}\n")).expect(0, "0 warnings, 2 acknowledged");
}
