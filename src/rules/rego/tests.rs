use crate::rules::{RuleError, RuleSet};
use crate::{Schema, Severity};

const MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\nimmutable: false\ndata: {a: b}\n";

fn load(files: &[(&str, &str)]) -> Result<RuleSet, RuleError> {
    RuleSet::default().with_files(files.iter().copied())
}

/// Each finding of one module as "path: message".
fn run(body: &str, input: &str) -> Vec<String> {
    let findings = load(&[("p.rego", &format!("package main\n{body}"))]).unwrap().findings(input.as_bytes());
    findings.iter().map(|finding| format!("{}: {}", finding.path(), finding.message())).collect()
}

#[test]
fn both_versions_run_with_helpers_data_and_exceptions() {
    let old = "package team.old\nimport data.lib.names as known\nwarn_name[{\"msg\": m}] { known.is_taken(input.metadata.name); m := \"taken\" }";
    let new = "\u{feff}package new\r\ndeny_a contains \"a\" if true\r\nviolation_b contains \"b\" if true\r\n\
               exception contains [\"a\"] if input.kind == \"ConfigMap\"\r\n";
    let helper = "package lib.names\nis_taken(name) if name in data.taken";
    let rules =
        load(&[("data.yaml", "taken: [a]"), ("old.rego", old), ("new.rego", new), ("lib.rego", helper)]).unwrap();
    let findings = rules.findings(MAP.as_bytes());
    let found: Vec<_> = findings.iter().map(|it| (it.rule(), it.severity(), it.message())).collect();
    assert_eq!(found, [("new", Severity::Error, "b"), ("team.old", Severity::Warning, "taken")]);
}

/// What OPA 1.15 answers.
#[test]
fn an_undefined_operand_of_a_negation_is_undefined_as_in_opa() {
    let holds = |statement| {
        !run(&format!("f(_) := true\ngone := input.gone\ndeny contains \"\" if {statement}"), MAP).is_empty()
    };
    for statement in [
        "not input.gone == \"x\"",
        "not input.kind = input.gone",
        "not input.gone.x",
        "not is_string(input.immutable)",
        "not startswith(input.data[\"a\"], `x`)",
        "not is_string(input.gone) with input as {\"gone\": 1}",
        "{ count([1 | not f(input.gone)]) == 0 }",
    ] {
        assert!(holds(statement), "{statement}");
    }
    for statement in [
        "not startswith(input.gone, \"x\")",
        "{ not f(gone) }",
        "not input.gone > 1",
        "not count(input.gone) == 0",
        "not \"a\" in input.gone",
        "not input.data[input.gone]",
        "not [input.gone] == [1]",
        "{ every x in [1] { x == 1; not f(input.gone) } }",
    ] {
        assert!(!holds(statement), "{statement}");
    }
}

#[test]
fn further_bodies_and_a_parenthesis_on_a_new_line_are_read_as_in_opa() {
    let body =
        "deny[{\"msg\": m}] { m := \"a\" } {\n  input.kind\n  (1 + 1) == 2\n  m := \"b\"\n}\nf(x) { x } { true }";
    assert_eq!(run(body, MAP), [": a", ": b"]);
}

#[test]
fn a_finding_stands_at_the_path_that_it_names_or_the_one_field_that_is_read() {
    for (rule, path) in [
        ("deny contains {\"msg\": \"no\", \"path\": \"/data/a\"} if true", "data.a"),
        ("deny contains {\"msg\": \"no\", \"details\": {\"path\": [\"data\", \"gone\"]}} if true", "data"),
        ("deny contains \"set `data.a`, see example.com\" if true", "data.a"),
        ("deny contains input.metadata.name if not input.immutable", "immutable"),
        ("deny contains \"no\" if { input.data.a; not input.immutable }", ""),
    ] {
        assert!(run(rule, MAP)[0].starts_with(&format!("{path}: ")), "{rule}: {:?}", run(rule, MAP));
    }
}

#[test]
fn a_message_never_shows_a_secret() {
    let rule = "deny contains sprintf(\"%v is %v\", [input.data.key, base64.decode(input.data.key)]) if true";
    let found = run(rule, "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {key: aHVudGVy}}");
    assert!(!found[0].contains("hunter") && !found[0].contains("aHVudGVy"), "{found:?}");

    // The message would be cut short within the first value, and would have an escape within the second.
    for value in ["hunter".repeat(400), "hunter\\ttwo".to_owned()] {
        let secret = format!("{{apiVersion: v1, kind: Secret, stringData: {{key: \"{value}\"}}}}");
        assert_eq!(run("deny contains input.stringData.key if true", &secret), ["stringData.key: ***"]);
    }
}

#[test]
fn a_fault_names_its_line() {
    for (rule, fault) in [
        ("deny contains m if {\n  true\n  m := \n}", "p.rego:5:1: this Rego does not compile"),
        ("deny contains \"\" if { false; strtswith(1, 2) }", "p.rego:2:30: there is no function `strtswith`"),
        ("deny contains \"\" if http.send({})", "p.rego:2:21: the policy `main` cannot be run: it uses `http.send`"),
        ("deny contains \"\" if input[_].contents.kind", "p.rego:1:1: the policy `main` cannot be run"),
        ("allow := true", "p.rego:1:1: no package of the Rego files has a rule named `deny`"),
    ] {
        let error = load(&[("p.rego", &format!("package main\n{rule}"))]).map(drop).unwrap_err().to_string();
        assert!(error.starts_with(fault), "{rule}: {error}");
    }
    let unread = load(&[("p.rego", "package main\ndeny contains \"\" if data.a"), ("rules.yaml", "rulse: []")]);
    assert!(unread.unwrap_err().to_string().contains("did you mean `rules`?"));
}

#[test]
fn a_policy_that_passes_a_limit_or_fails_is_an_error() {
    let doubling: String = (1..40).map(|n| format!("a{n} := concat(\"\", [a{0}, a{0}])\n", n - 1)).collect();
    for (body, said) in [
        ("deny contains m if { true }".to_owned(), "var m is unsafe"),
        ("warn contains \"\" if count(numbers.range(1, 1000000000)) > 0".to_owned(), "passes the limit of 256 MiB"),
        (
            format!("warn contains \"\" if {{\na0 := \"{}\"\n{doubling}}}", "a".repeat(2000)),
            "passes the limit of 256 MiB",
        ),
        ("f(n) := f(n + 1)\nwarn contains \"\" if f(0)".to_owned(), "this policy fails"),
        (
            "a := 1 if input.kind\na := 2 if input.kind\nwarn contains \"\" if a".to_owned(),
            "this policy fails at p.rego:",
        ),
    ] {
        let errors =
            load(&[("p.rego", &format!("package main\n{body}"))]).unwrap().validate_bytes(MAP.as_bytes()).unwrap_err();
        assert!(errors[0].message().contains(said), "{body}: {errors:?}");
    }
}

#[test]
fn a_message_that_lacks_a_value_is_still_a_finding() {
    let found = run("deny contains sprintf(\"%v is %v\", [input.kind]) if true", MAP);
    assert!(found[0].ends_with("%v is %v with [\"ConfigMap\"]"), "{found:?}");
}
