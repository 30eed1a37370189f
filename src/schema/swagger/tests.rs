use std::sync::{Arc, Weak};

use crate::{
    Finding, FindingKind, Input, NoDuplicateKeySchema, NullSchema, Schema, SchemaRegistry, SwaggerSchema, ValueKind,
};

const POD: &str = "apiVersion: v1, kind: Pod";
const DEPLOYMENT: &str = "apiVersion: apps/v1, kind: Deployment";
const TEMPLATE: &str = "apiVersion: templates.example.com/v1, kind: Template";
const WIDGET: &str = "apiVersion: example.com/v1, kind: Widget";

fn spec(name: &str) -> SwaggerSchema {
    SwaggerSchema::new(&std::fs::read(format!("testdata/specs/{name}")).unwrap()).unwrap()
}

fn core() -> SwaggerSchema {
    spec("core-1.2.json")
}

fn registry() -> SchemaRegistry {
    ["core-1.2.json", "apps-1.2.json", "template-1.2.json"]
        .map(spec)
        .into_iter()
        .fold(SchemaRegistry::new(), SchemaRegistry::with_spec)
}

fn findings(schema: &impl Schema, fields: &str) -> Vec<Finding> {
    schema.findings(format!("---\n{{{fields}}}").as_bytes())
}

#[track_caller]
fn expect(schema: &impl Schema, fields: &str, expected: &[&str]) {
    let found = findings(schema, fields);
    assert_eq!(
        found.iter().map(|finding| format!("{} {}", finding.rule(), finding.path())).collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn reports_every_fault_in_source_order() {
    let pod =
        format!("{POD}, spec: {{hostNetwork: 1, containers: [{{nmae: a, image: b}}, {{name: c, image: d, port: x}}]}}");
    let found: Vec<_> = findings(&core(), &pod).iter().map(|finding| finding.kind().clone()).collect();
    let wrong = |expected: &str, observed, field: &str| FindingKind::WrongType {
        expected: expected.into(),
        observed,
        field: field.into(),
    };
    let expected = [
        wrong("boolean", ValueKind::Integer, "hostNetwork"),
        FindingKind::UnknownField { field: "nmae".into() },
        FindingKind::MissingField { field: "name".into() },
        wrong("integer", ValueKind::String, "port"),
    ];
    assert_eq!(found, expected);
}

#[test]
fn needs_an_api_version_and_a_kind() {
    expect(&core(), "spec: {}", &["type-meta apiVersion", "type-meta kind"]);
    expect(&core(), "apiVersion: 1, kind: null", &["wrong-type apiVersion", "type-meta kind"]);
    assert_eq!(core().validate_bytes(b"- a").unwrap_err().len(), 1);
}

#[test]
fn skips_nulls_and_accepts_anything_for_open_types() {
    expect(
        &core(),
        &format!(
            "{POD}, metadata: {{uid: [1], labels: 5, name: null}}, spec: {{containers: null, overhead: {{a: b}}}}"
        ),
        &[],
    );
}

#[test]
fn a_number_passes_for_a_string_in_swagger_1_2_alone() {
    expect(
        &core(),
        &format!("{POD}, spec: {{containers: [{{name: 1, image: 1.5, args: [true]}}]}}"),
        &["wrong-type spec.containers[0].args[0]"],
    );
    for name in ["widgets-2.0.json", "widgets-3.0.yaml"] {
        expect(
            &spec(name),
            &format!("{WIDGET}, spec: {{mode: Fast, title: 1, port: 80, memory: 0.5}}"),
            &["wrong-type spec.title"],
        );
    }
}

#[test]
fn later_formats_are_enforced_as_written() {
    for schema in ["widgets-2.0.json", "widgets-3.0.yaml"].map(spec) {
        expect(&schema, WIDGET, &["missing-field spec"]);
        expect(
            &schema,
            &format!(
                "{WIDGET}, extra: 1, spec: {{mode: fast, limits: {{a: 3000000000}}, parts: [{{mode: Safe, b: 1}}]}}"
            ),
            &[
                "unknown-field extra",
                "schema-enum spec.mode",
                "integer-overflow spec.limits.a",
                "unknown-field spec.parts[0].b",
            ],
        );
    }
}

#[test]
fn delegates_other_groups_with_their_path_and_line() {
    let schema = core().with_delegate(spec("apps-1.2.json"));
    let list = format!(
        "apiVersion: v1\nkind: List\nitems:\n- {{{POD}}}\n- {{{DEPLOYMENT}, spec: {{selector: {{}},\n    replicas: x}}}}"
    );
    let errors = schema.validate_bytes(list.as_bytes()).unwrap_err();
    assert_eq!(errors.to_string(), "6:15: items[1].spec.replicas: `replicas` must be an integer, not the string `x`");
}

#[test]
fn never_delegates_its_own_group_and_version() {
    let found = findings(&core().with_delegate(NullSchema), "apiVersion: v1, kind: Pdo");
    assert_eq!(found[0].kind(), &FindingKind::TypeNotFound { api_version: "v1".into(), kind: "Pdo".into() });
    assert_eq!(found[0].help(), Some("did you mean `Pod`?"));
}

#[test]
fn another_group_is_not_found_without_a_delegate() {
    assert!(matches!(findings(&core(), DEPLOYMENT)[0].kind(), FindingKind::TypeNotFound { .. }));
    expect(&spec("apps-1.2.json"), "apiVersion: v1, kind: Deployment", &["missing-schema apiVersion"]);
}

#[test]
fn a_borrowed_definition_does_not_claim_its_group() {
    expect(&spec("widgets-2.0.json").with_delegate(core()), &format!("{POD}, a: 1"), &["unknown-field a"]);
}

#[test]
fn models_of_one_name_in_two_groups_stay_apart() {
    expect(&registry(), "apiVersion: apps/v1, kind: Scale, apps: a, core: b", &["unknown-field core"]);
    expect(&registry(), "apiVersion: v1, kind: Scale, apps: a, core: b", &["unknown-field apps"]);
}

#[test]
fn embedded_objects_are_judged_by_their_own_kinds() {
    let inner = format!("{{{TEMPLATE}, objects: [{{{DEPLOYMENT}, spec: {{}}}}]}}");
    let template = format!("{TEMPLATE}, objects: [{{{POD}, a: 1}}, {inner}, 5], extras: [{{apiVersion: v1}}]");
    let expected = [
        "unknown-field objects[0].a",
        "missing-field objects[1].objects[0].spec.selector",
        "type-meta objects[2]",
        "type-meta extras[0].kind",
    ];
    expect(&registry(), &template, &expected);
    expect(&spec("template-1.2.json").with_delegate(registry()), &template, &expected);
}

#[test]
fn typed_lists_imply_the_kind_of_their_items() {
    let list = format!("apiVersion: v1, kind: PodList, items: [{{a: 1}}, {{{DEPLOYMENT}, b: 2}}]");
    expect(&registry(), &list, &["unknown-field items[0].a", "unknown-field items[1].b"]);
    expect(&registry(), "apiVersion: apps/v1, kind: DeploymentList, items: [{a: 1}]", &["unknown-field items[0].a"]);
    expect(&core(), "apiVersion: v1, kind: List, items: {}", &["wrong-type items"]);
}

#[test]
fn a_kind_may_end_in_list_without_being_one() {
    let allow = "apiVersion: templates.example.com/v1, kind: AllowList, items: [{cidr: a}, {}]";
    expect(&registry(), allow, &["missing-field items[1].cidr"]);
}

#[test]
fn a_delegate_sees_only_its_object() {
    struct ShowsBytes;
    impl Schema for ShowsBytes {
        fn check(&self, input: &Input<'_>, findings: &mut Vec<Finding>) {
            findings.push(Finding::error("bytes", String::from_utf8_lossy(input.bytes())));
        }
    }
    let list = "apiVersion: v1, kind: List, a: 1, a: 2, items: [{apiVersion: b/v1, kind: C, kind: D}]";
    let found = findings(&core().with_delegate(ShowsBytes), list);
    assert_eq!(
        (found[0].path().to_string(), found[0].message()),
        ("items[0]".into(), r#"{"apiVersion":"b/v1","kind":"D"}"#)
    );
    expect(&core().with_delegate(NoDuplicateKeySchema), list, &["duplicate-key items[0].kind"]);
}

#[test]
fn delegates_that_form_a_ring_end_in_not_found() {
    struct Back(Weak<SwaggerSchema>);
    impl Schema for Back {
        fn check(&self, input: &Input<'_>, findings: &mut Vec<Finding>) {
            self.0.upgrade().unwrap().check(input, findings);
        }
    }
    let ring = Arc::new_cyclic(|ring| core().with_delegate(Back(ring.clone())));
    expect(&ring, DEPLOYMENT, &["missing-schema apiVersion"]);
}

#[test]
fn finds_kinds_without_labels() {
    let properties = "properties: {apiVersion: {}, kind: {}}";
    let enums = "properties: {apiVersion: {enum: [b.io/v2]}, kind: {enum: [B]}}";
    let text = format!(
        "definitions: {{com.example.v1.Widget: {{{properties}}}, v1.Pod: {{{properties}}}, Other: {{{enums}}}}}"
    );
    let schema = SwaggerSchema::new(text.as_bytes()).unwrap();
    for id in [WIDGET, POD, "apiVersion: b.io/v2, kind: B"] {
        expect(&schema, &format!("{id}, a: 1"), &["unknown-field a"]);
    }
}

#[test]
fn refuses_what_is_no_usable_spec() {
    for (text, reason) in [
        ("", "one JSON or YAML document"),
        ("a: [", "line "),
        ("kind: Pod", "no Swagger or OpenAPI spec"),
        ("models: {v1.Pod: {}}", "needs an `apiVersion`"),
        ("definitions: {Pod: {}}", "describes no kind"),
        ("definitions: {v1.Pod: {$ref: '#/definitions/Gone'}}", "points to nothing"),
        ("definitions: {v1.Pod: {$ref: '#/definitions/v1.Pod'}}", "back to itself"),
        ("definitions: {v1.Pod: {anyOf: [{$ref: '#/definitions/v1.Pod'}]}}", "includes itself"),
    ] {
        let error = SwaggerSchema::new(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(reason), "{text}: {error}");
    }
}
