//! Verdicts on CRDs and their resources. Each is what kube-apiserver 1.34 says.

use std::sync::Arc;

use super::{Definitions, check_definition, usable};
use crate::cursor::Scope;
use crate::document::{Node, Tree, parse_all};
use crate::finding::Finding;
use crate::schema::Extent;
use crate::stored::Request;

fn parse(text: &str) -> Tree {
    parse_all(text.as_bytes()).remove(0).unwrap()
}

/// A CRD whose root schema has these keywords, and whose version has these further fields.
fn crd(root: &str, version: &str) -> Tree {
    parse(&format!(
        "apiVersion: apiextensions.k8s.io/v1\nmetadata: {{name: widgets.example.com}}\nspec: {{group: example.com, \
         scope: Namespaced, names: {{kind: Widget, plural: widgets}}, versions: [{{name: v1, served: true, \
         storage: true, schema: {{openAPIV3Schema: {{type: object, {root}}}}}, {version}}}]}}"
    ))
}

fn with_spec(schema: &str) -> Tree {
    crd(&format!("properties: {{spec: {schema}}}"), "")
}

fn scope() -> Scope {
    Scope::new("1.34".parse().unwrap())
}

fn rules_broken_by(crd: &Tree) -> String {
    let scope = scope();
    check_definition(scope.cursor(crd.root()));
    scope.into_findings().iter().map(Finding::rule).collect::<Vec<_>>().join(", ")
}

fn findings(crd: Tree, body: &str) -> Vec<Finding> {
    assert_eq!(rules_broken_by(&crd), "");
    let mut definitions = Definitions::default();
    assert_eq!(definitions.add(Arc::new(crd), 0), None);
    let metadata = if body.contains("\nmetadata") { "" } else { "metadata: {name: gear}" };
    let object = parse(&format!("apiVersion: example.com/v1\nkind: Widget\n{metadata}\n{body}"));
    let scope = scope();
    check_widget(&definitions, &scope, object.root());
    scope.into_findings()
}

/// Each finding as `rule path`.
fn verdict(crd: Tree, body: &str) -> String {
    let placed = |finding: &Finding| format!("{} {}", finding.rule(), finding.path()).trim_end().to_owned();
    findings(crd, body).iter().map(placed).collect::<Vec<_>>().join(", ")
}

#[test]
fn judges_the_schemas_of_a_crd() {
    let keyed = |items: &str| {
        format!("{{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id], items: {items}}}")
    };
    let ruled = |rule: &str| format!("{{type: string, x-kubernetes-validations: [{rule}]}}");
    let embedding = |metadata: &str| {
        format!("{{type: object, x-kubernetes-embedded-resource: true, properties: {{metadata: {metadata}}}}}")
    };
    let cases: &[(&str, &str)] = &[
        ("{x-kubernetes-preserve-unknown-fields: true}", ""),
        ("{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}", ""),
        ("{x-kubernetes-int-or-string: true, allOf: [{anyOf: [{type: integer}, {type: string}]}]}", ""),
        ("{x-kubernetes-int-or-string: true, anyOf: [{type: string}]}", "crd-junctor"),
        ("{type: object, anyOf: [{properties: {undeclared: {maxLength: 1}}}]}", ""),
        ("{type: object, properties: {a: {type: string}}, additionalProperties: true}", ""),
        ("{type: object, properties: {a: {type: string}}, additionalProperties: false}", "crd-structure"),
        ("{type: object, properties: {a: null}}", "crd-structure"),
        ("{type: object, x-kubernetes-embedded-resource: true}", "crd-structure"),
        ("{type: array}", "crd-structure"),
        ("{type: array, items: [{type: string}]}", "crd-keyword"),
        ("{type: string, uniqueItems: false, id: '', definitions: {}}", ""),
        ("{type: string, dependencies: {}}", "crd-keyword"),
        (&keyed("{type: object, properties: {id: {type: string, default: a}}}"), ""),
        (&keyed("{type: object, properties: {id: {type: string}}}"), "crd-list-keys"),
        (&keyed("{type: string}"), "crd-list-type"),
        ("{type: integer, minimum: 1, default: 0}", "schema-range"),
        ("{type: object, default: {a: 1}}", "unknown-field"),
        ("{type: object, default: {}, required: [a], properties: {a: {type: string, default: b}}}", "missing-field"),
        ("{type: object, additionalProperties: {type: integer, default: text}}", ""),
        ("{type: string, default: a, x-kubernetes-validations: [{rule: self != oldSelf}]}", "validation-rule"),
        ("{type: array, x-kubernetes-list-type: set, items: {type: string}, default: [a, a]}", ""),
        (&embedding("{type: object, default: {unknown: a}}"), ""),
        (&embedding("{type: object, properties: {name: {type: string, default: a/b}}}"), "object-name"),
        (&ruled("{rule: self}"), "crd-expression"),
        (&ruled("{rule: 'true', messageExpression: '1'}"), "crd-expression"),
        (&ruled("{rule: 'true', optionalOldSelf: false}"), "crd-transition-rule"),
        (&ruled("{rule: \"true ||\\nfalse\"}"), "crd-validation"),
        ("{x-kubernetes-preserve-unknown-fields: true, x-kubernetes-validations: [{rule: 'true'}]}", "crd-expression"),
    ];
    for (schema, expected) in cases {
        assert_eq!(rules_broken_by(&with_spec(schema)), *expected, "{schema}");
    }
}

#[test]
fn the_root_of_a_schema_has_rules_of_its_own() {
    let status = "subresources: {status: {}}";
    assert_eq!(rules_broken_by(&crd("maxProperties: 9", "")), "");
    assert_eq!(rules_broken_by(&crd("maxProperties: 9", status)), "crd-keyword");
    assert_eq!(rules_broken_by(&crd("anyOf: [{properties: {spec: {}}}]", "")), "crd-junctor");
    assert_eq!(rules_broken_by(&crd("properties: {kind: {type: string, default: A}}", "")), "crd-object-fields");
    assert_eq!(
        rules_broken_by(&crd("properties: {metadata: {type: object, description: a}}", "")),
        "crd-object-fields"
    );
}

#[test]
fn nulls_and_defaults_come_before_the_rules() {
    let schema = "{type: object, x-kubernetes-validations: [{rule: '!has(self.a) && self.b.c == 1'}], properties: {\
        a: {type: string}, b: {type: object, default: {}, properties: {c: {type: integer, default: 1}}}}}";
    for spec in ["{}", "{a: null}", "{b: null}", "{b: {c: null}}"] {
        assert_eq!(verdict(with_spec(schema), &format!("spec: {spec}")), "", "{spec}");
    }
    assert_eq!(verdict(with_spec(schema), "spec: {b: {c: 2}}"), "validation-rule spec");
    assert_eq!(verdict(with_spec(schema), "spec: {b: {c: two}}"), "wrong-type spec.b.c");
    let list = |items: &str| with_spec(&format!("{{type: array, x-kubernetes-list-type: set, items: {items}}}"));
    assert_eq!(verdict(list("{type: string}"), "spec: [null]"), "wrong-type spec[0]");
    assert_eq!(verdict(list("{type: string, default: a}"), "spec: [a, null]"), "schema-unique spec[1]");
}

#[test]
fn a_status_subresource_drops_status_but_not_its_unknown_fields() {
    let root = "properties: {status: {type: object, required: [a], properties: {a: {type: string}}}}";
    let dropping = || crd(root, "subresources: {status: {}}");
    assert_eq!(verdict(crd(root, ""), "status: {}"), "missing-field status.a");
    assert_eq!(verdict(dropping(), "status: {a: 1}"), "");
    assert_eq!(verdict(dropping(), "status: {b: 1}"), "unknown-field status.b");
    assert_eq!(verdict(dropping(), "status: {a: {b: 1}}"), "wrong-type status.a");
    assert_eq!(verdict(crd("", "subresources: {status: {}}"), "status: {}"), "unknown-field status");
}

#[test]
fn a_rule_sees_the_name_even_if_the_server_makes_it_up() {
    let named = || crd("x-kubernetes-validations: [{rule: \"self.metadata.name.startsWith('a')\"}]", "");
    assert_eq!(verdict(named(), "\nmetadata: {name: b}"), "validation-rule");
    assert!(!verdict(named(), "\nmetadata: {generateName: a-}").contains("validation-rule"));
    assert!(verdict(named(), "\nmetadata: {generateName: b-}").contains("validation-rule"));
    assert_eq!(verdict(named(), "\nmetadata: {name: a, generation: -1}"), "");
    assert_eq!(verdict(named(), "\nmetadata: {name: a, lables: {}}"), "unknown-field metadata.lables");
}

#[test]
fn a_broken_rule_has_its_own_message_and_place() {
    let broken = |rule: &str| {
        let schema =
            format!("{{type: object, properties: {{a: {{type: string}}}}, x-kubernetes-validations: [{rule}]}}");
        findings(with_spec(&schema), "spec: {}")
            .iter()
            .map(|f| format!("{}: {}", f.path(), f.message()))
            .collect::<String>()
    };
    assert_eq!(broken("{rule: has(self.a), message: set it, fieldPath: .a}"), "spec.a: set it");
    assert_eq!(broken("{rule: has(self.a), message: fixed, messageExpression: \"'made ' + 'up'\"}"), "spec: made up");
    assert_eq!(broken("{rule: has(self.a), message: fixed, messageExpression: self.a}"), "spec: fixed");
    assert_eq!(broken("{rule: self != oldSelf}"), "");
    assert_eq!(broken("{rule: oldSelf.hasValue(), optionalOldSelf: true, message: is new}"), "spec: is new");
    assert!(broken("{rule: \"self.a == 'b'\"}").contains("fails on this value"));
}

#[test]
fn rules_below_a_value_with_no_type_do_not_run() {
    let rest = "x-kubernetes-preserve-unknown-fields: true, \
        properties: {a: {type: string, x-kubernetes-validations: [{rule: 'false'}]}}";
    assert_eq!(verdict(with_spec(&format!("{{{rest}}}")), "spec: {a: b}"), "");
    assert_eq!(verdict(with_spec(&format!("{{type: object, {rest}}}")), "spec: {a: b}"), "validation-rule spec.a");
}

#[test]
fn a_format_without_a_type_asks_for_a_string() {
    let schema = "{x-kubernetes-preserve-unknown-fields: true, format: date}";
    assert_eq!(verdict(with_spec(schema), "spec: 7"), "wrong-type spec");
}

#[test]
fn a_replica_count_is_an_integer_whatever_the_schema_allows() {
    let scale = "subresources: {scale: {specReplicasPath: .spec.a, statusReplicasPath: .status.a}}";
    let verdict = |body| verdict(crd("x-kubernetes-preserve-unknown-fields: true", scale), body);
    assert_eq!([verdict("spec: {a: 0}"), verdict("spec: null")], ["", ""]);
    for body in ["spec: {a: null}", "spec: {a: '1'}", "spec: {a: 2147483648}"] {
        assert_eq!(verdict(body), "scale-field spec.a", "{body}");
    }
    assert_eq!(verdict("status: 1"), "scale-field status");
}

#[test]
fn an_embedded_resource_has_a_type_and_metadata() {
    let schema = "{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}";
    for (spec, expected) in [
        ("{apiVersion: v1, kind: Any, metadata: {name: Not_A_Label}, more: 1}", ""),
        ("{apiVersion: a/b/c, kind: Any}", "embedded-resource spec.apiVersion"),
        ("{apiVersion: v1, kind: 7}", "embedded-resource spec.kind"),
        ("{apiVersion: v1, kind: Any, metadata: {nmae: a}}", "unknown-field spec.metadata.nmae"),
        ("{apiVersion: v1, kind: Any, metadata: {name: a/b}}", "object-name spec.metadata.name"),
    ] {
        assert_eq!(verdict(with_spec(schema), &format!("spec: {spec}")), expected);
    }
}

#[test]
fn defaults_that_multiply_are_cut_short() {
    let wrap = |items, _| format!("{{type: array, default: [{}], items: {items}}}", "null, ".repeat(30));
    let crd = with_spec(&(0..12).fold("{type: string, default: a}".to_owned(), wrap));
    let mut definitions = Definitions::default();
    definitions.add(Arc::new(crd), 0);
    let (scope, object) = (scope(), parse("metadata: {name: gear}"));
    check_widget(&definitions, &scope, object.root());
    assert!(scope.into_findings().iter().any(|finding| finding.message().contains("too large to store")));
}

#[test]
fn a_source_of_schemas_is_unusable_only_if_it_makes_no_sense() {
    assert_eq!(usable(with_spec("{properties: {a: {}}, uniqueItems: true}").root()), Ok(()));
    for schema in ["{type: text}", "{items: {pattern: '('}}", "{$ref: '#'}", "{properties: []}", "[]"] {
        assert!(usable(with_spec(schema).root()).is_err(), "{schema}");
    }
}

#[test]
fn keeps_the_oddities_of_the_servers_keywords() {
    for (schema, spec, expected) in [
        ("{type: string, maxLength: -1}", "''", "schema-length spec"),
        ("{type: array, items: {type: string}, maxItems: -1}", "[]", "schema-size spec"),
        ("{type: number, multipleOf: 0.5}", "1.0e+19", "schema-range spec"),
        ("{type: number, enum: [1]}", "1.5", "tolerated-type spec"),
        ("{type: number, enum: [1]}", "2.5", "schema-enum spec"),
        ("{x-kubernetes-int-or-string: true, enum: [a]}", "97", "tolerated-type spec"),
        ("{type: boolean, format: date}", "[1]", "tolerated-type spec"),
        ("{type: boolean, format: date}", "[{a: 1}]", "wrong-type spec"),
    ] {
        assert_eq!(verdict(with_spec(schema), &format!("spec: {spec}")), expected, "{spec} against {schema}");
    }
}

#[test]
fn an_unknown_field_counts_only_if_the_object_has_it() {
    let embedding = "{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true, \
        default: {kind: A, apiVersion: v1, metadata: {odd: 1}}}";
    assert_eq!(verdict(with_spec(embedding), "spec: null"), "");
    let map = "{type: object, additionalProperties: {type: object, properties: {a: {type: integer, default: 1}}}}";
    for key in ["short".to_owned(), "long".repeat(1000)] {
        assert!(verdict(with_spec(map), &format!("spec: {{? {key}: {{odd: 1}}}}")).starts_with("unknown-field"));
    }
}

#[test]
fn a_long_default_counts_by_its_bytes() {
    let items = format!("{{type: object, properties: {{a: {{type: string, default: {}}}}}}}", "a".repeat(10_000));
    let list = || with_spec(&format!("{{type: array, items: {items}}}"));
    let verdicts = [300, 320].map(|length| verdict(list(), &format!("spec: [{}]", "{}, ".repeat(length))));
    assert_eq!(verdicts, ["", "too-many-items"]);
}

#[test]
fn rules_get_more_steps_than_the_server_gives_and_then_fail() {
    let verdict = |rule: &str, length| {
        let schema =
            format!("{{type: array, items: {{type: integer}}, x-kubernetes-validations: [{{rule: '{rule}'}}]}}");
        // A cluster may hold a CRD that it would refuse today.
        let mut definitions = Definitions::default();
        definitions.add(Arc::new(with_spec(&schema)), 0);
        let (scope, object) = (scope(), parse(&format!("metadata: {{name: gear}}\nspec: [{}]", "1, ".repeat(length))));
        check_widget(&definitions, &scope, object.root());
        scope.into_findings().iter().map(Finding::rule).collect::<String>()
    };
    // The server stops after a third of these million turns.
    assert_eq!(verdict("self.all(a, self.all(b, self.all(c, self.all(d, self.all(e, true)))))", 16), "");
    let text = "x".repeat(8000);
    assert_eq!(verdict(&format!("self.all(a, self.all(b, \"{text}\" != \"\"))"), 200), "input-limit");
}

#[test]
fn a_rule_speaks_unless_the_server_would_not_run_it() {
    let rules = "x-kubernetes-validations: [{rule: 'false', message: for people}]";
    for (keywords, spec, expected) in [
        ("type: string, minLength: 3, pattern: '^a'", "b", "schema-length spec, validation-rule spec"),
        ("type: string, pattern: '^a'", "b", "schema-pattern spec, validation-rule spec"),
        ("type: integer, minimum: 3", "1", "schema-range spec, validation-rule spec"),
        ("type: string, maxLength: 1", "bb", "schema-length spec"),
        ("type: string, minLength: 3, enum: [abc]", "b", "schema-length spec"),
    ] {
        assert_eq!(verdict(with_spec(&format!("{{{keywords}, {rules}}}")), &format!("spec: {spec}")), expected);
    }
}

fn check_widget(definitions: &Definitions, scope: &Scope, object: Node<'_>) {
    let widget = definitions.get("example.com/v1", "Widget").unwrap();
    widget.check(&Request::new(scope, object, widget.resource("example.com/v1", "Widget")), Extent::Whole);
}
