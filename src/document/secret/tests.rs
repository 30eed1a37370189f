use crate::document::{FileName, Position, SourceText, Value, parse_all};

/// `marked` has each secret between `«` and `»`.
#[track_caller]
fn assert_masks(marked: &str) {
    assert_masks_in(FileName::default(), marked);
}

#[track_caller]
fn assert_masks_in(file: FileName, marked: &str) {
    let pieces = || marked.split(['«', '»']).enumerate();
    let star = |piece: &str| piece.replace(|c: char| !c.is_whitespace(), "*");
    let expected: String = pieces().map(|(at, piece)| if at % 2 == 1 { star(piece) } else { piece.into() }).collect();
    let text: String = pieces().map(|(_, piece)| piece).collect();
    let source = SourceText::new(file, text, Position::START);
    assert_eq!(super::mask(source.text(), source.secret_bytes()), expected);
}

#[test]
fn a_secret_shows_its_name_and_keys() {
    assert_masks("kind: Secret\nmetadata: {name: a, labels: {b: c}}\nstringData:\n  p: «é x» # «old»\n  q: {«x»}\n");
    assert_masks("kind: Secret\nmetadata:\n  name: a\n  p: «x»\n  labels: {q: «x»}\n");
    assert_masks("kind: Secret\ndata: {p: «x»}\nkind: ConfigMap\n");
    assert_masks("  p: «x»\n");
}

#[test]
fn other_objects_hide_only_what_has_a_secrets_name() {
    assert_masks("kind: Pod\nenv:\n- {name: DB_PASSWORD, value: «x»}\n- {name: PORT, value: 80} # fine\n");
    assert_masks("kind: Pod\nargs: [«--api-key=x», --port=80]\nvolumes: [{name: token, secret: {secretName: a}}]\n");
    assert_masks("kind: HelmRelease\nvalues: {auth: {adminPassword: «x», existingSecret: a}}\n");
    assert_masks("kind: ConfigMap\ndata:\n  a.ini: |\n    user=me\n    password=«x»\n");
    assert_masks(
        "Resources: {}\nParameters:\n  A: {Type: String, NoEcho: true, Default: «x»}\n  B: {Type: String, Default: b}\n",
    );
}

#[test]
fn a_kustomization_hides_its_literals_and_its_patches_of_secrets() {
    assert_masks("kind: Kustomization\nsecretGenerator:\n- name: a\n  literals: [«p=x»]\nnamespace: b\n");
    assert_masks("kind: Kustomization\npatches:\n- patch: «|»\n    kind: any\n    data:\n      p: «x»\n");
    assert_masks("- {op: add, path: /data/p, value: «x»}\n- {op: add, path: /type, value: a}\n");
}

#[test]
fn faulty_text_hides_the_lines_around_a_secrets_name() {
    assert_masks("kind: Pod\nimage: a\nenv:\n- name: API_TOKEN\n  value: «\"x»\n");
    assert_masks("kind: Pod\npassword: «|\n  a: x»\nimage: [a\n");
    assert_masks("«kind: Secret\ndata: [x»\n");
}

#[test]
fn the_template_of_a_secret_shows_its_fields_and_keys() {
    let template = |marked| assert_masks_in(FileName::new("chart/templates/a.yaml"), marked);
    template(
        "kind: Secret\nmetadata:\n  name: {{ .Release.Name }}-a\nstringData:\n  p: «{{ \"é\" }}x»\n  {{ $k }}: «x»\n",
    );
    template(
        "{{ «$p» :«= \"x\"»\n}}\n---\nkind: Secret\ndata:\n  {{- «if .a» }}\n  p: «x»\n  {{- «end» }}\ntype: Opaque\n",
    );
    template("«kind: {{ if .a }}Secret{{ end }}\ndata:\n  p: x»\n");
    template("«kind: Secret\ndata:\n  a: {{ .a }}x\n  p: {{x\n  q: y»\n");
    assert_masks("«kind: Secret\ndata:\n  p: {{ .a }}x»\n");
}

#[test]
fn a_mark_follows_a_value_into_another_tree() {
    let value = |text: &str| Value::of(parse_all(text.as_bytes()).remove(0).unwrap().root());
    let mut pod = value("kind: Pod\nplain: a\n");
    pod.set("copied", value("kind: Secret\ndata: {p: x}\n").find(&["data", "p"]).unwrap().clone());
    pod.set("filled", Value::string("x", pod.origin().secret()));
    let tree = pod.to_tree();
    assert_eq!(["plain", "copied", "filled"].map(|key| tree.root().get(key).unwrap().is_secret()), [false, true, true]);
}
