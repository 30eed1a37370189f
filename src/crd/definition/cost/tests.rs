use serde_json::{Value, json};

use crate::finding::Finding;
use crate::{Schema, Validator};

/// What is found in a CRD whose `spec` has this schema.
fn findings(version: &str, spec: &Value) -> Vec<Finding> {
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    });
    let validator = Validator::builder().kubernetes_version(version.parse().unwrap()).build();
    validator.validate_bytes(crd.to_string().as_bytes()).err().map_or(Vec::new(), |errors| errors.to_vec())
}

fn with_rule(mut schema: Value, rule: &str) -> Value {
    schema["x-kubernetes-validations"] = json!([{"rule": rule}]);
    schema
}

fn remedy(spec: &Value) -> String {
    let [finding] = &findings("1.34", spec)[..] else { panic!("not one finding in {spec}") };
    finding.help().unwrap().to_owned()
}

#[test]
fn each_estimate_is_the_servers_to_the_unit() {
    let mut lines = include_str!("../../../../testdata/cel/costs.tsv").lines().skip(1);
    let schema: Value = serde_json::from_str(lines.next().unwrap()).unwrap();
    for (cost, rule) in lines.map(|line| line.split_once('\t').unwrap()) {
        let list = |items| json!({"type": "array", "maxItems": items, "items": with_rule(schema.clone(), rule)});
        let most = super::EXPRESSION_LIMIT / cost.parse::<u64>().unwrap();
        assert_eq!([most, most + 1].map(|items| findings("1.34", &list(items)).len()), [0, 1], "{rule}");
    }
}

#[test]
fn the_remedy_names_what_has_no_bound_and_is_enough() {
    let names = |items: Value| with_rule(json!({"type": "array", "items": items}), "self.all(x, x.contains('.'))");
    let mut short = names(json!({"type": "string", "maxLength": 253}));
    assert_eq!(remedy(&short), "it would pass with `maxItems: 16384` on `spec`");
    short["maxItems"] = json!(16384);
    assert_eq!(findings("1.34", &short), []);

    let both = "it would pass with `maxLength: 8192` on `spec[*]` and `maxItems: 2048` on `spec`";
    assert_eq!(remedy(&names(json!({"type": "string"}))), both);
}

#[test]
fn the_remedy_lowers_a_bound_or_bounds_an_enclosing_map() {
    let numbers = json!({"type": "array", "maxItems": 10000, "items": {"type": "integer"}});
    let unique = with_rule(numbers, "self.all(x, self.exists_one(y, x == y))");
    assert_eq!(remedy(&unique), "it would pass with `maxItems: 1024` on `spec`");

    let name = with_rule(json!({"type": "string", "maxLength": 63}), "self.contains('.')");
    let names = json!({"type": "object", "additionalProperties": name});
    assert_eq!(remedy(&names), "it would pass with `maxProperties: 16384` on `spec`");
}

#[test]
fn a_message_of_unknown_size_has_no_remedy() {
    let validation = json!({"rule": "self > 0", "messageExpression": "'not ' + string(self)"});
    let help = remedy(&json!({"type": "integer", "x-kubernetes-validations": [validation]}));
    assert!(help.starts_with("no bound is enough"), "{help}");
}

#[test]
fn rules_that_pass_alone_can_exceed_the_schemas_limit() {
    let rules = |count| vec![json!({"rule": "self.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')"}); count];
    let text = |count| json!({"type": "string", "x-kubernetes-validations": rules(count)});
    assert_eq!(findings("1.34", &text(45)), []);
    assert_eq!(remedy(&text(46)), "it would pass with `maxLength: 65536` on `spec`");
}

#[test]
fn older_servers_ignore_the_length_of_an_int_or_string() {
    let port = with_rule(json!({"x-kubernetes-int-or-string": true, "maxLength": 15}), "type(self) == int");
    let ports = json!({"type": "array", "maxItems": 100, "items": port});
    assert_eq!(["1.33", "1.34"].map(|version| findings(version, &ports).len()), [1, 0]);
}
