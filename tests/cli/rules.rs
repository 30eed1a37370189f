//! `--rules` and the checks across objects.

use crate::harness::Project;

const FEW_REPLICAS: &str = "rules: [{id: few, match: {kind: Deployment}, validate: [{path: spec.replicas, le: 2}]}]";
const DEPLOYMENT: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  replicas: 3\n  \
    selector: {matchLabels: {app: web}}\n  template:\n    metadata: {labels: {app: web}}\n    \
    spec: {containers: [{name: web, image: nginx}]}\n";
const SERVICE: &str = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {selector: {app: web}, ports: [{port: 80, targetPort: http}]}\n";

/// A YAML block starts with `# FILE FLAGS`. An input is checked with the `rules.yaml` before it, and has a comment
/// `# RULE: part of the message` on each line with a finding.
fn run_examples(page: &str) {
    let project = Project::with(&[]);
    let (mut rules, mut inputs) = ("", 0);
    for block in page.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
        let arguments = block.lines().next().unwrap().strip_prefix("# ").unwrap();
        project.write(arguments.split(' ').next().unwrap(), block);
        if arguments == "rules.yaml" {
            rules = "--rules rules.yaml";
            continue;
        }
        let ran = project.run(&format!("{rules} {arguments} -o json"));
        assert_eq!(ran.stderr, "");
        let report = ran.json();
        let mut found: Vec<_> = report["resources"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|entry| entry["findings"].as_array().unwrap())
            .collect();
        found.sort_by_key(|finding| finding["line"].as_u64());
        let comments = (1..).zip(block.lines()).filter_map(|(line, text)| Some((line, text.split_once("  # ")?.1)));
        assert_eq!(found.len(), comments.clone().count(), "{found:#?}");
        for (finding, (line, comment)) in found.iter().zip(comments) {
            let (rule, message) = comment.split_once(": ").unwrap();
            let agrees = finding["line"] == line && finding["rule"] == rule;
            assert!(agrees && finding["message"].as_str().unwrap().contains(message), "{comment}\n{finding:#}");
        }
        inputs += 1;
    }
    assert!(inputs > 0);
}

#[test]
fn the_examples_in_the_docs_hold() {
    run_examples(include_str!("../../docs/custom-rules.md"));
    run_examples(include_str!("../../docs/policies.md"));
    run_examples(include_str!("../../docs/relations.md"));
}

#[test]
fn rules_come_from_files_and_folders() {
    let owned = "rules: [{id: owned, severity: warning, validate: [{path: metadata.labels.team, exists: true}]}]";
    let project = Project::with(&[("team/few.yaml", FEW_REPLICAS), ("owned.yaml", owned), ("web.yaml", DEPLOYMENT)]);
    assert_eq!(
        project.findings("--rules team --rules owned.yaml web.yaml"),
        ["web.yaml:3 owned metadata.labels", "web.yaml:5 few spec.replicas"]
    );
    project.run("--rules team web.yaml").expect(1, "`replicas` must be at most `2`, but it is `3`");
    project.run("--rules owned.yaml web.yaml").expect(0, "`labels.team` is required");
}

#[test]
fn a_rule_file_may_be_named_like_a_document() {
    let project = Project::with(&[
        ("team/owners.yaml", FEW_REPLICAS),
        ("team/license.guard", "rule licensed { spec.license exists }"),
        ("team/OWNERS", "approvers: [me]"),
        ("web.yaml", DEPLOYMENT),
    ]);
    project.run("--rules team web.yaml").expect(1, "[few]").expect(1, "[licensed]");
}

#[test]
fn a_policy_does_not_take_a_placeholder_for_the_default_namespace() {
    let project = Project::with(&[("web.yaml", &DEPLOYMENT.replacen("name: web", "name: web, namespace: '${A}'", 1))]);
    for (namespaces, expression, code, said) in [
        ("[]", "namespaceObject.metadata.name != 'default'", 0, "0 warnings"),
        ("[]", "request.namespace != 'default'", 0, "0 warnings"),
        ("[default]", "false", 0, "depends on the namespace"),
        ("[shop]", "false", 0, "depends on the namespace"),
        ("[]", "false", 1, "1 error"),
    ] {
        let rule = format!(
            "{{name: r, match: {{resources: {{kinds: [Deployment], namespaces: {namespaces}}}}}, \
             validate: {{failureAction: Enforce, cel: {{expressions: [{{expression: \"{expression}\"}}]}}}}}}"
        );
        let head = "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {name: p}";
        project.write("policy.yaml", format!("{head}\nspec: {{rules: [{rule}]}}"));
        project.run("--rules policy.yaml --placeholders web.yaml").expect(code, said);
    }
}

#[test]
fn a_kyverno_condition_cannot_tell_what_a_placeholder_holds() {
    let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: '${A}', labels: '${B}'}}";
    let project = Project::with(&[("a.yaml", map)]);
    for (key, said) in [("namespace", "depends on the namespace"), ("object.metadata.labels.a || 'b'", "0 warnings")] {
        let rule = format!(
            "{{name: r, match: {{resources: {{kinds: [ConfigMap]}}}}, \
             preconditions: [{{key: \"{{{{ request.{key} }}}}\", operator: NotEquals, value: shop}}], \
             validate: {{failureAction: Enforce, cel: {{expressions: [{{expression: 'false'}}]}}}}}}"
        );
        let head = "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {name: p}";
        project.write("policy.yaml", format!("{head}\nspec: {{rules: [{rule}]}}"));
        project.run("--rules policy.yaml --placeholders a.yaml").expect(0, said);
    }
}

#[test]
#[cfg(feature = "rego")]
fn gatekeepers_rego_does_not_take_a_placeholder_for_the_default_namespace() {
    let policy = "apiVersion: templates.gatekeeper.sh/v1\nkind: ConstraintTemplate\nmetadata: {name: away}\nspec:\n  \
        crd: {spec: {names: {kind: Away}}}\n  targets:\n  - rego: |\n      package away\n      \
        violation[{\"msg\": \"at home\"}] { input.review.namespace == \"default\" }\n---\n\
        {apiVersion: constraints.gatekeeper.sh/v1beta1, kind: Away, metadata: {name: c}}";
    let project = Project::with(&[("policy.yaml", policy)]);
    for (namespace, code, said) in [("default", 1, "at home"), ("${A}", 0, "0 warnings")] {
        let map = format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: a, namespace: '{namespace}'}}}}");
        project.pipe("--rules policy.yaml --placeholders", map).expect(code, said);
    }
}

#[test]
fn a_faulty_rule_file_ends_the_run_with_its_line() {
    let rules = "rules:\n  - id: few\n    validate:\n      - {path: spec.replicas, lte: 2}\n";
    let project = Project::with(&[("rules.yaml", rules), ("web.yaml", DEPLOYMENT)]);
    project.run("--rules rules.yaml web.yaml").expect(2, "rules.yaml:4:31").expect(2, "did you mean `le`?");
}

#[test]
fn a_path_that_the_kind_lacks_ends_the_run() {
    let project =
        Project::with(&[("rules.yaml", &FEW_REPLICAS.replace("replicas", "replica")), ("web.yaml", DEPLOYMENT)]);
    project.run("--rules rules.yaml web.yaml").expect(2, "did you mean `replicas`?");
}

#[test]
fn a_projection_reaches_other_files_and_its_findings_can_be_acknowledged() {
    let rules = "rules: [{id: served, match: {kind: Deployment}, project: {names: {from: {kind: Service}, path: metadata.name}}, \
                 validate: [{path: metadata.name, in: {ref: names}}]}]";
    let excused = DEPLOYMENT.replace("{name: web}\n", "{name: web} # validate: ignore served -- a worker\n");
    let service = SERVICE.replace("http", "80");
    let project = Project::with(&[
        ("rules.yaml", rules),
        ("web.yaml", DEPLOYMENT),
        ("service.yaml", &service),
        ("excused.yaml", &excused),
    ]);
    project.run("--rules rules.yaml web.yaml").expect(1, "must be among the rule's `names`");
    assert_eq!(project.findings("--rules rules.yaml web.yaml service.yaml"), [""; 0]);
    project.run("--rules rules.yaml excused.yaml --deny-warnings").expect(0, "acknowledged");
}

#[test]
fn a_placeholder_passes_a_rule() {
    let project = Project::with(&[("rules.yaml", FEW_REPLICAS), ("web.yaml", &DEPLOYMENT.replace('3', "${COUNT}"))]);
    assert_eq!(project.findings("--rules rules.yaml --placeholders web.yaml"), [""; 0]);
    assert_eq!(project.findings("--rules rules.yaml --set COUNT=3 web.yaml"), ["web.yaml:5 few spec.replicas"]);
}

const POLICY: &str = "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\nmetadata: {name: small}\nspec:\n  \
    matchConstraints: {resourceRules: [{operations: [CREATE], apiGroups: [example.com], apiVersions: [v1], resources: [mice]}]}\n  \
    validations: [{expression: object.spec.size < 5}]\n---\n\
    apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding\nmetadata: {name: small}\n\
    spec: {policyName: small, validationActions: [Deny]}\n";

#[test]
fn a_policy_is_enforced_only_as_a_rule_and_knows_a_definitions_plural_and_defaults() {
    let definition = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: mice.example.com}\n\
        spec: {group: example.com, scope: Namespaced, names: {kind: Mouse, plural: mice}, versions: [{name: v1, served: true, \
        storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: \
        {size: {type: integer, default: 1}}}}}}}]}\n";
    let mouse = |name, spec| {
        format!("---\n{{apiVersion: example.com/v1, kind: Mouse, metadata: {{name: {name}}}, spec: {{{spec}}}}}\n")
    };
    let mice = mouse("small", "") + &mouse("large", "size: 9");
    let project = Project::with(&[("policy.yaml", POLICY), ("crd.yaml", definition), ("mice.yaml", &mice)]);
    assert_eq!(project.findings("--rules policy.yaml crd.yaml mice.yaml"), ["mice.yaml:4 small spec.size"]);
    assert_eq!(project.findings("policy.yaml crd.yaml mice.yaml"), [""; 0]);
}

#[test]
fn an_overlay_can_add_the_port_that_its_base_lacks() {
    let base = "resources: [web.yaml, service.yaml]\n";
    let project = Project::with(&[
        ("base/kustomization.yaml", base),
        ("base/web.yaml", DEPLOYMENT),
        ("base/service.yaml", SERVICE),
    ]);
    assert_eq!(project.findings("base"), ["base/service.yaml:4 target-port-not-found spec.ports[0].targetPort"]);

    project.write("prod/kustomization.yaml", "resources: [../base]\npatches: [{path: port.yaml}]\n");
    project.write(
        "prod/port.yaml",
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n\
         spec: {template: {spec: {containers: [{name: web, ports: [{name: http, containerPort: 80}]}]}}}\n",
    );
    assert_eq!(project.findings("base prod"), [""; 0]);
}

#[test]
fn a_generator_provides_what_a_complete_release_needs() {
    let reader = DEPLOYMENT.replace("image: nginx", "image: nginx, envFrom: [{configMapRef: {name: settings}}]");
    let project = Project::with(&[("app/web.yaml", &reader)]);
    assert_eq!(project.findings("app"), [""; 0]);
    project.run("--complete app").expect(0, "the input has no ConfigMap named `settings`");
    project.write(
        "app/kustomization.yaml",
        "resources: [web.yaml]\nconfigMapGenerator: [{name: settings, literals: [a=b]}]\n",
    );
    assert_eq!(project.findings("--complete app"), [""; 0]);
}

#[test]
fn a_stream_defines_an_object_once() {
    let project = Project::with(&[("a.yaml", DEPLOYMENT), ("b.yaml", DEPLOYMENT)]);
    assert_eq!(project.findings("a.yaml b.yaml"), [""; 0]);
    project.pipe("-", format!("{DEPLOYMENT}---\n{DEPLOYMENT}")).expect(0, "already defined on line 3");
}

/// What users stored must open in every later release. This file is never edited.
#[test]
fn a_rule_file_of_version_1_keeps_its_meaning() {
    let operators =
        "equals notEquals in notIn lt le gt ge multipleOf matches exists unique cel allOf anyOf not".split(' ');
    let data: String = operators.clone().map(|name| format!("  {name}: '1'\n")).collect();
    let app = r#"{"ports": [1], "hosts": [{"name": "web", "port": 2}], "extra": {"a": 3}, "more": {"a": 4},
        "uses": [{"target": 1}, {"target": 2}, {"target": 3}, {"target": 4}, {"target": 5}],
        "map": "operators", "parts": [{"map": "gone"}]}"#;
    let map = |metadata| format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{{metadata}}}\ndata:\n");
    let project = Project::with(&[
        ("rules.yaml", include_str!("../../testdata/rules/version-1.yaml")),
        ("a.yaml", &(map("name: operators") + &data)),
        ("b.yaml", &format!("{}  app.json: '{app}'", map("name: app, namespace: shop, labels: {team: shop}"))),
    ]);
    let expected: Vec<_> =
        (5..).zip(operators).map(|(line, name)| format!("a.yaml:{line} operators data.{name}")).collect();
    assert_eq!(project.findings("--rules rules.yaml a.yaml"), expected);
    project
        .run("--rules rules.yaml a.yaml b.yaml")
        .expect(1, "16 errors, 2 warnings")
        .expect(1, r#"ConfigMap shop/app: 5 at data["app.json"]"#)
        .expect(1, "no map is named gone");
}

#[test]
fn lists_of_paths_within_each_other_are_read_and_cut_short() {
    let check = (0..40).fold("{exists: true}".to_owned(), |inner, _| format!("{{path: [., .], allOf: [{inner}]}}"));
    let rules = format!("rules: [{{id: doubling, match: {{kind: Deployment}}, validate: [{check}]}}]");
    let project = Project::with(&[("rules.yaml", &rules), ("web.yaml", DEPLOYMENT)]);
    project.run("--rules rules.yaml web.yaml").expect(1, "passes the limit of");
}
