//! Expected values are what kubectl 1.34 makes of the same text.

use serde_json::{Value, json};

use super::*;

fn read(bytes: impl AsRef<[u8]>) -> Vec<Result<Value, (usize, usize)>> {
    parse_all(bytes.as_ref()).into_iter().map(outcome).collect()
}

fn outcome(document: Result<Tree, SyntaxError>) -> Result<Value, (usize, usize)> {
    document.map(|tree| tree.root().to_json()).map_err(|error| (error.position.line(), error.position.column()))
}

fn documents_of(batch: &Batch) -> impl Iterator<Item = Result<Tree, SyntaxError>> {
    batch.documents(&FileName::default())
}

fn tree(text: &str) -> Tree {
    parse_all(text.as_bytes()).remove(0).unwrap()
}

fn value(text: &str) -> Value {
    tree(&format!("v: {text}")).root().to_json()["v"].take()
}

fn error(bytes: impl AsRef<[u8]>) -> SyntaxError {
    parse_all(bytes.as_ref()).into_iter().find_map(Result::err).unwrap()
}

#[test]
fn types_plain_scalars() {
    assert_eq!(
        value("[0644, 0o644, 08, 0x1F, -0X1f, 0b101, 1_000, +1, 1e3, 1., 5.0, -0.0, .5e3]"),
        json!([420, 420, 8, 31, -31, 5, 1000, 1, 1000, 1, 5, 0, 500])
    );
    assert_eq!(value("[.5, 09.5, 1_0.5, 1e21, 9223372036854775808]"), json!([0.5, 9.5, 10.5, 1e21, 2f64.powi(63)]));
    assert_eq!(value("[y, NO, On, ~, Null]"), json!([true, false, true, null, null]));
    for text in ["yEs", "_1", "._5", "1:30", "2001-01-01", "1.2.3", "1e400", "0x1p3", "1e", "+", ".", "=", "<<", "-inf"]
    {
        assert_eq!(value(text), json!(text));
    }
}

#[test]
fn follows_tags() {
    assert_eq!(
        value(r#"[!!str 1, !!int "1", !foo 1, ! 1, !!binary aGk=, !!bool "yes"]"#),
        json!(["1", 1, "1", "1", "hi", true])
    );
    let tree = tree("a: &x !GetAtt [b, c]\nd: !Ref N\ne: *x");
    let tags: Vec<_> = tree.root().entries().map(|(_, value)| value.tag()).collect();
    assert_eq!(tags, [Some("!GetAtt"), Some("!Ref"), Some("!GetAtt")]);
}

#[test]
fn respells_keys_except_in_a_template() {
    let keys = |tree: Tree| tree.root().entries().map(|(key, _)| key.to_owned()).collect::<Vec<_>>();
    let written = "on: 1\n0x10: 1\n1.50: 1\n1e6: 1\n0.00001: 1\n";
    assert_eq!(keys(tree(written)), ["true", "16", "1.5", "1e+06", "1e-05"]);
    assert_eq!(tree(written).node(1).source(), "on");
    assert_eq!(keys(tree("Resources: [x?]\nY: 1\nNull: 1\n0123: 1")), ["Resources", "Y", "Null", "0123"]);
}

#[test]
fn merges_in_the_order_written() {
    assert_eq!(value("{<<: {a: 2, b: 3}, a: 1}"), json!({"a": 1, "b": 3}));
    assert_eq!(value("{a: 1, <<: {a: 2}}"), json!({"a": 2}));
    assert_eq!(value("{<<: [{a: 1}, {a: 2, b: 1}]}"), json!({"a": 1, "b": 1}));
    assert_eq!(value("[&k a, {*k : 1, '<<': 2}]"), json!(["a", {"a": 1, "<<": 2}]));
}

#[test]
fn notes_each_repeated_key_once() {
    let lines = |text: &str| {
        let tree = tree(text);
        tree.duplicate_keys().map(|(first, later)| (first.position().line, later.position().line)).collect::<Vec<_>>()
    };
    assert_eq!(lines("a: &x\n  k: 1\n  k: 2\nb: *x\nc:\n  <<: *x\n  k: 3"), [(2, 3)]);
    assert_eq!(lines("{\"a\": 1,\n\"\\u0061\": 2,\n\"a\": 3}"), [(1, 2), (2, 3)]);
    assert_eq!(lines(&(0..=100).map(|key| format!("k{}: 1\n", key % 100)).collect::<String>()), [(1, 101)]);
}

#[test]
fn sides_with_kubectl_against_libyaml() {
    assert_eq!(value("{k:,j:1, l:}"), json!({"k:": null, "j:1": null, "l:": null}));
    assert_eq!(value(r#"[!!str "a\'b\'", "\\/"]"#), json!(["a'b'", "\\/"]));
    assert_eq!(value("!a,b[0] c"), json!("c"));
    assert_eq!(value("|\n  no final break"), json!("no final break\n"));
    for refused in [r#""\/""#, "[http://x?y=1]", "{{ x }}", ".inf", "{~: a}", "&a [*a]", "{<<: 1}", "!!int 1.5"] {
        assert_eq!(error(format!("v: {refused}")).position.line, 1);
    }
}

#[test]
fn splits_documents() {
    assert_eq!(
        read("---\n# only\n--- # c\na: 1\r\n---\r\nnull\n---\nb: |\n  ---\n"),
        [Ok(json!({"a": 1})), Ok(json!({"b": "---\n"}))]
    );
    assert_eq!(read("a: [\n--- {b: 1}\n---\nc: 1"), [Err((1, 5)), Err((2, 1)), Ok(json!({"c": 1}))]);
    assert_eq!(read("a: &x 1\n---\nb: *x")[1], Err((3, 4)));
}

#[test]
fn reads_json_streams() {
    let [a, b] = [json!({"a": 1}), json!({"b": "/😀\u{fffd}"})].map(Ok);
    assert_eq!(read(r#"{"a": 1.0}null {"b": "\/\ud83d\ude00\ud800"}"#), [a.clone(), b]);
    assert_eq!(read("{\"a\": 1}\n---\na: 1"), [a.clone(), a.clone()]);
    assert_eq!(read("{\"a\": 1,}"), std::slice::from_ref(&a));
    assert_eq!(read("{\"a\":1}{\"a\":1}\n{\"a\":x}\n{\"a\":1}"), [a.clone(), a.clone(), Err((2, 6)), a.clone()]);
    assert_eq!(read("{\"a\":1}{\"a\":1}\n---\na: 1"), [a.clone(), a.clone(), Err((2, 1)), a]);
    assert_eq!(parse_json("[1] 2").unwrap_err().position.column, 5);
}

#[test]
fn decodes_by_the_byte_order_mark() {
    let expected = [Ok(json!({"a": "😀"}))];
    let units = || "\u{feff}a: 😀".encode_utf16();
    assert_eq!(read("\u{feff}a: 😀"), expected);
    assert_eq!(read(units().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), expected);
    assert_eq!(read(units().flat_map(u16::to_be_bytes).collect::<Vec<_>>()), expected);
}

#[test]
fn notes_what_kubectl_passes_over() {
    let oddities = |bytes: &[u8]| {
        let tree = parse_all(bytes).remove(0).unwrap();
        tree.oddities().map(|(it, at)| (it, tree.position(at.start).line)).collect::<Vec<_>>()
    };
    assert_eq!(oddities(b"a: 1\nb: caf\xe9"), [(Oddity::InvalidEncoding, 2)]);
    assert_eq!(oddities(b"a: 1\n...\n# c\nb: 2"), [(Oddity::UnreadText, 4)]);
    assert_eq!(oddities(b" a: 1\nb: 2"), [(Oddity::UnreadText, 2)]);
    assert_eq!(oddities(b"a: 1\n...\n# c"), []);
}

#[test]
fn names_familiar_causes() {
    for (text, line, column, cause) in [
        ("a:\n\tb: 1", 2, 1, "a tab"),
        ("a:\n  b: 1\n\u{a0} c\n", 3, 1, "no-break space"),
        ("a:\u{a0}1\nb: 2", 1, 3, "no-break space"),
        ("a: {{ .Values.a }}", 1, 4, "template"),
        ("a:\n  {{- if .x }}\n  b: 1", 2, 3, "template"),
        ("a: *.example.com", 1, 4, "alias"),
        ("a: @b", 1, 4, "cannot start with `@`"),
        ("a: b: c", 1, 5, "cannot hold `: `"),
        ("a: 1\n  b: 2", 2, 3, "part of the value above"),
        ("a:\n    b: 1\n  c: 2", 3, 3, "indentation"),
        ("a: 1\n- b", 2, 1, "mixed"),
        ("-\nb: 1", 2, 1, "mixed"),
        ("a: 1\nb:2\nc: 3", 2, 1, "no `: `"),
        ("a: 'b\nc: 1", 1, 4, "never closed"),
        ("a: 'it's'", 1, 8, "already ended"),
        ("a: [1, 2\nb: 1", 1, 4, "not closed"),
        ("a: \"\\d\"", 1, 5, "escape"),
        ("a: >= 1", 1, 4, "block of text"),
        ("%YAML 1.2\n---\na: 1", 1, 1, "directive"),
        ("a: 1\n<<<<<<< HEAD\nb: 1", 2, 1, "merge conflict"),
        ("a: é\u{7}", 1, 5, "U+0007"),
        ("a\0:\0 \x001\0", 1, 1, "UTF-16"),
        ("\x7fELF\x02\x01\x01\0\0\0\0", 1, 1, "binary"),
        ("{\"a\": 1 \"b\": 2}", 1, 9, "JSON needs `,` or `}`"),
        ("{\"a\": [1,\n", 1, 10, "the JSON ends"),
    ] {
        let error = error(text);
        assert!(error.message.contains(cause), "{text:?}: {error}");
        assert_eq!(error.position, Position { line, column }, "{text:?}: {error}");
    }
}

#[test]
fn refuses_what_passes_a_limit() {
    let nested = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    assert!(read(nested(200))[0].is_ok());
    let laughs: String = (0..30).map(|level| format!("a{}: &{0} [*{level}, *{level}]\n", level + 1)).collect();
    let merges: String = (0..60).map(|level| format!("a{}: &{0} {{<<: [*{level}, *{level}]}}\n", level + 1)).collect();
    for text in [
        nested(201),
        "- ".repeat(100_000),
        "{\"a\":".repeat(100_000),
        format!("a: &a {}\nb: {}*a{}", nested(150), "[".repeat(150), "]".repeat(150)),
        format!("a: &0 x\n{laughs}"),
        format!("a: &0 {{}}\n{merges}"),
        format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(1000)),
    ] {
        assert!(error(&text).is_limit, "{:.40}", text);
    }
}

#[test]
fn stops_at_a_document_without_end() {
    let batches: Vec<_> = Batches::new(std::io::repeat(b'a')).collect();
    assert_eq!(batches.len(), 1);
    assert!(documents_of(batches[0].as_ref().unwrap()).next().unwrap().unwrap_err().is_limit);
}

#[test]
fn batches_read_like_the_whole() {
    let padding = "😀".repeat(500);
    let yaml = format!("a: {padding}\r\n--- # c\n").repeat(100);
    let utf16 = format!("\u{feff}{yaml}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let json = |between: &str| format!("{{\"a\": \"{padding}}}{{\"}}{between}").repeat(100).into_bytes();
    let place =
        |document: Result<Tree, SyntaxError>| document.map(|tree| (tree.root().position(), tree.root().to_json()));
    for stream in [yaml.into_bytes(), utf16, json(""), json("\n"), json("\n---\n")] {
        let batches: Vec<Batch> = Batches::new(stream.as_slice()).map(Result::unwrap).collect();
        let batched: Vec<_> = batches.iter().flat_map(documents_of).map(place).collect();
        assert!(batches.len() > 2 && batched.len() == 100);
        assert_eq!(batched, parse_all(&stream).into_iter().map(place).collect::<Vec<_>>());
    }
}

#[test]
fn columns_count_characters() {
    let tree = tree(&format!("---\n# é\na: [{}, b]", "é".repeat(1000)));
    assert_eq!(tree.root().descendants().last().unwrap().position(), Position { line: 3, column: 1007 });
}

#[test]
fn a_template_may_start_with_a_directive() {
    for start in ["%YAML 1.1\n---\n", "\u{feff}# note\r\n%YAML 1.2\r\n\r\n--- # note\r\n"] {
        assert_eq!(read(format!("{start}Resources: {{}}")), [Ok(json!({"Resources": {}}))]);
        let long = format!("{start}Resources: {{}}\n{}", "# padding\n".repeat(10_000));
        let batches: Vec<_> = Batches::new(long.as_bytes()).map(Result::unwrap).collect();
        let documents: Vec<_> = batches.iter().flat_map(documents_of).map(outcome).collect();
        assert_eq!(documents, [Ok(json!({"Resources": {}}))]);
    }
    assert_eq!(read("%YAML 1.1\n---\n"), [Err((1, 1))]);
}

#[test]
fn json_within_a_string_of_a_long_yaml_document_is_no_boundary() {
    let text = format!("{{log: '{}'}}", r#"{"a": 1} "#.repeat(20_000));
    let batches: Vec<_> = Batches::new(text.as_bytes()).map(Result::unwrap).collect();
    let documents: Vec<_> = batches.iter().flat_map(documents_of).map(outcome).collect();
    assert!(documents == read(&text) && matches!(documents[..], [Ok(_)]));
}

#[test]
fn columns_do_not_depend_on_where_a_line_is_cut() {
    let line = b"{\"a\": \"\x80\"} ".repeat(20_000);
    let batches: Vec<_> = Batches::new(&line[..]).map(Result::unwrap).collect();
    let last = documents_of(batches.last().unwrap()).last().unwrap().unwrap();
    assert_eq!((batches.len() > 1, last.root().position().column()), (true, 19_999 * 11 + 1));
}

#[test]
fn a_directive_stays_with_its_template_after_a_byte_order_mark() {
    let text = format!("a: 1\n---\n\u{feff}%YAML 1.1\n---\nResources: {{a: {}}}\n", "b".repeat(100_000));
    let batches: Vec<_> = Batches::new(text.as_bytes()).map(Result::unwrap).collect();
    assert_eq!(batches.iter().flat_map(documents_of).map(|tree| tree.is_ok()).collect::<Vec<_>>(), [true, true]);
}

#[test]
fn a_document_with_too_many_values_is_refused() {
    let count = limits::NODES as usize + 2;
    for dense in [format!("{{\"a\": [{}0]}}", "0,".repeat(count)), format!("a:\n{}", "- a\n".repeat(count))] {
        let documents = parse_all(format!("{dense}\n---\nb: 1\n").as_bytes());
        assert!(matches!(&documents[..], [Err(error), Ok(_)] if error.is_limit && error.message.contains("more keys")));
    }
}
