use crate::Schema;
use crate::rules::{RuleError, RuleSet};

const POD: &str = "\
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - {name: web, image: 'nginx:latest'}
    - {name: proxy, image: 'envoy:1.33', resources: {limits: {cpu: 1}}}
";

fn read(rules: &str) -> Result<RuleSet, RuleError> {
    RuleSet::default().with_files([("team rules.guard", rules)])
}

fn findings(rules: &str) -> Vec<String> {
    let findings = read(rules).unwrap().findings(POD.as_bytes());
    findings.iter().map(|finding| format!("{} {finding}", finding.rule())).collect()
}

#[test]
fn a_finding_has_the_rules_name_and_the_path_that_failed() {
    let rules = "\u{feff}let containers = spec.containers[*]\r
rule pinned when kind == 'Pod' { %containers.image != /:latest$/ << Violation: not pinned Fix: pin it >> }
rule limited { %containers { resources exists\n resources.limits exists } }
rule skipped when kind == 'Job' { spec.nothing exists }
metadata.name == 'shop' or metadata.name == 'blog'
";
    assert_eq!(
        findings(rules),
        [
            "team-rules 3:18: metadata.name: `metadata.name EQUALS \"shop\"` does not hold, nor does any alternative",
            "limited 6:8: spec.containers[0].resources: `resources EXISTS` does not hold",
            "pinned 6:26: spec.containers[0].image: not pinned",
        ]
    );
}

#[test]
fn rules_can_name_others_and_capture_keys() {
    let rules = "
rule is_pod { kind == 'Pod' }
rule named(items) { %items.name == 'web' }
rule all_named when is_pod { named(spec.containers[*]) }
rule captured { spec.containers[1].resources[ part | cpu exists ] !empty\n %part == 'limits' }
";
    assert_eq!(
        findings(rules),
        ["all_named 7:14: spec.containers[1].name: `%items[*].name EQUALS \"web\"` does not hold"]
    );
}

#[test]
fn a_faulty_file_is_refused_with_its_place() {
    let error = |rules: &str| read(rules).unwrap_err().to_string();
    assert!(error("rule a {\n  kind === 5\n}").starts_with("team rules.guard:2:"));
    assert!(error("# nothing").ends_with("the file has no rule"));
    assert!(error(&format!("let a = {}", "[".repeat(100_000))).contains("nested brackets"));
    assert!(error(&format!("let a = {}", "b[".repeat(13))).contains("limit of 12 filters"));
    for circle in ["let a = %b\nlet b = %a\nrule r { %a exists }", "rule r { let a = spec[ %a exists ]\n %a exists }"] {
        assert!(error(circle).contains("depends on itself"), "{circle}");
    }
}

#[test]
fn what_guard_cannot_finish_is_an_error_of_that_rule() {
    let doubling: String = (0..40).map(|n| format!("rule r{n}(x) {{ r{0}(%x)\n r{0}(%x) }}\n", n + 1)).collect();
    for (rules, reason) in [
        ("rule a {\n b\n}\nrule b {\n a\n}".to_owned(), "depends on itself"),
        ("rule p(x) { p(%x) }\nrule a { p(kind) }".to_owned(), "depends on itself"),
        (format!("{doubling}rule r40(x) {{ %x exists }}\nrule a {{ r0(kind) }}"), "steps"),
        ("rule a { %nothing exists }".to_owned(), "no variable `nothing`"),
        (format!("let text = '{}'\nrule a {{ %text == /^(a|a?)+(?=b)\\1/ }}", "a".repeat(60)), "Guard fails"),
    ] {
        let found = findings(&format!("{rules}\nrule other {{ kind == 'Job' }}"));
        assert!(found[0].starts_with("a ") && found[0].contains(reason), "{found:?}");
        assert!(found.last().unwrap().starts_with("other "), "{found:?}");
    }
}

#[test]
fn an_error_of_guards_never_shows_a_secret() {
    let rules = read("let port = parse_int(stringData.port)\nrule low { %port < 1024 }").unwrap();
    let findings = rules.findings(b"{apiVersion: v1, kind: Secret, stringData: {port: hunter}}");
    let said = findings[0].message();
    assert!(said.contains("cannot be applied") && said.contains("***") && !said.contains("hunter"), "{said}");
}
