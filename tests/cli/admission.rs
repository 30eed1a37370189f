//! Webhooks, admission policies, API services and device resources.

use crate::harness::Project;
use crate::samples::{CRD, WIDGET};

const POLICY: &str = "admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy";
const CONSTRAINTS: &str = "matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}";

/// The findings, as `rule path`, of an object of this API version and kind.
fn findings(flags: &str, api_version_and_kind: &str, body: &str) -> Vec<String> {
    let (api_version, kind) = api_version_and_kind.split_once(' ').unwrap();
    let object = format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: v1.example.com}}, {body}}}");
    let found = Project::with(&[])
        .pipe(&format!("- -o json --kubernetes-version {flags}"), format!("---\n{object}"))
        .findings();
    found.iter().map(|finding| finding.split_once(' ').unwrap().1.to_owned()).collect()
}

fn policy(fields: &str) -> Vec<String> {
    findings("1.34", POLICY, &format!("spec: {{{CONSTRAINTS}, {fields}}}"))
}

#[test]
fn each_expression_of_a_policy_has_its_own_variables() {
    let (variables, authorized) = ("variables: [{name: a, expression: '1'}]", "authorizer.path('/').check('get')");
    assert!(
        policy(&format!("{variables}, validations: [{{expression: \"variables.a == 1 && {authorized}.allowed()\"}}]"))
            .is_empty()
    );
    assert_eq!(policy("validations: [{expression: params.a == 1}]"), ["cel-expression spec.validations[0].expression"]);
    assert!(
        policy("paramKind: {apiVersion: v1, kind: ConfigMap}, validations: [{expression: params.a == 1}]").is_empty()
    );
    assert_eq!(
        policy(&format!("validations: [{{expression: 'true', messageExpression: \"{authorized}.reason()\"}}]")),
        ["cel-expression spec.validations[0].messageExpression"]
    );
    assert_eq!(
        policy(&format!(
            "{variables}, validations: [{{expression: 'true'}}], matchConditions: [{{name: a, expression: variables.a == 1}}]"
        )),
        ["cel-expression spec.matchConditions[0].expression"]
    );
}

#[test]
fn a_faulty_variable_is_one_finding() {
    for (variable, finding) in [
        ("{name: a, expression: 1 +}", "cel-expression spec.variables[0].expression"),
        ("{name: a}", "required-field spec.variables[0].expression"),
        ("{name: a-, expression: '1'}", "name-format spec.variables[0].name"),
    ] {
        assert_eq!(
            policy(&format!("variables: [{variable}], validations: [{{expression: variables.a == 1}}]")),
            [finding]
        );
    }
}

#[test]
fn a_mutation_builds_the_patch_of_its_type() {
    let mutation = |expression: &str| {
        let mutations = format!("mutations: [{{patchType: JSONPatch, jsonPatch: {{expression: \"{expression}\"}}}}]");
        let kind = "admissionregistration.k8s.io/v1 MutatingAdmissionPolicy";
        findings("1.36", kind, &format!("spec: {{{CONSTRAINTS}, reinvocationPolicy: Never, {mutations}}}"))
    };
    assert!(
        mutation("[JSONPatch{op: 'add', path: '/' + jsonpatch.escapeKey('a/b'), value: Object.a{b: 1}}]").is_empty()
    );
    for faulty in ["Object{}", "[JSONPatch{op: 1}]", "[JSONPatch{opp: 'add'}]"] {
        assert_eq!(mutation(faulty), ["cel-expression spec.mutations[0].jsonPatch.expression"], "{faulty}");
    }
}

#[test]
fn resource_wildcards_overlap_in_the_servers_order() {
    for (resources, is_valid) in [
        ("['*', pods]", false),
        ("[pods, '*']", true),
        ("['*', pods/log]", true),
        ("[pods/*, pods/log]", false),
        ("[pods/log, pods/*]", true),
        ("['*/log', pods/log]", false),
        ("[pods, '*/*']", false),
    ] {
        let rule = format!("{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: {resources}}}");
        let body =
            format!("spec: {{matchConstraints: {{resourceRules: [{rule}]}}, validations: [{{expression: 'true'}}]}}");
        assert_eq!(findings("1.34", POLICY, &body).len(), usize::from(!is_valid), "{resources}");
    }
}

#[test]
fn a_local_api_service_has_no_tls_settings() {
    let service = |more: &str| {
        let spec =
            format!("spec: {{group: example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, {more}}}");
        findings("1.34", "apiregistration.k8s.io/v1 APIService", &spec)
    };
    assert_eq!(service("insecureSkipTLSVerify: true"), ["forbidden-field spec.insecureSkipTLSVerify"]);
    assert!(service("insecureSkipTLSVerify: true, service: {name: a, namespace: b}").is_empty());
}

#[test]
fn a_device_selector_results_in_a_boolean_or_an_attribute() {
    for (expression, is_valid) in [
        ("cel.bind(it, device.attributes['example.com'], it.healthy)", true),
        ("device.attributes['example.com'].version.isGreaterThan(semver('1.0.0'))", true),
        ("device.capacity['example.com'].memory > 1", false),
        ("dyn(true)", false),
    ] {
        let body = format!("spec: {{selectors: [{{cel: {{expression: \"{expression}\"}}}}]}}");
        assert_eq!(findings("1.34", "resource.k8s.io/v1 DeviceClass", &body).is_empty(), is_valid, "{expression}");
    }
}

#[test]
fn a_claim_refers_to_requests_and_their_alternatives() {
    let requests = "requests: [{name: gpu, firstAvailable: [{name: large, deviceClassName: gpu}]}]";
    let constraints = "constraints: [{matchAttribute: example.com/model, requests: [gpu, gpu/large, gpu/small]}]";
    assert_eq!(
        findings(
            "1.34",
            "resource.k8s.io/v1 ResourceClaim",
            &format!("spec: {{devices: {{{requests}, {constraints}}}}}")
        ),
        ["unknown-device-request spec.devices.constraints[0].requests[2]"]
    );
}

#[test]
fn a_devices_taints_count_once_the_server_keeps_them() {
    let slice = "spec: {driver: example.com, pool: {name: a, resourceSliceCount: 1}, allNodes: true, \
                 devices: [{name: a, taints: [{key: a, effect: Never}]}]}";
    assert!(findings("1.34", "resource.k8s.io/v1 ResourceSlice", slice).is_empty());
    assert_eq!(
        findings("1.36", "resource.k8s.io/v1 ResourceSlice", slice),
        ["allowed-value spec.devices[0].taints[0].effect"]
    );
}

#[test]
fn a_policy_does_not_multiply_the_defaults_of_a_crd() {
    let wrap = |inner, _| {
        format!(
            "{{type: object, properties: {{a: {{type: array, default: [{}], items: {inner}}}}}}}",
            "{}, ".repeat(30)
        )
    };
    let nested = (0..8).fold("{type: object}".to_owned(), wrap);
    let crd = CRD.replace("size: {type: integer}", &format!("size: {{type: integer}}\n                deep: {nested}"));
    let head = "{apiVersion: admissionregistration.k8s.io/v1, metadata: {name: p}, kind: ValidatingAdmissionPolicy";
    let rules = format!(
        "---\n{head}, spec: {{{}, validations: [{{expression: 'false', message: refused}}]}}}}\n\
         ---\n{head}Binding, spec: {{policyName: p, validationActions: [Deny]}}}}\n",
        CONSTRAINTS.replace("''", "example.com").replace("pods", "widgets")
    );
    let widget = format!("{WIDGET}spec: {{size: 1, deep: {{}}}}\n");
    let project = Project::with(&[("crd.yaml", &crd), ("rules.yaml", &rules), ("a.yaml", &widget)]);
    project.run("a.yaml --crd crd.yaml --rules rules.yaml").expect(1, "refused").expect(1, "too large to store");
}
