//! Placeholders and ciphertexts.

use crate::harness::{Project, Ran};

const SERVICE: &str = "apiVersion: v1\nkind: Service\nmetadata:\n  name: ${NAME}\nspec:\n  ports:\n  - port: ${PORT}\n";

/// Each YAML block of the page is a file named in its first line, and each command says how it exits.
#[test]
fn the_examples_in_the_manual_hold() {
    let page = include_str!("../../docs/values.md");
    let project = Project::with(&[]);
    for block in page.split("```yaml\n# ").skip(1) {
        let (name, content) = block.split("```").next().unwrap().split_once('\n').unwrap();
        project.write(name, content);
    }
    let commands: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("validate ")).collect();
    assert!(commands.len() > 5);
    for command in commands {
        let (arguments, outcome) = command.split_once("# exit ").unwrap();
        let Ran { code, stdout, stderr } = project.run(&arguments.replace('\'', ""));
        assert!(outcome.starts_with(&code.to_string()), "{command}\n{stdout}{stderr}");
    }
}

#[test]
fn an_error_about_a_placeholder_names_the_flag() {
    Project::with(&[("web.yaml", SERVICE)]).run("web.yaml").expect(1, "--placeholders");
}

#[test]
fn the_rest_is_checked_beside_a_placeholder() {
    let project = Project::with(&[("web.yaml", &format!("{SERVICE}  colour: red\n"))]);
    assert_eq!(project.findings("web.yaml --placeholders"), ["web.yaml:8 unknown-field spec.colour"]);
}

#[test]
fn set_wins_over_a_file_and_findings_keep_their_line() {
    let project = Project::with(&[("web.yaml", SERVICE), ("prod.env", "NAME=web\nPORT=http\n")]);
    let findings = project.findings("web.yaml --values prod.env");
    assert!(matches!(&findings[..], [only] if only.starts_with("web.yaml:7 ")), "{findings:?}");
    assert_eq!(project.run("web.yaml --set PORT=80 --values prod.env").code, 0);
}

#[test]
fn a_bad_file_of_values_fails_the_run() {
    let project = Project::with(&[("web.yaml", SERVICE), ("prod.env", "NAME=web\nPORT\n")]);
    project.run("web.yaml --values prod.env").expect(2, "line 2");
}

#[test]
fn a_file_of_values_may_be_in_utf_16() {
    let project = Project::with(&[("web.yaml", SERVICE)]);
    project.write("prod.env", crate::samples::in_utf_16("NAME=web\r\nPORT=80800\r\n"));
    project.run("web.yaml --values prod.env").expect(1, "value-range");
}

#[test]
fn a_variable_with_a_secrets_name_is_hidden_wherever_it_comes_from() {
    let project = Project::with(&[
        ("web.yaml", &SERVICE.replace("PORT", "DB_PASSWORD").replace("${NAME}", "web")),
        ("a.env", "DB_PASSWORD=hunter"),
        ("a.yaml", "DB_PASSWORD: hunter"),
        ("a.json", r#"[{"ParameterKey": "DB_PASSWORD", "ParameterValue": "hunter"}]"#),
    ]);
    for flag in ["--values a.env", "--values a.yaml", "--values a.json", "--set DB_PASSWORD=hunter"] {
        let ran = project.run(&format!("web.yaml {flag}"));
        assert!(ran.code == 1 && !ran.stdout.contains("hunter"), "{flag}: {}", ran.stdout);
    }
}
