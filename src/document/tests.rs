#[test]
fn reads_yaml_and_json() {
    let read = |text: &str| {
        super::parse_all(text.as_bytes())
            .into_iter()
            .map(|tree| tree.unwrap().root().to_json().to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        read("a: &x {b: 0644, on: yes}\nc: {<<: *x, b: 2}\n---\n---\n- 1"),
        [r#"{"a":{"b":420,"true":true},"c":{"b":2,"true":true}}"#, "[1]"]
    );
    assert_eq!(read("{\"a\": [1.0, \"\\n\"]} {}"), [r#"{"a":[1,"\n"]}"#, "{}"]);
}
