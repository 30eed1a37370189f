use crate::cursor::Scope;
use crate::document::{self, Tree};
use crate::model::bundled;
use crate::rules::{Models, RuleSet};
use crate::stored::{ApiResource, Request};
use crate::version::KubernetesVersion;
use crate::{Finding, Schema};

/// The findings about `input`, each as "object number, path: message; help". `?` is a value that is not known.
pub(super) fn findings(rules: &RuleSet, input: &str) -> Vec<String> {
    let trees: Vec<Tree> = document::parse_all(input.as_bytes()).into_iter().map(Result::unwrap).collect();
    let (mut found, mut deferred) = (Vec::new(), Vec::new());
    for (number, root) in trees.iter().map(Tree::root).enumerate() {
        let scope = Scope::default();
        root.descendants().filter(|node| node.text() == "?").for_each(|node| scope.mark_unknown(node));
        let (api_version, kind) = (root.str_at("apiVersion").unwrap_or("v1"), root.str_at("kind").unwrap_or("Pod"));
        let request = Request::new(&scope, root, ApiResource::of(scope.version(), api_version, kind));
        deferred.extend(rules.admit(&request).map(|left| (number, left)));
        found.extend(scope.into_findings().into_iter().map(|finding| (number, finding)));
    }
    found.extend(rules.resolve(deferred.iter().map(|(number, left)| (*number, left))));
    let show = |(number, finding): (usize, Finding)| {
        let help = finding.help().map(|help| format!("; {help}")).unwrap_or_default();
        format!("{number} {}: {}{help}", finding.path(), finding.message())
    };
    found.into_iter().map(show).collect()
}

fn run(rule: &str, input: &str) -> Vec<String> {
    findings(&RuleSet::from_bytes(format!("rules: [{{id: r, {rule}}}]").as_bytes()).unwrap(), input)
}

fn passes(check: &str, object: &str) -> bool {
    run(&format!("validate: [{check}]"), object).is_empty()
}

fn matches(selector: &str, object: &str) -> bool {
    !run(&format!("match: {selector}, validate: [{{path: never, exists: true}}]"), object).is_empty()
}

#[test]
fn each_operator_tells_good_from_bad_and_passes_what_it_cannot_see() {
    for (operator, good, bad) in [
        ("equals: 60", "'60'", "61"),
        ("equals: true", "'true'", "false"),
        ("equals: {b: [1], c: 2}", "{c: 2, b: [1]}", "{b: [2], c: 2}"),
        ("notEquals: x", "z", "x"),
        ("lt: 5", "4.5", "5"),
        ("le: 2Gi", "2048Mi", "2049Mi"),
        ("gt: 500m", "1", "0.5"),
        ("ge: 5", "'5'", "many"),
        ("in: [10, 30]", "0x1e", "20"),
        ("notIn: [SYS_ADMIN]", "[CHOWN]", "[CHOWN, SYS_ADMIN]"),
        (r"matches: '^\d+$'", "12", "a1"),
        ("multipleOf: 0.1", "0.3", "0.35"),
        ("multipleOf: 60", "'120'", "'45'"),
        ("unique: true", "[1, 2]", "[1, 2, 1]"),
        ("cel: 'self < 5'", "4", "5"),
        ("not: {cel: 'object.kind == \"Pod\" && self < 5'}", "5", "4"),
        ("not: {gt: 5}", "5", "6"),
        ("not: {anyOf: [{equals: 1}, {equals: 2}]}", "3", "2"),
        ("not: {ge: 1, le: 2}", "3", "2"),
        ("anyOf: [{in: [10, 30]}, {multipleOf: 60}]", "120", "45"),
        ("allOf: [{path: b, equals: 1}, {path: $.a.c, equals: 2}]", "{b: 1, c: 2}", "{b: 1, c: 3}"),
    ] {
        let check = format!("{{path: a, {operator}}}");
        for value in [good, "null", "'?'"] {
            assert!(passes(&check, &format!("a: {value}")), "{operator} refuses {value}");
        }
        assert!(passes(&check, "b: 1"), "{operator} refuses an absent value");
        assert!(!passes(&check, &format!("a: {bad}")), "{operator} accepts {bad}");
    }
}

#[test]
fn exists_asks_of_each_item_and_nothing_of_no_item() {
    let rule = "validate: [{path: 'a[*].b.c', exists: true}]";
    assert_eq!(
        run(rule, "a: [{b: {c: 1}}, {d: 1}, {b: {c: null}}]"),
        ["0 a[1].b: `b.c` is required", "0 a[2].b.c: `c` is required"]
    );
    assert!(run(rule, "a: []").is_empty() && run(rule, "b: 1").is_empty() && run(rule, "a: ['?']").is_empty());
    assert!(!passes("{path: 'a[name=x]', exists: true}", "a: [{name: z}]"));
    assert!(passes("{path: 'a[name=x]', exists: true}", "a: [{name: x}]"));
    assert!(!passes("{path: 'a[*].b', exists: false}", "a: [{c: 1}, {b: 1}]"));
    assert!(passes("{not: {allOf: [{path: a, exists: true}, {path: b, exists: true}]}}", "a: 1"));
    assert!(!passes("{anyOf: [{path: a, exists: true}, {path: b, exists: true}]}", "c: 1"));
}

#[test]
fn an_expression_sees_the_stored_object_and_fails_on_an_absent_field() {
    let deployment = |spec| format!("{{apiVersion: apps/v1, kind: Deployment, spec: {spec}}}");
    let rule = "validate: [{cel: 'object.spec.replicas <= 20', message: no}]";
    for spec in ["{}", "{replicas: null}", "{replicas: '?'}"] {
        assert_eq!(run(rule, &deployment(spec)), [""; 0], "{spec}");
    }
    assert_eq!(run(rule, &deployment("{replicas: 21}")), ["0 spec.replicas: no"]);
    assert!(run(rule, &deployment("{replicas: many}"))[0].contains("the expression failed"));
    assert!(!passes("{path: spec.replicas, cel: self > 1}", &deployment("{}")));
    assert!(passes(
        "{path: 'spec.containers[*]', cel: \"self.imagePullPolicy == 'Always'\"}",
        "spec: {containers: [{}]}"
    ));

    let rule =
        "validate: [{cel: 'object.spec.containers.all(c, c.securityContext.runAsNonRoot == true)', message: no}]";
    assert_eq!(
        run(rule, "spec: {containers: [{name: a}]}"),
        ["0 spec.containers: no; `securityContext` is not set; to allow that, write `!has(c.securityContext) || …`"]
    );
    assert!(!matches("{where: [{cel: object.spec.hostPID}]}", "spec: {}"));
}

#[test]
fn one_path_leads_to_the_pods_of_any_workload() {
    let rule = "each: podSpec(), validate: [{path: serviceAccountName, exists: true, message: no}]";
    let (spec, template) = ("spec: {containers: []}", "template: {spec: {containers: []}}");
    let objects = format!(
        "{spec}\n---\nspec: {{{template}}}\n---\nspec: {{jobTemplate: {{spec: {{{template}}}}}}}\n---\nspec: {{}}"
    );
    let paths = ["0 spec", "1 spec.template.spec", "2 spec.jobTemplate.spec.template.spec"];
    assert_eq!(run(rule, &objects), paths.map(|path| format!("{path}.serviceAccountName: no")));
    assert!(passes("{path: podSpec().serviceAccountName, exists: true}", "{kind: Service, spec: {}}"));
}

#[test]
fn a_rule_set_is_a_schema_for_any_document() {
    let rules = RuleSet::from_bytes(b"rules: [{id: few, severity: warning, validate: [{path: size, le: 2}]}]").unwrap();
    let findings =
        rules.findings(b"size: 3\n---\n{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: A, size: 4}]}");
    assert_eq!(
        findings.iter().map(|finding| finding.path().to_string()).collect::<Vec<_>>(),
        ["size", "items[0].size"]
    );
    assert!(rules.validate_bytes(b"size: 3").is_ok());
}

#[test]
fn not_and_some_speak_of_single_values() {
    assert!(!passes("{not: {path: 'a[*]', equals: 1}}", "a: [1, 2]"));
    assert!(passes("{some: a, equals: 1}", "a: [2, 1]") && passes("{some: a, equals: 1}", "a: [2, '?']"));
    assert!(!passes("{some: a, equals: 1}", "a: [2]") && !passes("{some: a, equals: 1}", "b: 1"));
    assert!(!passes("{some: 'a[*]', allOf: [{path: b, equals: 1}]}", "a: [{c: 1}]"));
}

#[test]
fn a_condition_needs_evidence() {
    let more = "{where: [{path: a, gt: 1}]}";
    assert!(matches(more, "a: 2") && !matches(more, "a: 1") && !matches(more, "b: 2") && !matches(more, "a: '?'"));
    let other = "{where: [{path: a, notEquals: 1}]}";
    assert!(matches(other, "b: 1") && !matches(other, "a: 1") && !matches(other, "a: '?'"));
}

#[test]
fn selectors_match_names_and_labels() {
    let pod = "metadata: {name: web-1, labels: {tier: front}}";
    for selector in [
        "{kind: [Job, Pod], apiVersion: v1}",
        "{kind: pods, apiVersion: core}",
        "{kind: v1/po}",
        "{name: web-*, namespace: default}",
        "{labels: {tier: [back, front]}}",
        "{labels: {matchExpressions: [{key: team, operator: DoesNotExist}]}}",
    ] {
        assert!(matches(selector, pod), "{selector}");
    }
    for selector in
        ["{kind: Job}", "{apiVersion: apps/*}", "{name: web}", "{namespace: prod}", "{labels: {tier: back}}"]
    {
        assert!(!matches(selector, pod), "{selector}");
    }
    assert!(!matches("{namespace: default}", "kind: Namespace"));
}

#[test]
fn messages_name_the_value_but_never_a_secret() {
    let rule = "validate: [{path: data.*, equals: x, message: '{kind} {name}: {value} at {path} {other}'}]";
    assert_eq!(run(rule, "{kind: Pod, metadata: {name: a}, data: {k: v}}"), ["0 data.k: Pod a: v at data.k {other}"]);
    assert_eq!(run(rule, "{kind: Secret, data: {k: v}}"), ["0 data.k: Secret : (hidden) at data.k {other}"]);
    let rule = "validate: [{path: stringData.k.json().token, in: [hunter3]}]";
    assert_eq!(
        run(rule, r#"{kind: Secret, stringData: {k: '{"token": "hunter2"}'}}"#),
        ["0 stringData.k: `token` must be `hunter3`"]
    );
}

#[test]
fn parts_have_their_own_projections_at_any_depth_and_inside_json() {
    let rule = "each: [Definition, Text.json()], nested: ['States.*.Branches[*]'], project: {states: States.keys()}, \
                validate: [{path: [StartAt, States.*.Next], in: {ref: states}, message: 'no state {value}'}]";
    let machine =
        r#"{"StartAt": "A", "States": {"A": {"Branches": [{"StartAt": "B", "States": {"B": {"Next": "A"}}}]}}}"#;
    assert_eq!(
        run(rule, &format!("Definition: {machine}")),
        ["0 Definition.States.A.Branches[0].States.B.Next: no state A"]
    );
    assert_eq!(run(rule, &format!("Text: '{machine}'")), ["0 Text: no state A"]);
    assert!(run(rule, "Text: not JSON").is_empty());
    assert!(run(rule, "Definition: {StartAt: A, States: '?'}").is_empty());
}

const CLAIMS: &str =
    "match: {kind: Pod}, project: {claims: {from: {kind: [PersistentVolumeClaim, PersistentVolume]}, path: id}}";

#[test]
fn projections_from_other_objects_respect_namespaces() {
    let rule = format!("{CLAIMS}, validate: [{{path: claim, in: {{ref: claims}}, message: no}}]");
    let claims = "{kind: PersistentVolumeClaim, id: data, metadata: {namespace: a}}\n---\n\
                  {kind: PersistentVolumeClaim, id: logs}\n---\n{kind: PersistentVolume, id: disk}\n---\n\
                  {kind: PersistentVolumeClaim, id: '?', metadata: {namespace: open}}";
    let lacks = |claim, namespace| {
        run(&rule, &format!("{{claim: {claim}, metadata: {{namespace: {namespace}}}}}\n---\n{claims}"))
    };
    assert_eq!(lacks("data", "b"), ["0 claim: no"]);
    assert_eq!(lacks("date", "a"), ["0 claim: no; did you mean `data`?"]);
    assert_eq!(lacks("logs", "a").len(), 1);
    for (claim, namespace) in [("data", "a"), ("logs", "default"), ("logs", "null"), ("disk", "b"), ("any", "open")] {
        assert_eq!(lacks(claim, namespace), [""; 0], "{claim} in {namespace}");
    }
}

#[test]
fn other_objects_can_decide_an_alternative_or_a_condition() {
    let claim = "{kind: PersistentVolumeClaim, id: 5}";
    let rule =
        format!("{CLAIMS}, validate: [{{path: a, anyOf: [{{equals: 9}}, {{lt: {{ref: claims}}}}], message: no}}]");
    assert_eq!(run(&rule, &format!("a: 9\n---\na: 4\n---\na: 5\n---\n{claim}")), ["2 a: no"]);
    let rule = format!(
        "{}, validate: [{{path: b, exists: true}}]",
        CLAIMS.replace("Pod", "Pod, where: [{path: a, in: {ref: claims}}]")
    );
    assert_eq!(run(&rule, &format!("a: 4\n---\na: 5\n---\n{claim}")), ["1 b: `b` is required"]);
}

#[test]
fn an_object_does_not_see_itself() {
    let rule = "project: {taken: {from: {}, path: a}}, validate: [{path: a, notIn: {ref: taken}, message: no}]";
    assert_eq!(run(rule, "a: 1\n---\na: 2\n---\na: 1"), ["0 a: no", "2 a: no"]);
}

#[test]
fn a_fault_names_its_line() {
    for (check, fault) in [
        ("{path: a, equal: 1}", "4:19: a check has no key `equal`; did you mean `equals`?"),
        ("{path: a, matches: '('}", "4:28: `(` is not "),
        ("{path: 'a[', exists: true}", "4:16: `a[` is not a path"),
        ("{path: a, in: {ref: b}}", "4:29: there is no projection named `b`"),
        ("{path: a, gt: many}", "4:23: `gt` must be a number"),
        ("{path: a, multipleOf: 0}", "4:31: `multipleOf` must be a number"),
        ("{cel: 'object.a <'}", "4:15: this expression does not compile"),
        ("{cel: 'objet.a < 1'}", "4:15: this expression does not compile"),
        ("{path: a}", "4:10: this check has no operator"),
        ("{gt: 1}", "4:10: `gt` needs a `path`"),
        ("{path: a, gt: 1, gt: 2}", "4:26: the key `gt` is repeated"),
    ] {
        let file = format!("rules:\n  - id: r\n    validate:\n      - {check}\n");
        let error = RuleSet::from_bytes(file.as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with(fault), "{error}");
    }
    for file in
        ["", "rules: 1", "{version: 2, rules: []}", "rule: []", "rules: [{id: a b, validate: [{cel: 'true'}]}]", "a: ["]
    {
        assert!(RuleSet::from_bytes(file.as_bytes()).is_err(), "{file}");
    }
}

#[test]
fn paths_and_kinds_that_select_nothing_are_faults() {
    let version = KubernetesVersion::default();
    let kinds: Vec<_> = bundled::resources(version).map(|resource| (resource.api_version, resource.kind)).collect();
    let root_of =
        |api_version: &str, kind: &str| bundled::resource(version, api_version, kind).map(|it| it.model.get(it.root));
    let faults = |kind: &str, check: &str| {
        let file = format!("rules: [{{id: r, match: {{kind: {kind}}}, validate: [{{{check}}}]}}]");
        let faults = RuleSet::from_bytes(file.as_bytes()).unwrap().faults(&Models { kinds: &kinds, root_of: &root_of });
        faults.into_iter().map(|fault| fault.help.unwrap_or(fault.message)).collect::<Vec<_>>()
    };
    assert_eq!(faults("Deployment", "path: spec.replica, gt: 1"), ["did you mean `replicas`?"]);
    assert_eq!(faults("Deployment", "cel: 'object.spec.replica > 1'"), ["did you mean `replicas`?"]);
    assert_eq!(faults("Pod", "path: spec.containers.image, exists: true"), ["write `[*]` before it, for each item"]);
    assert_eq!(faults("Pod", "path: 'spec.containers[*]', not: {path: imag, exists: true}"), ["did you mean `image`?"]);
    for (kind, path, help) in [
        ("Deploymnet", "a", "did you mean `Deployment`?"),
        ("app/Deployment", "a", "did you mean `apps/v1/Deployment`?"),
        ("Deployment, apiVersion: v1", "a", "did you mean `apps/v1`?"),
        ("'*', apiVersion: aps/v1", "a", "did you mean `apps/v1`?"),
        ("'deploy*'", "a", "with `*`, case matters"),
        ("deploy", "**.containers[*].imgae", "did you mean `image`?"),
        ("Pod", "**.imgae", "did you mean `image`?"),
        ("Pod", "spec.containers[nmae=app]", "did you mean `name`?"),
        ("CronJob", "podSpec().hostNetwrok", "did you mean `hostNetwork`?"),
        ("Widget", "spec.worker.containers[*].imgae", "did you mean `image`?"),
        ("'*'", "**.contianers", "did you mean `containers`?"),
        ("'*'", "metadata.lables.team", "did you mean `labels`?"),
    ] {
        let found = faults(kind, &format!("path: '{path}', exists: true"));
        assert!(found.len() == 1 && found[0].starts_with(help), "{kind} {path}: {found:?}");
    }
    for (kind, check) in [
        ("[Pod, Deployment]", "path: spec.replicas, gt: 1"),
        ("[Pod, Widget]", "path: spec.colour, gt: 1"),
        ("'*'", "path: ['**.container.image', spec.replica, '**.containers[*].gpu'], exists: true"),
        ("Rule, apiVersion: example.com/v1", "path: spec.colour, gt: 1"),
        ("Service, apiVersion: serving.knative.dev", "path: spec.template, exists: true"),
        ("Pod", "path: [metadata.labels.team, metadata.labels.keys(), '**.image'], exists: true"),
        ("Pod", "cel: \"object.spec.containers.all(c, has(c.image)) && object.metadata.name.startsWith('a')\""),
    ] {
        assert_eq!(faults(kind, check), [""; 0], "{check}");
    }
}

#[test]
fn a_rule_that_multiplies_its_work_is_cut_short_and_says_so() {
    let doubling = (0..40).fold("{exists: true}".to_owned(), |inner, _| format!("{{path: [., .], allOf: [{inner}]}}"));
    let deep = (0..40).fold("1".to_owned(), |inner, _| format!("{{a: {inner}}}"));
    for rule in [
        format!("validate: [{doubling}]"),
        format!("match: {{where: [{doubling}]}}, validate: [{{path: a, exists: true}}]"),
        "each: a, nested: [a, a], validate: [{path: b, equals: 1}]".to_owned(),
        format!(
            "project: {{p: {{from: {{}}, path: '{}b'}}}}, validate: [{{path: a, in: {{ref: p}}}}]",
            "**.a.".repeat(20)
        ),
    ] {
        let found = run(&rule, &deep);
        assert!(found.len() == 1 && found[0].contains("passes the limit of 10"), "{rule}: {found:?}");
    }
}

#[test]
fn the_expressions_of_a_rule_share_one_budget_even_in_a_condition() {
    let object = format!("{{kind: A, text: {}, list: [{}]}}", "a".repeat(1_000_000), "1, ".repeat(200));
    let check = "{path: 'list[*]', cel: \"!(object.text + 'a').contains('b')\"}";
    for rule in
        [format!("validate: [{check}]"), format!("match: {{where: [{check}]}}, validate: [{{path: a, equals: 1}}]")]
    {
        let found = run(&rule, &object);
        assert!(found.len() == 1 && found[0].contains("steps that are the limit"), "{rule}: {found:?}");
    }
}

#[test]
fn the_allowance_grows_with_the_object() {
    let object = format!("{{text: {}}}", "a".repeat(10_000_000));
    assert!(passes("{path: text, matches: ^a}", &object));
}

#[test]
fn the_published_schema_has_our_keys_and_accepts_the_examples() {
    use crate::model::{Dialect, Model};
    let schema = crate::document::parse_json(include_str!("../../../schemas/rules.json")).unwrap();
    for (name, keys) in
        [("rule", &super::rule::KEYS[..]), ("check", &super::check::KEYS), ("selector", &super::selector::KEYS)]
    {
        let published = schema.root().find(&["definitions", name, "properties"]).unwrap().entries();
        assert_eq!(published.map(|(key, _)| key).collect::<Vec<_>>(), keys);
    }
    let (model, root) = Model::compile(schema.root(), Dialect::JsonSchema).unwrap();
    let faults = |text: &str| {
        let (scope, tree) =
            (crate::cursor::Scope::default(), crate::document::parse_all(text.as_bytes()).remove(0).unwrap());
        crate::schema::walk(&scope, tree.root(), &model, root, crate::schema::Extent::Whole);
        scope.into_findings()
    };
    let examples =
        include_str!("../../../docs/custom-rules.md").split("```yaml").filter(|it| it.trim().starts_with("# rules"));
    let examples = examples.filter_map(|rest| rest.split("```").next());
    examples
        .chain([include_str!("../../../testdata/rules/version-1.yaml")])
        .for_each(|text| assert_eq!(faults(text), []));
    assert_eq!(faults("rules: [{id: a, validate: [], severity: fatal}]").len(), 1);
}
