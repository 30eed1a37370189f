//! What the targets in `fuzz/` call. Each function panics when it finds a fault.

use std::sync::LazyLock;

use clap::ValueEnum;
use serde_json::json;

use crate::document::{Batches, SyntaxError, Tree};
use crate::engine::Run;
use crate::format::quantity::Quantity;
use crate::load::files::Role;
use crate::report::{self, Format, Style};
use crate::rules::RuleSet;
use crate::validator::{Outcome, Place};
use crate::values::Filling;
use crate::{Schema, Validator, document, format};

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: a, labels: {a.b/c: d}, annotations: {json: '{\"a\": [1]}'}}\n\
                   spec: {containers: [{name: app, image: a, ports: [{containerPort: 80}]}]}\n";

/// Our scanner against libyaml.
pub fn scanner(text: &str) {
    document::agreement::check(text);
}

/// Decoding, splitting and both parsers.
pub fn documents(bytes: &[u8]) {
    for tree in document::parse_all(bytes).into_iter().flatten() {
        let value = tree.root().to_json();
        let reread = document::parse_json(&value.to_string()).map(|tree| tree.root().to_json());
        assert_eq!(reread, Ok(value));
        let last = tree.root().descendants().last().unwrap_or(tree.root());
        assert!(last.position() >= tree.origin());
    }
}

/// A stream that is read in pieces, against the same bytes read at once.
pub fn batches(bytes: &[u8]) {
    let summary = |document: Result<Tree, SyntaxError>| {
        document.map(|tree| (tree.root().position(), tree.root().to_json())).map_err(|error| error.position)
    };
    let whole: Vec<_> = document::parse_all(bytes).into_iter().map(summary).collect();
    let batches: Vec<_> = Batches::new(bytes).flatten().collect();
    let pieces: Vec<_> = batches.iter().flat_map(|batch| batch.documents().map(summary)).collect();
    // After a fault the two may find their feet at different places.
    let sound = |documents: &[Result<_, _>]| documents.iter().map_while(|one| one.clone().ok()).collect::<Vec<_>>();
    // Like kubectl, we tell JSON by the start of the stream alone.
    let starts_blank = bytes.iter().take(32).all(|byte| byte.is_ascii_whitespace() || !byte.is_ascii_graphic());
    if !starts_blank {
        assert_eq!(
            (sound(&pieces), pieces.iter().all(Result::is_ok)),
            (sound(&whole), whole.iter().all(Result::is_ok))
        );
    }
}

/// Substitution, with the first line as a variable's value.
pub fn placeholders(text: &str) {
    let (value, written) = text.split_once('\n').unwrap_or(("", text));
    let mut filling = Filling::default();
    filling.values.set("A", value);
    _ = filling.values.add_file(value.as_bytes());
    _ = document::parse_json(&json!({"a": written, "b": {written: 1}}).to_string()).map(|tree| filling.apply(&tree));
}

/// Parsing a quantity, and its arithmetic.
pub fn quantity(text: &str) {
    let Ok(quantity) = Quantity::parse(text) else { return };
    _ = (quantity.to_i64(), quantity.to_milli(), quantity.to_f64());
    if let Some(double) = quantity.checked_add(quantity) {
        assert!(double.checked_sub(quantity) == Some(quantity));
    }
}

/// The schedule of a CronJob.
pub fn cron(text: &str) {
    _ = format::cron::schedule(text);
}

/// The translator from Go's regular expressions, and our matcher against the automaton. The last line is the text.
pub fn pattern(input: &str) {
    let (go, text) = input.rsplit_once('\n').unwrap_or((input, input));
    let Ok(pattern) = format::pattern::compile(go) else { return };
    let search = |text: &str| pattern.search(text, &mut 1_000_000);
    let cold = search(text);
    // So much text makes a small pattern worth an automaton.
    search(&"x".repeat(20_000));
    assert_eq!(search(text), cold);
}

/// Reading a path of a rule file, and following it.
pub fn rule_path(path: &str) {
    with_check(json!({"path": path, "equals": 1}));
}

/// Compiling a CEL expression, and evaluating it.
pub fn cel(expression: &str) {
    with_check(json!({"cel": expression}));
}

fn with_check(check: serde_json::Value) {
    let file = json!({"rules": [{"id": "a", "match": {"kind": "Pod"}, "validate": [check]}]});
    let Ok(rules) = RuleSet::from_bytes(file.to_string().as_bytes()) else { return };
    _ = Validator::builder().rules(rules).build().validate_bytes(POD.as_bytes());
}

/// The string of an `Fn::Sub`, with and without variables.
pub fn sub_string(text: &str) {
    let queue = |sub| json!({"Type": "AWS::SQS::Queue", "Properties": {"QueueName": {"Fn::Sub": sub}}});
    let template = json!({
        "Parameters": {"P": {"Type": "String", "Default": "p"}},
        "Resources": {"A": queue(json!(text)), "B": queue(json!([text, {"V": "v"}]))},
    });
    validator(template.to_string().as_bytes());
}

/// Every check that the command runs by default, and every report on what they find.
pub fn validator(bytes: &[u8]) {
    static VALIDATOR: LazyLock<Validator> =
        LazyLock::new(|| Validator { wants_excerpts: true, ..Validator::default() });
    let (files, mut outcome) = (vec!["-".to_owned()], Outcome::default());
    for document in document::parse_all(bytes) {
        VALIDATOR.check_document(document, Place { file: 0, name: "-", role: &Role::Manifests }, &mut outcome);
    }
    VALIDATOR.finish(&mut outcome, &files);
    let run = Run { files, entries: outcome.entries, ..Run::default() };
    // One format a run keeps the fuzzer quick, and text has most to get wrong.
    let format = Format::value_variants().get(bytes.len() % 16).copied().unwrap_or_default();
    let mut out = Vec::new();
    assert!(report::write(&run, format, Style::default(), &mut out).is_ok());
    assert!(!out.iter().any(|byte| byte.is_ascii_control() && !matches!(byte, b'\n' | b'\t' | 0x7F)));
}
