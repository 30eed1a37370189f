use super::{Extent, walk};
use crate::cursor::Scope;
use crate::document::{Builder, Node, Tree, ValueKind, parse_all};
use crate::finding::Finding;
use crate::model::{Dialect, Model, bundled};

const POD: &str = "apiVersion: v1, kind: Pod";

/// The string `?` stands for an unknown value.
fn tree(flow: &str) -> Tree {
    fn copy(builder: &mut Builder, node: Node<'_>) {
        if !node.is_collection() {
            let kind = if node.text() == "?" { ValueKind::Unknown } else { node.kind() };
            return builder.scalar(kind, node.style(), node.text(), node.span());
        }
        builder.open(node.kind(), node.span());
        node.items().chain(node.pairs().flat_map(|(key, value)| [key, value])).for_each(|child| copy(builder, child));
        builder.close();
    }
    let parsed = parse_all(format!("---\n{flow}").as_bytes()).remove(0).unwrap();
    let mut builder = Builder::derive(&parsed);
    copy(&mut builder, parsed.root());
    builder.finish()
}

fn built_in_scope(object: &Tree, extent: Extent) -> Scope {
    let (scope, root) = (Scope::new("1.33".parse().unwrap()), object.root());
    let resource = bundled::resource(scope.version(), root.str_at("apiVersion").unwrap(), root.str_at("kind").unwrap());
    walk(&scope, root, resource.unwrap().model, resource.unwrap().root, extent);
    scope
}

fn built_in(fields: &str) -> Vec<Finding> {
    built_in_scope(&tree(&format!("{{{fields}}}")), Extent::Whole).into_findings()
}

/// Checks `value` as the field `a` of an object.
fn against(dialect: Dialect, schema: &str, value: &str) -> Vec<Finding> {
    let (model, root) = Model::compile(tree(&format!("{{properties: {{a: {schema}}}}}")).root(), dialect).unwrap();
    let scope = Scope::new("1.34".parse().unwrap());
    walk(&scope, tree(&format!("{{a: {value}}}")).root(), &model, root, Extent::Whole);
    scope.into_findings()
}

fn summary(findings: Vec<Finding>) -> String {
    findings.iter().map(|finding| format!("{} {}", finding.rule(), finding.path())).collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn expect(dialect: Dialect, schema: &str, cases: &[(&str, &str)]) {
    for (value, expected) in cases {
        assert_eq!(summary(against(dialect, schema, value)), *expected, "{value} against {schema}");
    }
}

#[test]
fn decodes_built_in_kinds_as_the_server_does() {
    for (fields, expected) in [
        ("metadata: {creationTimestamp: null, labels: {a: null}}, spec: {containers: [null], restartPolicy: any}", ""),
        (
            "spec: {overhead: {a: 1, b: 0.5, c: ' 1Gi ', d: 1GB, e: true}}",
            "quantity-format spec.overhead.d, wrong-type spec.overhead.e",
        ),
        ("spec: {priority: 2147483648, activeDeadlineSeconds: 2147483648}", "integer-overflow spec.priority"),
        ("metadata: {creationTimestamp: ''}", "time-format metadata.creationTimestamp"),
        ("metadata: {managedFields: [{fieldsV1: {'f:spec': {}}}]}, spec: '?'", ""),
        ("status: {phaze: Running}", "unknown-field status.phaze"),
    ] {
        assert_eq!(summary(built_in(&format!("{POD}, {fields}"))), expected);
    }
    let ports =
        "apiVersion: v1, kind: Service, spec: {ports: [{targetPort: 80}, {targetPort: web}, {targetPort: 1.5}]}";
    assert_eq!(summary(built_in(ports)), "wrong-type spec.ports[2].targetPort");
    assert_eq!(summary(built_in("apiVersion: apps/v1, kind: ControllerRevision, data: [{any: thing}]")), "");
}

#[test]
fn never_shows_a_secret() {
    let found = built_in("apiVersion: v1, kind: Secret, data: {a: hunter2, b: [1, 2]}, stringData: {c: 12345}");
    assert!(!format!("{found:?}").contains("hunter2") && !format!("{found:?}").contains("12345"));
    assert_eq!(summary(found), "base64-format data.a, wrong-type stringData.c");
}

#[test]
fn a_crd_is_decoded_leniently_under_items() {
    let crd = |schema: &str| {
        let spec = format!("spec: {{versions: [{{schema: {{openAPIV3Schema: {schema}}}}}]}}");
        let found = built_in(&format!("apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, {spec}"));
        found.iter().map(|finding| finding.rule().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(crd("{items: {properties: {a: {tpye: string}}}, tpye: array}"), ["ignored-field", "unknown-field"]);
    assert_eq!(
        crd("{items: [{type: 1}], additionalProperties: 1, additionalItems: true}"),
        ["wrong-type", "wrong-type"]
    );
}

#[test]
fn suggests_what_was_meant() {
    for (fields, help) in [
        ("spec: {containers: [{imagee: a}]}", "did you mean `image`?"),
        ("spec: {service_account_name: a}", "did you mean `serviceAccountName`?"),
        ("spec: {containers: [{readiness: {}}]}", "did you mean `readinessProbe`?"),
        ("spec: {containers: [{volumes: []}]}", "this field belongs one level up, beside `containers`"),
        ("spec: {imagePullPolicy: Never, containers: [{}]}", "this field belongs one level down, under `containers`"),
        ("spec: {containers: [{limits: {}}]}", "this field belongs one level down, under `resources`"),
        ("spec: {hostnameOverride: a}", "`hostnameOverride` is new in Kubernetes 1.34"),
        ("spec: {containers: [{port: 80, livenessProbe: {httpGet: {}}}]}", "did you mean `ports`?"),
        ("spec: {containers: [{volumeMounts: [{path: /a}]}]}", "did you mean `mountPath` or `subPath`?"),
        (
            "spec: {containers: [{securityContext: {fsGroup: 1}}]}",
            "this field belongs in the `securityContext` one level further out",
        ),
        (
            "spec: {securityContext: {privileged: true}, containers: []}",
            "this field belongs in the `securityContext` under `containers`",
        ),
        (
            "spec: {containers: [{resources: {cpu: 1}}]}",
            "if this is an entry of `limits` or `requests`, it belongs one level down",
        ),
        ("metadata: {labels: null, app: web}", "if this is an entry of `labels`, it belongs one level down"),
        ("spec: {imagePullSecrets: [registry]}", "its only field is `name`"),
        ("spec: {hostname: no}", "without quotes this is read as a boolean; put it in quotes: `\"no\"`"),
        ("spec: {hostname: 1.10}", "without quotes this is read as a number; put it in quotes: `\"1.10\"`"),
        ("spec: {priority: '1'}", "remove the quotes"),
        ("spec: {containers: {name: a}}", "start each item with `- `, even if there is only one"),
    ] {
        assert_eq!(built_in(&format!("{POD}, {fields}"))[0].help(), Some(help));
    }
    assert_eq!(built_in(&format!("{POD}, spec: {{colour: red}}"))[0].help(), None);
}

#[test]
fn what_was_meant_is_not_missing() {
    let object = tree("{apiVersion: apps/v1, kind: Deployment, spec: {selectr: {}, replicas: [], containers: []}}");
    let scope = built_in_scope(&object, Extent::Whole);
    let spec = scope.cursor(object.root()).field("spec");
    assert!(["selector", "replicas", "template"].iter().all(|name| spec.field(name).is_unknown()));
    assert!(spec.field("strategy").is_absent());
}

#[test]
fn a_fragment_may_hold_patch_directives() {
    let spec = "{$retainKeys: [a], $setElementOrder/containers: [], containers: [{$patch: replace}, {imge: a, args: [{$patch: replace}]}]}";
    let object = tree(&format!("{{{POD}, spec: {spec}}}"));
    assert_eq!(
        summary(built_in_scope(&object, Extent::Fragment).into_findings()),
        "unknown-field spec.containers[1].imge"
    );
    assert_eq!(built_in_scope(&object, Extent::Whole).into_findings().len(), 5);
}

#[test]
fn a_crd_prunes_as_the_server_does() {
    expect(Dialect::Crd, "{type: object}", &[("{}", ""), ("{b: 1}", "unknown-field a.b")]);
    let preserved = "{type: object, x-kubernetes-preserve-unknown-fields: true, properties: {b: {type: object}}}";
    expect(Dialect::Crd, preserved, &[("{c: {d: 1}}", ""), ("{b: {d: 1}}", "unknown-field a.b.d")]);
    expect(
        Dialect::Crd,
        "{type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}",
        &[("[{b: 1}]", "")],
    );
    expect(
        Dialect::Crd,
        "{type: object, additionalProperties: true}",
        &[("{b: 1, c: null}", ""), ("{b: [{c: 1}]}", "unknown-field a.b[0].c")],
    );
    let embedded = "{type: object, x-kubernetes-embedded-resource: true, properties: {metadata: {type: object}}}";
    expect(Dialect::Crd, embedded, &[("{kind: A, metadata: {name: b}, spec: 1}", "unknown-field a.spec")]);
}

#[test]
fn nulls_and_defaults_count_as_on_the_server() {
    let fields = "{required: [b, c, d], properties: {b: {type: string}, c: {type: string, nullable: true}, d: {type: string, default: x}}, additionalProperties: false}";
    expect(
        Dialect::JsonSchema,
        fields,
        &[
            ("{b: x, c: null}", ""),
            ("{b: null}", "missing-field a.b, missing-field a.c"),
            ("{bb: x, c: x}", "unknown-field a.bb"),
        ],
    );
    expect(
        Dialect::Crd,
        "{type: array, items: {x-kubernetes-int-or-string: true}}",
        &[("[1, b, null]", "wrong-type a[2]")],
    );
    expect(Dialect::Crd, "{type: string, nullable: true, enum: [b, null]}", &[("null", "schema-enum a")]);
}

#[test]
fn checks_strings_and_numbers() {
    let text = "{type: string, minLength: 2, maxLength: 3, pattern: '^[aé]+$'}";
    expect(
        Dialect::Crd,
        text,
        &[("ééé", ""), ("b", "schema-length a"), ("aaaa", "schema-length a"), ("bb", "schema-pattern a")],
    );
    expect(
        Dialect::Crd,
        "{type: string, format: date}",
        &[("2025-01-31", ""), ("soon", "schema-format a"), ("[]", "tolerated-type a")],
    );
    let number = "{type: number, minimum: 0, exclusiveMinimum: true, maximum: 1, multipleOf: 0.1}";
    expect(
        Dialect::Crd,
        number,
        &[("0.3", ""), ("0", "schema-range a"), ("1.1", "schema-range a"), ("0.35", "schema-range a")],
    );
    expect(Dialect::Crd, "{type: integer, format: int32, minimum: 1.5}", &[("1", ""), ("4294967296", "")]);
    expect(
        Dialect::JsonSchema,
        "{exclusiveMaximum: 5, multipleOf: 0.5}",
        &[("4", ""), ("5", "schema-range a"), ("text", "")],
    );
}

#[test]
fn checks_which_items_must_differ() {
    let map = "{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [b, c], items: {properties: {b: {}, c: {}, d: {}}}}";
    expect(
        Dialect::Crd,
        map,
        &[
            ("[{b: 1, c: 1}, {b: 1, c: 2}]", ""),
            ("[{b: 1, d: 1}, {b: 1, d: 2}]", "schema-unique a[1]"),
            ("[{b: '?'}, {b: '?'}]", ""),
        ],
    );
    let long = "[{b: 1, c: 2}, 1, 2, 3, 4, 5, 6, 7, '1', {c: 2, b: 1.0}]";
    expect(Dialect::JsonSchema, "{uniqueItems: true, maxItems: 10}", &[(long, "schema-unique a[9]")]);
}

#[test]
fn combines_schemas() {
    let either = "{properties: {b: {}, c: {}}, oneOf: [{required: [b]}, {required: [c]}]}";
    assert_eq!(against(Dialect::Crd, either, "{}")[0].message(), "`a` needs `b` or `c`");
    assert_eq!(against(Dialect::Crd, either, "{b: 1, c: 1}")[0].message(), "`b` and `c` cannot both be set");
    expect(Dialect::Crd, either, &[("{c: 1}", ""), ("{cc: 1}", "unknown-field a.cc")]);
    let by_type = "{anyOf: [{type: integer, minimum: 1}, {type: string}]}";
    expect(Dialect::JsonSchema, by_type, &[("b", ""), ("0", "schema-range a"), ("true", "wrong-type a")]);
    expect(
        Dialect::Crd,
        "{allOf: [{minLength: 2}, {not: {enum: [bb]}}]}",
        &[("cc", ""), ("b", "schema-length a"), ("bb", "schema-forbids a")],
    );
}

#[test]
fn reads_later_drafts() {
    let dialect = Dialect::JsonSchema;
    expect(dialect, "{type: [string, 'null']}", &[("null", ""), ("1", "wrong-type a")]);
    let conditional = "{if: {properties: {b: {const: 1}}}, then: {required: [c]}, else: {properties: {c: false}}}";
    expect(
        dialect,
        conditional,
        &[("{b: 1}", "missing-field a.c"), ("{b: 2, c: 1}", "schema-forbids a.c"), ("{b: '?'}", "")],
    );
    let keyed =
        "{patternProperties: {'^b': {type: integer}}, additionalProperties: false, propertyNames: {maxLength: 2}}";
    expect(
        dialect,
        keyed,
        &[("{b1: x, c: 1}", "unknown-field a.c, wrong-type a.b1"), ("{bbb: 1}", "schema-length a.bbb")],
    );
    expect(
        dialect,
        "{dependencies: {b: [c], d: {minProperties: 2}}}",
        &[("{b: 1}", "missing-field a.c"), ("{d: 1}", "schema-size a")],
    );
    expect(dialect, "{prefixItems: [{type: string}], items: {type: integer}}", &[("[b, 1, c]", "wrong-type a[2]")]);
    expect(dialect, "{contains: {const: 1}}", &[("[2, 1]", ""), ("[2]", "schema-size a"), ("[2, '?']", "")]);
    let recursive =
        "{$defs: {'b/c': {type: array, items: {$ref: '#/properties/a'}}}, $ref: '#/properties/a/$defs/b~1c'}";
    expect(dialect, recursive, &[("[[[]], [1]]", "wrong-type a[1][0]")]);
}

#[test]
fn an_unknown_value_fails_no_combination() {
    let (one, other) = ("{properties: {b: {enum: [1]}}}", "{properties: {b: {enum: [2]}}}");
    for schema in
        [format!("{{oneOf: [{one}, {other}]}}"), format!("{{not: {one}}}"), format!("{{not: {{not: {one}}}}}")]
    {
        expect(Dialect::CloudFormation, &schema, &[("{b: '?'}", "")]);
    }
}

#[test]
fn shared_branches_are_tried_once() {
    let twice = "{items: {$ref: '#/properties/a'}, type: array}";
    let deep = format!("{}1{}", "[".repeat(60), "]".repeat(60));
    assert_eq!(against(Dialect::JsonSchema, &format!("{{anyOf: [{twice}, {twice}]}}"), &deep).len(), 1);
    assert_eq!(against(Dialect::JsonSchema, &format!("{{allOf: [{twice}, {twice}]}}"), &deep).len(), 1);
}

#[test]
fn finds_each_of_many_similar_fields() {
    let fields = |value: &str| (1000..1200).map(|number| format!("f{number}x: {value}")).collect::<Vec<_>>().join(", ");
    let schema = format!("{{type: object, properties: {{{}}}}}", fields("{type: integer}"));
    expect(Dialect::Crd, &schema, &[(&format!("{{{}, f1200x: 1}}", fields("1")), "unknown-field a.f1200x")]);
}

#[test]
fn what_cannot_be_applied_gives_one_warning_where_it_is_met() {
    const WARNED: &str = "partly-checked a";
    for (schema, cases) in [
        ("{pattern: '^(?!b)'}", [("b", WARNED), ("1", "")]),
        ("{patternProperties: {'(?!b)': false}}", [("{b: 1, c: 1}", WARNED), ("{}", "")]),
        ("{items: {$ref: 'other.json#/a'}}", [("[1, 2]", "partly-checked a[0]"), ("[]", "")]),
        ("{not: {$ref: other.json}}", [("1", WARNED), ("null", WARNED)]),
        ("{oneOf: [{$ref: a.json}, {$ref: b.json}]}", [("1", WARNED), ("'?'", "")]),
        ("{unevaluatedProperties: false}", [("{b: 1}", WARNED), ("[1]", "")]),
        ("{unevaluatedProperties: true, unevaluatedItems: false}", [("[1]", WARNED), ("{b: 1}", "")]),
        ("{$dynamicRef: '#node', type: integer}", [("1", WARNED), ("b", "wrong-type a")]),
    ] {
        expect(Dialect::JsonSchema, schema, &cases);
    }
    expect(Dialect::CloudFormation, "{pattern: '[a[b]]'}", &[("b", WARNED)]);
    expect(Dialect::Crd, &format!("{{pattern: '{}a{}'}}", "(".repeat(101), ")".repeat(101)), &[("b", WARNED)]);
}

#[test]
fn a_walk_that_goes_too_deep_says_so() {
    let schema = "{minItems: 0, allOf: [{minItems: 0, allOf: [{items: {$ref: '#/properties/a'}}]}]}";
    let nested =
        |levels| against(Dialect::JsonSchema, schema, &format!("{}{}", "[".repeat(levels), "]".repeat(levels)));
    assert_eq!(summary(nested(150)), "");
    let [finding] = &nested(190)[..] else { panic!() };
    assert!(finding.fails() && finding.message().contains("limit of 500"));
}

fn joined(times: usize, item: impl Fn(usize) -> String) -> String {
    (0..times).map(item).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_schema_that_multiplies_the_work_runs_out_of_steps() {
    let own = "{$ref: '#/properties/a'}";
    let (names, ones) = (joined(3000, |at| format!("k{at}")), format!("[{}]", joined(6000, |_| "1".into())));
    for (schema, value) in [
        (format!("{{properties: {{b: {own}}}, patternProperties: {{b: {own}}}}}"), "{b: ".repeat(60) + &"}".repeat(60)),
        (format!("{{items: {{allOf: [{}]}}}}", joined(3000, |_| "{}".into())), ones),
        (format!("{{items: {{required: [{names}]}}}}"), format!("[{}]", joined(3000, |_| "{}".into()))),
        (format!("{{pattern: '{}c'}}", "[ab]{1000}".repeat(10)), "a".repeat(20_000)),
    ] {
        let findings = against(Dialect::JsonSchema, &schema, &value);
        let limits: Vec<_> = findings.iter().filter(|finding| finding.rule() == "input-limit").collect();
        assert!(matches!(limits[..], [only] if only.message().contains("steps")), "{}", &schema[..30]);
    }
}

#[test]
fn long_lists_and_enums_take_few_steps() {
    let names = joined(20_000, |at| format!("k{at}"));
    let schema = format!("{{x-kubernetes-list-type: set, items: {{enum: [{names}, [1]]}}}}");
    expect(
        Dialect::Crd,
        &schema,
        &[(&format!("[{names}, [1.0], k7, b]"), "schema-enum a[20002], schema-unique a[20001]")],
    );
}

#[test]
fn lists_of_different_shapes_have_different_hashes() {
    let shapes = tree("[[], [[]], [[], []], [[[]]], [[1], [2]], [[1, 2]], {}, '', null]");
    let digests: foldhash::HashSet<_> = shapes.root().items().map(|it| super::equality::AsJson(it).digest()).collect();
    assert_eq!(digests.len(), shapes.root().len());
}

#[test]
fn a_type_that_is_named_twice_is_shown_once() {
    for schema in ["{type: [string, boolean, string]}", "{anyOf: [{type: string}, {type: boolean}, {type: string}]}"] {
        let findings = against(Dialect::JsonSchema, schema, "1");
        assert!(findings[0].message().starts_with("`a` must be a string or a boolean, not "), "{findings:?}");
    }
}
