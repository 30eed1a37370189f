//! The library's `Workspace`, used as an embedder would.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use kube_validate::*;
use serde_json::json;

use crate::samples::{DEPLOYMENT, misspelt};

/// Counts the objects that it is asked about.
struct Counter(Arc<AtomicUsize>);

impl Schema for Counter {
    fn check(&self, _: &Input<'_>, _: &mut Vec<Finding>) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

fn root() -> PathBuf {
    std::env::temp_dir().join("only-in-memory")
}

fn json_of(report: &Report) -> String {
    let mut out = Vec::new();
    report.write(Format::Json, Style::default(), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn a_second_run_redoes_only_what_changed_and_agrees_with_a_first() {
    let (files, checked) = (Overlay::default(), Arc::new(AtomicUsize::new(0)));
    let widget = |name| format!("apiVersion: example.com/v1\nkind: Widget\nmetadata: {{name: {name}}}\n");
    for name in ["a", "b"] {
        files.insert(root().join(name).join("kustomization.yaml"), "resources: [widget.yaml]\n");
        files.insert(root().join(name).join("widget.yaml"), widget(name));
    }
    files.insert(root().join("loose.yaml"), widget("c"));
    let build = |checked| {
        Workspace::builder().files(files.clone()).schema("Widget".parse().unwrap(), Counter(checked)).build().unwrap()
    };
    let mut workspace = build(Arc::clone(&checked));
    let mut checks_after = |file: &str, content: &str| {
        files.insert(root().join(file), content);
        assert_eq!(json_of(&workspace.check([root()])), json_of(&build(Arc::default()).check_once([root()])));
        checked.swap(0, Ordering::Relaxed)
    };
    assert_eq!(checks_after("web.yaml", &misspelt()), 3);
    assert_eq!(checks_after("web.yaml", DEPLOYMENT), 0);
    assert_eq!(checks_after("a/widget.yaml", &widget("d")), 1);
    assert_eq!(checks_after("loose.yaml", &widget("e")), 1);
    assert_eq!(checks_after("b/kustomization.yaml", "resources: [absent.yaml]\n"), 1);
}

/// Each file of two Flux clusters, in the forms that edits give it. An empty one stands for no file.
fn forms_of_flux_files() -> Vec<(&'static str, Vec<String>)> {
    let flux = |kind: &str, name: &str, spec: &str| {
        let group = if kind == "Kustomization" { "kustomize" } else { "source" };
        format!(
            "apiVersion: {group}.toolkit.fluxcd.io/v1\nkind: {kind}\nmetadata: {{name: {name}, namespace: flux-system}}\n\
             spec: {{{spec}}}\n"
        )
    };
    let apps = |name: &str, path: &str, more: &str| {
        let source = "sourceRef: {kind: GitRepository, name: shop}";
        let variables = "postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}";
        flux("Kustomization", name, &format!("path: {path}, targetNamespace: shop, {source}, {variables}, {more}"))
    };
    let source =
        |name, ignore| flux("GitRepository", name, &format!("url: 'https://git.example/shop', ignore: {ignore}"));
    let settings = |count| {
        format!(
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: settings, namespace: flux-system}}\ndata: {{COUNT: '{count}'}}\n"
        )
    };
    let counted = DEPLOYMENT.replace("  selector", "  replicas: ${COUNT}\n  selector");
    let base = "resources: [../base]\n";
    vec![
        (
            "clusters/a/apps.yaml",
            vec![apps("a", "a", ""), apps("a", "b", ""), apps("a", "a", "dependsOn: [{name: b}]")],
        ),
        ("clusters/b/apps.yaml", vec![apps("b", "b", ""), apps("c", "plain", ""), String::new(), "[".into()]),
        ("clusters/a/settings.yaml", vec![settings(1), settings(-1), String::new()]),
        ("sources/shop.yaml", vec![source("shop", "none"), source("shop", "web.yaml"), source("other", "none")]),
        ("base/kustomization.yaml", vec!["resources: [web.yaml]\n".into(), "resources: [gone.yaml]\n".into()]),
        ("base/web.yaml", vec![counted, misspelt()]),
        ("a/kustomization.yaml", vec![base.into(), format!("{base}namePrefix: A\n"), "resources: [../b]\n".into()]),
        ("b/kustomization.yaml", vec![base.into(), "resources: [../a]\n".into(), String::new()]),
        ("plain/web.yaml", vec![misspelt(), DEPLOYMENT.into()]),
    ]
}

#[test]
fn after_any_edits_a_kept_workspace_agrees_with_a_new_one() {
    let (files, forms, mut random) = (Overlay::default(), forms_of_flux_files(), fastrand::Rng::with_seed(1));
    files.insert(root().join(".git/HEAD"), "");
    forms.iter().for_each(|(file, forms)| files.insert(root().join(file), &forms[0]));
    let build = || Workspace::builder().files(files.clone()).build().unwrap();
    let (mut workspace, mut reports) = (build(), std::collections::HashSet::new());
    for _ in 0..300 {
        let (file, forms) = random.choice(&forms).unwrap();
        match random.choice(forms).unwrap().as_str() {
            "" => files.remove(root().join(file)),
            form => files.insert(root().join(file), form),
        }
        let named = [root().join(random.choice(["", "base/web.yaml", "clusters/a"]).unwrap())];
        let report = json_of(&workspace.check(named.clone()));
        assert_eq!(report, json_of(&build().check_once(named)), "after an edit to {file}");
        reports.insert(report);
    }
    assert!(reports.len() > 50, "{} different reports", reports.len());
}

#[test]
fn the_use_of_an_acknowledgement_does_not_leak_into_the_next_run() {
    let (files, mut options) = (Overlay::default(), Options::default());
    options.acknowledge.push(Acknowledgement::new("unknown-field", "our fork reads it"));
    let mut workspace = Workspace::builder().options(options).files(files.clone()).build().unwrap();
    let mut summary_of = |content: &str| {
        files.insert(root().join("web.yaml"), content);
        let Summary { acknowledged, warnings, .. } = workspace.check([root()]).summary();
        (acknowledged, warnings)
    };
    assert_eq!(summary_of(&misspelt()), (1, 0));
    assert_eq!(summary_of(DEPLOYMENT), (0, 1));
}

#[test]
fn any_serializable_object_is_checked_and_findings_serialize() {
    let object =
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"on": "yes", "port": 80}});
    let report = Workspace::builder().build().unwrap().check(Inputs::new().object("map", &object).unwrap());
    let findings = serde_json::to_value(report.findings().collect::<Vec<_>>()).unwrap();
    let [finding] = &findings.as_array().unwrap()[..] else { panic!("{findings}") };
    assert_eq!([&finding["rule"], &finding["path"], &finding["file"]], ["wrong-type", "data.port", "map"]);
}

#[test]
fn a_schema_of_your_own_comes_before_the_bundled_one() {
    let validator = Validator::builder().schema("apps/Deployment".parse().unwrap(), NullSchema).build();
    assert!(validator.validate_bytes(misspelt().as_bytes()).is_ok());
    assert!(validator.validate_bytes(b"{apiVersion: v1, kind: Namespace, metadata: {name: Shop}}").is_err());
}
