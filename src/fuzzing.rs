//! What the targets in `fuzz/` call. Each function panics when it finds a fault.

use std::cell::RefCell;
use std::io::Cursor;
use std::sync::LazyLock;

use serde_json::json;

use crate::assist::KindModel;
use crate::assist::outline::Outline;
use crate::assist::reference::Reference;
use crate::assist::spot::Spot;
use crate::deploy::kustomize::{Kustomize, NoExtensions};
use crate::document::{Batches, SyntaxError, Tree};
use crate::format::quantity::Quantity;
use crate::model::bundled;
use crate::report::{Format, Report, Style};
use crate::rules::RuleSet;
use crate::source::Repository;
use crate::validator::{Outcome, Reading, Unit};
use crate::values::Filling;
use crate::{Inputs, Safety, Schema, Validator, Workspace, document, format};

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
    let pieces: Vec<_> = batches.iter().flat_map(|batch| batch.documents(&Default::default()).map(summary)).collect();
    // Like kubectl, we tell JSON by the start of the stream alone.
    let starts_blank = bytes.iter().take(32).all(|byte| byte.is_ascii_whitespace() || !byte.is_ascii_graphic());
    // At a fault the two may take different text for its document, so they need agree only on a sound stream.
    if !starts_blank && whole.iter().all(Result::is_ok) {
        assert_eq!(pieces, whole);
    }
}

/// Every fix of a stream.
pub fn fixes(bytes: &[u8]) {
    thread_local! {
        static WORKSPACE: RefCell<Option<Workspace>> = Workspace::builder().build().ok().into();
    }
    let fix = |bytes: &[u8]| {
        let inputs = Inputs::new().stream("-", Cursor::new(bytes.to_vec()));
        WORKSPACE.with_borrow_mut(|workspace| Some(workspace.as_mut()?.fix(inputs, Safety::Unsafe).files.remove(0)))
    };
    let faults = |bytes: &[u8]| document::parse_all(bytes).iter().filter(|document| document.is_err()).count();
    if let Some(fixed) = fix(bytes).filter(|fixed| fixed.is_changed()) {
        assert!(faults(fixed.bytes()) <= faults(bytes) && !fixed.unified_diff().is_empty());
    }
}

/// What an editor asks, with the cursor at the first `^`.
pub fn cursor(text: &str) {
    let (outline, version) = (Outline::around(text, text.find('^').unwrap_or(0)), Default::default());
    _ = Reference::at_cursor(&outline, false);
    let Some(spot) = Spot::of(&outline, || None) else { return };
    let pod = bundled::resource(version, "v1", "Pod").map(|it| KindModel { root: it.model.get(it.root), source: None });
    assert!(spot.complete(pod, version, Vec::new).iter().all(|it| it.range.start <= it.range.end));
    assert_eq!(spot.object_with(1.into(), ("v1", "Pod"))["kind"], "Pod");
}

/// Reading a file of rules or policies, and running it.
pub fn policies(bytes: &[u8]) {
    let name = if bytes.starts_with(b"package") { "a.rego" } else { "a.yaml" };
    let Ok(rules) = RuleSet::default().with_files([(name, bytes)]) else { return };
    _ = Validator::builder().rules(rules).build().validate_bytes(POD.as_bytes());
}

/// Substitution, with the first line as a variable's value.
pub fn placeholders(text: &str) {
    let (value, written) = text.split_once('\n').unwrap_or(("", text));
    let mut filling = Filling::default();
    filling.values.set("A", value);
    _ = filling.values.add_file(value.as_bytes());
    _ = document::parse_json(&json!({"a": written, "b": {written: 1}}).to_string()).map(|tree| filling.apply(&tree));
}

/// A build with its patches. The text is a kustomization, and a line `//- PATH` starts each further file.
pub fn kustomization(text: &str) {
    let (repository, _) = Repository::of_fixture(&format!("//- pod.yaml\n{POD}//- kustomization.yaml\n{text}"));
    for object in &Kustomize::default().build(&repository.reader(), repository.root(), &NoExtensions).objects {
        let reread = document::parse_all(object.to_yaml().as_bytes()).remove(0);
        assert_eq!(reread.map(|tree| tree.root().to_json()), Ok(object.to_json()));
    }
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
    let mut outcome = Outcome::default();
    for document in document::parse_all(bytes) {
        VALIDATOR.check_document(document, &Reading::default(), &mut outcome);
    }
    VALIDATOR.finish(&mut outcome, &[Unit::default()], None);
    let report = Report { entries: outcome.entries, ..Report::default() };
    // One format a run keeps the fuzzer quick, and text has most to get wrong.
    let format = Format::ALL.get(bytes.len() % 16).map_or(Format::Text, |&(_, format)| format);
    let mut out = Vec::new();
    assert!(report.write(format, Style::default(), &mut out).is_ok());
    assert!(!out.iter().any(|byte| byte.is_ascii_control() && !matches!(byte, b'\n' | b'\t' | 0x7F)));
}
