//! What the targets in `fuzz/` call. Each function panics when it finds a fault.

use std::sync::LazyLock;

use serde_json::json;

use crate::format::quantity::Quantity;
use crate::rules::RuleSet;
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

/// The translator from Go's regular expressions.
pub fn pattern(text: &str) {
    _ = format::pattern::compile(text).map(|pattern| pattern.is_match(text));
}

/// Reading a path of a rule file, and following it.
pub fn rule_path(path: &str) {
    let file = json!({"rules": [{"id": "a", "match": {"kind": "Pod"}, "validate": [{"path": path, "equals": 1}]}]});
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

/// Every check that the command runs by default.
pub fn validator(bytes: &[u8]) {
    static VALIDATOR: LazyLock<Validator> = LazyLock::new(Validator::default);
    _ = VALIDATOR.validate_bytes(bytes).map_err(|errors| errors.to_string());
}
