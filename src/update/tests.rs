use super::{Method, check};
use crate::cases::{self, Case};
use crate::crd::Definitions;
use crate::cursor::Scope;
use crate::document::{Tree, parse_all};
use crate::finding::Finding;
use crate::schema::{Extent, walk};
use crate::stored::{ApiResource, ApplyMode, Request, Structure};
use crate::version::KubernetesVersion;

fn parse(text: &str) -> Tree {
    parse_all(text.as_bytes()).remove(0).unwrap()
}

fn findings(
    version: KubernetesVersion,
    mode: Option<ApplyMode>,
    [old, new]: &[Tree; 2],
    crds: &Definitions,
) -> Vec<Finding> {
    let (scope, new) = (Scope::new(version), new.root());
    let (api_version, kind) = (new.str_at("apiVersion").unwrap(), new.str_at("kind").unwrap());
    let custom = crds.get(api_version, kind);
    let resource = custom.map_or(ApiResource::of(version, api_version, kind), |it| it.resource(api_version, kind));
    let request = Request::new(&scope, new, resource).with_old(old.root());
    check(
        &scope,
        &request,
        Method { mode, is_replaced: false },
        &|scope, request| match (custom, resource.structure) {
            (Some(custom), _) => drop(custom.check(request, Extent::Whole)),
            (_, Structure::BuiltIn(root)) => {
                walk(scope, request.written(), root.model(), root.id(), Extent::Whole);
                match kind {
                    "CustomResourceDefinition" => crate::crd::check_definition(scope.cursor(request.written())),
                    _ => crate::builtin::check(scope.cursor(request.written()), api_version, kind),
                }
            }
            _ => {}
        },
    );
    scope.take_findings()
}

/// The object before and after, from a text with `«old|new»` in it.
fn sides(text: &str) -> [Tree; 2] {
    [0, 1].map(|side| {
        let pieces = text.split(['«', '»']).enumerate();
        let chosen =
            pieces.map(|(place, piece)| if place % 2 == 0 { piece } else { piece.split('|').nth(side).unwrap() });
        parse(&format!("---\n{{{}}}", chosen.collect::<String>()))
    })
}

fn errors(version: KubernetesVersion, sides: &[Tree; 2], crds: &Definitions) -> String {
    let [server, client] = [ApplyMode::Server, ApplyMode::Client].map(|mode| {
        let mut found = findings(version, Some(mode), sides, crds);
        found.retain(Finding::fails);
        cases::outcome(&found)
    });
    if server == client { server } else { format!("{server}; {client}") }
}

#[test]
fn each_case_has_exactly_its_errors_in_each_mode_and_version() {
    for case in cases::read(include_str!("../../testdata/update-cases.txt")) {
        let Case { heading, line, .. } = case;
        let sides = sides(&heading.replace('…', line));
        for (version, expected) in case.by_version() {
            assert_eq!(errors(version, &sides, &Definitions::default()), expected, "{version}: {line}");
        }
    }
}

fn of_built_in(mode: Option<ApplyMode>, text: &str) -> Vec<Finding> {
    findings(KubernetesVersion::default(), mode, &sides(text), &Definitions::default())
}

/// Each as `severity rule`.
fn verdicts(findings: &[Finding]) -> Vec<String> {
    findings.iter().map(|finding| format!("{} {}", finding.severity(), finding.rule())).collect()
}

fn deployment(metadata: &str, spec: &str, container: &str) -> String {
    format!(
        "apiVersion: apps/v1, kind: Deployment, metadata: {{name: a, {metadata}}}, spec: {{{spec}, \
         template: {{metadata: {{labels: {{k: v, l: v}}}}, spec: {{containers: [{{name: a, image: a, {container}}}]}}}}}}"
    )
}

const SELECTOR: &str = "selector: {matchLabels: {k: v}}";
const NEW_SELECTOR: &str = "selector: {matchLabels: {«k|l»: v}}";

#[test]
fn without_a_mode_only_what_both_refuse_is_an_error() {
    let unknown = |spec: &str, container| verdicts(&of_built_in(None, &deployment("", spec, container)));
    assert_eq!(unknown(NEW_SELECTOR, ""), ["error immutable-field"]);
    assert_eq!(unknown(&format!("{SELECTOR}«|, strategy: {{type: Recreate}}»"), ""), ["warning leftover-field"]);
    assert_eq!(unknown(SELECTOR, "env: [{name: A}«|, {name: A}»]"), ["warning server-side-apply"]);
    assert_eq!(unknown(SELECTOR, "env: [{name: A}, {name: A}]"), ["warning duplicate-env"]);
    assert_eq!(
        unknown(NEW_SELECTOR, "env: [{name: A}, {name: A}]"),
        ["error immutable-field", "warning server-side-apply"]
    );
}

#[test]
fn an_object_that_is_replaced_may_change_in_any_way() {
    for (metadata, errors) in [
        ("annotations: {kustomize.toolkit.fluxcd.io/force: Enabled}", 0),
        ("labels: {kustomize.toolkit.fluxcd.io/force: enabled}", 0),
        ("annotations: {kustomize.toolkit.fluxcd.io/force: disabled}", 1),
        ("annotations: {argocd.argoproj.io/sync-options: 'Force=true, Replace=true'}", 0),
        ("annotations: {argocd.argoproj.io/sync-options: Replace=true}", 1),
        ("annotations: {argocd.argoproj.io/hook: PreSync}", 0),
        ("annotations: {helm.sh/hook: pre-upgrade}", 0),
    ] {
        assert_eq!(of_built_in(None, &deployment(metadata, NEW_SELECTOR, "")).len(), errors, "{metadata}");
    }
}

#[test]
fn a_finding_shows_both_values_on_the_new_line_and_never_a_secret() {
    let class = "apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, provisioner: a,\n parameters: {type: «gp2|gp3»}";
    let found = of_built_in(None, class).remove(0);
    assert_eq!(found.message(), "`parameters` cannot change: `type` was `gp2`, and is now `gp3`");
    assert_eq!((found.path().to_string().as_str(), found.position().line()), ("parameters.type", 3));

    let secret =
        "apiVersion: v1, kind: Secret, metadata: {name: a}, immutable: true, stringData: {a: «hunter2|hunter3»}";
    let found = of_built_in(None, secret).remove(0);
    assert_eq!(found.message(), "`data` cannot change after `immutable: true`: `a` has another value");
    assert_eq!(found.path().to_string(), "stringData.a");
}

#[test]
fn one_mistake_gives_one_finding() {
    let selector = |text| verdicts(&of_built_in(None, &deployment("", &format!("selector: {{{text}}}"), "")));
    assert_eq!(selector("matchLabels: {k: «v|[v]»}"), ["error wrong-type"]);
    assert_eq!(selector("«matchLabels|matchLabel»: {k: v}"), ["error unknown-field"]);
    // The old one was never stored.
    assert_eq!(selector("matchLabels: {k: «w|v»}"), ["warning immutable-field"]);
}

#[test]
fn an_update_is_spared_what_the_old_object_already_breaks() {
    let cron_job = |schedule| {
        let pod = "{restartPolicy: Never, containers: [{name: a, image: «a|b»}]}";
        let spec =
            format!("{{schedule: '{schedule} 0 3 * * *', jobTemplate: {{spec: {{template: {{spec: {pod}}}}}}}}}");
        verdicts(&of_built_in(
            None,
            &format!("apiVersion: batch/v1, kind: CronJob, metadata: {{name: a}}, spec: {spec}"),
        ))
    };
    assert_eq!(cron_job("TZ=UTC"), ["warning cron-schedule"]);
    assert_eq!(cron_job("«|TZ=UTC»"), ["error cron-schedule"]);
    let policy = |cidr| {
        let spec = format!("{{podSelector: {{}}, egress: [{{to: [{{ipBlock: {{cidr: {cidr}}}}}]}}]}}");
        verdicts(&of_built_in(
            None,
            &format!("apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {{name: a}}, spec: {spec}"),
        ))
    };
    assert_eq!(policy("10.0.0.1/8"), ["warning ip-address"]);
    assert_eq!(policy("10.0.0.«1|2»/8"), ["error ip-address"]);
    assert_eq!(policy("nonsense"), ["error ip-address"]);
}

#[test]
fn custom_resources_have_old_self_and_are_ratcheted() {
    for case in cases::read(include_str!("../../testdata/custom-update-cases.txt")) {
        let version = format!(
            "{{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {{type: object, properties: {{spec: {}}}}}}}}}",
            case.heading
        );
        let mut crds = Definitions::default();
        crds.add(parse(&format!("spec: {{group: a.io, names: {{kind: A}}, versions: [{version}]}}")).into(), 0);
        let sides = sides(&format!("apiVersion: a.io/v1, kind: A, metadata: {{name: a}}, spec: {}", case.line));
        for (version, expected) in case.by_version() {
            assert_eq!(errors(version, &sides, &crds), expected, "{version}: {}", case.line);
        }
    }
}
