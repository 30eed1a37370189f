use crate::cases::{self, Case};
use crate::cursor::Scope;
use crate::document::parse_all;
use crate::finding::Finding;
use crate::version::KubernetesVersion;

fn findings(version: KubernetesVersion, type_meta: &str, fields: &str) -> Vec<Finding> {
    let (api_version, kind) = type_meta.split_once(' ').unwrap();
    let metadata = if fields.contains("metadata: ") { "" } else { "metadata: {name: a}, " };
    let text = format!("---\n{{apiVersion: {api_version}, kind: {kind}, {metadata}{fields}}}");
    let tree = parse_all(text.as_bytes()).remove(0).unwrap();
    let scope = Scope::new(version);
    crate::builtin::check(scope.cursor(tree.root()), api_version, kind);
    scope.into_findings()
}

fn rules(type_meta: &str, fields: &str) -> Vec<String> {
    findings(KubernetesVersion::default(), type_meta, fields).iter().map(|finding| finding.rule().to_owned()).collect()
}

#[test]
fn each_case_has_exactly_its_findings() {
    for Case { heading: type_meta, line, expected } in cases::read(include_str!("../../../testdata/cluster-cases.txt"))
    {
        let (minors, fields) = line.strip_prefix('[').and_then(|rest| rest.split_once("] ")).unwrap_or(("0-99", line));
        let (first, last) = minors.split_once('-').unwrap();
        let minors = first.parse().unwrap()..=last.parse().unwrap();
        for version in KubernetesVersion::all().filter(|version| minors.contains(&version.minor())) {
            let found = findings(version, type_meta, fields);
            let found: Vec<_> = found.iter().map(|finding| format!("{} {}", finding.rule(), finding.path())).collect();
            assert_eq!(found, expected, "{type_meta} on {version}: {fields}");
        }
    }
}

#[test]
fn sizes_count_decoded_values() {
    const MIB: usize = 1024 * 1024;
    let text = |len| format!("data: {{a: {}}}", "x".repeat(len));
    assert!(rules("v1 ConfigMap", &text(MIB / 5)).is_empty());
    assert_eq!(rules("v1 ConfigMap", &text(MIB)), ["too-large-to-apply"]);
    assert_eq!(rules("v1 ConfigMap", &text(MIB + 1)), ["too-long"]);
    assert_eq!(rules("v1 ConfigMap", &text(4 * MIB)), ["too-long"]);
    assert_eq!(rules("v1 Secret", &text(MIB / 3 * 4)), ["too-large-to-apply"]);
    assert_eq!(rules("v1 Secret", &text(MIB / 3 * 4 + 4)), ["too-long"]);
    let replaced = format!("{}, stringData: {{a: b}}", text(2 * MIB));
    assert_eq!(rules("v1 Secret", &replaced), ["too-large-to-apply"]);
}

#[test]
fn findings_never_show_what_a_secret_holds() {
    for name in ["dockercfg", "dockerconfigjson", "tls"] {
        let values =
            ["a/b", ".dockercfg", ".dockerconfigjson", "tls.crt", "tls.key"].map(|key| format!("{key}: hunter2"));
        let fields = format!("type: kubernetes.io/{name}, stringData: {{{}}}", values.join(", "));
        let found = findings(KubernetesVersion::default(), "v1 Secret", &fields);
        assert_eq!(found.len(), 2, "{name}");
        assert!(!format!("{found:?}").contains("hunter2"), "{name}");
    }
}

#[test]
fn a_selector_is_undecided_only_by_what_is_unknown() {
    let selects = |selector: &str, labels: &str| {
        let tree = parse_all(format!("selector: {selector}\nlabels: {labels}").as_bytes()).remove(0).unwrap();
        let scope = Scope::default();
        let root = scope.cursor(tree.root());
        crate::meta::labels(root.field("labels"));
        crate::meta::selects(root.field("selector"), root.field("labels"))
    };
    assert_eq!(selects("{matchLabels: {a: b, c: ''}}", "{a: b, c: null}"), Some(true));
    assert_eq!(selects("{matchLabels: {a: b}}", "null"), Some(false));
    assert_eq!(selects("{matchLabels: {a: b}}", "{a: not valid}"), None);
    assert_eq!(selects("{matchExpressions: [{key: a, operator: NotIn, values: [b]}]}", "{}"), Some(true));
    assert_eq!(selects("{matchExpressions: [{key: a, operator: In, values: [b, c]}]}", "{a: d}"), Some(false));
    assert_eq!(selects("{matchExpressions: [{key: a, operator: In}]}", "{a: d}"), None);
    let many: Vec<_> = (0..50).map(|number| format!("k{number}: v")).collect();
    assert_eq!(selects("{matchLabels: {k49: v}}", &format!("{{{}}}", many.join(", "))), Some(true));
}
