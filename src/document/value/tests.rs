use serde_json::json;

use super::Value;
use crate::document::{FileName, Node, parse_file};

fn value(file: &str, text: &str) -> Value {
    Value::of(parse_file(&FileName::new(file), text.as_bytes()).remove(0).unwrap().root())
}

fn place(node: Node<'_>) -> String {
    format!("{}:{}:{} {}", node.file(), node.position().line, node.position().column, node.source())
}

#[test]
fn a_tree_of_several_files_keeps_each_origin() {
    let (base, patch) = (value("base.yaml", "spec:\n  a: 1\n  b: 2\n"), value("patch.yaml", "---\n\nb: 'x'\n"));
    let mut joined = base.clone();
    let (key, patched) = patch.pairs()[0].clone();
    joined.get_mut("spec").unwrap().insert(key, patched);

    let tree = joined.to_tree();
    assert_eq!(tree.root().to_json(), json!({"spec": {"a": 1, "b": "x"}}));
    assert_eq!(place(tree.root().find(&["spec", "a"]).unwrap()), "base.yaml:2:6 1");
    assert_eq!(place(tree.root().find(&["spec", "b"]).unwrap()), "patch.yaml:3:4 'x'");
    assert_eq!(base.find(&["spec", "b"]).unwrap().as_i64(), Some(2));

    let again = Value::of(tree.root()).to_tree();
    assert_eq!(place(again.root().find(&["spec", "b"]).unwrap()), "patch.yaml:3:4 'x'");
}

#[test]
fn embedded_documents_stand_in_the_outer_file() {
    let second = |text: &str| {
        let documents = value("k.yaml", text).get("patch").unwrap().embedded_documents();
        place(documents.last().unwrap().as_ref().unwrap().to_tree().root().get("b").unwrap())
    };
    assert_eq!(second("patch: |- # b: 2\n    a: 1\n\n    ---\n    b: 2\n"), "k.yaml:5:8 2");
    assert_eq!(second("patch: |\r\n  a: 1\r\n  b: é\r\n"), "k.yaml:3:6 é");
    assert_eq!(second("patch: '{\"b\": 2}'\n"), "k.yaml:1:15 2");
    assert_eq!(second("patch: \"{\\\"b\\\": 2}\"\n"), "k.yaml:1:8 \"{\\\"b\\\": 2}\"");
}

#[test]
fn an_embedded_syntax_error_stands_in_the_outer_file() {
    let documents = value("k.yaml", "a: 1\npatch: |\n  a: 1\n  b: @\n").get("patch").unwrap().embedded_documents();
    let error = documents[0].as_ref().unwrap_err();
    assert_eq!((error.file.to_string(), error.position.line, error.position.column), ("k.yaml".into(), 4, 6));
}
