use crate::deploy::discovery::tests::{Fixture, config_map};
use crate::deploy::object::{kind_of, name_of};

const HERE: &str = "repoURL: 'https://example.com/shop/deploy.git'";

fn application(name: &str, spec: &str) -> String {
    format!("{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {{name: {name}}}, spec: {{{spec}}}}}")
}

/// The Application `web` of the folder `apps`, which has the ConfigMaps `a`, `b` and, further down, `c`.
fn web(options: &str, other_files: &str) -> Fixture {
    let web = application("web", &format!("source: {{{HERE}, path: apps, {options}}}"));
    let [a, b, c] = ["a", "b", "c"].map(|name| config_map(name, ""));
    Fixture::of(&format!(
        "//- argo/web.yaml\n{web}\n//- apps/a.yaml\n{a}\n//- apps/b.yml\n{b}\n//- apps/deep/c.yaml\n{c}\n{other_files}"
    ))
}

fn names(fixture: &Fixture, kind: &str) -> String {
    fixture.objects().filter(|it| kind_of(it) == kind).map(name_of).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_directory_gives_the_files_that_match() {
    for (options, expected) in [
        ("", "a b"),
        ("directory: {recurse: true}", "a b c"),
        ("directory: {recurse: true, include: '*.yaml'}", "a c"),
        ("directory: {recurse: true, exclude: '{a.yaml,deep/*}'}", "b"),
    ] {
        let fixture = web(options, "//- apps/values.yaml\nreplicas: 2\n");
        assert_eq!((names(&fixture, "ConfigMap").as_str(), fixture.findings().len()), (expected, 0), "{options}");
    }
}

#[test]
fn a_directory_cannot_apply_a_kustomization() {
    let file = "//- apps/kustomization.yaml\n{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization, resources: [a.yaml]}\n";
    assert_eq!(web("directory: {recurse: true}", file).findings(), ["error argo-directory argo/web.yaml:1"]);
    assert_eq!(names(&web("directory: {recurse: false}", file), "ConfigMap"), "a");
}

#[test]
fn a_folder_that_is_a_chart_too_is_an_overlay_unless_helm_has_options() {
    let files = "//- apps/kustomization.yaml\nresources: [a.yaml]\n//- apps/Chart.yaml\n{apiVersion: v2, name: a, version: 1.0.0}\n";
    for (options, expected) in [("", "a"), ("helm: {valueFiles: []}", "a"), ("helm: {releaseName: b}", "")] {
        let fixture = web(options, files);
        let application = fixture.deployment.targets.iter().find(|it| it.name == "Application web").unwrap();
        assert_eq!(application.rendering.objects.iter().map(name_of).collect::<String>(), expected, "{options}");
    }
}

#[test]
fn kustomize_options_edit_the_kustomization() {
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: nginx}]}}";
    let files = format!("//- apps/kustomization.yaml\nresources: [p.yaml]\n//- apps/p.yaml\n{pod}\n");
    let fixture = web("kustomize: {namePrefix: x-, commonLabels: {a: b}, images: ['nginx=host:5000/web:2']}", &files);
    assert_eq!((fixture.targets().len(), fixture.field("x-p", "metadata.labels.a")), (1, "b"));
    let containers = fixture.objects().next().unwrap().find(&["spec", "containers"]).unwrap();
    assert_eq!(containers.items()[0].str_at("image"), Some("host:5000/web:2"));
}

#[test]
fn only_what_holds_a_variable_of_argo_cd_is_unknown() {
    let files = format!(
        "//- apps/kustomization.yaml\nresources: [v.yaml]\n//- apps/v.yaml\n{}\n",
        config_map("v", "a: '${A}'")
    );
    let fixture = web("kustomize: {commonLabels: {a: $ARGOCD_APP_NAME, b: '${KUBE_VERSION}'}}", &files);
    let fields = ["metadata.labels.a", "metadata.labels.b", "data.a"];
    assert_eq!(fields.map(|path| fixture.field("v", path)), ["?", "?", "${A}"]);
}

#[test]
fn an_application_of_applications_is_followed_into_each_cluster() {
    let child = |name, to| application(name, &format!("destination: {{{to}}}, source: {{{HERE}, path: apps/deep}}"));
    let (near, far) = (child("near", "name: in-cluster"), child("far", "server: 'https://far.example'"));
    let fixture = web("", &format!("//- apps/children.yaml\n{near}\n---\n{far}\n"));
    assert_eq!(
        fixture.targets(),
        ["Application web", "Application web > Application near", "Application web > Application far"]
    );
    assert_eq!(fixture.deployment.targets.iter().map(|it| it.cluster).collect::<Vec<_>>(), [0, 0, 2]);
}

#[test]
fn what_cannot_be_rendered_is_named() {
    assert_eq!(web("plugin: {name: ksops}", "").unchecked(), ["an Argo CD plugin"]);
    assert_eq!(web("", "//- apps/main.jsonnet\n{}\n").unchecked(), ["Jsonnet"]);
    assert_eq!(set(false, "{clusters: {}}", "a", "").unchecked(), ["an ApplicationSet's generator"]);
}

#[test]
fn what_a_plugin_renders_gives_no_false_error() {
    let plain = web("plugin: {}", "");
    assert!(plain.is_spoken_for("apps/a.yaml"));
    let generated = web("plugin: {}", "//- apps/kustomization.yaml\nresources: [all.yaml]\n");
    assert_eq!(generated.findings(), ["warning kustomize-build apps/kustomization.yaml:1"]);
    let vault = format!(
        "//- apps/kustomization.yaml\nresources: [v.yaml]\n//- apps/v.yaml\n{}\n",
        config_map("v", "a: <path:x#y>")
    );
    assert_eq!(web("plugin: {}", &vault).field("v", "data.a"), "?");
}

#[test]
fn helm_values_come_from_files_then_inline_then_parameters() {
    let schema = r#"{"additionalProperties": {"type": "integer"}}"#;
    let errors = |helm: &str| {
        let sources = format!("sources: [{{{HERE}, ref: lent}}, {{{HERE}, path: chart, helm: {{{helm}}}}}]");
        let fixture = Fixture::of(&format!(
            "//- web.yaml\n{}\n//- chart/Chart.yaml\n{{apiVersion: v2, name: web, version: 1.0.0}}\n\
             //- chart/values.schema.json\n{schema}\n//- stages/prod.yaml\na: x\n",
            application("web", &sources)
        ));
        fixture.findings().into_iter().filter(|it| it.starts_with("error")).collect::<Vec<_>>()
    };
    assert_eq!(errors("valueFiles: [$lent/stages/prod.yaml]"), ["error helm-values stages/prod.yaml:1"]);
    assert_eq!(errors("valueFiles: [../stages/prod.yaml], values: 'a: 1'"), [""; 0]);
    assert_eq!(errors("valuesObject: {a: x}, parameters: [{name: a, value: '1'}]"), [""; 0]);
    assert_eq!(errors("valueFiles: [prod.yaml]"), ["error missing-path web.yaml:1"]);
    for file in ["$lent/stages/$ARGOCD_APP_NAME.yaml", "$KUBE_VERSION.yaml", "prod-?.yaml", "[ab].yaml"] {
        assert_eq!(errors(&format!("valueFiles: ['{file}']")), [""; 0], "{file}");
    }
    assert_eq!(errors("valueFiles: [prod.yaml], ignoreMissingValueFiles: true"), [""; 0]);
}

/// An ApplicationSet that gives its Applications this name.
fn set(is_go: bool, generator: &str, name: &str, other_files: &str) -> Fixture {
    Fixture::of(&format!(
        "//- set.yaml\n{{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {{name: s}}, spec: \
         {{goTemplate: {is_go}, generators: [{generator}], template: {{metadata: {{name: '{name}'}}}}}}}}\n{other_files}"
    ))
}

#[test]
fn a_matrix_that_doubles_at_each_level_ends() {
    let doubled = |inner, _| format!("{{matrix: {{generators: [{{list: {{elements: [{{}}, {{}}]}}}}, {inner}]}}}}");
    let generator = (0..30).fold("{list: {elements: []}}".to_owned(), doubled);
    assert_eq!(set(false, &generator, "a", "").findings(), ["error application-set set.yaml:1"]);
}

#[test]
fn generators_give_parameters_in_both_dialects() {
    let files =
        "//- apps/My_Web/config.json\n{\"team\": {\"name\": \"x\"}}\n//- apps/old/a.txt\n\n//- apps/.hidden/a.txt\n\n";
    let folders = format!("{{git: {{{HERE}, directories: [{{path: 'apps/*'}}, {{path: apps/old, exclude: true}}]}}}}");
    let configs = format!("{{git: {{{HERE}, files: [{{path: 'apps/**/config.json'}}]}}}}");
    let stages = "{list: {elements: [{stage: dev}, {stage: prod}]}}";
    let matrix = format!("{{matrix: {{generators: [{folders}, {stages}]}}}}");
    let selected = stages.replace("]}}", "]}, selector: {matchLabels: {stage: dev}}}");
    for (is_go, generator, name, expected) in [
        (false, stages, "web-{{ stage }}", "web-dev web-prod"),
        (false, &selected, "{{stage}}", "dev"),
        (false, &folders, "{{path[0]}}-{{path.basenameNormalized}} {{path}}", "apps-my-web apps/My_Web"),
        (true, &folders, "{{index .path.segments 0}}-{{.path.basename | lower}}", "apps-my_web"),
        (false, &configs, "{{team.name}}-{{path.filename}}", "x-config.json"),
        (true, &configs, "{{.team.name}}-{{.other | default \"y\"}}", "x-y"),
        (true, &matrix, "{{normalize .path.basename}}-{{.stage}}", "my-web-dev my-web-prod"),
    ] {
        assert_eq!(names(&set(is_go, generator, name, files), "Application"), expected, "{name}");
    }
    assert_eq!(set(false, stages, "web", "").findings(), ["error application-set set.yaml:1"]);
    assert_eq!(set(true, stages, "{{if .stage}}a{{end}}", "").findings(), [""; 0]);
}

#[test]
fn generators_make_up_no_application_and_lose_none() {
    let made = |generator: &str, name, files| names(&set(true, generator, name, files), "Application");
    let files = format!("{{git: {{{HERE}, files: [{{path: 'apps/*.json'}}]}}}}");
    assert_eq!(made(&files, "{{.path.filename}}", "//- apps/a.json\n[]\n//- apps/b.json\n{}\n"), "b.json");
    assert_eq!(made("{list: {elements: [{a: null}]}}", "{{.a | default \"b\"}}", ""), "b");
    for empty in ["false", "0"] {
        assert_ne!(made(&format!("{{list: {{elements: [{{a: {empty}}}]}}}}"), "{{.a | default \"b\"}}", ""), empty);
    }
    let unknown = "{list: {elements: [{a: '{{if .b}}c{{end}}'}]}, selector: {matchLabels: {a: c}}}";
    let matrix = format!("{{matrix: {{generators: [{{list: {{elements: [{{b: x}}]}}}}, {unknown}]}}}}");
    assert_eq!(made(&matrix, "{{.b}}", ""), "x");
    let lone = set(true, "{matrix: {generators: [{list: {elements: [{}]}}]}}", "a", "");
    assert_eq!(lone.unchecked(), ["a matrix without exactly two generators"]);
}
