//! What a namespace admits. The verdicts on single pods are in `conformance`.

use crate::harness::Project;

const PRIVILEGED: &str = "securityContext: {privileged: true}";
const ONE_GI: &str = "resources: {requests: {memory: 1Gi}}";

fn namespace(labels: &str) -> String {
    let labels = labels.replace('…', "pod-security.kubernetes.io/");
    format!("---\napiVersion: v1\nkind: Namespace\nmetadata: {{name: shop, labels: {{{labels}}}}}\n")
}

fn guard(kind: &str, name: &str, spec: &str) -> String {
    format!("---\napiVersion: v1\nkind: {kind}\nmetadata: {{name: {name}, namespace: shop}}\nspec: {{{spec}}}\n")
}

/// Its container's fields stand on line 12.
fn workload(kind: &str, name: &str, spec: &str, container: &str) -> String {
    format!(
        "---\napiVersion: apps/v1\nkind: {kind}\nmetadata: {{name: {name}, namespace: shop}}\nspec: {{{spec}\n  \
         selector: {{matchLabels: {{app: web}}}},\n  template: {{\n    metadata: {{labels: {{app: web}}}},\n    \
         spec: {{containers: [{{\n      name: web,\n      image: nginx,\n      {container}\n  }}]}}}}}}\n"
    )
}

fn web(container: &str) -> String {
    workload("Deployment", "web", "", container)
}

/// The rules that a stream of these documents breaks.
fn rules(flags: &str, documents: &[String]) -> Vec<String> {
    let findings = Project::with(&[]).pipe(&format!("-o json {flags}"), documents.concat()).findings();
    findings.iter().map(|finding| finding.split(' ').nth(1).unwrap().to_owned()).collect()
}

#[test]
fn a_refusal_stands_on_the_template_with_the_label_beside_it() {
    let project = Project::with(&[("a.yaml", &web(PRIVILEGED)), ("b.yaml", &namespace("…enforce: baseline"))]);
    let path = "spec.template.spec.containers[0].securityContext.privileged";
    assert_eq!(project.findings("."), [format!("./a.yaml:12 pod-security {path}")]);
    project.run(".").expect(1, "`privileged` cannot be `true`").expect(1, "b.yaml:4").expect(1, "enforce: baseline");
}

#[test]
fn what_lies_in_another_folder_only_warns() {
    let project =
        Project::with(&[("apps/a.yaml", &web(PRIVILEGED)), ("prod/b.yaml", &namespace("…enforce: baseline"))]);
    project.run(".").expect(0, "possible-refusal");
    project.write("apps/b.yaml", namespace(""));
    assert_eq!(project.findings("."), [""; 0]);
}

#[test]
fn a_default_from_far_away_may_satisfy_a_quota() {
    let quota = guard("ResourceQuota", "quota", "hard: {limits.memory: 8Gi}");
    let project = Project::with(&[("apps/a.yaml", &(web("") + &quota))]);
    project.run(".").expect(1, "must set `limits.memory`");
    project.write("base/b.yaml", guard("LimitRange", "limits", "limits: [{type: Container, max: {memory: 1Gi}}]"));
    project.run(".").expect(0, "possible-refusal");
}

#[test]
fn each_cluster_has_its_own_namespaces_and_its_own_sums() {
    let base = web(&format!("{PRIVILEGED}, {ONE_GI}")) + &guard("ResourceQuota", "quota", "hard: {memory: 2Gi}");
    let overlay = "resources: [../base, own.yaml]\n";
    let project = Project::with(&[
        ("base/kustomization.yaml", "resources: [all.yaml]\n"),
        ("base/all.yaml", &base),
        ("dev/kustomization.yaml", overlay),
        ("dev/own.yaml", &(namespace("") + &workload("Deployment", "debug", "", ONE_GI))),
        ("prod/kustomization.yaml", overlay),
        ("prod/own.yaml", &(namespace("…enforce: baseline") + &workload("Deployment", "audit", "", ONE_GI))),
    ]);
    let [finding] = &project.findings(".")[..] else { panic!("{:?}", project.findings(".")) };
    assert!(finding.starts_with("./base/all.yaml:12 pod-security"), "{finding}");
}

#[test]
fn only_enforce_fails_and_a_violation_is_reported_once() {
    assert_eq!(rules("", &[namespace("…audit: baseline, …warn: baseline"), web(PRIVILEGED)]), ["pod-security-warning"]);
    let mut both = rules("", &[namespace("…enforce: baseline, …warn: restricted"), web(PRIVILEGED)]);
    both.sort();
    assert_eq!(both, ["pod-security", "pod-security-warning"]);
}

#[test]
fn the_default_level_holds_where_no_label_does() {
    assert_eq!(rules("--pod-security baseline", &[web(PRIVILEGED)]), ["pod-security"]);
    assert_eq!(rules("--pod-security baseline", &[namespace("…warn: baseline"), web(PRIVILEGED)]), ["pod-security"]);
    assert_eq!(rules("--pod-security baseline", &[namespace("…enforce: privileged"), web(PRIVILEGED)]), [""; 0]);
    let project = Project::with(&[("a.yaml", &web("")), (".validate.yaml", "pod-security: restricted:v1.18\n")]);
    project.run("a.yaml").expect(1, "must have `allowPrivilegeEscalation: false` and `runAsNonRoot: true`");
    project.run("a.yaml --pod-security strict").expect(2, "`baseline` or `restricted`");
}

#[test]
fn a_level_follows_each_release() {
    let probe = "readinessProbe: {tcpSocket: {host: db, port: 80}}";
    let ran = Project::with(&[]).pipe("--pod-security baseline --kubernetes-version 1.33,1.34 -o json", web(probe));
    assert_eq!(ran.json()["resources"][0]["findings"][0]["kubernetesVersions"], serde_json::json!(["1.34"]));
}

#[test]
fn placeholders_decide_nothing() {
    let flags = "--placeholders --pod-security baseline";
    assert_eq!(rules(flags, &[namespace("…enforce: '${LEVEL}'"), web(PRIVILEGED)]), [""; 0]);
    let limits = guard("LimitRange", "limits", "limits: [{type: Container, default: {memory: '${MEMORY}'}}]");
    let quota = guard("ResourceQuota", "quota", "hard: {limits.memory: 1Mi}");
    assert_eq!(rules(flags, &[limits, quota, web(ONE_GI)]), [""; 0]);
}

#[test]
fn limit_ranges_that_differ_leave_the_default_open() {
    let limits =
        |name, size| guard("LimitRange", name, &format!("limits: [{{type: Container, default: {{memory: {size}}}}}]"));
    assert_eq!(rules("", &[limits("a", "1Mi"), limits("b", "1Mi"), web(ONE_GI)]), ["limit-range-violation"]);
    assert_eq!(rules("", &[limits("a", "1Mi"), limits("b", "2Gi"), web(ONE_GI)]), [""; 0]);
    let quota = guard("ResourceQuota", "quota", "hard: {limits.memory: 8Gi}");
    assert_eq!(rules("--skip LimitRange", &[limits("a", "2Gi"), quota, web(ONE_GI)]), [""; 0]);
}

#[test]
fn replicas_and_their_claims_are_summed() {
    let claims = "replicas: 3, volumeClaimTemplates: [{metadata: {name: data}, spec: \
                  {accessModes: [ReadWriteOnce], resources: {requests: {storage: 4Gi}}}}],";
    let workloads = workload("StatefulSet", "db", claims, ONE_GI) + &web(ONE_GI);
    let run = |hard| Project::with(&[]).pipe("", guard("ResourceQuota", "quota", hard) + &workloads);
    run("hard: {memory: 4Gi, pods: 4, requests.storage: 12Gi}").expect(0, "0 warnings");
    run("hard: {memory: 3.5Gi}").expect(0, "2 workloads together need 4Gi of `memory`").expect(0, "3 × 1Gi");
    run("hard: {requests.storage: 10Gi}").expect(0, "this workload needs 12Gi");
    run("hard: {requests.storage: 3Gi}").expect(1, "this claim alone needs 4Gi");
}

#[test]
fn an_item_of_a_list_keeps_its_path() {
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}]}}";
    let ran = Project::with(&[])
        .pipe("--pod-security restricted -o json", format!("apiVersion: v1\nkind: List\nitems: [{pod}]"));
    assert_eq!(ran.findings(), ["-:3 pod-security items[0].spec.containers[0]"]);
}

/// A real kube-controller-manager gave these verdicts.
#[test]
fn a_name_leaves_room_for_what_its_controller_adds() {
    let stateful_set = |len| rules("", &[workload("StatefulSet", &"a".repeat(len), "", "")]).concat();
    assert_eq!([52, 53, 54, 55].map(stateful_set), ["", "risky-name", "risky-name", "unusable-name"]);
    let cron_job = |completions| {
        let pods = "template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}";
        let job = format!("{{spec: {{completionMode: Indexed, completions: {completions}, {pods}}}}}");
        let text = guard("CronJob", &"a".repeat(52), &format!("schedule: '@daily', jobTemplate: {job}"));
        rules("", &[text.replace("v1", "batch/v1")]).concat()
    };
    assert_eq!([10, 11].map(cron_job), ["", "unusable-name"]);
}

#[test]
fn guards_and_workloads_cannot_multiply_without_end() {
    let limits = |number| {
        guard("LimitRange", &format!("l{number}"), &format!("limits: [{{type: Container, max: {{cpu: {number}}}}}]"))
    };
    let documents: Vec<_> = (1..3000)
        .map(limits)
        .chain([web(""), workload("Deployment", "b", "", ""), workload("Deployment", "c", "", "")])
        .collect();
    assert_eq!(rules("", &documents), ["input-limit"]);
}

#[test]
fn limit_ranges_that_say_the_same_give_one_finding() {
    let limits = |name| guard("LimitRange", name, "limits: [{type: Pod, min: {cpu: 1}}]");
    assert_eq!(rules("", &[limits("a"), limits("b"), web("")]), ["limit-range-violation"]);
}

#[test]
fn a_namespace_of_the_input_may_allow_admin_access() {
    let spec = "devices: {requests: [{name: a, exactly: {deviceClassName: gpu, adminAccess: true}}]}";
    let claim = |kind, spec: &str| guard(kind, "gpu", spec).replace("v1", "resource.k8s.io/v1");
    let labelled = |value: &str| namespace(&format!("resource.kubernetes.io/admin-access: '{value}'"));
    for claim in [claim("ResourceClaim", spec), claim("ResourceClaimTemplate", &format!("spec: {{{spec}}}"))] {
        let beside = |others: String| rules("--placeholders", &[claim.clone(), others]);
        for others in [labelled("true"), labelled("${ADMIN}")] {
            assert_eq!(beside(others), [""; 0]);
        }
        let elsewhere = labelled("true").replace("shop", "other");
        for others in [String::new(), namespace(""), labelled("True"), elsewhere, labelled("true") + &namespace("")] {
            assert!(beside(others.clone()).contains(&"device-admin-access".to_owned()), "{others}");
        }
        assert_eq!(rules("--feature-gates DRAAdminAccess=false --kubernetes-version 1.34", &[claim]), [""; 0]);
    }
}
