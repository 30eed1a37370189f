use serde_json::{Value, json};

use super::*;
use crate::document::{Tree, ValueKind, parse_all};
use crate::finding::Finding;

fn tree(text: &str) -> Tree {
    parse_all(text.as_bytes()).remove(0).unwrap()
}

fn with_values(file: &str) -> Filling {
    let mut filling = Filling::default();
    filling.values.add_file(file.as_bytes()).unwrap();
    filling
}

/// What `v: WRITTEN` becomes; `None` if it is unknown.
fn fill(filling: &Filling, written: &str) -> Option<Value> {
    let original = tree(&format!("v: {written}"));
    let filled = filling.apply(&original).unwrap_or(original);
    filled.root().get("v").filter(|value| value.kind() != ValueKind::Unknown).map(|value| value.to_json())
}

#[test]
fn a_placeholder_is_unknown() {
    let filling = Filling { placeholders: true, ..Filling::default() };
    for written in ["${A}", "'x-${A:=1}'", "$$${A}", "{'${A}': 1}", "${A:=${B}"] {
        assert_eq!(fill(&filling, written), None, "{written}");
    }
    assert_eq!(fill(&filling, "$${A} $A $(A) ${a.b}"), Some(json!("${A} $A $(A) ${a.b}")));
    assert_eq!(fill(&filling, &"${A:=".repeat(100_000)), None);
    assert_eq!(fill(&Filling::default(), "$${A}"), Some(json!("$${A}")));
}

#[test]
fn a_value_is_typed_as_after_flux() {
    let filling = with_values("N: 3\nEMPTY:\nQ: '\"'\nLIST: '[a, 1]'\nV: 1.10\nH: Web.Example");
    for (written, expected) in [
        ("\"${N}\"", json!(3)),
        ("${Q}${N}${Q}", json!("3")),
        ("' ${N}'", json!(" 3")),
        ("|\n  ${N}", json!("3\n")),
        ("v${V}", json!("v1.10")),
        ("${EMPTY}", json!(null)),
        ("${LIST}", json!(["a", 1])),
        ("{'k${N}': x}", json!({"k3": "x"})),
        ("${EMPTY:=${OTHER:-on}}", json!(true)),
        ("${N:=${OTHER}}", json!(3)),
        ("${H,,} ${H:1:2} ${H/./-} ${H%.Example} ${#H}", json!("web.example eb Web-Example Web 11")),
    ] {
        assert_eq!(fill(&filling, written), Some(expected), "{written}");
    }
    assert_eq!(fill(&filling, "${OTHER}"), None);
    assert_eq!(fill(&Filling { placeholders: true, ..filling }, "${OTHER:=1}"), None);
}

#[test]
fn positions_and_repeated_keys_survive() {
    let filled = with_values("A=[1, 2]").apply(&tree("k: 1\nk: 2\nv:  ${A}")).unwrap();
    let item = filled.root().get("v").unwrap().items().last().unwrap();
    assert_eq!((item.position().line(), item.position().column()), (3, 5));
    assert_eq!(filled.duplicate_keys().count(), 1);
}

#[test]
fn a_value_can_break_the_yaml() {
    let filled = with_values("A=*.example.com").apply(&tree("v: '${A}'")).unwrap();
    assert_eq!(oddities(&filled).map(|finding| finding.rule).collect::<Vec<_>>(), ["substitution-syntax"]);
}

#[test]
fn some_documents_are_left_alone() {
    let disabled = "metadata: {annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}}\nv: ${A}";
    for text in [disabled, "Resources: {R: !Sub '${A}'}", "v: $A"] {
        assert!(with_values("A=1").apply(&tree(text)).is_none(), "{text}");
    }
}

#[test]
fn sops_hides_its_block_and_ciphertexts() {
    let filling = Filling { sops: true, ..Filling::default() };
    let filled = filling.apply(&tree("a: ENC[AES256_GCM,data:x]\nb: {sops: 1}\nsops: {version: 3}")).unwrap();
    let kinds: Vec<_> = filled.root().entries().map(|(key, value)| (key, value.kind(), value.len())).collect();
    assert_eq!(kinds, [("a", ValueKind::Unknown, 0), ("b", ValueKind::Object, 1)]);
}

#[test]
fn an_error_names_the_flag() {
    let tree = tree(&format!("# {}\né: 'é${{A}}'\nb: ENC[x]\nc: $${{A}}\nsops: {{}}", "é".repeat(300)));
    let help = |key: &str| {
        let mut finding = Finding::error("rule", "wrong").at(tree.root().get(key).unwrap());
        Filling::default().hint(&tree, &mut finding);
        finding.help.unwrap_or_default()
    };
    assert!(help("é").contains("--placeholders"));
    assert!(help("b").contains("--sops") && help("sops").contains("--sops"));
    assert_eq!(help("c"), "");
}

#[test]
fn reads_each_kind_of_file() {
    for file in [
        "# note\nexport A=x y # note\r\n",
        "A=\"x y\" # note",
        "\u{feff}A=x y\nB=ENC[x]",
        "{\"A\": \"x y\"}",
        "apiVersion: v1\nkind: ConfigMap\ndata: {A: x y}",
        r#"[{"ParameterKey": "A", "ParameterValue": "x y"}, {"ParameterKey": "B", "UsePreviousValue": true}]"#,
        r#"{"Parameters": {"A": "x y"}, "Tags": {"B": "z"}}"#,
        r#"{"Parameters": [{"ParameterKey": "A", "ParameterValue": "x y"}]}"#,
        r#"["A=x y"]"#,
        "{A: x y, Parameters: plain}",
        "apiVersion: v1\nkind: Secret\ndata: {A: eCB5, B: 'ENC[x]'}",
    ] {
        let values = with_values(file).values;
        assert_eq!((values.get("A"), values.get("B")), (Some("x y"), None), "{file}");
    }
    for file in ["A=1\nB", "A=1\nB='x", "A: 1\nB: [x]", "A: 1\nB: 'x", "[\n{ParameterKey: A}]"] {
        assert!(Values::default().add_file(file.as_bytes()).unwrap_err().starts_with("line 2: "), "{file}");
    }
}

#[test]
fn filling_stops_at_the_limit_of_a_document() {
    let filling = with_values(&format!("A={}", "a".repeat(3000)));
    let filled = filling.apply(&tree(&"- ${A//a/${A}}\n".repeat(5))).unwrap();
    let lengths: Vec<_> = filled.root().items().map(|item| item.as_str().map(str::len)).collect();
    assert_eq!(lengths, [Some(9_000_000), Some(9_000_000), Some(9_000_000), None, None]);
    let found: Vec<_> =
        oddities(&filled).map(|finding| (finding.rule().to_owned(), finding.position().line())).collect();
    assert_eq!(found, [("placeholder-limit".to_owned(), 4)]);
}

#[test]
fn filling_stops_at_the_limit_of_a_target() {
    let object = crate::document::Value::of(tree(&format!("v: {}", "${A}".repeat(30))).root());
    let (mut objects, mut findings) = (vec![object; 6], Vec::new());
    with_values(&format!("A={}", "a".repeat(1 << 20))).fill(&mut objects, &mut findings);
    assert_eq!(objects.iter().filter(|object| object.str_at("v").is_some()).count(), 4);
    assert_eq!(findings.iter().map(Finding::rule).collect::<Vec<_>>(), ["placeholder-limit"; 2]);
}

#[test]
fn aliases_in_a_value_count_towards_the_limit() {
    let filling = with_values(&format!("A=[&a {}{}]", "a".repeat(100_000), ", *a".repeat(200)));
    let filled = filling.apply(&tree(&"- ${A}\n".repeat(3))).unwrap();
    assert_eq!(filled.root().items().map(|item| item.len()).collect::<Vec<_>>(), [201, 0, 0]);
    assert_eq!(oddities(&filled).next().unwrap().rule(), "placeholder-limit");
}

/// The rules that Flux's substitution breaks in `v: WRITTEN`, or else what that becomes.
fn post_build(written: &str) -> Result<String, Vec<String>> {
    let values = with_values("{A: x, PATH: a/b.txt, Q: \"it's\", D: 'a\"b'}");
    let (mut objects, mut findings) = ([crate::document::Value::of(tree(&format!("v: {written}")).root())], Vec::new());
    Filling { post_build: Some(Unset::Refused), ..values }.fill(&mut objects, &mut findings);
    let rules: Vec<_> = findings.iter().map(|finding| finding.rule().to_owned()).collect();
    if rules.is_empty() { Ok(objects[0].get("v").unwrap().text().to_owned()) } else { Err(rules) }
}

/// Each result is that of `flux build kustomization --dry-run --strict-substitute`.
#[test]
fn flux_has_a_grammar_of_its_own() {
    for (written, expected) in [
        ("${A:+y} ${B:+y} ${B:?y} ${B:=$$} $$$", "x y y $$ $$"),
        ("${PATH:9}.${PATH:1:2} ${PATH/\\//-} ${PATH/b/}", "./b a-b.txt a/.txt"),
        ("${Q}", "it's"),
        ("\"a: ${Q}\\n\"", "a: it's\n"),
        ("\"a\\t${Q}\"", "a\tit's"),
    ] {
        assert_eq!(post_build(written).as_deref(), Ok(expected), "{written}");
    }
    for written in ["${a[@]}", "${__field.name}", "${{ x }}", "${A-b}", "${}", "${A#}", "${#A[@]}", "${A#x${A}}", "${A"]
    {
        assert_eq!(post_build(written), Err(vec!["placeholder-syntax".to_owned()]), "{written}");
    }
    for (written, rule) in [
        ("${B}", "unset-variable"),
        ("${A:=${B}}", "unset-variable"),
        ("'a: ${Q}'", "substitution-syntax"),
        ("\"a\\t${D}\"", "substitution-syntax"),
    ] {
        assert_eq!(post_build(written), Err(vec![rule.to_owned()]), "{written}");
    }
}

#[test]
fn a_finding_stands_on_its_line_of_a_script() {
    let script = tree("v: |\n  $${a.b}\n  echo ${a.b}\n");
    let (mut objects, mut findings) = ([crate::document::Value::of(script.root())], Vec::new());
    Filling { post_build: Some(Unset::Refused), ..Filling::default() }.fill(&mut objects, &mut findings);
    assert_eq!((findings[0].position().line(), findings[0].position().column()), (3, 8));
}
